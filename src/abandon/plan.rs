//! Turns a diagnosis into ordered steps, and says which may run now.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::consent::Consent;
use super::receipt::{Entry, Receipt};
use super::step::{Doubt, Exclusion, NAMED, NUDGE, Planned};
use crate::diagnosis::safety::{self, Basis, Decision, Terms};
use crate::diagnosis::{
    Action, Cause, Cost, Diagnosis, Edit, History, Hold, Leftover, Loss, LossesByObject, Node,
    Offer, Origin, Readiness, Step, StepId, Switches,
};
use crate::model::kinds;
use jiff::Timestamp;

const NUDGE_ANNOTATION: &str = "kubectl-deprovision/nudged-at";

pub struct Plan {
    /// Leaves first.
    pub steps: Vec<Planned>,
    /// The current causes that no granted step answers, each with its target's UID.
    pub unanswered: Vec<(String, Cause)>,
    /// The targets that are still there, and have a granted step or have had a write.
    pub(super) engaged: BTreeSet<String>,
    /// Part of the chain could not be read, so there may be more causes.
    pub is_partial: bool,
    /// About the holds that the user vouches for.
    pub warnings: BTreeSet<String>,
    /// The data that is destroyed once the steps have let the deletion finish.
    pub losses: Vec<Loss>,
    pub now: Timestamp,
}

struct Planner<'a> {
    diagnosis: &'a Diagnosis,
    consent: &'a Consent,
    receipt: &'a Receipt,
    history: &'a History,
    /// By target: the writes that may have landed, in order.
    changes: HashMap<&'a str, Vec<&'a Entry>>,
    losses: LossesByObject<'a>,
    steps: Vec<Planned>,
    places: HashMap<StepId, usize>,
    /// These are the losses that the reviewer of a saved plan did not see.
    unreviewed: &'a [Loss],
    /// A step that overrules no running controller has been made, or is to be.
    has_other_work: bool,
}

impl Terms for Planner<'_> {
    fn allows(&self, cost: Cost) -> bool {
        self.consent.allows(cost)
    }

    fn first_acted_on(&self, node: &Node, origin: Option<&Origin>) -> Option<Timestamp> {
        // Once a webhook is removed, anything that it kept from being deleted begins to be.
        let counts = |it: &&&Entry| {
            it.cost == Cost::Webhook || origin.is_none_or(|origin| it.has_origin(origin))
        };
        let changes = self.changes.get(self.diagnosis.target_of(node))?;
        changes.iter().filter(|it| it.rule != NUDGE).find(counts).map(|it| it.started_at)
    }

    fn last_switched(&self, node: &Node) -> Option<Timestamp> {
        let is_its = |it: &&&Entry| {
            it.rule == Switches::RULE && it.object.uid == node.object.meta.uid && it.took_effect()
        };
        let changes = self.changes.get(self.diagnosis.target_of(node))?;
        changes.iter().rfind(is_its).map(|it| it.started_at)
    }

    fn history(&self) -> &History {
        self.history
    }

    fn is_attended(&self) -> bool {
        self.consent.is_attended
    }
}

impl Plan {
    pub fn new(
        diagnosis: &Diagnosis,
        consent: &Consent,
        receipt: &Receipt,
        history: &History,
    ) -> Self {
        let plan = Self::without(&[], diagnosis, consent, receipt, history);
        let Some(reviewed) = &consent.reviewed else { return plan };
        let unreviewed: Vec<_> =
            plan.losses.iter().filter(|loss| !reviewed.has(loss)).cloned().collect();
        let mut plan = match unreviewed.is_empty() {
            true => plan,
            false => Self::without(&unreviewed, diagnosis, consent, receipt, history),
        };
        let destroyed =
            unreviewed.iter().map(|loss| format!("destroy the data of {}", loss.object));
        let left = plan.steps.iter().flat_map(|planned| reviewed.new_leftovers(planned));
        let grown: Vec<_> =
            destroyed.chain(left.map(|left| format!("leave {} behind", left.id))).collect();
        if !grown.is_empty() {
            plan.warnings.insert(format!(
                "The saved plan does not say that its steps would {}, so those steps are refused. \
                 Save a new plan, and have that reviewed.",
                crate::text::some_of(&grown, 4)
            ));
        }
        plan
    }

