//! Hosted clusters on the Agent platform that share a namespace and a pool of hosts. The neighbour's provider is gone.

use serde_json::json;

use super::cluster_api::{self, Infrastructure};
use super::process::Process;
use super::store::{Store, id};
use super::{Expected, Fault, NEIGHBOUR, OWN, Shape, System};
use crate::model::ObjectId;

const NAMESPACE: &str = "clusters";
const FINALIZER: &str = "hypershift.openshift.io/finalizer";
const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine";
const MACHINE_FINALIZER: &str = "agentmachine.agent-install.openshift.io/deprovision";
const CLUSTER_FINALIZER: &str = "agentclustercapi-provider.agent-install.openshift.io/deprovision";
const KINDS: Infrastructure = Infrastructure {
    group: "capi-provider.agent-install.openshift.io",
    cluster: "AgentCluster",
    machine: "AgentMachine",
};

pub struct Hosted {
    operator: Process,
    /// The first is the one whose teardown is watched.
    planes: [ControlPlane; 2],
    /// A host takes this many seconds to return to the pool.
    reboot: i64,
}

struct ControlPlane {
    name: &'static str,
    namespace: String,
    operator: Process,
    core: Process,
    provider: Process,
}

impl ControlPlane {
    fn new(store: &mut Store, name: &'static str, workers: usize) -> Self {
        let inside = format!("{NAMESPACE}-{name}");
        let link = format!("annotations: {{hypershift.openshift.io/cluster: {NAMESPACE}/{name}}}");
        let pool = format!("hypershift.openshift.io/nodePool: {NAMESPACE}/{name}-workers");
        for worker in cluster_api::draw(store, &inside, name, &KINDS, workers) {
            store.draw(&format!(
                "
Machine {inside}/{worker}: {{annotations: {{{HOOK}: '', {pool}}}}}
AgentMachine {inside}/{worker}:
  finalizers: [{MACHINE_FINALIZER}]
  status: {{agentRef: {{namespace: hosts, name: {worker}}}}}
Agent hosts/{worker}:
  labels: {{agentMachineRef: {worker}}}
  annotations: {{agentMachineRefNamespace: {inside}}}
  spec: {{clusterDeploymentName: {{namespace: {inside}, name: {name}}}}}
  status: {{debugInfo: {{state: added-to-existing-cluster}}}}"
            ));
        }
        // Most conditions of a HostedCluster stay as they were when its deletion began.
        store.draw(&format!(
            r#"
Namespace {inside}: {{labels: {{hypershift.openshift.io/hosted-control-plane: "true"}}}}
HostedCluster {NAMESPACE}/{name}:
  finalizers: [{FINALIZER}]
  spec: {{infraID: {name}, pullSecret: {{name: pull-secret}}, platform: {{type: Agent, agent: {{agentNamespace: hosts}}}}}}
  conditions:
    Degraded: "True UnavailableReplicas for 3h: router deployment has 1 unavailable replicas"
    ValidReleaseImage: "False InvalidImage for 3h: failed to look up the release image: manifest unknown"
    ReconciliationSucceeded: "True ReconciliatonSucceeded for 3h"
Secret {NAMESPACE}/pull-secret: {{}}
RoleBinding hosts/cluster-api-agent-{inside}: {{}}
NodePool {NAMESPACE}/{name}-workers: {{finalizers: [{FINALIZER}], spec: {{clusterName: {name}}}}}
HostedControlPlane {inside}/{name}: {{{link}, finalizers: [{FINALIZER}], owners: [Cluster {name}], spec: {{infraID: {name}}}}}
Cluster {inside}/{name}:
  {link}
  spec: {{controlPlaneRef: {{apiGroup: hypershift.openshift.io, kind: HostedControlPlane, name: {name}}}}}
MachineDeployment {inside}/{name}-workers: {{annotations: {{{pool}}}}}
MachineSet {inside}/{name}-workers: {{annotations: {{{pool}}}}}
AgentCluster {inside}/{name}: {{finalizers: [{CLUSTER_FINALIZER}]}}
"#
        ));
        let mut deploy = |name, lease| Process::deploy(store, &inside, name, lease);
        Self {
            operator: deploy("control-plane-operator", "control-plane-operator-leader-elect"),
            core: deploy("cluster-api", "controller-leader-election-capi"),
            provider: deploy("capi-provider", "7605f49b.agent-install.openshift.io"),
            name,
            namespace: inside,
        }
    }

