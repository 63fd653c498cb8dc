//! What a controller's log shows of an object beyond its errors and waits, where it has none of those.

use std::collections::HashMap;

use jiff::Timestamp;

use super::log::{self, ControllerLog, Record};
use super::{Message, Topic, gist, shape};
use crate::model::{Obj, Object};
use crate::read::Reader;
use crate::text::{self, log_line::Level};

const MAX_ERRORS: usize = 200;

#[derive(Default)]
pub struct Overheard {
    /// This is the last line about the object, whatever it says.
    pub last_line: Option<Message>,
    /// This error has been repeated since then, and is not shown to be about an unrelated object.
    pub error: Option<(Closeness, Message)>,
    /// The log is shown to have no line about the object after this time.
    pub silent_since: Option<Timestamp>,
}

impl Overheard {
    pub fn in_logs(read: &Reader, pods: &[Obj], object: &Object) -> Self {
        let logs = log::of(read, pods, false);
        let since = object.deleting_since();
        let mut heard = Self::default();
        for log in &logs {
            let is_new = |record: &&Record| record.line.time.is_none_or(|time| Some(time) >= since);
            let last = log.naming(object).rev().find(|it| !it.names_another(object));
            let last = last.inspect(|record| log.keep(record));
            // A line without a time may have been written just now.
            let time = last.map(|record| record.line.time.unwrap_or(read.now()));
            heard.silent_since =
                [heard.silent_since, time, log.cut_before(), since].into_iter().flatten().max();
            heard.last_line = heard.last_line.or(last.map(|it| Message::of_record(it, &log.pod)));
            let key = format!("repeated errors of {} {}", log.pod, log.container);
            let repeated = read.shared(&key, |_| repeated_errors(log));
            let repeated = repeated.iter().map(|places| places.map(|place| &log.records[place]));
            let current = repeated.filter(|[last, _]| is_new(last));
            let ranked = current.filter_map(|pair| Some((closeness(read, pair[0], object)?, pair)));
            if let Some((closeness, pair)) = ranked.rev().max_by_key(|(closeness, _)| *closeness) {
                pair.iter().for_each(|record| log.keep(record));
                heard.error =
                    heard.error.or(Some((closeness, Message::of_record(pair[0], &log.pod))));
            }
        }
        heard
    }
}

/// Returns the places of the last two of each error that stands more than once, with the newest error first.
fn repeated_errors(log: &ControllerLog) -> Vec<[usize; 2]> {
    let is_error =
        |record: &Record| record.line.level >= Some(Level::Warning) || record.line.has_error;
    let errors = log.records.iter().enumerate().rev().filter(|(_, record)| is_error(record));
    let (mut last, mut repeated) = (HashMap::new(), Vec::new());
    for (place, record) in errors.take(MAX_ERRORS) {
        let message = Message::of_record(record, &log.pod);
        if !message.is_error || !message.is_telling() || message.topic() == Some(Topic::Conflict) {
            continue;
        }
        let key = (shape(&gist(&message.text)), record.line.field(&["name"]));
        match last.get_mut(&key) {
            None => _ = last.insert(key, Some(place)),
            Some(later) => repeated.extend(later.take().map(|later| [later, place])),
        }
    }
    repeated.sort_by_key(|[later, _]| std::cmp::Reverse(*later));
    repeated
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    NamesNoObject,
    /// It is about a namesake or a part of the object, or has the object's UID.
    HasItsName,
}

fn closeness(read: &Reader, record: &Record, object: &Object) -> Option<Closeness> {
    let line = &record.line;
    let is_elsewhere = line.field(&["namespace"]).is_some_and(|namespace| {
        !namespace.is_empty() && !object.namespace().is_empty() && namespace != object.namespace()
    });
    let names = text::names_in(&line.text).chain(line.field(&["name"]));
    let has_its_name = names.into_iter().any(|name| {
        text::has_word(name, object.name())
            || name.contains(&object.meta.uid) && !object.meta.uid.is_empty()
    });
    match line.field(&["name"]).is_none() && !record.names_an_object(read) {
        _ if is_elsewhere => None,
        _ if has_its_name => Some(Closeness::HasItsName),
        names_no_object => names_no_object.then_some(Closeness::NamesNoObject),
    }
}
