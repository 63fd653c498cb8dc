//! Dumps of a second cluster, and the flags for a fleet.

use serde_json::{Value, json};

use crate::support::{Sandbox, as_list};

const WHY: &str = "why manifestwork/orders -f hub.json --stuck-after=0s";
const HOLD: &str = "db.example.com/backup";

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, hold: Option<&str>) -> Value {
    let deleted = hold.map(|_| "2026-03-02T11:00:00Z");
    let metadata = json!({"name": name, "namespace": namespace, "uid": name, "finalizers": Vec::from_iter(hold), "deletionTimestamp": deleted});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
}

/// A hub with a deleting work, and a spoke that has joined under this name.
fn pair(joined_as: &str) -> Sandbox {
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
    applied["spec"] = json!({"manifestWorkName": "orders"});
    applied["status"] = json!({"appliedResources": [{"resource": "configmaps", "namespace": "shop", "name": "settings", "uid": "settings"}]});
    let settings = object("v1", "ConfigMap", "shop", "settings", Some(HOLD));
    Sandbox::new()
        .file("hub.json", as_list(vec![cluster, work]))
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
