//! The fields of an object that rules looked at. Only those are saved: any other may be a secret.

use std::collections::{BTreeMap, BTreeSet};

use json_patch::jsonptr::Pointer;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::accessed::Access;
use crate::model::{Kind, Object, pointer};
use crate::text;

/// What any rule may use without asking.
const METADATA: [&str; 9] = [
    "generation",
    "name",
    "namespace",
    "uid",
    "finalizers",
    "ownerReferences",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

const LABELS: &str = "/metadata/labels";
const ANNOTATIONS: &str = "/metadata/annotations";

/// Tells a field that was not saved from one that was not set, when a later release asks for more.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Omissions {
    /// Something was left out at each of these JSON Pointers, or below it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    omitted: BTreeSet<String>,
    /// These lie below those, and are known not to have been set.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    unset: BTreeSet<String>,
}

/// An object as a recording holds it. Every later release must be able to read it.
#[derive(Serialize, Deserialize)]
pub struct SavedObject {
    group: String,
    version: String,
    kind: String,
    detail: Detail,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    managers: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    writers: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    writes: Vec<super::Write>,
    fields: Value,
    #[serde(flatten)]
    omissions: Omissions,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Detail {
    Metadata,
    /// It served as evidence about others.
    Consulted,
    /// The diagnosis explained it.
    Examined,
}

impl SavedObject {
    pub fn of(object: &Object, checked: bool) -> Self {
        // A search lists many objects that have nothing to do with the deletion.
        let is_a_bystander = !checked && !object.is_deleting() && object.id.kind.is_built_in();
        let mut fields = saved_fields(object, is_a_bystander);
        let mut omissions = object.omissions.as_deref().cloned().unwrap_or_default();
        note_omitted(object.json(), &fields, "", &mut omissions.omitted);
        let is_hidden =
            |at: &String| omissions.omitted.iter().any(|part| below(at, part).is_some());
        let unset = asked_in_vain(object).into_iter().filter(is_hidden);
        // A field that an earlier recording left out is still not known.
        omissions.unset.extend(unset.filter(|at| !object.was_not_saved(at)).collect::<Vec<_>>());
        // A hook is the key of an annotation, whatever its value.
        for key in object.meta.annotations.keys().filter(|_| !is_a_bystander) {
            let value = &mut fields["metadata"]["annotations"][key];
            if value.is_null() {
                omissions.omitted.insert(pointer(["metadata", "annotations", key]));
            }
            *value = value.as_str().unwrap_or_default().into();
        }
        Self {
            group: object.id.kind.group.to_string(),
            version: object.version.clone(),
            kind: object.id.kind.to_string(),
            detail: match object.partial {
                true => Detail::Metadata,
                false if checked && !object.pruned => Detail::Examined,
                false => Detail::Consulted,
            },
            managers: object.managers.clone(),
            writers: object.writers.clone(),
            writes: object.writes.clone(),
            fields,
            omissions,
        }
    }

    pub fn restore(self) -> Result<Object, String> {
        let kind = Kind::new(&self.group, &self.kind);
        Ok(Object {
            pruned: self.detail == Detail::Consulted,
            managers: self.managers,
            writers: self.writers,
            writes: self.writes,
            omissions: Some(Box::new(self.omissions)),
            ..Object::new(kind, &self.version, self.fields, self.detail == Detail::Metadata)?
        })
    }
}

impl Object {
    /// Returns the JSON Pointers that rules have asked for, and that this object's recording left out.
    pub fn unsaved_reads(&self) -> Vec<String> {
        let Some(omissions) = &self.omissions else { return Vec::new() };
        let mut missed = asked_in_vain(self);
        missed.retain(|at| self.was_not_saved(at));
        let accessed = self.accessed.all();
        let partial =
            accessed.found.iter().filter(|access| self.lacks_a_part_of(access, omissions));
        missed.extend(partial.map(|access| access.pointer.clone()));
        missed
    }

    fn was_not_saved(&self, at: &str) -> bool {
        self.omissions.as_deref().is_some_and(|Omissions { omitted, unset }| {
            !unset.contains(at) && omitted.iter().any(|part| below(at, part).is_some())
        })
    }

