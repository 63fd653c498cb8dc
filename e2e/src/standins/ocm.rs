//! Open Cluster Management's hub controllers and its taint webhook.

use anyhow::Result;
use base64::Engine;
use serde_json::{Value, json};

use crate::api::{Api, Object, ago, condition};
use crate::kinds::{
    ADD_ON, ADD_ON_DEFINITION, DECISION, LEASE, MANAGED_CLUSTER, PLACEMENT, ROLE_BINDING, Ref, WORK,
};

pub const DELETES: &str = "cluster.open-cluster-management.io/resource-cleanup";
pub const WAITS: &str = "cluster.open-cluster-management.io/api-resource-cleanup";
pub const WORK_FINALIZER: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
pub const HOOK_FINALIZER: &str = "addon.open-cluster-management.io/addon-pre-delete";
pub const PLACEMENT_LABEL: &str = "work.open-cluster-management.io/placementname";
pub const AGENT_LEASE: &str = "managed-cluster-lease";
pub const LEASE_SECONDS: i64 = 3;
pub const AVAILABLE: &str = "ManagedClusterConditionAvailable";
/// Stands for something on the spoke that keeps the agent from finishing.
pub const HELD_ON_SPOKE: &str = "e2e.example.com/held-on-spoke";

/// This binding gives the work agent its access.
pub fn work_access(cluster: &str) -> Ref {
    ROLE_BINDING.at(cluster, &format!("open-cluster-management:managedcluster:{cluster}:work"))
}

/// The hub takes the right to renew the Lease from a cluster that is deleted or refused.
pub fn is_accepted(cluster: &Object) -> bool {
    !cluster.is_deleting() && cluster.json["spec"]["hubAcceptsClient"] == true
}

pub fn has_succeeded(hook: &Object) -> bool {
    !hook.items("/status/resourceStatus/manifests/0/statusFeedback/values").is_empty()
}

/// For one cluster, whose Placements are in `home`.
pub async fn reconcile(api: &Api, name: &str, home: &str) -> Result<()> {
    // The cluster is read first, so that the lists hold all that was made before its deletion.
    let cluster = api.get(&MANAGED_CLUSTER.named(name)).await?;
    let (works, add_ons) = (api.list(&WORK, name).await?, api.list(&ADD_ON, name).await?);
    for binding in api
        .list(&ROLE_BINDING, name)
        .await?
        .iter()
        .filter(|it| it.is_deleting() && works.is_empty())
    {
        api.release(binding, WORK_FINALIZER).await?;
    }
    let Some(cluster) = cluster else { return Ok(()) };
    watch_lease(api, &cluster).await?;
    for add_on in add_ons.iter().filter(|it| it.is_deleting()) {
        run_hook(api, add_on).await?;
    }
    for placement in api.list(&PLACEMENT, home).await? {
        place(api, &placement, &cluster, &works).await?;
    }
    if !is_accepted(&cluster) {
        api.delete_all(api.get(&work_access(name)).await?).await?;
    }
    if !cluster.is_deleting() {
        return Ok(());
    }
    if !cluster.items("/metadata/finalizers").iter().any(|it| it == DELETES) {
        return if works.is_empty() { api.release(&cluster, WAITS).await } else { Ok(()) };
    }
    // This message stays after the last of them has gone.
    let stages = [("managedclusteraddons", add_ons), ("manifestworks", works)];
    let Some((resource, left)) = stages.into_iter().find(|(_, left)| !left.is_empty()) else {
        return api.release(&cluster, DELETES).await;
    };
    let message =
        format!("The resource {resource} is remaning, the remaining count is {}", left.len());
    api.delete_all(left).await?;
    api.report(&cluster, condition("Deleting", "False", "ResourceRemaining", &message)).await
}

async fn watch_lease(api: &Api, cluster: &Object) -> Result<()> {
    let Some(lease) = api.get(&LEASE.at(&cluster.at.name, AGENT_LEASE)).await? else {
        // The hub makes the Lease itself, so even a cluster that never joins has one.
        let lease = super::Lease { name: AGENT_LEASE.to_owned(), seconds: LEASE_SECONDS };
        return lease.renew(api, &cluster.at.name, "hub", "1").await;
    };
    let silence = jiff::Timestamp::now().duration_since(lease.text("/spec/renewTime").parse()?);
    if silence.as_secs() <= 5 * LEASE_SECONDS
        || cluster.condition("/status/conditions", AVAILABLE)["status"] == "Unknown"
    {
        return Ok(());
    }
    if !cluster.is_deleting() {
        let taint =
            json!({"key": "cluster.open-cluster-management.io/unreachable", "effect": "NoSelect"});
        api.patch(&cluster.at, json!([{"op": "add", "path": "/spec/taints/-", "value": taint}]))
            .await?;
    }
    let unknown = condition(AVAILABLE, "Unknown", "ManagedClusterLeaseUpdateStopped", "");
    api.report(cluster, unknown).await
}

/// The add-on manager ships the hook as a work, and lets go once the agent has run it.
async fn run_hook(api: &Api, add_on: &Object) -> Result<()> {
    let at = WORK.at(&add_on.at.namespace, &format!("addon-{}-pre-delete", add_on.at.name));
    let Some(work) = api.get(&at).await? else {
        let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "cleanup"}});
        api.create(&at, json!({"metadata": {"ownerReferences": add_on.as_owner()}, "spec": {"workload": {"manifests": [job]}}})).await?;
        let waiting = condition("HookManifestCompleted", "False", "HookManifestIsNotCompleted", "");
        return api.set_status(&add_on.at, json!({"conditions": [waiting]})).await;
    };
    if has_succeeded(&work) {
        api.release(add_on, HOOK_FINALIZER).await?;
    }
    Ok(())
}

async fn place(api: &Api, placement: &Object, cluster: &Object, works: &[Object]) -> Result<()> {
    let (name, is_selected) = (placement.at.name.as_str(), selects(placement, cluster));
    let at = DECISION.at(&placement.at.namespace, name);
    let decisions =
        Vec::from_iter(is_selected.then(|| json!({"clusterName": cluster.at.name, "reason": ""})));
    if api.get(&at).await?.is_none_or(|it| it.items("/status/decisions") != decisions) {
        api.ensure(
            &at,
            json!({"metadata": {"labels": {"cluster.open-cluster-management.io/placement": name}}}),
        )
        .await?;
        api.set_status(&at, json!({"decisions": decisions})).await?;
    }
    if !is_selected {
        api.delete_all(
            works.iter().filter(|work| work.label(PLACEMENT_LABEL) == Some(name)).cloned(),
        )
        .await?;
    }
    for definition in api.list(&ADD_ON_DEFINITION, "").await? {
        let placed_by =
            |field: &str| definition.text(&format!("/spec/installStrategy/placements/0/{field}"));
        let add_on = ADD_ON.at(&cluster.at.name, &definition.at.name);
        match (
            PLACEMENT.at(placed_by("namespace"), placed_by("name")) == placement.at,
            api.get(&add_on).await?,
        ) {
            (true, None) if is_selected => drop(
                api.create(
                    &add_on,
                    json!({"metadata": {"finalizers": [HOOK_FINALIZER]}, "spec": {}}),
                )
                .await?,
            ),
            (true, found) if !is_selected => drop(api.delete_all(found).await?),
            _ => {}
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
