//! Support bundles, each in its collector's layout and with its quirks.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, as_list, why};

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
    let mut both = beside("clusters/bootstrap/resources/shop/Pod/db.yaml");
    scan(&both).exits(4).prints("something is deleting there");
    both[0].1 = pod("web", false).to_string();
    scan(&both).exits(0).prints("Only cluster bootstrap was read. For one,");
    scan(&beside("clusters/two/resources/shop/Pod/db.yaml"))
        .fails(1, "holds the clusters one, two");
    scan(&[workload]).prints("Pod shop/web");
}

#[test]
fn a_file_without_its_objects_is_named() {
    let forbidden = "Error from server (Forbidden): pods is forbidden\n";
    let unclosed = "==== START logs for container main of pod shop/web ====\n{}\n";
    for (name, content, code) in [
        ("lost.yaml", forbidden, 4),
        ("lost.yaml", "apiVersion: apps/v1\nitems:\n", 4),
        ("lost.txt", unclosed, 4),
        ("lost.yaml", "Error from server (NotFound): no such thing\n", 4),
        ("lost.yaml", "", 4),
        ("lost.log", "apiVersion: v1\n", 0),
    ] {
        let files = [("web.json", pod("web", false).to_string()), (name, content.to_owned())];
        scan(&files).exits(code).prints(name);
    }
    scan(&[("inner.zip", "PK\x03\x04".to_owned())]).fails(1, "b/inner.zip: it is an archive");
}

#[test]
fn a_link_in_an_archive_is_named() {
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    let healthy = pod("web", false).to_string();
    header.set_size(healthy.len() as u64);
    archive.append_data(&mut header, "web.json", healthy.as_bytes()).unwrap();
    header.set_size(0);
    header.set_entry_type(tar::EntryType::Symlink);
    archive.append_link(&mut header, "db.json", "/elsewhere").unwrap();
    why("-A", archive.into_inner().unwrap()).exits(4).prints("db.json").prints("it is a link");
}

#[test]
fn what_was_in_order_when_the_collection_began_is_not_overdue() {
    let mut stopping = pod("web", true);
    stopping["metadata"]["deletionGracePeriodSeconds"] = 30.into();
    let lease = json!({
        "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"namespace": "keda", "name": "operator.keda.sh"},
        "spec": {"holderIdentity": "keda-operator-6d5f7c9b84-x2k7q_1", "renewTime": "2026-03-02T08:59:35Z"},
    });
    let scaled = json!({
        "apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject",
        "metadata": {"namespace": "shop", "name": "web", "deletionTimestamp": "2026-03-02T08:59:00Z", "finalizers": ["finalizer.keda.sh"]},
    });
    let operator = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "keda", "name": "keda-operator"},
        "status": {"readyReplicas": 1, "availableReplicas": 1},
    });
    let objects = as_list(vec![stopping, lease, scaled, operator]);
    let begun_at = |start: &str| {
        let stamps = format!("2026-03-02 {start} +0000 UTC\n2026-03-02 09:25:00 +0000 UTC\n");
        Sandbox::new().file("b/timestamp", stamps).file("b/all.json", &objects)
    };
    begun_at("09:24:00").run("why -A -o wide -f b").exits(3).prints("has lapsed");
    let sandbox = begun_at("08:59:00");
    let first = sandbox.run("why -A -o json -f b --save saved").exits(0).prints("pod/grace");
    assert_eq!(sandbox.run("why -o json -f saved"), first.never_says("has lapsed"));
}

#[test]
fn a_cluster_info_dump_cannot_show_that_a_controller_was_uninstalled() {
    let dns = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "kube-system", "name": "coredns"}});
    why("pod/web", as_list(vec![dns, pod("web", true)]))
        .prints("Not in the dump")
        .never_says("may have been uninstalled");
}
