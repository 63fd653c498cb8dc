//! The reads of one diagnosis.
//!
//! Rules are plain functions. One that asks for something not read yet gets "unread", the question
//! is noted, and it runs again once all open questions have been answered together.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt, stream};
use jiff::Timestamp;

use super::ReadLog;
use super::answers::{Answers, Lists};
use super::index::{By, Index, in_namespace};
use crate::cloud::{Cloud, Finding, Provider, Question};
use crate::model::{
    Filter, Gap, GapReason, Kind, ListQuery, Log, LogQuery, Obj, ObjectId, Probe, Reply,
    WorkloadName, kinds,
};
use crate::source::Source;

pub struct Snapshot<'a> {
    pub source: Source<'a>,
    clouds: Vec<&'a dyn Cloud>,
    pub remotes: Vec<Remote<'a>>,
    /// Another cluster is only read, so it gets not even a dry run.
    pub(super) is_remote: bool,
    /// Fixed at the start, so that a slow read cannot make a Lease look lapsed.
    pub now: Timestamp,
    pub progress: Arc<Progress>,
    pub(super) objects: Answers<ObjectId, Option<Obj>>,
    /// Each sorted by identity.
    pub(super) lists: Answers<ListQuery, Rc<[Obj]>, Lists>,
    pub(super) indexes: RefCell<HashMap<(ListQuery, By), Index>>,
    pub(super) probes: Answers<Probe, Reply>,
    pub(super) logs: Answers<LogQuery, Rc<Log>>,
    pub(super) findings: Answers<Question, Finding>,
    /// Results that many objects share, with what was missed in working them out.
    pub(super) shared: RefCell<HashMap<SharedKey, SharedResult>>,
    /// By kind and the namespace that was scanned: the namespaces that have any such object.
    non_empty_namespaces: RefCell<HashMap<(Kind, String), HashSet<String>>>,
    /// A scan of the cluster has met these objects with a finalizer. They are saved only once they are asked for.
    held: RefCell<HashMap<ListQuery, Vec<Obj>>>,
    /// These lists of the whole cluster were read in place of many namespaces' own. One that failed is `None`.
    pub(super) swept: RefCell<HashMap<ListQuery, Option<Rc<[Obj]>>>>,
    pub(super) stuck_after: Cell<Duration>,
    /// The user vouches that these controllers will not come back.
    pub(super) assumed_gone: RefCell<BTreeSet<WorkloadName>>,
}

/// Another cluster that the user has named.
pub struct Remote<'a> {
    pub name: String,
    /// The objects here that it is proved to be the cluster of.
    pub stands_for: Vec<ObjectId>,
    pub snapshot: Snapshot<'a>,
}

/// How many reads have been asked for and answered, for another thread to show.
#[derive(Default)]
pub struct Progress {
    pub asked: AtomicUsize,
    pub answered: AtomicUsize,
}

pub(super) type SharedKey = (TypeId, Box<[u8]>);
pub(super) type SharedResult = (Rc<dyn Any>, ReadLog);

impl<'a> Snapshot<'a> {
    pub fn new(source: Source<'a>, clouds: Vec<&'a dyn Cloud>) -> Self {
        Self {
            source,
            clouds,
            stuck_after: Cell::default(),
            findings: Answers::new(),
            remotes: Vec::new(),
            is_remote: false,
            now: source.now(),
            objects: Answers::new(),
            lists: Answers::new(),
            indexes: RefCell::default(),
            probes: Answers::new(),
            logs: Answers::new(),
            shared: RefCell::default(),
            non_empty_namespaces: RefCell::default(),
            held: RefCell::default(),
            swept: RefCell::default(),
            assumed_gone: RefCell::default(),
            progress: Arc::default(),
        }
    }

    pub fn set_stuck_after(&self, stuck_after: Duration) {
        self.stuck_after.set(stuck_after);
    }

    pub fn attach(&mut self, name: &str, source: Source<'a>, stands_for: Vec<ObjectId>) {
        let snapshot = Self { is_remote: true, ..Self::new(source, self.clouds.clone()) };
        self.remotes.push(Remote { name: name.to_owned(), stands_for, snapshot });
    }

    /// Returns what was assumed until now. The reads are kept, and all that was worked out from them is not.
    pub fn assume_gone(&self, workloads: BTreeSet<WorkloadName>) -> BTreeSet<WorkloadName> {
        self.shared.borrow_mut().clear();
        self.assumed_gone.replace(workloads)
    }

    pub(super) fn has_cloud(&self, provider: Provider) -> bool {
        match (self.source, provider) {
            (Source::Recording(recording), Provider::Azure) => recording.origin.has_cloud,
            (Source::Recording(recording), Provider::Aws) => recording.origin.has_aws,
            _ => self.clouds.iter().any(|cloud| cloud.provider() == provider),
        }
    }

    /// Runs `work` until it asks for nothing new.
    pub async fn run_to_fixpoint<T>(&self, mut work: impl FnMut() -> T) -> T {
        loop {
            let result = work();
            let all = || [self].into_iter().chain(self.remotes.iter().map(|it| &it.snapshot));
            let in_flight = self.in_flight();
            let fetches: Vec<_> = all().flat_map(Self::open_fetches).collect();
            if fetches.is_empty() {
                return result;
            }
            tracing::debug!("fetching a round of {} reads", fetches.len());
            self.progress.asked.fetch_add(fetches.len(), Ordering::Relaxed);
            let mut answers = stream::iter(fetches).buffer_unordered(in_flight);
            while answers.next().await.is_some() {
                self.progress.answered.fetch_add(1, Ordering::Relaxed);
            }
            all().for_each(|it| it.shared.borrow_mut().retain(|_, (_, log)| !log.pending));
        }
    }

