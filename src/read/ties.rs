//! Finds the few objects of a long list that are tied to another, without a pass over the list for each.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{Read, Reader};
use crate::model::{ListQuery, Obj, Object};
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

    fn index(self, listed: &[Obj]) -> Index {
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

impl Reader<'_> {
    /// Returns the listed objects that give one of these names and pass `keep`.
    /// `keep` has to read the label or the field that ties them, or a recording will lack it.
    pub fn list_tied(
        &self,
        query: &ListQuery,
        ties: &[(By, &str)],
        keep: impl Fn(&Object) -> bool,
    ) -> Read<Vec<Obj>> {
        let listed = self.all(query)?;
        let (mut indexes, mut places) =
            (self.snapshot.indexes.borrow_mut(), BTreeSet::<usize>::new());
        for (by, name) in ties.iter().filter(|_| !listed.is_empty()) {
            let index = indexes.entry((query.clone(), *by)).or_insert_with(|| by.index(&listed));
            places.extend(index.get(*name).into_iter().flatten());
        }
        drop(indexes);
        Ok(places.into_iter().map(|place| &listed[place]).filter(|it| keep(it)).cloned().collect())
    }

    /// The same, where an empty result is proof that there are none.
    pub fn list_tied_complete(
        &self,
        query: &ListQuery,
        ties: &[(By, &str)],
        keep: impl Fn(&Object) -> bool,
    ) -> Read<Vec<Obj>> {
        self.as_complete(query, self.list_tied(query, ties, keep)?)
    }

    /// Returns the listed objects that have this owner.
    pub fn list_owned(&self, query: &ListQuery, owner: &Object) -> Read<Vec<Obj>> {
        self.list_tied(query, &[(By::Owner, owner.name())], |it| it.is_owned_by(owner))
    }
}
