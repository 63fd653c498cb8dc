//! The objects of a dump. One that was only skimmed is parsed when it is first asked for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::definition::Definition;
use super::found::Found;
use super::parse::SavedFile;
use super::skim::{Head, Place};
use crate::model::{
    Filter, Gap, GapReason, Hint, Kind, ListQuery, Obj, ObjectId, split_api_version,
};

#[derive(Default)]
pub struct Store(BTreeMap<ObjectId, Stored>);

pub enum Stored {
    Parsed(Obj),
    Skimmed(Box<Skimmed>),
}

pub struct Skimmed {
    file: Arc<SavedFile>,
    range: Range<usize>,
    head: Head,
    parsed: OnceLock<Result<Obj, Gap>>,
}

impl Store {
    /// Of two copies, one that is deleting is the later.
    pub fn add(&mut self, new: Stored) {
        if new.is_deleting() || !self.0.get(new.id()).is_some_and(Stored::is_deleting) {
            self.0.insert(new.id().clone(), new);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Stored> + Clone {
        self.0.values()
    }

    pub fn get(&self, id: &ObjectId) -> Result<Obj, Gap> {
        self.0
            .get(id)
            .ok_or_else(|| Gap::not_in_dump(id).of_type(&id.kind).within(&id.namespace))?
            .object()
    }

    /// In every namespace, if that is empty.
    pub fn within<'a>(
        &'a self,
        kind: &'a Kind,
        namespace: &'a str,
    ) -> impl Iterator<Item = &'a Stored> {
        let in_scope = move |id: &ObjectId| {
            id.kind == *kind && (namespace.is_empty() || id.namespace == namespace)
        };
        self.0
            .range(kind.id(namespace, "")..)
            .take_while(move |(id, _)| in_scope(id))
            .map(|(_, it)| it)
    }

    pub fn list(&self, query: &ListQuery) -> Result<Vec<Obj>, Gap> {
        let most = if query.filter == Filter::Any { 1 } else { usize::MAX };
        let in_scope = self.within(&query.kind, &query.namespace).take(most);
        let likely: Vec<_> = in_scope.filter(|it| it.may_pass(query)).collect();
        let mut objects: Vec<_> = likely
            .par_iter()
            .map(|it| it.object())
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_, _>>()?;
        objects.retain(|object| query.filter.admits(object));
        Ok(objects)
    }
}

impl Stored {
    pub fn skimmed(file: &Arc<SavedFile>, head: Head, range: Range<usize>) -> Self {
        Self::Skimmed(Skimmed { file: file.clone(), range, head, parsed: OnceLock::new() }.into())
    }

    pub fn id(&self) -> &ObjectId {
        match self {
            Self::Parsed(object) => &object.id,
            Self::Skimmed(skimmed) => &skimmed.head.id,
        }
    }

    pub fn version(&self) -> &str {
        match self {
            Self::Parsed(object) => &object.version,
            Self::Skimmed(skimmed) => split_api_version(&skimmed.head.api_version).1,
        }
    }

    /// If it is a CRD.
    pub fn definition(&self) -> Option<Definition> {
        match self {
            Self::Parsed(object) => Definition::in_object(object),
            Self::Skimmed(skimmed) => skimmed.head.definition.as_deref().cloned(),
        }
    }

    /// As it was saved, if it was only skimmed.
    pub fn text(&self) -> Option<&str> {
        let Self::Skimmed(skimmed) = self else { return None };
        Some(&skimmed.file.text[skimmed.range.clone()])
    }

    pub fn object(&self) -> Result<Obj, Gap> {
        match self {
            Self::Parsed(object) => Ok(object.clone()),
            Self::Skimmed(skimmed) => skimmed.parsed.get_or_init(|| skimmed.parse()).clone(),
        }
    }

    pub fn is_deleting(&self) -> bool {
        matches!(self, Self::Parsed(object) if object.is_deleting())
    }

    fn may_pass(&self, query: &ListQuery) -> bool {
        let Some(text) = self.text() else { return true };
        // An escape may stand for any character of a word, or may break the word between two lines.
        let has_escapes = || {
            memchr::memchr_iter(b'\\', text.as_bytes())
                .any(|at| text[at + 1..].starts_with(['u', 'U', 'x', '/', '\r', '\n']))
        };
        let has = |word: &str| text.contains(word) || has_escapes();
        let is_hinted =
            query.hint.as_ref().is_none_or(|(Hint::Field(_, it) | Hint::Mentions(it))| has(it));
        is_hinted
            && match &query.filter {
                Filter::Deleting(_) => false,
                Filter::Held => has("finalizers"),
                Filter::HasLabel(key) => has(key),
                Filter::Label(key, value) => has(key) && has(value),
                Filter::Field("metadata.name", name) => self.id().name == *name,
                Filter::Field(_, value) => has(value),
                Filter::FieldIsNot("metadata.namespace", other) => self.id().namespace != *other,
                Filter::All | Filter::Any | Filter::FieldIsNot(..) => true,
            }
    }
}

impl Skimmed {
    fn parse(&self) -> Result<Obj, Gap> {
        let Head { id, api_version, .. } = &self.head;
        let found =
            self.file.parse(self.range.clone(), Place::Item(Some((api_version, &id.kind.name))));
        let cause = match found.map(|mut found| found.pop()) {
            Ok(Some(Found::Object(object))) if object.id == *id => {
                return Ok(object);
            }
            Ok(Some(Found::Flaw(cause))) | Err(cause) => cause,
            Ok(_) => format!("{id} is malformed"),
        };
        Err(Gap::new(GapReason::Malformed, &self.file.name, &cause))
    }
}
