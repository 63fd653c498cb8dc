//! A foreground deletion whose dependents do not go: they are made again, or were never deleted.

use std::time::Duration;

use jiff::Timestamp;

use super::{GARBAGE_COLLECTION, conversion};
use crate::diagnosis::{Cause, Hold, Rule, RuleContext};
use crate::model::{Obj, Object};
use crate::read::Reader;
use crate::rules::support::controller_manager;
use crate::text::{self, duration};

pub static RECREATED: Rule = Rule {
    id: "kubernetes/dependents-recreated",
    title: "Its controller keeps making its dependents again",
    explanation: "A foreground deletion waits until the object has no dependents. A controller that does \
        not notice the deletion replaces each one that the garbage collector deletes, so that moment \
        never comes. A background deletion removes the object first, and then its dependents.",
    fixes: &["Delete it again, in the background. Its own finalizers still run."],
    remedies: &[],
    reference: GARBAGE_COLLECTION,
};

pub static STALLED: Rule = Rule {
    id: "kubernetes/collector-stalled",
    title: "The garbage collector has not deleted its dependents",
    explanation: "It normally deletes them within seconds. It does not if kube-controller-manager is down, \
        if admission refuses the deletes, or, in some releases, while any one type cannot be listed.",
    fixes: &["Check kube-controller-manager, and whether admission refuses these deletes."],
    remedies: &[],
    reference: GARBAGE_COLLECTION,
};

/// By then, every controller has heard of the deletion.
const NOTICED: Duration = Duration::from_secs(120);
/// A request that was sent before the deletion may take this long, however short `--stuck-after` is.
const IN_FLIGHT: Duration = Duration::from_secs(15);
const CLEANUP: Duration = Duration::from_secs(600);
const MAX_NAMED: usize = 4;

fn noticed(object: &Object) -> Option<Timestamp> {
    object.deleting_since()?.checked_add(NOTICED).ok()
}

/// Reports the dependents that were made again, and returns the others.
pub fn report_recreated(cx: &mut RuleContext, hold: &Hold, dependents: Vec<Obj>) -> Vec<Obj> {
    let (now, owner) = (cx.read.now(), cx.object);
    let patience = cx.read.stuck_after().clamp(IN_FLIGHT, NOTICED);
    let noticed_at = owner.deleting_since().and_then(|since| since.checked_add(patience).ok());
    let is_late = |it: &&Obj| it.meta.creation_timestamp > noticed_at;
    let made_after =
        |it: &Obj| Some(duration::between(owner.deleting_since()?, it.meta.creation_timestamp?));
    // An object with a finalizer of its own may make things in order to clean up.
    let is_for_cleanup = |it: &&Obj| {
        owner.operators_finalizers().next().is_some()
            && (!it.is_deleting() || made_after(it).is_none_or(|after| after < CLEANUP))
    };
    // One that does not go has a cause of its own.
    let is_stuck = |it: &&Obj| noticed(it).is_some_and(|noticed| noticed < now);
    let (remade, others): (Vec<_>, Vec<_>) = dependents
        .into_iter()
        .partition(|it| is_late(&it) && !is_for_cleanup(&it) && !is_stuck(&it));
    if !remade.is_empty() {
        let made = remade.iter().filter_map(|it| {
            let after = made_after(it)?;
            let maker = it.writers().first().map(|name| format!(" by {name}")).unwrap_or_default();
            Some(format!(
                "{} was created{maker} {} after the deletion began",
                it.id,
                duration::brief(after)
            ))
        });
        let cause = Cause::new(&RECREATED).facts(made).waiting_for("its dependents");
        let cause = cause.with_related(remade.iter().map(|it| it.id.clone()));
        cx.report(in_the_background(cause, owner).held_by(hold.clone()));
    }
    others
}

pub fn report_stalled(cx: &mut RuleContext, hold: Hold, dependents: &[Obj]) {
    let noticed = noticed(cx.object).filter(|it| *it < cx.read.now());
    // One with another owner only loses its reference.
    let is_overdue = |it: &Obj| {
        !it.is_deleting()
            && it.meta.owner_references.len() == 1
            && it.meta.creation_timestamp < noticed
    };
    let Some(first) = dependents.first().filter(|_| dependents.iter().all(is_overdue)) else {
        return;
    };
    let names: Vec<_> = dependents.iter().map(|it| it.id.to_string()).collect();
    let cause = Cause::new(&STALLED)
        .fact(format!("Not deleted: {}", text::some_of(&names, MAX_NAMED)))
        .with_related(dependents.iter().map(|it| it.id.clone()));
    let cause = cx.read.unreported(|read| why_stalled(read, first, cause));
    cx.report(cause.held_by(hold));
}

/// That takes off `foregroundDeletion`, and no other finalizer.
pub fn in_the_background(cause: Cause, owner: &Obj) -> Cause {
    cause.fix_with(
        format!(
            "Delete the {} again, in the background. Every other finalizer still runs.",
            owner.id.kind
        ),
        owner.id.kubectl_with("delete", &["--cascade=background"]),
    )
}

fn why_stalled(read: &Reader, dependent: &Obj, cause: Cause) -> Cause {
    if let Some(dead) = conversion::any_dead(read) {
        let summary = format!("{}, which can stall the garbage collector", dead.summary);
        return dead
            .retitled("collector", summary)
            .facts(cause.evidence)
            .with_related(cause.related);
    }
    let cause = controller_manager::explain(read, dependent, cause);
    if cause.advice.is_empty() {
        cause.fix_with(STALLED.fix(), dependent.id.kubectl_with("delete", &["--dry-run=server"]))
    } else {
        cause
    }
}
