//! Hosted clusters gone wrong at random: parts missing, owners in cycles, controllers in any state.

use fastrand::Rng;
use serde_json::{Value, json};

use super::cluster::{api_version, type_of};

const INSIDE: &str = "clusters-otter";
const LONG_AGO: &str = "2020-01-01T00:00:00Z";

fn object(kind: &str, namespace: &str, name: &str, mut body: Value) -> Value {
    (body["apiVersion"], body["kind"]) = (api_version(&type_of(kind).kind).into(), kind.into());
    for (field, value) in
        [("namespace", namespace), ("name", name), ("uid", &format!("{kind}-{name}"))]
    {
        body["metadata"][field] = value.into();
    }
    body
}

fn member(kind: &str, name: &str, finalizer: &str, owner: &Value, spec: Value) -> Value {
    let labels = json!({"cluster.x-k8s.io/cluster-name": "otter"});
    let metadata =
        json!({"labels": labels, "finalizers": [finalizer], "ownerReferences": [reference(owner)]});
    object(kind, INSIDE, name, json!({"metadata": metadata, "spec": spec}))
}

fn reference(owner: &Value) -> Value {
    let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
    json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid, "controller": true, "blockOwnerDeletion": true})
}

fn infrastructure(kind: &str, name: &str) -> Value {
    let group = &type_of(kind).kind.group;
    json!({"clusterName": "otter", "infrastructureRef": {"apiGroup": group, "kind": kind, "name": name}})
}

/// The HostedCluster comes first.
pub fn generate(random: &mut Rng) -> Vec<Value> {
    let metadata =
        json!({"finalizers": ["hypershift.openshift.io/finalizer"], "deletionTimestamp": LONG_AGO});
    let spec = json!({"infraID": "otter", "platform": {"type": "Agent"}});
    let hosted =
        object("HostedCluster", "clusters", "otter", json!({"metadata": metadata, "spec": spec}));
    let mut objects = members(random, &hosted);
    let owners = objects.clone();
    for object in &mut objects {
        let metadata = &mut object["metadata"];
        if random.u8(..10) < 8 {
            metadata["deletionTimestamp"] = LONG_AGO.into();
        }
        let (field, value) = match random.u8(..14) {
            0 => ("finalizers", json!("foregroundDeletion")),
            1 => ("finalizers", json!("unknown.invalid/cleanup")),
            2 | 3 => ("ownerReferences", reference(&owners[random.usize(..owners.len())])),
            4 => {
                metadata["annotations"]["cluster.x-k8s.io/paused"] = "".into();
                continue;
            }
            _ => continue,
        };
        metadata[field].as_array_mut().into_iter().for_each(|list| list.push(value.clone()));
    }
    objects.retain(|_| random.u8(..12) > 0);
    [vec![hosted], objects, controllers(random)].concat()
}

fn members(random: &mut Rng, hosted: &Value) -> Vec<Value> {
    let mut cluster = member(
        "Cluster",
        "otter",
        "cluster.cluster.x-k8s.io",
        hosted,
        infrastructure("AgentCluster", "otter"),
    );
    cluster["metadata"]["ownerReferences"] = json!([]);
    let set = member(
        "MachineSet",
        "workers",
        "cluster.x-k8s.io/machineset",
        &cluster,
        json!({"clusterName": "otter"}),
    );
    let mut objects = vec![
        member(
            "AgentCluster",
            "otter",
            "agentclustercapi-provider.agent-install.openshift.io/deprovision",
            &cluster,
            json!({}),
        ),
        member("ConfigMap", "notes", "foregroundDeletion", &cluster, json!({})),
    ];
    for name in (0..random.usize(..4)).map(|number| format!("worker-{number}")) {
        let mut machine = member(
            "Machine",
            &name,
            "machine.cluster.x-k8s.io",
            &set,
            infrastructure("AgentMachine", &name),
        );
        if random.bool() {
            machine["metadata"]["annotations"]["pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine"] =
                "".into();
        }
        let mut agent_machine = member(
            "AgentMachine",
            &name,
            "agentmachine.agent-install.openshift.io/deprovision",
            &machine,
            json!({}),
        );
        agent_machine["status"] = json!({"agentRef": {"namespace": "hosts", "name": name}});
        let marks = json!({"labels": {"agentMachineRef": name}, "annotations": {"agentMachineRefNamespace": INSIDE}});
        objects.extend([
            machine,
            agent_machine,
            object("Agent", "hosts", &name, json!({"metadata": marks, "spec": {}})),
        ]);
    }
    [objects, vec![cluster, set]].concat()
}

fn controllers(random: &mut Rng) -> Vec<Value> {
    let mut namespace =
        json!({"metadata": {"labels": {"hypershift.openshift.io/hosted-control-plane": "true"}}});
    if random.u8(..3) == 0 {
        namespace["metadata"]["deletionTimestamp"] = LONG_AGO.into();
    }
    let mut objects = vec![object("Namespace", "", INSIDE, namespace)];
    objects.extend(["clusters", "hosts"].map(|name| object("Namespace", "", name, json!({}))));
    for (namespace, name) in
        [("hypershift", "operator"), (INSIDE, "cluster-api"), (INSIDE, "capi-provider")]
    {
        let pod = format!("{name}-5d9-x2k");
        let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        let fresh = json!({"spec": {"holderIdentity": pod, "renewTime": "2999-01-01T00:00:00Z"}});
        objects.extend(match random.u8(..6) {
            0 => Some(object("Deployment", namespace, name, json!({"spec": {"replicas": 0}}))),
            1 => Some(object("Pod", namespace, &pod, ready)),
            2 => Some(object("Lease", namespace, name, fresh)),
            _ => None,
        });
    }
    objects
}
