//! Open Cluster Management's hub controllers, its taint webhook, and a spoke's agent.

use anyhow::Result;
use base64::Engine;
use serde_json::{Value, json};

use crate::api::{Api, Object, ago, condition};
use crate::kinds::{ADD_ON, ADD_ON_DEFINITION, MANAGED_CLUSTER, PLACEMENT, ROLE_BINDING, WORK};

pub const DELETES: &str = "cluster.open-cluster-management.io/resource-cleanup";
pub const WAITS: &str = "cluster.open-cluster-management.io/api-resource-cleanup";
pub const WORK_FINALIZER: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
pub const HOOK_FINALIZER: &str = "addon.open-cluster-management.io/addon-pre-delete";
pub const PLACEMENT_LABEL: &str = "work.open-cluster-management.io/placementname";
pub const AVAILABLE: &str = "ManagedClusterConditionAvailable";
/// Stands for something on the spoke that keeps the agent from finishing.
pub const HELD_ON_SPOKE: &str = "e2e.example.com/held-on-spoke";

/// For one cluster, whose Placements are in `home`.
pub async fn reconcile(api: &Api, name: &str, home: &str) -> Result<()> {
    let (works, add_ons) = (api.list(&WORK, name).await?, api.list(&ADD_ON, name).await?);
    for binding in api
        .list(&ROLE_BINDING, name)
        .await?
        .iter()
        .filter(|it| it.is_deleting() && works.is_empty())
    {
        api.release(binding, WORK_FINALIZER).await?;
    }
    let Some(cluster) = api.get(&MANAGED_CLUSTER.named(name)).await? else { return Ok(()) };
    if cluster.condition("/status/conditions", AVAILABLE)["status"] == "True" {
        act_as_agent(api, &works, &add_ons).await?;
    }
    for placement in api.list(&PLACEMENT, home).await?.iter().filter(|it| !selects(it, &cluster)) {
        let name = placement.at.name.as_str();
        api.delete_all(
            works.iter().filter(|work| work.label(PLACEMENT_LABEL) == Some(name)).cloned(),
        )
        .await?;
        for add_on in &add_ons {
            let definition = api.get(&ADD_ON_DEFINITION.named(&add_on.at.name)).await?;
            if definition
                .is_some_and(|it| it.text("/spec/installStrategy/placements/0/name") == name)
            {
                api.delete_all([add_on.clone()]).await?;
            }
        }
    }
    if !cluster.is_deleting() {
        return Ok(());
    }
    api.delete_all(api.list(&ROLE_BINDING, name).await?).await?;
    if cluster.items("/metadata/finalizers").iter().any(|it| it == DELETES) {
        if !api.delete_all(add_ons).await? && !api.delete_all(works).await? {
            api.release(&cluster, DELETES).await?;
        }
    } else if works.is_empty() {
        api.release(&cluster, WAITS).await?;
    }
    Ok(())
}

async fn act_as_agent(api: &Api, works: &[Object], add_ons: &[Object]) -> Result<()> {
    for (objects, finalizer) in [(works, WORK_FINALIZER), (add_ons, HOOK_FINALIZER)] {
        for object in objects.iter().filter(|it| it.is_deleting()) {
            let waiting = match finalizer {
                WORK_FINALIZER => {
                    condition("Deleting", "True", "WorkDeleting", "ManifestWork is being deleted")
                }
                _ => condition(
                    "HookManifestCompleted",
                    "False",
                    "HookManifestIsNotCompleted",
                    "the hook is not completed",
                ),
            };
            match object.annotation(HELD_ON_SPOKE) {
                Some(_) => api.set_status(&object.at, json!({"conditions": [waiting]})).await?,
                None => api.release(object, finalizer).await?,
            }
        }
    }
    Ok(())
}

fn selects(placement: &Object, cluster: &Object) -> bool {
    let tolerates = |taint: &Value| {
        placement
            .items("/spec/tolerations")
            .iter()
            .any(|it| it["key"].is_null() || it["key"] == taint["key"])
    };
    !cluster.is_deleting()
        && cluster
            .items("/spec/taints")
            .iter()
            .filter(|taint| taint["effect"] == "NoSelect")
            .all(tolerates)
}

/// Sets `timeAdded` on a new taint, and refuses an update that sets or changes one.
pub fn review_taints(review: &[u8]) -> String {
    let review: Value = serde_json::from_slice(review).unwrap_or_default();
    let taints = |object: &str| {
        review["request"][object]["spec"]["taints"].as_array().cloned().unwrap_or_default()
    };
    let (old, mut patch, mut allowed) = (taints("oldObject"), Vec::new(), true);
    for (index, taint) in taints("object").iter().enumerate() {
        let before = old
            .iter()
            .find(|it| ["key", "value", "effect"].iter().all(|field| it[field] == taint[field]));
        allowed &= taint["timeAdded"] == before.map_or(Value::Null, |it| it["timeAdded"].clone());
        patch.extend(before.is_none().then(|| json!({"op": "add", "path": format!("/spec/taints/{index}/timeAdded"), "value": ago(0)})));
    }
    let mut response = json!({"uid": review["request"]["uid"], "allowed": allowed});
    if allowed {
        response["patchType"] = "JSONPatch".into();
        response["patch"] =
            base64::engine::general_purpose::STANDARD.encode(json!(patch).to_string()).into();
    } else {
        response["status"] =
            json!({"code": 400, "message": "It is not allowed to set TimeAdded of Taint"});
    }
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
        .to_string()
}
