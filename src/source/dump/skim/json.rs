//! Splits a JSON file into documents and the items of its lists. serde_json checks all of its syntax.

use std::fmt;

use rayon::prelude::*;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{
    Definition, Head, Outline, Part, Place, Type, Unsplit, check_count, is_field_name, range_of,
};

/// The outer fields of an object or a list. It cannot be read if one of them repeats or is odd.
#[derive(Default)]
struct Fields<'a> {
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    metadata: Option<Metadata<'a>>,
    items: Option<Vec<&'a RawValue>>,
    has_others: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    deletion_timestamp: Option<IgnoredAny>,
    r#continue: Option<&'a str>,
    remaining_item_count: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Crd {
    spec: Definition,
}

pub fn parts<'a>(text: &'a str, implied: Option<Type<'a>>) -> Result<Vec<Part<'a>>, Unsplit> {
    let mut parts = Vec::new();
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let document = document.map_err(|_| Unsplit::Odd)?.get();
        check_count(parts.len())?;
        let fields = Fields::of(document);
        let bare = || Some((implied, serde_json::from_str(document).ok()?));
        let Some((inherited, items)) = fields.as_ref().map_or_else(bare, Fields::as_list) else {
            let head = fields.and_then(|fields| fields.head(document, implied));
            parts.push(Part { range: range_of(text, document), place: Place::Document, head });
            continue;
        };
        check_count(parts.len() + items.len())?;
        parts.par_extend(items.into_par_iter().map(RawValue::get).map(|item| Part {
            range: range_of(text, item),
            place: Place::Item(inherited),
            head: Fields::of(item).and_then(|fields| fields.head(item, inherited)),
        }));
    }
    Ok(parts)
}

impl<'a> Fields<'a> {
    fn of(json: &'a str) -> Option<Self> {
        serde_json::Deserializer::from_str(json).deserialize_map(Self::default()).ok()
    }

    /// Returns `None` if the metadata tells of a deletion or of a list that goes on.
    fn outline(&self) -> Option<Outline<'a>> {
        let (name, namespace) = match self.metadata {
            None => (None, None),
            Some(Metadata {
                name,
                namespace,
                deletion_timestamp: None,
                r#continue: None | Some(""),
                remaining_item_count: None,
            }) => (name, namespace),
            Some(_) => return None,
        };
        Some(Outline { api_version: self.api_version, kind: self.kind, name, namespace })
    }

    fn as_list(&self) -> Option<(Option<Type<'a>>, Vec<&'a RawValue>)> {
        let item_type = self.outline().filter(|_| !self.has_others)?.item_type()?;
        Some((item_type, self.items.clone()?))
    }

    fn head(&self, json: &str, inherited: Option<Type>) -> Option<Head> {
        // serde_json checks that these escapes come in pairs only when it builds the text.
        let is_surrogate =
            |at: usize| json[at + 1..].starts_with("ud") || json[at + 1..].starts_with("uD");
        if memchr::memchr_iter(b'\\', json.as_bytes()).any(is_surrogate) {
            return None;
        }
        self.outline()?.head(inherited, || serde_json::from_str(json).ok().map(|crd: Crd| crd.spec))
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<&str>()? {
            let is_understood = match key {
                "apiVersion" => self.api_version.replace(map.next_value()?).is_none(),
                "kind" => self.kind.replace(map.next_value()?).is_none(),
                "items" => self.items.replace(map.next_value()?).is_none(),
                "metadata" => {
                    // serde would fill a struct from an array too.
                    let json = map.next_value::<&RawValue>()?.get();
                    let metadata = serde_json::from_str(json).map_err(A::Error::custom)?;
                    json.starts_with('{') && self.metadata.replace(metadata).is_none()
                }
                other => {
                    self.has_others = true;
                    map.next_value::<IgnoredAny>().map(|_| is_field_name(other))?
                }
            };
            if !is_understood {
                return Err(A::Error::custom("the parser must read this"));
            }
        }
        Ok(self)
    }
}
