//! The one classifier of messages. Its patterns are in errors.yaml.

use std::sync::{LazyLock, OnceLock};

use indexmap::IndexMap;
use regex::bytes::{Regex, RegexSet};
use serde::Deserialize;

use super::words::without_names;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Passing(Topic),
    /// Only this class can justify a write.
    Lasting(Topic),
    /// Nothing shows whether it will pass, so it proves nothing.
    Unknown,
    /// The message says that an attempt failed, and is the same whatever the error was.
    Untold,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// Someone else wrote to the object just before its finalizer was to come off.
    Conflict,
    WebhookDown,
    Throttled,
    TimedOut,
    Unreachable,
    Unavailable,
    InProgress,
    InUse,
    DeniedByWebhook,
    Rbac,
    NamespaceTerminating,
    Credentials,
    Protection,
    Permission,
    /// An object or a type in the cluster is missing.
    Missing,
    /// A Job of the cleanup, such as a Helm hook, has run and failed.
    FailedJob,
    NotEmpty,
    Paused,
    /// Something outside the cluster is not found.
    NotFound,
    /// The project or a rule file names this very state as a reason to give up.
    #[serde(skip)]
    Documented,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Duration {
    Passing,
    Lasting,
    Unknown,
}

/// Each pattern has its example.
type Patterns = IndexMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub topic: Topic,
    class: Duration,
    /// This reads well after "it cannot delete:".
    pub because: Option<String>,
    pub headline: Option<String>,
    pub fix: Option<String>,
    patterns: Patterns,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Wording {
    Error,
    Wait,
    OnlyWaits,
    Routine,
    Deleting,
    /// A program says this only because it is stopping already.
    Stopping,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    errors: Vec<Entry>,
    wording: IndexMap<Wording, Patterns>,
}

pub struct Pattern {
    pub entry: &'static Entry,
    source: String,
    /// Only a pattern with named groups needs this.
    compiled: OnceLock<Regex>,
}

const TESTED: &str = "errors.yaml is fixed, and a test runs each of its patterns";

static TABLE: LazyLock<Table> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("errors.yaml")).expect(TESTED));

/// Patterns match ASCII only, which compiles much faster.
static PATTERNS: LazyLock<(RegexSet, Vec<Pattern>)> = LazyLock::new(|| {
    let of_entry = |entry: &'static Entry| {
        entry.patterns.keys().map(move |written| Pattern::new(entry, written))
    };
    let patterns = Vec::from_iter(TABLE.errors.iter().flat_map(of_entry));
    (RegexSet::new(patterns.iter().map(|pattern| &pattern.source)).expect(TESTED), patterns)
});

static WORDINGS: LazyLock<IndexMap<Wording, Regex>> = LazyLock::new(|| {
    let any = |patterns: &Patterns| Vec::from_iter(patterns.keys().map(String::as_str)).join("|");
    let compiled = |patterns| Regex::new(&format!("(?i-u){}", any(patterns))).expect(TESTED);
    TABLE.wording.iter().map(|(wording, patterns)| (*wording, compiled(patterns))).collect()
});

impl Wording {
    pub fn is_in(self, text: &str) -> bool {
        WORDINGS[&self].is_match(text.as_bytes())
    }
}

/// A log may quote an error whose own quotes are then escaped.
fn unescaped(text: &str) -> String {
    text.replace("\\\"", "\"")
}

impl Pattern {
    fn new(entry: &'static Entry, written: &str) -> Self {
        let case = if written.contains(char::is_uppercase) { "" } else { "i" };
        let is_whole = entry.class == Duration::Lasting && !written.contains("(?<");
        let (before, after) = if is_whole { ("(?:^| )", "(?: |$)") } else { ("", "") };
        Self {
            entry,
            source: format!("(?s{case}-u){before}(?:{written}){after}"),
            compiled: OnceLock::new(),
        }
    }