    /// A file answers at once, so no work is done twice. On a recording, work that went on with a read
    /// still open would also ask for fields that were never saved.
    pub(super) fn answer_from_file(&self) {
        let fetches = match self.source {
            Source::Live(_) => Vec::new(),
            Source::Dump(_) => self.open_reads().collect(),
            Source::Recording(_) => self.open_fetches(),
        };
        fetches.into_iter().for_each(|fetch| _ = fetch.now_or_never());
    }

    fn open_fetches(&self) -> Vec<LocalBoxFuture<'_, ()>> {
        let findings = self.findings.fetches(async |question| self.finding(question).await);
        self.open_reads().chain(findings).collect()
    }

    fn open_reads(&self) -> impl Iterator<Item = LocalBoxFuture<'_, ()>> {
        self.list_siblings();
        let source = self.source;
        (self.sweeps().into_iter())
            .chain(self.objects.fetches(async move |id| source.get(id).await))
            .chain(self.lists.fetches(async |query| self.list(query).await))
            .chain(self.probes.fetches(async move |probe| source.probe(probe).await))
            .chain(self.logs.fetches(async move |query| source.log(query).await))
    }

    pub(super) async fn list(&self, query: &ListQuery) -> Result<Rc<[Obj]>, Gap> {
        // Each saved answer has the fields that were read through it, so no other may stand in for it.
        if let Source::Recording(_) = self.source
            && let Ok(mut listing) = self.source.list(query).await
        {
            listing.objects.sort_by(|a, b| a.id.cmp(&b.id));
            return Ok(listing.objects.into());
        }
        let scanned_as_empty = [&query.namespace, ""].into_iter().any(|scanned| {
            let non_empty_namespaces = self.non_empty_namespaces.borrow();
            non_empty_namespaces.get(&(query.kind.clone(), scanned.to_owned())).is_some_and(
                |occupied| {
                    occupied.is_empty()
                        || !(query.namespace.is_empty() || occupied.contains(&query.namespace))
                },
            )
        });
        if scanned_as_empty || self.has_no_such_workload(query) {
            return Ok([].into());
        }
        if matches!(query.filter, Filter::HasLabel(_) | Filter::Label(..))
            && !self.source.is_dump()
            && let Some(Ok(all)) = self.lists.peek(&query.kind.within(&query.namespace))
        {
            // The server would read them all again to select by label.
            return Ok(all.iter().filter(|object| query.filter.admits(object)).cloned().collect());
        }
        if (query.filter == Filter::Deleting(None) || matches!(self.source, Source::Live(_)))
            && let Some(listed) = self.within_a_wider_list(query)
        {
            return Ok(listed);
        }
        let met = self.held.borrow_mut().remove(query);
        let mut listing = match met {
            Some(held) => held.into(),
            None => self.source.list(query).await?,
        };
        if let Some(held) = listing.held {
            self.held.borrow_mut().insert(query.clone().filtered(Filter::Held), held);
        }
        if let Some(occupied) = listing.occupied {
            self.non_empty_namespaces
                .borrow_mut()
                .insert((query.kind.clone(), query.namespace.clone()), occupied);
        }
        listing.objects.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(listing.objects.into())
    }

    /// The search for a controller has often listed them all already.
    fn has_no_such_workload(&self, query: &ListQuery) -> bool {
        let seen = || self.lists.peek(&query.kind.everywhere().metadata())?.ok();
        matches!(self.source, Source::Live(_))
            && kinds::WORKLOADS.contains(&&query.kind)
            && !query.namespace.is_empty()
            && seen().is_some_and(|all| in_namespace(&all, &query.namespace).is_empty())
    }

    async fn finding(&self, question: &Question) -> Result<Finding, Gap> {
        let unknown = |doubt: &str| match question {
            Question::Azure(resource) => Gap::new(GapReason::Failed, resource, doubt),
            // One gap stands for all the questions that fail alike.
            Question::Aws(place, _) => {
                Gap::new(GapReason::Failed, format!("AWS in {}", place.region), doubt)
            }
        };
        match (
            self.source,
            self.clouds.iter().find(|cloud| cloud.provider() == question.provider()),
        ) {
            (Source::Recording(recording), _) => recording.finding(question),
            (_, Some(cloud)) => cloud.answer(question).await.map_err(|doubt| unknown(&doubt)),
            (_, None) => Err(unknown("there are no credentials for it")),
        }
    }

    /// The object, from its own read or from a full list of its siblings.
    pub(super) fn object(&self, id: &ObjectId) -> Option<Result<Option<Obj>, Gap>> {
        if self.objects.peek(id).is_none()
            && matches!(self.source, Source::Live(_))
            && let Some(Ok(siblings)) = self.lists.peek(&id.kind.within(&id.namespace))
        {
            let place = siblings.binary_search_by(|sibling| sibling.id.cmp(id));
            return Some(Ok(place.ok().map(|index| siblings[index].clone())));
        }
        self.objects.ask(id)
    }
}
