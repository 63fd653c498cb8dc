//! A step as a JSON Patch that tests what it relies on.

use json_patch::jsonptr::{ParseError, PointerBuf};
use json_patch::{AddOperation, Patch, PatchOperation, RemoveOperation, TestOperation};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::diagnosis::{Action, Edit, Hold, Step};
use crate::model::Object;

/// A value that a step relied on or changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Field {
    /// A JSON Pointer.
    pub path: String,
    /// Absent where the field was not set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    /// Absent where the field was removed, or only relied on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
}

/// `resourceVersion` is not tested: a failing controller changes it many times a second.
pub fn operations(step: &Step) -> Result<Patch, ParseError> {
    let edits = edits(step);
    let unchanged = relied_on(step);
    let replaced = edits.iter().filter(|edit| !edit.secret).map(|edit| &edit.pointer);
    // Testing for null is how JSON Patch, as Kubernetes applies it, tests for absence.
    let mut operations = Vec::new();
    for pointer in unchanged.iter().chain(replaced) {
        let (pointer, _) = first_missing(&step.object, pointer);
        let value = step.object.field(pointer).cloned().unwrap_or_default();
        let test = PatchOperation::Test(TestOperation { path: pointer.parse()?, value });
        if !operations.contains(&test) && !pointer.ends_with("/-") {
            operations.push(test);
        }
    }
    let add = |path: PointerBuf, value| PatchOperation::Add(AddOperation { path, value });
    for edit in edits {
        let Some(value) = edit.value else {
            operations
                .push(PatchOperation::Remove(RemoveOperation { path: edit.pointer.parse()? }));
            continue;
        };
        for parent in first_missing(&step.object, &edit.pointer).1 {
            let make = add(parent.parse()?, json!({}));
            if !operations.contains(&make) {
                operations.push(make);
            }
        }
        operations.push(add(edit.pointer.parse()?, value));
    }
    Ok(Patch(operations))
}

/// The outermost part of the path that is not there, else the whole path; and the missing parents.
fn first_missing<'a>(object: &Object, pointer: &'a str) -> (&'a str, Vec<&'a str>) {
    let parents = pointer.match_indices('/').skip(1).map(|(end, _)| &pointer[..end]);
    let missing: Vec<_> = parents.filter(|parent| object.field(parent).is_none()).collect();
    (missing.first().copied().unwrap_or(pointer), missing)
}

fn relied_on(step: &Step) -> Vec<String> {
    let more = match &step.action {
        Action::Change { relies_on, .. } => relies_on.as_slice(),
        Action::Release(_) | Action::RemoveWebhook(_) | Action::Delete { .. } => &[],
        Action::Create(_) => return Vec::new(),
    };
    ["/metadata/uid".to_owned()].into_iter().chain(more.iter().cloned()).collect()
}

/// What stays in a Namespace's `spec.finalizers`, if that is where the step's finalizer is.
pub fn namespace_finalizers_kept(step: &Step) -> Option<Vec<String>> {
    let Action::Release(Hold::Finalizer(name)) = &step.action else { return None };
    let (removed, kept): (Vec<_>, _) =
        Hold::in_namespace_spec(&step.object).into_iter().partition(|it| it == name);
    (!removed.is_empty() && !step.object.has_finalizer(name)).then_some(kept)
}

fn edits(step: &Step) -> Vec<Edit> {
    if let Some(kept) = namespace_finalizers_kept(step) {
        return vec![Edit::set("/spec/finalizers", kept)];
    }
    match &step.action {
        Action::Release(Hold::Hook(key)) => vec![Edit::remove(Edit::annotation(key))],
        // Last first, so that the indexes of any duplicates stay valid.
        Action::Release(Hold::Finalizer(name)) => {
            (step.object.meta.finalizers.iter().enumerate().rev())
                .filter(|(_, finalizer)| *finalizer == name)
                .map(|(index, _)| Edit::remove(format!("/metadata/finalizers/{index}")))
                .collect()
        }
        Action::Change { edits, .. } => {
            let does_something =
                |edit: &&Edit| edit.value.is_some() || step.object.field(&edit.pointer).is_some();
            edits.iter().filter(does_something).cloned().collect()
        }
        Action::RemoveWebhook(name) => {
            webhook(&step.object, name).map(Edit::remove).into_iter().collect()
        }
        Action::Delete { .. } | Action::Create(_) => Vec::new(),
    }
}

/// The JSON Pointer to the entry of this name.
fn webhook(configuration: &Object, name: &str) -> Option<String> {
    let entries = configuration.field("/webhooks")?.as_array()?;
    Some(format!("/webhooks/{}", entries.iter().position(|entry| entry["name"] == name)?))
}

/// Whether the object, as the server now has it, shows the step's effect.
pub fn took_effect(step: &Step, after: &Object) -> bool {
    match &step.action {
        Action::Release(Hold::Finalizer(name)) if namespace_finalizers_kept(step).is_none() => {
            !after.has_finalizer(name)
        }
        Action::Release(Hold::Finalizer(name)) => !Hold::in_namespace_spec(after).contains(name),
        Action::RemoveWebhook(name) => webhook(after, name).is_none(),
        Action::Delete { .. } => after.is_deleting(),
        _ => edits(step).iter().all(|edit| match (after.field(&edit.pointer), &edit.value) {
            (Some(now), Some(wanted)) => includes(now, wanted),
            // A webhook written in Go drops a false that it would omit.
            (None, Some(wanted)) => *wanted == false,
            (now, None) => now.is_none(),
        }),
    }
}

