//! Files the objects of a list under the names that they give.

use std::collections::HashMap;

use serde_json::Value;

use crate::model::{Obj, Object};
use crate::text;

/// This is where a listed object may give a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum By {
    Name,
    /// The name is one of the words in its own name.
    WordInName,
    Namespace,
    Owner,
    /// The name is the value of one of its labels.
    Label,
    /// The name is any text at or below this JSON Pointer.
    Field(&'static str),
}

/// Each name has the places in the list of the objects that give it.
pub(super) type Index = HashMap<String, Vec<usize>>;

impl By {
    /// Nothing that is looked at here is saved in a recording.
    fn names_in(self, object: &Object) -> Vec<String> {
        match self {
            Self::Name => vec![object.name().to_owned()],
            Self::WordInName => text::words_in_name(object.name()),
            Self::Namespace => vec![object.namespace().to_owned()],
            Self::Owner => object.meta.owner_references.iter().map(|it| it.name.clone()).collect(),
            Self::Label => object.meta.labels.values().cloned().collect(),
            Self::Field(pointer) => {
                object.glance(|it| it.peek(pointer).map(texts_in)).unwrap_or_default()
            }
        }
    }

    pub(super) fn index(self, listed: &[Obj]) -> Index {
        let mut index = Index::new();
        for (place, object) in listed.iter().enumerate() {
            self.names_in(object)
                .into_iter()
                .for_each(|it| index.entry(it).or_default().push(place));
        }
        index
    }
}

fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

/// Returns the part of a list that is in one namespace. The list has to be of one kind, and sorted by identity.
pub(super) fn in_namespace<'a>(list: &'a [Obj], namespace: &str) -> &'a [Obj] {
    let rest = &list[list.partition_point(|it| it.namespace() < namespace)..];
    &rest[..rest.partition_point(|it| it.namespace() == namespace)]
}
