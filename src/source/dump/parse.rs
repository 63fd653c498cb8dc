//! Finds the objects in one saved file, whatever its extension says.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, MergeKeyPolicy};

use super::found::{self, Found};
use super::layout::Layout;
use super::limits::{KEPT_BYTES, OBJECTS, PARSED_BYTES};
use super::skim::{self, Head, Part, Place, Unsplit};
use crate::model::drop_nulls;
use crate::text;
use crate::text::paste::{Doubt, Dropped, Paste};

const REDACTED: &str = "***HIDDEN***";
/// This many of a file's error lines are quoted.
const MAX_ERRORS: usize = 20;

/// To Go, a hash such as `5e12345` is too large for a number, so kubectl prints that text bare.
static HUGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?mR)([:-] )([0-9]+[eE][0-9]{3,})$")
        .expect("the pattern is fixed and covered by tests")
});

static REDACTED_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?mR)^([ -]*\S*?)\*{3}HIDDEN\*{3}(\S*:(?: |$))")
        .expect("the pattern is fixed and covered by tests")
});

static DELETION_TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"deletionTimestamp"?: *["']?[0-9]"#)
        .expect("the pattern is fixed and covered by tests")
});

pub struct SavedFile {
    pub name: String,
    pub text: String,
    pub layout: Layout,
    /// These are the errors that kubectl printed among the objects. `text` no longer has them.
    pub errors: Vec<String>,
    /// If it was pasted, these are about the lines around its data. `text` no longer has those either.
    doubts: Vec<Doubt>,
}

impl SavedFile {
    pub fn new(name: String, text: String, layout: Layout) -> Self {
        let Some(Paste { data, doubts }) = text::data_in(&text) else {
            return Self::clean(name, text, layout);
        };
        let mut lines = text::errors_in(&text).into_iter();
        let mut errors = Vec::from_iter(lines.by_ref().take(MAX_ERRORS));
        match lines.count() {
            0 => {}
            more => errors.push(format!("it holds {} too", text::count(more, "later error"))),
        }
        Self { name, text: data, layout, errors, doubts }
    }

    /// The text is known to hold only data.
    pub fn clean(name: String, text: String, layout: Layout) -> Self {
        Self { name, text, layout, errors: Vec::new(), doubts: Vec::new() }
    }

    /// Says why the lines that were dropped from a paste may stand for objects that it lacks.
    ///
    /// Most are harmless beside an object that is deleting, and count only against an all-clear.
    /// No line is quoted, since it may hold a secret.
    pub fn unsettled_doubts(&self, found: &[Found]) -> Vec<String> {
        let deleting = found.iter().filter_map(|found| match found {
            Found::Object(object) if object.is_deleting() => Some(object.name()),
            _ => None,
        });
        let deleting = HashSet::<&str>::from_iter(deleting);
        let is_quiet =
            deleting.is_empty() && !found.iter().any(|it| matches!(it, Found::Recording(_)));
        let cause = |Doubt { line, about }: &Doubt| {
            let problem = match about {
                Dropped::Failure => "is what a command printed in place of objects",
                Dropped::Deletion(words) if !words.iter().any(|it| deleting.contains(&**it)) => {
                    "shows that something is deleting, which is not saved as an object"
                }
                Dropped::Silence if is_quiet && self.errors.is_empty() => {
                    "is a command that printed nothing"
                }
                Dropped::Output if is_quiet => {
                    "is output that holds no object, and may be an error"
                }
                Dropped::Mention if is_quiet => "speaks of a deletion, and no object shows one",
                _ => return None,
            };
            Some(format!("line {line} {problem}"))
        };
        self.doubts.iter().filter_map(cause).take(MAX_ERRORS).collect()
    }

