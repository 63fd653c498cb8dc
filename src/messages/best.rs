//! Picks the message that best explains a wait, wherever its controller put it.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::classify::{Class, Topic, Wording};
use super::message::{Message, ONE_ATTEMPT, Source};
use super::{Repair, fix, gist, in_logs, in_object, last_words, repair, shape};
use crate::controller::Controller;
use crate::diagnosis::{Cause, Inconclusive, Reports};
use crate::evidence;
use crate::model::{Obj, Object, ObjectId};
use crate::read::{Optional, Reader, Shown};
use crate::references;
use crate::text::{self, duration};

const MAX_OTHERS: usize = 4;

/// A later one tells more about why the object stays.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// It is a reason, a phase or a routine conflict, which says that something is wrong but not what.
    Bare,
    Wait,
    /// It says what has failed, and not why.
    ErrorWithoutACause,
    ErrorAboutNoObject,
    Error,
    KnownError,
}

impl Message {
    /// It has stopped, or may be about the object's life before its deletion.
    fn is_over(&self, object: &Object, now: Timestamp) -> bool {
        let is_about_deleting = Wording::Deleting.is_in(&self.text);
        match (self.source, self.last) {
            // A phase such as `Failed` tells how its life ended, and nothing about its deletion.
            (Source::Object, _) if !self.text.contains(' ') && self.pattern.is_none() => {
                !is_about_deleting
            }
            (Source::Object, _) if self.is_outdated => !is_about_deleting,
            (Source::State, _) | (_, None) => false,
            (Source::Object, last) => {
                last.max(object.status_written()) < object.deleting_since() && !is_about_deleting
            }
            (Source::Event | Source::Log, last) => {
                last < object.deleting_since()
                    || !self.is_recent(now)
                    || evidence::last_success(object) > last
            }
        }
    }

    /// The object has been in this state since before its deletion, and nothing says that a deletion minds it.
    pub fn is_about_its_life(&self, object: &Object) -> bool {
        self.source == Source::Object
            && self.first.is_some_and(|first| Some(first) < object.deleting_since())
            && !self.class.is_lasting()
            && !Wording::Deleting.is_in(&self.text)
    }

    /// It is from a later attempt than whatever was written at this time.
    pub fn is_later_than(&self, time: Option<Timestamp>) -> bool {
        time.zip(self.last).is_some_and(|(time, last)| duration::between(time, last) > ONE_ATTEMPT)
    }

    /// A later attempt has met another error that is known, so this one is not the latest word.
    fn is_superseded_by(&self, other: &Self) -> bool {
        let is_later = self
            .last_seen()
            .zip(other.last_seen())
            .is_some_and(|(own, others)| duration::between(own, others) > ONE_ATTEMPT);
        is_later
            && other.is_error
            && other.is_about_it
            && ![self.class, Class::Unknown].contains(&other.class)
            && other.worth() > Worth::Bare
    }

    fn worth(&self) -> Worth {
        let is_known = self.topic().is_some_and(|topic| !topic.is_progress());
        let words = self.text.split([' ', ':']).filter(|word| word.len() > 2).count();
        let is_short = words <= 2;
        match (self.is_error, is_known) {
            _ if is_short && !is_known || self.topic() == Some(Topic::Conflict) => Worth::Bare,
            (false, false) => Worth::Wait,
            _ if !self.is_about_it => Worth::ErrorAboutNoObject,
            (true, false) if words <= 5 && !self.text.contains(':') => Worth::ErrorWithoutACause,
            (true, true) if !is_short => Worth::KnownError,
            _ => Worth::Error,
        }
    }

    /// Takes in the same error from another place or another try, and tells whether it was that.
    fn absorb(&mut self, other: &Self) -> bool {
        let [own, others] = [&self.text, &other.text].map(|text| shape(&gist(text)));
        let contains = |whole: &str, part: &str| part.len() > 24 && shape(whole).contains(part);
        if own != others && !contains(&self.text, &others) && !contains(&other.text, &own) {
            return false;
        }
        if !self.places.contains(&other.places[0]) {
            self.places.push(other.places[0].clone());
        }
        if other.last_seen() > self.last_seen() {
            (self.source, self.last) = (other.source, other.last);
        }
        self.is_error |= other.is_error;
        self.is_about_it |= other.is_about_it;
        self.pod = self.pod.take().or(other.pod.clone());
        true
    }
}

/// Every deletion has old words and its neighbours' errors around it. They explain nothing until it is overdue,
/// unless an old error is one that does not pass, or the controller has not turned to the object at all.
fn drop_hearsay(messages: &mut Vec<Message>, object: &Object, now: Timestamp) {
    let is_attended = object.status_written() >= object.deleting_since()
        || messages.iter().any(|message| message.is_about_it && !message.is_over(object, now));
    messages.retain(|message| match message.is_about_it {
        true => !message.is_over(object, now) || message.class.is_lasting(),
        false => !is_attended,
    });
}

