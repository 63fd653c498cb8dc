//! Gathers the same cause on many objects into one.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Commands;
use crate::cluster::ObjectId;
use crate::diagnosis::{Advice, Cause, Cost, Diagnosis, Graph, Hold, Node, Outlook, Remedy, Step};
use crate::text;

pub const FORCE_ADVICE: &str =
    "As a last resort, remove it by name. Whatever it guards is then left behind.";

pub struct Gathered<'a> {
    /// Speaks for all: they share its rule, summary and origin.
    pub first: &'a Cause,
    pub outlook: Outlook,
    pub nodes: Vec<&'a Node>,
    /// What to abandon to reach them.
    pub roots: BTreeSet<&'a ObjectId>,
    pub holds: BTreeSet<Hold>,
    pub forceable: BTreeSet<Hold>,
    pub culprits: BTreeSet<&'a ObjectId>,
    pub evidence: Vec<&'a str>,
    pub advice: Vec<&'a Advice>,
    /// Alike ones together.
    pub remedies: Vec<Vec<&'a Remedy>>,
    /// The steps that the same origin will call for once these are done.
    pub then: Vec<&'a Step>,
    /// Every cost that those steps and these have.
    pub costs: BTreeSet<Cost>,
}

/// Current causes: those nearest the leaves first, or in a survey the oldest.
pub fn current(diagnosis: &Diagnosis) -> Vec<Gathered<'_>> {
    let mut gathered = gather(&diagnosis.graph, &roots(diagnosis), false);
    for upcoming in upcoming(diagnosis) {
        let same_origin = gathered.iter_mut().find(|it| it.first.origin == upcoming.first.origin);
        if let Some(cause) = same_origin {
            cause.then.extend(upcoming.remedies.iter().flatten().flat_map(|remedy| &remedy.steps));
            cause.costs.extend(upcoming.costs);
        }
    }
    if diagnosis.coverage.is_some() {
        gathered.sort_by_cached_key(|cause| cause.nodes.iter().filter_map(|node| node.since).min());
    }
    gathered
}

/// Causes that will bite once the current ones are over.
pub fn upcoming(diagnosis: &Diagnosis) -> Vec<Gathered<'_>> {
    gather(&diagnosis.graph, &roots(diagnosis), true)
}

/// What would block the targets that are not deleting.
pub fn forecast(diagnosis: &Diagnosis) -> Vec<Gathered<'_>> {
    gather(&diagnosis.forecast, &[], false)
}

/// Where the chains start. A survey finds whole chains, so their tops come first.
pub fn roots(diagnosis: &Diagnosis) -> Vec<usize> {
    let graph = &diagnosis.graph;
    let roots = diagnosis.targets.iter().filter_map(|target| graph.index_of(&target.root()?.id));
    if diagnosis.coverage.is_some() { graph.outermost_first(roots) } else { roots.collect() }
}

fn gather<'a>(graph: &'a Graph, roots: &[usize], upcoming: bool) -> Vec<Gathered<'a>> {
    let roots = graph.roots_by_node(roots);
    let mut gathered: Vec<Gathered> = Vec::new();
    let mut places = HashMap::new();
    let mut said = HashSet::new();
    for (index, _) in graph.depth_first().into_iter().filter(|(_, on_the_way_up)| *on_the_way_up) {
        let node = &graph.nodes[index];
        for cause in node.causes.iter().filter(|cause| cause.upcoming == upcoming) {
            let place = *places
                .entry((cause.rule.id, &cause.summary, &cause.origin))
                .or_insert_with(|| {
                    gathered.push(Gathered::new(cause));
                    gathered.len() - 1
                });
            let all = &mut gathered[place];
            all.add(node, cause);
            all.roots.extend(roots.get(&index).map(|root| &graph.nodes[*root].object.id));
            all.evidence.extend(
                cause.evidence.iter().map(String::as_str).filter(|it| said.insert((place, *it))),
            );
        }
    }
    gathered
}

/// "Widget shop/blue", "12 Machines" or "3 objects".
pub fn counted<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    let ids: Vec<_> = ids.into_iter().collect();
    match ids.as_slice() {
        [only] => only.to_string(),
        [first, rest @ ..] if rest.iter().all(|id| id.kind == first.kind) => {
            text::count(ids.len(), &first.kind.name)
        }
        _ => text::count(ids.len(), "object"),
    }
}

impl<'a> Gathered<'a> {
    fn new(first: &'a Cause) -> Self {
        Self {
            first,
            outlook: first.outlook,
            nodes: Vec::new(),
            roots: BTreeSet::new(),
            holds: BTreeSet::new(),
            forceable: BTreeSet::new(),
            culprits: BTreeSet::new(),
            evidence: Vec::new(),
            advice: Vec::new(),
            remedies: Vec::new(),
            then: Vec::new(),
            costs: BTreeSet::new(),
        }
    }

    fn add(&mut self, node: &'a Node, cause: &'a Cause) {
        if !self.nodes.last().is_some_and(|last| std::ptr::eq(*last, node)) {
            self.nodes.push(node);
        }
        self.outlook = self.outlook.max(cause.outlook);
        self.holds.extend(cause.hold.clone());
        self.forceable
            .extend(cause.hold.clone().filter(|_| cause.forceable && cause.remedy.is_none()));
        self.culprits.extend(&cause.culprits);
        for advice in &cause.advice {
            if !self.advice.contains(&advice) {
                self.advice.push(advice);
            }
        }
        let Some(remedy) = &cause.remedy else { return };
        self.costs.insert(remedy.cost);
        let alike = |known: &&mut Vec<&Remedy>| {
            (known[0].cost, &known[0].summary) == (remedy.cost, &remedy.summary)
        };
        match self.remedies.iter_mut().find(alike) {
            Some(alike) => alike.push(remedy),
            None => self.remedies.push(vec![remedy]),
        }
    }

    pub fn held(&self) -> impl Iterator<Item = &'a ObjectId> {
        self.nodes.iter().map(|node| &node.object.id)
    }

    /// One command for each root.
    pub fn abandon_commands(&self, commands: &Commands) -> Vec<String> {
        self.roots
            .iter()
            .map(|root| commands.abandon(root, &self.costs, &BTreeSet::new()))
            .collect()
    }

    pub fn force_commands(&self, commands: &Commands) -> Vec<String> {
        self.roots
            .iter()
            .map(|root| commands.abandon(root, &BTreeSet::new(), &self.forceable))
            .collect()
    }
}
