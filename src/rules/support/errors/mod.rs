//! Finds the error that explains a wait, wherever its controller put it. It is shown, and decides no write.

mod fix;
mod logs;
mod meaning;
mod object;
mod wording;

use std::time::Duration;

use jiff::Timestamp;
pub use logs::{last_words, note_missing};
pub use meaning::Meaning;
pub use wording::{gist, shape};

use super::evidence;
use super::liveness::Liveness;
use crate::diagnosis::{Cause, Inconclusive, ReportedError, Reports};
use crate::model::{Obj, Object, ObjectId};
use crate::read::{Optional, Reader};
use crate::text::{self, duration};

/// A controller's backoff stops growing at under 17 minutes, so a current error is newer than this.
const CURRENT: Duration = Duration::from_secs(20 * 60);
const MAX_OTHERS: usize = 4;

/// One thing that a controller says.
#[derive(Clone)]
pub struct Statement {
    pub text: String,
    /// As a line of evidence, with where it is from.
    line: String,
    sources: Vec<String>,
    /// Otherwise it tells of a wait.
    pub is_error: bool,
    pub meaning: Option<Meaning>,
    when: When,
    /// Otherwise it is a line of the log that names no object.
    is_about_it: bool,
    /// Whose log has it.
    pod: Option<ObjectId>,
    /// Who says it, where that is not the object's controller.
    speaker: Option<String>,
}

#[derive(Clone, Copy)]
enum When {
    /// An Event or a line of the log, which stays after the error has ended.
    LastSeen(Option<Timestamp>),
    /// A part of the object, which stays until its controller changes it.
    StandsSince(Option<Timestamp>),
}

impl Statement {
    /// `None` if it tells of neither an error nor a wait.
    fn new(text: &str, source: &str, is_marked_as_error: bool, when: When) -> Option<Self> {
        let text = text::excerpt(text);
        let meaning = Meaning::of(&text);
        let is_wait = wording::tells_of_a_wait(&text);
        let is_error =
            wording::tells_of_an_error(&text) || is_marked_as_error && !wording::only_waits(&text);
        ((is_error || is_wait || meaning.is_some()) && !wording::is_routine(&text)).then(|| Self {
            line: format!("{source}: {text}"),
            sources: vec![source.to_owned()],
            is_error: is_error || meaning.as_ref().is_some_and(Meaning::is_failure),
            is_about_it: true,
            pod: None,
            speaker: None,
            text,
            meaning,
            when,
        })
    }

    pub fn reported(&self) -> ReportedError {
        let (message, sources) = (self.text.clone(), self.sources.clone());
        ReportedError { is_wait: !self.is_error, message, sources, last_seen: self.last_seen() }
    }

    fn last_seen(&self) -> Option<Timestamp> {
        match self.when {
            When::LastSeen(time) => time,
            When::StandsSince(_) => None,
        }
    }

    fn is_recent(&self, now: Timestamp) -> bool {
        let (When::LastSeen(time) | When::StandsSince(time)) = self.when;
        time.is_some_and(|time| duration::between(time, now) <= CURRENT)
    }

    /// It has stopped, or may be about the object's life before its deletion.
    fn is_old(&self, object: &Object, now: Timestamp) -> bool {
        match self.when {
            // A phase such as `Failed` tells how its life ended, and nothing about its deletion.
            When::StandsSince(_) if self.is_only_a_state() => true,
            When::LastSeen(None) | When::StandsSince(None) => false,
            When::LastSeen(time) => {
                time < object.deleting_since()
                    || !self.is_recent(now)
                    || evidence::last_success(object) > time
            }
            When::StandsSince(time) => {
                time.max(object.status_written()) < object.deleting_since()
                    && !wording::is_about_deleting(&self.text)
            }
        }
    }

    fn is_only_a_state(&self) -> bool {
        !self.text.contains(' ')
            && self.meaning.is_none()
            && !wording::is_about_deleting(&self.text)
    }

    /// How well it explains the wait.
    fn rank(&self, object: &Object, now: Timestamp) -> i32 {
        let is_known = self.meaning.as_ref().is_some_and(|it| !it.passes());
        [
            (self.is_error, 4),
            (is_known, 4),
            (wording::is_about_deleting(&self.text), 2),
            (self.text.split(' ').count() > 5, 2),
            (self.sources.len() > 1, 1),
            (wording::is_bare(&self.text), -5),
            (!self.is_about_it, -3),
            (self.is_old(object, now), -9),
            (self.meaning == Some(Meaning::Conflict), -6),
        ]
        .iter()
        .filter_map(|(holds, points)| holds.then_some(points))
        .sum()
    }

