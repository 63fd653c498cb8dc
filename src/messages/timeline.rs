//! Puts all that a controller has said about one deletion in order, and judges by its latest word.

use std::time::Duration;

use jiff::Timestamp;

use super::message::{MAX_SILENCE, ONE_ATTEMPT, Source};
use super::{Class, Doubt, Failure, Judgement, Message, Topic, log, repair};
use crate::controller::Controller;
use crate::diagnosis::{Premise, PremiseKind};
use crate::evidence;
use crate::model::{Obj, Object};
use crate::read::{Optional, Reader};
use crate::references;
use crate::text::duration::between;

/// An Event that repeats is rate-limited to one in five minutes.
const MIN_SILENCE: Duration = Duration::from_secs(6 * 60);
/// Events and conditions are stamped in whole seconds.
const ROUNDING: Duration = Duration::from_secs(1);

pub struct Timeline<'a> {
    read: &'a Reader<'a>,
    /// This is the object that is deleting.
    object: &'a Object,
    /// This is the object that the controller reports on. It is usually the same.
    subject: &'a Object,
    messages: Vec<Message>,
    log: Logged,
    /// This is the time of the last Normal Event about the subject.
    last_notice: Option<Timestamp>,
    /// The controller runs in these Pods.
    pods: Vec<Obj>,
}

#[derive(Default)]
struct Logged {
    errors: Vec<Message>,
    /// This is the time of the last line about the subject, where the log has errors about it too.
    last_line: Option<Timestamp>,
    /// This is where a log begins whose earlier lines were not read, if it has no error about the subject.
    begins_at: Option<Timestamp>,
    is_unread: bool,
}

impl Optional for Logged {
    fn after_failed_read(self) -> Self {
        Self { is_unread: true, ..self }
    }
}

impl<'a> Timeline<'a> {
    /// `signs` are the messages by which this controller is known to tell of a failed cleanup.
    pub fn new(read: &'a Reader<'a>, object: &'a Object, signs: Vec<Message>) -> Self {
        Self {
            read,
            object,
            subject: object,
            messages: signs,
            log: Logged::default(),
            last_notice: None,
            pods: Vec::new(),
        }
    }

    pub fn reported_on(self, subject: &'a Object) -> Self {
        Self { subject, ..self }
    }

    /// Adds the controller's log, and every other Event about the subject.
    /// Events are rationed and conditions go stale, so the log often has the only current word.
    pub fn with_words_of(mut self, controller: &Controller) -> Self {
        if self.messages.is_empty() {
            return self;
        }
        self.pods.clone_from(&controller.pods);
        let (read, subject) = (self.read, self.subject);
        let mut events = Message::of_warnings(read, subject, |_| true);
        events.retain(|event| self.messages.iter().all(|sign| sign.line() != event.line()));
        self.messages.append(&mut events);
        let notices = evidence::notices(read, subject).unwrap_or_default();
        self.last_notice = notices.iter().filter_map(|notice| notice.last_seen).max();
        let search = |read: &Reader| Logged::about(read, controller, subject);
        // Most dumps have no logs, and no write is made from one.
        self.log = read.optional(|read| read.if_saved(|read| Ok(search(read))).unwrap_or_default());
        self.messages.append(&mut self.log.errors);
        self
    }

    /// Lets a rule that knows this controller's errors correct the class of each.
    pub fn reclassing(self, reclass: impl Fn(Message) -> Message) -> Self {
        Self { messages: self.messages.into_iter().map(reclass).collect(), ..self }
    }

    /// A change to any setting that the object leads to, or that its controller is given, may be the repair.
    pub fn judge(self) -> Judgement {
        let (read, object, pods) = (self.read, self.object, self.pods.clone());
        let change = || references::last_change_of_settings(read, object, &pods);
        self.judge_without_settings().despite_repair(read.now(), change)
    }

