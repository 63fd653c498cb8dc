//! What counts as one cause: those with the same ID, on however many objects.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};

use super::safety::{self, Clock, Decision};

use super::{
    Advice, Cause, Cost, Diagnosis, Further, Grant, Graph, Hold, Node, Offer, Outlook,
    ReportedError, Step,
};
use crate::model::ObjectId;

pub struct CauseGroup<'a> {
    /// Speaks for all, since they share its ID.
    pub first: &'a Cause,
    pub outlook: Outlook,
    pub nodes: Vec<&'a Node>,
    /// What to abandon to reach them.
    pub roots: BTreeSet<&'a ObjectId>,
    pub holds: BTreeSet<Hold>,
    /// By root: what the user would vouch for, as a last resort.
    pub last_resorts: BTreeMap<&'a ObjectId, Grant>,
    /// What its remedies need, the removal of a webhook in their way included.
    pub grant: Grant,
    pub if_forced: BTreeSet<&'a str>,
    pub force_warnings: BTreeSet<&'a str>,
    pub related: BTreeSet<&'a ObjectId>,
    /// Each wording once.
    pub errors: IndexMap<&'a str, &'a ReportedError>,
    pub evidence: IndexSet<&'a str>,
    pub details: IndexSet<&'a str>,
    pub advice: Vec<&'a Advice>,
    /// Each with the roots that it is for.
    pub further: BTreeMap<&'a Further, BTreeSet<&'a ObjectId>>,
    /// Alike ones together.
    pub remedies: Vec<Vec<&'a Offer>>,
    /// The steps that the same origin will call for once these are done.
    pub then: Vec<&'a Step>,
    /// Every cost that those steps and these have.
    pub costs: BTreeSet<Cost>,
    /// For the readiest step of its remedies, and for the readiest of the holds that can be named.
    pub remedy_forecast: Option<Decision>,
    pub force_forecast: Option<Decision>,
}

impl Diagnosis {
    /// Those nearest the leaves first, or in a scan the oldest.
    pub fn current_causes(&self) -> Vec<CauseGroup<'_>> {
        let mut groups = gather(&self.graph, false, self.clock_if_known());
        for upcoming in self.upcoming_causes() {
            let same_origin =
                groups.iter_mut().find(|group| group.first.origin == upcoming.first.origin);
            if let Some(group) = same_origin {
                group
                    .then
                    .extend(upcoming.remedies.iter().flatten().flat_map(|offer| &offer.steps));
                group.costs.extend(upcoming.costs);
                group.grant.add(&upcoming.grant);
            }
        }
        if self.is_an_overview() {
            groups
                .sort_by_cached_key(|group| group.nodes.iter().filter_map(|node| node.since).min());
        }
        groups
    }

    /// Those that will bite once the current ones are over.
    pub fn upcoming_causes(&self) -> Vec<CauseGroup<'_>> {
        gather(&self.graph, true, self.clock_if_known())
    }

    /// The upcoming causes that the remedies of these do not already cover.
    pub fn causes_after(&self, current: &[&CauseGroup]) -> Vec<CauseGroup<'_>> {
        let mut upcoming = self.upcoming_causes();
        upcoming.retain(|later| !current.iter().any(|now| now.first.origin == later.first.origin));
        upcoming
    }

    /// What would block the targets that are not deleting.
    pub fn preflight_causes(&self) -> Vec<CauseGroup<'_>> {
        gather(&self.preflight.graph, false, self.clock_if_known())
    }

    fn clock_if_known(&self) -> Option<Clock> {
        self.saved_by.is_none().then(|| self.clock())
    }

    /// Where the chains start. A scan finds whole chains, so their tops come first.
    pub fn roots(&self) -> Vec<usize> {
        let roots =
            self.targets.iter().filter_map(|target| self.graph.index_of(&target.root()?.id));
        if self.is_an_overview() { self.graph.outermost_first(roots) } else { roots.collect() }
    }
}

