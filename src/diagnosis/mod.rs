//! The wait graph: who waits for whom, where that really stops, and what could be done there.

mod advice;
mod cause;
mod clusters;
mod context;
mod dead_end;
mod explaining;
mod grant;
mod graph;
mod groups;
mod history;
mod hold;
mod left;
mod left_by;
mod loss;
mod narrowing;
mod order;
mod origin;
mod part;
mod preflight;
mod premise;
mod project;
mod query;
mod reported;
mod rule;
pub mod safety;
mod scan;
mod selection;
mod stakes;
mod step;
mod stranded;
mod switches;
pub mod taken;
mod target;
mod verdict;
mod vouching;
mod walk;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;

pub use advice::{Advice, Assumption, Further};
pub use cause::{Cause, CauseId, Evidence, Outlook, Progress};
pub use context::{Admission, RuleContext, Timing};
pub use dead_end::DeadEnd;
pub use explaining::Explaining;
pub use grant::Grant;
pub use graph::{Graph, Node};
pub use groups::CauseGroup;
pub use history::History;
pub use hold::Hold;
pub use left::Left;
pub use left_by::LeftBy;
pub use loss::{Loss, LossesByObject, Protection, Setting};
pub use order::{NO_CONVERSION, Stage, Turn, removing};
pub use origin::Origin;
pub use part::{Fate, Part, Signs, Thing};
pub use preflight::Preflight;
pub use premise::{LATELY, Premise, PremiseKind, sign_of_life};
pub use project::{Project, Sighting};
pub use query::{Query, Request, Scan};
pub use reported::{
    Confidence, ControllerState, Inconclusive, ReportedController, ReportedError, Reports,
};
pub use rule::{Cost, Documented, Offer, Proof, Remedy, Rule, Seen, Withheld};
pub use safety::Readiness;
pub use scan::Coverage;
pub use step::{Action, Edit, Effect, Leftover, Manifest, Step, StepId};
pub use stranded::RightToUpdate;
pub use switches::Switches;
pub use target::{Presence, Target, locate};
pub use verdict::Verdict;
pub use walk::awaited_by;

use crate::model::{Gap, Obj, Object, ObjectId};
use crate::read::{Read, Reader, Snapshot};

/// What the walk needs to know about the projects that it passes through.
pub trait RuleSet: taken::Cleanups {
    /// Records what the object waits for, and why.
    fn check(&self, cx: &mut RuleContext);

    /// Guesses at what lies behind the causes that `check` has found.
    fn explain(&self, cx: &mut Explaining);

    /// The annotations that hold the object, as a finalizer does.
    fn hooks(&self, object: &Object) -> Vec<Hold>;

    /// The cause to show where a chain ends without one.
    fn dead_end(&self, node: &Node, dead_end: &DeadEnd) -> Cause;

    /// What would delete this object along with itself, beside its owners and its namespace.
    fn containers(&self, read: &Reader, object: &Object) -> Read<Vec<ObjectId>>;

    /// What is destroyed when this object goes, as one of `taken`.
    fn losses(&self, read: &Reader, object: &Obj, taken: &taken::Taken) -> Vec<Loss>;

    /// Returns the objects, anywhere in the cluster, whose deletion this dead webhook or controller holds up.
    fn held_up_by(&self, read: &Reader, thing: &Thing) -> Vec<Obj>;

    /// The warning for a hold whose controller would be deleted. None where that is too much of a guess.
    fn without_controller(
        &self,
        read: &Reader,
        object: &Obj,
        hold: &Hold,
        controller: &ReportedController,
    ) -> Option<Cause>;

    /// The warning for a hold whose controller would stay, but lose its account or its rights.
    fn without_access(
        &self,
        read: &Reader,
        object: &Obj,
        hold: &Hold,
        controller: &ReportedController,
        taken: &taken::Taken,
    ) -> Option<Cause>;

    /// The workloads that would go, or would lose their account or a role.
    fn disabled_workloads(&self, read: &Reader, taken: &taken::Taken) -> BTreeSet<ObjectId>;

    /// What RBAC lets the workload do to the object.
    fn right_to_update(
        &self,
        read: &Reader,
        workload: &ObjectId,
        object: &Object,
    ) -> Read<RightToUpdate>;

    /// What admission would refuse, of the deletes and of the updates that release the `held` objects.
    fn refusals(&self, read: &Reader, taken: &taken::Taken, held: &[Obj]) -> Vec<(Obj, Cause)>;