/// This is all that is said about one object, with the best explanation first.
#[derive(Clone, Default)]
pub struct Errors {
    messages: Vec<Message>,
    /// These two are about the first message.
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
    pub fn of(read: &Reader, object: &Object, controller: Option<&Controller>) -> Self {
        if !object.is_deleting() || controller.is_some_and(Controller::is_down) {
            return Self::default();
        }
        Self::whatever_its_state(read, object, controller)
    }

    /// The same, for an object that need not be deleting.
    pub fn whatever_its_state(
        read: &Reader,
        object: &Object,
        controller: Option<&Controller>,
    ) -> Self {
        read.optional(|read| {
            let logged =
                controller.map(|found| in_logs::about(read, found, object)).unwrap_or_default();
            let mut own = [in_object::messages(read, object), logged].concat();
            if object.is_deleting() && !read.is_overdue(object.deleting_since()) {
                drop_hearsay(&mut own, object, read.now());
            }
            let errors = Self::ranked(own.clone(), object, read.now());
            if errors.failure().is_some() {
                return errors;
            }
            if read.settled().is_err() {
                read.prefetch(|read| in_object::in_others_events(read, object));
                return errors;
            }
            let elsewhere = read.unreported(|read| {
                let logged = controller.map(|found| in_logs::of_helpers(read, found, object));
                Self::listing(
                    [in_object::in_others_events(read, object), logged.unwrap_or_default()]
                        .concat(),
                )
            });
            let is_current = |message: &Message| message.is_error && message.is_recent(read.now());
            let all = own.into_iter().chain(elsewhere.messages.into_iter().filter(is_current));
            Self::ranked(all.collect(), object, read.now())
        })
    }

    /// Returns what an object says about itself, whether or not it is deleting.
    pub fn of_its_own(read: &Reader, listed: &Obj) -> Self {
        read.unreported(|read| {
            let Ok(Some(object)) = read.whole(listed) else { return Self::default() };
            Self::ranked(in_object::messages(read, &object), &object, read.now())
        })
    }

    /// This is for words that come from elsewhere, such as a refused dry run.
    pub fn quoting(text: &str, place: &str) -> Self {
        let message = Some(Message::new(Source::State, place, "", text, true));
        Self {
            is_recent: true,
            ..Self::listing(Vec::from_iter(message.filter(Message::is_telling)))
        }
    }

    /// Returns why a crashing controller stopped.
    pub fn last_words(read: &Reader, controller: &Controller) -> Self {
        read.optional(|read| Self::listing(Vec::from_iter(last_words::of(read, controller))))
    }

    fn listing(messages: Vec<Message>) -> Self {
        Self { messages, ..Self::default() }
    }

    fn ranked(found: Vec<Message>, object: &Object, now: Timestamp) -> Self {
        let mut messages: Vec<Message> = Vec::new();
        for message in found {
            if !messages.iter_mut().any(|known| known.absorb(&message)) {
                messages.push(message);
            }
        }
        let all = messages.clone();
        let has_given_up = all.iter().all(|message| message.is_over(object, now));
        messages.sort_by_cached_key(|message| {
            let is_current = !message.is_over(object, now)
                && !all.iter().any(|other| message.is_superseded_by(other));
            // A conflict is routine, unless it was the last that the controller ever said.
            let is_last_word = has_given_up
                && message.topic() == Some(Topic::Conflict)
                && all.iter().all(|other| other.last_seen() <= message.last_seen());
            let (worth, is_about_deleting) =
                (message.worth(), Wording::Deleting.is_in(&message.text));
            Reverse((
                is_last_word,
                worth > Worth::Bare,
                is_current,
                worth,
                is_about_deleting,
                message.last_seen(),
            ))
        });
        let is_old = messages.first().is_some_and(|first| first.is_over(object, now));
        let is_recent = !is_old && messages.first().is_some_and(|first| first.is_recent(now));
        Self { messages, is_old, is_recent }
    }

    pub fn best(&self) -> Option<&Message> {
        self.messages.first()
    }

    fn topic(&self) -> Option<Topic> {
        self.best()?.topic()
    }

    /// Returns the best message, if it is an error that neither is over nor needs only time.
    pub fn failure(&self) -> Option<&Message> {
        self.best().filter(|best| {
            best.is_error && !self.is_old && !self.topic().is_some_and(Topic::is_progress)
        })
    }

