//! Finds the objects in one saved file, whatever its extension says.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::{Captures, Regex};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy};

use super::layout::Layout;
use super::skim::{self, DISCOVERY, Head, Part, Place};
use crate::model::{Kind, Obj, Object, drop_nulls, split_api_version};
use crate::source::recording;
use crate::text;

const REDACTED: &str = "***HIDDEN***";

/// To Go, a hash such as `5e12345` is too large for a number, so kubectl prints that text bare.
static HUGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?mR)([:-] )([0-9]+[eE][0-9]{3,})$")
        .expect("the pattern is fixed and covered by tests")
});

pub enum Found {
    Object(Obj),
    /// An object that is yet to be parsed, and where it lies.
    Skimmed(Head, Range<usize>),
    Recording(Value),
    /// Why a part of the file was skipped.
    Flaw(String),
}

pub struct SavedFile {
    pub name: String,
    pub text: String,
    pub layout: Layout,
}

impl SavedFile {
    /// `Err` if the file as a whole cannot be read.
    pub fn parse_whole(&self) -> Result<Vec<Found>, String> {
        let text = &self.text;
        if text.split_whitespace().next().is_some_and(|word| matches!(word, "NAME" | "NAMESPACE")) {
            return Err("it is a table, which lacks the finalizers".to_owned());
        }
        if text.trim_start().starts_with("Name: ") {
            return Err("it is what `describe` prints, which cannot be parsed".to_owned());
        }
        self.parse(0..text.len(), Place::Document)
    }

    /// The same, where only what is deleting or hard to name is parsed now.
    pub fn skim(&self) -> Result<Vec<Found>, String> {
        let Some(parts) = skim::parts(&self.text, self.layout.implied_type) else {
            return self.parse_whole();
        };
        let found = parts.into_par_iter().map(|Part { range, place, head }| match head {
            Some(head) => Ok(vec![Found::Skimmed(head, range)]),
            None => self.parse(range, place),
        });
        let found: Result<Vec<_>, _> = found.collect::<Vec<_>>().into_iter().collect();
        Ok(found?.into_iter().flatten().collect())
    }

    pub fn parse(&self, range: Range<usize>, place: Place) -> Result<Vec<Found>, String> {
        let line_in_file = |line: u64| line + self.text[..range.start].matches('\n').count() as u64;
        let mut found = Vec::new();
        for mut document in documents(&self.text[range.clone()], &line_in_file)? {
            drop_nulls(&mut document);
            self.layout.mend(&mut document);
            let inherited = match place {
                Place::Item(inherited) => inherited,
                Place::Document if self.layout.admits(&document) => self.layout.implied_type,
                Place::Document => continue,
            };
            collect(document, inherited, &mut |it| found.push(it));
        }
        Ok(found)
    }
}

/// For a file among others whose extension says nothing. Audit logs look much alike.
pub fn looks_like_objects(head: &[u8]) -> bool {
    let text = text::saved(head);
    match text.trim_start().starts_with(['{', '[']) {
        true => text.contains("\"apiVersion\"") && !text.contains("\"auditID\""),
        false => {
            let mut lines = text.lines().map(|line| line.trim_start_matches([' ', '-']));
            let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
            first.is_some_and(|line| line.starts_with("apiVersion:") || line.starts_with("kind:"))
        }
    }
}

/// Parsers' messages quote the input, which may be a Secret, so only the position is passed on.
fn documents(text: &str, line_in_file: &dyn Fn(u64) -> u64) -> Result<Vec<Value>, String> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml_documents(text, line_in_file);
    }
    let json: Result<_, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    json.or_else(|error: serde_json::Error| {
        let problem = match error.is_eof() {
            true => "is cut short",
            false if error.to_string().starts_with("recursion limit") => "nests too deeply",
            false => "is malformed",
        };
        let line = line_in_file(error.line() as u64);
        yaml_documents(text, line_in_file).map_err(|_| format!("its JSON {problem} at line {line}"))
    })
}

