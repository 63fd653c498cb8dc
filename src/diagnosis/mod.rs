//! The wait graph: who waits for whom, where that really stops, and what could be done there.

mod cause;
mod context;
mod dead_end;
mod grant;
mod graph;
mod groups;
mod history;
mod hold;
mod origin;
mod premise;
mod query;
mod reported;
mod rule;
pub mod safety;
mod scan;
mod step;
mod target;
mod verdict;
mod vouching;
mod walk;

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

pub use cause::{Advice, Cause, CauseId, Evidence, Outlook};
pub use context::{RuleContext, Timing};
pub use dead_end::DeadEnd;
pub use grant::Grant;
pub use graph::{Graph, Node};
pub use groups::CauseGroup;
pub use history::History;
pub use hold::Hold;
pub use origin::Origin;
pub use premise::{Premise, PremiseKind, sign_of_life};
pub use query::{Query, Request, Scan};
pub use reported::{Confidence, Controller, ControllerState, Inconclusive, ReportedError, Reports};
pub use rule::{Cost, Offer, Proof, Remedy, Rule, Seen, Withheld};
pub use safety::Readiness;
pub use scan::Coverage;
pub use step::{Action, Edit, Effect, Leftover, Step, StepId};
pub use target::{Presence, Target};
pub use verdict::Verdict;

use crate::model::{Gap, Obj, Object, ObjectId};
use crate::read::{Read, Reader, Snapshot};

/// What the walk needs to know about the projects that it passes through.
pub trait RuleSet {
    /// Records what the object waits for, and why.
    fn check(&self, cx: &mut RuleContext);

    /// The annotations that hold the object, as a finalizer does.
    fn hooks(&self, object: &Object) -> Vec<Hold>;

    /// The cause to show where a chain ends without one.
    fn dead_end(&self, node: &Node, dead_end: &DeadEnd) -> Cause;

    /// What would delete this object along with itself, beside its owners and its namespace.
    fn containers(&self, read: &Reader, object: &Object) -> Read<Vec<ObjectId>>;
}

pub struct Diagnosis {
    pub now: Timestamp,
    /// For a dump that does not show when it was saved: the latest that it can have been.
    /// `now` is then only the earliest.
    pub saved_by: Option<Timestamp>,
    pub stuck_after: Duration,
    /// The cluster or dump that was read.
    pub place: String,
    pub targets: Vec<Target>,
    /// Only for a survey, whose targets are all that it found deleting.
    pub coverage: Option<Coverage>,
    pub graph: Graph,
    /// What would block the targets that nobody has deleted. Empty until `run_preflight`.
    pub preflight: Graph,
    pub gaps: BTreeSet<Gap>,
}

pub async fn diagnose(
    snapshot: &Snapshot<'_>,
    question: &Query,
    rules: &dyn RuleSet,
    stuck_after: Duration,
) -> anyhow::Result<Diagnosis> {
    let (mut targets, coverage): (Vec<_>, _) = match question {
        Query::Objects(requests) => {
            let locate = |request| target::locate(snapshot, request, rules);
            let targets =
                snapshot.run_to_fixpoint(|| requests.iter().map(locate).collect::<Vec<_>>()).await;
            (targets.into_iter().collect::<anyhow::Result<_>>()?, None)
        }
        Query::Scan(survey) => {
            let (found, coverage) =
                snapshot.run_to_fixpoint(|| scan::run(snapshot, survey)).await?;
            (found.iter().map(Target::deleting).collect(), Some(coverage))
        }
    };
    let roots: Vec<_> = targets.iter().filter_map(Target::root).cloned().collect();
    let (mut graph, mut gaps) = walk::walk(snapshot, &roots, &[], rules).await;
    graph.mark_active(&roots);
    let clock = safety::Clock { now: snapshot.now, stuck_after };
    safety::withhold_unsafe(&mut graph, clock);
    graph.drop_unforeseeable();
    dead_end::explain_all(&mut graph, rules);
    vouching::mark(&mut graph, snapshot, &roots, rules, clock).await;
    if coverage.is_some() {
        targets
            .retain(|it| graph.index_of(&it.id).is_some_and(|index| !graph.nodes[index].has_gone));
    }
    gaps.extend(targets.iter().flat_map(|target| target.gaps.clone()));
    gaps.extend(coverage.iter().flat_map(|coverage| coverage.gaps.clone()));
    gaps.extend(snapshot.source.flaws().iter().cloned());
    let (now, place, preflight) = (snapshot.now, snapshot.source.describe(), Graph::default());
    let saved_by = snapshot.source.saved_by();
    Ok(Diagnosis { now, saved_by, stuck_after, place, targets, coverage, graph, preflight, gaps })
}

impl Diagnosis {
    /// Works out what would happen if the targets that are not deleting were deleted.
    pub async fn run_preflight(&mut self, snapshot: &Snapshot<'_>, rules: &dyn RuleSet) {
        let standing = self.targets.iter().filter(|it| self.verdict_of(it) == Verdict::NotDeleting);
        let standing: Vec<Obj> = standing.filter_map(Target::object).cloned().collect();
        let (mut preflight, gaps) = walk::walk(snapshot, &standing, &standing, rules).await;
        preflight
            .keep_warnings(|node| node.object.is_deleting() && self.age(node) >= self.stuck_after);
        self.preflight = preflight;
        self.gaps.extend(gaps);
    }

    /// It has too many targets to draw each one's tree.
    pub fn is_an_overview(&self) -> bool {
        self.coverage.is_some() || self.targets.len() > 8
    }

    /// The UID of the outermost target whose chain has this node.
    pub fn target_of(&self, node: &Node) -> &str {
        node.root.map_or("", |root| &self.graph.nodes[root].object.meta.uid)
    }

    pub fn clock(&self) -> safety::Clock {
        safety::Clock { now: self.now, stuck_after: self.stuck_after }
    }

    /// Every object that was explained.
    pub fn checked(&self) -> impl Iterator<Item = &ObjectId> {
        self.graph.nodes.iter().chain(&self.preflight.nodes).map(|node| &node.object.id)
    }

    /// How long the node, or else what waits on it, has been deleting.
    pub fn age(&self, node: &Node) -> Duration {
        node.since.map_or(Duration::ZERO, |since| crate::text::duration::between(since, self.now))
    }

    /// The nodes that the target waits for now, itself first.
    pub fn chain_of(&self, target: &Target) -> Vec<&Node> {
        let root = target.root().and_then(|root| self.graph.index_of(&root.id));
        self.graph.waited_for(root).into_iter().map(|index| &self.graph.nodes[index]).collect()
    }
}
