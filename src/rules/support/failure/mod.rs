//! Tells a failure from a wait, and from an error that is over. Every rule that acts on a failure asks here.

mod wait;

use std::time::Duration;

use jiff::Timestamp;

pub use wait::Wait;

use super::evidence::{self, Progress, Warning};
use super::liveness::Liveness;
use crate::diagnosis::{Hold, Premise, PremiseKind, Proof, Withheld};
use crate::model::{Condition, Filter, Object};
use crate::read::{Read, Reader};
use crate::text::duration::between;

/// An Event that repeats is rate-limited to one in five minutes.
const MIN_SILENCE: Duration = Duration::from_secs(6 * 60);
/// A controller's backoff stops growing at under 17 minutes.
const MAX_SILENCE: Duration = Duration::from_secs(20 * 60);

/// An error, as a controller reported it.
#[derive(Clone)]
pub struct Report {
    /// As evidence.
    pub line: String,
    wait: Option<Wait>,
    first: Option<Timestamp>,
    last: Option<Timestamp>,
    sort: Sort,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// It stays until its controller changes it, so it may be about an earlier time.
    Condition,
    /// It stays after the error has ended.
    Event,
    /// It is known to hold now, whenever it began.
    Ongoing,
}

impl Report {
    pub fn of_condition(object: &Object, condition: &Condition) -> Self {
        let Condition { reason, message, last_transition_time: first, .. } = condition;
        // A deletion raises the generation, so this shows that the controller has seen it.
        let is_observed = condition.observed_generation.is_some()
            && object.meta.generation.is_some()
            && condition.observed_generation >= object.meta.generation;
        Self {
            line: evidence::describe(object, condition),
            wait: Wait::in_words(&format!("{reason}: {message}")),
            first: *first,
            last: first.or(object.status_written()),
            sort: if is_observed { Sort::Ongoing } else { Sort::Condition },
        }
    }

    /// It is dated by kopf's record of when the handler started, or else by the server.
    pub fn of_annotation(object: &Object, key: &str) -> Option<Self> {
        let value = object.annotation(key)?;
        let progress = Progress::parse(value);
        let message = progress.as_ref().map_or(value, |it| &it.message);
        let first = progress.as_ref().and_then(Progress::since).or(object.annotated_since(key));
        let line = format!("{} annotation {key}: {message}", object.id.kind);
        Some(Self {
            line,
            wait: Wait::in_words(message),
            first,
            last: first,
            sort: Sort::Condition,
        })
    }

    /// For a state that is seen now, such as a container that crashes.
    pub fn seen_now(line: String, since: Option<Timestamp>) -> Self {
        Self { line, wait: None, first: since, last: None, sort: Sort::Ongoing }
    }

    pub fn last_at(self, last: Option<Timestamp>) -> Self {
        Self { last, ..self }
    }

    /// For a condition that its controller keeps up to date, during a deletion too.
    pub fn ongoing(self) -> Self {
        Self { sort: Sort::Ongoing, ..self }
    }

    pub fn is_wait(&self) -> bool {
        self.wait.is_some()
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.first
    }

    /// The Warning Events about `object` that pass `keep`.
    pub fn of_warnings(
        read: &Reader,
        object: &Object,
        keep: impl Fn(&Warning) -> bool,
    ) -> Vec<Self> {
        let warnings = evidence::warnings(read, object).unwrap_or_default();
        let report = |warning: &Warning| Self {
            line: warning.describe(object),
            wait: Wait::in_words(&format!("{}: {}", warning.reason, warning.message)),
            first: warning.first_seen,
            last: warning.last_seen.or(warning.first_seen),
            sort: Sort::Event,
        };
        warnings.iter().filter(|warning| keep(warning)).map(report).collect()
    }
}

pub enum Judgement {
    NoReport,
    /// Every report is from before the deletion, has stopped, or was followed by a success.
    Over,
    Waiting(Wait, Vec<String>),
    Failing(Failure),
}

pub struct Failure {
    /// The conditions, then the newest Event.
    pub lines: Vec<String>,
    premise: Premise,
    last: Option<Timestamp>,
}

/// Proof that a controller runs, and keeps failing at this deletion.
pub struct Failing(Premise);

impl Proof for Failing {
    fn premise(self) -> Premise {
        self.0
    }
}

impl Failure {
    /// `None` while the controller has yet to try with what was `changed`, such as its credentials.
    pub fn despite(self, changed: Option<Timestamp>, now: Timestamp) -> Option<Self> {
        let is_untried = changed
            .zip(self.last)
            .is_some_and(|(it, last)| it > last && between(it, now) < MAX_SILENCE);
        (!is_untried).then(|| Self { premise: self.premise.not_before(changed), ..self })
    }

    pub fn proof(&self, controller: &Liveness) -> Result<Failing, Withheld> {
        controller.running(self.premise.clone()).map(|running| Failing(running.premise()))
    }
}

