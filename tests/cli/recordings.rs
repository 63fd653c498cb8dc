//! `why --save`. The e2e suite replays every scenario's diagnosis too.

use serde_json::{Value, json};

use crate::server::{OBJECT, Server, status};
use crate::support::{EXAMPLE, Sandbox, as_list, as_saved, example_objects, why};

/// As the first release wrote it. Every later one must still open it.
const RECORDING_V1: &str = include_str!("recording-v1.json");

#[test]
fn it_gives_the_same_answer_and_holds_no_secret() {
    let mut objects = example_objects();
    for object in &mut objects {
        object["metadata"]["annotations"]["example.com/note"] = "hunter2".into();
        object["spec"]["unread"] = json!({"hunter2": "hunter2"});
    }
    let sandbox = Sandbox::new().file("dump.json", as_list(objects));
    for question in
        ["hc/otter --context prod --stuck-after=1h", "-A", "ns/clusters-otter", "hc/beaver"]
    {
        let first = sandbox.run(&format!("why {question} -o json -f dump.json --save saved"));
        assert_eq!(sandbox.run("why -o json -f saved"), first, "{question}");
        assert_eq!(sandbox.run(&format!("why {question} -o json -f saved")), first, "{question}");
        let saved = std::fs::read_to_string(sandbox.home.path().join("saved")).unwrap();
        assert!(!saved.contains("hunter2"), "{saved}");
    }
}

#[test]
fn the_conditions_of_a_bystander_are_not_saved() {
    let said = json!({"type": "Ready", "status": "False", "message": "nobody asked", "lastTransitionTime": "2026-03-02T09:00:00Z"});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bystander", "namespace": "clusters-otter"}, "status": {"conditions": [said]}});
    let sandbox =
        Sandbox::new().file("dump.json", as_list([example_objects(), vec![pod]].concat()));
    sandbox.run("why hc/otter -f dump.json --save saved").exits(3);
    let saved = std::fs::read_to_string(sandbox.home.path().join("saved")).unwrap();
    assert!(saved.contains("bystander") && !saved.contains("nobody asked"), "{saved}");
}

#[cfg(unix)]
#[test]
fn a_recording_is_replaced_whole_and_never_rewritten_in_place() {
    let sandbox = Sandbox::new().file("dump.yaml", EXAMPLE).file("saved", RECORDING_V1);
    let earlier = std::fs::File::open(sandbox.home.path().join("saved")).unwrap();
    sandbox.run("why hc/otter -f dump.yaml --save saved").exits(3);
    assert_eq!(std::io::read_to_string(earlier).unwrap(), RECORDING_V1);
    sandbox.run("why -f saved").exits(3);
}

#[tokio::test]
async fn it_keeps_absences_and_refusals() {
    let absent = status(404, "NotFound", json!({"kind": "configmaps", "name": "settings"}));
    for (answer, code) in [(absent, 0), (status(403, "Forbidden", json!({})), 4)] {
        let (server, sandbox) = (Server::start().await, Sandbox::new());
        server.on(OBJECT, answer).await;
        let first =
            sandbox.run(&format!("why configmap/settings -s {} --save saved", server.mock.uri()));
        assert_eq!(sandbox.run("why configmap/settings -f saved"), first.exits(code));
        sandbox.run("why configmap/other -f saved").exits(4).prints("Not in the dump");
    }
}

#[test]
fn a_version_1_recording_opens_whole() {
    let clean = why("", RECORDING_V1).exits(3).prints("is crashing").prints("2 Machines");
    assert!(!clean.stdout.contains("Not in the dump"), "{}", clean.stdout);
    why("ma/worker-0 -n agent-provider-down-otter", RECORDING_V1).exits(3).prints("is crashing");
    for (way, saved) in as_saved(RECORDING_V1) {
        assert_eq!(why("", saved), clean, "{way}");
    }
}

#[test]
fn a_damaged_or_later_recording_says_so() {
    let changed = |pointer: &str, value: &str| {
        let mut recording: Value = serde_json::from_str(RECORDING_V1).unwrap();
        *recording.pointer_mut(pointer).unwrap() = value.into();
        why("", recording.to_string())
    };
    changed("/apiVersion", "kubectl-deprovision/v9").fails(1, "needs a later release");
    changed("/reads/answers", "none").fails(1, "is damaged");
}

#[test]
fn saving_never_destroys_the_dump() {
    let sandbox = Sandbox::new().file("dump.yaml", EXAMPLE);
    sandbox.run("why -f dump.yaml --save ./dump.yaml").fails(1, "would overwrite");
    sandbox.run("why -f dump.yaml --save nowhere/saved").fails(1, "cannot write nowhere/saved");
    sandbox.run("why -f nowhere --save dump.yaml").fails(1, "would overwrite");
    sandbox.run("why -f dump.yaml").exits(3);
}

#[test]
fn saving_replaces_no_other_document() {
    let receipt = r#"{"apiVersion": "kubectl-deprovision/v1", "kind": "Receipt"}"#;
    for (name, content) in
        [("config", "current-context: a\n"), ("receipt", receipt), ("dump/a.log", "a line")]
    {
        let sandbox = Sandbox::new().file("dump/all.yaml", EXAMPLE).file(name, content);
        sandbox.run(&format!("why -f dump --save {name}")).fails(1, "would overwrite");
        assert_eq!(std::fs::read_to_string(sandbox.home.path().join(name)).unwrap(), content);
    }
}

#[test]
fn it_keeps_the_identifiers_of_leftovers_and_not_the_labels_of_bystanders() {
    let metadata = json!({
        "name": "ci", "deletionTimestamp": "2026-03-02T09:00:00Z", "finalizers": ["finalizer.managedresource.crossplane.io"],
        "annotations": {"crossplane.io/external-name": "AKIAIOSFODNN7EXAMPLE"},
    });
    let key = json!({"apiVersion": "iam.aws.upbound.io/v1beta1", "kind": "AccessKey", "metadata": metadata});
    let metadata = json!({"name": "web", "namespace": "shop", "labels": {"customer": "acme"}});
    let bystander = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata});
    let sandbox = Sandbox::new().file("dump.json", as_list(vec![key, bystander]));
    sandbox.run("why accesskey/ci --stuck-after=0s -f dump.json --save saved").exits(3);
    let saved = std::fs::read_to_string(sandbox.home.path().join("saved")).unwrap();
    assert!(saved.contains("AKIAIOSFODNN7EXAMPLE") && saved.contains("\"web\""), "{saved}");
    assert!(!saved.contains("acme"), "{saved}");
}

#[test]
fn a_field_that_an_earlier_release_did_not_save_is_a_gap() {
    let sandbox = Sandbox::new().file("dump.yaml", EXAMPLE);
    sandbox.run("why hc/otter -f dump.yaml --save saved").exits(3);
    sandbox.run("why -f saved").exits(3).never_says("was saved without it");
    let saved = std::fs::read_to_string(sandbox.home.path().join("saved")).unwrap();
    let mut recording: Value = serde_json::from_str(&saved).unwrap();
    let answers = recording["reads"]["answers"].as_object_mut().unwrap().values_mut();
    for object in answers.filter_map(|answer| answer.get_mut("objects")?.as_array_mut()).flatten() {
        if object["kind"] == "HostedCluster" {
            object["fields"]["spec"].as_object_mut().unwrap().remove("infraID").unwrap();
            object["omitted"] = json!(["/spec/infraID"]);
        }
    }
    why("", recording.to_string()).prints("of HostedClusters: the recording was saved without it");
}