    /// This is for a rule that knows exactly which settings its error depends on, and looks at those itself.
    pub fn judge_without_settings(mut self) -> Judgement {
        if self.messages.is_empty() {
            return Judgement::NoReport;
        }
        let deleted = self.object.deleting_since();
        self.messages.retain(|message| match (message.source, message.last) {
            (Source::State, _) => true,
            (_, Some(last)) => deleted.is_some_and(|deleted| last >= deleted),
            (source, None) => deleted.is_some() && source == Source::Object,
        });
        let states = self.messages.iter().filter(|message| message.source == Source::State);
        let state = states
            .filter(|state| state.class != Class::Untold)
            .max_by_key(|state| (state.class.passing().is_some(), state.class.is_lasting()));
        let word = self.latest_word();
        for message in state.into_iter().chain(word) {
            if let Some(wait) = message.class.passing() {
                return Judgement::Waiting(wait, self.with_agreeing(message));
            }
        }
        let untold = self.messages.iter().filter(|message| message.class == Class::Untold);
        let untold =
            untold.filter(|message| self.still_holds(message)).max_by_key(|message| message.last);
        let proving_state = state.filter(|state| state.class.is_lasting());
        match proving_state.or(word).or(state).or(untold) {
            Some(decisive) => {
                let repaired = || repair::last(self.read, self.object, decisive);
                Judgement::Failing(self.failure(decisive)).despite_repair(self.read.now(), repaired)
            }
            None => Judgement::Over,
        }
    }

    /// Returns the last message that tells its error, unless that error has stopped.
    fn latest_word(&self) -> Option<&Message> {
        let words = self.messages.iter().filter(|message| message.source != Source::State);
        let words = words.filter(|message| message.class != Class::Untold);
        let latest =
            words.clone().max_by_key(|message| (message.last, !message.class.is_lasting()))?;
        let mut alike = words.filter(|message| message.class == latest.class);
        let has_succeeded = evidence::last_success(self.subject) > latest.last;
        (!has_succeeded && alike.any(|message| self.still_holds(message))).then_some(latest)
    }

    /// A controller that still fails would have repeated an Event or a line of its log by now.
    fn still_holds(&self, message: &Message) -> bool {
        let Some(last) = message.last else { return true };
        let allowed = match message.source {
            Source::Object | Source::State => return true,
            Source::Log => MAX_SILENCE,
            // With a backoff that doubles, the next try comes within the time that all earlier ones took.
            Source::Event => {
                let events = self.messages.iter().filter(|other| other.source == Source::Event);
                let first = events.filter_map(|event| event.first).min();
                let first = first.max(self.object.deleting_since()).unwrap_or(last);
                between(first, last).clamp(MIN_SILENCE, MAX_SILENCE)
            }
        };
        between(last, self.read.now()) <= allowed
    }

    fn failure(&self, decisive: &Message) -> Failure {
        let doubt = match decisive.class {
            class if class != Class::Untold && self.has_tried_since(decisive) => {
                Some(Doubt::TriedSince)
            }
            _ if self.log.is_unread => Some(Doubt::LogUnread),
            Class::Untold => Some(Doubt::ErrorUntold),
            _ if Self::is_before(decisive, self.log.begins_at, ROUNDING) => {
                Some(Doubt::LogTooShort)
            }
            Class::Lasting(_) => None,
            _ => Some(Doubt::ErrorUnknown),
        };
        let premise = Premise::new(
            PremiseKind::Failure,
            "the cleanup has been failing",
            self.began(decisive),
        );
        // An edit may be the fix.
        let premise = premise
            .not_before(self.object.deleting_since())
            .not_before(self.object.spec_written())
            .not_before(self.object.annotations_written())
            .not_before(evidence::last_success(self.subject))
            .not_before(self.last_other_error(decisive))
            .not_before(self.later_status(decisive));
        Failure { messages: self.with_agreeing(decisive), doubt, premise }
    }

    fn has_tried_since(&self, error: &Message) -> bool {
        let conditions = self.subject.conditions();
        let changes = conditions.iter().map(|condition| condition.last_transition_time);
        let messages = self.messages.iter().map(|message| message.last);
        let tried = changes.chain(messages).chain([self.log.last_line]).flatten().max();
        Self::is_before(error, tried, ONE_ATTEMPT)
            || Self::is_before(error, self.last_notice, ROUNDING)
    }

