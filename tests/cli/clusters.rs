//! Dumps of a second cluster, and the flags for a fleet.

use serde_json::{Value, json};

use crate::support::{Sandbox, as_list};

const WHY: &str = "why manifestwork/orders -f hub.json --stuck-after=0s";
const CREATED: &str = "2026-03-01T09:00:00Z";
const HOLD: &str = "db.example.com/backup";

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, hold: Option<&str>) -> Value {
    let deleted = hold.map(|_| "2026-03-02T11:00:00Z");
    let metadata = json!({"name": name, "namespace": namespace, "uid": name, "finalizers": Vec::from_iter(hold), "creationTimestamp": CREATED, "deletionTimestamp": deleted});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

fn pair(joined_as: &str) -> Sandbox {
    pair_since(joined_as, CREATED)
}

/// A hub with a deleting work, and a spoke that has joined under this name and applied a work at this time.
fn pair_since(joined_as: &str, applied_at: &str) -> Sandbox {
    const WORK: &str = "work.open-cluster-management.io/v1";
    let mut cluster =
        object("cluster.open-cluster-management.io/v1", "ManagedCluster", "", "edge", None);
    cluster["status"] =
        json!({"conditions": [{"type": "ManagedClusterConditionAvailable", "status": "True"}]});
    let work = object(
        WORK,
        "ManifestWork",
        "edge",
        "orders",
        Some("cluster.open-cluster-management.io/manifest-work-cleanup"),
    );
    let mut klusterlet =
        object("operator.open-cluster-management.io/v1", "Klusterlet", "", "klusterlet", None);
    klusterlet["spec"] = json!({"clusterName": joined_as});
    let mut applied = object(
        WORK,
        "AppliedManifestWork",
        "",
        "d40a-orders",
        Some("cluster.open-cluster-management.io/applied-manifest-work-cleanup"),
    );
    applied["metadata"]["creationTimestamp"] = applied_at.into();
    applied["spec"] = json!({"manifestWorkName": "orders"});
    applied["status"] = json!({"appliedResources": [{"resource": "configmaps", "namespace": "shop", "name": "settings", "uid": "settings"}]});
    let mut settings = object("v1", "ConfigMap", "shop", "settings", Some(HOLD));
    settings["metadata"]["ownerReferences"] = json!([{"apiVersion": WORK, "kind": "AppliedManifestWork", "name": "d40a-orders", "uid": "d40a-orders"}]);
    Sandbox::new()
        .file(
            "hub.json",
            as_list(vec![
                cluster,
                work,
                object("v1", "ConfigMap", "hub", "local", Some("example.org/other")),
            ]),
        )
        .file("spoke.json", as_list(vec![klusterlet, applied, settings]))
}

#[test]
fn an_object_has_its_cluster_in_every_output() {
    let sandbox = pair("edge");
    let why =
        |format| sandbox.run(&format!("{WHY} --remote-dump=edge=spoke.json -o {format}")).exits(3);
    for format in ["wide", "markdown", "dot"] {
        why(format).prints("settings").prints("on edge");
    }
    let report = why("json").json();
    let chain = report["chain"].as_array().unwrap().iter().map(|it| &it["object"]);
    let places: Vec<_> =
        chain.map(|it| (it["name"].as_str().unwrap(), it["cluster"].as_str())).collect();
    assert_eq!(
        places,
        [("orders", None), ("d40a-orders", Some("edge")), ("settings", Some("edge"))]
    );
}

#[test]
fn a_cluster_that_is_not_proved_is_refused() {
    let why = |joined_as, flags| pair(joined_as).run(&format!("{WHY} {flags}"));
    why("other", "--remote-dump=edge=spoke.json").fails(1, "its Klusterlet is that of other");
    why("edge", "--remote-dump=edge=hub.json").fails(1, "nothing proves that it is edge");
    why("edge", "--remote-dump=egde=spoke.json").fails(1, "called egde");
    why("edge", "--remote-dump=edge=missing.json").fails(1, "missing.json");
    why("edge", "--remote-dump=edge=spoke.json --remote=edge=edge").fails(2, "named twice");
    why("edge", "--remote-dump=spoke.json").exits(2);
    let of_another_hub = pair_since("edge", "2026-02-01T09:00:00Z");
    of_another_hub
        .run(&format!("{WHY} --remote-dump=edge=spoke.json"))
        .fails(1, "none of this hub's works");
}

#[test]
fn a_fleet_needs_a_scan_and_contexts_that_exist() {
    let kubeconfig = json!({
        "clusters": [{"name": "a", "cluster": {"server": "http://127.0.0.1:1"}}],
        "contexts": [{"name": "eu \"1\"\\", "context": {"cluster": "a"}}],
    });
    let sandbox = Sandbox::new().file(".kube/config", kubeconfig.to_string());
    sandbox.run("why ns/shop --all-contexts").fails(2, "give -A or -n");
    sandbox.run("why -A --all-contexts --context=a").exits(2);
    sandbox.run("why -A --contexts=us").fails(1, "context \"us\" is not in the kubeconfig");
    sandbox.run("why -A --all-contexts").exits(4).prints("cannot reach");
    sandbox
        .run("why -A --all-contexts -o prometheus")
        .exits(4)
        .prints(r#"scan_complete{cluster="eu \"1\"\\"} 0"#);
}

#[test]
fn a_recording_holds_both_sides_and_its_commands_name_no_other_source() {
    let sandbox = pair("edge");
    sandbox
        .run("why -A -f hub.json --stuck-after=0s --remote-dump=edge=spoke.json --save=saved.json")
        .exits(3);
    let replay = sandbox.run("why -A -f saved.json").exits(3).prints(HOLD).stdout;
    let pasted = replay.lines().find(|it| it.contains("-f saved.json")).expect(&replay);
    let arguments =
        pasted.trim().strip_prefix("kubectl deprovision ").unwrap().split("  #").next().unwrap();
    sandbox.run(arguments).exits(3).prints("ConfigMap hub/local is stuck");
}

#[test]
fn a_guest_is_not_used_for_its_namesake() {
    let in_namespace = |namespace: &str| {
        const GROUP: &str = "cluster.x-k8s.io/v1beta2";
        let mut cluster = object(GROUP, "Cluster", namespace, "prod", None);
        cluster["metadata"]["uid"] = namespace.into();
        let mut machine = object(
            GROUP,
            "Machine",
            namespace,
            &format!("w-{namespace}"),
            Some("machine.cluster.x-k8s.io"),
        );
        machine["spec"] = json!({"clusterName": "prod", "providerID": namespace});
        let draining = json!({"type": "Deleting", "status": "True", "reason": "DrainingNode", "message": "Pod shop/db"});
        machine["status"] = json!({"nodeRef": {"name": "node"}, "conditions": [draining]});
        [cluster, machine]
    };
    let mut node = object("v1", "Node", "", "node", None);
    node["spec"] = json!({"providerID": "a"});
    let sandbox = Sandbox::new()
        .file("both.json", as_list(["a", "b"].map(in_namespace).concat()))
        .file("a.json", node.to_string());
    let why = |name| {
        sandbox.run(&format!(
            "why machine/{name} -f both.json --stuck-after=0s --remote-dump=prod=a.json"
        ))
    };
    why("w-a").prints("--context=CONTEXT_OF_prod > more-prod.yaml").never_says("was not used");
    why("w-b").prints("is Cluster a/prod, so it was not used").never_says("prod=PATH");
}
