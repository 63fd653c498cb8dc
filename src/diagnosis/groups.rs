//! What counts as one cause: those with the same ID, on however many objects.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};

use super::safety::{self, Clock, Decision};

use super::{
    Advice, Cause, Cost, Diagnosis, Further, Grant, Graph, Hold, Node, Offer, Outlook, Part,
    Project, ReportedError, Thing,
};
use crate::model::ObjectId;

#[derive(Clone)]
pub struct CauseGroup<'a> {
    /// Speaks for all, since they share its ID.
    pub first: &'a Cause,
    pub outlook: Outlook,
    pub nodes: Vec<&'a Node>,
    /// These are the IDs of those nodes.
    held: IndexSet<&'a ObjectId>,
    /// What to abandon to reach them.
    pub roots: BTreeSet<&'a ObjectId>,
    pub holds: BTreeSet<Hold>,
    /// These switches come before the last resorts. Each has its object.
    pub switches: Vec<(&'a ObjectId, &'a Offer)>,
    /// By root: what the user would vouch for, as a last resort.
    pub last_resorts: BTreeMap<&'a ObjectId, Grant>,
    /// The user would vouch for this too, once what the objects wait for has gone.
    pub later_resort: Grant,
    /// What its remedies need, the removal of a webhook in their way included.
    pub grant: Grant,
    pub if_forced: BTreeSet<&'a str>,
    pub force_warnings: BTreeSet<&'a str>,
    pub related: BTreeSet<&'a ObjectId>,
    /// Each wording once.
    pub errors: IndexMap<&'a str, &'a ReportedError>,
    pub evidence: IndexSet<&'a str>,
    pub details: IndexSet<&'a str>,
    pub advice: IndexSet<&'a Advice>,
    /// Each with the roots that it is for.
    pub further: BTreeMap<&'a Further, BTreeSet<&'a ObjectId>>,
    /// Alike ones together.
    pub remedies: Vec<Vec<&'a Offer>>,
    /// A person's answer would stand in for the wait of one of them.
    pub is_at_a_standstill: bool,
    /// It is set where the group stands for all that one project has broken.
    pub project: Option<Project<'a>>,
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
                group.grant.add(&upcoming.grant);
            }
        }
        if self.is_an_overview() {
            groups
                .sort_by_cached_key(|group| group.nodes.iter().filter_map(|node| node.since).min());
        }
        groups
    }

    /// Returns the current causes as a person is told them: the symptoms of one project are one cause.
    pub fn root_causes(&self) -> Vec<CauseGroup<'_>> {
        let (mut groups, upcoming) = (self.current_causes(), self.upcoming_causes());
        // A search of the cluster tells of every uninstall, even if it left just one thing.
        let tells_of_uninstalls = self.left.is_some() || self.is_of_one_project;
        for project in self.projects() {
            let are_symptoms =
                project.things().len() > 1 && !project.parts().all(Part::is_finalizer);
            let place = groups.iter().position(|group| group.is_of(&project));
            let Some(place) =
                place.filter(|_| are_symptoms || tells_of_uninstalls && project.is_uninstalled())
            else {
                continue;
            };
            let mut own = Vec::from_iter(groups.extract_if(.., |group| group.is_of(&project)));
            own.extend(upcoming.iter().filter(|group| group.is_of(&project)).cloned());
            own.sort_by_key(|group| group.first.hold.is_none());
            let mut all = own.remove(0);
            own.into_iter().for_each(|other| all.absorb(other));
            groups.insert(place, CauseGroup { project: Some(project), ..all });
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
        let covers = |now: &CauseGroup, later: &CauseGroup| {
            now.first.origin == later.first.origin || now.project.iter().any(|it| later.is_of(it))
        };
        upcoming.retain(|later| !current.iter().any(|now| covers(now, later)));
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
            let switch = cause.switch().filter(|_| !may_be_a_symptom);
            all.switches.extend(switch.map(|offer| (&node.object.id, offer)));
            if let Some(last_resort) = cause.last_resort().filter(|_| !may_be_a_symptom) {
                let grant = all.last_resorts.entry(root).or_default();
                grant.add(last_resort);
                grant.add(&node.in_the_way());
            } else if let Some(later) = cause.last_resort.as_ref().filter(|_| !may_be_a_symptom) {
                all.later_resort.add(later);
            }
        }
    }
    groups.into_values().collect()
}