    fn pass(&mut self, store: &mut Store, reboot: i64) {
        if self.provider.runs(store) {
            for cluster in store.deleting("AgentCluster", &self.namespace) {
                store.release(&cluster, CLUSTER_FINALIZER);
            }
            for machine in store.deleting("Machine", &self.namespace) {
                if store.condition(&machine, "Deleting")["reason"] == "WaitingForPreTerminateHook" {
                    reclaim(store, &machine, reboot);
                }
            }
        }
        if self.operator.runs(store) {
            for plane in store.deleting("HostedControlPlane", &self.namespace) {
                store.release(&plane, FINALIZER);
            }
        }
        if self.core.runs(store) {
            cluster_api::pass(store, &self.namespace);
        }
    }

    /// This is the HyperShift operator's part.
    fn delete(&self, store: &mut Store) {
        let (inside, workers) = (&self.namespace, format!("{}-workers", self.name));
        let (hosted, pool) =
            (id("HostedCluster", NAMESPACE, self.name), id("NodePool", NAMESPACE, &workers));
        if store.is_deleting(&pool) {
            store.delete(&id("MachineDeployment", inside, &workers));
            store.delete_all(store.list("AgentMachine", inside));
            if store.list("Machine", inside).is_empty() {
                store.delete(&id("Secret", inside, &format!("{}-user-data", self.name)));
                store.release(&pool, FINALIZER);
            }
        }
        if store.is_deleting(&hosted) {
            store.delete(&pool);
            if !store.delete(&id("Cluster", inside, self.name))
                && !store.delete(&id("Namespace", "", inside))
            {
                store.release(&hosted, FINALIZER);
            }
        }
    }
}

fn reclaim(store: &mut Store, machine: &ObjectId, reboot: i64) {
    let (agent, own) = (
        id("Agent", "hosts", &machine.name),
        id("AgentMachine", &machine.namespace, &machine.name),
    );
    if store.field(&agent, "/spec/clusterDeploymentName").is_object() {
        let marks = json!({"labels": {"agentMachineRef": null}, "annotations": {"agentMachineRefNamespace": null}});
        store.patch(&agent, json!({"metadata": marks, "spec": {"clusterDeploymentName": null}}));
        store.set_status(&agent, json!({"debugInfo": {"state": "reclaiming"}}));
        store.report(&agent, "Bound", false, "Unbinding", "The agent is currently unbinding");
    } else if store.age(&store.condition(&agent, "Bound")["lastTransitionTime"]) >= Some(reboot) {
        store.set_status(&agent, json!({"debugInfo": {"state": "known-unbound"}}));
        store.patch(machine, json!({"metadata": {"annotations": {HOOK: null}}}));
        store.release(&own, MACHINE_FINALIZER);
    }
}

impl Hosted {
    pub fn new(store: &mut Store, shape: &Shape) -> Self {
        let planes = [OWN, NEIGHBOUR].map(|name| ControlPlane::new(store, name, shape.size));
        planes[1].provider.uninstall(store);
        let operator =
            Process::deploy(store, "hypershift", "operator", "hypershift-operator-leader-elect");
        Self { operator, planes, reboot: shape.pace }
    }
}

impl System for Hosted {
    fn target(&self, name: &str) -> ObjectId {
        id("HostedCluster", NAMESPACE, name)
    }

    fn pass(&mut self, store: &mut Store) {
        let operator_runs = self.operator.runs(store);
        for plane in &mut self.planes {
            if operator_runs {
                plane.delete(store);
            }
            plane.pass(store, self.reboot);
        }
    }

    fn begin(&mut self, store: &mut Store, fault: Fault) {
        match fault {
            Fault::CrashLoop => self.planes[0].provider.crash(store),
            _ => self.planes[0].provider.uninstall(store),
        }
    }

    fn repair(&mut self, store: &mut Store, _: Fault) {
        self.planes[0].provider.start(store);
    }

    fn expected(&self, _: &Store, fault: Fault) -> Expected {
        const GONE: &[&str] =
            &["capi/orphaned-hook", "agent/orphaned-machine", "agent/orphaned-cluster"];
        match fault {
            Fault::CrashLoop => Expected::crash(&self.planes[0].provider),
            _ => Expected::cause(GONE, "is gone"),
        }
    }
}
