//! A large dump is only skimmed, and must give the answer that a small one gives.

use serde_json::{Value, json};

use crate::support::{EXAMPLE, Sandbox, as_list, as_saved, example_objects, why};

/// It makes a dump large, and no rule asks for it.
fn ballast() -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "ballast", "namespace": "other"}, "data": {"a": "x".repeat(1 << 20)}})
}

fn beside_ballast(dump: &str) -> Sandbox {
    Sandbox::new().file("dump/ballast.json", ballast().to_string()).file("dump/objects.yaml", dump)
}

fn pod(name: &str, more: &str) -> String {
    format!(
        "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: {name}\n    namespace: shop\n    uid: {name}\n{more}"
    )
}

fn list(items: &[String]) -> String {
    format!("apiVersion: v1\nitems:\n{}kind: List\n", items.concat())
}

const DELETING: &str =
    "    deletionTimestamp: \"2026-03-02T09:00:00Z\"\n    finalizers:\n    - a.example.com/b\n";

#[test]
fn every_form_of_a_large_dump_gives_the_answer_of_the_small_one() {
    let question = "hc/otter -o json";
    let small = why(question, EXAMPLE).exits(3).stdout;
    let objects = [example_objects(), vec![ballast()]].concat();
    let as_yaml = |value: &Value| serde_saphyr::to_string(value).unwrap();
    let listed = as_yaml(&json!({"apiVersion": "v1", "items": objects, "kind": "List"}));
    let mut forms: Vec<(&str, Vec<u8>)> = vec![
        ("documents", format!("{EXAMPLE}\n---\n{}", as_yaml(&ballast())).into()),
        ("a JSON List", as_list(objects.clone()).into()),
        ("a JSON array", json!(objects).to_string().into()),
        ("JSON documents", objects.iter().map(Value::to_string).collect::<String>().into()),
    ];
    forms.extend(as_saved(&listed));
    for (form, dump) in forms {
        assert!(why(question, dump).stdout == small, "{form}");
    }
}

#[test]
fn the_newest_time_counts_in_an_object_that_nothing_asks_for() {
    let renewed = "  status:\n    conditions:\n    - lastTransitionTime: \"2026-03-02T13:00:00+01:00\"\n      type: Ready\n";
    let expires = "    annotations:\n      expires: \"2030-01-01T00:00:00Z\"\n";
    let dump = list(&[pod("web", DELETING), pod("db", renewed), pod("cache", expires)]);
    beside_ballast(&dump).run("why -A -f dump").exits(3).prints("Pod shop/web, for 3h");
}

#[test]
fn text_that_looks_like_an_object_is_none() {
    let quoted = "    annotations:\n      copy: |\n        - apiVersion: v1\n          kind: Pod\n          metadata:\n            name: ghost\n            deletionTimestamp: \"2026-03-02T09:00:00Z\"\n";
    beside_ballast(&list(&[pod("web", quoted)])).run("why -A -f dump").exits(0).never_says("ghost");
}

#[test]
fn a_crd_gives_its_names_and_an_alias_its_value() {
    let crd = "- apiVersion: apiextensions.k8s.io/v1\n  kind: CustomResourceDefinition\n  metadata:\n    name: geese.example.com\n  spec:\n    group: example.com\n    names:\n      kind: Goose\n      plural: geese\n      shortNames:\n      - gs\n    scope: Namespaced\n";
    let goose = pod("gus", DELETING).replace("v1\n  kind: Pod", "example.com/v1\n  kind: Goose");
    beside_ballast(&list(&[crd.to_owned(), goose]))
        .run("why gs/gus -f dump")
        .prints("Goose shop/gus");

    let shared = [
        pod("db", "    finalizers: &held\n    - a.example.com/b\n"),
        pod("web", "    deletionTimestamp: \"2026-03-02T09:00:00Z\"\n    finalizers: *held\n"),
    ];
    beside_ballast(&list(&shared)).run("why pod/web -f dump").prints("a.example.com/b");
}

#[test]
fn a_flaw_is_named_with_its_line_where_it_could_matter() {
    let broken = "  spec:\n    a: [\n";
    let run = |items: &[String], question: &str| {
        beside_ballast(&list(items)).run(&format!("why {question} -f dump"))
    };
    run(&[pod("db", ""), pod("web", &format!("{DELETING}{broken}"))], "-A")
        .exits(4)
        .prints("objects.yaml")
        .prints("line 19");
    run(&[pod("db", broken)], "pod/db").exits(4).prints("objects.yaml");
    let whole = list(&[pod("db", "")]);
    for flawed in [whole.replace("kind: List\n", ""), whole.repeat(2)] {
        beside_ballast(&flawed).run("why -A -f dump").exits(4).prints("objects.yaml");
    }
}

#[test]
fn a_long_cycle_is_one_cause_of_a_few_lines() {
    let link = |it: usize| {
        let next = ((it + 1) % 300).to_string();
        let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": next, "uid": next, "blockOwnerDeletion": true});
        let metadata = json!({
            "name": it.to_string(), "namespace": "shop", "uid": it.to_string(), "ownerReferences": [owner],
            "deletionTimestamp": "2026-03-01T00:00:00Z", "creationTimestamp": "2026-03-02T00:00:00Z", "finalizers": ["foregroundDeletion"],
        });
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
    };
    let run = why("configmap/7", as_list((0..300).map(link).collect())).exits(3);
    let run = run.prints("1 cause").prints("The cycle has 300 objects");
    assert!(run.stdout.lines().count() < 60, "{}", run.stdout);
}

#[test]
fn a_json_key_may_have_an_escape() {
    let pod = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop", "deletion\u0054imestamp": "2026-03-02T09:00:00Z"}}"#;
    beside_ballast(pod).run("why -A -f dump").prints("1 object deleting");
}
