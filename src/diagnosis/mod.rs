//! The wait graph: who waits for whom, where that really stops, and what could be done there.

mod cause;
mod exam;
mod graph;
pub mod liveness;
mod question;
pub mod references;
mod step;
mod survey;
pub mod symptoms;
mod target;
mod verdict;
mod walk;

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

pub use cause::{Advice, Cause, Cost, Hold, Outlook, Remedy, Rule};
pub use exam::{Exam, Timing};
pub use graph::{Graph, Node};
pub use question::{Question, Request, Survey};
pub use step::{Action, Edit, Leftover, Step};
pub use survey::Coverage;
pub use target::{Presence, Target};
pub use verdict::Verdict;

use crate::cluster::{Gap, Obj, Object, ObjectId, Read, Reader, Snapshot};

/// What the walk needs to know about the projects that it passes through.
pub trait Rulebook {
    /// Records what the object waits for, and why.
    fn examine(&self, exam: &mut Exam);

    /// What would delete this object along with itself, beside its owners and its namespace.
    fn containers(&self, read: &Reader, object: &Object) -> Read<Vec<ObjectId>>;
}

pub struct Diagnosis {
    pub now: Timestamp,
    pub stuck_after: Duration,
    /// The cluster or dump that was read.
    pub place: String,
    pub targets: Vec<Target>,
    /// Only for a survey, whose targets are all that it found deleting.
    pub coverage: Option<Coverage>,
    pub graph: Graph,
    /// What would block the targets that nobody has deleted. Empty until `look_ahead`.
    pub forecast: Graph,
    pub gaps: BTreeSet<Gap>,
}

pub async fn diagnose(
    snapshot: &Snapshot<'_>,
    question: &Question,
    rules: &dyn Rulebook,
    stuck_after: Duration,
) -> anyhow::Result<Diagnosis> {
    let (mut targets, coverage): (Vec<_>, _) = match question {
        Question::Objects(requests) => {
            let locate = |request| target::locate(snapshot, request, rules);
            let targets = snapshot.settle(|| requests.iter().map(locate).collect::<Vec<_>>()).await;
            (targets.into_iter().collect::<anyhow::Result<_>>()?, None)
        }
        Question::Survey(survey) => {
            let (found, coverage) = snapshot.settle(|| survey::scan(snapshot, survey)).await?;
            (found.iter().map(Target::deleting).collect(), Some(coverage))
        }
    };
    let roots: Vec<_> = targets.iter().filter_map(Target::root).cloned().collect();
    let (mut graph, mut gaps) = walk::walk(snapshot, &roots, &[], rules).await;
    graph.mark_active(&roots);
    if coverage.is_some() {
        targets
            .retain(|it| graph.index_of(&it.id).is_some_and(|index| !graph.nodes[index].has_gone));
    }
    gaps.extend(targets.iter().flat_map(|target| target.gaps.clone()));
    gaps.extend(coverage.iter().flat_map(|coverage| coverage.gaps.clone()));
    gaps.extend(snapshot.source.flaws().iter().cloned());
    let (now, place, forecast) = (snapshot.now, snapshot.source.describe(), Graph::default());
    Ok(Diagnosis { now, stuck_after, place, targets, coverage, graph, forecast, gaps })
}

impl Diagnosis {
    /// Works out what would happen if the targets that are not deleting were deleted.
    pub async fn look_ahead(&mut self, snapshot: &Snapshot<'_>, rules: &dyn Rulebook) {
        let standing = self.targets.iter().filter(|it| self.verdict_of(it) == Verdict::NotDeleting);
        let standing: Vec<Obj> = standing.filter_map(Target::object).cloned().collect();
        let (mut forecast, gaps) = walk::walk(snapshot, &standing, &standing, rules).await;
        forecast
            .keep_warnings(|node| node.object.is_deleting() && self.age(node) >= self.stuck_after);
        self.forecast = forecast;
        self.gaps.extend(gaps);
    }

    /// Every object that was explained.
    pub fn examined(&self) -> impl Iterator<Item = &ObjectId> {
        self.graph.nodes.iter().chain(&self.forecast.nodes).map(|node| &node.object.id)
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
