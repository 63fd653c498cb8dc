//! People often share one object, or a few. Its own status then has to explain it.

use serde_json::{Value, json};

use crate::support::{EXAMPLE, as_list, why};

fn deleting(kind: &str, name: &str, finalizers: &[&str]) -> Value {
    let metadata = json!({
        "name": name, "uid": name, "finalizers": finalizers,
        "creationTimestamp": "2026-03-01T09:00:00Z", "deletionTimestamp": "2026-03-02T09:00:00Z",
    });
    json!({"apiVersion": "v1", "kind": kind, "metadata": metadata})
}

#[test]
fn a_namespace_that_was_emptied_by_hand_tells_what_it_leaves_behind() {
    let condition = |name, message| json!({"type": name, "status": "True", "message": message});
    for finalizers in [&[][..], &["controller.cattle.io/namespace-auth"]] {
        let mut namespace = deleting("Namespace", "shop", finalizers);
        namespace["spec"] = json!({});
        namespace["status"] = json!({"phase": "Terminating", "conditions": [
            condition("NamespaceContentRemaining", "Some resources are remaining: widgets.example.com has 2 resource instances"),
            condition("NamespaceFinalizersRemaining", "Some content in the namespace has finalizers remaining: example.com/cleanup in 2 resource instances"),
        ]});
        let run = why("ns/shop --stuck-after=0s", namespace.to_string())
            .prints("was emptied by hand, which left behind 2 of type widgets.example.com")
            .prints("example.com/cleanup in 2 resource instances")
            .never_says("kube-controller-manager")
            .never_says(" fails");
        assert!(finalizers.iter().all(|it| run.stdout.contains(it)), "{}", run.stdout);
    }
}

#[test]
fn a_bound_volume_waits_for_its_claim() {
    let all = [
        "kubernetes.io/pv-protection",
        "external-provisioner.volume.kubernetes.io/finalizer",
        "external-attacher/ebs-csi-aws-com",
    ];
    for finalizers in [&all[..1], &all[..2], &all] {
        let mut volume = deleting("PersistentVolume", "disk", finalizers);
        volume["spec"] = json!({"claimRef": {"namespace": "shop", "name": "data"}});
        volume["status"] = json!({"phase": "Bound"});
        let report = why("pv/disk -o json", volume.to_string()).json();
        let rules =
            Vec::from_iter(report["causes"].as_array().unwrap().iter().map(|it| &it["rule"]));
        assert_eq!(rules, ["kubernetes/in-use"]);
        why("pv/disk", volume.to_string())
            .prints("has the phase Bound, and names PersistentVolumeClaim shop/data")
            .never_says("--finalizer");
    }
}

#[test]
fn a_number_or_a_boolean_in_quotes_reads_as_it_does_without() {
    let with = |quote: &str| {
        let fields = format!("    restartCount: {quote}9{quote}\n    ready: {quote}false{quote}\n");
        let dump = EXAMPLE.replace("    lastState:\n", &format!("{fields}    lastState:\n"));
        assert_ne!(dump, EXAMPLE);
        why(
            "hc/otter",
            dump.replace("\nmetadata:\n", &format!("\nmetadata:\n  generation: {quote}1{quote}\n")),
        )
    };
    assert_eq!(with("\""), with("").exits(3).prints("is crashing"));
    why("hc/otter", EXAMPLE.replace("exitCode: 137", "exitCode: 137.0")).prints("with code 137 (");
}

/// tests/rules/any/silence.yaml has the same objects in a cluster.
#[test]
fn a_finalizer_is_seen_to_be_renamed_although_the_newest_object_has_none() {
    let widget = |name: &str, created: &str, finalizers: &[&str]| {
        let metadata = json!({"namespace": "shop", "name": name, "creationTimestamp": created, "finalizers": finalizers});
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata})
    };
    let mut blue = widget("blue", "2026-03-01T09:00:00Z", &["example.com/cleanup"]);
    blue["metadata"]["deletionTimestamp"] = "2026-03-02T09:00:00Z".into();
    let green = widget("green", "2026-03-02T08:00:00Z", &["cleanup.example.com"]);
    why("widget/blue", as_list(vec![blue, green, widget("red", "2026-03-02T10:00:00Z", &[])]))
        .prints("was probably renamed")
        .prints("has cleanup.example.com in its place");
}
