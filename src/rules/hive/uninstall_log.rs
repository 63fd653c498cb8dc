//! What the uninstaller's log says about the cloud resources that it is deleting.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;

use crate::messages::{Class, Topic, has_words, shape};
use crate::text::duration::between;
use crate::text::log_line::pairs;

/// The uninstaller warns about a resource once it has failed for this long.
const PERSISTENT: Duration = Duration::from_secs(300);
/// It tries again every ten seconds, so a step that has not failed for this long has got through.
const SILENCE: Duration = Duration::from_secs(60);
/// The cloud has answered, and has refused. Hive's own guide gives up on such a resource.
const REFUSED: Class = Class::Lasting(Topic::Documented);

#[derive(Default)]
pub struct UninstallLog {
    /// These are the cluster's own resources whose last try failed.
    pub failures: BTreeMap<String, Failure>,
    /// These are the steps that have failed since it last got further, and that name no resource, such as a search.
    pub failed_steps: BTreeMap<String, Failure>,
    /// This is the error with which the uninstaller last stopped.
    pub fatal: Option<String>,
    /// This is when it last deleted a resource.
    pub last_removal: Option<Timestamp>,
    /// This is when it last made progress, or met another kind of error.
    pub last_change: Option<Timestamp>,
    /// The cluster was only lent these, so the uninstaller removes its tag and deletes nothing.
    pub lent: BTreeSet<String>,
    is_untagging: bool,
    /// These are the lines about a resource that are no errors, without their times.
    notes: BTreeSet<Fields>,
}

pub struct Failure {
    pub first: Option<Timestamp>,
    last: Option<Timestamp>,
    /// These are not the routine first failures.
    pub persists: bool,
    pub error: String,
    class: Class,
}

enum Line<'a> {
    /// The lines that follow are about lent resources if this is true, and else about the cluster's own.
    Search {
        is_for_lent: bool,
    },
    Lent(&'a str),
    Removed,
    Error {
        resource: Option<&'a str>,
        error: &'a str,
    },
    Fatal,
    /// The line is about a resource, and is no error.
    Note,
}

type Fields = BTreeMap<String, String>;

fn field<'a>(fields: &'a Fields, key: &str) -> &'a str {
    fields.get(key).map_or("", String::as_str)
}

impl<'a> Line<'a> {
    fn of(fields: &'a Fields) -> Option<Self> {
        let (level, message) = (field(fields, "level"), field(fields, "msg"));
        let starts = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
        // AWS names a resource in a field, and GCP in the message.
        let in_message = || Some(message.strip_prefix("failed to delete ")?.split_once(": ")?.0);
        let resource = Some(field(fields, "arn")).filter(|arn| !arn.is_empty()).or_else(in_message);
        // Progress is logged at the same level as errors. Only an error has a code or a chain of causes.
        let is_error = message.contains(": ") && resource.is_some()
            || Class::of(message) != Class::Unknown
            || ["warning", "error"].contains(&level) && resource.is_some();
        Some(match (level, resource) {
            ("fatal", _) => Self::Fatal,
            _ if starts(&["Search for and remove "]) => Self::Search { is_for_lent: true },
            _ if starts(&["search for "]) => Self::Search { is_for_lent: false },
            (_, Some(arn))
                if starts(&[
                    "Nothing to clean for shared",
                    "Removed tag",
                    "Failed to remove tag",
                ]) =>
            {
                Self::Lent(arn)
            }
            ("info", _) if starts(&["Deleted", "Released", "Terminated"]) => Self::Removed,
            _ if fields.contains_key("error") => {
                Self::Error { resource: None, error: field(fields, "error") }
            }
            _ if is_error => Self::Error { resource, error: message },
            _ if fields.keys().any(|key| !["time", "level", "msg"].contains(&key.as_str())) => {
                Self::Note
            }
            _ => return None,
        })
    }
}

/// The uninstaller itself deletes a resource's users, so "in use" is a refusal here.
fn class_of(error: &str) -> Class {
    let is_refusal = |status| {
        ["StatusCode", "Error"].iter().any(|word| has_words(&format!("*{word} {status}*"), error))
    };
    match Class::of(error) {
        Class::Lasting(_) | Class::Passing(Topic::InUse) => REFUSED,
        Class::Unknown if [400, 403, 409].into_iter().any(is_refusal) => REFUSED,
        class => class,
    }
}

impl UninstallLog {
    pub fn needs(line: &str) -> bool {
        Line::of(&pairs(line)).is_some()
    }