    /// Names the first line that YAML took for a field, and that no object or list has.
    pub fn stray_line(&self, found: &[Found]) -> Option<String> {
        let key = found.iter().find_map(|found| match found {
            Found::StrayKey(key) => Some(key),
            _ => None,
        })?;
        let has_the_key =
            |line: &str| line.strip_prefix(key).is_some_and(|it| it.trim_start().starts_with(':'));
        let place = self.text.lines().position(has_the_key);
        let line = place.map_or("a line".to_owned(), |index| format!("line {}", index + 1));
        Some(format!("{line} is no part of an object, and may be a command's error"))
    }

    /// Returns the lines on which a command printed something else than the objects that it was asked for.
    pub fn failures(&self) -> impl Iterator<Item = usize> {
        self.doubts.iter().filter(|it| it.about == Dropped::Failure).map(|it| it.line)
    }

    /// `Err` if the file as a whole cannot be read.
    pub fn parse_whole(&self) -> Result<Vec<Found>, String> {
        self.check_format()?;
        self.parse(0..self.text.len(), Place::Document)
    }

    /// The same, where only what is deleting or not understood by the skimmer is parsed now.
    pub fn skim(&self) -> Result<Vec<Found>, String> {
        self.check_format()?;
        let read = |Part { range, place, head }| match head {
            Some(head) => Ok(vec![Found::Skimmed(head, range)]),
            None => self.parse(range.clone(), place).map(|found| shelve(found, range)),
        };
        let parts = match skim::parts(&self.text, self.layout.implied_type) {
            Ok(parts) => parts,
            Err(Unsplit::Odd) => return self.parse_whole(),
            Err(Unsplit::TooMany) => {
                return Err(format!("it holds over {OBJECTS} objects, so split it by namespace"));
            }
        };
        // What is deleting stays in memory, so too much of it is refused before any is parsed.
        let unskimmed = parts.iter().filter(|it| it.head.is_none());
        let deleting = (unskimmed.map(|it| &self.text[it.range.clone()]))
            .filter(|text| DELETION_TIME.is_match(text));
        if self.text.len() > KEPT_BYTES && deleting.map(str::len).sum::<usize>() > KEPT_BYTES {
            let limit = KEPT_BYTES >> 20;
            return Err(format!("over {limit} MiB of it is deleting, so split it by namespace"));
        }
        match parts.into_par_iter().map(read).collect::<Result<Vec<_>, _>>() {
            Ok(found) => Ok(found.into_iter().flatten().collect()),
            Err(cause) if self.text.len() > PARSED_BYTES => Err(cause),
            // A part that cannot be parsed by itself may have been cut off in the wrong place.
            Err(_) => self.parse_whole(),
        }
    }

    fn check_format(&self) -> Result<(), String> {
        let text = self.text.trim_start();
        let problem = if ["NAME ", "NAMESPACE "].iter().any(|word| text.starts_with(word)) {
            "it is a table, which lacks the finalizers"
        } else if text.starts_with("Name: ") {
            "it is what `describe` prints, which cannot be parsed"
        } else if memchr::memchr(0, text.as_bytes()).is_some() {
            "a part of it is not text"
        } else {
            return Ok(());
        };
        Err(problem.to_owned())
    }

    pub fn parse(&self, range: Range<usize>, place: Place) -> Result<Vec<Found>, String> {
        let text = &self.text[range.clone()];
        let line_in_file = |line: u64| line + self.text[..range.start].matches('\n').count() as u64;
        // A recording was in this program's memory when it was written.
        let is_a_recording = || text[..text.floor_char_boundary(256)].contains(crate::API_VERSION);
        if text.len() > PARSED_BYTES && !is_a_recording() {
            let may_hold_objects = ["apiVersion", "metadata"].iter().any(|key| text.contains(key));
            return match may_hold_objects {
                true => Err(too_large_to_parse()),
                false => Ok(vec![Found::Other]),
            };
        }
        let mut found = Vec::new();
        for mut document in documents(text, &line_in_file)? {
            drop_nulls(&mut document);
            self.layout.mend(&mut document);
            match place {
                Place::Item(inherited) => found::collect(document, inherited, &mut found),
                Place::Document if self.layout.admits(&document) => {
                    found::collect(document, self.layout.implied_type, &mut found)
                }
                Place::Document => found.push(Found::other_than_an_object(&document)),
            }
        }
        Ok(found)
    }
}