    pub fn of(text: &str) -> Option<&'static Self> {
        Self::all_in(text).min().map(|place| &PATTERNS.1[place])
    }

    fn all_in(text: &str) -> impl Iterator<Item = usize> {
        let (set, patterns) = &*PATTERNS;
        let matches = |text: String, needs_names| {
            let found = set.matches(text.as_bytes()).into_iter();
            found.filter(move |place| patterns[*place].source.contains("(?<") == needs_names)
        };
        matches(unescaped(text), true).chain(matches(without_names(text), false))
    }

    pub fn class(&self) -> Class {
        match self.entry.class {
            Duration::Passing => Class::Passing(self.entry.topic),
            Duration::Lasting => Class::Lasting(self.entry.topic),
            Duration::Unknown => Class::Unknown,
        }
    }

    /// Returns what each named group matches in the text.
    pub fn names_in(&self, text: &str) -> IndexMap<&str, String> {
        let (regex, text) = (
            self.compiled.get_or_init(|| Regex::new(&self.source).expect(TESTED)),
            unescaped(text),
        );
        let Some(found) = regex.captures(text.as_bytes()) else { return IndexMap::new() };
        let value =
            |name| Some((name, String::from_utf8_lossy(found.name(name)?.as_bytes()).into_owned()));
        regex.capture_names().flatten().filter_map(value).collect()
    }
}

impl Class {
    pub fn of(error: &str) -> Self {
        Pattern::of(error).map_or(Self::Unknown, Pattern::class)
    }

    pub fn passing(self) -> Option<Topic> {
        match self {
            Self::Passing(topic) => Some(topic),
            _ => None,
        }
    }

    pub fn is_lasting(self) -> bool {
        matches!(self, Self::Lasting(_))
    }
}

impl Topic {
    /// The controller needs only time, so this is no failure to report.
    pub fn is_progress(self) -> bool {
        matches!(self, Self::Throttled | Self::InProgress | Self::Conflict)
    }

    /// This is an error, even where its words or its level do not say so.
    pub fn is_failure(self) -> bool {
        !self.is_progress()
            && !matches!(
                self,
                Self::InUse | Self::NotEmpty | Self::Paused | Self::NotFound | Self::TimedOut
            )
    }

    /// Says why an error that passes justifies no write.
    pub fn why_it_passes(self) -> &'static str {
        match self {
            Self::Throttled => "throttling passes by itself",
            Self::TimedOut => "a timeout shows only that it is slow",
            Self::InProgress => "an operation is still in progress",
            Self::InUse => "what still uses it may go by itself",
            _ => "a server's error is tried again",
        }
    }
}

#[test]
fn each_example_matches_its_pattern_and_no_earlier_entry() {
    let examples = TABLE.errors.iter().flat_map(|entry| entry.patterns.values());
    for (place, (pattern, example)) in PATTERNS.1.iter().zip(examples).enumerate() {
        assert!(
            Pattern::all_in(example).any(|found| found == place),
            "{} misses: {example}",
            pattern.source
        );
        let first = Pattern::of(example).unwrap();
        assert!(std::ptr::eq(first.entry, pattern.entry), "{} takes: {example}", first.source);
    }
    for (pattern, example) in TABLE.wording.values().flatten() {
        assert!(
            Regex::new(&format!("(?i-u){pattern}")).unwrap().is_match(example.as_bytes()),
            "{pattern}"
        );
    }
}

#[test]
fn a_name_changes_no_class_and_a_sign_that_it_passes_wins() {
    use Class::{Lasting, Passing, Unknown};
    for (error, class) in [
        ("WebIdentityErr: caused by ServiceUnavailable", Passing(Topic::Unavailable)),
        ("AttemptDeadlineExceeded", Passing(Topic::TimedOut)),
        ("StatusCode: 403, RequestID: 9b-429-503c, AccessDenied", Lasting(Topic::Permission)),
        ("Client.UnauthorizedOperation for session-timeout-1h", Lasting(Topic::Permission)),
        ("AccessDenied: arn:aws:s3:::timeout", Lasting(Topic::Permission)),
        (r#"secrets "throttle" not found"#, Lasting(Topic::Missing)),
        (r#"Secret \"keys\" not found"#, Lasting(Topic::Missing)),
        (r#"err="permission denied""#, Lasting(Topic::Permission)),
        ("409: ScopeLocked. Remove the lock and try again.", Lasting(Topic::Protection)),
        ("OperationNotPermitted: You may not manage 'ela-attach' attachments.", Unknown),
        ("cannot delete bucket access-denied-logs", Unknown),
        ("cannot delete logs/AccessDenied", Unknown),
        ("cannot delete accessdenied", Unknown),
        ("cannot delete alert \"permission denied alerts\": it is frozen", Unknown),
        ("AADSTS90033: A transient error has occurred.", Unknown),
        ("AuthFailure: You do not have permission to access the specified resource.", Unknown),
        ("the gremlins are at lunch", Unknown),
    ] {
        assert_eq!(Class::of(error), class, "{error}");
    }
}
