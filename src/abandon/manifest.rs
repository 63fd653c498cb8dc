//! An object as a manifest that `kubectl apply` takes once the object itself has gone.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use json_patch::jsonptr::Pointer;
use regex::Regex;
use serde_json::{Value, json};

use crate::model::{Condition, Object, kinds};

/// An owner's UID would have the garbage collector delete the new object at once.
/// A finalizer may be a dead one, and a controller that runs adds its own.
const OF_THE_OLD_OBJECT: [&str; 12] = [
    "/metadata/finalizers",
    "/spec/finalizers",
    "/metadata/annotations/kubectl-deprovision~1nudged-at",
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
        // The token names the old account, so Kubernetes must issue another.
        ("", "Secret") if is("/type", json!("kubernetes.io/service-account-token")) => {
            &["/metadata/annotations/kubernetes.io~1service-account.uid", "/data"]
        }
        ("", "Pod") => &["/spec/nodeName", "/spec/ephemeralContainers"],
        ("", "Service") if !is("/spec/clusterIP", json!("None")) => {
            &["/spec/clusterIP", "/spec/clusterIPs"]
        }
        // Argo CD would run the sync that was last asked for once more.
        ("argoproj.io", "Application") => &["/operation"],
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

/// The object must have been read whole. `values` are a Secret's, which no `Object` has.
pub fn clean(object: &Object, values: Option<&Value>, also_without: &[&str]) -> Value {
    let mut manifest = json!({"apiVersion": object.api_version(), "kind": object.id.kind.name});
    let fields = object.peek("").and_then(Value::as_object).into_iter().flatten();
    for (key, value) in
        fields.map(|(key, value)| (&**key, value)).chain(values.map(|it| ("data", it)))
    {
        manifest[key] = value.clone();
    }
    for field in OF_THE_OLD_OBJECT.iter().chain(stale_fields(object)).chain(also_without) {
        Pointer::parse(field).ok().and_then(|field| field.delete(&mut manifest));
    }
    // A Job may have finished since it was read, so only a person starts it again.
    if object.is(&kinds::JOB) && !has_finished(object) && !object.meta.uid.is_empty() {
        manifest["spec"]["suspend"] = true.into();
    }
    manifest
}

/// Tells whether it is a Secret, or carries one as a ManifestWork can.
pub fn is_private(object: &Object) -> bool {
    object.is(&kinds::SECRET) || object.peek("").is_some_and(has_secret)
}

/// Tells whether it stands for work that is done once, and has been done. Made again, it would do that work again.
pub fn has_finished(object: &Object) -> bool {
    let ends = ["/status/completionTime", "/status/completionTimestamp", "/status/finishedAt"];
    let is_an_end = |it: &Condition| ["Complete", "Failed"].contains(&&*it.name) && it.is_true();
    let is_over = |phase: &Value| phase == "Succeeded" || phase == "Failed";
    ends.iter().any(|end| object.peek(end).is_some_and(Value::is_string))
        || object.is(&kinds::JOB) && object.peek_conditions().iter().any(is_an_end)
        || object.is(&kinds::POD) && object.peek("/status/phase").is_some_and(is_over)
}

/// A Job that is not suspended starts at once, and so does a Pod that is not meant to keep running.
pub fn runs_once(object: &Object) -> bool {
    object.is(&kinds::JOB) && object.peek("/spec/suspend").is_none_or(|it| it != true)
        || object.is(&kinds::POD)
            && object.peek("/spec/restartPolicy").is_some_and(|it| it != "Always")
}

/// Returns a Secret's values, each as it is stored and as it reads.
pub fn secret_values(manifest: &Value) -> Vec<String> {
    let data = manifest["data"].as_object().filter(|_| manifest["kind"] == "Secret");
    let stored = data.into_iter().flatten().filter_map(|(_, value)| value.as_str());
    let both = stored.flat_map(|stored| {
        let plain = BASE64_STANDARD.decode(stored).ok().and_then(|it| String::from_utf8(it).ok());
        [Some(stored.to_owned()), plain]
    });
    both.flatten().filter(|value| value.len() > 3).collect()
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
