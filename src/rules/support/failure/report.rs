//! One error, as a controller reported it in a condition, an annotation, an Event or its log.

use jiff::Timestamp;

use super::class::{Class, Problem};
use crate::model::{Condition, Object};
use crate::read::Reader;
use crate::rules::support::evidence::{self, Progress, Warning};

#[derive(Clone)]
pub struct Report {
    /// This is the error with where it stands, as a line of evidence.
    pub line: String,
    /// These are the controller's own words, with the reason that it gave.
    pub error: String,
    pub class: Class,
    pub(super) first: Option<Timestamp>,
    pub(super) last: Option<Timestamp>,
    pub(super) source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// A condition stays until its controller changes it, so it may be about an earlier attempt.
    Condition,
    /// An Event stays after the error has ended.
    Event,
    /// So does a line of the log.
    Log,
    /// The state is known to hold now, whenever it began.
    State,
}

impl Report {
    pub(super) fn new(
        line: String,
        error: String,
        source: Source,
        time: Option<Timestamp>,
    ) -> Self {
        Self { line, class: Class::of(&error), error, first: time, last: time, source }
    }

    pub fn of_condition(object: &Object, condition: &Condition) -> Self {
        let Condition { reason, message, last_transition_time: first, .. } = condition;
        // A deletion raises the generation, so this shows that the controller has seen it.
        let is_observed = object.meta.generation.is_some()
            && condition.observed_generation >= object.meta.generation;
        let seen = object.deleting_since().filter(|_| is_observed);
        let (line, error) = (evidence::describe(object, condition), format!("{reason}: {message}"));
        let report = Self::new(line, error, Source::Condition, *first);
        report.last_at(first.or(object.status_written()).max(seen))
    }

    /// The report is dated by kopf's record of when the handler started, or else by the server.
    pub fn of_annotation(object: &Object, key: &str) -> Option<Self> {
        let value = object.annotation(key)?;
        let progress = Progress::parse(value);
        let message = progress.as_ref().map_or(value, |progress| &progress.message);
        let first = progress.as_ref().and_then(Progress::since).or(object.annotated_since(key));
        let line = format!("{} annotation {key}: {message}", object.id.kind);
        Some(Self::new(line, message.to_owned(), Source::Condition, first))
    }

    pub fn of_warning(object: &Object, warning: &Warning) -> Self {
        let error = format!("{}: {}", warning.reason, warning.message);
        let report = Self::new(warning.describe(object), error, Source::Event, warning.first_seen);
        report.last_at(warning.last_seen.or(warning.first_seen))
    }

    /// Returns the Warning Events about `object` that pass `keep`.
    pub fn of_warnings(
        read: &Reader,
        object: &Object,
        keep: impl Fn(&Warning) -> bool,
    ) -> Vec<Self> {
        let warnings = evidence::warnings(read, object).unwrap_or_default();
        let kept = warnings.iter().filter(|warning| keep(warning));
        kept.map(|warning| Self::of_warning(object, warning)).collect()
    }

    /// This is for a state that the rule sees for itself and knows not to pass, such as a missing Secret.
    pub fn seen_now(line: String, since: Option<Timestamp>) -> Self {
        let class = Class::Lasting(Problem::Documented);
        Self { error: line.clone(), line, class, first: since, last: None, source: Source::State }
    }

    pub fn last_at(self, last: Option<Timestamp>) -> Self {
        Self { last, ..self }
    }

    /// This is for a condition that its controller keeps up to date, during a deletion too.
    pub fn ongoing(self) -> Self {
        Self { source: Source::State, ..self }
    }

    pub fn classed_as(self, class: Class) -> Self {
        Self { class, ..self }
    }

    /// The project names this report as a reason to give up, so it counts unless its error passes.
    pub fn documented(self) -> Self {
        match self.class {
            Class::Unknown | Class::Untold => self.classed_as(Class::Lasting(Problem::Documented)),
            _ => self,
        }
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.first
    }
}
