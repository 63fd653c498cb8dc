//! Why a crashing controller stopped.

use std::rc::Rc;

use super::Message;
use super::classify::Wording;
use super::log::{self, ControllerLog, Record};
use super::message::Source;
use crate::controller::{Controller, State, pods};
use crate::model::Obj;
use crate::read::Reader;
use crate::text::log_line::Level;

const MAX_RECORDS: usize = 60;
const MAX_LAST_LINES: usize = 5;
const MAX_FRAMES: usize = 12;

/// A container that was killed from outside has no say in it, so its log is not asked.
pub fn of(read: &Reader, controller: &Controller) -> Option<Message> {
    if controller.state != State::Crashing {
        return None;
    }
    if let Some(killing) = controller.pods.iter().find_map(|pod| pods::killing(read, pod)) {
        let found = Message::new(Source::State, "its Pod's status", "", killing, true);
        return Some(Message { is_about_it: false, ..found });
    }
    let search =
        |read: &Reader| log::of(read, &controller.pods, true).iter().find_map(|log| in_log(log));
    read.if_saved(|read| Ok(search(read))).unwrap_or_default()
}

/// Returns an error among the last few lines of any Pod, or else its last line.
pub fn end_of_log(read: &Reader, pod: &Obj) -> Option<Message> {
    let last_word = |log: &Rc<ControllerLog>| {
        let last = log.records.iter().rev().filter(|it| !it.is_in_a_block).take(MAX_LAST_LINES);
        let messages = Vec::from_iter(last.map(|it| (it, Message::of_record(it, &log.pod))));
        let error = messages.iter().find(|(_, it)| it.is_error && it.is_telling());
        let (record, message) = error.or(messages.first())?;
        log.keep(record);
        Some(Message { is_error: error.is_some(), ..message.clone() })
    };
    log::of(read, std::slice::from_ref(pod), false).iter().find_map(last_word)
}

/// Returns its panic, its last error or else its last line, whatever usage text or stack follows that.
fn in_log(log: &ControllerLog) -> Option<Message> {
    let may_be_the_reason =
        |it: &&Record| !it.is_in_a_block && !Wording::Stopping.is_in(&it.line.text);
    let last = || log.records.iter().rev().filter(may_be_the_reason).take(MAX_RECORDS);
    let is_error = |it: &&Record| {
        it.line.level == Some(Level::Error)
            || it.line.level.is_none() && Wording::Error.is_in(&it.line.text)
    };
    let panic = last().find(|it| it.line.text.starts_with("panic:"));
    let record = panic.or(last().find(is_error)).or(last().next())?;
    log.keep(record);
    // What a program prints outside its logger's format, and just before it exits, is its reason.
    let is_error =
        is_error(&record) || record.line.level.is_none() || Wording::Error.is_in(&record.line.text);
    let place = panic.and_then(|panic| own_frame(log, panic)).map(|it| format!(", in {it}"));
    let text = record.line.text.clone() + &place.unwrap_or_default();
    let found = Message::new(Source::State, "its log before the last restart", "", &text, is_error);
    Some(Message {
        heading: "Before its last restart: ".to_owned(),
        pattern: found.pattern.filter(|pattern| is_error && pattern.entry.topic.is_failure()),
        is_about_it: false,
        is_error,
        ..found
    })
}

/// The first function in the stack that is the controller's own says where to look.
fn own_frame<'a>(log: &'a ControllerLog, panic: &Record) -> Option<&'a str> {
    let is_own = |it: &&Record| {
        let text = &it.line.text;
        let libraries = ["runtime", "k8s.io/", "sigs.k8s.io/controller-runtime", "panic"];
        text.contains(").") && !libraries.iter().any(|library| text.starts_with(library))
    };
    let frames = log.records.iter().filter(|it| it.places.start > panic.places.start);
    let frame = frames.take(MAX_FRAMES).find(is_own).inspect(|it| log.keep(it))?;
    frame.line.text.rsplit_once('(')?.0.rsplit('/').next()
}
