//! The cloud resources that the uninstaller cannot delete.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::uninstall::CONTAINER;
use super::uninstall_log::UninstallLog;
use crate::messages::{Class, Message, Topic};
use crate::model::{LogQuery, Obj};
use crate::read::{Optional, Read, Reader};
use crate::text::duration::{between, brief};

const LOG_LINES: u32 = 2000;

pub struct Blocked {
    pub resources: Vec<String>,
    pub evidence: Vec<String>,
    /// These are the resources that are blocked or in use, each with its error.
    pub refusals: Vec<String>,
    /// This is the error with which the uninstaller last stopped.
    fatal: Option<String>,
    /// This is the error of a step that it repeats without getting any further.
    pub looping_on: Option<String>,
    pub last_removal: Option<Timestamp>,
    /// These are not the routine first failures.
    persists: bool,
    class: Class,
    /// This is the first of those failures, or the last progress or other error if that came later.
    since: Option<Timestamp>,
    is_log_unread: bool,
}

/// The part of the log that could not be read may show progress, or another error.
impl Optional for Blocked {
    fn after_failed_read(self) -> Self {
        Self { persists: false, is_log_unread: true, ..self }
    }
}

/// The proposal wrote strings, and its review agreed on objects.
#[derive(Deserialize)]
#[serde(untagged)]
enum Reported {
    Bare(String),
    Named { name: String },
}

impl Blocked {
    pub fn of(read: &Reader, deprovision: &Obj, pods: &[Obj]) -> Read<Self> {
        let reported: Vec<Reported> = read.view(deprovision, "/status/blockedResources")?;
        let reported =
            reported.into_iter().map(|(Reported::Bare(name) | Reported::Named { name })| name);
        let mut blocked = read.optional(|read| Self::new(log_of(read, pods), reported.collect()));
        if deprovision.field("/status/blockedResources/0").is_some() {
            let made = deprovision.meta.creation_timestamp;
            let age = made.map_or(Duration::ZERO, |made| between(made, read.now()));
            let next_try = format!(
                "This Hive waits 5m after a try, doubling up to 24h, so the next may be up to {} away",
                brief(backoff(age))
            );
            blocked.evidence.insert(0, next_try);
        }
        Ok(blocked)
    }

    /// `reported` are the resources in the status of a build that has the proposal.
    fn new(log: UninstallLog, mut reported: Vec<String>) -> Self {
        reported.retain(|name| !log.lent.contains(name));
        let class = log.class();
        let is_blocked = |name: &String| log.failures[name].persists || reported.contains(name);
        let unlogged = reported.iter().filter(|name| !log.failures.contains_key(*name));
        let failures = log.failures.iter().map(|(name, failure)| {
            let state = if is_blocked(name) && class.passing().is_none() {
                "Blocked"
            } else {
                "Not deleted yet"
            };
            format!("{state}: {name}: {}", failure.error)
        });
        let stopped = log.fatal.iter().map(|error| format!("The uninstaller stopped: {error}"));
        let blocked = log.failures.iter().filter(|(name, _)| is_blocked(name));
        let loops = log.failed_steps.values().filter(|failure| failure.persists);
        let lasting = blocked.clone().map(|(_, failure)| failure).chain(loops.clone());
        let began = lasting.clone().filter_map(|failure| failure.first).min();
        let refused = log.failures.iter().filter(|(name, failure)| {
            is_blocked(name) || Class::of(&failure.error) == Class::Passing(Topic::InUse)
        });
        let refused = refused.map(|(name, failure)| format!("{name} {}", failure.error));
        Self {
            refusals: unlogged.clone().cloned().chain(refused).collect(),
            evidence: stopped
                .chain(unlogged.clone().map(|name| format!("Blocked: {name}")))
                .chain(failures)
                .collect(),
            resources: unlogged.chain(log.failures.keys()).cloned().collect(),
            looping_on: loops
                .max_by_key(|failure| Class::of(&failure.error).is_lasting())
                .map(|failure| failure.error.clone()),
            last_removal: log.last_removal,
            persists: lasting.count() > 0 || !reported.is_empty(),
            since: began.and(began.max(log.last_change)),
            fatal: log.fatal,
            class,
            is_log_unread: false,
        }
    }

    pub fn report(&self) -> Option<Message> {
        let resources = crate::text::count(self.resources.len(), "resource");
        let line = match self.resources.is_empty() {
            true => "The uninstaller tries again every few seconds, and gets no further".to_owned(),
            false => format!("The uninstaller cannot delete {resources}"),
        };
        let report = Message::seen_now(line, self.since);
        self.persists.then(|| report.classed_as(self.class))
    }

    /// Returns the error that it repeats, if new credentials could end that.
    pub fn denial(&self) -> Option<&str> {
        let mut errors = self.looping_on.iter().chain(&self.refusals);
        errors.find(|error| Class::of(error).is_lasting()).map(String::as_str)
    }

    /// A crash counts by the error that the uninstaller stopped with, in its log or its Pod's status.
    pub fn class_of_crash(&self, crash: &str) -> Class {
        match Class::of(self.fatal.as_deref().unwrap_or(crash)) {
            _ if self.is_log_unread => Class::Untold,
            Class::Unknown if self.fatal.is_none() => Class::Untold,
            class => class,
        }
    }
}

fn log_of(read: &Reader, pods: &[Obj]) -> UninstallLog {
    let Some(pod) = pods.first().filter(|pod| pod.field("/spec/nodeName").is_some()) else {
        return UninstallLog::default();
    };
    let has_restarted =
        pod.parse("/status/containerStatuses/0/restartCount").is_ok_and(|count: u64| count > 0);
    let tail = |previous| {
        let (pod, container) = (pod.id.clone(), CONTAINER.to_owned());
        read.log(&LogQuery { pod, container, previous, lines: LOG_LINES })
    };
    let logs = [has_restarted.then(|| tail(true)), Some(tail(false))];
    let lines =
        logs.iter().flatten().flatten().flat_map(|log| log.last(usize::MAX, UninstallLog::needs));
    UninstallLog::read(lines)
}

/// The wait that has been reached after this long, with tries of five minutes between the waits.
fn backoff(age: Duration) -> Duration {
    const TRY: Duration = Duration::from_secs(300);
    const LONGEST: Duration = Duration::from_secs(24 * 3600);
    let (mut wait, mut end) = (TRY, TRY * 2);
    while end < age && wait < LONGEST {
        wait = (wait * 2).min(LONGEST);
        end += TRY + wait;
    }
    wait
}

#[test]
fn the_backoff_doubles_up_to_a_day() {
    let minutes =
        [0, 11, 26, 100_000].map(|age| backoff(Duration::from_secs(age * 60)).as_secs() / 60);
    assert_eq!(minutes, [5, 10, 20, 1440]);
}
