//! Changes in the cluster that may have mended an error. A controller in a long backoff has yet to notice them.

use jiff::Timestamp;

use super::Message;
use super::message::MAX_SILENCE;
use crate::controller::rights;
use crate::diagnosis::{Cause, Rule};
use crate::model::Object;
use crate::read::Reader;
use crate::references::Change;
use crate::text::duration::{between, brief};

/// This change came after the controller's last error.
pub struct Repair {
    pub change: Change,
    pub error: Message,
}

impl Repair {
    /// A controller that still fails says so again within its longest backoff.
    pub(super) fn after(
        error: &Message,
        said: Option<Timestamp>,
        change: &Change,
        now: Timestamp,
    ) -> Option<Self> {
        let is_untried = change.time > said? && between(change.time, now) < MAX_SILENCE;
        is_untried.then(|| Self { change: change.clone(), error: error.clone() })
    }

    /// Says what was changed. The error is only evidence, since its usual fix has been made.
    pub fn seen(&self, rule: &'static Rule, controller: &str, now: Timestamp) -> Cause {
        let Change { id, time } = &self.change;
        let summary =
            format!("{id} was changed after {controller} last failed, which may have fixed it");
        Cause::variant(rule, format!("repaired {id}"), summary)
            .fact(format!("{id} was written {} ago", brief(between(*time, now))))
            .fact(format!("The error was: {}", super::gist(&self.error.text)))
            .detail(self.error.line())
            .suspect()
    }
}

/// Returns the arguments of a kubectl command that changes nothing of the object but has its controller look again.
pub fn wake(object: &Object, now: Timestamp) -> Vec<String> {
    let touch = format!("{}/retry={}", crate::PROGRAM, now.as_second());
    object.id.kubectl_with("annotate", &["--overwrite", &touch])
}

/// Returns the last write to the object that the error misses, or to the rights of the account that it names.
pub(super) fn last(read: &Reader, object: &Object, error: &Message) -> Option<Change> {
    let names = error.names();
    let missed = names.get("kind").zip(names.get("name")).into_iter().flat_map(|(kind, name)| {
        let (namespace, name) = name.split_once('/').unwrap_or((object.namespace(), name));
        let ids = read
            .types()
            .matching(kind)
            .into_iter()
            .map(move |served| served.kind.id(namespace, name));
        ids.filter_map(|id| read.if_saved(|read| read.get(&id)).ok()?)
    });
    let namespace = names.get("namespace").map_or("", String::as_str);
    let granting = names.get("user").into_iter().flat_map(|user| {
        read.if_saved(|read| rights::held_by(read, user, namespace)).unwrap_or_default()
    });
    missed.chain(granting).filter_map(|found| Change::last_of(&found)).max()
}
