//! What rules read through. Every failed read is recorded, so none can pass for an absence.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::{ReadLog, Snapshot};
use crate::cloud::{Existence, Resource, aws};
use crate::model::{
    Discovery, Gap, GapReason, Hint, ListQuery, Log, LogQuery, Obj, Object, ObjectId, Probe, Reply,
    dedup_by_uid, kinds,
};

/// The read gave no answer. The reader has recorded why.
#[derive(Clone, Copy, Debug)]
pub struct Unread;

pub type Read<T> = Result<T, Unread>;

/// A result that is safe to use although a read behind it failed. Objects, lists and booleans never are:
/// a rule would take their defaults for facts.
pub trait Optional {
    /// False for a result on which no step can depend.
    const MAY_DECIDE: bool = true;

    /// Drops whatever a write could rest on.
    fn after_failed_read(self) -> Self;
}

impl<T: Optional + Clone> Optional for Rc<T> {
    fn after_failed_read(self) -> Self {
        Rc::new(Rc::unwrap_or_clone(self).after_failed_read())
    }
}

pub struct Reader<'a> {
    snapshot: &'a Snapshot<'a>,
    log: RefCell<ReadLog>,
}

impl Snapshot<'_> {
    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self)
    }
}

impl<'a> Reader<'a> {
    fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self { snapshot, log: RefCell::default() }
    }

    pub fn finish(self) -> ReadLog {
        self.log.into_inner()
    }

    pub fn now(&self) -> Timestamp {
        self.snapshot.now
    }

    /// What to call something overdue by. A bundle's objects may be from the start of its collection.
    pub fn earliest(&self) -> Timestamp {
        self.snapshot.source.began_at().unwrap_or(self.now())
    }

    pub fn types(&self) -> &'a Discovery {
        self.snapshot.source.types()
    }

    pub fn is_dump(&self) -> bool {
        self.snapshot.source.is_dump()
    }

    pub fn is_incomplete(&self) -> bool {
        self.log.borrow().incomplete
    }

    /// Stops a rule from asking for something costly until it has seen that it needs it.
    pub fn settled(&self) -> Read<()> {
        if self.log.borrow().pending { Err(Unread) } else { Ok(()) }
    }

    /// The object, or proof that there is none.
    pub fn get(&self, id: &ObjectId) -> Read<Option<Obj>> {
        let cluster_scoped = self.types().get(&id.kind).is_some_and(|it| !it.namespaced);
        if cluster_scoped && !id.namespace.is_empty() {
            return self.get(&id.kind.id("", &id.name));
        }
        self.record(self.snapshot.object(id))
    }

    /// The listed objects that pass `keep`. An empty result is proof that there are none.
    pub fn list_complete(
        &self,
        query: &ListQuery,
        keep: impl Fn(&Object) -> bool,
    ) -> Read<Vec<Obj>> {
        let kept = self.list(query, keep)?;
        if kept.is_empty() && self.is_dump() {
            return Err(self.record_gap(
                Gap::not_in_dump(query).of_type(&query.kind).within(&query.namespace),
            ));
        }
        Ok(kept)
    }

    /// Like `list_complete`, where an empty result need prove nothing.
    pub fn list(&self, query: &ListQuery, keep: impl Fn(&Object) -> bool) -> Read<Vec<Obj>> {
        let listed = self.record(self.snapshot.lists.ask(query))?;
        Ok(listed.iter().filter(|object| keep(object)).cloned().collect())
    }

    /// The metadata of everything in a namespace, or in the whole cluster if that is empty.
    pub fn contents(&self, namespace: &str) -> Rc<Vec<Obj>> {
        self.contents_hinted(namespace, None)
    }

    /// The same, where the source may leave out the objects that the hint is not true of.
    pub fn contents_hinted(&self, namespace: &str, hint: Option<Hint>) -> Rc<Vec<Obj>> {
        self.shared(&format!("contents of {namespace} with {hint:?}"), |read| {
            let mut contents = Vec::new();
            for resource in
                read.types().listable().filter(|it| it.namespaced || namespace.is_empty())
            {
                let query = resource.kind.within(namespace).metadata();
                let listed = read.list(&ListQuery { hint: hint.clone(), ..query }, |_| true);
                contents.extend(listed.unwrap_or_default());
            }
            // An aggregated API may mirror a built-in type, and only the original can be probed.
            let built_in = contents.iter().filter(|object| object.id.kind.is_built_in());
            let originals: HashSet<_> = built_in.map(|object| object.meta.uid.clone()).collect();
            contents.retain(|object| {
                let uid = &object.meta.uid;
                object.id.kind.is_built_in() || uid.is_empty() || !originals.contains(uid)
            });
            dedup_by_uid(&mut contents);
            read.record_stale_groups();
            contents
        })
    }

    /// For a sweep of every type, which cannot cover these.
    pub fn record_stale_groups(&self) {
        for (group, version) in &self.types().stale {
            let what = format!("objects in {group}/{version}");
            self.record_gap(Gap::new(GapReason::Failed, what, "that API does not answer"));
        }
    }

    /// The whole of an object that was listed by its metadata, unless it has gone since.
    pub fn whole(&self, listed: &Obj) -> Read<Option<Obj>> {
        if !listed.partial {
            return Ok(Some(listed.clone()));
        }
        Ok(self.get(&listed.id)?.filter(|whole| whole.meta.uid == listed.meta.uid))
    }

    /// The same, to explain it. A recording keeps too little of an object that was only evidence.
    pub fn to_check(&self, listed: &Obj) -> Read<Option<Obj>> {
        match self.whole(listed)? {
            Some(whole) if whole.pruned => Err(self.record_gap(Gap::not_in_dump(&whole.id))),
            whole => Ok(whole),
        }
    }

    /// What the server says to a request that changes nothing.
    pub fn probe(&self, probe: &Probe) -> Read<Reply> {
        // Evidence can be fetched meanwhile.
        if self.log.borrow().lacks_facts {
            return Err(Unread);
        }
        self.probe_now(probe)
    }

    /// The same, for a probe that no open read can make needless. Many of these go in one round.
    pub fn probe_now(&self, probe: &Probe) -> Read<Reply> {
        if self.is_remote() && !matches!(probe, Probe::Conversion { .. }) {
            return Ok(Reply::Accepted(None));
        }
        self.record(self.snapshot.probes.ask(probe))
    }

    pub fn is_remote(&self) -> bool {
        self.snapshot.is_remote
    }

    /// The name of the other cluster that this object stands for, if the user has given access to it.
    pub fn remote_for(&self, id: &ObjectId) -> Option<&'a str> {
        let remote = self.snapshot.remotes.iter().find(|it| it.stands_for.contains(id))?;
        Some(&remote.name)
    }

    /// Does `work` on that other cluster. What cannot be read there counts as unread here.
    pub fn on<T>(&self, cluster: &str, work: impl FnOnce(&Reader) -> Read<T>) -> Read<T> {
        let remote = self.snapshot.remotes.iter().find(|it| it.name == cluster).ok_or(Unread)?;
        let there = remote.snapshot.reader();
        let result = work(&there);
        let mut log = there.finish();
        log.gaps = log.gaps.into_iter().map(|gap| gap.on(cluster)).collect();
        self.log.borrow_mut().merge(log);
        result
    }

    /// The controllers that the user vouches will not come back.
    pub fn assumed_gone(&self) -> Vec<crate::model::WorkloadName> {
        self.snapshot.assumed_gone.borrow().iter().cloned().collect()
    }

    pub fn has_cloud(&self) -> bool {
        self.snapshot.has_cloud()
    }

    /// Whether it exists, where the cloud gives a definite answer.
    pub fn existence(&self, resource: &Resource) -> Read<Existence> {
        self.settled()?;
        self.record(self.snapshot.resources.ask(resource))
    }

    pub fn has_aws(&self) -> bool {
        self.snapshot.has_aws()
    }

    /// What AWS says, where it gives a definite answer.
    pub fn ask_aws(&self, place: &aws::Place, about: aws::About) -> Read<aws::Finding> {
        self.settled()?;
        self.record(self.snapshot.findings.ask(&aws::Question { place: place.clone(), about }))
    }

    /// The end of a container's log.
    pub fn log(&self, query: &LogQuery) -> Read<Rc<Log>> {
        self.settled()?;
        self.record(self.snapshot.logs.ask(query))
    }

    pub fn namespace(&self, name: &str) -> Read<Option<Obj>> {
        self.get(&kinds::NAMESPACE.id("", name))
    }

    /// Whether the object is shown not to exist. A dump never shows that.
    pub fn is_absent(&self, id: &ObjectId) -> Read<bool> {
        Ok(!self.is_dump() && self.get(id)?.is_none())
    }

    /// The same, or a dump has others of its kind and not this one. No write may rest on that.
    pub fn seems_absent(&self, id: &ObjectId) -> Read<bool> {
        if !self.is_dump() {
            return self.is_absent(id);
        }
        let namespace = if self.types().get(&id.kind).is_some_and(|it| it.namespaced) {
            &id.namespace
        } else {
            ""
        };
        let siblings = self.list(&id.kind.within(namespace).metadata(), |_| true)?;
        Ok(!siblings.is_empty() && siblings.iter().all(|it| it.name() != id.name))
    }

    /// Whether the user was refused a read of one of these resources.
    pub fn was_refused(&self, resources: &[&str]) -> bool {
        let log = self.log.borrow();
        log.gaps
            .iter()
            .filter_map(|gap| gap.permission.as_ref())
            .any(|it| resources.contains(&it.resource.as_str()))
    }

    /// Shown to be so.
    pub fn is_terminating(&self, namespace: &str) -> bool {
        let found = || self.if_saved(|read| read.namespace(namespace)).unwrap_or_default();
        !namespace.is_empty() && found().is_some_and(|found| found.is_deleting())
    }

    /// The part of `object` at a JSON Pointer, typed. A part of the wrong shape is a gap.
    pub fn view<T: DeserializeOwned + Default>(&self, object: &Object, pointer: &str) -> Read<T> {
        object.parse(pointer).map_err(|_| {
            let part = pointer.trim_start_matches('/').replace('/', ".");
            self.malformed(object, &format!("{part} has an unexpected shape"))
        })
    }

    pub fn malformed(&self, object: &Object, problem: &str) -> Unread {
        self.record_gap(Gap::new(GapReason::Malformed, &object.id, problem))
    }

    pub fn spec<T: DeserializeOwned + Default>(&self, object: &Object) -> Read<T> {
        self.view(object, "/spec")
    }

    pub fn status<T: DeserializeOwned + Default>(&self, object: &Object) -> Read<T> {
        self.view(object, "/status")
    }

    /// Reads whose failure is reported, but weakens only their own result.
    pub fn optional<T: Optional>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let (result, ReadLog { gaps, incomplete, degraded, pending, .. }) = self.isolated(work);
        // No write is made from a dump, and every dump lacks something.
        let degraded = (incomplete || degraded) && T::MAY_DECIDE && !self.is_dump();
        self.log.borrow_mut().merge(ReadLog { gaps, degraded, pending, ..ReadLog::default() });
        if degraded { result.after_failed_read() } else { result }
    }

    /// The same, where a failure is not worth reporting.
    pub fn unreported<T: Optional>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let reported = self.log.borrow().gaps.len();
        let result = self.optional(work);
        self.log.borrow_mut().gaps.truncate(reported);
        result
    }

    /// For what a dump is not expected to hold: there, it gives the default. A cluster must answer.
    pub fn if_saved<T: Default>(&self, work: impl FnOnce(&Reader) -> Read<T>) -> Read<T> {
        if !self.is_dump() {
            return work(self);
        }
        let (result, log) = self.isolated(work);
        self.log.borrow_mut().pending |= log.pending;
        Ok(result.unwrap_or_default())
    }

    /// Asks a server now for what is likely to be needed later, which saves a round trip.
    pub fn prefetch<T>(&self, work: impl FnOnce(&Reader) -> T) {
        if matches!(self.snapshot.source, crate::source::Source::Live(_)) {
            work(&Reader::new(self.snapshot));
        }
    }

    fn isolated<T>(&self, work: impl FnOnce(&Reader) -> T) -> (T, ReadLog) {
        let inner = Reader::new(self.snapshot);
        let ReadLog { pending, lacks_facts, .. } = *self.log.borrow();
        inner.log.replace(ReadLog { pending, lacks_facts, ..ReadLog::default() });
        (work(&inner), inner.finish())
    }

    /// Does `work` once for all objects that ask under the same key. Each gets its gaps too.
    pub fn shared<T: 'static>(&self, key: &str, work: impl FnOnce(&Reader) -> T) -> Rc<T> {
        let key = (TypeId::of::<T>(), key.to_owned());
        let known = self.snapshot.shared.borrow().get(&key).cloned();
        let known = known.and_then(|(result, log)| Some((result.downcast::<T>().ok()?, log)));
        let (result, log) = known.unwrap_or_else(|| {
            let inner = Reader::new(self.snapshot);
            let result = Rc::new(work(&inner));
            let log = inner.finish();
            self.snapshot.shared.borrow_mut().insert(key, (result.clone(), log.clone()));
            (result, log)
        });
        self.log.borrow_mut().merge(log);
        result
    }

    /// The first object of this class that had the same labels, which can be probed in its place.
    /// `None` once `max` other sets of labels have one.
    pub fn representative(&self, class: String, object: &Obj, max: usize) -> Option<Obj> {
        let mut classes = self.snapshot.representatives.borrow_mut();
        let chosen = classes.entry(class).or_default();
        let known = chosen.iter().find(|other| other.meta.labels == object.meta.labels).cloned();
        known.or_else(|| {
            (chosen.len() < max).then(|| {
                chosen.push(object.clone());
                object.clone()
            })
        })
    }

    pub fn record_gap(&self, gap: Gap) -> Unread {
        let mut log = self.log.borrow_mut();
        log.gaps.push(gap);
        log.incomplete = true;
        Unread
    }

    fn record<T>(&self, answer: Option<Result<T, Gap>>) -> Read<T> {
        let Some(answer) = answer else {
            let mut log = self.log.borrow_mut();
            (log.pending, log.lacks_facts) = (true, true);
            return Err(Unread);
        };
        answer.map_err(|gap| {
            self.log.borrow_mut().transient |= gap.is_transient();
            self.record_gap(gap)
        })
    }
}

/// A result that is only ever shown or recorded, so that no step can depend on it.
pub struct Shown<T>(pub T);

impl<T> Optional for Shown<T> {
    const MAY_DECIDE: bool = false;

    fn after_failed_read(self) -> Self {
        self
    }
}