impl Judgement {
    pub fn failure(self) -> Option<Failure> {
        match self {
            Self::Failing(failure) => Some(failure),
            _ => None,
        }
    }

    /// Why an error that the reader can see justifies nothing.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Over => Some(
                "There is no remedy: the error is from before the deletion, or has stopped"
                    .to_owned(),
            ),
            Self::Waiting(wait, _) => Some(format!("There is no remedy: {}", wait.meaning())),
            Self::NoReport | Self::Failing(_) => None,
        }
    }
}

/// `reports` are about the cleanup that `hold` stands for on `object`.
pub fn judge(read: &Reader, object: &Object, hold: &Hold, mut reports: Vec<Report>) -> Judgement {
    if reports.is_empty() {
        return Judgement::NoReport;
    }
    let deleted = object.deleting_since();
    reports.retain(|report| match (report.sort, report.last) {
        (Sort::Ongoing, _) => true,
        (_, Some(last)) => deleted.is_some_and(|deleted| last >= deleted),
        (sort, None) => deleted.is_some() && sort == Sort::Condition,
    });
    if have_events_stopped(read, object, &reports) {
        reports.retain(|report| report.sort != Sort::Event);
    }
    let is_in_use = reports.iter().any(|report| report.wait == Some(Wait::InUse));
    if is_in_use && !has_users_deleting(read, object, hold).unwrap_or(true) {
        reports.iter_mut().for_each(|it| it.wait = it.wait.filter(|wait| *wait != Wait::InUse));
    }
    let (events, conditions): (Vec<_>, Vec<_>) =
        reports.iter().partition(|it| it.sort == Sort::Event);
    let newest = events.into_iter().max_by_key(|event| (event.last, event.wait.is_some()));
    let lines: Vec<_> = conditions.iter().chain(&newest).map(|it| it.line.clone()).collect();
    let is_superseded = |event: &&Report| conditions.iter().any(|it| it.first > event.last);
    let latest = conditions.iter().copied().chain(newest.filter(|it| !is_superseded(it)));
    if let Some(wait) = latest.into_iter().find_map(|report| report.wait) {
        return Judgement::Waiting(wait, lines);
    }
    if lines.is_empty() {
        return Judgement::Over;
    }
    let began = reports.iter().filter(|it| it.wait.is_none()).filter_map(|it| it.first).min();
    let last_wait = reports.iter().filter(|it| it.wait.is_some()).filter_map(|it| it.last).max();
    let premise = Premise::new(PremiseKind::Failure, "the cleanup has been failing", began);
    // An edit may be the fix.
    let premise =
        premise.not_before(deleted).not_before(last_wait).not_before(object.spec_written());
    let last = reports.iter().filter_map(|report| report.last).max();
    Judgement::Failing(Failure { lines, premise, last })
}

fn have_events_stopped(read: &Reader, object: &Object, reports: &[Report]) -> bool {
    let events = || reports.iter().filter(|report| report.sort == Sort::Event);
    let Some(last) = events().filter_map(|event| event.last).max() else { return false };
    // With a backoff that doubles, the next try comes within the time that all earlier ones took.
    let first = events().filter_map(|event| event.first).min().max(object.deleting_since());
    let allowed = between(first.unwrap_or(last), last).clamp(MIN_SILENCE, MAX_SILENCE);
    between(last, read.now()) > allowed || evidence::has_succeeded_since(object, Some(last))
}

/// Whether the same controller is deleting anything else that is not in use itself.
fn has_users_deleting(read: &Reader, object: &Object, hold: &Hold) -> Read<bool> {
    // A cloud's services have groups of their own, as ec2.aws.example.com has.
    let group = &*object.id.kind.group;
    let family =
        group.split_once('.').map(|(_, rest)| rest).filter(|it| it.contains('.')).unwrap_or(group);
    let key = format!("deleting under {hold:?} in {family} and {}", object.namespace());
    *read.shared(&key, |read| {
        let types = read.types().listable().filter(|it| it.kind.group.ends_with(family));
        let listed: Vec<_> = types
            .map(|resource| {
                let query =
                    resource.kind.within(if resource.namespaced { object.namespace() } else { "" });
                read.list(&query.filtered(Filter::Deleting(None)), |it| {
                    it.has_finalizer(hold.key())
                })
            })
            .collect();
        let is_in_use = |other: &Object| {
            let conditions =
                other.conditions().into_iter().map(|it| Report::of_condition(other, &it));
            let events = Report::of_warnings(read, other, |_| true);
            conditions.chain(events).any(|report| report.wait == Some(Wait::InUse))
        };
        let siblings = listed.into_iter().collect::<Read<Vec<_>>>()?.concat();
        Ok(siblings.iter().any(|other| !is_in_use(other)))
    })
}
