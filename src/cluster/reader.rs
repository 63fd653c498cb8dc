//! What rules read through. Every failed read is recorded, so none can pass for an absence.

use std::cell::RefCell;
use std::rc::Rc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::{
    Gap, GapReason, ListQuery, Log, LogQuery, Obj, Object, ObjectId, Probe, Reply, Snapshot, Types,
    dedup_by_uid, kinds,
};

use crate::azure::{Existence, Resource};

/// The read gave no answer. The reader has recorded why.
#[derive(Clone, Copy, Debug)]
pub struct Unread;

pub type Read<T> = Result<T, Unread>;

/// What a piece of work could not see.
#[derive(Clone, Default)]
pub struct Trail {
    pub gaps: Vec<Gap>,
    /// A read that conclusions rest on has failed, so no write may follow from them.
    pub blind: bool,
    /// Something has yet to be fetched, so the work will be done again.
    pub pending: bool,
}

pub struct Reader<'a> {
    snapshot: &'a Snapshot<'a>,
    trail: RefCell<Trail>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(snapshot: &'a Snapshot<'a>) -> Self {
        Self { snapshot, trail: RefCell::default() }
    }

    pub fn finish(self) -> Trail {
        self.trail.into_inner()
    }

    pub fn now(&self) -> Timestamp {
        self.snapshot.now
    }

    pub fn types(&self) -> &'a Types {
        self.snapshot.source.types()
    }

    pub fn is_dump(&self) -> bool {
        self.snapshot.source.is_dump()
    }

    pub fn is_blind(&self) -> bool {
        self.trail.borrow().blind
    }

    /// Stops a rule from asking for something costly until it has seen that it needs it.
    pub fn settled(&self) -> Read<()> {
        if self.trail.borrow().pending { Err(Unread) } else { Ok(()) }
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
    pub fn select(&self, query: &ListQuery, keep: impl Fn(&Object) -> bool) -> Read<Vec<Obj>> {
        let kept = self.seen(query, keep)?;
        if kept.is_empty() && self.is_dump() {
            return Err(self.miss(Gap::not_in_dump(query)));
        }
        Ok(kept)
    }

    /// Like `select`, where an empty result need prove nothing.
    pub fn seen(&self, query: &ListQuery, keep: impl Fn(&Object) -> bool) -> Read<Vec<Obj>> {
        let listed = self.record(self.snapshot.lists.ask(query))?;
        Ok(listed.iter().filter(|object| keep(object)).cloned().collect())
    }

    /// The metadata of everything in a namespace, or in the whole cluster if that is empty.
    pub fn contents(&self, namespace: &str) -> Rc<Vec<Obj>> {
        self.shared(&format!("contents of {namespace}"), |read| {
            let mut contents = Vec::new();
            for resource in
                read.types().sweepable().filter(|it| it.namespaced || namespace.is_empty())
            {
                let listed = read.seen(&resource.kind.within(namespace).metadata(), |_| true);
                contents.extend(listed.unwrap_or_default());
            }
            dedup_by_uid(&mut contents);
            read.miss_stale_groups();
            contents
        })
    }

    /// For a sweep of every type, which cannot cover these.
    pub fn miss_stale_groups(&self) {
        for (group, version) in &self.types().stale {
            let what = format!("objects in {group}/{version}");
            self.miss(Gap::new(GapReason::Failed, what, "that API does not answer"));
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
    pub fn to_examine(&self, listed: &Obj) -> Read<Option<Obj>> {
        match self.whole(listed)? {
            Some(whole) if whole.abridged => Err(self.miss(Gap::not_in_dump(&whole.id))),
            whole => Ok(whole),
        }
    }

    /// What the server says to a request that changes nothing.
    pub fn probe(&self, probe: &Probe) -> Read<Reply> {
        self.settled()?;
        self.record(self.snapshot.probes.ask(probe))
    }

    pub fn has_azure(&self) -> bool {
        self.snapshot.has_azure()
    }

    /// Whether it exists, where Azure gives a definite answer.
    pub fn azure(&self, resource: &Resource) -> Read<Existence> {
        self.settled()?;
        self.record(self.snapshot.resources.ask(resource))
    }

    /// The end of a container's log.
    pub fn log(&self, query: &LogQuery) -> Read<Rc<Log>> {
        self.settled()?;
        self.record(self.snapshot.logs.ask(query))
    }

    pub fn namespace(&self, name: &str) -> Read<Option<Obj>> {
        self.get(&kinds::NAMESPACE.id("", name))
    }

    /// Shown to be so.
    pub fn is_terminating(&self, namespace: &str) -> bool {
        !namespace.is_empty()
            && self.namespace(namespace).is_ok_and(|it| it.is_some_and(|it| it.is_deleting()))
    }

    /// The part of `object` at a JSON Pointer, typed. A part of the wrong shape is a gap.
    pub fn view<T: DeserializeOwned + Default>(&self, object: &Object, pointer: &str) -> Read<T> {
        object.parse(pointer).map_err(|_| {
            let part = pointer.trim_start_matches('/').replace('/', ".");
            self.malformed(object, &format!("{part} has an unexpected shape"))
        })
    }

    pub fn malformed(&self, object: &Object, problem: &str) -> Unread {
        self.miss(Gap::new(GapReason::Malformed, &object.id, problem))
    }

    pub fn spec<T: DeserializeOwned + Default>(&self, object: &Object) -> Read<T> {
        self.view(object, "/spec")
    }

    pub fn status<T: DeserializeOwned + Default>(&self, object: &Object) -> Read<T> {
        self.view(object, "/status")
    }

    /// Reads whose failure the caller allows for. They are reported, but withhold no remedy.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        let blind = self.is_blind();
        let result = work();
        self.trail.borrow_mut().blind = blind;
        result
    }

    /// Like `aside`, and also says whether any of those reads failed.
    pub fn apart<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        self.aside(|| {
            self.trail.borrow_mut().blind = false;
            (work(), self.is_blind())
        })
    }

    /// Reads whose failure is not worth reporting.
    pub fn quietly<T>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let inner = Reader::new(self.snapshot);
        let result = work(&inner);
        self.trail.borrow_mut().pending |= inner.finish().pending;
        result
    }

    /// Does `work` once for all objects that ask under the same key.
    pub fn shared<T: 'static>(&self, key: &str, work: impl FnOnce(&Reader) -> T) -> Rc<T> {
        let known = self.snapshot.shared.borrow().get(key).cloned();
        let known = known.and_then(|(result, trail)| Some((result.downcast::<T>().ok()?, trail)));
        let (result, trail) = known.unwrap_or_else(|| {
            let inner = Reader::new(self.snapshot);
            let result = Rc::new(work(&inner));
            let trail = inner.finish();
            self.snapshot
                .shared
                .borrow_mut()
                .insert(key.to_owned(), (result.clone(), trail.clone()));
            (result, trail)
        });
        let mut own = self.trail.borrow_mut();
        own.gaps.extend(trail.gaps);
        own.blind |= trail.blind;
        own.pending |= trail.pending;
        result
    }

    pub fn miss(&self, gap: Gap) -> Unread {
        let mut trail = self.trail.borrow_mut();
        trail.gaps.push(gap);
        trail.blind = true;
        Unread
    }

    fn record<T>(&self, answer: Option<Result<T, Gap>>) -> Read<T> {
        let Some(answer) = answer else {
            self.trail.borrow_mut().pending = true;
            return Err(Unread);
        };
        answer.map_err(|gap| self.miss(gap))
    }
}
