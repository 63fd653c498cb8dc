//! What `why` says of a dump that lacks something.

use serde_json::{Value, json};

use crate::support::{Sandbox, as_list, why};

const LONG_AGO: &str = "2026-01-01T00:00:00Z";

fn terminating(remaining: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Namespace",
        "metadata": {"name": "ci", "deletionTimestamp": LONG_AGO},
        "spec": {"finalizers": ["kubernetes"]},
        "status": {"conditions": [{
            "type": "NamespaceContentRemaining", "status": "True", "lastTransitionTime": "2026-01-01T00:00:10Z",
            "message": format!("Some resources are remaining: {remaining}"),
        }]},
    })
}

fn widget() -> Value {
    let metadata = json!({"namespace": "ci", "name": "blue", "deletionTimestamp": LONG_AGO, "finalizers": ["example.com/cleanup"]});
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata})
}

#[test]
fn a_namespace_alone_tells_what_holds_it_and_not_how_old_it_is() {
    let dump = terminating("widgets.example.com has 6 resource instances").to_string();
    why("ns/ci", dump)
        .exits(4)
        .prints("has been deleting since 2026-01-01 00:00 UTC")
        .prints("It is held by objects that the dump lacks: 6 of type widgets.example.com")
        .prints("kubectl get widgets.example.com -n ci -o yaml --show-managed-fields > more.yaml")
        .never_says("progressing");
}

#[test]
fn no_printed_command_saves_the_value_of_a_secret() {
    let remaining = "configmaps. has 1 resource instances, secrets. has 1 resource instances, manifestworks.work.open-cluster-management.io has 1 resource instances";
    let stripped = |types: &str, removal: &str| {
        format!(
            r#"kubectl get {types} -n ci -o json --show-managed-fields | kubectl patch --local -f - --type=merge -p '{{{removal},"metadata":{{"annotations":null}}}}' -o json --show-managed-fields > more"#
        )
    };
    let dump = terminating(remaining).to_string();
    why("ns/ci", &dump)
        .prints("kubectl get configmaps -n ci -o yaml --show-managed-fields > more.yaml")
        .prints(&stripped("secrets", r#""data":null"#))
        .prints(&stripped(
            "manifestworks.work.open-cluster-management.io",
            r#""spec":{"workload":null}"#,
        ))
        .never_says(" -A ");
    why("secret/login -n ci", &dump).prints(&stripped("secret", r#""data":null"#));
}

#[test]
fn a_printed_command_does_not_overwrite_a_part_of_the_dump() {
    let dump = terminating("widgets.example.com has 6 resource instances").to_string();
    let run = Sandbox::new().file("more.yaml", dump).run("why ns/ci -f more.yaml");
    run.prints("> more-2.yaml\n").prints("with -f more-2.yaml added");
}

#[test]
fn a_fresh_lease_dates_a_dump() {
    let lease = json!({
        "apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
        "metadata": {"namespace": "kube-node-lease", "name": "a"}, "spec": {"renewTime": "2026-01-01T00:00:20Z"},
    });
    why("widget/blue", as_list(vec![widget(), lease])).exits(0).prints(": deleting for 20s");
}

#[test]
fn printed_commands_keep_the_file() {
    let sandbox = Sandbox::new().file("all.json", widget().to_string());
    sandbox
        .run("why -A -f all.json")
        .prints("kubectl deprovision why widget/blue -n ci -f all.json");
}

#[test]
fn the_types_that_it_lacks_come_before_all_clear() {
    let pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "ci", "name": "a"}});
    why("-A", pod.to_string())
        .exits(0)
        .prints("The dump has no namespaces, Services, PVCs or custom resources. Nothing");
}

#[test]
fn a_webhook_that_went_with_the_namespace_is_seen() {
    let configuration = |resource: &str| {
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "shop"},
            "webhooks": [{
                "name": "check.example.com", "clientConfig": {"service": {"namespace": "ci", "name": "webhook"}},
                "rules": [{"apiGroups": ["example.com"], "operations": ["UPDATE"], "resources": [resource]}],
            }],
        })
    };
    let dump = |resource| as_list(vec![terminating(""), widget(), configuration(resource)]);
    why("ns/ci", dump("widgets"))
        .prints("Admission webhook check.example.com is probably down")
        .never_says("--finalizer");
    why("ns/ci", dump("sprockets")).never_says("check.example.com");
    let mut conditional = configuration("widgets/*");
    conditional["webhooks"][0]["matchConditions"] = json!([{"expression": "has(object.spec)"}]);
    why("ns/ci", as_list(vec![terminating(""), widget(), conditional]))
        .prints("may block updates")
        .never_says("which blocks updates");
}

#[test]
fn a_namespace_given_as_a_type_is_suggested() {
    why("ci", terminating("").to_string()).fails(1, "did you mean ns/ci?");
}

#[test]
fn the_error_and_the_controller_are_fields() {
    let mut widget = widget();
    widget["status"] = json!({"lastError": "dial tcp 192.0.2.1:5432: connection refused"});
    let report = why("widget/blue -o json", widget.to_string()).json();
    let cause = &report["causes"][0];
    assert_eq!(cause["error"]["message"], "dial tcp 192.0.2.1:5432: connection refused");
    assert_eq!(
        (&cause["rule"], &cause["controller"]["state"]),
        (&json!("controller/failing"), &json!("not-known"))
    );
    let types: Vec<_> =
        cause["remedies"].as_array().unwrap().iter().map(|it| &it["type"]).collect();
    assert_eq!(types, ["fix", "force"]);
}

#[test]
fn an_insecure_log_is_read() {
    let operator = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"namespace": "keda", "name": "keda-operator"}});
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "keda", "name": "keda-operator-5d9-x2k"},
        "spec": {"nodeName": "a", "containers": [{"name": "main"}]},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    let mut held = widget();
    (held["apiVersion"], held["metadata"]["finalizers"]) =
        (json!("a.keda.sh/v1"), json!(["finalizer.keda.sh"]));
    let log = r#"{"level":"error","msg":"Reconciler error","name":"blue","error":"the scaler is wedged"}"#;
    Sandbox::new()
        .file("dump/all.json", as_list(vec![operator, pod, held]))
        .file(
            "dump/namespaces/keda/pods/keda-operator-5d9-x2k/main/main/logs/current.insecure.log",
            log,
        )
        .run("why widget/blue -f dump")
        .prints("KEDA fails: the scaler is wedged");
}