    /// A status that was written after the latest error may tell of progress, in a field that no rule knows.
    fn later_status(&self, error: &Message) -> Option<Timestamp> {
        let written = self.subject.status_written();
        written.filter(|_| Self::is_before(error, written, ONE_ATTEMPT))
    }

    fn is_before(error: &Message, time: Option<Timestamp>, margin: Duration) -> bool {
        error.source != Source::State
            && error.last.zip(time).is_some_and(|(said, time)| between(said, time) > margin)
    }

    /// A documented state causes errors of many kinds, so only a passing one tells against it.
    fn tells_against(decisive: &Message, other: &Message) -> bool {
        match (decisive.source, decisive.class) {
            (Source::State, Class::Lasting(Topic::Documented)) => other.class.passing().is_some(),
            _ => ![decisive.class, Class::Untold].contains(&other.class),
        }
    }

    fn last_other_error(&self, decisive: &Message) -> Option<Timestamp> {
        let others = self.messages.iter().filter(|other| Self::tells_against(decisive, other));
        others.filter_map(|other| other.last).max()
    }

    /// After another kind of error, this one counts only from its own first message.
    fn began(&self, decisive: &Message) -> Option<Timestamp> {
        let interrupted = self.last_other_error(decisive);
        let counts = |message: &&Message| match message.class {
            // Nothing shows that an attempt whose error is not told failed for what is seen now.
            Class::Untold => interrupted.is_none() && decisive.source != Source::State,
            class if message.source == Source::State => class == decisive.class,
            class => class == decisive.class && message.last >= interrupted,
        };
        // A condition's time is that of its status. Its words may have changed with any later write.
        let first = |message: &Message| match message.source {
            Source::Object if message.class != Class::Untold => {
                message.first.max(self.subject.status_written())
            }
            _ => message.first,
        };
        self.messages.iter().filter(counts).filter_map(first).min()
    }

    /// Returns the decisive message, and then the conditions and states that agree with it.
    fn with_agreeing(&self, decisive: &Message) -> Vec<Message> {
        let agreeing = self.messages.iter().filter(|message| {
            matches!(message.source, Source::Object | Source::State)
                && ([decisive.class, Class::Untold].contains(&message.class)
                    || message.source == Source::State)
        });
        let mut lines = std::collections::HashSet::new();
        [decisive]
            .into_iter()
            .chain(agreeing)
            .filter(|message| lines.insert(message.line()))
            .cloned()
            .collect()
    }
}

impl Logged {
    fn about(read: &Reader, controller: &Controller, subject: &Object) -> Self {
        let mut logged = Self::default();
        for log in log::of(read, &controller.pods, false) {
            let records: Vec<_> =
                log.naming(subject).filter(|record| record.is_about(subject)).collect();
            let errors = records.iter().filter(|record| record.is_error());
            let mut errors =
                Vec::from_iter(errors.map(|record| (record, Message::of_record(record, &log.pod))));
            // A line without a time can prove nothing. But if it is the last error, it may be current.
            if let Some((_, last)) = errors.last_mut().filter(|(_, last)| !last.class.is_lasting())
            {
                last.last.get_or_insert(read.now());
            }
            // Only the ends of each run of like errors matter, so a recording keeps no more.
            for run in errors.chunk_by(|(_, one), (_, next)| one.class == next.class) {
                for (record, message) in run.first().into_iter().chain(run.last()) {
                    log.keep(record);
                    logged.errors.push(message.clone());
                }
            }
            if errors.is_empty() {
                logged.begins_at = logged.begins_at.max(log.cut_before());
            }
            if let Some(last) = records.last().filter(|_| !errors.is_empty()) {
                log.keep(last);
                logged.last_line = logged.last_line.max(last.line.time);
            }
        }
        // Only the leader's log has the errors, so where one has them, the others' do not matter.
        logged.begins_at = logged.begins_at.filter(|_| logged.errors.is_empty());
        logged
    }
}
