//! Puts all that a controller has said about one deletion in order, and judges by its latest word.

use std::time::Duration;

use jiff::Timestamp;

use super::report::{Report, Source};
use super::{Class, Doubt, Failure, Judgement, Problem};
use crate::diagnosis::{Premise, PremiseKind};
use crate::model::Object;
use crate::read::{Optional, Reader};
use crate::rules::support::liveness::Liveness;
use crate::rules::support::{controller_log, evidence};
use crate::text::duration::between;

/// An Event that repeats is rate-limited to one in five minutes.
const MIN_SILENCE: Duration = Duration::from_secs(6 * 60);
/// A controller's backoff stops growing at under 17 minutes.
pub(super) const MAX_SILENCE: Duration = Duration::from_secs(20 * 60);
/// What a controller writes within this time of an error belongs to the same attempt, or to its next.
const ONE_ATTEMPT: Duration = Duration::from_secs(15);
/// Events and conditions are stamped in whole seconds.
const ROUNDING: Duration = Duration::from_secs(1);

pub struct Timeline<'a> {
    read: &'a Reader<'a>,
    /// This is the object that is deleting.
    object: &'a Object,
    /// This is the object that the controller reports on. It is usually the same.
    subject: &'a Object,
    reports: Vec<Report>,
    log: Logged,
    /// This is the time of the last Normal Event about the subject.
    last_notice: Option<Timestamp>,
}

#[derive(Default)]
struct Logged {
    errors: Vec<Report>,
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
    /// `signs` are the reports by which this controller is known to tell of a failed cleanup.
    pub fn new(read: &'a Reader<'a>, object: &'a Object, signs: Vec<Report>) -> Self {
        Self {
            read,
            object,
            subject: object,
            reports: signs,
            log: Logged::default(),
            last_notice: None,
        }
    }

    pub fn reported_on(self, subject: &'a Object) -> Self {
        Self { subject, ..self }
    }

    /// Adds the controller's log, and every other Event about the subject.
    /// Events are rationed and conditions go stale, so the log often has the only current word.
    pub fn with_words_of(mut self, controller: &Liveness) -> Self {
        if self.reports.is_empty() {
            return self;
        }
        let (read, subject) = (self.read, self.subject);
        let mut events = Report::of_warnings(read, subject, |_| true);
        events.retain(|event| self.reports.iter().all(|sign| sign.line != event.line));
        self.reports.append(&mut events);
        let notices = evidence::notices(read, subject).unwrap_or_default();
        self.last_notice = notices.iter().filter_map(|notice| notice.last_seen).max();
        let search = |read: &Reader| Logged::about(read, controller, subject);
        // Most dumps have no logs, and no write is made from one.
        self.log = if read.is_dump() { read.unreported(search) } else { read.optional(search) };
        self.reports.append(&mut self.log.errors);
        self
    }

    /// Lets a rule that knows this controller's errors correct the class of each.
    pub fn reclassing(self, reclass: impl Fn(Report) -> Report) -> Self {
        Self { reports: self.reports.into_iter().map(reclass).collect(), ..self }
    }

    pub fn judge(mut self) -> Judgement {
        if self.reports.is_empty() {
            return Judgement::NoReport;
        }
        let deleted = self.object.deleting_since();
        self.reports.retain(|report| match (report.source, report.last) {
            (Source::State, _) => true,
            (_, Some(last)) => deleted.is_some_and(|deleted| last >= deleted),
            (source, None) => deleted.is_some() && source == Source::Condition,
        });
        let states = self.reports.iter().filter(|report| report.source == Source::State);
        let state = states
            .filter(|state| state.class != Class::Untold)
            .max_by_key(|state| (state.class.wait().is_some(), state.class.is_lasting()));
        let word = self.latest_word();
        for report in state.into_iter().chain(word) {
            if let Some(wait) = report.class.wait() {
                return Judgement::Waiting(wait, self.lines(report));
            }
        }
        let untold = self.reports.iter().filter(|report| report.class == Class::Untold);
        let untold =
            untold.filter(|report| self.still_holds(report)).max_by_key(|report| report.last);
        let proving_state = state.filter(|state| state.class.is_lasting());
        match proving_state.or(word).or(state).or(untold) {
            Some(decisive) => Judgement::Failing(self.failure(decisive)),
            None => Judgement::Over,
        }
    }

    /// Returns the last report that tells its error, unless that error has stopped.
    fn latest_word(&self) -> Option<&Report> {
        let words = self.reports.iter().filter(|report| report.source != Source::State);
        let words = words.filter(|report| report.class != Class::Untold);
        let latest =
            words.clone().max_by_key(|report| (report.last, !report.class.is_lasting()))?;
        let mut alike = words.filter(|report| report.class == latest.class);
        let has_succeeded = evidence::last_success(self.subject) > latest.last;
        (!has_succeeded && alike.any(|report| self.still_holds(report))).then_some(latest)
    }