    /// The Pods that would wait for a kubelet that is not there to release them.
    fn without_kubelet(&self, read: &Reader, taken: &taken::Taken) -> Vec<(Obj, Cause)>;

    /// The objects that would stay, and call a backend that would not.
    fn without_backend(&self, read: &Reader, taken: &taken::Taken) -> Vec<(Obj, Cause)>;

    /// Returns the webhook configurations, APIServices and CRDs that call a backend which is not there.
    /// It looks at the `only` object, or else at all of them.
    fn dead_callers(&self, read: &Reader, only: Option<&Obj>) -> Vec<(Obj, Cause)>;

    /// It is false where the finalizer's controller is seen, or may run unseen.
    fn may_lack_controller(&self, read: &Reader, object: &Obj, finalizer: &str) -> bool;
}

pub struct Diagnosis {
    pub now: Timestamp,
    /// For a dump that does not show when it was saved: the latest that it can have been.
    /// `now` is then only the earliest.
    pub saved_by: Option<Timestamp>,
    /// For a dump that took a while to collect.
    pub began_at: Option<Timestamp>,
    pub stuck_after: Duration,
    /// The cluster or dump that was read.
    pub place: String,
    pub targets: Vec<Target>,
    /// Where the targets are only some objects of longer chains, each has the UID of its chain's target.
    pub outer_targets: HashMap<ObjectId, String>,
    /// Only for a survey, whose targets are all that it found deleting.
    pub coverage: Option<Coverage>,
    pub graph: Graph,
    /// The data that is destroyed if the deletions finish.
    pub losses: Vec<Loss>,
    /// For the targets that nobody has deleted. Empty until `run_preflight`.
    pub preflight: Preflight,
    pub is_manifest: bool,
    /// The targets are what one project has left, so some of them are not deleting.
    pub is_of_one_project: bool,
    /// It is `None` unless the cluster was searched for what uninstalls have left.
    pub left: Option<Left>,
    pub gaps: BTreeSet<Gap>,
}

pub async fn diagnose(
    snapshot: &Snapshot<'_>,
    question: &Query,
    rules: &dyn RuleSet,
    stuck_after: Duration,
) -> anyhow::Result<Diagnosis> {
    let mut diagnosis = diagnose_one_cluster(snapshot, question, rules, stuck_after).await?;
    for remote in &snapshot.remotes {
        let awaited = Query::Objects(diagnosis.awaited_on(&remote.name));
        let there = diagnose_one_cluster(&remote.snapshot, &awaited, rules, stuck_after).await?;
        diagnosis.continue_on(&remote.name, there);
    }
    Ok(diagnosis)
}

async fn diagnose_one_cluster(
    snapshot: &Snapshot<'_>,
    question: &Query,
    rules: &dyn RuleSet,
    stuck_after: Duration,
) -> anyhow::Result<Diagnosis> {
    snapshot.set_stuck_after(stuck_after);
    let (mut targets, coverage): (Vec<_>, _) = match question {
        Query::Objects(requests) | Query::LeftBy(requests, _) => {
            let locate = |request| target::locate(snapshot, request, rules);
            let targets =
                snapshot.run_to_fixpoint(|| requests.iter().map(locate).collect::<Vec<_>>()).await;
            (targets.into_iter().collect::<anyhow::Result<_>>()?, None)
        }
        Query::Manifest(requests) => {
            let locate = |request| target::locate_listed(snapshot, request, rules);
            let mut targets =
                snapshot.run_to_fixpoint(|| requests.iter().map(locate).collect::<Vec<_>>()).await;
            let mut seen = BTreeSet::new();
            targets.retain(|it| seen.insert(it.id.clone()));
            (targets, None)
        }
        Query::Scan(survey) => {
            let (found, coverage) =
                snapshot.run_to_fixpoint(|| scan::run(snapshot, survey)).await?;
            (found.iter().map(Target::deleting).collect(), Some(coverage))
        }
    };
    if matches!(question, Query::LeftBy(..)) {
        targets.iter_mut().for_each(Target::start_its_own_chain);
    }
    let roots: Vec<_> = targets.iter().filter_map(Target::root).cloned().collect();
    let (mut graph, mut gaps) = walk::walk(snapshot, &roots, rules).await;
    graph.mark_active(&roots);
    let (mut losses, unweighed) = graph.weigh(snapshot, rules).await;
    gaps.extend(unweighed);
    let clock = safety::Clock { now: snapshot.now, stuck_after };
    safety::withhold_unsafe(&mut graph, clock);
    graph.drop_uncertain_upcoming_causes();
    dead_end::explain_all(&mut graph, rules);
    safety::withhold_unsafe_switches(&mut graph, clock);
    safety::offer_last_resorts(&mut graph, clock);
    vouching::mark(&mut graph, snapshot, &roots, rules, clock).await;
    if let Query::LeftBy(_, things) = question {
        graph.narrow_to(things);
        losses = graph.weigh(snapshot, rules).await.0;
        targets.iter_mut().for_each(|target| target.end_if_cleared(&graph));
    }
    if coverage.is_some() {
        targets
            .retain(|it| graph.index_of(&it.id).is_some_and(|index| !graph.nodes[index].has_gone));
    }
    gaps.extend(targets.iter().flat_map(|target| target.gaps.clone()));
    gaps.extend(coverage.iter().flat_map(|coverage| coverage.gaps.clone()));
    gaps.extend(snapshot.source.flaws().iter().cloned());
    Ok(Diagnosis {
        now: snapshot.now,
        saved_by: snapshot.source.saved_by(),
        began_at: snapshot.source.began_at(),
        stuck_after,
        place: snapshot.source.describe(),
        losses,
        preflight: Preflight::default(),
        is_manifest: matches!(question, Query::Manifest(_)),
        is_of_one_project: matches!(question, Query::LeftBy(..)),
        left: None,
        targets,
        outer_targets: HashMap::new(),
        coverage,
        graph,
        gaps,
    })
}

