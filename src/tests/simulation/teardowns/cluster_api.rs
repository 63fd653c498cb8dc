//! Cluster API's core controller. Each pass takes an object one step on, so every stage can be seen.

use super::store::{Store, id};
use crate::model::ObjectId;

pub const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";

/// This names the provider's kinds.
pub struct Infrastructure {
    pub group: &'static str,
    pub cluster: &'static str,
    pub machine: &'static str,
}

/// Draws a Cluster with its workers, and returns their names. Its conditions have been unwell for a long time.
pub fn draw(
    store: &mut Store,
    namespace: &str,
    name: &str,
    infrastructure: &Infrastructure,
    workers: usize,
) -> Vec<String> {
    let Infrastructure { group, cluster, machine } = infrastructure;
    let member = format!("labels: {{{CLUSTER_LABEL}: {name}}}");
    store.draw(&format!(
        r#"
Cluster {namespace}/{name}:
  finalizers: [cluster.cluster.x-k8s.io]
  spec: {{infrastructureRef: {{apiGroup: {group}, kind: {cluster}, name: {name}}}}}
  conditions: {{RemoteConnectionProbe: "False ProbeFailed for 3h: Remote connection probe failed"}}
{cluster} {namespace}/{name}: {{{member}, owners: [Cluster {name}]}}
Secret {namespace}/{name}-user-data: {{}}
MachineDeployment {namespace}/{name}-workers:
  {{{member}, owners: [Cluster {name}], finalizers: [cluster.x-k8s.io/machinedeployment], spec: {{clusterName: {name}}}}}
MachineSet {namespace}/{name}-workers:
  {{{member}, owners: [MachineDeployment {name}-workers], finalizers: [cluster.x-k8s.io/machineset], spec: {{clusterName: {name}}}}}
"#
    ));
    let workers = Vec::from_iter((0..workers).map(|number| format!("{name}-worker-{number}")));
    for worker in &workers {
        store.draw(&format!(
            r#"
Machine {namespace}/{worker}:
  {member}
  owners: [MachineSet {name}-workers]
  finalizers: [machine.cluster.x-k8s.io]
  spec:
    clusterName: {name}
    bootstrap: {{dataSecretName: {name}-user-data}}
    infrastructureRef: {{apiGroup: {group}, kind: {machine}, name: {worker}}}
  status: {{nodeRef: {{name: {worker}}}}}
  conditions: {{NodeHealthy: "Unknown NodeHealthyUnknown for 3h: * Node.DiskPressure: Condition not yet reported"}}
{machine} {namespace}/{worker}: {{{member}, owners: [Machine {worker}]}}
"#
        ));
    }
    workers
}

pub fn pass(store: &mut Store, namespace: &str) {
    for machine in store.deleting("Machine", namespace) {
        delete_machine(store, &machine);
    }
    for (kind, child, finalizer) in [
        ("MachineSet", "Machine", "cluster.x-k8s.io/machineset"),
        ("MachineDeployment", "MachineSet", "cluster.x-k8s.io/machinedeployment"),
    ] {
        for owner in store.deleting(kind, namespace) {
            match store.delete_all(store.owned_by(child, &owner)) {
                true => wait(store, &owner, "Deleting", &format!("Deleting its {child}s")),
                false => finish(store, &owner, finalizer),
            }
        }
    }
    for cluster in store.deleting("Cluster", namespace) {
        delete_cluster(store, &cluster);
    }
}

fn wait(store: &mut Store, object: &ObjectId, reason: &str, message: &str) {
    store.report(object, "Deleting", true, reason, message);
}

/// It reports that it has finished, and lets go in the next pass.
fn finish(store: &mut Store, object: &ObjectId, finalizer: &str) {
    match store.condition(object, "Deleting")["reason"] == "DeletionCompleted" {
        true => store.release(object, finalizer),
        false => wait(store, object, "DeletionCompleted", "Deletion completed"),
    }
}

fn referent(store: &Store, object: &ObjectId, field: &str) -> Option<ObjectId> {
    let reference = store.field(object, &format!("/spec/{field}"));
    Some(id(reference["kind"].as_str()?, &object.namespace, reference["name"].as_str()?))
}

fn delete_cluster(store: &mut Store, cluster: &ObjectId) {
    let deployments = store.owned_by("MachineDeployment", cluster);
    if store.delete_all(deployments.clone()) {
        let message = format!("* MachineDeployments: {}", deployments[0].name);
        wait(store, cluster, "WaitingForWorkersDeletion", &message);
    } else if store.delete_all(referent(store, cluster, "controlPlaneRef")) {
        wait(store, cluster, "WaitingForControlPlaneDeletion", "");
    } else if store.delete_all(referent(store, cluster, "infrastructureRef")) {
        wait(store, cluster, "WaitingForInfrastructureDeletion", "");
    } else {
        finish(store, cluster, "cluster.cluster.x-k8s.io");
    }
}

fn delete_machine(store: &mut Store, machine: &ObjectId) {
    let infrastructure = referent(store, machine, "infrastructureRef").unwrap();
    let kind = &infrastructure.kind.name;
    let annotations = store.field(machine, "/metadata/annotations").as_object();
    let mut keys = annotations.into_iter().flat_map(|all| all.keys());
    if let Some(hook) = keys.find(|key| key.starts_with("pre-terminate.")) {
        let message = format!("Waiting for pre-terminate hooks to succeed (hooks: {hook})");
        wait(store, machine, "WaitingForPreTerminateHook", &message);
    } else if store.delete(&infrastructure) {
        let message = format!("Waiting for {kind} to be deleted");
        wait(store, machine, "WaitingForInfrastructureDeletion", &message);
    } else {
        let message = format!("{kind} has been deleted");
        store.report(machine, "InfrastructureReady", false, "ObjectDeleted", &message);
        finish(store, machine, "machine.cluster.x-k8s.io");
    }
}