fn too_large_to_parse() -> String {
    format!(
        "over {} MiB of it cannot be split into objects, so it may be cut short or edited",
        PARSED_BYTES >> 20
    )
}

/// An object that is not deleting is forgotten again, so that memory does not grow with odd YAML.
fn shelve(found: Vec<Found>, range: Range<usize>) -> Vec<Found> {
    match &found[..] {
        [Found::Object(object)] if !object.is_deleting() => {
            vec![Found::Skimmed(Head::of(object), range)]
        }
        _ => found,
    }
}

/// For a file among others whose extension says nothing. Audit logs look much alike.
pub fn looks_like_objects(head: &[u8]) -> bool {
    let text = text::saved(head);
    let is_json = text.trim_start().starts_with(['{', '[']);
    let is_telling = |line: &str| {
        let line = line.trim_start_matches("- ");
        ["apiVersion:", "kind:", "items:", "metadata:"].iter().any(|key| line.starts_with(key))
    };
    let has_json_keys = text.contains("\"apiVersion\"") || text.contains("\"deletionTimestamp\"");
    match text.lines().any(|line| line == "{") || is_json {
        true if has_json_keys => !text.contains("\"auditID\""),
        _ => text.trim_start_matches([' ', '-', '\r', '\n']).lines().any(is_telling),
    }
}

/// A log may quote objects, so a file that is named like one must begin with an object.
pub fn begins_like_objects(head: &[u8]) -> bool {
    let begins_so = |text: &str| {
        let first = text.trim_start_matches([' ', '-', '{', '[', '"', '\r', '\n']);
        ["apiVersion", "kind", "items"].iter().any(|key| first.starts_with(key))
    };
    let text = text::decode(head);
    (text.contains("metadata") || text.contains("items"))
        && begins_so(&text::saved(head))
        && looks_like_objects(head)
}

/// A `Value` keeps only the last of two equal keys, which here would drop an object.
#[derive(Deserialize)]
#[expect(dead_code, reason = "serde refuses a field that repeats")]
struct UniqueKeys {
    metadata: Option<IgnoredAny>,
    items: Option<Vec<UniqueKeys>>,
}

fn repeated_key(json: &str) -> Option<serde_json::Error> {
    let error = match json.trim_start().starts_with('[') {
        true => serde_json::from_str::<Vec<UniqueKeys>>(json).err(),
        false => {
            serde_json::Deserializer::from_str(json).into_iter::<UniqueKeys>().find_map(Result::err)
        }
    };
    error.filter(|error| error.to_string().starts_with("duplicate field"))
}

/// Parsers' messages quote the input, which may be a Secret, so only the position is passed on.
fn documents(text: &str, line_in_file: &dyn Fn(u64) -> u64) -> Result<Vec<Value>, String> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml_documents(text, line_in_file);
    }
    if let Some(error) = repeated_key(text) {
        return Err(format!("a key repeats at line {}", line_in_file(error.line() as u64)));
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
    let mut number = 0;
    let distinct = |key: &Captures| {
        number += 1;
        format!("{}HIDDEN-{number}{}", &key[1], &key[2])
    };
    let text = match text.contains(REDACTED) {
        true => &*REDACTED_KEY.replace_all(text, distinct).replace(REDACTED, "HIDDEN"),
        false => text,
    };
    let quoted = |found: &Captures| match found[2].parse::<f64>().is_ok_and(f64::is_infinite) {
        true => format!("{}\"{}\"", &found[1], &found[2]),
        false => found[0].to_owned(),
    };
    let text = &*HUGE_NUMBER.replace_all(text, quoted);
    // The default budget is for configuration files. Aliases may make a file several times its size.
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::Error,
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
