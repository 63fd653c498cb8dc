//! Turns a diagnosis into ordered steps, and says which may run now.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::{Consent, Receipt};
use crate::cluster::{Obj, kinds};
use crate::diagnosis::{Action, Cause, Cost, Diagnosis, Edit, Hold, Leftover, Node, Remedy, Step};

/// In place of a rule, for a step that the user vouches for.
const NAMED: &str = "named";
const NUDGE: &str = "nudge";
const NUDGE_ANNOTATION: &str = "kubectl-deprovision/nudged-at";

/// The object's UID and what is done to it: the same step in every diagnosis.
pub type StepKey = (String, String);

/// From the most ready to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Now,
    /// Predicted: it runs once the steps before it have had their effect.
    Later,
    /// It may run after this much longer.
    TooYoung(Duration),
    NotAllowed,
}

#[derive(Clone)]
pub struct Planned {
    pub step: Step,
    pub rule: &'static str,
    pub origin: String,
    pub cost: Cost,
    pub readiness: Readiness,
    /// Another remedy stands behind this one.
    pub has_fallback: bool,
    node: usize,
}

impl Planned {
    pub fn key(&self) -> StepKey {
        (self.step.object.meta.uid.clone(), self.step.verb())
    }

    pub fn is_granted(&self) -> bool {
        self.readiness <= Readiness::Later
    }

    pub fn is_nudge(&self) -> bool {
        self.rule == NUDGE
    }
}

pub struct Plan {
    /// Leaves first.
    pub steps: Vec<Planned>,
    /// The current causes that no granted step answers, each with its object.
    pub unanswered: Vec<(Obj, Cause)>,
}

struct Planner<'a> {
    diagnosis: &'a Diagnosis,
    consent: &'a Consent,
    receipt: &'a Receipt,
    steps: Vec<Planned>,
    places: HashMap<StepKey, usize>,
}

impl Plan {
    pub fn new(diagnosis: &Diagnosis, consent: &Consent, receipt: &Receipt) -> Self {
        let mut planner =
            Planner { diagnosis, consent, receipt, steps: Vec::new(), places: HashMap::new() };
        for (index, on_the_way_up) in diagnosis.graph.depth_first() {
            planner.plan_node(index, on_the_way_up);
        }
        planner.add_nudges();
        let unanswered = (diagnosis.graph.nodes.iter())
            .flat_map(|node| node.current_causes().map(move |cause| (node, cause)))
            .filter(|(node, cause)| !planner.answers(node, cause))
            .map(|(node, cause)| (node.object.clone(), cause.clone()))
            .collect();
        Self { steps: planner.steps, unanswered }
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
        let is_due = |step: &Step| is_finalizer_release(step) == on_the_way_up;
        for cause in &node.causes {
            let Some((remedy, has_fallback)) = self.choose(cause) else { continue };
            let prepares =
                remedy.steps.iter().any(|step| !matches!(step.action, Action::Release(_)));
            for step in remedy.steps.iter().filter(|step| is_due(step)) {
                let waits = cause.upcoming
                    || (prepares && matches!(step.action, Action::Release(_)))
                    || (is_finalizer_release(step) && !node.edges.is_empty());
                let readiness = match self.wait_for_age(node, &cause.origin) {
                    _ if !self.consent.allows(remedy.cost) => Readiness::NotAllowed,
                    Some(wait) => Readiness::TooYoung(wait),
                    None if waits => Readiness::Later,
                    None => Readiness::Now,
                };
                let (step, rule, origin) = (step.clone(), cause.rule.id, cause.origin.clone());
                self.add(Planned {
                    step,
                    rule,
                    origin,
                    cost: remedy.cost,
                    readiness,
                    has_fallback,
                    node: index,
                });
            }
        }
        for hold in self.consent.named_on(node) {
            let step = Step::release(&node.object, hold.clone()).leaving(stakes(node, &hold));
            if is_due(&step) {
                self.add_named(index, step);
            }
        }
    }

