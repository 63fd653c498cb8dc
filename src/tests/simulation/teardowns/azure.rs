//! Clusters on Azure that share a namespace and one provider. A lock holds the neighbour's machines.

use serde_json::json;

use super::cluster_api::{self, CLUSTER_LABEL, Infrastructure};
use super::process::Process;
use super::store::{Store, id};
use super::{Expected, Fault, NEIGHBOUR, NEIGHBOURS_ERROR, OWN, Shape, System};
use crate::model::ObjectId;

const NAMESPACE: &str = "fleet";
const KINDS: Infrastructure = Infrastructure {
    group: "infrastructure.cluster.x-k8s.io",
    cluster: "AzureCluster",
    machine: "AzureMachine",
};
/// Each kind has its finalizer, its condition, and the reason of its Events.
const DELETED: [[&str; 4]; 2] = [
    [
        "AzureMachine",
        "azuremachine.infrastructure.cluster.x-k8s.io",
        "VMRunning",
        "Error deleting AzureMachine",
    ],
    [
        "AzureCluster",
        "azurecluster.infrastructure.cluster.x-k8s.io",
        "NetworkInfrastructureReady",
        "ClusterReconcilerDeleteFailed",
    ],
];

pub struct Azure {
    core: Process,
    provider: Process,
    is_denied: bool,
    /// Azure takes this many seconds over a delete.
    takes: i64,
}

fn secret(cluster: &str) -> ObjectId {
    id("Secret", NAMESPACE, &format!("{cluster}-credentials"))
}

impl Azure {
    pub fn new(store: &mut Store, shape: &Shape) -> Self {
        for name in [OWN, NEIGHBOUR] {
            for worker in cluster_api::draw(store, NAMESPACE, name, &KINDS, shape.size) {
                store.draw(&format!(
                    "AzureMachine {NAMESPACE}/{worker}: {{finalizers: [{}], conditions: {{Ready: 'True for 20h'}}}}",
                    DELETED[0][1]
                ));
            }
            store.draw(&format!(
                "
AzureCluster {NAMESPACE}/{name}:
  finalizers: [{}]
  spec: {{subscriptionID: s, resourceGroup: {name}, identityRef: {{name: {name}}}}}
AzureClusterIdentity {NAMESPACE}/{name}: {{spec: {{clientSecret: {{name: {name}-credentials}}}}}}
Secret {NAMESPACE}/{name}-credentials: {{}}",
                DELETED[1][1]
            ));
        }
        let mut deploy = |name: &str| {
            let (workload, lease) = (
                format!("{name}-controller-manager"),
                format!("controller-leader-election-{name}"),
            );
            Process::deploy(store, &format!("{name}-system"), &workload, &lease)
        };
        Self { core: deploy("capi"), provider: deploy("capz"), is_denied: false, takes: shape.pace }
    }

    fn delete(
        &mut self,
        store: &mut Store,
        object: &ObjectId,
        [_, finalizer, condition, event]: [&str; 4],
    ) {
        let cluster =
            store.field(object, "/metadata/labels")[CLUSTER_LABEL].as_str().unwrap().to_owned();
        if !store.has(&secret(&cluster)) {
            let error = format!(
                "failed to configure azure settings and credentials for Identity: Unable to fetch ClientSecret: secrets \"{cluster}-credentials\" not found"
            );
            let about = id("AzureCluster", NAMESPACE, &cluster);
            self.provider.warn(store, &about, "Error creating the cluster scope", &error);
            return self.provider.fail(store, object, &error);
        }
        self.provider.forget(object);
        self.provider.log(store, 'I', "\"Handling deleted object\"", object);
        let current = store.condition(object, condition).clone();
        let refusal = match (cluster == NEIGHBOUR, self.is_denied) {
            (true, _) => Some(("409: 409 Conflict", NEIGHBOURS_ERROR)),
            (_, true) => Some(("403: 403 Forbidden", "AuthorizationFailed")),
            _ => None,
        };
        let report = |store: &mut Store, reason: &str, message: &str| {
            // The provider dates a condition anew whenever its reason changes.
            store.report(object, condition, true, "", "");
            store.report(object, condition, false, reason, message);
            store.report(object, "Ready", false, reason, message);
        };
        let is_accepted = store.field(object, "/status/longRunningOperationStates/0").is_object();
        match refusal {
            _ if current["reason"] == "Deleted" => store.release(object, finalizer),
            // Each try first saves `Deleting`, and its own write of the failure starts the next at once.
            _ if current["reason"] != "Deleting" => report(store, "Deleting", "service deleting"),
            Some((status, code)) => {
                let rule = "-".repeat(80);
                let error = format!(
                    "failed to delete resource {cluster}/{0}: DELETE https://azure.example.com/{0}\n{rule}\nRESPONSE {status}\nERROR CODE: {code}\n{rule}",
                    object.name
                );
                store.set_status(object, json!({"longRunningOperationStates": null}));
                report(store, "DeletionFailed", &format!("service failed to delete. err: {error}"));
                self.provider.warn(store, object, event, &error);
                self.provider.fail(store, object, &error);
                self.provider.forget(object);
            }
            None if !is_accepted => {
                store.set_status(
                    object,
                    json!({"longRunningOperationStates": [{"type": "DELETE"}]}),
                );
            }
            None if store.age(&current["lastTransitionTime"]) < Some(self.takes) => {}
            None => {
                store.set_status(object, json!({"longRunningOperationStates": null}));
                report(store, "Deleted", "service successfully deleted");
            }
        }
    }
}

impl System for Azure {
    fn target(&self, name: &str) -> ObjectId {
        id("Cluster", NAMESPACE, name)
    }

    fn pass(&mut self, store: &mut Store) {
        if self.provider.runs(store) {
            for kind in DELETED {
                for object in store.deleting(kind[0], NAMESPACE) {
                    if self.provider.is_due(store, &object) {
                        self.delete(store, &object, kind);
                    }
                }
            }
        }
        if self.core.runs(store) {
            cluster_api::pass(store, NAMESPACE);
        }
    }

    fn begin(&mut self, store: &mut Store, fault: Fault) {
        match fault {
            Fault::CrashLoop => self.provider.crash(store),
            Fault::Uninstalled => self.provider.uninstall(store),
            Fault::Denied => self.is_denied = true,
            _ => _ = store.delete(&secret(OWN)),
        }
    }

    fn repair(&mut self, store: &mut Store, fault: Fault) {
        match fault {
            Fault::CrashLoop | Fault::Uninstalled => self.provider.start(store),
            Fault::Denied => self.is_denied = false,
            _ => store.create(&secret(OWN), "{}"),
        }
    }

    fn needs_waking(&self, fault: Fault) -> bool {
        fault == Fault::SecretDeleted
    }

    fn expected(&self, _: &Store, fault: Fault) -> Expected {
        match fault {
            Fault::CrashLoop => Expected::crash(&self.provider),
            Fault::Uninstalled => Expected::cause(&["controller/gone"], "is gone"),
            Fault::Denied => Expected::cause(&["azure/deletion-failed"], "AuthorizationFailed"),
            _ => Expected::cause(&["azure/deletion-failed"], "Secret is missing"),
        }
    }
}
