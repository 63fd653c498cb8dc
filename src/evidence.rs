//! What an object says about itself: conditions, Events and field managers, as lines of evidence.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;

use crate::diagnosis::Hold;
use crate::model::{Condition, Filter, Hint, ListQuery, Obj, Object, kinds};
use crate::read::{Read, Reader};

/// True is the bad news for a condition whose name has one of these.
const BAD_WHEN_TRUE: [&str; 8] =
    ["Fail", "Error", "Degraded", "Stalled", "Blocked", "Pressure", "Unavailable", "Remaining"];
/// False is the bad news for these.
const BAD_WHEN_FALSE: [&str; 8] =
    ["Ready", "Available", "Synced", "Healthy", "Succeeded", "Reconciled", "Valid", "Running"];

pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
    pub first_seen: Option<Timestamp>,
    pub last_seen: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    #[serde(rename = "type")]
    sort: String,
    reason: String,
    message: String,
    first_timestamp: Option<Timestamp>,
    last_timestamp: Option<Timestamp>,
    event_time: Option<Timestamp>,
    series: Option<Series>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Involved {
    kind: String,
    name: String,
    uid: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Series {
    last_observed_time: Option<Timestamp>,
}

/// kopf records a handler that has not succeeded in an annotation of this shape.
#[derive(Deserialize)]
pub struct Progress {
    started: Option<String>,
    #[serde(default)]
    success: bool,
    #[serde(default)]
    pub retries: u64,
    pub message: String,
}

impl Progress {
    pub fn parse(annotation: &str) -> Option<Self> {
        serde_json::from_str(annotation).ok().filter(|it: &Self| !it.success)
    }

    /// Older releases leave out the offset, and mean UTC.
    pub fn since(&self) -> Option<Timestamp> {
        let started = self.started.as_ref()?;
        started.parse().or_else(|_| format!("{started}Z").parse()).ok()
    }
}

pub fn describe(object: &Object, condition: &Condition) -> String {
    format!("{} condition {}", object.id.kind, state_of(condition))
}

/// Returns its type and its status, and then its reason and its message.
pub fn state_of(condition: &Condition) -> String {
    let Condition { name, status, reason, message, .. } = condition;
    let details: Vec<_> =
        [reason, message].into_iter().filter(|it| !it.is_empty()).cloned().collect();
    let colon = if details.is_empty() { "" } else { ": " };
    format!("{name}={status}{colon}{}", details.join(": "))
}

/// Describes one named condition, if the object has it.
pub fn condition(object: &Object, name: &str) -> Option<String> {
    object.condition(name).map(|condition| describe(object, &condition))
}

pub fn is_failing(condition: &Condition) -> bool {
    let mentions = |parts: &[&str]| parts.iter().any(|part| condition.name.contains(part));
    if mentions(&BAD_WHEN_TRUE) {
        return condition.is_true();
    }
    let reason_is_bad = ["Fail", "Error"].iter().any(|part| condition.reason.contains(part));
    !condition.is_true() && (reason_is_bad || (condition.is_false() && mentions(&BAD_WHEN_FALSE)))
}

/// Returns when a condition last showed a pass that succeeded, or a part that was deleted.
pub fn last_success(object: &Object) -> Option<Timestamp> {
    const HEALTH: [&str; 4] = ["Ready", "Synced", "Reconciled", "LastAsyncOperation"];
    let is_success = |it: &Condition| {
        (HEALTH.contains(&it.name.as_str()) && it.is_true()) || it.reason == "Deleted"
    };
    let successes = object.conditions().into_iter().filter(is_success);
    successes.filter_map(|success| success.last_transition_time).max()
}

pub fn is_healthy(condition: &Condition) -> bool {
    let mentions = |parts: &[&str]| parts.iter().any(|part| condition.name.contains(part));
    if mentions(&BAD_WHEN_TRUE) || condition.name.contains("Paused") {
        return !condition.is_true();
    }
    condition.is_true() && mentions(&BAD_WHEN_FALSE)
}

/// Returns the Warning Events about this very object, with the newest first.
pub fn warnings(read: &Reader, object: &Object) -> Read<Vec<Event>> {
    let of_its_kind = Hint::Field("involvedObject.kind", object.id.kind.to_string());
    events(read, object, warnings_in(place_of(object)).hinted(of_its_kind), "Warning")
}

/// Returns its Normal Events, in which some controllers say what they wait for.
pub fn notices(read: &Reader, object: &Object) -> Read<Vec<Event>> {
    let of_its_kind = Filter::Field("involvedObject.kind", object.id.kind.to_string());
    events(read, object, kinds::EVENT.within(place_of(object)).filtered(of_its_kind), "Normal")
}

fn warnings_in(namespace: &str) -> ListQuery {
    kinds::EVENT.within(namespace).filtered(Filter::Field("type", "Warning".into()))
}

/// Events about cluster-scoped objects are kept in `default`.
fn place_of(object: &Object) -> &str {
    if object.namespace().is_empty() { "default" } else { object.namespace() }
}

fn events(read: &Reader, object: &Object, query: ListQuery, sort: &str) -> Read<Vec<Event>> {
    let by_object = read.shared(&format!("events by {query:?}"), |read| -> Read<_> {
        let mut by_object = HashMap::<(String, String), Vec<(String, Obj)>>::new();
        for event in read.list(&query, |it| it.field("/type").is_none_or(|it| it == sort))? {
            let Involved { kind, name, uid } =
                read.view(&event, "/involvedObject").unwrap_or_default();
            by_object.entry((kind, name)).or_default().push((uid, event));
        }
        Ok(by_object)
    });
    let by_object = by_object.as_ref().as_ref().map_err(|unread| *unread)?;
    let events = by_object.get(&(object.id.kind.to_string(), object.name().to_owned()));
    let same_uid =
        |uid: &str| uid.is_empty() || object.meta.uid.is_empty() || uid == object.meta.uid;
    let mut warnings: Vec<_> = (events.into_iter().flatten())
        .filter(|(uid, _)| same_uid(uid))
        .filter_map(|(_, event)| Event::of(read, event))
        .collect();
    warnings.sort_by_key(|warning| std::cmp::Reverse(warning.last_seen));
    Ok(warnings)
}

/// Returns the Warning Events about other objects whose message has its `NAMESPACE/NAME`, each with that other object.
pub fn warnings_that_name(read: &Reader, object: &Object) -> Vec<(String, Event)> {
    let places = indexmap::IndexSet::from([object.namespace(), "default"]);
    let indexes = places.iter().filter(|_| !object.namespace().is_empty()).map(|namespace| {
        read.shared(&format!("events in {namespace} by the names in them"), |read| {
            // Those in `default` are shared by the objects of every namespace.
            let hint = (*namespace != "default").then(|| Hint::Mentions(format!("{namespace}/")));
            let query = ListQuery { hint, ..warnings_in(namespace) };
            let mut by_name = HashMap::<String, Vec<Obj>>::new();
            for event in read.list(&query, |_| true).unwrap_or_default() {
                let message = event.peek("/message").and_then(|it| it.as_str()).unwrap_or_default();
                let words =
                    message.split(|it: char| !it.is_ascii_alphanumeric() && !"-./".contains(it));
                for name in words.filter(|word| word.contains('/')) {
                    by_name
                        .entry(name.trim_end_matches('.').to_owned())
                        .or_default()
                        .push(event.clone());
                }
            }
            by_name
        })
    });
    let events =
        indexes.flat_map(|index| index.get(&object.id.short()).cloned().unwrap_or_default());
    let about_another = |event: Obj| {
        let Involved { kind, name, .. } = read.view(&event, "/involvedObject").ok()?;
        // An Event on a namesake, such as a Deployment's Service, speaks of itself.
        (name != object.name()).then_some((format!("{kind} {name}"), Event::of(read, &event)?))
    };
    events.filter_map(about_another).collect()
}

impl Event {
    pub fn of(read: &Reader, object: &Object) -> Option<Self> {
        let event: Fields = read.view(object, "").ok()?;
        let observed = event.series.and_then(|series| series.last_observed_time);
        Some(Self {
            is_warning: event.sort != "Normal",
            first_seen: event
                .first_timestamp
                .or(event.event_time)
                .or(object.meta.creation_timestamp),
            last_seen: observed.or(event.last_timestamp).or(event.event_time),
            reason: event.reason,
            message: event.message,
        })
    }
}

/// Names the hold in full, and who added it.
pub fn field_manager(object: &Object, hold: &Hold) -> String {
    let what = match hold {
        Hold::Finalizer(name) => format!("{} has finalizer {name}", object.id.kind),
        Hold::Hook(key) => format!("{} has annotation {key}", object.id.kind),
    };
    match object.manager_of(hold.key()) {
        Some(manager) => format!("{what}, added by field manager {manager}"),
        None => what,
    }
}
