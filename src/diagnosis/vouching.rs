//! Finds the causes that `--assume-gone` would answer, by trying it on the reads at hand.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cause, Cost, Grant, Graph, RuleSet, Step, safety, walk};
use crate::model::{Obj, WorkloadName};
use crate::read::Snapshot;

/// The rules under which a controller is reported until someone vouches that it is gone.
const UNVOUCHED: [&str; 3] = ["controller/down", "controller/not-found", "controller/failing"];

impl Cause {
    /// Whether `--rule` chooses it. Vouching changes a cause's rule, and the earlier one still counts.
    pub fn is_chosen_by(&self, rules: &BTreeSet<String>) -> bool {
        rules.contains(self.rule.id)
            || self.assumed_gone().is_some() && UNVOUCHED.iter().any(|it| rules.contains(*it))
    }

    fn assumed_gone(&self) -> Option<&WorkloadName> {
        self.controller.as_ref()?.assumed_gone.as_ref()
    }

    fn vouchable_as(&self) -> Option<&WorkloadName> {
        self.controller.as_ref().filter(|_| self.last_resort.is_some())?.vouchable_as.as_ref()
    }
}

pub(super) async fn mark(
    graph: &mut Graph,
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    rules: &dyn RuleSet,
    clock: safety::Clock,
) {
    let causes = graph.nodes.iter().flat_map(|node| node.causes.iter().chain(&node.hidden));
    let mut names: BTreeSet<_> = causes.filter_map(Cause::vouchable_as).cloned().collect();
    if names.is_empty() {
        return;
    }
    names.extend(snapshot.reader().assumed_gone());
    let given = snapshot.assume_gone(names);
    let (mut trial, _) = walk::walk(snapshot, roots, rules).await;
    snapshot.assume_gone(given);
    trial.mark_active(roots);
    // No remedy is proved by a dump, but the command is for the cluster.
    if !snapshot.source.is_dump() {
        safety::withhold_unsafe(&mut trial, clock);
    }
    let mut costs = BTreeMap::<_, BTreeSet<Cost>>::new();
    let mut steps = BTreeSet::new();
    for cause in trial.nodes.iter().flat_map(|node| &node.causes) {
        if let Some((name, remedy)) = cause.assumed_gone().zip(cause.remedy()) {
            costs.entry(name).or_default().insert(remedy.cost);
            steps.extend(remedy.steps.iter().map(Step::id));
        }
    }
    for node in &mut graph.nodes {
        let is_unread =
            trial.index_of(&node.object.id).is_some_and(|index| trial.nodes[index].has_failed_read);
        for cause in node.causes.iter_mut().chain(&mut node.hidden) {
            let Some((name, hold)) = cause.vouchable_as().cloned().zip(cause.hold.clone()) else {
                continue;
            };
            let is_answered = steps.contains(&Step::release(&node.object, hold).id());
            let rule =
                UNVOUCHED.into_iter().find(|it| *it == cause.rule.id).unwrap_or(UNVOUCHED[0]);
            let vouching = costs.get(&name).filter(|_| is_answered).cloned().map(|costs| Grant {
                costs,
                rules: [rule.to_owned()].into(),
                assumed_gone: [name].into(),
                named: BTreeSet::new(),
            });
            cause.last_resort = vouching.or(cause.last_resort.take()).filter(|_| !is_unread);
        }
    }
}