    pub fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut log = Self::default();
        lines.map(pairs).for_each(|fields| log.add(&fields));
        log.failures.retain(|resource, _| !log.lent.contains(resource));
        log
    }

    /// Returns `REFUSED` only if every error that still stands is a refusal.
    pub fn class(&self) -> Class {
        let classes =
            self.failures.values().chain(self.failed_steps.values()).map(|failure| failure.class);
        let gravest = classes.max_by_key(|class| (class.passing().is_some(), *class != REFUSED));
        gravest.unwrap_or(Class::Untold)
    }

    fn add(&mut self, fields: &Fields) {
        let (message, time) = (field(fields, "msg"), field(fields, "time").parse().ok());
        let is_over = |failure: &Failure| {
            failure.last.zip(time).is_some_and(|(last, now)| between(last, now) > SILENCE)
        };
        let line = Line::of(fields);
        if !matches!(line, Some(Line::Error { .. })) {
            self.failed_steps.retain(|_, failure| !is_over(failure));
        }
        match line {
            None => {}
            // A line that comes with every try is routine. A new one tells of progress.
            Some(Line::Note) => {
                let mut note = fields.clone();
                note.remove("time");
                if self.notes.insert(note) {
                    self.last_change = self.last_change.max(time);
                }
            }
            Some(Line::Search { is_for_lent }) => self.is_untagging = is_for_lent,
            Some(Line::Lent(resource)) => _ = self.lent.insert(resource.to_owned()),
            Some(Line::Fatal) => {
                self.fatal = Some(format!("{message}: {}", field(fields, "error")))
            }
            Some(Line::Removed) => {
                self.failures.retain(|name, _| {
                    name.rsplit(['/', ':']).next() != Some(field(fields, "id"))
                        && name != field(fields, "arn")
                        && message.strip_prefix("Deleted ") != Some(name)
                });
                self.failed_steps.clear();
                (self.fatal, self.last_change, self.last_removal) = (None, time, time);
            }
            Some(Line::Error { resource: Some(resource), .. }) if self.is_untagging => {
                self.lent.insert(resource.to_owned());
            }
            Some(Line::Error { resource, error }) => {
                let class = class_of(error);
                if class != REFUSED {
                    self.last_change = time;
                }
                let is_warning = ["warning", "error"].contains(&field(fields, "level"));
                let (failures, key) = match resource {
                    Some(resource) => (&mut self.failures, resource.to_owned()),
                    None => (&mut self.failed_steps, shape(message)),
                };
                let earlier = failures.remove(&key);
                if earlier
                    .as_ref()
                    .is_some_and(|earlier| Class::of(&earlier.error) != Class::of(error))
                {
                    self.last_change = time;
                }
                let is_overdue = is_warning && resource.is_some();
                failures.insert(key, Failure::after(earlier, error, class, time, is_overdue));
            }
        }
    }
}

impl Failure {
    /// `is_overdue` is true for the warning about a resource that has failed for five minutes.
    fn after(
        earlier: Option<Self>,
        error: &str,
        class: Class,
        time: Option<Timestamp>,
        is_overdue: bool,
    ) -> Self {
        let began =
            if is_overdue { time.and_then(|time| time.checked_sub(PERSISTENT).ok()) } else { time };
        let first = earlier.as_ref().map_or(began, |earlier| earlier.first);
        // A resource is routinely in use at first, but a denial that is repeated is no routine.
        let persists = is_overdue
            || earlier.is_some_and(|earlier| earlier.persists || Class::of(error).is_lasting())
            || first.zip(time).is_some_and(|(first, last)| between(first, last) >= PERSISTENT);
        Self { first, last: time, persists, error: error.to_owned(), class }
    }
}

#[test]
fn resources_that_were_deleted_since_are_left_out() {
    let lines = r#"time="2026-01-01T10:00:00Z" level=warning msg="in use arn=\"x\"" arn="arn:aws:ec2:r:1:subnet/subnet-1"
time="2026-01-01T10:00:00Z" level=debug msg="in use" arn="arn:aws:ec2:r:1:vpc/vpc-1"
time="2026-01-01T10:00:01Z" level=debug msg=Terminating arn="arn:aws:ec2:r:1:instance/i-1"
time="2026-01-01T10:00:02Z" level=warning msg="failed to delete disk otter-0: in use"
time="2026-01-01T10:00:03Z" level=info msg="Deleted disk otter-0"
time="2026-01-01T10:01:00Z" level=info msg=Deleted id=subnet-1 resourceType=subnet
cut short="\"#;
    let persistent = |log: UninstallLog| -> Vec<_> {
        log.failures.into_iter().map(|(name, failure)| (name, failure.persists)).collect()
    };
    let vpc = "arn:aws:ec2:r:1:vpc/vpc-1".to_owned();
    assert_eq!(persistent(UninstallLog::read(lines.lines())), [(vpc.clone(), false)]);
    let later = format!(r#"time="2026-01-01T10:05:00Z" level=debug msg="in use" arn="{vpc}""#);
    assert_eq!(persistent(UninstallLog::read(lines.lines().chain([&*later]))), [(vpc, true)]);
}