    /// Puts a null where each part was left out, and sees whether the reader passes over them all.
    fn lacks_a_part_of(&self, access: &Access, omissions: &Omissions) -> bool {
        let parts = omissions.omitted.iter().filter_map(|part| below(part, &access.pointer));
        let parts = Vec::from_iter(parts);
        let Some(mut value) = self.peek(&access.pointer).filter(|_| !parts.is_empty()).cloned()
        else {
            return false;
        };
        for part in parts.iter().filter_map(|part| Pointer::parse(part).ok()) {
            let _ = part.assign(&mut value, Value::Null);
        }
        let unused = (access.unused)(&value).unwrap_or_default();
        !parts.iter().all(|part| unused.iter().any(|unused| below(part, unused).is_some()))
    }
}

fn label_pointer(key: &str) -> String {
    pointer(["metadata", "labels", key])
}

fn asked_in_vain(object: &Object) -> Vec<String> {
    let accessed = object.accessed.all();
    let labels = accessed.labels.iter().filter(|key| !object.meta.labels.contains_key(*key));
    labels.map(|key| label_pointer(key)).chain(accessed.absent.iter().cloned()).collect()
}

fn saved_fields(object: &Object, is_a_bystander: bool) -> Value {
    let accessed = object.accessed.all();
    let labels = match is_a_bystander {
        true => Vec::from_iter(accessed.labels.iter().map(|key| label_pointer(key))),
        false => vec![LABELS.to_owned()],
    };
    let mut metadata = [METADATA.map(|key| pointer(["metadata", key])).to_vec(), labels].concat();
    metadata.retain(|at| object.peek(at).is_some());
    let whole = |pointer| Seen { pointer, is_identifier: false, unused: Some(BTreeSet::new()) };
    let seen = accessed.found.iter().filter_map(|access| {
        Some(Seen {
            pointer: &access.pointer,
            is_identifier: access.is_identifier(),
            unused: (access.unused)(object.peek(&access.pointer)?),
        })
    });
    let seen = Vec::from_iter(seen.chain(metadata.iter().map(String::as_str).map(whole)));
    prune(object.json(), "", &seen).unwrap_or_default()
}

/// Adds the outermost parts of `whole` that `saved` lacks.
fn note_omitted(whole: &Value, saved: &Value, at: &str, omitted: &mut BTreeSet<String>) {
    match (whole, saved) {
        (Value::Null, _) => {}
        // No rule reads this, and every object has it.
        _ if at == "/metadata/resourceVersion" => {}
        (_, Value::Null) => _ = omitted.insert(at.to_owned()),
        // The keys of labels and annotations are the user's own words, so they are not listed.
        (Value::Object(all), Value::Object(kept)) if at == LABELS || at == ANNOTATIONS => {
            omitted.extend((kept.len() < all.len()).then(|| at.to_owned()))
        }
        (Value::Object(fields), _) => fields.iter().for_each(|(key, field)| {
            note_omitted(field, &saved[key], &format!("{at}{}", pointer([key.as_str()])), omitted)
        }),
        (Value::Array(items), _) => items.iter().enumerate().for_each(|(index, item)| {
            note_omitted(item, &saved[index], &format!("{at}/{index}"), omitted)
        }),
        _ => {}
    }
}

struct Seen<'a> {
    pointer: &'a str,
    is_identifier: bool,
    unused: Option<BTreeSet<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Keep {
    Nothing,
    /// Enough to lead to a field below it, or to be malformed again.
    Shape,
    Value,
    Identifier,
}

impl Seen<'_> {
    fn keeps(&self, at: &str) -> Keep {
        match (below(at, self.pointer), &self.unused) {
            (Some(""), _) if self.is_identifier => Keep::Identifier,
            (Some(rest), Some(unused)) => {
                let mut parents = rest.match_indices('/').map(|(end, _)| &rest[..end]);
                let is_unused = unused.contains(rest) || parents.any(|it| unused.contains(it));
                if is_unused { Keep::Nothing } else { Keep::Value }
            }
            (Some(_), None) => Keep::Shape,
            (None, _) if below(self.pointer, at).is_some() => Keep::Shape,
            (None, _) => Keep::Nothing,
        }
    }
}

fn below<'a>(inner: &'a str, outer: &str) -> Option<&'a str> {
    inner.strip_prefix(outer).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Returns the last key of a JSON Pointer, without any index that follows it.
fn key_of(pointer: &str) -> &str {
    // A finalizer and the value of a label are names, whatever the label's key says.
    if ["/labels/", "Labels/", "elector/", "/finalizers/"].iter().any(|map| pointer.contains(map)) {
        return "name";
    }
    pointer.rsplit('/').find(|key| key.parse::<usize>().is_err()).unwrap_or_default()
}

