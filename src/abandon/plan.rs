//! Turns a diagnosis into ordered steps, and says which may run now.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::consent::Consent;
use super::receipt::Receipt;
use super::step::{NUDGE, Planned};
use crate::diagnosis::safety::{self, Basis, Decision, Terms};
use crate::diagnosis::{
    Cause, Cost, Diagnosis, Edit, History, Hold, Leftover, Node, Offer, Origin, Readiness, Step,
    StepId,
};
use crate::model::kinds;
use jiff::Timestamp;

/// In place of a rule, for a step that the user vouches for.
const NAMED: &str = "named";

const NUDGE_ANNOTATION: &str = "kubectl-deprovision/nudged-at";

pub struct Plan {
    /// Leaves first.
    pub steps: Vec<Planned>,
    /// The current causes that no granted step answers.
    pub unanswered: Vec<Cause>,
    /// Part of the chain could not be read, so there may be more causes.
    pub is_partial: bool,
    /// About the holds that were named.
    pub warnings: BTreeSet<String>,
    pub now: Timestamp,
}

struct Planner<'a> {
    diagnosis: &'a Diagnosis,
    consent: &'a Consent,
    receipt: &'a Receipt,
    history: &'a History,
    steps: Vec<Planned>,
    places: HashMap<StepId, usize>,
}

impl Terms for Planner<'_> {
    fn allows(&self, cost: Cost) -> bool {
        self.consent.allows(cost)
    }

    fn first_acted_on(&self, origin: &Origin) -> Option<Timestamp> {
        self.receipt.first_acted_on(origin)
    }

    fn history(&self) -> &History {
        self.history
    }
}

impl Plan {
    pub fn new(
        diagnosis: &Diagnosis,
        consent: &Consent,
        receipt: &Receipt,
        history: &History,
    ) -> Self {
        let mut planner = Planner {
            diagnosis,
            consent,
            receipt,
            history,
            steps: Vec::new(),
            places: HashMap::new(),
        };
        for (index, on_the_way_up) in diagnosis.graph.depth_first() {
            planner.plan_node(index, on_the_way_up);
        }
        planner.add_nudges();
        let unanswered = (diagnosis.graph.nodes.iter())
            .flat_map(|node| diagnosis.graph.causes_to_answer(node).map(move |cause| (node, cause)))
            .filter(|(node, cause)| !planner.answers(node, cause))
            .map(|(_, cause)| cause.clone())
            .collect();
        let is_partial = diagnosis.graph.nodes.iter().any(Node::may_hide_a_cause);
        let named = planner.steps.iter().filter(|planned| planned.rule == NAMED);
        let warnings = named
            .filter_map(|it| diagnosis.graph.nodes[it.node].causes[it.cause?].force_warning.clone())
            .collect();
        Self { steps: planner.steps, unanswered, is_partial, warnings, now: diagnosis.now }
    }

    /// Running it would get somewhere, and leave no cause standing.
    pub fn answers_every_cause(&self) -> bool {
        self.unanswered.is_empty() && !self.is_partial && self.can_start()
    }

    /// A step is ready, or will be after a watch.
    pub fn can_start(&self) -> bool {
        self.steps.iter().any(|planned| planned.readiness < Readiness::Later)
    }

    /// Until the first step that only lacks time is ready.
    pub fn shortest_wait(&self) -> Option<std::time::Duration> {
        self.steps.iter().filter_map(|planned| planned.readiness.wait()).min()
    }

    pub fn granted(&self) -> impl Iterator<Item = &Planned> {
        self.steps.iter().filter(|planned| planned.is_granted())
    }

    pub fn ready(&self) -> impl Iterator<Item = &Planned> {
        self.steps.iter().filter(|planned| planned.readiness == Readiness::Now)
    }
}

