//! Decides whether a step is proved, may be confirmed or is withheld, and when it may run.
//! Every write comes through `judge`, and no rule is trusted to have checked any of this.

use std::time::Duration;

use jiff::Timestamp;

use super::history::History;
use super::premise::{Premise, PremiseKind, sign_of_life};
use super::{
    Action, Cause, Cost, Edit, Grant, Graph, Hold, Loss, Node, Offer, Origin, Outlook, Progress,
    Step, Withheld,
};
use crate::model::kinds;
use crate::text::duration::between;

/// The variants go from the most ready to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Now,
    /// Nothing dates its premise, so that is watched for this much longer.
    Watching(Duration),
    /// It runs once the steps before it have had their effect.
    Later,
    /// It may run after this much longer.
    TooYoung(Duration),
    NotAllowed,
}

impl Readiness {
    /// Returns the time that must pass first, where time is what it lacks.
    pub fn wait(self) -> Option<Duration> {
        match self {
            Self::Watching(wait) | Self::TooYoung(wait) => Some(wait),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Clock {
    pub now: Timestamp,
    pub stuck_after: Duration,
}

/// This tells what the user has agreed to, and what earlier steps have done.
pub trait Terms {
    fn allows(&self, cost: Cost) -> bool;
    /// Returns the time of the first write for this node's target that dealt with this origin, or with any.
    fn first_acted_on(&self, node: &Node, origin: Option<&Origin>) -> Option<Timestamp>;
    /// Returns when a switch was last set on this node's object, on a person's word.
    fn last_switched(&self, _: &Node) -> Option<Timestamp> {
        None
    }
    fn history(&self) -> &History;
    /// A person will answer for each step, and that answer stands in for waiting.
    fn is_attended(&self) -> bool;
}

/// This is why a step is wanted.
#[derive(Clone, Copy)]
pub enum Basis<'a> {
    Remedy(&'a Node, &'a Cause, &'a Offer),
    /// The user vouches that the controller will not finish, and its project has this switch for that.
    Switch(&'a Node, &'a Cause, &'a Offer),
    /// The user would be asked to vouch for removing the cause's hold.
    LastResort {
        node: &'a Node,
        cause: &'a Cause,
        has_waits: bool,
        /// The step is only foreseen, and is judged again when its turn has come.
        is_later: bool,
    },
    /// The user has named the hold, which stands in for the proof and for `--allow`.
    Named {
        node: &'a Node,
        /// Something below the object has a step to come, or might have if it could be read.
        has_work_below: bool,
    },
    /// The step only sets a field, to keep data or to have Kubernetes look again.
    Harmless,
    /// The step is the documented way to keep this, although it may remove a finalizer.
    Keeping(&'a Loss),
    /// The step brings back what was saved, or stops what is in the way of that.
    Restoring {
        /// No volume goes with the claims that stopping their Pods lets go.
        are_volumes_kept: bool,
    },
}

/// This is what a step that is not withheld rests on.
pub enum Ground {
    Proved(Premise),
    PersonsWord,
    LosesNothing,
}

pub fn judge(step: &Step, basis: Basis, clock: Clock) -> Result<Ground, Withheld> {
    let node = match (basis, &step.action) {
        (Basis::Harmless, Action::Change { edits, .. })
            if edits.iter().all(|edit| edit.value.is_some() && !edit.touches_a_hold()) =>
        {
            return Ok(Ground::LosesNothing);
        }
        (Basis::Harmless, _) => return Err(Withheld::Unsound),
        (Basis::Keeping(loss), Action::Release(_)) => {
            let is_its_way = loss.step().is_some_and(|own| own.id() == step.id());
            return require(is_its_way, Withheld::Unsound).map(|()| Ground::LosesNothing);
        }
        (Basis::Keeping(_), _) => return judge(step, Basis::Harmless, clock),
        (Basis::Restoring { are_volumes_kept }, _) => {
            return may_restore(step, are_volumes_kept).map(|()| Ground::LosesNothing);
        }
        (
            Basis::Remedy(node, ..)
            | Basis::Switch(node, ..)
            | Basis::LastResort { node, .. }
            | Basis::Named { node, .. },
            _,
        ) => node,
    };
    match &step.action {
        Action::Release(hold) if step.object.id != node.object.id || !node.holds.contains(hold) => {
            return Err(Withheld::Unsound);
        }
        // The target is always deleting, so this also keeps any rule from deleting it.
        Action::Delete { .. } if step.object.is_deleting() => return Err(Withheld::Unsound),
        Action::Create(_) => return Err(Withheld::Unsound),
        _ => {}
    }
    let (Basis::Remedy(_, cause, _) | Basis::Switch(_, cause, _) | Basis::LastResort { cause, .. }) =
        basis
    else {
        return Ok(Ground::PersonsWord);
    };

    // An independent cause lies outside the object, and writes elsewhere.
    let obstacle = node.obstacle.clone().filter(|_| !cause.independent && !node.is_behind_webhook);
    let untested = match obstacle {
        Some(why) if why != Withheld::AdmissionUntested => return Err(why),
        untested => untested,
    };
    let is_in_turn = require(!node.active || node.is_due, Withheld::OutOfTurn);
    match basis {
        Basis::Remedy(.., offer) => {
            cause.withheld.clone().map_or(Ok(()), Err)?;
            require(!node.incomplete || cause.independent, Withheld::Unread)?;

            is_in_turn?;
            let premise = uncontradicted(offer.proof.clone()?, cause, node, clock.now)?;
            require(untested.is_none() || !node.has_failed_read, Withheld::Unread)?;
            untested.map_or(Ok(Ground::Proved(premise)), Err)
        }
        Basis::Switch(..) => {
            let is_read = !node.has_failed_read && cause.withheld != Some(Withheld::Unread);
            require(is_read, Withheld::Unread)?;
            is_in_turn?;
            require(node.is_due && cause.blocks(), Withheld::OutOfTurn)?;
            let is_its_own = step.object.id == node.object.id && step.object.is_deleting();
            require(is_its_own && only_edits_fields(step), Withheld::Unsound)?;
            // A controller that runs gets its usual time, unless something stops it for certain.
            let is_overdue = (node.since.max(cause.progressed))
                .is_some_and(|since| between(since, clock.now) >= clock.stuck_after);
            require(is_overdue || cause.outlook == Outlook::Permanent, may_be_at_work())?;
            Ok(Ground::PersonsWord)
        }
        Basis::LastResort { is_later: true, .. } => {
            // An API that does not answer cannot be read, and an earlier step deletes that.
            let is_about_the_gap = |other: &Cause| other.independent && !other.parts.is_empty();
            let is_read = !node.has_failed_read || node.causes.iter().any(is_about_the_gap);
            require(is_read, Withheld::Unread)?;
            is_in_turn?;
            let is_idle = cause.has_idle_controller();
            require(is_idle && cause.progress == Progress::Stalled, may_be_at_work())?;
            Ok(Ground::PersonsWord)
        }
        _ => {
            require(!node.has_failed_read, Withheld::Unread)?;
            is_in_turn?;
            // Forcing a parent would strand its children.
            let has_waits = matches!(basis, Basis::LastResort { has_waits: true, .. });
            require(!(has_waits && step.removes_finalizer()), Withheld::OutOfTurn)?;
            let is_young =
                node.since.is_none_or(|since| between(since, clock.now) < clock.stuck_after);
            let may_progress =
                cause.progress == Progress::Possible || cause.has_live_owner() && is_young;
            require(!may_progress, may_be_at_work())?;
            Ok(Ground::PersonsWord)
        }
    }
}

/// A restore brings back nothing that could hold a deletion, and deletes only Pods and claims whose volumes stay.
fn may_restore(step: &Step, are_volumes_kept: bool) -> Result<(), Withheld> {
    let are_kept = require(are_volumes_kept, Withheld::Unproven("its volumes are kept".to_owned()));
    match &step.action {
        Action::Create(manifest) => {
            let is_bare = Edit::HOLDS.iter().all(|field| manifest.0.pointer(field).is_none());
            require(is_bare, Withheld::Unsound)
        }
        Action::Change { edits, .. } => {
            require(!edits.iter().any(Edit::touches_a_hold), Withheld::Unsound).and(are_kept)
        }
        Action::Delete { .. } => {
            let is_replaceable = step.object.is(&kinds::POD) || step.object.is(&kinds::PVC);
            require(is_replaceable && !step.object.is_deleting(), Withheld::Unsound).and(are_kept)
        }
        Action::Release(_) | Action::RemoveWebhook(_) => Err(Withheld::Unsound),
    }
}

fn only_edits_fields(step: &Step) -> bool {
    matches!(&step.action, Action::Change { edits, .. } if !edits.iter().any(Edit::touches_a_hold))
}

fn may_be_at_work() -> Withheld {
    Withheld::Unproven("nothing is at work on it".to_owned())
}

fn require(holds: bool, otherwise: Withheld) -> Result<(), Withheld> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Whatever is taken to be absent, a controller that still writes to what it holds may yet release it.
fn uncontradicted(
    premise: Premise,
    cause: &Cause,
    node: &Node,
    now: Timestamp,
) -> Result<Premise, Withheld> {
    let (PremiseKind::Absence, Some(hold @ Hold::Finalizer(name))) = (premise.kind, &cause.hold)
    else {
        return Ok(premise);
    };
    // This cluster's own controllers write there too, so its rule must tell the agent's writes.
    if matches!(cause.origin, Origin::Agent(_)) {
        return Ok(premise);
    }
    match sign_of_life(&node.object, hold, now) {
        Some(sign) => Err(Withheld::Contradicted(sign)),
        None => Ok(premise.not_before(node.object.write_for(name).map(|write| write.time))),
    }
}

#[derive(Clone)]
pub struct Decision {
    pub readiness: Readiness,
    /// It has all that is known of its age. A step on a person's word has none.
    pub premise: Option<Premise>,
    /// An unattended run would wait this much longer.
    pub early_by: Option<Duration>,
}

/// Adds the user's consent and the passing of time to what `judge` says.
pub fn decide(
    step: &Step,
    basis: Basis,
    clock: Clock,
    terms: &dyn Terms,
) -> Result<Decision, Withheld> {
    let is_release = matches!(step.action, Action::Release(_));
    let (node, origin, premise, watched_since, is_queued) =
        match (judge(step, basis, clock)?, basis) {
            (_, Basis::Harmless | Basis::Keeping(_) | Basis::Restoring { .. }) => {
                return Ok(Decision { readiness: Readiness::Now, premise: None, early_by: None });
            }
            (_, Basis::Switch(.., offer)) if !offer.costs().iter().all(|it| terms.allows(*it)) => {
                let readiness = Readiness::NotAllowed;
                return Ok(Decision { readiness, premise: None, early_by: None });
            }
            (Ground::Proved(premise), Basis::Remedy(node, cause, offer)) => {
                let (premise, watched_since) = terms.history().amend(&premise, node, cause);
                if !offer.costs().into_iter().all(|cost| terms.allows(cost)) {
                    return Ok(Decision {
                        readiness: Readiness::NotAllowed,
                        premise: Some(premise),
                        early_by: None,
                    });
                }
                let prepares = |other: &Step| !matches!(other.action, Action::Release(_));
                let is_queued = cause.upcoming
                    || (node.is_behind_webhook && !cause.independent)
                    || (is_release && offer.steps.iter().any(prepares))
                    || (step.removes_finalizer() && node.has_known_waits());
                let origin = premise.vouched.is_none().then(|| cause.origin.clone());
                (node, origin, Some(premise), watched_since, is_queued)
            }
            (
                _,
                Basis::Remedy(node, ..)
                | Basis::Switch(node, ..)
                | Basis::LastResort { node, .. }
                | Basis::Named { node, .. },
            ) => {
                let is_blocked = node.is_behind_webhook && terms.allows(Cost::Webhook);
                let has_work_below = matches!(basis, Basis::Named { has_work_below: true, .. });
                (node, None, None, None, is_blocked || has_work_below && step.removes_finalizer())
            }
        };

    // What began deleting because of our own write is a later step for the same cause.
    // But a controller that runs gets its usual time.
    let has_live_owner = premise.is_none()
        && matches!(&step.action, Action::Release(hold) if node.running_controller(hold).is_some());
    let acted = terms.first_acted_on(node, origin.as_ref()).filter(|_| !has_live_owner);
    let deleting_since = node.since.filter(|since| acted.is_none_or(|acted| acted > *since));
    let left = |of: Duration, since: Option<Timestamp>| {
        since.map_or(Duration::ZERO, |since| of.saturating_sub(between(since, clock.now)))
    };
    let lasted_since = premise.as_ref().and_then(|premise| premise.began.max(premise.not_before));
    // A request that our own write led to, within the same silence, does not wait again either.
    let asked = premise.as_ref().and_then(|premise| premise.asked);
    let asked = asked
        .filter(|asked| acted.is_none_or(|acted| acted > *asked || Some(acted) < lasted_since));
    // One switch gets its time to work before another is set, as after a pause is lifted.
    let switched = matches!(basis, Basis::Switch(..)).then(|| terms.last_switched(node)).flatten();
    let to_wait =
        left(clock.stuck_after, deleting_since.max(lasted_since).max(asked).max(switched));
    let undated =
        premise.as_ref().filter(|premise| premise.began.is_none() && premise.vouched.is_none());
    let to_watch = undated.map_or(Duration::ZERO, |premise| {
        // No deletion has waited for what an uninstall has left, so that is watched for the whole time.
        let watch = if node.is_at_fault { clock.stuck_after } else { premise.watch };
        left(watch.min(clock.stuck_after), watched_since.or(Some(clock.now)))
    });

    let lacking = to_wait.max(to_watch);
    let is_confirmed =
        terms.is_attended() && (to_wait.is_zero() || is_at_a_standstill(step, basis));
    let readiness = if !is_confirmed && (!to_wait.is_zero() || to_watch > Premise::WATCH) {
        Readiness::TooYoung(lacking)
    } else if is_queued || !node.is_due || !node.is_held_or_at_fault() {
        Readiness::Later
    } else if !is_confirmed && !to_watch.is_zero() {
        Readiness::Watching(to_watch)
    } else {
        Readiness::Now
    };
    let early_by = Some(lacking).filter(|lacking| is_confirmed && !lacking.is_zero());
    Ok(Decision { readiness, premise, early_by })
}

/// Naming the hold of a slow, healthy teardown does not shorten its time.
fn is_at_a_standstill(step: &Step, basis: Basis) -> bool {
    match (basis, &step.action) {
        (Basis::Remedy(_, cause, _) | Basis::Switch(_, cause, _), _) => cause.is_at_a_standstill(),
        (Basis::Named { node, .. }, Action::Release(hold)) => {
            let with_remedies = node.causes.iter().filter(|cause| cause.remedy().is_some());
            let mut causes = with_remedies.chain(node.last_resorts().map(|(cause, _)| cause));
            causes.any(|cause| cause.hold.as_ref() == Some(hold) && cause.is_at_a_standstill())
        }
        _ => false,
    }
}

/// `why` shows a remedy on these terms.
#[derive(Default)]
struct Unrestricted(History);

impl Terms for Unrestricted {
    fn allows(&self, _: Cost) -> bool {
        true
    }

    fn first_acted_on(&self, _: &Node, _: Option<&Origin>) -> Option<Timestamp> {
        None
    }

    fn history(&self) -> &History {
        &self.0
    }

    fn is_attended(&self) -> bool {
        false
    }
}

/// Returns what a new `abandon`, with all consent, would make of this cause's readiest step.
pub(super) fn forecast(cause: &Cause, node: &Node, clock: Clock) -> Option<Decision> {
    let terms = &Unrestricted::default();
    let Some(offer) = cause.remedy() else {
        let hold = cause.hold.clone().filter(|_| cause.last_resort().is_some())?;
        let basis = Basis::Named { node, has_work_below: false };
        return decide(&Step::release(&node.object, hold), basis, clock, terms).ok();
    };
    let basis = Basis::Remedy(node, cause, offer);
    let decided = offer.steps.iter().map(|step| decide(step, basis, clock, terms));
    decided.flatten().min_by_key(|decision| decision.readiness)
}

/// Withholds each remedy that has a step which could not run on any terms, and says why.
/// After a failed read, it also withholds the printed commands that write.
pub(super) fn withhold_unsafe(graph: &mut Graph, clock: Clock) {
    for node in &mut graph.nodes {
        let refusal = |cause: &Cause| {
            cause.offers.iter().find_map(|offer| {
                let basis = Basis::Remedy(node, cause, offer);
                offer.steps.iter().find_map(|step| judge(step, basis, clock).err())
            })
        };
        let refusals: Vec<_> = node.causes.iter().map(refusal).collect();
        for (cause, refusal) in node.causes.iter_mut().zip(refusals) {
            // A person can supply what no read could prove.
            if matches!(refusal, Some(Withheld::Unproven(_))) {
                cause.progress = Progress::Stalled;
            }
            let reason = refusal.iter().map(|why| why.sentence());
            cause.evidence.splice(..0, reason);
            cause.withheld = refusal;
            let is_out_of_turn = node.active && !node.is_due;
            if (node.has_failed_read || node.is_partly_explained || is_out_of_turn)
                && !cause.independent
            {
                cause.withhold_commands();
            }
        }
    }
}

/// Takes its switches from each cause that has a proved remedy, or for which nobody may vouch.
pub(super) fn withhold_unsafe_switches(graph: &mut Graph, clock: Clock) {
    for node in &mut graph.nodes {
        let is_safe = |cause: &Cause| {
            let passes = |offer: &Offer| {
                let basis = Basis::Switch(node, cause, offer);
                offer.steps.iter().all(|step| judge(step, basis, clock).is_ok())
            };
            cause.remedy().is_none() && cause.switches.iter().flat_map(|it| &it.offers).all(passes)
        };
        let verdicts = Vec::from_iter(node.causes.iter().chain(&node.hidden).map(is_safe));
        for (cause, is_safe) in node.causes.iter_mut().chain(&mut node.hidden).zip(verdicts) {
            cause.switches.take_if(|_| !is_safe);
        }
    }
}

/// Gives a last resort to each cause that has no remedy, and for which a person may vouch.
pub(super) fn offer_last_resorts(graph: &mut Graph, clock: Clock) {
    for index in 0..graph.nodes.len() {
        let node = &graph.nodes[index];
        let last_resort = |cause: &Cause| {
            let hold = cause.hold.clone().filter(|_| cause.remedy().is_none())?;
            // A wait for what the cause itself is about, as in a cycle, is what the last resort gives up.
            let is_part_of_it =
                |child: &usize| cause.related.contains(&graph.nodes[*child].object.id);
            let has_waits = node
                .known_edges()
                .any(|edge| edge.to.is_empty() || !edge.to.iter().all(is_part_of_it));
            let step = Step::release(&node.object, hold.clone());
            let passes = |is_later| {
                judge(&step, Basis::LastResort { node, cause, has_waits, is_later }, clock).is_ok()
            };
            let goes_by_itself = |child: usize| {
                graph.nodes[child].object.is_deleting() || node.object.is(&kinds::NAMESPACE)
            };
            let is_later = !passes(false);
            let (named, rules) = ([hold].into(), [cause.rule.id.to_owned()].into());
            (!is_later || node.children().all(goes_by_itself) && passes(true))
                .then_some((Grant { named, rules, ..Grant::default() }, is_later))
        };
        let grants = Vec::from_iter(node.causes.iter().chain(&node.hidden).map(last_resort));
        let Node { causes, hidden, .. } = &mut graph.nodes[index];
        for (cause, found) in causes.iter_mut().chain(hidden).zip(grants) {
            cause.is_last_resort_later = found.as_ref().is_some_and(|(_, is_later)| *is_later);
            cause.last_resort = found.map(|(grant, _)| grant);
        }
    }
}
