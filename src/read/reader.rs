//! What rules read through. Every failed read is recorded, so none can pass for an absence.
//!
//! This file has the reads themselves. `modes` has the ways to group them, and `questions` what is built on them.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::{ReadLog, Snapshot};
use crate::cloud::{Finding, Provider, Question};
use crate::model::{
    Discovery, Gap, GapReason, ListQuery, Log, LogQuery, Obj, Object, ObjectId, Probe, Reply,
    WorkloadName, holds_credentials,
};

/// The read gave no answer. The reader has recorded why.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unread {
    /// The work is done again once the answer is there.
    Pending,
    Failed,
    /// A dump or a recording lacks it.
    NotSaved,
}

impl Unread {
    /// This reads well after an object's name.
    pub fn predicate(self) -> &'static str {
        if self == Self::NotSaved { "is not in the dump" } else { "could not be read" }
    }
}

pub type Read<T> = Result<T, Unread>;

pub struct Reader<'a> {
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) log: RefCell<ReadLog>,
}

impl Snapshot<'_> {
    pub fn reader(&self) -> Reader<'_> {
        Reader { snapshot: self, log: RefCell::default() }
    }

    /// Runs `work` until it has its answers, and also returns what it could not find out.
    pub async fn settle<T>(&self, work: impl Fn(&Reader) -> T) -> (T, Vec<Gap>) {
        let attempt = || {
            let read = self.reader();
            (work(&read), read.finish().gaps)
        };
        self.run_to_fixpoint(attempt).await
    }
}

impl<'a> Reader<'a> {
    pub fn finish(self) -> ReadLog {
        self.log.into_inner()
    }

    pub fn now(&self) -> Timestamp {
        self.snapshot.now
    }

    /// Something is overdue only if it was by this time, since a bundle's objects may be from the start of its collection.
    pub fn earliest(&self) -> Timestamp {
        self.snapshot.source.began_at().unwrap_or(self.now())
    }

    /// Tells whether `--stuck-after` has passed since that time.
    pub fn is_overdue(&self, since: Option<Timestamp>) -> bool {
        since.is_some_and(|since| {
            crate::text::duration::between(since, self.now()) >= self.stuck_after()
        })
    }

    pub fn stuck_after(&self) -> Duration {
        self.snapshot.stuck_after.get()
    }

    /// The user vouches that these controllers will not come back.
    pub fn assumed_gone(&self) -> Vec<WorkloadName> {
        self.snapshot.assumed_gone.borrow().iter().cloned().collect()
    }

    pub fn types(&self) -> &'a Discovery {
        self.snapshot.source.types()
    }

    /// An API server answers, or did when this was recorded. So there is discovery, and requests can be tried.
    pub fn has_server(&self) -> bool {
        !self.snapshot.source.is_dump()
    }

    /// Returns the URL at which the API server was reached.
    pub fn address(&self) -> Option<&'a str> {
        match self.snapshot.source {
            crate::source::Source::Live(live) => Some(&live.api.server),
            _ => None,
        }
    }

    pub fn has_cloud(&self, provider: Provider) -> bool {
        self.snapshot.has_cloud(provider)
    }

    /// Returns the object, or proof that there is none.
    pub fn get(&self, id: &ObjectId) -> Read<Option<Obj>> {
        let cluster_scoped = self.types().get(&id.kind).is_some_and(|served| !served.namespaced);
        if cluster_scoped && !id.namespace.is_empty() {
            return self.get(&id.kind.id("", &id.name));
        }
        self.record(|| self.snapshot.object(id))
    }

    /// Returns the listed objects that pass `keep`. In a dump, an empty result proves nothing.
    pub fn list(&self, query: &ListQuery, keep: impl Fn(&Object) -> bool) -> Read<Vec<Obj>> {
        Ok(self.all(query)?.iter().filter(|object| keep(object)).cloned().collect())
    }

    /// Returns the whole list without copying it. It is sorted by identity.
    pub fn all(&self, query: &ListQuery) -> Read<Rc<[Obj]>> {
        self.record(|| self.snapshot.lists.ask(query))
    }

    /// Returns the end of a container's log.
    pub fn log(&self, query: &LogQuery) -> Read<Rc<Log>> {
        self.settled()?;
        self.record_from_elsewhere(|| self.snapshot.logs.ask(query))
    }

    /// Returns what the server says to a request that changes nothing. Another cluster gets not even a dry run.
    pub fn probe(&self, probe: &Probe) -> Read<Reply> {
        if self.snapshot.is_remote && !matches!(probe, Probe::Conversion { .. }) {
            return Ok(Reply::Accepted(None));
        }
        self.record(|| self.snapshot.probes.ask(probe))
    }

    /// Returns what a cloud says, where it gives a definite answer.
    pub fn cloud(&self, question: &Question) -> Read<Finding> {
        self.settled()?;
        self.record_from_elsewhere(|| self.snapshot.findings.ask(question))
    }

    /// Returns the part of `object` at a JSON Pointer, typed. A part of the wrong shape is a gap.
    pub fn view<T: DeserializeOwned + Default>(&self, object: &Object, pointer: &str) -> Read<T> {
        object.parse(pointer).map_err(|_| {
            let part = pointer.trim_start_matches('/').replace('/', ".");
            self.malformed(object, &format!("{part} has an unexpected shape"))
        })
    }

    /// A conclusion rests on having found nothing. A dump cannot bear that, so there it gets this gap.
    pub fn rely_on_absence(&self, gap: Gap) -> Read<()> {
        if self.has_server() { Ok(()) } else { Err(self.record_gap(gap)) }
    }

    /// Takes an empty result for proof that there are none.
    pub(super) fn as_complete(&self, query: &ListQuery, kept: Vec<Obj>) -> Read<Vec<Obj>> {
        if kept.is_empty() {
            self.rely_on_absence(
                Gap::not_in_dump(query).of_type(&query.kind).within(&query.namespace),
            )?;
        }
        Ok(kept)
    }

    pub fn record_gap(&self, gap: Gap) -> Unread {
        // A reader is not meant to list credentials or to try writes, and no diagnosis needs more than it has.
        let is_expected = gap.permission.as_ref().is_some_and(|refused| {
            refused.verb == "patch"
                || refused.verb == "list" && holds_credentials(&refused.group, &refused.resource)
        });
        let is_unsaved = gap.reason == GapReason::NotInDump;
        let mut log = self.log.borrow_mut();
        log.has_failed |= !is_unsaved && !is_expected;
        log.incomplete = true;
        log.gaps.push(gap);
        if is_unsaved { Unread::NotSaved } else { Unread::Failed }
    }

    /// The failure of a kubelet or a cloud is no passing fault of the API server.
    fn record_from_elsewhere<T>(&self, ask: impl Fn() -> Option<Result<T, Gap>>) -> Read<T> {
        let was_turned_away = self.log.borrow().was_turned_away;
        let answer = self.record(ask);
        self.log.borrow_mut().was_turned_away = was_turned_away;
        answer
    }

    fn record<T>(&self, ask: impl Fn() -> Option<Result<T, Gap>>) -> Read<T> {
        let Some(answer) = ask().or_else(|| {
            self.snapshot.answer_from_file();
            ask()
        }) else {
            let mut log = self.log.borrow_mut();
            (log.pending, log.lacks_facts) = (true, true);
            return Err(Unread::Pending);
        };
        answer.map_err(|gap| {
            self.log.borrow_mut().transient |= gap.is_transient();
            self.log.borrow_mut().was_turned_away |= gap.is_transient();
            self.record_gap(gap)
        })
    }
}