impl<'a> CauseGroup<'a> {
    fn new(first: &'a Cause) -> Self {
        Self {
            first,
            outlook: first.outlook,
            nodes: Vec::new(),
            held: IndexSet::new(),
            roots: BTreeSet::new(),
            holds: BTreeSet::new(),
            switches: Vec::new(),
            last_resorts: BTreeMap::new(),
            grant: Grant::default(),
            force_warnings: BTreeSet::new(),
            related: BTreeSet::new(),
            if_forced: BTreeSet::new(),
            errors: IndexMap::new(),
            evidence: IndexSet::new(),
            details: IndexSet::new(),
            advice: IndexSet::new(),
            further: BTreeMap::new(),
            remedies: Vec::new(),
            later_resort: Grant::default(),
            is_at_a_standstill: false,
            project: None,
            remedy_forecast: None,
            force_forecast: None,
        }
    }

    fn add(&mut self, node: &'a Node, cause: &'a Cause) {
        if self.held.insert(&node.object.id) {
            self.nodes.push(node);
        }
        self.outlook = self.outlook.max(cause.outlook);
        self.is_at_a_standstill |= cause.is_at_a_standstill();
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
        self.advice.extend(&cause.advice);
        let Some(remedy) = cause.remedy() else { return };
        self.grant.add(&cause.grant().unwrap_or_default());
        self.grant.add(&node.in_the_way());
        let alike = |known: &&mut Vec<&Offer>| {
            (known[0].cost, &known[0].summary) == (remedy.cost, &remedy.summary)
        };
        match self.remedies.iter_mut().find(alike) {
            Some(alike) => alike.push(remedy),
            None => self.remedies.push(vec![remedy]),
        }
    }

    /// Returns all that the user would vouch for, now and later, under any root.
    pub fn last_resort(&self) -> Grant {
        let mut all = self.later_resort.clone();
        self.last_resorts.values().for_each(|grant| all.add(grant));
        all
    }

    /// Returns what a script must grant to `--left-by`, for the project that this cause is about.
    pub fn grant_for(&self, project: &Project) -> Grant {
        let mut all = self.last_resort();
        all.add(&self.grant);
        all.costs.extend(project.things().into_iter().filter_map(|thing| match thing {
            Thing::Webhook(..) => Some(Cost::Webhook),
            Thing::ApiService(_) => Some(Cost::Disrupt),
            Thing::Finalizer(..) | Thing::Conversion(_) => None,
        }));
        Grant { rules: BTreeSet::new(), ..all }
    }

    /// Some of it can be dealt with only on a person's word.
    pub fn needs_a_word(&self) -> bool {
        !self.last_resorts.is_empty()
            || self.project.is_some() && self.later_resort != Grant::default()
    }

    /// An `abandon` without flags, at a terminal, has it in its plan.
    pub fn is_asked_about(&self) -> bool {
        let mut last_resorts = self.nodes.iter().flat_map(|node| node.last_resorts());
        !self.remedies.is_empty()
            || self.first.proposes_a_switch()
            || last_resorts.any(|(cause, _)| cause.hold == self.first.hold)
    }

    /// Only an inferred wait leads to the objects that it holds.
    pub fn is_reached_by_a_guess(&self) -> bool {
        self.nodes.iter().all(|node| node.is_inferred && node.object.id.cluster.is_empty())
    }

    pub fn is_of(&self, project: &Project) -> bool {
        self.nodes.iter().any(|node| !node.is_inferred)
            && project.parts().any(|part| self.first.parts.contains(part))
    }

    /// Takes in another symptom of the same project. The first one's words speak for both.
    fn absorb(&mut self, other: Self) {
        self.nodes.extend(other.nodes.iter().filter(|node| self.held.insert(&node.object.id)));
        self.outlook = self.outlook.max(other.outlook);
        self.is_at_a_standstill |= other.is_at_a_standstill;
        self.roots.extend(other.roots);
        self.holds.extend(other.holds);
        self.grant.add(&other.grant);
        self.later_resort.add(&other.later_resort);
        for (root, grant) in other.last_resorts {
            self.last_resorts.entry(root).or_default().add(&grant);
        }
        self.force_warnings.extend(other.force_warnings);
        self.details.extend(other.evidence.into_iter().chain(other.details));
        self.advice.extend(other.advice);
        self.remedies.extend(other.remedies);
        self.switches.extend(other.switches);
        // The whole of it takes as long as its slowest step.
        for (own, others) in [
            (&mut self.remedy_forecast, other.remedy_forecast),
            (&mut self.force_forecast, other.force_forecast),
        ] {
            *own = own.take().into_iter().chain(others).max_by_key(|it| it.readiness.wait());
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
        self.held.iter().copied()
    }

    pub fn holds_up(&self, id: &ObjectId) -> bool {
        self.held.contains(id)
    }
}
