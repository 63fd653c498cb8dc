//! Finding the controller of a finalizer that no rule knows.

use serde_json::{Value, json};

use crate::support::{as_list, why};

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}, "spec": spec})
}

#[test]
fn many_copies_of_one_lease_do_not_outweigh_the_real_controller() {
    let mut agent = object("agent-install.openshift.io/v1beta1", "Agent", "hosts", "a", json!({}));
    agent["metadata"]["finalizers"] = json!(["agent.agent-install.openshift.io/ai-deprovision"]);
    agent["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
    let workloads =
        [("mce", "assisted-service"), ("hosted-0", "capi-provider")].map(|(namespace, name)| {
            object("apps/v1", "Deployment", namespace, name, json!({"replicas": 0}))
        });
    let leases = (0..5).map(|number| {
        let (name, holder) = (
            "7605f49b.agent-install.openshift.io",
            json!({"holderIdentity": "capi-provider-5d9-x2k_1"}),
        );
        object("coordination.k8s.io/v1", "Lease", &format!("hosted-{number}"), name, holder)
    });
    let dump = as_list(leases.chain(workloads).chain([agent]).collect());
    why("agent/a -o wide", dump)
        .exits(3)
        .prints("assisted-service is Deployment mce/assisted-service");
}
