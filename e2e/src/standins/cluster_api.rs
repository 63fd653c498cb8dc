//! Cluster API's core controller, as far as deletion goes.

use std::cell::Cell;

use anyhow::Result;
use serde_json::{Value, json};

use super::Workload;
use crate::api::{Api, Object, condition, old_condition};
use crate::kinds::{
    CLUSTER, CLUSTER_LABEL, Kind, MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, Ref,
};

pub const CLUSTER_FINALIZER: &str = "cluster.cluster.x-k8s.io";
pub const DEPLOYMENT_FINALIZER: &str = "cluster.x-k8s.io/machinedeployment";
pub const SET_FINALIZER: &str = "cluster.x-k8s.io/machineset";
pub const MACHINE_FINALIZER: &str = "machine.cluster.x-k8s.io";
pub const POOL_FINALIZER: &str = "machinepool.cluster.x-k8s.io";
/// Stands for a `BeforeClusterDelete` extension, which has no server here, that has not said yes.
pub const BLOCKING_EXTENSION: &str = "e2e.example.com/blocking-extension";
pub const PAUSED: &str = "cluster.x-k8s.io/paused";

/// What is in the way in the workload cluster, which has no API server here.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Guest {
    #[default]
    Drains,
    BudgetBlocksEviction,
    PodStopsSlowly,
    VolumeStaysAttached,
}

pub fn hosted_workload() -> Workload {
    Workload {
        name: "cluster-api",
        labels: json!({"app": "cluster-api", "name": "cluster-api"}),
        lease: Some(("controller-leader-election-capi", 137)),
    }
}

/// Without its Cluster, or while that is paused, nothing in it is reconciled.
pub async fn reconcile(api: &Api, namespace: &str, guest: &Cell<Guest>) -> Result<()> {
    for cluster in api.list(&CLUSTER, namespace).await? {
        if cluster.json["spec"]["paused"] == true {
            continue;
        }
        let members = async |kind: &'static Kind| {
            let mut listed = api.list(kind, namespace).await?;
            listed.retain(|it| it.label(CLUSTER_LABEL) == Some(&cluster.at.name));
            anyhow::Ok(listed)
        };
        let (deployments, sets, machines) = (
            members(&MACHINE_DEPLOYMENT).await?,
            members(&MACHINE_SET).await?,
            members(&MACHINE).await?,
        );
        let pools = members(&MACHINE_POOL).await?;
        if is_due(&cluster) {
            let is_worker = |it: &Object| it.label("cluster.x-k8s.io/control-plane").is_none();
            let members = [&pools[..], &deployments, &sets, &machines].concat();
            delete_cluster(api, &cluster, members.into_iter().filter(is_worker).collect()).await?;
        }
        for pool in pools.iter().filter(|pool| is_due(pool)) {
            if !delete_referenced(
                api,
                pool,
                &pool.json["spec"]["template"]["spec"]["infrastructureRef"],
            )
            .await?
            {
                api.release(pool, POOL_FINALIZER).await?;
            }
        }
        for (owners, children, finalizer) in
            [(&deployments, &sets, DEPLOYMENT_FINALIZER), (&sets, &machines, SET_FINALIZER)]
        {
            for owner in owners.iter().filter(|owner| is_due(owner)) {
                if !api
                    .delete_all(children.iter().filter(|child| child.is_owned_by(owner)).cloned())
                    .await?
                {
                    api.release(owner, finalizer).await?;
                }
            }
        }
        for machine in machines.iter().filter(|machine| is_due(machine)) {
            // Read after the list, or a Machine deleted during this pass would meet an older guest.
            delete_machine(api, machine, &cluster, guest.get()).await?;
        }
    }
    Ok(())
}

fn is_due(object: &Object) -> bool {
    object.is_deleting() && object.annotation(PAUSED).is_none()
}

/// Deletes what a reference names, and says whether it is still there.
async fn delete_referenced(api: &Api, from: &Object, reference: &Value) -> Result<bool> {
    match Ref::follow(reference, &from.at) {
        Some(at) => api.delete_all(api.get(&at).await?).await,
        None => Ok(false),
    }
}

async fn delete_cluster(api: &Api, cluster: &Object, workers: Vec<Object>) -> Result<()> {
    let spec = &cluster.json["spec"];
    if let Some(extension) = cluster.annotation(BLOCKING_EXTENSION) {
        return report(
            api,
            cluster,
            "WaitingForBeforeDeleteHook",
            &format!("Waiting for {extension}"),
            None,
        )
        .await;
    }
    api.delete_all(workers.iter().filter(|worker| worker.is_owned_by(cluster)).cloned()).await?;
    if !workers.is_empty() {
        report(api, cluster, "WaitingForWorkersDeletion", "", None).await
    } else if delete_referenced(api, cluster, &spec["controlPlaneRef"]).await? {
        report(api, cluster, "WaitingForControlPlaneDeletion", "", None).await
    } else if delete_referenced(api, cluster, &spec["infrastructureRef"]).await? {
        report(api, cluster, "WaitingForInfrastructureDeletion", "", None).await
    } else {
        api.release(cluster, CLUSTER_FINALIZER).await
    }
}

