//! Finds the causes that `--assume-gone` would answer, by trying it on the reads at hand.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cause, Cost, Grant, Graph, Progress, RuleSet, Step, Withheld, safety, walk};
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

    /// A webhook or an APIService has no hold to name, so vouching for its backend is its only last resort.
    pub fn vouchable_backend(&self) -> Option<&WorkloadName> {
        self.controller.as_ref().filter(|_| self.hold.is_none())?.vouchable_as.as_ref()
    }
}

/// Returns the graph as it would be if the user vouched for these workloads too, which are assumed gone from now on.
async fn assuming(
    mut names: BTreeSet<WorkloadName>,
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    rules: &dyn RuleSet,
    clock: safety::Clock,
) -> Graph {
    names.extend(snapshot.reader().assumed_gone());
    snapshot.assume_gone(names);
    let (mut trial, _) = walk::walk(snapshot, roots, rules).await;
    trial.mark_active(roots);
    trial.weigh(snapshot, rules).await;
    // No remedy is proved by a dump, but the command is for the cluster.
    if !snapshot.source.is_dump() {
        safety::withhold_unsafe(&mut trial, clock);
    }
    trial
}

pub(super) async fn mark(
    graph: &mut Graph,
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    rules: &dyn RuleSet,
    clock: safety::Clock,
) {
    mark_controllers(graph, snapshot, roots, rules, clock).await;
    let causes = graph.nodes.iter().flat_map(|node| &node.causes);
    let backends = BTreeSet::from_iter(causes.filter_map(Cause::vouchable_backend).cloned());
    if backends.is_empty() {
        return;
    }
    let given = snapshot.reader().assumed_gone();
    let mut trial = assuming(backends.clone(), snapshot, roots, rules, clock).await;
    safety::offer_last_resorts(&mut trial, clock);
    mark_controllers(&mut trial, snapshot, roots, rules, clock).await;
    snapshot.assume_gone(given.into_iter().collect());
    // What a webhook keeps from being written has a way out once that webhook has one.
    for node in &mut graph.nodes {
        let Some(twin) = trial.index_of(&node.object.id).map(|index| &trial.nodes[index]) else {
            continue;
        };
        for cause in
            node.causes.iter_mut().filter(|it| it.remedy().is_none() && it.last_resort.is_none())
        {
            let is_the_same = |other: &&Cause| {
                other.hold == cause.hold && (cause.hold.is_some() || other.origin == cause.origin)
            };
            let Some(other) = twin.causes.iter().find(is_the_same) else { continue };
            let Some(mut grant) = other.grant().or(other.last_resort.clone()) else {
                continue;
            };
            grant.add(&twin.in_the_way());
            if !grant.assumed_gone.is_disjoint(&backends) {
                grant.rules.insert(cause.rule.id.to_owned());
                let withheld = cause.withheld.as_ref().map(Withheld::sentence);
                cause.evidence.retain(|fact| Some(fact) != withheld.as_ref());
                (cause.last_resort, cause.progress) = (Some(grant), Progress::Stalled);
                cause.is_last_resort_later = other.is_last_resort_later;
            }
        }
    }
}

async fn mark_controllers(
    graph: &mut Graph,
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    rules: &dyn RuleSet,
    clock: safety::Clock,
) {
    let causes = graph.nodes.iter().flat_map(|node| node.causes.iter().chain(&node.hidden));
    let names: BTreeSet<_> = causes.filter_map(Cause::vouchable_as).cloned().collect();
    if names.is_empty() {
        return;
    }
    let given = snapshot.reader().assumed_gone();
    let trial = assuming(names, snapshot, roots, rules, clock).await;
    snapshot.assume_gone(given.into_iter().collect());
    let mut costs = BTreeMap::<_, BTreeSet<Cost>>::new();
    let mut steps = BTreeSet::new();
    for cause in trial.nodes.iter().flat_map(|node| &node.causes) {
        if let Some((name, remedy)) = cause.assumed_gone().zip(cause.remedy()) {
            costs.entry(name).or_default().extend(remedy.costs());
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
            cause.last_resort = vouching
                .or(cause.last_resort.take())
                .filter(|_| !is_unread || cause.is_last_resort_later);
        }
    }
}
