//! One thing that a controller has said, with where and when.

use std::time::Duration;

use jiff::Timestamp;

use super::classify::{Class, Pattern, Topic, Wording};
use crate::diagnosis::ReportedError;
use crate::evidence::{self, Event, Progress};
use crate::model::{Condition, Object, ObjectId};
use crate::read::Reader;
use crate::text::{self, duration};

/// A controller's backoff stops growing at under 17 minutes, so one that still fails has spoken within this time.
pub const MAX_SILENCE: Duration = Duration::from_secs(20 * 60);
/// What a controller writes within this time of an error belongs to the same attempt, or to its next.
pub const ONE_ATTEMPT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Message {
    /// These are the controller's own words.
    pub text: String,
    /// A condition and an Event have one, and it is empty elsewhere.
    pub reason: String,
    /// This says where it stands, and comes before the words in a line of evidence.
    pub(super) heading: String,
    pub class: Class,
    pub(super) pattern: Option<&'static Pattern>,
    /// Otherwise it tells of a wait, or of nothing that matters.
    pub is_error: bool,
    pub(super) source: Source,
    /// These read as "condition Ready" and "the log".
    pub(super) places: Vec<String>,
    pub(super) first: Option<Timestamp>,
    pub(super) last: Option<Timestamp>,
    /// It is a condition from before the deletion, which its controller has not looked at again.
    pub(super) is_outdated: bool,
    /// Otherwise it is a line of the log that names no object.
    pub is_about_it: bool,
    /// This Pod's log has it.
    pub(super) pod: Option<ObjectId>,
    /// This is who says it, where that is not the object's controller.
    pub(super) speaker: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// A part of the object stays until its controller changes it, so it may be about an earlier attempt.
    Object,
    /// An Event stays after the error has ended.
    Event,
    /// So does a line of the log.
    Log,
    /// The state is known to hold now, whenever it began.
    State,
}

impl Message {
    /// `is_marked` is true where its level, its type or its key says that it is an error.
    pub(super) fn new(
        source: Source,
        place: &str,
        reason: &str,
        text: &str,
        is_marked: bool,
    ) -> Self {
        let pattern = Pattern::of(&format!("{reason}: {text}"));
        let (reason, text) = if text.is_empty() { ("", reason) } else { (reason, text) };
        Self {
            heading: format!("{place}: "),
            class: pattern.map_or(Class::Unknown, Pattern::class),
            is_error: Wording::Error.is_in(text)
                || is_marked && !Wording::OnlyWaits.is_in(text)
                || pattern.is_some_and(|pattern| pattern.entry.topic.is_failure()),
            text: text.to_owned(),
            reason: reason.to_owned(),
            places: vec![place.to_owned()],
            first: None,
            last: None,
            is_outdated: false,
            is_about_it: true,
            pod: None,
            speaker: None,
            pattern,
            source,
        }
    }

    pub fn of_condition(object: &Object, condition: &Condition) -> Self {
        let Condition { name, reason, message, last_transition_time: first, .. } = condition;
        // Not being ready is what a deletion leads to, and no error by itself.
        let is_marked = evidence::is_failing(condition)
            && (condition.is_true() || Wording::Error.is_in(reason));
        // A deletion raises the generation, so this shows that the controller has seen it.
        let is_observed = object.meta.generation.is_some()
            && condition.observed_generation >= object.meta.generation;
        let colon = if reason.is_empty() && message.is_empty() { "" } else { ": " };
        let reason_first = if reason.is_empty() || message.is_empty() {
            String::new()
        } else {
            format!("{reason}: ")
        };
        let seen = object.deleting_since().filter(|_| is_observed);
        Self {
            heading: format!(
                "{} condition {name}={}{colon}{reason_first}",
                object.id.kind, condition.status
            ),
            first: *first,
            is_outdated: *first < object.deleting_since()
                && condition
                    .observed_generation
                    .is_some_and(|seen| seen > 0 && Some(seen) < object.meta.generation),
            last: first.or(object.status_written()).max(seen),
            ..Self::new(Source::Object, &format!("condition {name}"), reason, message, is_marked)
        }
    }