    /// Plans no step for a target whose deletion leads to one of the `unreviewed` losses.
    fn without(
        unreviewed: &[Loss],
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
            changes: receipt.changes_by_target(),
            losses: LossesByObject::new(&diagnosis.losses),
            steps: Vec::new(),
            places: HashMap::new(),
            unreviewed,
            has_other_work: receipt.has_changes()
                || diagnosis.graph.nodes.iter().any(has_gentler_step),
        };
        for (index, on_the_way_up) in diagnosis.graph.depth_first() {
            planner.plan_node(index, on_the_way_up);
        }
        let engaged = planner.engaged();
        planner.add_nudges(&engaged);
        let unanswered = (diagnosis.graph.nodes.iter())
            .flat_map(|node| diagnosis.graph.causes_to_answer(node).map(move |cause| (node, cause)))
            .filter(|(node, cause)| !planner.answers(node, cause))
            .map(|(node, cause)| (diagnosis.target_of(node).to_owned(), cause.clone()))
            .collect();
        let is_partial = diagnosis.graph.nodes.iter().any(Node::may_hide_a_cause);
        let warnings = planner.steps.iter().flat_map(|it| warnings(diagnosis, it)).collect();
        let losses = losses_after(&planner.steps, &diagnosis.losses);
        Self {
            steps: planner.steps,
            losses,
            unanswered,
            engaged,
            is_partial,
            warnings,
            now: diagnosis.now,
        }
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
            let chosen = self.choose(cause).filter(|(offer, _)| self.is_in_scope(cause, offer));
            let Some((offer, has_fallback)) = chosen else { continue };
            for step in offer.steps.iter().filter(|step| is_due(step)) {
                let Some(Decision { readiness, premise, early_by }) =
                    self.decide(step, Basis::Remedy(node, cause, offer))
                else {
                    continue;
                };
                let (step, rule, origin) = (step.clone(), cause.rule.id, cause.origin.clone());
                let is_vouched = premise.as_ref().is_some_and(|it| it.vouched.is_some());
                self.add(Planned {
                    consequence: None,
                    step,
                    rule,
                    origin,
                    doubt: is_vouched.then(|| Doubt::about(node, Some(cause))),
                    cost: offer.cost,
                    destroys_data: offer.destroys_data,
                    readiness,
                    excluded: None,
                    has_fallback,
                    controller_runs: false,
                    targets: self.targets_of(node),
                    premise,
                    early_by,
                    node: index,
                    cause: Some(place),
                });
            }
        }
        let mut switched = Vec::new();
        for (cause, switches) in node.switchable() {
            let Some((offer, has_fallback)) = self.choose_switch(cause, switches) else { continue };
            switched.extend(&cause.hold);
            if !on_the_way_up {
                self.add_switch(index, cause, offer, has_fallback);
            }
        }
        let mut holds =
            Vec::from_iter(self.consent.named_on(node).into_iter().map(|it| (it, false)));
        let is_switched = |cause: &Cause| cause.hold.iter().any(|hold| switched.contains(&hold));
        for (cause, grant) in self.consent.last_resorts(node).filter(|(it, _)| !is_switched(it)) {
            let is_later = !cause.blocks() || cause.last_resort().is_none();
            holds.extend(
                grant
                    .named
                    .iter()
                    .map(|it| (it.clone(), is_later || self.may_yet_finish(node, it))),
            );
        }
        for (hold, is_later) in holds {
            let step = Step::release(&node.object, hold.clone()).leaving(leftovers_if_forced(
                &self.diagnosis.graph,
                node,
                &hold,
            ));
            if is_due(&step) {
                self.add_named(index, step, &hold, is_later);
            }
        }
    }

    /// `--left-by` deletes nothing but APIServices.
    fn is_in_scope(&self, cause: &Cause, offer: &Offer) -> bool {
        let starts_a_deletion = |step: &Step| {
            matches!(step.action, Action::Delete { .. }) && !step.object.is(&kinds::API_SERVICE)
        };
        self.consent.is_about(cause)
            && (self.consent.only.is_none() || !offer.steps.iter().any(starts_a_deletion))
    }

    /// A controller that runs may be waiting for another object, so it is overruled only once nothing else moves.
    fn may_yet_finish(&self, node: &Node, hold: &Hold) -> bool {
        node.running_controller(hold).is_some()
            && !self.consent.has_stood_still
            && self.has_other_work
    }

    fn decide(&self, step: &Step, basis: Basis) -> Option<Decision> {
        safety::decide(step, basis, self.diagnosis.clock(), self).ok()
    }

    /// The first remedy that the server has not been seen to drop, and whether another follows it.
    fn choose<'c>(&self, cause: &'c Cause) -> Option<(&'c Offer, bool)> {
        let last = cause.offers.len().checked_sub(1)?;
        let is_untried =
            |offer: &Offer| !offer.steps.iter().any(|step| self.receipt.was_undone(step));
        let place = cause.offers[..last].iter().position(is_untried).unwrap_or(last);
        Some((&cause.offers[place], place < last))
    }

    /// The same for a switch that the user wants. Once the server has dropped them all, there is none.
    fn choose_switch<'c>(
        &self,
        cause: &Cause,
        switches: &'c Switches,
    ) -> Option<(&'c Offer, bool)> {
        let is_open =
            |step: &Step| self.consent.wants_switch(cause, step) && !self.receipt.was_undone(step);
        let mut open = switches.offers.iter().filter(|offer| offer.steps.iter().all(is_open));
        Some((open.next()?, open.next().is_some()))
    }

    fn add_switch(&mut self, index: usize, cause: &Cause, offer: &Offer, has_fallback: bool) {
        let node = &self.diagnosis.graph.nodes[index];
        let target = self.diagnosis.target_of(node);
        for step in &offer.steps {
            let Some(decision) = self.decide(step, Basis::Switch(node, cause, offer)) else {
                continue;
            };
            self.add(Planned {
                origin: cause.origin.clone(),
                doubt: Some(Doubt::about(node, Some(cause))),
                consequence: Some(Switches::consequence_of(offer)),
                destroys_data: offer.destroys_data,
                readiness: decision.readiness,
                early_by: decision.early_by,
                has_fallback,
                node: index,
                cause: node.causes.iter().position(|shown| std::ptr::eq(shown, cause)),
                ..Planned::by_itself(step.clone(), Switches::RULE, offer.cost, target)
            });
        }
    }

    fn add_named(&mut self, index: usize, step: Step, hold: &Hold, is_later: bool) {
        // A rule that may act is gentler: it prepares, and it waits for what lies below.
        // But the name stands in for a watch.
        let known = self.places.get(&step.id()).map(|place| &self.steps[*place]);
        if known.is_some_and(|known| known.is_granted() && !known.is_watched()) {
            return;
        }
        let node = &self.diagnosis.graph.nodes[index];
        let basis = Basis::Named { node, has_work_below: self.has_work_below(index) };
        if let Some(Decision { readiness, premise, early_by }) = self.decide(&step, basis) {
            let cause = node.causes.iter().position(|cause| cause.hold.as_ref() == Some(hold));
            let destroys_data = self.losses.let_go_by(&step).next().is_some();
            self.add(Planned {
                consequence: None,
                destroys_data,
                step,
                rule: NAMED,
                origin: Origin::Named(hold.clone()),
                doubt: Some(Doubt::about(node, cause.map(|it| &node.causes[it]))),
                cost: Cost::Orphan,
                readiness: if is_later { readiness.max(Readiness::Later) } else { readiness },
                early_by,
                excluded: None,
                has_fallback: false,
                controller_runs: node.running_controller(hold).is_some(),
                premise,
                targets: self.targets_of(node),
                node: index,
                cause,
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

    fn targets_of(&self, node: &Node) -> BTreeSet<String> {
        [self.diagnosis.target_of(node).to_owned()].into()
    }

    /// Two causes can call for the same step. The readier call counts.
    fn add(&mut self, mut planned: Planned) {
        let cause = planned.cause.map(|it| &self.diagnosis.graph.nodes[planned.node].causes[it]);
        let is_unreviewed =
            self.leads_to_an_unreviewed_loss(&planned).then_some(Exclusion::NotInPlan);
        planned.excluded = is_unreviewed.or(self.consent.excludes(&planned, cause));
        if planned.excluded.is_some() {
            planned.readiness = Readiness::NotAllowed;
        }
        let next = self.steps.len();
        let place = *self.places.entry(planned.step.id()).or_insert(next);
        let Some(known) = self.steps.get_mut(place) else { return self.steps.push(planned) };
        // A step that two targets share would destroy the data of both.
        let is_refused = |step: &Planned| step.excluded == Some(Exclusion::NotInPlan);
        if !self.unreviewed.is_empty() && (is_refused(known) || is_refused(&planned)) {
            (known.excluded, known.readiness) = (Some(Exclusion::NotInPlan), Readiness::NotAllowed);
            return;
        }
        if planned.readiness < known.readiness {
            std::mem::swap(known, &mut planned);
        }
        // A target that is too young must not count this write as made for it.
        if planned.is_granted() {
            known.targets.extend(planned.targets);
        }
    }

    fn leads_to_an_unreviewed_loss(&self, planned: &Planned) -> bool {
        let nodes = &self.diagnosis.graph.nodes;
        let root = nodes[planned.node].root.map(|root| &nodes[root].object.id);
        self.unreviewed.iter().any(|loss| loss.root.is_none() || loss.root.as_ref() == root)
    }

    fn engaged(&self) -> BTreeSet<String> {
        let nodes = self.diagnosis.graph.nodes.iter().filter(|node| !node.has_gone);
        let present = nodes.map(|node| self.diagnosis.target_of(node));
        let changed = present.filter(|target| self.changes.contains_key(target)).map(str::to_owned);
        let granted = self.steps.iter().filter(|planned| planned.is_granted());
        granted.flat_map(|planned| planned.targets.clone()).chain(changed).collect()
    }

    /// The namespace controller backs off for up to a minute; any change brings it back in 5 s.
    fn add_nudges(&mut self, engaged: &BTreeSet<String>) {
        let ready = self.steps.iter().filter(|planned| planned.readiness == Readiness::Now);
        let busy: HashSet<_> = ready.flat_map(|planned| planned.targets.clone()).collect();
        for (index, node) in self.diagnosis.graph.nodes.iter().enumerate() {
            let (object, target) = (&node.object, self.diagnosis.target_of(node));
            if node.is_inferred
                || !object.is(&kinds::NAMESPACE)
                || !object.is_deleting()
                || !engaged.contains(target)
            {
                continue;
            }
            let stamp =
                Edit::set(Edit::annotation(NUDGE_ANNOTATION), self.diagnosis.now.to_string());
            let is_due = !busy.contains(target) && self.changes.contains_key(target);
            let step = Step::change(object, "Have Kubernetes look again at", &[], vec![stamp]);
            let Some(Decision { readiness, .. }) = self.decide(&step, Basis::Harmless) else {
                continue;
            };
            let nudge = Planned {
                readiness: if is_due { readiness } else { Readiness::Later },
                node: index,
                ..Planned::by_itself(step, NUDGE, Cost::None, target)
            };
            if self.consent.excludes(&nudge, None).is_none() {
                self.steps.push(nudge);
            }
        }
    }

    fn answers(&self, node: &Node, cause: &Cause) -> bool {
        let is_granted = |step: &Step| self.is_granted(step);
        let release = cause.hold.clone().map(|hold| Step::release(&node.object, hold));
        self.choose(cause).is_some_and(|(remedy, _)| remedy.steps.iter().all(is_granted))
            || cause.switch().is_some_and(|switch| switch.steps.iter().all(is_granted))
            || release.is_some_and(|step| is_granted(&step))
    }
}

/// Returns those of the losses that still happen once the steps have been made.
fn losses_after(steps: &[Planned], losses: &[Loss]) -> Vec<Loss> {
    let mut by_object = HashMap::<_, Vec<_>>::new();
    steps.iter().for_each(|it| by_object.entry(&it.step.object.id).or_default().push(it));
    let is_lost = |loss: &&Loss| {
        let mut own = loss.deciders().filter_map(|id| by_object.get(id)).flatten();
        match loss.is_elsewhere {
            true => own.any(|it| loss.is_let_go_by(&it.step)),
            false => {
                !own.any(|it| it.readiness != Readiness::NotAllowed && loss.is_spared_by(&it.step))
            }
        }
    };
    losses.iter().filter(is_lost).cloned().collect()
}

fn has_gentler_step(node: &Node) -> bool {
    let runs = |hold: &Hold| node.running_controller(hold).is_some();
    !node.is_inferred && node.current_causes().any(|cause| cause.remedy().is_some())
        || node.switchable().any(|(cause, _)| cause.proposes_a_switch())
        || node.last_resorts().any(|(_, grant)| !grant.named.iter().any(runs))
}

fn warnings(diagnosis: &Diagnosis, planned: &Planned) -> Vec<String> {
    let is_named = planned.is_named();
    let is_forced = is_named || planned.vouched().is_some();
    let causes = diagnosis.graph.nodes[planned.node].causes.iter().filter(|cause| {
        is_forced && matches!(&planned.step.action, Action::Release(hold) if cause.hold.as_ref() == Some(hold))
    });
    let of = |cause: &Cause| {
        [cause.force_warning.clone(), cause.name_warning.clone().filter(|_| is_named)]
    };
    causes.flat_map(of).flatten().collect()
}

fn leftovers_if_forced(graph: &crate::diagnosis::Graph, node: &Node, hold: &Hold) -> Vec<Leftover> {
    let known = || node.leftovers_if_forced.iter().filter(|(forced, _)| forced == hold);
    let mut leftovers: Vec<_> = known().filter_map(|(_, leftover)| leftover.clone()).collect();
    if known().next().is_none() {
        leftovers.push(Leftover::of_skipped_cleanup(&node.object, hold));
    }
    let children =
        node.known_edges().flat_map(|edge| &edge.to).filter(|_| matches!(hold, Hold::Finalizer(_)));
    let note = "It may be stranded, if it is still there when the finalizer comes off.";
    leftovers
        .extend(children.map(|it| Leftover::new("dependents", &graph.nodes[*it].object.id, note)));
    leftovers
}
