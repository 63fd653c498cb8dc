//! Support bundles, each in its collector's layout and with its quirks.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

fn pod(name: &str, is_deleting: bool) -> Value {
    let deleted = is_deleting.then_some("2026-03-02T09:00:00Z");
    let metadata = json!({"name": name, "namespace": "shop", "uid": name, "deletionTimestamp": deleted, "finalizers": ["a.example.com/b"]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata})
}

fn untyped(mut object: Value) -> String {
    object.as_object_mut().unwrap().retain(|key, _| key != "apiVersion" && key != "kind");
    object.to_string()
}

fn scan(files: &[(&str, String)]) -> Run {
    let sandbox = files
        .iter()
        .fold(Sandbox::new(), |all, (name, content)| all.file(&format!("b/{name}"), content));
    sandbox.run("why -A -f b")
}

#[test]
fn a_healthy_troubleshoot_bundle_exits_0_and_names_what_it_passes_over() {
    let redacted = "- apiVersion: example.com/v1\n  kind: Widget\n  metadata: {name: a, uid: a}\n  status:\n    ip: ***HIDDEN***\n    ***HIDDEN***: 1\n    ***HIDDEN***: 2\n";
    let mut files = vec![
        ("version.yaml", "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec:\n  versionNumber: 0.1\n".to_owned()),
        ("cluster-resources/pods/shop.json", json!({"apiVersion": "v1", "kind": "PodList", "items": [pod("web", false)]}).to_string()),
        ("cluster-resources/custom-resources/widgets.example.com/shop.yaml", redacted.to_owned()),
        ("ping/ping.json", untyped(pod("ping", false))),
        ("nodes/one.zip", "PK\x03\x04".to_owned()),
    ];
    scan(&files)
        .exits(0)
        .prints("one.zip, ping.json, version.yaml")
        .never_says("Could not be read");
    files.push(("ping/late.json", untyped(pod("late", true))));
    scan(&files).exits(4).prints("late.json");
}

#[test]
fn a_rancher_bundle_has_its_time_and_its_nulls() {
    let mut held = pod("web", true);
    held["metadata"]["creationTimestamp"] = "null".into();
    let files = [
        ("metadata.yaml", "bundlename: b\nbundlecreatedat: \"2026-03-02T12:00:00Z\"\n".to_owned()),
        (
            "yamls/namespaced/shop/v1/pods.yaml",
            json!({"apiVersion": "v1", "kind": "List", "items": [held]}).to_string(),
        ),
    ];
    scan(&files).exits(3).prints("Pod shop/web, for 3h").never_says("Could not be read");
}

#[test]
fn an_insights_archive_gives_types_by_path() {
    let events = json!({"items": [{"namespace": "shop", "reason": "Failed"}]}).to_string();
    let files = [
        ("config/pod/shop/web.json", untyped(pod("web", true))),
        ("config/proxy.json", untyped(pod("cluster", false))),
        ("events/shop.json", events),
        (
            "config/configmaps/kube-system/a/install-config",
            "apiVersion: v1\nmetadata: {name: a}".to_owned(),
        ),
    ];
    scan(&files).prints("Pod shop/web").never_says("cut short");
}

#[test]
fn crust_gather_states_its_time() {
    for stamp in ["2026-03-02 11:00:00.25 UTC", "\"2026-03-02T11:00:00.25Z\""] {
        let files = [
            ("collected.timestamp", stamp.to_owned()),
            ("namespaces/shop/v1/pod/web.yaml", pod("web", true).to_string()),
        ];
        scan(&files).exits(3).prints("Pod shop/web, for 2h");
    }
}

#[test]
fn the_clusters_in_test_artifacts_are_not_mixed() {
    let workload = ("clusters/one/resources/shop/Pod/web.yaml", pod("web", true).to_string());
    let beside = |name| [workload.clone(), (name, pod("db", false).to_string())];
    scan(&beside("clusters/bootstrap/resources/shop/Pod/db.yaml"))
        .exits(0)
        .prints("Only cluster bootstrap was read. For one,");
    scan(&beside("clusters/two/resources/shop/Pod/db.yaml"))
        .fails(1, "holds the clusters one, two");
    scan(&[workload]).prints("Pod shop/web");
}