    /// The same error in another place, or from another try.
    fn absorb(&mut self, other: &Self) -> bool {
        let [own, others] = [&self.text, &other.text].map(|text| wording::shape(&gist(text)));
        let contains =
            |whole: &str, part: &str| part.len() > 24 && wording::shape(whole).contains(part);
        if own != others && !contains(&self.text, &others) && !contains(&other.text, &own) {
            return false;
        }
        if !self.sources.contains(&other.sources[0]) {
            self.sources.push(other.sources[0].clone());
        }
        if other.last_seen() > self.last_seen() {
            self.when = other.when;
        }
        self.is_error |= other.is_error;
        self.is_about_it |= other.is_about_it;
        self.pod = self.pod.take().or(other.pod.clone());
        true
    }
}

/// All that is said about one deleting object, with the best explanation first.
#[derive(Clone, Default)]
pub struct Errors {
    statements: Vec<Statement>,
    /// Of the first.
    pub is_old: bool,
    pub is_recent: bool,
}

impl Optional for Errors {
    const MAY_DECIDE: bool = false;

    fn after_failed_read(self) -> Self {
        self
    }
}

impl Errors {
    /// What a controller wrote before it stopped says nothing about now, so one that is down has none.
    pub fn of(read: &Reader, object: &Object, controller: Option<&Liveness>) -> Self {
        if !object.is_deleting() || controller.is_some_and(Liveness::is_down) {
            return Self::default();
        }
        Self::whatever_its_state(read, object, controller)
    }

    /// The same, for an object that need not be deleting.
    pub fn whatever_its_state(
        read: &Reader,
        object: &Object,
        controller: Option<&Liveness>,
    ) -> Self {
        read.optional(|read| {
            let logged = controller.map(|it| logs::about(read, it, object)).unwrap_or_default();
            let own = [object::statements(read, object), logged].concat();
            let errors = Self::ranked(own.clone(), object, read.now());
            if errors.failure().is_some() {
                return errors;
            }
            if read.settled().is_err() {
                read.prefetch(|read| object::in_others_events(read, object));
                return errors;
            }
            let elsewhere = read.unreported(|read| {
                let logged = controller.map(|it| logs::of_helpers(read, it, object));
                let statements =
                    [object::in_others_events(read, object), logged.unwrap_or_default()];
                Self { statements: statements.concat(), ..Self::default() }
            });
            let is_current = |it: &Statement| it.is_error && it.is_recent(read.now());
            let all = own.into_iter().chain(elsewhere.statements.into_iter().filter(is_current));
            Self::ranked(all.collect(), object, read.now())
        })
    }

    /// What an object that is not deleting says about itself.
    pub fn of_standing(read: &Reader, listed: &Obj) -> Self {
        read.unreported(|read| {
            let Ok(Some(object)) = read.whole(listed) else { return Self::default() };
            Self::ranked(object::statements(read, &object), &object, read.now())
        })
    }

    /// For words that come from elsewhere, such as a refused dry run.
    pub fn quoting(text: &str, source: &str) -> Self {
        let statements =
            Vec::from_iter(Statement::new(text, source, true, When::StandsSince(None)));
        Self { statements, is_old: false, is_recent: true }
    }

    fn ranked(found: Vec<Statement>, object: &Object, now: Timestamp) -> Self {
        let mut statements: Vec<Statement> = Vec::new();
        for statement in found {
            if !statements.iter_mut().any(|known| known.absorb(&statement)) {
                statements.push(statement);
            }
        }
        statements
            .sort_by_cached_key(|it| std::cmp::Reverse((it.rank(object, now), it.last_seen())));
        // A conflict is routine, unless it was the last that the controller ever said.
        let latest = (0..statements.len()).max_by_key(|place| statements[*place].last_seen());
        if let Some(place) =
            latest.filter(|place| statements[*place].meaning == Some(Meaning::Conflict))
            && statements.iter().all(|it| it.is_old(object, now))
        {
            statements[..=place].rotate_right(1);
        }
        let first = statements.first();
        let is_old = first.is_some_and(|it| it.is_old(object, now));
        let is_recent = !is_old && first.is_some_and(|it| it.is_recent(now));
        Self { statements, is_old, is_recent }
    }

