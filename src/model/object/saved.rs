//! The fields of an object that rules looked at. Only those are saved: any other may be a secret.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Kind, Object, pointer};
use crate::text;

/// What any rule may use without asking.
const METADATA: [&str; 10] = [
    "generation",
    "name",
    "namespace",
    "uid",
    "labels",
    "finalizers",
    "ownerReferences",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// The parts of a value that a type has no field for, or `None` if the value does not fit it.
type Unused = fn(&Value) -> Option<BTreeSet<String>>;

#[derive(Debug, Default)]
pub struct AccessedFields(Mutex<Vec<Access>>);

#[derive(Debug)]
struct Access {
    pointer: String,
    type_name: &'static str,
    unused: Unused,
}

impl AccessedFields {
    pub fn is_empty(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub fn at(&self, pointer: &str) {
        self.add(pointer, "", |_| Some(BTreeSet::new()));
    }

    pub fn through<T: DeserializeOwned>(&self, pointer: &str) {
        self.add(pointer, std::any::type_name::<T>(), |value| {
            let mut unused = BTreeSet::new();
            let mut note = |path: serde_ignored::Path| _ = unused.insert(pointer_of(&path));
            let note: &mut dyn FnMut(serde_ignored::Path) = &mut note;
            serde_ignored::deserialize::<_, _, T>(value, note).ok().map(|_| unused)
        });
    }

    fn add(&self, pointer: &str, type_name: &'static str, unused: Unused) {
        let mut accessed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !accessed.iter().any(|access| access.pointer == pointer && access.type_name == type_name)
        {
            accessed.push(Access { pointer: pointer.to_owned(), type_name, unused });
        }
    }
}

fn pointer_of(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}/{index}", pointer_of(parent)),
        Path::Map { parent, key } => pointer_of(parent) + &pointer([key.as_str()]),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => pointer_of(parent),
    }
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
        for field in METADATA {
            object.accessed.at(&pointer(["metadata", field]));
        }
        let accessed = object.accessed.0.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = accessed.iter().filter_map(|access| {
            Some(Seen {
                pointer: &access.pointer,
                unused: (access.unused)(object.peek(&access.pointer)?),
            })
        });
        let mut fields = prune(object.json(), "", &seen.collect::<Vec<_>>()).unwrap_or_default();
        // A hook is the key of an annotation, whatever its value.
        for key in object.meta.annotations.keys() {
            let value = &mut fields["metadata"]["annotations"][key];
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
        }
    }

    pub fn restore(self) -> Result<Object, String> {
        let kind = Kind::new(&self.group, &self.kind);
        Ok(Object {
            pruned: self.detail == Detail::Consulted,
            managers: self.managers,
            writers: self.writers,
            writes: self.writes,
            ..Object::new(kind, &self.version, self.fields, self.detail == Detail::Metadata)?
        })
    }
}

struct Seen<'a> {
    pointer: &'a str,
    unused: Option<BTreeSet<String>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Keep {
    Nothing,
    /// Enough to lead to a field below it, or to be malformed again.
    Shape,
    Value,
}

impl Seen<'_> {
    fn keeps(&self, at: &str) -> Keep {
        match (below(at, self.pointer), &self.unused) {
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
        Value::String(text) if keep == Keep::Value => text::redact(text).into(),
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
    fn a_malformed_part_stays_malformed_and_loses_its_text() {
        let object = object(json!([{"name": 7, "value": "hunter2"}]));
        assert!(object.parse::<Vec<Item>>("/spec/items").is_err());
        let saved = SavedObject::of(&object, true);
        assert!(!saved.fields.to_string().contains("hunter2"));
        assert!(saved.restore().unwrap().parse::<Vec<Item>>("/spec/items").is_err());
    }
}
