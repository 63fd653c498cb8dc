//! Finds where each object of a file lies and what it is called, without parsing it.
//!
//! Most of a large dump is never looked at. A part gets a head only if all of its text was
//! understood, and it is an object that is not deleting. Every other part goes to the parser at once.

mod block;
mod json;
mod yaml;

use std::ops::Range;

use super::definition::Definition;
use super::limits::OBJECTS;
use crate::model::{Kind, Object, ObjectId, kinds, split_api_version};

/// A must-gather has documents of this group, and they are no objects.
pub const DISCOVERY: &str = "apidiscovery.k8s.io";

/// An API version and a kind.
pub type Type<'a> = (&'a str, &'a str);

/// A document, or an item of a list. It can be parsed by itself.
pub struct Part<'a> {
    pub range: Range<usize>,
    pub place: Place<'a>,
    /// `None` if it must be parsed at once.
    pub head: Option<Head>,
}

#[derive(Clone, Copy)]
pub enum Place<'a> {
    Document,
    /// With the type that the list gives its items.
    Item(Option<Type<'a>>),
}

/// Of an object that is not deleting.
pub struct Head {
    pub id: ObjectId,
    pub api_version: String,
    /// If it is a CRD.
    pub definition: Option<Box<Definition>>,
}

impl Head {
    pub fn of(object: &Object) -> Self {
        let definition = object.is(&kinds::CRD).then(|| Definition::in_object(object)).flatten();
        let (id, api_version) = (object.id.clone(), object.api_version());
        Self { id, api_version, definition: definition.map(Box::new) }
    }
}

/// Why a file was not split into parts.
pub enum Unsplit {
    /// Only the parser can tell where they lie.
    Odd,
    TooMany,
}

/// What a document or an item says of itself.
#[derive(Default)]
struct Outline<'a> {
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
}

/// `implied` is the type of a document that has none.
pub fn parts<'a>(text: &'a str, implied: Option<Type<'a>>) -> Result<Vec<Part<'a>>, Unsplit> {
    match text.trim_start().starts_with(['{', '[']) {
        true => json::parts(text, implied),
        false => yaml::parts(text, implied),
    }
}

fn check_count(parts: usize) -> Result<(), Unsplit> {
    if parts > OBJECTS { Err(Unsplit::TooMany) } else { Ok(()) }
}

/// A line of prose that has a colon, such as `Access denied: try again`, is a field to YAML.
pub fn is_field_name(key: &str) -> bool {
    let is_a_level = ["error", "fatal"].iter().any(|level| key.eq_ignore_ascii_case(level));
    !is_a_level && key.bytes().all(|byte| byte.is_ascii_graphic() && !b"[(".contains(&byte))
}

impl<'a> Outline<'a> {
    /// If this is a list, returns the type that it gives its items. A plain `List` gives none.
    fn item_type(&self) -> Option<Option<Type<'a>>> {
        let (api_version, kind) = (self.api_version?, self.kind?.strip_suffix("List")?);
        let is_list = self.name.is_none() && !is_no_object(api_version);
        is_list.then_some((!kind.is_empty()).then_some((api_version, kind)))
    }

    fn head(
        &self,
        inherited: Option<Type>,
        definition: impl FnOnce() -> Option<Definition>,
    ) -> Option<Head> {
        let (api_version, kind) = self.api_version.zip(self.kind).or(inherited)?;
        let (name, namespace) = (self.name?, self.namespace.unwrap_or_default());
        // Some collectors write `"null"` for an empty string.
        if is_no_object(api_version) || name.is_empty() || [name, namespace].contains(&"null") {
            return None;
        }
        let id = Kind::from_api_version(api_version, kind).id(namespace, name);
        let definition = if id.kind == kinds::CRD { Some(definition()?.into()) } else { None };
        Some(Head { id, api_version: api_version.to_owned(), definition })
    }
}

fn is_no_object(api_version: &str) -> bool {
    [crate::PROGRAM, DISCOVERY].contains(&split_api_version(api_version).0)
}

/// Where a slice of `text` lies in it.
fn range_of(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}
