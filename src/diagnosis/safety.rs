//! The one place that decides whether a step may run. No rule is trusted to have checked any of this.

use std::time::Duration;

use jiff::Timestamp;

use super::{Action, Cause, Cost, Graph, Hold, Node, Offer, Origin, Step, Withheld};
use crate::text::duration::between;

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

#[derive(Clone, Copy)]
pub struct Clock {
    pub now: Timestamp,
    pub stuck_after: Duration,
}

/// What the user has agreed to, and what earlier steps have done.
pub trait Terms {
    fn allows(&self, cost: Cost) -> bool;
    fn first_acted_on(&self, origin: &Origin) -> Option<Timestamp>;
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

pub fn decide(
    step: &Step,
    basis: Basis,
    node: &Node,
    clock: Clock,
    terms: &dyn Terms,
) -> Result<Readiness, Withheld> {
    let is_release = matches!(step.action, Action::Release(_));
    match &step.action {
        Action::Release(hold) if step.object.id != node.object.id || !node.holds.contains(hold) => {
            return Err(Withheld::Unsound);
        }
        // The target is always deleting, so this also keeps any rule from deleting it.
        Action::Delete { .. } if step.object.is_deleting() => return Err(Withheld::Unsound),
        _ => {}
    }

    let (origin, lasted_since, is_queued) = match basis {
        Basis::Remedy(cause, offer) => {
            let lasted_since = proof(cause, offer, node)?;
            if !terms.allows(offer.cost) {
                return Ok(Readiness::NotAllowed);
            }
            let prepares = |other: &Step| !matches!(other.action, Action::Release(_));
            let is_queued = cause.upcoming
                || (is_release && offer.steps.iter().any(prepares))
                || (step.removes_finalizer() && !node.edges.is_empty());
            (cause.origin.clone(), lasted_since, is_queued)
        }
        Basis::Named { hold, has_work_below } => {
            (Origin::Named(hold.clone()), None, has_work_below && step.removes_finalizer())
        }
    };

    // What began deleting because of our own write is a later step for the same cause.
    let acted = terms.first_acted_on(&origin);
    let deleting_since = node.since.filter(|since| acted.is_none_or(|acted| acted > *since));
    let left = |since| clock.stuck_after.saturating_sub(between(since, clock.now));
    Ok(match deleting_since.max(lasted_since).map(left) {
        Some(left) if !left.is_zero() => Readiness::TooYoung(left),
        _ if is_queued || !node.is_due || !node.object.is_deleting() => Readiness::Later,
        _ => Readiness::Now,
    })
}

fn proof(cause: &Cause, offer: &Offer, node: &Node) -> Result<Option<Timestamp>, Withheld> {
    // An independent cause lies outside the object, and writes elsewhere.
    let obstacle = node.obstacle.clone().filter(|_| !cause.independent);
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
struct Unrestricted;

impl Terms for Unrestricted {
    fn allows(&self, _: Cost) -> bool {
        true
    }

    fn first_acted_on(&self, _: &Origin) -> Option<Timestamp> {
        None
    }
}

/// Withholds each remedy that has a step which could not run on any terms, and says why.
pub(super) fn withhold_unsafe(graph: &mut Graph, clock: Clock) {
    for node in &mut graph.nodes {
        let refusal = |cause: &Cause| {
            cause.offers.iter().find_map(|offer| {
                let basis = Basis::Remedy(cause, offer);
                offer
                    .steps
                    .iter()
                    .find_map(|step| decide(step, basis, node, clock, &Unrestricted).err())
            })
        };
        let refusals: Vec<_> = node.causes.iter().map(refusal).collect();
        let is_unwritable =
            node.obstacle.as_ref().is_some_and(|it| *it != Withheld::AdmissionUntested);
        for (cause, refusal) in node.causes.iter_mut().zip(refusals) {
            // A person can supply what no read could prove.
            cause.forceable |=
                matches!(refusal, Some(Withheld::Unproven(_))) && node.edges.is_empty();
            cause.forceable &= !is_unwritable;
            let reason = refusal.iter().map(|why| format!("Its remedy is withheld, because {why}"));
            cause.evidence.splice(..0, reason);
            cause.withheld = refusal;
        }
    }
}