/// Admission may add fields of its own to what was sent.
fn includes(now: &Value, wanted: &Value) -> bool {
    match (now, wanted) {
        (Value::Object(now), Value::Object(wanted)) => {
            wanted.iter().all(|(key, wanted)| now.get(key).is_some_and(|now| includes(now, wanted)))
        }
        (Value::Array(now), Value::Array(wanted)) => {
            now.len() == wanted.len()
                && now.iter().zip(wanted).all(|(now, wanted)| includes(now, wanted))
        }
        _ => now == wanted,
    }
}

/// For the receipt: the fields relied on, and those changed.
pub fn fields(step: &Step) -> (Vec<Field>, Vec<Field>) {
    let old = |pointer: &str| {
        step.object.field(pointer).map(|value| without_secrets(pointer, value.clone()))
    };
    let relied = relied_on(step).into_iter().map(|path| Field { old: old(&path), new: None, path });
    let changed = edits(step).into_iter().map(|edit| Field {
        old: if edit.secret { Some("[redacted]".into()) } else { old(&edit.pointer) },
        new: edit.value,
        path: edit.pointer,
    });
    (relied.collect(), changed.collect())
}

/// What is needed to put back a removed webhook, or an object that the step asks to be kept.
pub fn manifest(step: &Step) -> Option<Value> {
    let object = &step.object;
    if let Action::RemoveWebhook(name) = &step.action {
        let (metadata, entry) =
            (json!({"name": object.name()}), object.field(&webhook(object, name)?));
        // Mutating webhooks run in order, and a patch would put it first.
        let all = object.field("/webhooks")?.as_array()?;
        let order: Vec<_> = all.iter().map(|it| json!({"name": it["name"]})).collect();
        return Some(json!({
            "apiVersion": object.api_version(), "kind": object.id.kind.name, "metadata": metadata,
            "$setElementOrder/webhooks": order, "webhooks": [entry],
        }));
    }
    matches!(step.action, Action::Delete { keep_manifest: true }).then(|| {
        let annotations = without_secrets("annotations", json!(object.meta.annotations));
        let metadata = json!({"name": object.name(), "labels": object.meta.labels, "annotations": annotations});
        json!({"apiVersion": object.api_version(), "kind": object.id.kind.name, "metadata": metadata, "spec": object.field("/spec")})
    })
}

/// `key` is the name of the field that holds the value, or a JSON Pointer to it.
fn without_secrets(key: &str, value: Value) -> Value {
    match value {
        Value::String(text) => crate::text::redact_field(key, &text).into(),
        Value::Array(items) => items.into_iter().map(|item| without_secrets(key, item)).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key.clone(), without_secrets(&key, value)))
            .collect(),
        plain => plain,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::{Obj, kinds};

    fn operations(step: &Step) -> Value {
        json!(super::operations(step).unwrap())
    }

    fn object(json: Value) -> Obj {
        Arc::new(Object::new(kinds::POD.clone(), "v1", json, false).unwrap())
    }

    #[test]
    fn a_finalizer_is_tested_at_each_index_that_it_is_removed_from() {
        let held =
            object(json!({"metadata": {"name": "a", "uid": "u", "finalizers": ["x", "y", "x"]}}));
        assert_eq!(
            operations(&Step::release(&held, Hold::finalizer("x"))),
            json!([
                {"op": "test", "path": "/metadata/uid", "value": "u"},
                {"op": "test", "path": "/metadata/finalizers/2", "value": "x"},
                {"op": "test", "path": "/metadata/finalizers/0", "value": "x"},
                {"op": "remove", "path": "/metadata/finalizers/2"},
                {"op": "remove", "path": "/metadata/finalizers/0"},
            ])
        );
    }

    #[test]
    fn a_missing_map_is_made_only_if_it_is_still_missing() {
        let bare = object(json!({"metadata": {"name": "a", "uid": "u"}}));
        let step = Step::change(&bare, "Mark", &[], vec![Edit::set(Edit::annotation("a/b"), "c")]);
        assert_eq!(
            operations(&step),
            json!([
                {"op": "test", "path": "/metadata/uid", "value": "u"},
                {"op": "test", "path": "/metadata/annotations", "value": null},
                {"op": "add", "path": "/metadata/annotations", "value": {}},
                {"op": "add", "path": "/metadata/annotations/a~1b", "value": "c"},
            ])
        );
    }

    #[test]
    fn a_secret_field_is_neither_sent_nor_recorded() {
        let agent =
            object(json!({"metadata": {"name": "a"}, "spec": {"headers": {"X": "hunter2"}}}));
        let step =
            Step::change(&agent, "Unbind", &[], vec![Edit::remove("/spec/headers").secret()]);
        assert!(!format!("{} {:?}", operations(&step), fields(&step)).contains("hunter2"));
    }
}
