//! The one place that decides whether a step may run. No rule is trusted to have checked any of this.

use std::time::Duration;

use jiff::Timestamp;

use super::history::History;
use super::premise::{Premise, PremiseKind, sign_of_life};

use super::{Action, Cause, Cost, Graph, Hold, Node, Offer, Origin, Step, Withheld};
use crate::text::duration::between;

/// How long an undated state is watched, unless `--stuck-after` is shorter.
pub const WATCH: Duration = Duration::from_secs(60);

/// From the most ready to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Readiness {
    Now,
    /// Nothing dates its premise, so that is watched for this much longer.
    Watching(Duration),
    /// Predicted: it runs once the steps before it have had their effect.
    Later,
    /// It may run after this much longer.
    TooYoung(Duration),
    NotAllowed,
}

impl Readiness {
    /// The time that must pass first, where time is what it lacks.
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

/// What the user has agreed to, and what earlier steps have done.
pub trait Terms {
    fn allows(&self, cost: Cost) -> bool;
    /// The first write for this node's target that dealt with this origin, or with any.
    fn first_acted_on(&self, node: &Node, origin: Option<&Origin>) -> Option<Timestamp>;
    fn history(&self) -> &History;
}

/// Who vouches for a step.
#[derive(Clone, Copy)]
pub enum Basis<'a> {
    Remedy(&'a Cause, &'a Offer),
    /// The user named the hold, which stands in for the proof and for `--allow`.
    Named {
        hold: &'a Hold,
        /// Something below the object has a step to come, or might have if it could be read.
        has_work_below: bool,
    },
}

pub struct Decision {
    pub readiness: Readiness,
    /// With all that is known of its age. A named hold has none.
    pub premise: Option<Premise>,
}

pub fn decide(
    step: &Step,
    basis: Basis,
    node: &Node,
    clock: Clock,
    terms: &dyn Terms,
) -> Result<Decision, Withheld> {
    let is_release = matches!(step.action, Action::Release(_));
    match &step.action {
        Action::Release(hold) if step.object.id != node.object.id || !node.holds.contains(hold) => {
            return Err(Withheld::Unsound);
        }
        // The target is always deleting, so this also keeps any rule from deleting it.
        Action::Delete { .. } if step.object.is_deleting() => return Err(Withheld::Unsound),
        _ => {}
    }

    let (origin, premise, watched_since, is_queued) = match basis {
        Basis::Remedy(cause, offer) => {
            let premise = uncontradicted(proof(cause, offer, node)?, cause, node, clock.now)?;
            let (premise, watched_since) = terms.history().amend(&premise, node, cause);
            if !terms.allows(offer.cost) {
                return Ok(Decision { readiness: Readiness::NotAllowed, premise: Some(premise) });
            }
            let prepares = |other: &Step| !matches!(other.action, Action::Release(_));
            let is_queued = cause.upcoming
                || (node.is_behind_webhook && !cause.independent)
                || (is_release && offer.steps.iter().any(prepares))
                || (step.removes_finalizer() && node.has_known_waits());
            let origin = premise.vouched.is_none().then(|| cause.origin.clone());
            (origin, Some(premise), watched_since, is_queued)
        }
        Basis::Named { has_work_below, .. } => {
            let is_blocked = node.is_behind_webhook && terms.allows(Cost::Webhook);
            (None, None, None, is_blocked || has_work_below && step.removes_finalizer())
        }
    };

    // What began deleting because of our own write is a later step for the same cause.
    // But a controller that runs gets its usual time.
    let has_live_owner =
        matches!(basis, Basis::Named { hold, .. } if node.running_controller(hold).is_some());
    let acted = terms.first_acted_on(node, origin.as_ref()).filter(|_| !has_live_owner);
    let deleting_since = node.since.filter(|since| acted.is_none_or(|acted| acted > *since));
    let left = |of: Duration, since: Option<Timestamp>| {
        since.map_or(Duration::ZERO, |since| of.saturating_sub(between(since, clock.now)))
    };
    let lasted_since = premise.as_ref().and_then(|it| it.began.max(it.not_before));
    let to_wait = left(clock.stuck_after, deleting_since.max(lasted_since));
    let is_undated = premise.as_ref().is_some_and(|it| it.began.is_none() && it.vouched.is_none());
    let watched_since = is_undated.then(|| watched_since.unwrap_or(clock.now));
    let to_watch = left(WATCH.min(clock.stuck_after), watched_since);
    let readiness = if !to_wait.is_zero() {
        Readiness::TooYoung(to_wait.max(to_watch))
    } else if is_queued || !node.is_due || !node.object.is_deleting() {
        Readiness::Later
    } else if !to_watch.is_zero() {
        Readiness::Watching(to_watch)
    } else {
        Readiness::Now
    };
    Ok(Decision { readiness, premise })
}

/// A controller that no read can find may still write to what it holds.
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

fn proof(cause: &Cause, offer: &Offer, node: &Node) -> Result<Premise, Withheld> {
    // An independent cause lies outside the object, and writes elsewhere.
    let obstacle = node.obstacle.clone().filter(|_| !cause.independent && !node.is_behind_webhook);
    match (&cause.withheld, obstacle) {
        (Some(why), _) => Err(why.clone()),
        (_, Some(why)) if why != Withheld::AdmissionUntested => Err(why),
        _ if node.incomplete && !cause.independent => Err(Withheld::Unread),
        _ if node.active && !node.is_due => Err(Withheld::OutOfTurn),
        (_, Some(untested)) => offer.proof.clone().and(Err(untested)),
        (_, None) => offer.proof.clone(),
    }
}

/// The terms under which `why` shows a remedy.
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
}

/// What a new `abandon`, with all consent, would make of this cause's readiest step.
pub(super) fn forecast(cause: &Cause, node: &Node, clock: Clock) -> Option<Decision> {
    let terms = &Unrestricted::default();
    let Some(offer) = cause.remedy() else {
        let hold = cause.hold.as_ref().filter(|_| cause.forceable)?;
        let step = Step::release(&node.object, hold.clone());
        return decide(&step, Basis::Named { hold, has_work_below: false }, node, clock, terms)
            .ok();
    };
    let decided =
        offer.steps.iter().map(|it| decide(it, Basis::Remedy(cause, offer), node, clock, terms));
    decided.flatten().min_by_key(|decision| decision.readiness)
}

/// Withholds each remedy that has a step which could not run on any terms, and says why.
pub(super) fn withhold_unsafe(graph: &mut Graph, clock: Clock) {
    for node in &mut graph.nodes {
        let refusal = |cause: &Cause| {
            cause.offers.iter().find_map(|offer| {
                let basis = Basis::Remedy(cause, offer);
                offer.steps.iter().find_map(|step| {
                    decide(step, basis, node, clock, &Unrestricted::default()).err()
                })
            })
        };
        let refusals: Vec<_> = node.causes.iter().map(refusal).collect();
        let is_unwritable = !node.is_behind_webhook
            && node.obstacle.as_ref().is_some_and(|it| *it != Withheld::AdmissionUntested);
        let waits = node.has_known_waits();
        for (cause, refusal) in node.causes.iter_mut().zip(refusals) {
            // A person can supply what no read could prove.
            cause.forceable |= matches!(refusal, Some(Withheld::Unproven(_))) && !waits;
            cause.forceable &= !is_unwritable;
            let reason = refusal.iter().map(|why| format!("Its remedy is withheld, because {why}"));
            cause.evidence.splice(..0, reason);
            cause.withheld = refusal;
        }
    }
}
