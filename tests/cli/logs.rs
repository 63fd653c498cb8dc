//! A controller's log, wherever a collector has put it.

use serde_json::json;

use crate::support::{Run, Sandbox, as_list, why};

const POD: &str = "shop-operator-5d9-x2k";
const ERROR: &str = "E0302 11:59:00.000000 1 a.go:1] deleting shop/blue: access denied\n";
const FOUND: &str = "shop-operator fails: deleting shop/blue: access denied";
const MISSING: &str = "Not in the dump, so not known: the log of shop-operator";

fn objects() -> String {
    let pod = |namespace: &str| {
        json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"namespace": namespace, "name": POD},
            "spec": {"nodeName": "one", "containers": [{"name": "manager"}]},
            "status": {"conditions": [{"type": "Ready", "status": "True"}]},
        })
    };
    as_list(vec![
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {
            "namespace": "shop", "name": "blue", "deletionTimestamp": "2026-03-02T11:00:00Z",
            "finalizers": ["example.com/cleanup"],
        }}),
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "operators", "name": "shop-operator"}}),
        json!({
            "apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
            "metadata": {"namespace": "operators", "name": "1a2b.example.com"},
            "spec": {"holderIdentity": format!("{POD}_1"), "renewTime": "2026-03-02T12:00:00Z"},
        }),
        pod("operators"),
        pod("staging"),
    ])
}

fn section() -> String {
    let marker =
        |word| format!("==== {word} logs for container manager of pod operators/{POD} ====\n");
    marker("START") + ERROR + &marker("END")
}

fn with_file(path: &str, content: &str) -> Run {
    let sandbox = Sandbox::new().file("dump/all.json", objects());
    sandbox.file(&format!("dump/{path}"), content).run("why widget/blue -f dump").exits(3)
}

#[test]
fn a_log_is_found_by_its_pods_name_in_any_layout() {
    for path in [
        format!("cluster-resources/pods/logs/operators/{POD}/manager.log"),
        format!("namespaces/operators/v1/pod/{POD}/manager/current.log"),
        format!("logs/operators/shop-operator/{POD}/manager.log"),
        format!("operators/{POD}.log"),
    ] {
        with_file(&path, ERROR).prints(FOUND).never_says(MISSING);
    }
}

#[test]
fn a_cluster_info_dump_is_read_as_a_folder_and_as_a_stream() {
    with_file(&format!("operators/{POD}/logs.txt"), &section()).prints(FOUND);
    let stream = format!("{}\n{}{}\n", objects(), section(), as_list(Vec::new()));
    why("widget/blue", stream).prints(FOUND).never_says("Could not be read");
}

#[test]
fn a_line_keeps_its_own_time() {
    let line = "2026-03-02T11:59:00Z ERROR deleting shop/blue: access denied\n";
    with_file(&format!("operators/{POD}.log"), line).prints(FOUND).prints("last seen 1m ago");
}

#[test]
fn a_log_that_is_missing_is_named_and_no_other_is_taken_for_it() {
    for path in
        [format!("staging/{POD}/manager.log"), format!("operators/{POD}/manager-previous.log")]
    {
        with_file(&path, ERROR).prints(MISSING).never_says("no reason for the wait");
    }
}
