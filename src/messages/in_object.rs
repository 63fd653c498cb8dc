//! What an object says about itself: its conditions, the rest of its status, its annotations and its Events.

use serde_json::Value;

use super::Message;
use super::classify::Wording;
use super::message::Source;
use crate::evidence::{self, Event};
use crate::model::{Object, kinds, pointer};
use crate::read::{Reader, Shown};

const MAX_DEPTH: usize = 4;
const MAX_EVENTS: usize = 6;
/// Controllers keep a message under a key that ends in one of these.
const MESSAGE_KEYS: [&str; 8] =
    ["error", "errors", "message", "msg", "reason", "phase", "state", "status"];

pub fn messages(read: &Reader, object: &Object) -> Vec<Message> {
    // A Pod's conditions are about running it.
    let conditions = if object.is(&kinds::POD) { Vec::new() } else { object.conditions() };
    // The namespace controller has no part in a Namespace without spec.finalizers, so what it last said is stale.
    let is_let_go = object.is(&kinds::NAMESPACE)
        && object.parse("/spec/finalizers").is_ok_and(|names: Vec<String>| names.is_empty());
    let conditions = conditions.iter().filter(|condition| {
        !(evidence::is_healthy(condition) || is_let_go && condition.name.starts_with("Namespace"))
    });
    let conditions = conditions.map(|condition| Message::of_condition(object, condition));
    let all = conditions.chain(in_status(object)).chain(in_annotations(object));
    all.filter(Message::is_telling).chain(in_events(read, object)).collect()
}

fn in_status(object: &Object) -> Vec<Message> {
    let mut found = Vec::new();
    let mut open = Vec::from_iter(
        object
            .peek("/status")
            .map(|status| (vec!["status".to_owned()], "/status".to_owned(), status)),
    );
    // The kubelet keeps nothing there about a deletion.
    open.retain(|_| !object.is(&kinds::POD) && !object.is(&kinds::NODE));
    while let Some((keys, at, value)) = open.pop() {
        match value {
            Value::Object(fields) if keys.len() <= MAX_DEPTH => {
                let fields = fields
                    .iter()
                    .rev()
                    .filter(|(key, _)| !matches!(key.as_str(), "conditions" | "history"));
                open.extend(fields.map(|(key, it)| {
                    (
                        [&keys[..], std::slice::from_ref(key)].concat(),
                        format!("{at}{}", pointer([key.as_str()])),
                        it,
                    )
                }));
            }
            Value::Array(items) => {
                open.extend(
                    items
                        .iter()
                        .enumerate()
                        .rev()
                        .map(|(index, it)| (keys.clone(), format!("{at}/{index}"), it)),
                );
            }
            Value::String(text) => {
                let path = keys.join(".");
                let lower = path.to_lowercase();
                let is_marked = ["error", "fail", ".kopf."].iter().any(|word| lower.contains(word));
                let is_message = MESSAGE_KEYS.iter().any(|end| lower.ends_with(end))
                    && !text.is_empty()
                    || lower.contains("error") && text.contains(' ');
                let message =
                    is_message.then(|| Message::new(Source::Object, &path, "", text, is_marked));
                let message =
                    message.filter(Message::is_telling).inspect(|_| _ = object.field(&at));
                found.extend(message.map(|message| message.at(object.status_written())));
            }
            _ => {}
        }
    }
    found
}

fn in_annotations(object: &Object) -> impl Iterator<Item = Message> {
    let holds_one = |(key, value): &(&String, &String)| {
        let is_from_kopf =
            value.contains("\"retries\"") && evidence::Progress::parse(value).is_some();
        is_from_kopf || key.to_lowercase().ends_with("error") && value.contains(' ')
    };
    object
        .meta
        .annotations
        .iter()
        .filter(holds_one)
        .filter_map(|(key, _)| Message::of_annotation(object, key))
}

fn in_events(read: &Reader, object: &Object) -> Vec<Message> {
    let telling = |events: Vec<Event>| {
        let messages = events.iter().map(|event| Message::of_event(object, event));
        Vec::from_iter(messages.filter(Message::is_telling).take(MAX_EVENTS))
    };
    let warnings = telling(evidence::warnings(read, object).unwrap_or_default());
    // A Pod has many routine Events, and none about a wait.
    if object.is(&kinds::POD) {
        return warnings;
    }
    let notices = read.unreported(|read| {
        let mut notices = evidence::notices(read, object).unwrap_or_default();
        notices.retain(|event| {
            // Kubernetes tells of its own kinds' life all the time, and is not the finalizer's controller.
            (event.last_seen.is_none() || event.last_seen >= object.deleting_since())
                && (!(object.id.kind.is_built_in() && object.is_deleting())
                    || Wording::Deleting.is_in(&format!("{} {}", event.reason, event.message)))
        });
        Shown(telling(notices))
    });
    [warnings, notices.0].concat()
}

/// A policy engine or an owner may report, on itself, what it does to this object.
pub fn in_others_events(read: &Reader, object: &Object) -> Vec<Message> {
    let message = |(subject, event): (String, Event)| {
        let place = format!("an Event on {subject}");
        let found =
            Message::new(Source::Event, &place, "", &event.message, true).at(event.last_seen);
        Message { speaker: Some(subject), ..found }
    };
    let events = evidence::warnings_that_name(read, object).into_iter();
    let events = events.filter(|(_, event)| event.last_seen >= object.deleting_since());
    events.map(message).filter(Message::is_telling).take(MAX_EVENTS).collect()
}
