//! Splits a YAML file into documents and the items of its lists.
//!
//! Indentation only suggests where a part ends, because a quoted value may go on at any column.
//! The suggestion is proved when that part is understood whole, either by `block` or by the parser.

use memchr::{memchr_iter, memmem};
use rayon::prelude::*;

use super::block::{self, Field, Root};
use super::{
    Definition, Head, OBJECTS, Outline, Part, Place, Type, Unsplit, check_count, is_field_name,
    range_of,
};

pub fn parts<'a>(text: &'a str, implied: Option<Type<'a>>) -> Result<Vec<Part<'a>>, Unsplit> {
    // A carriage return by itself ends a line too, and nothing here looks for such lines.
    let bytes = text.as_bytes();
    if memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n')) {
        return Err(Unsplit::Odd);
    }
    let body_of = |document: &'a str| {
        let body = ["---\n", "---\r\n"].iter().find_map(|marker| document.strip_prefix(marker));
        body.unwrap_or(document)
    };
    let markers = memmem::find_iter(bytes, "\n---").map(|at| at + 1);
    let markers = markers.filter(|at| bytes.get(at + 3).is_none_or(u8::is_ascii_whitespace));
    let bounds = [0].into_iter().chain(markers.take(OBJECTS)).chain([text.len()]);
    let documents = pieces(text, bounds.collect());
    check_count(documents.len())?;
    let mut places = Vec::new();
    for document in documents {
        match as_list(body_of(document)) {
            Some((inherited, items)) => {
                check_count(places.len() + items.len())?;
                places.extend(items.into_iter().map(|item| (item, Place::Item(inherited))));
            }
            None => places.push((document, Place::Document)),
        }
    }
    let part = |(part, place)| {
        let head = match place {
            Place::Document => head(body_of(part), Root::Map, implied),
            Place::Item(inherited) => head(part, Root::Item, inherited),
        };
        Part { range: range_of(text, part), place, head }
    };
    Ok(places.into_par_iter().map(part).collect())
}

fn pieces(text: &str, bounds: Vec<usize>) -> Vec<&str> {
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// Returns the items of a complete list with their type, if all that surrounds them is understood.
fn as_list(document: &str) -> Option<(Option<Type<'_>>, Vec<&str>)> {
    let bytes = document.as_bytes();
    let key = match document.starts_with("items:") {
        true => 0,
        false => memmem::find(bytes, b"\nitems:")? + 1,
    };
    let (before, below) = document.split_at(key + document[key..].find('\n')? + 1);
    let (items, after) = split_items(below);
    let mut fields = block::fields(before, Root::Map)?;
    let expected = if items.is_empty() { "[]" } else { "" };
    fields.last().filter(|last| last.key == "items" && last.value == Some(expected))?;
    if !after.is_empty() {
        let later = block::fields(after, Root::Map)?;
        let is_repeated =
            |field: &Field| field.parent.is_none() && find(&fields, None, field.key).is_some();
        if later.iter().any(is_repeated) {
            return None;
        }
        fields.extend(later);
    }
    let is_usual = |field: &Field| match (field.parent, field.key) {
        (None, "apiVersion" | "kind" | "metadata" | "items") => true,
        (Some("metadata"), "resourceVersion" | "selfLink") => true,
        (Some("metadata"), "continue") => matches!(field.value, Some("\"\"" | "null" | "\"null\"")),
        _ => false,
    };
    fields.iter().all(is_usual).then_some((outline(&fields)?.item_type()?, items))
}

/// Splits the sequence at the start of `text` into its items, and returns what follows it too.
fn split_items(text: &str) -> (Vec<&str>, &str) {
    let bytes = text.as_bytes();
    let margin = bytes.iter().take_while(|byte| **byte == b' ').count();
    let mut bounds = Vec::new();
    for start in [0].into_iter().chain(memchr_iter(b'\n', bytes).map(|end| end + 1)) {
        let line = &bytes[start..];
        let indent = line.iter().take(margin + 1).take_while(|byte| **byte == b' ').count();
        match line[indent..] {
            [b'-', b' ', ..] if indent == margin && bounds.len() <= OBJECTS => bounds.push(start),
            // The file will be refused, so the other items need no bounds.
            [b'-', b' ', ..] if indent == margin => {}
            [b'#' | b'\n' | b'\r', ..] if start > 0 => {}
            _ if indent > margin => {}
            _ => {
                bounds.push(start);
                return (pieces(text, bounds), &text[start..]);
            }
        }
    }
    bounds.push(text.len());
    (pieces(text, bounds), "")
}

fn find<'f, 't>(fields: &'f [Field<'t>], parent: Option<&str>, key: &str) -> Option<&'f Field<'t>> {
    fields.iter().find(|field| field.key == key && field.parent == parent)
}

/// Returns the field's value, if that is one word and surely text.
fn word<'t>(field: &Field<'t>) -> Option<&'t str> {
    let value = field.value?;
    let quoted =
        ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    let word = quoted.unwrap_or(value);
    let may_be_in_a_number = |byte: u8| byte.is_ascii_hexdigit() || b"xXoO_.-".contains(&byte);
    let is_text = quoted.is_some()
        || match word.bytes().next()? {
            b'a'..=b'z' | b'A'..=b'Z' => !block::is_keyword(word),
            b'0'..=b'9' => !word.bytes().all(may_be_in_a_number) || word.matches('-').count() > 1,
            _ => false,
        };
    let is_word = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-./:_".contains(&byte));
    (is_text && is_word).then_some(word)
}

/// Returns `None` if a field of the outline is there and is more than a word.
fn outline<'t>(fields: &[Field<'t>]) -> Option<Outline<'t>> {
    let optional =
        |parent, key| find(fields, parent, key).map_or(Some(None), |field| word(field).map(Some));
    Some(Outline {
        api_version: optional(None, "apiVersion")?,
        kind: optional(None, "kind")?,
        name: optional(Some("metadata"), "name")?,
        namespace: optional(Some("metadata"), "namespace")?,
    })
}

fn head(text: &str, root: Root, inherited: Option<Type>) -> Option<Head> {
    let fields = block::fields(text, root)?;
    let needs_the_parser = |field: &Field| match field.parent {
        None => !is_field_name(field.key),
        Some("metadata") => field.key == "deletionTimestamp",
        // Another object may stand indented under this field.
        Some(_) => ["metadata", "items"].contains(&field.key),
    };
    if fields.iter().any(needs_the_parser) {
        return None;
    }
    outline(&fields)?.head(inherited, || {
        let in_spec = |key| find(&fields, Some("spec"), key);
        let start_of = |field: &Field| range_of(text, field.line).start;
        let names = in_spec("names").filter(|names| names.value == Some(""))?;
        let next = fields.iter().map(start_of).find(|start| *start > start_of(names));
        let names = &text[range_of(text, names.line).end..next.unwrap_or(text.len())];
        Some(Definition {
            group: word(in_spec("group")?)?.to_owned(),
            scope: word(in_spec("scope")?)?.to_owned(),
            names: serde_saphyr::from_str(names).ok()?,
        })
    })
}