async fn delete_machine(api: &Api, machine: &Object, cluster: &Object, guest: Guest) -> Result<()> {
    let annotations =
        machine.json["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    let hooks = |phase: &str| {
        let prefix = format!("{phase}.delete.hook.machine.cluster.x-k8s.io");
        let hooks: Vec<_> =
            annotations.keys().filter(|key| key.starts_with(&prefix)).cloned().collect();
        (!hooks.is_empty())
            .then(|| format!("Waiting for {phase} hooks to succeed (hooks: {})", hooks.join(",")))
    };
    if !cluster.is_deleting() && !machine.text("/status/nodeRef/name").is_empty() {
        if let Some(message) = hooks("pre-drain") {
            let old = condition("PreDrainDeleteHookSucceeded", "False", "WaitingExternalHook", "");
            return report(api, machine, "WaitingForPreDrainHook", &message, Some(old)).await;
        }
        let started = machine.text("/metadata/deletionTimestamp");
        let skips = |what: &str| {
            annotations.contains_key(&format!("machine.cluster.x-k8s.io/exclude-{what}"))
        };
        let stays = match guest {
            Guest::BudgetBlocksEviction => Some(
                "cannot evict pod as it would violate the pod's disruption budget. The disruption budget db needs 3 healthy pods and has 3 currently",
            ),
            Guest::PodStopsSlowly => {
                Some("deletionTimestamp set, but still not removed from the Node")
            }
            Guest::Drains | Guest::VolumeStaysAttached => None,
        };
        if let Some(why) = stays.filter(|_| !skips("node-draining")) {
            let message =
                format!("Drain not completed yet (started at {started}):\n* Pod shop/db-0: {why}");
            let old = condition("DrainingSucceeded", "False", "Draining", &message);
            return report(api, machine, "DrainingNode", &message, Some(old)).await;
        }
        if guest == Guest::VolumeStaysAttached && !skips("wait-for-node-volume-detach") {
            let message = format!("Waiting for Node volumes to be detached (started at {started})");
            let old =
                condition("VolumeDetachSucceeded", "False", "WaitingForVolumeDetach", &message);
            return report(api, machine, "WaitingForVolumeDetach", &message, Some(old)).await;
        }
    }
    if let Some(message) = hooks("pre-terminate") {
        let old = condition("PreTerminateDeleteHookSucceeded", "False", "WaitingExternalHook", "");
        return report(api, machine, "WaitingForPreTerminateHook", &message, Some(old)).await;
    }
    let infrastructure = &machine.json["spec"]["infrastructureRef"];
    if delete_referenced(api, machine, infrastructure).await? {
        let message = format!(
            "Waiting for {} to be deleted",
            infrastructure["kind"].as_str().unwrap_or_default()
        );
        let old = condition("PreTerminateDeleteHookSucceeded", "True", "", "");
        return report(api, machine, "WaitingForInfrastructureDeletion", &message, Some(old)).await;
    }
    // It says that it has finished, and lets go only in the next pass.
    if machine.deleting_condition()["reason"] != "DeletionCompleted" {
        return report(api, machine, "DeletionCompleted", "Deletion completed", None).await;
    }
    api.release(machine, MACHINE_FINALIZER).await
}

/// Sets the `Deleting` condition and its old-style twin, each where this API version keeps it.
async fn report(
    api: &Api,
    object: &Object,
    reason: &str,
    message: &str,
    old_style: Option<Value>,
) -> Result<()> {
    let current = object.deleting_condition();
    if current["reason"] == reason && current["message"] == message {
        return Ok(());
    }
    // A cluster that is on its way out is often unwell, and the controller goes on saying so.
    let unwell = match *object.at.kind == CLUSTER {
        true => old_condition(
            "RemoteConnectionProbe",
            "False",
            "ProbeFailed",
            "Remote connection probe failed",
        ),
        false => old_condition(
            "NodeHealthy",
            "Unknown",
            "NodeHealthyUnknown",
            "* Node.DiskPressure: Condition not yet reported",
        ),
    };
    let new_style = [unwell, condition("Deleting", "True", reason, message)];
    let old_style = old_style.map(|mut old| {
        old.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| value != ""));
        [old]
    });
    let status = match api.capi_version {
        "v1beta1" => {
            json!({"phase": "Deleting", "conditions": old_style, "v1beta2": {"conditions": new_style}})
        }
        _ => {
            json!({"phase": "Deleting", "conditions": new_style, "deprecated": {"v1beta1": {"conditions": old_style}}})
        }
    };
    api.set_status(&object.at, status).await
}