impl Planner<'_> {
    /// A hook holds up what lies below its object, and a finalizer waits for it.
    fn plan_node(&mut self, index: usize, on_the_way_up: bool) {
        let node = &self.diagnosis.graph.nodes[index];
        if node.is_inferred {
            return;
        }
        let is_due = |step: &Step| step.removes_finalizer() == on_the_way_up;
        for (place, cause) in node.causes.iter().enumerate() {
            let Some((offer, has_fallback)) = self.choose(cause) else { continue };
            for step in offer.steps.iter().filter(|step| is_due(step)) {
                let Some(Decision { readiness, premise }) =
                    self.decide(step, Basis::Remedy(cause, offer), node)
                else {
                    continue;
                };
                let (step, rule, origin) = (step.clone(), cause.rule.id, cause.origin.clone());
                self.add(Planned {
                    step,
                    rule,
                    origin,
                    cost: offer.cost,
                    readiness,
                    has_fallback,
                    premise,
                    node: index,
                    cause: Some(place),
                });
            }
        }
        for hold in self.consent.named_on(node) {
            let step = Step::release(&node.object, hold.clone()).leaving(leftovers_if_forced(
                &self.diagnosis.graph,
                node,
                &hold,
            ));
            if is_due(&step) {
                self.add_named(index, step, &hold);
            }
        }
    }

    fn decide(&self, step: &Step, basis: Basis, node: &Node) -> Option<Decision> {
        safety::decide(step, basis, node, self.diagnosis.clock(), self).ok()
    }

    /// The first remedy that the server has not been seen to drop, and whether another follows it.
    fn choose<'c>(&self, cause: &'c Cause) -> Option<(&'c Offer, bool)> {
        let last = cause.offers.len().checked_sub(1)?;
        let is_untried =
            |offer: &Offer| !offer.steps.iter().any(|step| self.receipt.was_undone(step));
        let place = cause.offers[..last].iter().position(is_untried).unwrap_or(last);
        Some((&cause.offers[place], place < last))
    }

    fn add_named(&mut self, index: usize, step: Step, hold: &Hold) {
        // A rule that may act is gentler: it prepares, and it waits for what lies below.
        // But the name stands in for a watch.
        let known = self.places.get(&step.id()).map(|place| &self.steps[*place]);
        if known.is_some_and(|known| known.is_granted() && !known.is_watched()) {
            return;
        }
        let basis = Basis::Named { hold, has_work_below: self.has_work_below(index) };
        let node = &self.diagnosis.graph.nodes[index];
        if let Some(Decision { readiness, premise }) = self.decide(&step, basis, node) {
            let (origin, cost) = (Origin::Named(hold.clone()), Cost::Orphan);
            self.add(Planned {
                step,
                rule: NAMED,
                origin,
                cost,
                readiness,
                has_fallback: false,
                premise,
                node: index,
                cause: node.causes.iter().position(|cause| cause.hold.as_ref() == Some(hold)),
            });
        }
    }

    fn has_work_below(&self, index: usize) -> bool {
        let graph = &self.diagnosis.graph;
        let below: HashSet<_> = graph.below(index).into_iter().chain([index]).collect();
        let is_pending = |other: &Planned| {
            other.readiness != Readiness::NotAllowed
                && (other.node != index || !other.step.removes_finalizer())
        };
        let has_steps =
            || self.steps.iter().any(|other| below.contains(&other.node) && is_pending(other));
        let is_in_doubt = |other: &usize| *other != index && graph.nodes[*other].may_lack_steps;
        graph.nodes[index].may_be_read_later
            || below.iter().any(is_in_doubt)
            || (graph.nodes[index].has_known_waits() && has_steps())
    }

    fn is_granted(&self, step: &Step) -> bool {
        self.places.get(&step.id()).is_some_and(|place| self.steps[*place].is_granted())
    }

    /// Two causes can call for the same step. The readier call counts.
    fn add(&mut self, planned: Planned) {
        let next = self.steps.len();
        let place = *self.places.entry(planned.step.id()).or_insert(next);
        match self.steps.get_mut(place) {
            Some(known) if planned.readiness < known.readiness => *known = planned,
            Some(_) => {}
            None => self.steps.push(planned),
        }
    }

    /// The namespace controller backs off for up to a minute; any change brings it back in 5 s.
    fn add_nudges(&mut self) {
        let has_work = self.steps.iter().any(Planned::is_granted) || self.receipt.has_changes();
        let is_idle = !self.steps.iter().any(|planned| planned.readiness == Readiness::Now);
        for (index, node) in self.diagnosis.graph.nodes.iter().enumerate() {
            if has_work
                && !node.is_inferred
                && node.object.is(&kinds::NAMESPACE)
                && node.object.is_deleting()
            {
                let stamp =
                    Edit::set(Edit::annotation(NUDGE_ANNOTATION), self.diagnosis.now.to_string());
                self.steps.push(Planned {
                    step: Step::change(&node.object, "Have Kubernetes recheck", &[], vec![stamp]),
                    rule: NUDGE,
                    origin: Origin::Rule(NUDGE),
                    cost: Cost::None,
                    readiness: if is_idle && self.receipt.has_changes() {
                        Readiness::Now
                    } else {
                        Readiness::Later
                    },
                    has_fallback: false,
                    premise: None,
                    node: index,
                    cause: None,
                });
            }
        }
    }

    fn answers(&self, node: &Node, cause: &Cause) -> bool {
        let is_granted = |step: &Step| self.is_granted(step);
        let release = cause.hold.clone().map(|hold| Step::release(&node.object, hold));
        self.choose(cause).is_some_and(|(remedy, _)| remedy.steps.iter().all(is_granted))
            || release.is_some_and(|step| is_granted(&step))
    }
}

fn leftovers_if_forced(graph: &crate::diagnosis::Graph, node: &Node, hold: &Hold) -> Vec<Leftover> {
    let known = || node.leftovers_if_forced.iter().filter(|(forced, _)| forced == hold);
    let mut leftovers: Vec<_> = known().filter_map(|(_, leftover)| leftover.clone()).collect();
    if known().next().is_none() {
        let note = format!("Whatever {hold} guarded was not cleaned up.");
        leftovers.push(Leftover::new("cleanup", &node.object.id, &note));
    }
    let children =
        node.known_edges().flat_map(|edge| &edge.to).filter(|_| matches!(hold, Hold::Finalizer(_)));
    let note = "It may be stranded, if it is still there when the finalizer comes off.";
    leftovers
        .extend(children.map(|it| Leftover::new("dependents", &graph.nodes[*it].object.id, note)));
    leftovers
}