    /// The first remedy that the server has not been seen to drop, and whether another follows it.
    fn choose<'c>(&self, cause: &'c Cause) -> Option<(&'c Remedy, bool)> {
        let remedies: Vec<_> =
            [cause.remedy.as_ref()?].into_iter().chain(&cause.fallbacks).collect();
        let last = remedies.len() - 1;
        let untried = remedies
            .iter()
            .position(|it| !it.steps.iter().any(|step| self.receipt.was_dropped(step)));
        let place = untried.unwrap_or(last);
        Some((remedies[place], place < last))
    }

    fn add_named(&mut self, index: usize, step: Step) {
        let node = &self.diagnosis.graph.nodes[index];
        let origin = step.verb();
        let mut planned = Planned {
            step,
            rule: NAMED,
            origin,
            cost: Cost::Orphan,
            readiness: Readiness::Now,
            has_fallback: false,
            node: index,
        };
        // A rule that may act is gentler: it prepares, and it waits for what lies below.
        if self.places.get(&planned.key()).is_some_and(|place| self.steps[*place].is_granted()) {
            return;
        }
        let steps_below = is_finalizer_release(&planned.step) && {
            let mut below: HashSet<_> = self.diagnosis.graph.below(index).into_iter().collect();
            below.insert(index);
            let is_pending = |other: &Planned| {
                other.readiness != Readiness::NotAllowed
                    && (other.node != index || !is_finalizer_release(&other.step))
            };
            !node.edges.is_empty()
                && self.steps.iter().any(|it| below.contains(&it.node) && is_pending(it))
        };
        planned.readiness = match self.wait_for_age(node, &planned.origin) {
            Some(wait) => Readiness::TooYoung(wait),
            None if steps_below || !node.is_due => Readiness::Later,
            None => Readiness::Now,
        };
        self.add(planned);
    }

    /// Two causes can call for the same step. The readier call counts.
    fn add(&mut self, planned: Planned) {
        let next = self.steps.len();
        let place = *self.places.entry(planned.key()).or_insert(next);
        match self.steps.get_mut(place) {
            Some(known) if planned.readiness < known.readiness => *known = planned,
            Some(_) => {}
            None => self.steps.push(planned),
        }
    }

    /// How much longer the node must have been deleting before this cause may be acted on.
    fn wait_for_age(&self, node: &Node, origin: &str) -> Option<Duration> {
        let since = node.since?;
        // What began deleting because of our own write is a later step for the same cause.
        let is_later_step = self.receipt.first_acted_on(origin).is_some_and(|acted| acted <= since);
        let wait = self.diagnosis.stuck_after.saturating_sub(self.diagnosis.age(node));
        (!is_later_step && !wait.is_zero()).then_some(wait)
    }

    /// The namespace controller backs off for up to a minute; any change brings it back in 5 s.
    fn add_nudges(&mut self) {
        let has_work = self.steps.iter().any(Planned::is_granted) || self.receipt.has_changes();
        let is_idle = !self.steps.iter().any(|planned| planned.readiness == Readiness::Now);
        for (index, node) in self.diagnosis.graph.nodes.iter().enumerate() {
            if has_work && node.object.is(&kinds::NAMESPACE) && node.object.is_deleting() {
                let stamp =
                    Edit::set(Edit::annotation(NUDGE_ANNOTATION), self.diagnosis.now.to_string());
                self.steps.push(Planned {
                    step: Step::change(&node.object, "Nudge", &[], vec![stamp]),
                    rule: NUDGE,
                    origin: NUDGE.to_owned(),
                    cost: Cost::None,
                    readiness: if is_idle && self.receipt.has_changes() {
                        Readiness::Now
                    } else {
                        Readiness::Later
                    },
                    has_fallback: false,
                    node: index,
                });
            }
        }
    }

    fn answers(&self, node: &Node, cause: &Cause) -> bool {
        let is_granted = |step: &Step| {
            let place = self.places.get(&(step.object.meta.uid.clone(), step.verb()));
            place.is_some_and(|place| self.steps[*place].is_granted())
        };
        let release = cause.hold.clone().map(|hold| Step::release(&node.object, hold));
        self.choose(cause).is_some_and(|(remedy, _)| remedy.steps.iter().all(is_granted))
            || release.is_some_and(|step| is_granted(&step))
    }
}

fn is_finalizer_release(step: &Step) -> bool {
    matches!(step.action, Action::Release(Hold::Finalizer(_)))
}

fn stakes(node: &Node, hold: &Hold) -> Vec<Leftover> {
    let known = node.stakes.iter().filter(|(guard, _)| guard == hold);
    let mut leftovers: Vec<_> = known.map(|(_, leftover)| leftover.clone()).collect();
    if leftovers.is_empty() {
        let note = format!("Whatever {hold} guarded was not cleaned up.");
        leftovers.push(Leftover::new("cleanup", &node.object.id, &note));
    }
    if node.edges.iter().any(|edge| !edge.to.is_empty()) && matches!(hold, Hold::Finalizer(_)) {
        let note = "Whatever it still waits for when the finalizer comes off may be stranded.";
        leftovers.push(Leftover::new("dependents", &node.object.id, note));
    }
    leftovers
}
