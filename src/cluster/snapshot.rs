//! The reads of one diagnosis.
//!
//! Rules are plain functions. One that asks for something not read yet gets "unread", the question
//! is noted, and it runs again once all open questions have been answered together.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt, stream};
use jiff::Timestamp;

use super::reader::Trail;
use super::{
    Gap, GapReason, ListQuery, LogQuery, Obj, ObjectId, Probe, Reader, Reply, Source, kinds,
};
use crate::azure::{Azure, Existence, Resource};

pub(super) const MOST_IN_FLIGHT: usize = 16;

pub struct Snapshot<'a> {
    pub source: Source<'a>,
    pub(super) azure: Option<&'a Azure>,
    /// Fixed at the start, so that a slow read cannot make a Lease look lapsed.
    pub now: Timestamp,
    objects: Answers<ObjectId, Option<Obj>>,
    /// Each sorted by identity.
    pub(super) lists: Answers<ListQuery, Rc<[Obj]>>,
    pub(super) probes: Answers<Probe, Reply>,
    pub(super) logs: Answers<LogQuery, Rc<str>>,
    pub(super) resources: Answers<Resource, Existence>,
    /// Results that many objects share, with what was missed in working them out.
    pub(super) shared: RefCell<HashMap<String, SharedResult>>,
}

pub(super) type SharedResult = (Rc<dyn Any>, Trail);

/// Answers of one sort, and the questions still open.
pub(super) struct Answers<Q, A> {
    known: RefCell<HashMap<Q, Result<A, Gap>>>,
    open: RefCell<BTreeSet<Q>>,
}

impl<Q: Clone + Ord + Hash, A: Clone> Answers<Q, A> {
    fn new() -> Self {
        Self { known: RefCell::default(), open: RefCell::default() }
    }

    fn peek(&self, question: &Q) -> Option<Result<A, Gap>> {
        self.known.borrow().get(question).cloned()
    }

    /// `None` until the question has been answered.
    pub(super) fn ask(&self, question: &Q) -> Option<Result<A, Gap>> {
        let answer = self.peek(question);
        if answer.is_none() {
            self.open.borrow_mut().insert(question.clone());
        }
        answer
    }

    fn fetches<'s>(
        &'s self,
        fetch: impl AsyncFn(&Q) -> Result<A, Gap> + Copy + 's,
    ) -> impl Iterator<Item = LocalBoxFuture<'s, ()>> {
        self.open.take().into_iter().map(move |question| {
            async move {
                let answer = fetch(&question).await;
                self.known.borrow_mut().insert(question, answer);
            }
            .boxed_local()
        })
    }
}

impl<'a> Snapshot<'a> {
    pub fn new(source: Source<'a>, azure: Option<&'a Azure>) -> Self {
        Self {
            source,
            azure,
            resources: Answers::new(),
            now: source.now(),
            objects: Answers::new(),
            lists: Answers::new(),
            probes: Answers::new(),
            logs: Answers::new(),
            shared: RefCell::default(),
        }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader::new(self)
    }

    /// Runs `work` until it asks for nothing new.
    pub async fn settle<T>(&self, mut work: impl FnMut() -> T) -> T {
        loop {
            let result = work();
            self.list_siblings();
            let (source, azure) = (self.source, self.azure);
            let fetches: Vec<_> = (self.objects.fetches(async move |id| source.get(id).await))
                .chain(self.lists.fetches(async move |query| {
                    let mut objects = source.list(query).await?;
                    objects.sort_by(|a, b| a.id.cmp(&b.id));
                    Ok(objects.into())
                }))
                .chain(self.probes.fetches(async move |probe| source.probe(probe).await))
                .chain(self.logs.fetches(async move |query| source.log(query).await))
                .chain(self.resources.fetches(async move |resource| {
                    let unknown = |doubt: &str| Gap::new(GapReason::Failed, resource, doubt);
                    azure
                        .ok_or_else(|| unknown("no credentials"))?
                        .existence(resource)
                        .await
                        .map_err(|it| unknown(&it))
                }))
                .collect();
            if fetches.is_empty() {
                return result;
            }
            stream::iter(fetches).buffer_unordered(MOST_IN_FLIGHT).count().await;
            self.shared.borrow_mut().retain(|_, (_, trail)| !trail.pending);
        }
    }

    /// The object, from its own read or from a full list of its siblings.
    pub(super) fn object(&self, id: &ObjectId) -> Option<Result<Option<Obj>, Gap>> {
        if self.objects.peek(id).is_none()
            && !self.source.is_dump()
            && let Some(Ok(siblings)) = self.lists.peek(&id.kind.within(&id.namespace))
        {
            let place = siblings.binary_search_by(|sibling| sibling.id.cmp(id));
            return Some(Ok(place.ok().map(|index| siblings[index].clone())));
        }
        self.objects.ask(id)
    }

    /// Replaces reads of siblings by one list. If that fails they are asked for again, one by one.
    fn list_siblings(&self) {
        if self.source.is_dump() {
            return;
        }
        let mut siblings = BTreeMap::<ListQuery, usize>::new();
        for id in self.objects.open.borrow().iter() {
            *siblings.entry(id.kind.within(&id.namespace)).or_default() += 1;
        }
        siblings.retain(|list, wanted| {
            // A list of CRDs is huge, and one of Secrets is more than we need to see.
            let listable = list.kind != kinds::CRD && list.kind != kinds::SECRET;
            let enough = if list.namespace.is_empty() { 8 } else { 2 };
            let listed_anyway = self.lists.open.borrow().contains(list);
            listable && (listed_anyway || *wanted >= enough) && self.lists.ask(list).is_none()
        });
        let is_listed = |id: &ObjectId| siblings.contains_key(&id.kind.within(&id.namespace));
        self.objects.open.borrow_mut().retain(|id| !is_listed(id));
    }
}
