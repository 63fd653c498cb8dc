//! The `abandon` that answers one cause and no other, and the one that answers them all.

use std::collections::BTreeSet;

use super::Commands;
use crate::diagnosis::{CauseGroup, Diagnosis, Grant, Hold, Node, Switches};
use crate::model::ObjectId;

pub struct AbandonCommands<'a> {
    pub diagnosis: &'a Diagnosis,
    pub commands: &'a Commands<'a>,
    /// All that are reported.
    pub causes: &'a [&'a CauseGroup<'a>],
}

type Roots<'a> = BTreeSet<&'a ObjectId>;

/// A command that covers all causes leaves out the finalizer of a running controller, although the user may name it.
fn has_live_owner(cause: &CauseGroup) -> bool {
    cause.first.has_live_owner()
}

impl AbandonCommands<'_> {
    pub fn to_remedy(&self, cause: &CauseGroup) -> Vec<String> {
        let is_narrowed =
            self.diagnosis.is_an_overview() && self.would_reach_another(cause, &cause.grant);
        self.for_roots(&cause.roots, cause.grant.clone(), is_narrowed, &[cause])
    }

    /// It names the objects themselves, since `--rule` would reach the switches of other projects below a root.
    pub fn to_switch(&self, cause: &CauseGroup) -> Vec<String> {
        let costs = cause.switches.iter().flat_map(|(_, switch)| switch.costs()).collect();
        let grant = Grant { costs, rules: [Switches::RULE.to_owned()].into(), ..Grant::default() };
        self.commands.abandon_each(cause.switches.iter().map(|(id, _)| *id), &grant.flags())
    }

    pub fn to_force(&self, cause: &CauseGroup) -> Vec<String> {
        let (mut grant, mut roots) =
            (cause.last_resort(), Roots::from_iter(cause.last_resorts.keys().copied()));
        if cause.project.is_some() {
            grant.add(&cause.grant);
            roots.extend(&cause.roots);
        }
        let namesakes = self.namesakes(cause, &grant);
        if namesakes.contains(&Some(cause.first.rule.id)) {
            // No rule tells them apart, so the objects themselves are named.
            return self.commands.abandon_each(cause.held(), &grant.flags());
        }
        let is_narrowed = !namesakes.is_empty()
            || !grant.assumed_gone.is_empty() && self.would_reach_another(cause, &grant);
        self.for_roots(&roots, grant, is_narrowed, &[cause])
    }

    /// For each other object under the same roots that has a named hold for a reason of its own:
    /// the rule of its cause, if it has one.
    fn namesakes(&self, cause: &CauseGroup, grant: &Grant) -> Vec<Option<&'static str>> {
        let nodes = &self.diagnosis.graph.nodes;
        let others = nodes.iter().filter(|node| {
            let is_below = node.root.is_some_and(|it| cause.roots.contains(&nodes[it].object.id));
            is_below && !cause.holds_up(&node.object.id)
        });
        let reason = |node: &Node, hold: &Hold| match node
            .current_causes()
            .find(|it| it.hold.as_ref() == Some(hold))
        {
            Some(other) => Some(Some(other.rule.id)),
            None => node.running_controller(hold).map(|_| None),
        };
        others.flat_map(|node| grant.named.iter().filter_map(move |it| reason(node, it))).collect()
    }

    /// For every remedy of these causes, and `with_last_resorts` for those too. None where that is only one cause.
    pub fn for_all(&self, causes: &[&CauseGroup], with_last_resorts: bool) -> Vec<String> {
        let (mut grant, mut roots, mut answered) = (Grant::default(), Roots::new(), Vec::new());
        let mut is_forcing = false;
        for &cause in causes {
            let is_forced = with_last_resorts
                && cause.last_resort() != Grant::default()
                && !has_live_owner(cause);
            is_forcing |= is_forced;
            if is_forced {
                grant.add(&cause.last_resort());
            }
            if is_forced || !cause.remedies.is_empty() {
                grant.add(&cause.grant);
                roots.extend(&cause.roots);
                answered.push(cause);
            }
        }
        let reaches =
            |other: &&CauseGroup| has_live_owner(other) && !other.holds.is_disjoint(&grant.named);
        // What is granted for one cluster's causes must not be handed to another.
        let is_spread = self.commands.by_cluster(roots.iter().copied()).len() > 1;
        if answered.len() < 2
            || is_spread
            || is_forcing != with_last_resorts
            || self.causes.iter().any(reaches)
        {
            return Vec::new();
        }
        if grant.named.is_empty() {
            grant.rules.clear();
        }
        let is_naming = !grant.named.is_empty() || !grant.assumed_gone.is_empty();
        let commands = self.for_roots(&roots, grant, false, &answered);
        // Each would be refused for a name that only another's objects have.
        if is_naming && commands.len() > 1 { Vec::new() } else { commands }
    }

    /// Whether, without `--rule`, the command would also carry out another cause's remedy.
    fn would_reach_another(&self, cause: &CauseGroup, grant: &Grant) -> bool {
        self.causes.iter().any(|other| {
            !other.roots.is_disjoint(&cause.roots)
                && !other.grant.costs.is_disjoint(&grant.costs)
                && !other.grant.rules.is_subset(&grant.rules)
        })
    }

    fn for_roots(
        &self,
        roots: &Roots,
        mut grant: Grant,
        is_narrowed: bool,
        own: &[&CauseGroup],
    ) -> Vec<String> {
        // A rule for webhooks or APIServices would reach those of every project.
        let shares_a_rule = |other: &CauseGroup| {
            own.iter().any(|it| it.first.hold.is_none() || it.project.is_some())
                && !other.grant.rules.is_disjoint(&grant.rules)
        };
        // Over a whole scan, a name must not reach the same hold under another cause.
        let shares_a_name = |other: &&CauseGroup| {
            !own.iter().any(|it| std::ptr::eq(*it, *other))
                && (!other.holds.is_disjoint(&grant.named) || shares_a_rule(other))
        };
        let coverage =
            self.diagnosis.coverage.as_ref().filter(|_| !self.causes.iter().any(shares_a_name));
        let over_a_scan = grant.flags();
        if !is_narrowed {
            grant.rules.clear();
        }
        if self.diagnosis.is_of_one_project {
            return vec![self.commands.abandon(&self.commands.left_by, &grant.flags())];
        }
        let on_one = |(commands, roots): (&Commands, Vec<&ObjectId>)| match coverage
            .filter(|it| roots.len() > 1 && it.covers(&roots[0].cluster))
        {
            Some(coverage) => vec![commands.abandon(&coverage.arguments, &over_a_scan)],
            None => self.commands.abandon_each(roots, &grant.flags()),
        };
        self.commands.by_cluster(roots.iter().copied()).into_iter().flat_map(on_one).collect()
    }
}