fn gather<'a>(graph: &'a Graph, upcoming: bool, clock: Option<Clock>) -> Vec<CauseGroup<'a>> {
    let mut groups = IndexMap::new();
    for (index, _) in graph.depth_first().into_iter().filter(|(_, on_the_way_up)| *on_the_way_up) {
        let node = &graph.nodes[index];
        for cause in node.causes.iter().filter(|cause| cause.upcoming == upcoming) {
            let all = groups.entry(cause.id()).or_insert_with(|| CauseGroup::new(cause));
            all.add(node, cause);
            all.add_forecast(clock.and_then(|clock| safety::forecast(cause, node, clock)));
            let Some(root) = node.root.map(|root| &graph.nodes[root].object.id) else {
                continue;
            };
            all.roots.insert(root);
            cause.further.iter().for_each(|it| _ = all.further.entry(it).or_default().insert(root));
            // What could not be read might have shown that it only waits for something else.
            let may_be_a_symptom = node.is_partly_explained && cause.inconclusive.is_some();
            if let Some(last_resort) = cause.last_resort().filter(|_| !may_be_a_symptom) {
                let grant = all.last_resorts.entry(root).or_default();
                grant.add(last_resort);
                grant.add(&in_the_way(node));
            }
        }
    }
    groups.into_values().collect()
}

/// What it takes to remove the webhook that refuses every write to the object.
fn in_the_way(node: &Node) -> Grant {
    let webhook = node.causes.first().filter(|_| node.is_behind_webhook);
    webhook.map(|it| Grant::of_remedy(it.rule.id, Cost::Webhook)).unwrap_or_default()
}

impl<'a> CauseGroup<'a> {
    fn new(first: &'a Cause) -> Self {
        Self {
            first,
            outlook: first.outlook,
            nodes: Vec::new(),
            roots: BTreeSet::new(),
            holds: BTreeSet::new(),
            last_resorts: BTreeMap::new(),
            grant: Grant::default(),
            force_warnings: BTreeSet::new(),
            related: BTreeSet::new(),
            if_forced: BTreeSet::new(),
            errors: IndexMap::new(),
            evidence: IndexSet::new(),
            details: IndexSet::new(),
            advice: Vec::new(),
            further: BTreeMap::new(),
            remedies: Vec::new(),
            then: Vec::new(),
            costs: BTreeSet::new(),
            remedy_forecast: None,
            force_forecast: None,
        }
    }

    fn add(&mut self, node: &'a Node, cause: &'a Cause) {
        if !self.nodes.last().is_some_and(|last| std::ptr::eq(*last, node)) {
            self.nodes.push(node);
        }
        self.outlook = self.outlook.max(cause.outlook);
        self.holds.extend(cause.hold.clone());
        self.force_warnings.extend(cause.force_warning.as_deref());
        self.force_warnings.extend(
            cause
                .name_warning
                .as_deref()
                .filter(|_| cause.last_resort().is_none_or(|grant| grant.assumed_gone.is_empty())),
        );
        self.if_forced.extend(cause.if_forced.as_deref());
        self.related.extend(&cause.related);
        self.errors.extend(cause.error.iter().map(|error| (error.message.as_str(), error)));
        self.evidence.extend(cause.evidence.iter().map(String::as_str));
        self.details.extend(cause.details.iter().map(String::as_str));
        for advice in &cause.advice {
            if !self.advice.contains(&advice) {
                self.advice.push(advice);
            }
        }
        let Some(remedy) = cause.remedy() else { return };
        self.costs.insert(remedy.cost);
        self.grant.add(&Grant::of_remedy(cause.rule.id, remedy.cost));
        self.grant.add(&in_the_way(node));
        self.grant.assumed_gone.extend(remedy.premise().and_then(|it| it.vouched.clone()));
        let alike = |known: &&mut Vec<&Offer>| {
            (known[0].cost, &known[0].summary) == (remedy.cost, &remedy.summary)
        };
        match self.remedies.iter_mut().find(alike) {
            Some(alike) => alike.push(remedy),
            None => self.remedies.push(vec![remedy]),
        }
    }

    fn add_forecast(&mut self, new: Option<Decision>) {
        let Some(new) = new else { return };
        let known = if new.premise.is_some() {
            &mut self.remedy_forecast
        } else {
            &mut self.force_forecast
        };
        if known.as_ref().is_none_or(|known| new.readiness < known.readiness) {
            *known = Some(new);
        }
    }

    pub fn held(&self) -> impl Iterator<Item = &'a ObjectId> {
        self.nodes.iter().map(|node| &node.object.id)
    }
}
