//! Whether any program has spoken for a controller that was not found: by a status, a finalizer, an Event or a request to install it.

use std::time::Duration;

use jiff::Timestamp;

use super::judge::Doubt;
use super::names::{Names, says_nothing};
use super::{Place, Spec, installer, pods};
use crate::diagnosis::{Hold, LATELY, sign_of_life};
use crate::evidence::Event;
use crate::model::{Filter, Kind, ListQuery, Object, kinds, split_api_version};
use crate::read::Reader;
use crate::text::duration::{between, brief};
use crate::text::printable;

/// A Pod that is told to stop may go on writing for this long after its last trace.
const SHUTDOWN: Duration = Duration::from_secs(60);

/// A cloud provider's API group can have hundreds of kinds, and each costs two lists.
const MAX_RELATIVES: usize = 8;

#[derive(Default)]
pub struct Voices {
    pub doubt: Option<Doubt>,
    /// The controller has been silent since this time at the earliest.
    pub last_word: Option<Timestamp>,
}

/// `last_alive` is when the install that has left a trace was last there.
pub fn hear(
    read: &Reader,
    spec: &Spec,
    object: &Object,
    names: &Names,
    last_alive: Option<Timestamp>,
) -> Voices {
    let now = read.now();
    let hold = names.finalizer.as_deref().map(Hold::finalizer);
    if let Some(sign) = hold.and_then(|hold| sign_of_life(object, &hold, now)) {
        return Voices { doubt: Some(Doubt::WritesNow(sign)), last_word: Some(now) };
    }
    if matches!(spec.place, Place::Only(_)) {
        return Voices::default();
    }
    let is_local = spec.place == Place::ObjectsNamespace || object.id.kind.is_built_in();
    let namespace = if is_local { object.namespace() } else { "" };
    let key =
        format!("the last word of {spec:?} by {names:?} on {:?} in {namespace}", object.id.kind);
    let latest = read.shared(&key, |read| last_word(read, spec, object, names, namespace));
    let install = of_an_install(read, spec, object, names, last_alive);
    let Some((time, what)) = latest.as_ref() else { return install };

    // A word that is later than the trace is from another install, and nothing shows that one to have gone.
    let (window, deleted) = (read.stuck_after(), object.deleting_since());
    let window_began = now.checked_sub(window).ok();
    let counts_from = match last_alive {
        Some(last_alive) => {
            // It was a last word only if the silence after it is longer than the shutdown before it.
            let shutdown = SHUTDOWN.min(between(*time, now));
            last_alive.checked_add(shutdown).ok().max(deleted.into_iter().chain(window_began).min())
        }
        None => deleted.or(window_began),
    };
    // Whoever asks for no wait has still not said that a program which is writing right now is gone.
    let is_in_earshot = !window.is_zero() || Some(*time) > deleted && between(*time, now) <= LATELY;
    let is_anothers = is_in_earshot && Some(*time) >= counts_from;
    let doubt =
        is_anothers.then(|| Doubt::Spoke(format!("{what} {} ago", brief(between(*time, now)))));
    Voices { doubt: doubt.or(install.doubt), last_word: install.last_word.max(Some(*time)) }
}

/// An install that has no Lease and no account shows only in a request for it, or in the Events about its Pods.
fn of_an_install(
    read: &Reader,
    spec: &Spec,
    object: &Object,
    names: &Names,
    last_alive: Option<Timestamp>,
) -> Voices {
    let doubt = installer::standing(read, spec, object, names, last_alive).map(Doubt::Requested);
    let namespace = if spec.place == Place::ObjectsNamespace { object.namespace() } else { "" };
    let workloads = spec.workloads.iter().filter(|name| !says_nothing(name));
    let traces =
        workloads.map(|name| read.if_saved(|read| pods::last_trace(read, namespace, name)));
    Voices { doubt, last_word: traces.flatten().flatten().max() }
}

fn last_word(
    read: &Reader,
    spec: &Spec,
    object: &Object,
    names: &Names,
    namespace: &str,
) -> Option<(Timestamp, String)> {
    let kind = &object.id.kind;
    let finalizer = names.finalizer.as_deref().unwrap_or_default();
    // Kubernetes and the kind's own project speak about these all the time.
    let is_shared = kind.is_built_in() || finalizer.is_empty();
    let may_be_it = |speaker: &str, about: &Object| {
        let is_named = about.manager_of(finalizer) == Some(speaker) || spec.names(speaker);
        let holds_another =
            about.meta.finalizers.iter().any(|other| about.manager_of(other) == Some(speaker));
        let is_a_person = speaker.starts_with("kubectl");
        !is_a_person && (is_named || !is_shared && !holds_another && !spec.excuses(speaker))
    };
    // A program that is known by its name may be heard on any kind of the API group.
    let is_known = |speaker: &str| names.manager() == Some(speaker) || spec.names(speaker);
    let relatives = read
        .types()
        .listable()
        .filter(|served| served.kind.group == kind.group && served.kind != *kind && !is_shared);
    let kinds = Vec::from_iter(
        [kind].into_iter().chain(relatives.take(MAX_RELATIVES).map(|served| &served.kind)),
    );
    let list =
        |query: ListQuery| read.if_saved(|read| read.list(&query, |_| true)).unwrap_or_default();
    let about = |kind: &Kind| {
        kinds::EVENT
            .within(namespace)
            .filtered(Filter::Field("involvedObject.kind", kind.to_string()))
    };
    let events = Vec::from_iter(kinds.iter().map(|kind| list(about(kind))));
    let alike = Vec::from_iter(kinds.iter().map(|kind| list(kind.within(namespace).metadata())));
    let writes = alike.iter().flatten().flat_map(|other| {
        let writes = other.writes_for(finalizer).filter(|write| {
            if other.is(kind) { may_be_it(&write.manager, other) } else { is_known(&write.manager) }
        });
        writes.map(|write| {
            (
                write.time,
                format!("field manager {} wrote to {}", printable(&write.manager), other.id),
            )
        })
    });
    let posts = events.iter().flatten().filter_map(|event| {
        let text = |at: &str| event.field_if_saved(at)?.as_str();
        let sender = text("/source/component").or(text("/reportingComponent")).unwrap_or_default();
        let group = text("/involvedObject/apiVersion").map(|version| split_api_version(version).0);
        let about_kind = text("/involvedObject/kind")?;
        let is_its =
            if about_kind == kind.name { may_be_it(sender, object) } else { is_known(sender) };
        if !is_its || group.is_some_and(|group| group != kind.group) {
            return None;
        }
        let sender = printable(if sender.is_empty() { "something" } else { sender });
        let about = printable(text("/involvedObject/name")?);
        Some((
            // The Event's own time is by its sender's clock, and the server stamps each write to it.
            Event::of(read, event)?.last_seen.max(event.last_write())?,
            format!("{sender} posted an Event about {} {about}", printable(about_kind)),
        ))
    });
    writes.chain(posts).max()
}