    /// The message is dated by kopf's record of when the handler started, or else by the server.
    pub fn of_annotation(object: &Object, key: &str) -> Option<Self> {
        let value = object.meta.annotations.get(key)?;
        let progress = Progress::parse(value);
        let tries = progress.as_ref().map(|progress| format!(", after {} tries", progress.retries));
        let place = format!("annotation {key}{}", tries.unwrap_or_default());
        let text = progress.as_ref().map_or(value, |progress| &progress.message);
        let since = progress.as_ref().and_then(Progress::since).or(object.annotated_since(key));
        object.annotation(key);
        Some(Self::new(Source::Object, &place, "", text, true).at(since))
    }

    pub fn of_event(object: &Object, event: &Event) -> Self {
        Self {
            heading: format!("{} event {}: ", object.id.kind, event.reason),
            first: event.first_seen,
            last: event.last_seen.or(event.first_seen),
            ..Self::new(Source::Event, "an Event", &event.reason, &event.message, event.is_warning)
        }
    }

    /// Returns the Warning Events about `object` that pass `keep`.
    pub fn of_warnings(read: &Reader, object: &Object, keep: impl Fn(&Event) -> bool) -> Vec<Self> {
        let warnings = evidence::warnings(read, object).unwrap_or_default();
        warnings
            .iter()
            .filter(|event| keep(event))
            .map(|event| Self::of_event(object, event))
            .collect()
    }

    /// This is for a state that the rule sees for itself and knows not to pass, such as a missing Secret.
    pub fn seen_now(line: String, since: Option<Timestamp>) -> Self {
        let message = Self::new(Source::State, "", "", &line, true);
        Self {
            heading: String::new(),
            class: Class::Lasting(Topic::Documented),
            first: since,
            ..message
        }
    }

    pub(super) fn at(self, time: Option<Timestamp>) -> Self {
        Self { first: time, last: time, ..self }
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

    /// The project names this message as a reason to give up, so it counts unless its error passes.
    pub fn documented(self) -> Self {
        match self.class {
            Class::Unknown | Class::Untold => self.classed_as(Class::Lasting(Topic::Documented)),
            _ => self,
        }
    }

    /// Returns the Pod whose log has it.
    pub fn pod(&self) -> Option<&ObjectId> {
        self.pod.as_ref()
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.first
    }

    /// Returns the reason and the words, as a rule file's patterns see them.
    pub fn with_reason(&self) -> String {
        if self.reason.is_empty() {
            self.text.clone()
        } else {
            format!("{}: {}", self.reason, self.text)
        }
    }

    pub fn line(&self) -> String {
        self.line_with(&self.text)
    }

    /// Returns its line of evidence, with a part of its words in place of them all.
    pub fn line_with(&self, words: &str) -> String {
        format!("{}{words}", self.heading)
    }

    pub fn topic(&self) -> Option<Topic> {
        Some(self.pattern?.entry.topic)
    }

    /// Returns what a known error comes down to, such as "its client secret has expired".
    pub fn because(&self) -> Option<&'static str> {
        self.pattern?.entry.because.as_deref()
    }

    /// Returns the words of those that say that something is still in use.
    pub fn refusals(all: &[Self]) -> Vec<String> {
        let refusals = all.iter().filter(|message| message.topic() == Some(Topic::InUse));
        refusals.map(|message| message.text.clone()).collect()
    }

    pub fn reported(&self) -> ReportedError {
        let (message, sources) = (text::excerpt(&self.text), self.places.clone());
        ReportedError { is_wait: !self.is_error, message, sources, last_seen: self.last_seen() }
    }

    /// Only an Event and a line of the log are dated by each try.
    pub(super) fn last_seen(&self) -> Option<Timestamp> {
        self.last.filter(|_| matches!(self.source, Source::Event | Source::Log))
    }

    pub(super) fn is_recent(&self, now: Timestamp) -> bool {
        self.last.is_some_and(|last| duration::between(last, now) <= MAX_SILENCE)
    }

    /// Tells whether it reports an error or a wait, as opposed to routine work or a success.
    pub(super) fn is_telling(&self) -> bool {
        let lower = self.text.to_lowercase();
        // "Did not stop successfully" is no success.
        let is_success = lower.split_once("successfully").is_some_and(|(before, _)| {
            !before.ends_with("un") && !Wording::Error.is_in(before) && !Wording::Wait.is_in(before)
        });
        let is_routine = is_success || Wording::Routine.is_in(&self.text);
        let tells = self.is_error || self.pattern.is_some() || Wording::Wait.is_in(&self.text);
        tells && !is_routine || self.topic() == Some(Topic::Conflict)
    }
}
