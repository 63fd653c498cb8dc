//! The objects of a dump. One that was only skimmed is read again and parsed when it is first asked for.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::definition::Definition;
use super::found::Found;
use super::layout::Layout;
use super::limits::LISTED_BYTES;
use super::parse::SavedFile;
use super::shelf::{Hand, Spot};
use super::skim::{Head, Place};
use crate::model::{
    Filter, Gap, GapReason, Hint, Kind, ListQuery, Obj, ObjectId, split_api_version,
};
use crate::text;

#[derive(Default)]
pub struct Store(BTreeMap<ObjectId, Stored>);

pub enum Stored {
    Parsed(Obj),
    Skimmed(Box<Skimmed>),
}

/// A file whose text is no longer in memory.
pub struct ShelvedFile {
    pub name: String,
    pub layout: Layout,
    pub spot: Spot,
}

pub struct Skimmed {
    file: Arc<ShelvedFile>,
    range: Range<usize>,
    head: Head,
    parsed: OnceLock<Result<Obj, Box<Gap>>>,
    /// A sweep of a namespace asks for the metadata of everything, and must not fill memory with the rest.
    metadata: OnceLock<Result<Obj, Box<Gap>>>,
}

impl Store {
    /// Of two copies, one that is deleting is the later.
    pub fn add(&mut self, new: Stored) {
        if new.is_deleting() || !self.0.get(new.id()).is_some_and(Stored::is_deleting) {
            self.0.insert(new.id().clone(), new);
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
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
        let unsettled: Vec<_> = in_scope.filter(|it| it.may_pass_by_its_head(query)).collect();
        let takes_all = query.filter == Filter::All && query.hint.is_none() && !query.metadata_only;
        if takes_all && unsettled.iter().map(|it| it.skimmed_bytes()).sum::<usize>() > LISTED_BYTES
        {
            let cause = format!(
                "they take over {} MiB, so name only the part of the dump that matters",
                LISTED_BYTES >> 20
            );
            return Err(Gap::new(GapReason::Malformed, text::plural(&query.kind.name), &cause));
        }
        let listed = unsettled
            .par_iter()
            .with_min_len(16)
            .map_init(Hand::default, |hand, it| it.if_it_may_pass(query, hand))
            .flatten_iter();
        let mut objects: Vec<_> =
            listed.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
        objects.retain(|object| query.filter.admits(object));
        Ok(objects)
    }
}

impl Stored {
    pub fn skimmed(file: &Arc<ShelvedFile>, head: Head, range: Range<usize>) -> Self {
        let (file, parsed, metadata) = (file.clone(), OnceLock::new(), OnceLock::new());
        Self::Skimmed(Skimmed { file, range, head, parsed, metadata }.into())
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

    /// Returns it as it was saved, if it has not been parsed and can still be read.
    pub fn text<'a>(&'a self, hand: &mut Hand<'a>) -> Option<String> {
        let Self::Skimmed(skimmed) = self else { return None };
        skimmed.parsed.get().is_none().then(|| skimmed.text(hand).ok())?
    }

    pub fn object(&self) -> Result<Obj, Gap> {
        self.object_from(None, false)
    }

    fn object_from(&self, text: Option<String>, metadata_only: bool) -> Result<Obj, Gap> {
        let skimmed = match self {
            Self::Parsed(object) => return Ok(object.clone()),
            Self::Skimmed(skimmed) => skimmed,
        };
        let object = match metadata_only && skimmed.parsed.get().is_none() {
            true => skimmed.metadata.get_or_init(|| Ok(skimmed.parse(text)?.metadata().into())),
            false => skimmed.parsed.get_or_init(|| skimmed.parse(text)),
        };
        object.clone().map_err(|gap| *gap)
    }

    pub fn is_deleting(&self) -> bool {
        matches!(self, Self::Parsed(object) if object.is_deleting())
    }

    fn skimmed_bytes(&self) -> usize {
        if let Self::Skimmed(skimmed) = self { skimmed.range.len() } else { 0 }
    }

    fn may_pass_by_its_head(&self, query: &ListQuery) -> bool {
        match &query.filter {
            Filter::Deleting(_) => self.is_deleting(),
            Filter::Field("metadata.name", name) => self.id().name == *name,
            Filter::FieldIsNot("metadata.namespace", other) => self.id().namespace != *other,
            _ => true,
        }
    }

    /// An object is not parsed if its text lacks a word that the query needs.
    fn if_it_may_pass<'a>(
        &'a self,
        query: &ListQuery,
        hand: &mut Hand<'a>,
    ) -> Option<Result<Obj, Gap>> {
        let text = self.text(hand);
        // A server applies a field selector itself, but here it needs the whole object.
        let metadata_only = query.metadata_only
            && !matches!(query.filter, Filter::Field(..) | Filter::FieldIsNot(..));
        let may_pass = text.as_ref().is_none_or(|text| may_pass(text, query));
        may_pass.then(|| self.object_from(text, metadata_only))
    }
}

fn may_pass(text: &str, query: &ListQuery) -> bool {
    // An escape may stand for a character of a word, or may break the word between two lines.
    let may_be_escaped = |word: &str| {
        memchr::memchr_iter(b'\\', text.as_bytes()).any(|at| match &text.as_bytes()[at + 1..] {
            [b'u', b'0', b'0', ..] | [b'U' | b'x' | b'/' | b'\r' | b'\n', ..] => true,
            [b'u', ..] => !word.is_ascii(),
            _ => false,
        })
    };
    let has = |word: &str| text.contains(word) || may_be_escaped(word);
    let is_hinted =
        query.hint.as_ref().is_none_or(|(Hint::Field(_, it) | Hint::Mentions(it))| has(it));
    is_hinted
        && match &query.filter {
            Filter::Held => has("finalizers"),
            Filter::HasLabel(key) => has(key),
            Filter::Label(key, value) => has(key) && has(value),
            Filter::Field(_, value) => has(value),
            Filter::All | Filter::Any | Filter::Deleting(_) | Filter::FieldIsNot(..) => true,
        }
}

impl Skimmed {
    fn text<'a>(&'a self, hand: &mut Hand<'a>) -> io::Result<String> {
        let bytes = hand.read(&self.file.spot, self.range.start as u64..self.range.end as u64)?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }

    fn parse(&self, text: Option<String>) -> Result<Obj, Box<Gap>> {
        let (Head { id, api_version, .. }, ShelvedFile { name, layout, .. }) =
            (&self.head, &*self.file);
        let gap = |cause: &str| Box::new(Gap::new(GapReason::Malformed, name, cause));
        let text = text.map_or_else(|| self.text(&mut Hand::default()), Ok);
        let text = text.map_err(|error| gap(&error.to_string()))?;
        let (whole, place) = (0..text.len(), Place::Item(Some((api_version, &id.kind.name))));
        let found = SavedFile::clean(name.clone(), text, layout.clone()).parse(whole, place);
        match found.ok().and_then(|mut found| found.pop()) {
            Some(Found::Object(object)) if object.id == *id => Ok(object),
            Some(Found::Flaw(cause)) => Err(gap(&cause)),
            _ => Err(gap(&format!("{id} is malformed, or has changed since the file was opened"))),
        }
    }
}
