//! The wait graph: who waits for whom, where that really stops, and what could be done there.

mod cause;
mod exam;
mod graph;
pub mod liveness;
pub mod references;
mod step;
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
pub use step::{Action, Edit, Leftover, Step};
pub use target::{Presence, Request, Target};
pub use verdict::Verdict;

use crate::cluster::{Gap, Object, ObjectId, Read, Reader, Snapshot, Source};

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
    pub graph: Graph,
    pub gaps: BTreeSet<Gap>,
}

pub async fn diagnose(
    source: Source<'_>,
    azure: Option<&crate::azure::Azure>,
    requests: &[Request],
    rules: &dyn Rulebook,
    stuck_after: Duration,
) -> anyhow::Result<Diagnosis> {
    let snapshot = Snapshot::new(source, azure);
    let locate = |request| target::locate(&snapshot, request, rules);
    let targets = snapshot.settle(|| requests.iter().map(locate).collect::<Vec<_>>()).await;
    let targets = targets.into_iter().collect::<anyhow::Result<Vec<_>>>()?;

    let roots: Vec<_> = targets.iter().filter_map(Target::root).cloned().collect();
    let (graph, mut gaps) = walk::walk(&snapshot, &roots, rules).await;
    gaps.extend(targets.iter().flat_map(|target| target.gaps.clone()));
    if let Source::Dump(dump) = source {
        gaps.extend(dump.gaps.clone());
    }
    Ok(Diagnosis { now: snapshot.now, stuck_after, place: source.describe(), targets, graph, gaps })
}

impl Diagnosis {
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
