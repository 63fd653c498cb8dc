//! `why` with no name, on dumps.

use serde_json::{Value, json};

use crate::support::{EXAMPLE, Sandbox, as_list, why};

fn held(number: usize, finalizer: &str, since: &str) -> Value {
    json!({"apiVersion": "shop.example.com/v1", "kind": "Widget", "metadata": {
        "name": format!("widget-{number}"), "namespace": format!("team-{}", number % 40), "labels": {"parity": (number % 2).to_string()},
        "finalizers": [finalizer], "deletionTimestamp": format!("2026-01-01T{since}:00Z"),
    }})
}

fn fleet() -> String {
    let many = (0..300).map(|number| held(number, "shop.example.com/cleanup", "09:00"));
    let others = [held(300, "old.invalid/a", "08:00"), held(301, "young.invalid/a", "10:00")];
    as_list(many.chain(others).collect())
}

#[test]
fn one_cause_is_one_entry_and_the_oldest_comes_first() {
    why("-A", fleet())
        .exits(3)
        .prints("302 objects deleting in the dump: 301 stuck, 1 of unknown age; 3 causes")
        .prints("300 Widgets in 40 namespaces")
        .prints(
            "abandon --all -A --rule=controller/not-found --finalizer=shop.example.com/cleanup",
        );
    let report = why("-A -o json", fleet()).json();
    let holds = report["causes"].as_array().unwrap().iter().map(|it| &it["holds"][0]["name"]);
    assert_eq!(
        Vec::from_iter(holds),
        ["old.invalid/a", "shop.example.com/cleanup", "young.invalid/a"]
    );
}

#[test]
fn the_namespace_type_and_labels_narrow_it() {
    for (arguments, found) in
        [("", 302), ("-n team-1", 8), ("widgets -A -n team-1", 302), ("-l parity=1", 151)]
    {
        let report = why(&format!("{arguments} -o json"), fleet()).exits(3).json();
        assert_eq!(report["targets"].as_array().unwrap().len(), found, "{arguments}");
    }
    why("-l parity=7", fleet()).exits(0).prints("Nothing is deleting among what it has");
}

#[test]
fn a_chain_is_one_entry_under_its_top() {
    why("-A", EXAMPLE)
        .exits(3)
        .prints("1 cause")
        .prints("and through that HostedCluster clusters/otter");
}

#[test]
fn what_a_dump_lacks_is_not_nothing() {
    for arguments in ["pvc", "buckets", "-n elsewhere"] {
        why(arguments, fleet()).exits(4).prints("Not in the dump");
    }
    let sandbox = Sandbox::new().file("dump/a.yaml", EXAMPLE).file("dump/b.yaml", "a: [");
    sandbox.run("why deploy -f dump").exits(4).prints("dump/b.yaml");
}

#[test]
fn names_are_printed_only_for_the_namespace_in_effect() {
    for arguments in ["widgets -A", "widgets -A -n team-1", "widget/widget-1"] {
        let run = why(&format!("{arguments} -o name"), fleet()).fails(2, "use -o json");
        assert!(run.stdout.is_empty() && run.stderr.contains("with -n team-"), "{arguments}");
    }
    why("widgets -n team-1 -o name", fleet())
        .exits(3)
        .prints("widget.shop.example.com/widget-41\n");
}

#[test]
fn the_gate_looks_ahead_for_what_a_type_or_a_selector_chooses() {
    let namespace = |name: &str| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"env": name}}});
    let dump = as_list(vec![namespace("default"), namespace("preview")]);
    for arguments in ["ns", "ns -l env=default", "ns/default"] {
        why(&format!("{arguments} --fail-on-warning"), &dump).exits(3).prints("cannot-be-deleted");
    }
    for arguments in ["ns -l env=preview", "ns -l env=none"] {
        why(&format!("{arguments} --fail-on-warning"), &dump).exits(4).prints("Not in the dump");
    }
    why("ns -l env=default", &dump).exits(0).never_says("cannot-be-deleted");
}

#[test]
fn the_gauge_of_a_namespace_has_that_namespace_as_a_label() {
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "spec": {"finalizers": ["kubernetes"]},
        "metadata": {"name": "team-0", "deletionTimestamp": "2026-01-01T07:00:00Z"}});
    why("-A -o prometheus", as_list(vec![namespace, held(0, "old.invalid/a", "08:00")]))
        .prints(r#"stuck_objects{kind="Namespace",namespace="team-0","#);
}