    /// A controller that still fails would have repeated an Event or a line of its log by now.
    fn still_holds(&self, report: &Report) -> bool {
        let Some(last) = report.last else { return true };
        let allowed = match report.source {
            Source::Condition | Source::State => return true,
            Source::Log => MAX_SILENCE,
            // With a backoff that doubles, the next try comes within the time that all earlier ones took.
            Source::Event => {
                let events = self.reports.iter().filter(|other| other.source == Source::Event);
                let first = events.filter_map(|event| event.first).min();
                let first = first.max(self.object.deleting_since()).unwrap_or(last);
                between(first, last).clamp(MIN_SILENCE, MAX_SILENCE)
            }
        };
        between(last, self.read.now()) <= allowed
    }

    fn failure(&self, decisive: &Report) -> Failure {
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
            .not_before(evidence::last_success(self.subject))
            .not_before(self.last_other_error(decisive));
        let (lines, error) = (self.lines(decisive), decisive.error.clone());
        Failure { lines, error, doubt, premise, last: decisive.last }
    }

    fn has_tried_since(&self, error: &Report) -> bool {
        let conditions = self.subject.conditions();
        let changes = conditions.iter().map(|condition| condition.last_transition_time);
        let reports = self.reports.iter().map(|report| report.last);
        let tried = changes.chain(reports).chain([self.log.last_line]).flatten().max();
        Self::is_before(error, tried, ONE_ATTEMPT)
            || Self::is_before(error, self.last_notice, ROUNDING)
    }

    fn is_before(error: &Report, time: Option<Timestamp>, margin: Duration) -> bool {
        error.source != Source::State
            && error.last.zip(time).is_some_and(|(said, time)| between(said, time) > margin)
    }

    /// A documented state causes errors of many kinds, so only a passing one tells against it.
    fn tells_against(decisive: &Report, other: &Report) -> bool {
        match (decisive.source, decisive.class) {
            (Source::State, Class::Lasting(Problem::Documented)) => other.class.wait().is_some(),
            _ => ![decisive.class, Class::Untold].contains(&other.class),
        }
    }

    fn last_other_error(&self, decisive: &Report) -> Option<Timestamp> {
        let others = self.reports.iter().filter(|other| Self::tells_against(decisive, other));
        others.filter_map(|other| other.last).max()
    }

    /// After another kind of error, this one counts only from its own first report.
    fn began(&self, decisive: &Report) -> Option<Timestamp> {
        let interrupted = self.last_other_error(decisive);
        let counts = |report: &&Report| match report.class {
            // Nothing shows that an attempt whose error is not told failed for what is seen now.
            Class::Untold => interrupted.is_none() && decisive.source != Source::State,
            class if report.source == Source::State => class == decisive.class,
            class => class == decisive.class && report.last >= interrupted,
        };
        self.reports.iter().filter(counts).filter_map(|report| report.first).min()
    }

    /// Returns the decisive report, and then the conditions and states that agree with it.
    fn lines(&self, decisive: &Report) -> Vec<String> {
        let agreeing = self.reports.iter().filter(|report| {
            matches!(report.source, Source::Condition | Source::State)
                && ([decisive.class, Class::Untold].contains(&report.class)
                    || report.source == Source::State)
        });
        let lines = [decisive].into_iter().chain(agreeing).map(|report| report.line.clone());
        lines.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

impl Logged {
    fn about(read: &Reader, controller: &Liveness, subject: &Object) -> Self {
        let mut logged = Self::default();
        for log in controller_log::of(read, &controller.pods, false) {
            let records: Vec<_> =
                log.naming(subject).filter(|record| record.is_about(subject)).collect();
            let errors = records.iter().filter(|record| record.is_error());
            let mut errors: Vec<_> = errors
                .map(|record| {
                    let line = format!("Log of {}: {}", log.pod.name, record.line.text);
                    (
                        record,
                        Report::new(line, record.line.text.clone(), Source::Log, record.line.time),
                    )
                })
                .collect();
            // A line without a time can prove nothing. But if it is the last error, it may be current.
            if let Some((_, last)) = errors.last_mut().filter(|(_, last)| !last.class.is_lasting())
            {
                last.last.get_or_insert(read.now());
            }
            // Only the ends of each run of like errors matter, so a recording keeps no more.
            for run in errors.chunk_by(|(_, one), (_, next)| one.class == next.class) {
                for (record, report) in run.first().into_iter().chain(run.last()) {
                    log.keep(record);
                    logged.errors.push(report.clone());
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
