//! An object as a manifest that `kubectl apply` takes once the object itself has gone.

use std::sync::LazyLock;

use json_patch::jsonptr::Pointer;
use regex::Regex;
use serde_json::{Value, json};

use crate::model::{Object, kinds};

/// An owner's UID would have the garbage collector delete the new object at once.
const SET_BY_THE_SERVER: [&str; 9] = [
    "/status",
    "/metadata/uid",
    "/metadata/resourceVersion",
    "/metadata/generation",
    "/metadata/selfLink",
    "/metadata/creationTimestamp",
    "/metadata/deletionTimestamp",
    "/metadata/deletionGracePeriodSeconds",
    "/metadata/ownerReferences",
];

/// A Secret's manifest inside a string, as YAML or JSON.
static SECRET_AS_TEXT: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r#"\bkind"?: *["']?Secret\b"#, r#"\b(?:data|stringData)"?:"#]
        .map(|it| Regex::new(it).expect("the pattern is fixed and covered by tests"))
});

/// What ties it to the old object, or cannot be set on a new one.
fn stale_fields(object: &Object) -> &'static [&'static str] {
    let is = |pointer, value: Value| object.peek(pointer) == Some(&value);
    match (&*object.id.kind.group, &*object.id.kind.name) {
        ("", "PersistentVolume") => &["/spec/claimRef/uid", "/spec/claimRef/resourceVersion"],
        ("", "PersistentVolumeClaim") => &[
            "/metadata/annotations/pv.kubernetes.io~1bind-completed",
            "/metadata/annotations/pv.kubernetes.io~1bound-by-controller",
        ],
        ("", "Pod") => &["/spec/nodeName", "/spec/ephemeralContainers"],
        ("", "Service") if !is("/spec/clusterIP", json!("None")) => {
            &["/spec/clusterIP", "/spec/clusterIPs"]
        }
        ("batch", "Job") if !is("/spec/manualSelector", json!(true)) => &[
            "/spec/selector",
            "/metadata/labels/controller-uid",
            "/metadata/labels/batch.kubernetes.io~1controller-uid",
            "/spec/template/metadata/labels/controller-uid",
            "/spec/template/metadata/labels/batch.kubernetes.io~1controller-uid",
        ],
        _ => &[],
    }
}

/// `None` for a Secret, and for an object that carries one, as a ManifestWork can.
pub fn clean(object: &Object, also_without: &[&str]) -> Option<Value> {
    let body = object.peek("").filter(|body| !object.is(&kinds::SECRET) && !has_secret(body))?;
    let mut manifest = json!({"apiVersion": object.api_version(), "kind": object.id.kind.name});
    manifest.as_object_mut()?.extend(body.as_object()?.clone());
    for field in SET_BY_THE_SERVER.iter().chain(stale_fields(object)).chain(also_without) {
        Pointer::parse(field).ok()?.delete(&mut manifest);
    }
    // The server adds these when a deletion is asked for.
    if let Some(Value::Array(finalizers)) = manifest.pointer_mut("/metadata/finalizers") {
        finalizers.retain(|it| it != "foregroundDeletion" && it != "orphan");
    }
    Some(manifest)
}

fn has_secret(value: &Value) -> bool {
    match value {
        Value::Object(fields) => {
            let has_values = fields.contains_key("data") || fields.contains_key("stringData");
            value["kind"] == "Secret" && has_values || fields.values().any(has_secret)
        }
        Value::Array(items) => items.iter().any(has_secret),
        Value::String(text) => SECRET_AS_TEXT.iter().all(|sign| sign.is_match(text)),
        _ => false,
    }
}

#[test]
fn a_secret_is_found_inside_a_string() {
    assert!(has_secret(&json!({"extra": "kind: Secret\nstringData: {key: hunter2}"})));
    assert!(has_secret(&json!({"extra": r#"{"data":{"key":"aHVudGVyMg=="},"kind":"Secret"}"#})));
    assert!(!has_secret(&json!({"extra": "kind: Secret\nmetadata: {name: login}"})));
}