fn prune(value: &Value, at: &str, seen: &[Seen]) -> Option<Value> {
    let keep = seen.iter().map(|it| it.keeps(at)).max().filter(|keep| *keep != Keep::Nothing)?;
    let inner = |key: &str, value| prune(value, &format!("{at}{}", pointer([key])), seen);
    Some(match value {
        Value::Object(fields) => {
            fields.iter().filter_map(|(key, it)| Some((key.clone(), inner(key, it)?))).collect()
        }
        // Nulls keep the other items in their places.
        Value::Array(items) => items
            .iter()
            .zip(0..)
            .map(|(it, index): (_, usize)| inner(&index.to_string(), it))
            .collect(),
        Value::String(text) if keep == Keep::Identifier && !text.contains(' ') => {
            text::redact_identifier(text).into()
        }
        Value::String(text) if keep >= Keep::Value => text::redact_field(key_of(at), text).into(),
        Value::String(_) => "".into(),
        plain => plain.clone(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::kinds;

    #[derive(Default, Deserialize)]
    struct Item {
        name: String,
    }

    fn object(items: Value) -> Object {
        let metadata = json!({"name": "a", "annotations": {"a/read": "1", "a/unread": "hunter2"}});
        let json = json!({"metadata": metadata, "spec": {"items": items, "key": "hunter2"}});
        Object::new(kinds::POD.clone(), "v1", json, false).unwrap()
    }

    #[test]
    fn only_what_was_read_is_kept() {
        let object = object(json!([{"name": "x", "value": "hunter2"}]));
        assert_eq!(object.parse::<Vec<Item>>("/spec/items").unwrap()[0].name, "x");
        object.annotation("a/read");
        assert_eq!(
            SavedObject::of(&object, true).fields,
            json!({
                "metadata": {"name": "a", "annotations": {"a/read": "1", "a/unread": ""}},
                "spec": {"items": [{"name": "x"}]},
            })
        );
    }

    #[test]
    fn a_field_that_was_not_saved_is_told_from_one_that_was_not_set() {
        #[derive(Default, Deserialize)]
        struct Wider {
            value: Option<String>,
        }
        let read_as_this_release = |object: &Object| {
            object.parse::<Vec<Item>>("/spec/items").unwrap();
            assert_eq!(["a/read", "a/unset"].map(|key| object.annotation(key)), [Some("1"), None]);
            assert_eq!(object.field("/spec/unset"), None);
        };
        let object = object(json!([{"name": "x", "value": "hunter2"}]));
        read_as_this_release(&object);
        let saved = serde_json::to_value(SavedObject::of(&object, true)).unwrap();
        let restored = serde_json::from_value::<SavedObject>(saved).unwrap().restore().unwrap();
        read_as_this_release(&restored);
        assert_eq!(restored.field("/status/phase"), None);
        assert_eq!(restored.unsaved_reads(), [""; 0]);

        assert_eq!(restored.field("/spec/key"), None);
        assert_eq!(restored.parse::<Vec<Wider>>("/spec/items").unwrap()[0].value, None);
        assert_eq!(restored.annotation("a/unread"), Some(""));
        assert_eq!(
            restored.unsaved_reads(),
            ["/spec/key", "/spec/items", "/metadata/annotations/a~1unread"]
        );
    }

    #[test]
    fn a_bystander_keeps_only_the_labels_that_were_read() {
        let metadata = json!({"name": "a", "labels": {"app": "a", "customer": "acme"}, "annotations": {"acme/plan": "b"}});
        let object = Object::new(kinds::POD.clone(), "v1", json!({"metadata": metadata}), false);
        let object = object.unwrap();
        assert_eq!((object.label("app"), object.label("tier")), (Some("a"), None));
        let saved = SavedObject::of(&object, false);
        let text = serde_json::to_string(&saved).unwrap();
        assert!(!text.contains("acme") && !text.contains("customer"), "{text}");
        let restored = saved.restore().unwrap();
        let labels = ["app", "tier", "customer"].map(|key| restored.label(key));
        assert_eq!(labels, [Some("a"), None, None]);
        assert_eq!(restored.unsaved_reads(), ["/metadata/labels/customer"]);
    }

    #[test]
    fn a_field_is_redacted_by_what_its_key_says() {
        let key = "AKIAIOSFODNN7EXAMPLE";
        let object = object(json!({"dbPassword": "hunter2", "keyId": key, "message": key}));
        object.field("/spec/items");
        assert_eq!(
            SavedObject::of(&object, true).fields["spec"]["items"],
            json!({"dbPassword": "[redacted]", "keyId": key, "message": "[redacted]"})
        );
    }

    #[test]
    fn a_malformed_part_stays_malformed_and_loses_its_text() {
        let object = object(json!([{"name": 7, "value": "hunter2"}]));
        assert!(object.parse::<Vec<Item>>("/spec/items").is_err());
        let saved = SavedObject::of(&object, true);
        assert!(!saved.fields.to_string().contains("hunter2"));
        assert!(saved.restore().unwrap().parse::<Vec<Item>>("/spec/items").is_err());
    }
}