fn yaml_documents(text: &str, line_in_file: &dyn Fn(u64) -> u64) -> Result<Vec<Value>, String> {
    // troubleshoot.sh redacts the text itself, which leaves what looks like an alias, and equal keys.
    let (text, duplicate_keys) = match text.contains(REDACTED) {
        true => (&*text.replace(REDACTED, "HIDDEN"), DuplicateKeyPolicy::LastWins),
        false => (text, DuplicateKeyPolicy::Error),
    };
    let quoted = |found: &Captures| match found[2].parse::<f64>().is_ok_and(f64::is_infinite) {
        true => format!("{}\"{}\"", &found[1], &found[2]),
        false => found[0].to_owned(),
    };
    let text = &*HUGE_NUMBER.replace_all(text, quoted);
    // The default budget is for configuration files. Aliases may make a file several times its size.
    let options = serde_saphyr::options! {
        duplicate_keys: duplicate_keys,
        merge_keys: merge_keys(text),
        strict_booleans: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_total_scalar_bytes: text.len().saturating_mul(4).saturating_add(64 << 20),
            max_merge_keys: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            enforce_alias_anchor_ratio: false,
            max_depth: 128,
        },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let place = error
            .location()
            .map(|at| format!(" at line {}", line_in_file(at.line())))
            .unwrap_or_default();
        match error {
            serde_saphyr::Error::DuplicateMappingKey { .. } => {
                format!("a key repeats{place} (joined YAML needs `---` between its parts)")
            }
            error if is_over_a_limit(&error) => {
                format!("its YAML nests too deeply or has too many aliases{place}")
            }
            _ => format!("its YAML is malformed{place}"),
        }
    })
}

fn is_over_a_limit(error: &serde_saphyr::Error) -> bool {
    let message = error.to_string();
    matches!(error, serde_saphyr::Error::Budget { .. })
        || ["budget breached", "alias replay", "alias expansion"]
            .iter()
            .any(|it| message.contains(it))
}

/// kubectl prints a key `<<` bare, and never prints an alias.
fn merge_keys(text: &str) -> MergeKeyPolicy {
    let merges = ["<<: *", "<<: [*", "<<: [ *"].iter().any(|it| text.contains(it));
    if merges { MergeKeyPolicy::Merge } else { MergeKeyPolicy::AsOrdinary }
}

/// Unwraps lists. Items of a raw API list carry no type of their own, and take the list's.
fn collect(mut value: Value, inherited: Option<(&str, &str)>, take: &mut dyn FnMut(Found)) {
    if let Value::Array(items) = value {
        return items.into_iter().for_each(|item| collect(item, inherited, take));
    }
    let cut_short = |what: &str| Found::Flaw(format!("{what}; the file may be cut short"));
    let own = value["apiVersion"].as_str().zip(value["kind"].as_str());
    let Some((api_version, kind)) = own.or(inherited) else {
        if value["metadata"]["name"].is_string() {
            take(cut_short("an object has no apiVersion or kind"));
        } else if value["apiVersion"].is_string()
            && let Some(items) = value.get_mut("items")
        {
            // kubectl writes a List's kind last, so a file that is cut short has none.
            take(cut_short("a list has no kind"));
            collect(items.take(), None, take);
        } else if value["apiVersion"].is_string()
            && value.as_object().is_some_and(|it| it.len() == 1)
        {
            take(cut_short("it has nothing but an apiVersion"));
        }
        return;
    };
    let (api_version, kind) = (api_version.to_owned(), kind.to_owned());
    let (group, version) = split_api_version(&api_version);
    match kind.strip_suffix("List").filter(|_| value["metadata"].get("name").is_none()) {
        _ if group == crate::PROGRAM && kind == recording::KIND => take(Found::Recording(value)),
        _ if group == DISCOVERY => {}
        Some(item_kind) => {
            let item_type = (!item_kind.is_empty()).then_some((api_version.as_str(), item_kind));
            collect(value.get_mut("items").map(Value::take).unwrap_or_default(), item_type, take);
        }
        None if value.is_object() => {
            take(match Object::new(Kind::new(group, &kind), version, value, false) {
                Ok(object) => Found::Object(Arc::new(object.packed())),
                Err(cause) => Found::Flaw(format!("a {kind} was skipped: {cause}")),
            })
        }
        None => {}
    }
}
