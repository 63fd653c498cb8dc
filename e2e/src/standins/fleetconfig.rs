//! The fleetconfig controller, before and after it learned to drain.

use anyhow::Result;
use serde_json::json;

use crate::api::{Api, Object, condition};
use crate::kinds::{ADD_ON, HUB, MANAGED_CLUSTER, SPOKE, WORK};

pub const HUB_CLEANUP: &str = "fleetconfig.open-cluster-management.io/hub-cleanup";
pub const PREFLIGHT: &str = "fleetconfig.open-cluster-management.io/hub-cleanup-preflight";
pub const SPOKE_CLEANUP: &str = "fleetconfig.open-cluster-management.io/spoke-cleanup";
pub const FORCE_DELETE: &str = "fleetconfig.open-cluster-management.io/force-delete";
pub const WORKLOAD_CLEANUP: &str = "fleetconfig.open-cluster-management.io/workload-cleanup";
pub const TERMINATING: &str = "fleetconfig.open-cluster-management.io/terminating";
pub const NAME_LABEL: &str = "fleetconfig.open-cluster-management.io/spoke-name";
pub const NAMESPACE_LABEL: &str = "fleetconfig.open-cluster-management.io/spoke-namespace";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// No taints, no force-delete, and a Spoke with no ManagedCluster keeps its finalizers.
    Older,
    Current,
}

pub async fn reconcile(
    api: &Api,
    namespace: &str,
    build: Build,
    is_spoke_reachable: bool,
) -> Result<()> {
    let spokes = api.list(&SPOKE, namespace).await?;
    for hub in api.list(&HUB, namespace).await?.iter().filter(|it| it.is_deleting()) {
        if !api.delete_all(spokes.iter().cloned()).await? {
            api.release(hub, HUB_CLEANUP).await?;
        }
    }
    for spoke in spokes.iter().filter(|it| it.is_deleting() && holds(it, HUB_CLEANUP)) {
        let is_its = |it: &Object| {
            it.label(NAME_LABEL) == Some(&spoke.at.name)
                && it.label(NAMESPACE_LABEL) == Some(namespace)
        };
        let has_unjoined = spoke.text("/status/phase") == "Deleting";
        match api.list(&MANAGED_CLUSTER, "").await?.into_iter().find(is_its) {
            Some(cluster) => delete_spoke(api, spoke, &cluster, build, is_spoke_reachable).await?,
            None if build == Build::Older && !has_unjoined => {}
            None => {
                api.release(spoke, if holds(spoke, PREFLIGHT) { PREFLIGHT } else { HUB_CLEANUP })
                    .await?
            }
        }
    }
    Ok(())
}

fn holds(spoke: &Object, finalizer: &str) -> bool {
    spoke.items("/metadata/finalizers").iter().any(|it| it == finalizer)
}

async fn delete_spoke(
    api: &Api,
    spoke: &Object,
    cluster: &Object,
    build: Build,
    is_reachable: bool,
) -> Result<()> {
    let works = api.list(&WORK, &cluster.at.name).await?;
    let is_forced = build == Build::Current && spoke.annotation(FORCE_DELETE) == Some("true");
    if is_forced {
        api.patch(&spoke.at, json!({"metadata": {"finalizers": [HUB_CLEANUP]}})).await?;
        for work in &works {
            api.delete(&work.at).await?;
            api.patch(&work.at, json!({"metadata": {"finalizers": null}})).await?;
        }
    } else if holds(spoke, PREFLIGHT) {
        if build == Build::Current
            && spoke.json["spec"]["cleanupConfig"]["forceClusterDrain"] == true
            && taint(api, cluster, WORKLOAD_CLEANUP).await?
        {
            return Ok(());
        }
        let has_workloads =
            works.iter().any(|work| work.text("/metadata/ownerReferences/0/kind") != ADD_ON.name);
        if has_workloads
            || (build == Build::Current && taint(api, cluster, TERMINATING).await?)
            || !works.is_empty()
        {
            return Ok(());
        }
    }
    if !is_forced && holds(spoke, PREFLIGHT) {
        api.release(spoke, PREFLIGHT).await
    } else if !is_forced && holds(spoke, SPOKE_CLEANUP) {
        if is_reachable {
            api.release(spoke, SPOKE_CLEANUP).await
        } else if spoke.condition("/status/conditions", "PivotComplete")["status"] == "True" {
            Ok(())
        } else {
            // Until the agent has pivoted, the hub unjoins the spoke itself.
            let error = "failed to unjoin spoke cluster: exit status 1, output: Error: dial tcp: lookup edge.example.com: no such host";
            api.report(spoke, condition("CleanupFailed", "True", "ReconcileSuccess", error)).await
        }
    } else {
        api.set_status(&spoke.at, json!({"phase": "Deleting"})).await?;
        api.delete_all([cluster.clone()]).await.map(drop)
    }
}

/// Says whether it had to be added.
async fn taint(api: &Api, cluster: &Object, key: &str) -> Result<bool> {
    let mut taints = cluster.items("/spec/taints").to_vec();
    if taints.iter().any(|taint| taint["key"] == key) {
        return Ok(false);
    }
    taints.push(json!({"key": key, "effect": "NoSelect"}));
    api.patch(&cluster.at, json!({"spec": {"taints": taints}})).await.map(|()| true)
}
