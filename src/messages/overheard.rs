//! What a controller's log shows of an object beyond its errors and waits, where it has none of those.

use indexmap::IndexMap;
use jiff::Timestamp;

use super::log::{self, ControllerLog, Record};
use super::message::ONE_ATTEMPT;
use super::{Message, Topic, gist, shape};
use crate::model::{Obj, Object};
use crate::read::Reader;
use crate::text::{self, duration::between};

const MAX_ERRORS: usize = 200;

#[derive(Default)]
pub struct Overheard {
    /// This is the last line about the object, whatever it says.
    pub last_line: Option<Message>,
    /// The log is shown to have no line about the object after this time.
    pub silent_since: Option<Timestamp>,
}

impl Overheard {
    pub fn in_logs(read: &Reader, pods: &[Obj], object: &Object) -> Self {
        let logs = log::of(read, pods, false);
        let since = object.deleting_since();
        let mut heard = Self::default();
        for log in &logs {
            let last = log.naming(object).rev().find(|it| !it.names_another(object));
            let last = last.inspect(|record| log.keep(record));
            // A line without a time may have been written just now.
            let time = last.map(|record| record.line.time.unwrap_or(read.now()));
            heard.silent_since =
                [heard.silent_since, time, log.cut_before(), since].into_iter().flatten().max();
            heard.last_line = heard.last_line.or(last.map(|it| Message::of_record(it, &log.pod)));
        }
        heard
    }
}

/// Returns the error since its deletion began that is the closest to the object.
pub fn closest_error(read: &Reader, pods: &[Obj], object: &Object) -> Option<(Closeness, Message)> {
    let since = object.deleting_since();
    let is_new = |record: &&Record| record.line.time.is_none_or(|time| Some(time) >= since);
    let mut closest: Option<(Closeness, Message)> = None;
    for log in &log::of(read, pods, false) {
        let key = format!("distinct errors of {} {}", log.pod, log.container);
        let errors = read.shared(&key, |_| distinct_errors(log));
        let ranked = errors.iter().filter_map(|(last, earlier)| {
            let (last, earlier) = (&log.records[*last], earlier.map(|it| &log.records[it]));
            let closeness = is_new(&last).then(|| closeness(read, last, object))?;
            // One error by itself is tied to the object only by its name, or by coming right after its deletion.
            let delay = since.zip(last.line.time).map(|(since, time)| between(since, time));
            let is_prompt = delay.is_some_and(|delay| delay <= ONE_ATTEMPT);
            let counts = match closeness {
                Closeness::AboutAnother => earlier.is_some(),
                Closeness::NamesNoObject => earlier.is_some() || is_prompt,
                Closeness::HasItsName => true,
            };
            counts.then_some((closeness, last, earlier))
        });
        let best =
            ranked.rev().max_by_key(|(closeness, _, earlier)| (*closeness, earlier.is_some()));
        if let Some((closeness, last, earlier)) = best
            && closest.as_ref().is_none_or(|(known, _)| *known < closeness)
        {
            earlier.into_iter().chain([last]).for_each(|record| log.keep(record));
            closest = Some((closeness, Message::of_record(last, &log.pod)));
        }
    }
    closest
}

/// Returns the place of each error's last record, with that of the one before. The newest error comes first.
fn distinct_errors(log: &ControllerLog) -> Vec<(usize, Option<usize>)> {
    let errors = log.records.iter().enumerate().rev().filter(|(_, record)| record.is_error());
    let mut places = IndexMap::<_, (usize, Option<usize>)>::new();
    for (place, record) in errors.take(MAX_ERRORS) {
        let message = Message::of_record(record, &log.pod);
        if message.is_error && message.is_telling() && message.topic() != Some(Topic::Conflict) {
            let key = (shape(&gist(&message.text)), record.line.field(&["name"]));
            let known =
                places.entry(key).and_modify(|(_, earlier)| _ = earlier.get_or_insert(place));
            known.or_insert((place, None));
        }
    }
    places.into_values().collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    /// A controller that works on one object at a time may never get past it.
    AboutAnother,
    NamesNoObject,
    /// It is about a namesake or a part of the object, or has the object's UID.
    HasItsName,
}

fn closeness(read: &Reader, record: &Record, object: &Object) -> Closeness {
    let (line, uid) = (&record.line, &object.meta.uid);
    let is_elsewhere = line
        .field(&["namespace"])
        .is_some_and(|namespace| !object.namespace().is_empty() && namespace != object.namespace());
    let mut names = text::names_in(&line.text).chain(line.field(&["name"]));
    if is_elsewhere {
        Closeness::AboutAnother
    } else if names.any(|name| {
        name.contains(object.name()) && text::has_word(name, object.name())
            || !uid.is_empty() && name.contains(uid)
    }) {
        Closeness::HasItsName
    } else if line.field(&["name"]).is_some() || record.names_an_object(read) {
        Closeness::AboutAnother
    } else {
        Closeness::NamesNoObject
    }
}