impl Diagnosis {
    /// With no cluster's scan in it yet.
    pub fn of_fleet(coverage: Coverage, now: Timestamp, stuck_after: Duration) -> Self {
        let (targets, graph, losses, preflight, gaps) = Default::default();
        let (place, coverage) =
            (format!("contexts {}", coverage.clusters.join(", ")), Some(coverage));
        Self {
            now,
            saved_by: None,
            began_at: None,
            stuck_after,
            place,
            targets,
            outer_targets: HashMap::new(),
            coverage,
            graph,
            losses,
            preflight,
            is_manifest: false,
            is_of_one_project: false,
            left: None,
            gaps,
        }
    }

    /// It has too many targets to draw each one's tree.
    pub fn is_an_overview(&self) -> bool {
        self.coverage.is_some()
            || self.is_manifest
            || self.is_of_one_project
            || self.targets.len() > 8
    }

    /// The UID of the outermost target whose chain has this node.
    pub fn target_of(&self, node: &Node) -> &str {
        let root = node.root.map(|root| &self.graph.nodes[root].object);
        root.map_or("", |root| self.outer_targets.get(&root.id).unwrap_or(&root.meta.uid))
    }

    pub fn clock(&self) -> safety::Clock {
        safety::Clock { now: self.now, stuck_after: self.stuck_after }
    }

    /// Every object that was explained there, as that cluster knows it.
    pub fn checked_on(&self, cluster: &str) -> HashSet<ObjectId> {
        let nodes = self.graph.nodes.iter().chain(&self.preflight.graph.nodes);
        let checked = nodes.filter(|node| node.awaited_event.is_none()).map(|node| &node.object.id);
        let sampled = self.left.iter().flat_map(|left| &left.sampled);
        let all = checked.chain(&self.preflight.sampled).chain(sampled);
        all.filter(|id| id.cluster == cluster).map(|id| id.on("")).collect()
    }

    /// How long the node, or else what waits on it, has been deleting.
    pub fn age(&self, node: &Node) -> Duration {
        node.since.map_or(Duration::ZERO, |since| crate::text::duration::between(since, self.now))
    }

    /// The API server has throttled a read or failed at it, so another diagnosis may allow more.
    pub fn may_see_more_later(&self) -> bool {
        self.may_find_more_targets() || self.graph.nodes.iter().any(|node| node.was_turned_away)
    }

    /// The API server has turned away a read that would have shown a target.
    pub fn may_find_more_targets(&self) -> bool {
        let unread = self.targets.iter().filter(|target| target.object().is_none());
        let of_scans = self.coverage.iter().flat_map(|coverage| &coverage.gaps);
        let of_search = self.left.iter().flat_map(|left| &left.gaps);
        unread.flat_map(|it| &it.gaps).chain(of_scans).chain(of_search).any(Gap::was_turned_away)
    }

    /// The nodes that the target waits for now, itself first.
    pub fn chain_of(&self, target: &Target) -> Vec<&Node> {
        let root = target.root().and_then(|root| self.graph.index_of(&root.id));
        self.graph.waited_for(root).into_iter().map(|index| &self.graph.nodes[index]).collect()
    }
}
