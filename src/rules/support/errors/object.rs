//! What an object says about itself: its conditions, the rest of its status, its annotations and its Events.

use serde_json::Value;

use super::{Errors, Statement, When};
use crate::model::{Condition, Object, kinds, pointer};
use crate::read::Reader;
use crate::rules::support::evidence::{self, Progress, Warning};

const MAX_DEPTH: usize = 4;
const MAX_EVENTS: usize = 6;
/// The ends of keys under which controllers keep a message.
const MESSAGE_KEYS: [&str; 8] =
    ["error", "errors", "message", "msg", "reason", "phase", "state", "status"];

pub fn statements(read: &Reader, object: &Object) -> Vec<Statement> {
    // A Pod's conditions are about running it.
    let conditions = if object.is(&kinds::POD) { Vec::new() } else { object.conditions() };
    let conditions = conditions.iter().filter_map(|it| of_condition(object, it));
    conditions
        .chain(in_status(object))
        .chain(in_annotations(object))
        .chain(in_events(read, object))
        .collect()
}

fn of_condition(object: &Object, condition: &Condition) -> Option<Statement> {
    let Condition { name, reason, message, .. } = condition;
    if evidence::is_healthy(condition) {
        return None;
    }
    let text = if message.is_empty() { reason } else { message };
    let when = When::StandsSince(condition.last_transition_time);
    // Not being ready is what a deletion leads to, and no error by itself.
    let is_marked = evidence::is_failing(condition)
        && (condition.is_true() || super::wording::tells_of_an_error(reason));
    let statement = Statement::new(text, &format!("condition {name}"), is_marked, when)?;
    Some(Statement { line: evidence::describe(object, condition), ..statement })
}

fn in_status(object: &Object) -> Vec<Statement> {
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
                let is_message =
                    MESSAGE_KEYS.iter().any(|end| lower.ends_with(end)) && !text.is_empty();
                let when = When::StandsSince(object.status_written());
                let statement =
                    is_message.then(|| Statement::new(text, &path, is_marked, when)).flatten();
                found.extend(statement.inspect(|_| _ = object.field(&at)));
            }
            _ => {}
        }
    }
    found
}

fn in_annotations(object: &Object) -> Vec<Statement> {
    let statement = |(key, value): (&String, &String)| {
        let progress = value.contains("\"retries\"").then(|| Progress::parse(value)).flatten();
        let name = key.rsplit('/').next().unwrap_or(key).to_lowercase();
        let (text, source) = match &progress {
            Some(it) => (&it.message, format!("annotation {key}, after {} tries", it.retries)),
            None if name.ends_with("error") && value.contains(' ') => {
                (value, format!("annotation {key}"))
            }
            None => return None,
        };
        let when = When::StandsSince(progress.as_ref().and_then(Progress::since));
        Statement::new(text, &source, true, when).inspect(|_| _ = object.annotation(key))
    };
    object.meta.annotations.iter().filter_map(statement).collect()
}

fn in_events(read: &Reader, object: &Object) -> Vec<Statement> {
    let statements = |events: Vec<Warning>, is_warning| {
        let statement = |event: &Warning| {
            let found = Statement::new(
                &event.message,
                "an Event",
                is_warning,
                When::LastSeen(event.last_seen),
            )?;
            Some(Statement { line: event.describe(object), ..found })
        };
        let is_since_deletion =
            |it: &&Warning| it.last_seen.is_none() || it.last_seen >= object.deleting_since();
        events
            .iter()
            .filter(|it| is_warning || is_since_deletion(it))
            .filter_map(statement)
            .take(MAX_EVENTS)
            .collect()
    };
    let warnings: Vec<_> = statements(evidence::warnings(read, object).unwrap_or_default(), true);
    // A Pod has many routine Events, and none about a wait.
    let others = read.unreported(|read| Errors {
        statements: if object.is(&kinds::POD) {
            Vec::new()
        } else {
            statements(evidence::notices(read, object).unwrap_or_default(), false)
        },
        ..Errors::default()
    });
    [warnings, others.statements].concat()
}

/// A policy engine or an owner may report, on itself, what it does to this object.
pub fn in_others_events(read: &Reader, object: &Object) -> Vec<Statement> {
    let statement = |(subject, event): (String, Warning)| {
        let (source, when) = (format!("an Event on {subject}"), When::LastSeen(event.last_seen));
        let found = Statement::new(&event.message, &source, true, when)?;
        Some(Statement { speaker: Some(subject), ..found })
    };
    let events = evidence::warnings_that_name(read, object).into_iter();
    let events = events.filter(|(_, it)| it.last_seen >= object.deleting_since());
    events.filter_map(statement).take(MAX_EVENTS).collect()
}