    /// Returns a change since the best error, if that error is one that only a change ends.
    pub fn repair(
        &self,
        read: &Reader,
        object: &Object,
        controller: &Controller,
    ) -> Option<Repair> {
        let error = self.failure().filter(|error| error.class.is_lasting())?;
        let change = read.unreported(|read| {
            let settings = references::last_change_of_settings(read, object, &controller.pods);
            Shown(settings.max(repair::last(read, object, error)))
        });
        Repair::after(error, error.last.max(object.status_written()), &change.0?, read.now())
    }

    /// The controller's latest word shows no progress, and gives no reason to expect any.
    pub fn show_a_stall(&self) -> bool {
        let stalls = |failure: &Message| match failure.topic() {
            Some(Topic::Unreachable) => true,
            // What waits for its users may go after them, and a webhook would refuse the removal too.
            Some(Topic::InUse | Topic::Paused | Topic::DeniedByWebhook) => false,
            _ => failure.class.passing().is_none(),
        };
        self.has_given_up() || self.failure().is_some_and(stalls)
    }

    /// It lost a race for the removal of its finalizer, and has not tried since.
    pub fn has_given_up(&self) -> bool {
        self.is_old && self.topic() == Some(Topic::Conflict)
    }

    /// Returns the Pod whose log has the best message.
    pub fn logged_by(&self) -> Option<&ObjectId> {
        self.best()?.pod()
    }

    pub fn is_recent_failure(&self) -> bool {
        let is_about_a_setting = matches!(self.topic(), Some(Topic::Paused | Topic::Protection));
        self.is_recent && self.failure().is_some() && !is_about_a_setting
    }

    /// Gives the cause its error, and the usual fix for that kind of error.
    pub fn explain(&self, read: &Reader, object: &Object, cause: Cause) -> Cause {
        let cause = self.explain_without_fix(read, object, cause);
        match self.best() {
            Some(_) if self.has_given_up() => cause
                .fix(
                    "Restart the controller, so that it tries again. Its cleanup is probably done.",
                )
                .if_forced("Any cleanup that is left is then not done."),
            Some(best) if !self.is_old => fix::add(read, object, cause, best),
            _ => cause,
        }
    }

    pub fn explain_without_fix(&self, read: &Reader, object: &Object, cause: Cause) -> Cause {
        let Some(best) = self.best() else { return cause };
        // Another error may be a second thing to fix.
        let is_notable = |other: &&Message| {
            other.topic().is_some_and(Topic::is_failure)
                && !other.is_over(object, read.now())
                && other.topic() != best.topic()
        };
        let (notable, rest): (Vec<_>, Vec<_>) =
            self.messages.iter().skip(1).take(MAX_OTHERS).partition(is_notable);
        let cause = cause
            .refused(Message::refusals(&self.messages))
            .reporting(best.reported())
            .facts(notable.iter().map(|other| other.line()));
        cause.details([best].iter().chain(&rest).map(|message| message.line()))
    }

    /// The same, with the error as the cause's headline. `subject` is who reports it.
    pub fn lead(&self, read: &Reader, object: &Object, cause: Cause, subject: &str) -> Cause {
        let cause = self.explain(read, object, cause);
        let Some(best) = self.best() else { return cause };
        let subject = text::as_subject(best.speaker.as_deref().unwrap_or(subject));
        let gist = gist(&best.text);
        let known = best.headline(&subject, &gist);
        // One error on several objects is one cause, whatever the objects are called.
        let names = known.as_ref().map(|_| best.names()).filter(|names| !names.is_empty());
        let words = names
            .map_or_else(|| gist.clone(), |names| Vec::from_iter(names.into_values()).join(" "));
        let key = format!(
            "{} {} {} {}",
            subject,
            self.is_old,
            best.is_error,
            shape(&words.replace(object.name(), ""))
        );
        let headline = match known {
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
        cause.retitled(key, headline)
    }

    pub fn inconclusive(&self) -> Inconclusive {
        let reports = match (self.failure(), self.topic()) {
            (_, Some(Topic::InUse | Topic::NotEmpty)) => Reports::InUse,
            (Some(_), Some(Topic::TimedOut)) => Reports::AWait,
            (Some(_), _) => Reports::AFailure,
            (None, _) if self.best().is_some() && !self.is_old => Reports::AWait,
            (None, _) => Reports::Nothing,
        };
        let own = self.messages.iter().filter(|message| message.is_about_it);
        let statements = own.take(MAX_OTHERS).map(|message| text::excerpt(&message.text)).collect();
        let may_be_unrelated = self.failure().is_some_and(|failure| {
            failure.source == Source::Object
                && !failure.class.is_lasting()
                && !Wording::Deleting.is_in(&failure.with_reason())
        });
        Inconclusive { statements, reports, may_be_unrelated, ..Inconclusive::default() }
    }
}