    pub fn best(&self) -> Option<&Statement> {
        self.statements.first()
    }

    /// The best, if it is an error that neither is over nor passes by itself.
    pub fn failure(&self) -> Option<&Statement> {
        let passes = |it: &Statement| it.meaning.as_ref().is_some_and(Meaning::passes);
        self.best().filter(|it| it.is_error && !self.is_old && !passes(it))
    }

    /// It lost a race for the removal of its finalizer, and has not tried since.
    pub fn has_given_up(&self) -> bool {
        self.is_old && self.best().is_some_and(|it| it.meaning == Some(Meaning::Conflict))
    }

    /// The Pod whose log has the best.
    pub fn logged_by(&self) -> Option<&ObjectId> {
        self.best()?.pod.as_ref()
    }

    pub fn is_recent_failure(&self) -> bool {
        let is_about_a_setting =
            |it: &Statement| matches!(it.meaning, Some(Meaning::Paused | Meaning::Protected));
        self.is_recent && self.failure().is_some_and(|it| !is_about_a_setting(it))
    }

    /// Gives the cause its error, and the usual fix for that kind of error.
    pub fn explain(&self, read: &Reader, object: &Object, cause: Cause) -> Cause {
        let cause = self.explain_without_fix(read, object, cause);
        match self.best().and_then(|it| it.meaning.as_ref()) {
            Some(_) if self.has_given_up() => cause
                .fix(
                    "Restart the controller, so that it tries again. Its cleanup is probably done.",
                )
                .if_forced("Any cleanup that is left is then not done.")
                .forceable(),
            Some(meaning) if !self.is_old => fix::add(read, object, cause, meaning),
            _ => cause,
        }
    }

    pub fn explain_without_fix(&self, read: &Reader, object: &Object, cause: Cause) -> Cause {
        let Some(best) = self.best() else { return cause };
        // Another error may be a second thing to fix.
        let is_notable = |it: &&Statement| {
            it.meaning.as_ref().is_some_and(Meaning::is_failure)
                && !it.is_old(object, read.now())
                && it.meaning != best.meaning
        };
        let others = || self.statements.iter().skip(1).take(MAX_OTHERS);
        let cause = cause
            .reporting(best.reported())
            .facts(others().filter(is_notable).map(|it| &it.line))
            .detail(&best.line);
        cause.details(others().filter(|it| !is_notable(it)).map(|it| &it.line))
    }

    /// With the error as its headline too, if there is one. `subject` is who reports it.
    pub fn lead(&self, read: &Reader, object: &Object, cause: Cause, subject: &str) -> Cause {
        let cause = self.explain(read, object, cause);
        let Some(best) = self.best() else { return cause };
        let subject = text::as_subject(best.speaker.as_deref().unwrap_or(subject));
        let gist = gist(&best.text);
        let headline = match best.meaning.as_ref().and_then(|it| it.headline(&subject, &gist)) {
            _ if self.has_given_up() => {
                format!(
                    "{subject} hit a conflict when removing its finalizer, and has not tried again"
                )
            }
            _ if self.is_old => format!("{subject} has not finished; it last reported: {gist}"),
            Some(headline) => headline,
            None if best.is_error && (best.speaker.is_none() || best.pod.is_some()) => {
                format!("{subject} fails: {gist}")
            }
            None => format!("{subject} reports: {gist}"),
        };
        cause.retitled(wording::shape(&headline.replace(object.name(), "")), headline)
    }

    pub fn inconclusive(&self) -> Inconclusive {
        let reports = match (self.failure(), self.best().and_then(|it| it.meaning.as_ref())) {
            (_, Some(Meaning::InUse)) => Reports::InUse,
            (Some(_), Some(Meaning::TimedOut)) => Reports::AWait,
            (Some(_), _) => Reports::AFailure,
            (None, _) if self.best().is_some() && !self.is_old => Reports::AWait,
            (None, _) => Reports::Nothing,
        };
        let own = self.statements.iter().filter(|it| it.is_about_it);
        Inconclusive {
            statements: own.take(MAX_OTHERS).map(|it| it.text.clone()).collect(),
            reports,
            is_missing: false,
        }
    }
}
