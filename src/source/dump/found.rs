//! Accounts for every part of a parsed document. Each part is an object, a flaw or something else.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::skim::{DISCOVERY, Head, Type, is_field_name};
use crate::model::{Kind, Obj, Object, split_api_version};
use crate::source::recording;

const NOT_AN_OBJECT: &str = "something in it is deleting, and is not saved as an object";

pub enum Found {
    Object(Obj),
    /// An object that is yet to be parsed, and where it lies.
    Skimmed(Head, Range<usize>),
    Recording(Value),
    /// This says why objects may be missing.
    Flaw(String),
    /// No object or list has this key, so it may be the start of a command's error.
    StrayKey(String),
    /// This is no object, and it holds no sign of a deletion.
    Other,
}

impl Found {
    pub fn is_an_object(&self) -> bool {
        matches!(self, Self::Object(_) | Self::Skimmed(..) | Self::Recording(_))
    }

    pub fn skimmed_bytes(&self) -> usize {
        if let Self::Skimmed(_, range) = self { range.len() } else { 0 }
    }

    pub fn other_than_an_object(value: &Value) -> Self {
        match tells_of_a_deletion(value) {
            true => Self::Flaw(NOT_AN_OBJECT.to_owned()),
            false => Self::Other,
        }
    }

    fn cut_short(what: &str) -> Self {
        Self::Flaw(format!("{what}; the file may be cut short"))
    }
}

fn tells_of_a_deletion(value: &Value) -> bool {
    match value {
        Value::Object(fields) => {
            fields.get("deletionTimestamp").is_some_and(Value::is_string)
                || fields.values().any(tells_of_a_deletion)
        }
        Value::Array(items) => items.iter().any(tells_of_a_deletion),
        _ => false,
    }
}

/// Unwraps lists. Items of a raw API list carry no type of their own, and take the list's.
pub fn collect(value: Value, inherited: Option<Type>, found: &mut Vec<Found>) {
    let fields = match value {
        Value::Null => return,
        Value::Array(items) => {
            return items.into_iter().for_each(|item| collect(item, inherited, found));
        }
        Value::Object(ref fields) => fields,
        _ => return found.push(Found::Other),
    };
    let own = value["apiVersion"].as_str().zip(value["kind"].as_str());
    let Some((api_version, kind)) = own.or(inherited) else {
        return collect_untyped(value, found);
    };
    let (api_version, kind) = (api_version.to_owned(), kind.to_owned());
    let (group, version) = split_api_version(&api_version);
    found.extend(fields.keys().find(|key| !is_field_name(key)).cloned().map(Found::StrayKey));
    // YAML takes a caption above an indented object for one more field of the object before it.
    let is_captioned = |(key, field): (&String, &Value)| {
        !["metadata", "items", "spec", "status", "data"].contains(&&**key)
            && tells_of_a_deletion(field)
    };
    if group != crate::PROGRAM && fields.iter().any(is_captioned) {
        found.push(Found::Flaw(NOT_AN_OBJECT.to_owned()));
    }
    match kind.strip_suffix("List").filter(|_| value["metadata"].get("name").is_none()) {
        _ if group == crate::PROGRAM && kind == recording::KIND => {
            found.push(Found::Recording(value))
        }
        _ if group == DISCOVERY => {}
        Some("") => collect_list(value, None, found),
        Some(item_kind) => collect_list(value, Some((&api_version, item_kind)), found),
        None => found.push(match Object::new(Kind::new(group, &kind), version, value, false) {
            Ok(object) => Found::Object(Arc::new(object.packed())),
            Err(cause) => Found::Flaw(format!("a {kind} was skipped: {cause}")),
        }),
    }
}

fn collect_untyped(mut value: Value, found: &mut Vec<Found>) {
    let has_version = value["apiVersion"].is_string();
    if value["metadata"]["name"].is_string() {
        found.push(Found::cut_short("an object has no apiVersion or kind"));
    } else if has_version && let Some(items) = value.get_mut("items") {
        // kubectl writes a List's kind last, so a file that is cut short has none.
        found.push(Found::cut_short("a list has no kind"));
        collect(items.take(), None, found);
    } else if has_version {
        found.push(Found::cut_short("a document has an apiVersion and no kind"));
    } else {
        found.push(Found::other_than_an_object(&value));
    }
}

fn collect_list(mut list: Value, item_type: Option<Type>, found: &mut Vec<Found>) {
    let metadata = &list["metadata"];
    // Some collectors write `"null"` for an empty string.
    let has_token = metadata.get("continue").is_some_and(|token| token != "" && token != "null");
    if has_token || metadata["remainingItemCount"].as_u64() > Some(0) {
        found.push(Found::Flaw("a list is only one page, and the server had more".to_owned()));
    }
    let is_usual = |key: &str| ["apiVersion", "kind", "metadata", "items"].contains(&key);
    if let Some((key, _)) = list.as_object().into_iter().flatten().find(|it| !is_usual(it.0)) {
        // The lists of the discovery API have other fields in place of items.
        let is_discovery = list.get("items").is_none() && item_type.is_some();
        found.push(match is_discovery {
            true => Found::other_than_an_object(&list),
            false => Found::StrayKey(key.clone()),
        });
    }
    collect(list.get_mut("items").map(Value::take).unwrap_or_default(), item_type, found);
}
