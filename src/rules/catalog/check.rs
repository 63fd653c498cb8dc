//! Any finalizer that no built-in rule has claimed, with or without a catalog entry.

use super::format::{Entry, Removal};
use super::{Catalog, locate, switch, waits};
use crate::diagnosis::{Cause, Hold, Leftover, Rule, RuleContext};
use crate::model::Obj;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::failure::Judgement;
use crate::rules::support::liveness::controller_lookup::{self, Confidence, Finding, Hints};

pub static RULES: &[&Rule] = &[&switch::RULE];

pub fn run(cx: &mut RuleContext, catalog: &Catalog) {
    for hold in cx.unclaimed().into_iter().filter(|hold| matches!(hold, Hold::Finalizer(_))) {
        cx.claim(&hold);
        match catalog.entry_for(cx.read.types(), cx.object, hold.key()) {
            Ok(Some(entry)) => known(cx, hold, entry),
            Ok(None) => unknown(cx, hold, None),
            Err(warning) => unknown(cx, hold, Some(warning)),
        }
    }
}

/// No rule vouches for it, so it comes off only when named.
fn unknown(cx: &mut RuleContext, hold: Hold, warning: Option<String>) {
    let found = controller_lookup::find(cx.read, cx.object, hold.key(), &Hints::default());
    let found = holding(cx, &hold, &found);
    let Some(upcoming) = is_upcoming(cx, &found) else { return };
    let cause = controller::cause(cx, &hold, &found.liveness).outlook(found.outlook());
    let forceable = cause.forceable && !cx.has_waits();
    let cause = warning.into_iter().fold(cause, Cause::fact_first);
    cx.report(cause.forceable_if(forceable).upcoming_if(upcoming));
}

fn holding(cx: &RuleContext, hold: &Hold, found: &Finding) -> Finding {
    Finding { liveness: found.liveness.holding(cx.object, hold, cx.read.now()), ..*found }
}

/// While children are deleting, a controller that is not seen to be down may be waiting for them.
/// `None` if it is seen to run, so that it is no cause at all.
fn is_upcoming(cx: &RuleContext, found: &Finding) -> Option<bool> {
    let may_be_waiting =
        cx.awaited_now().any(|child| child.is_deleting()) && !found.liveness.is_down();
    (!may_be_waiting || !found.liveness.is_running()).then_some(may_be_waiting)
}

fn known(cx: &mut RuleContext, hold: Hold, entry: &Entry) {
    let (read, object) = (cx.read, cx.object);
    waits::record(cx, &entry.waits_for);
    let found =
        holding(cx, &hold, &locate::controller(read, object, hold.key(), &entry.controller));
    let (liveness, leftovers) = (&found.liveness, leftovers(object, entry));
    cx.leaves_if_forced(&hold, leftovers.clone());
    let Some(upcoming) = is_upcoming(cx, &found) else { return };

    let is_working =
        liveness.is_running() && found.confidence >= Confidence::Likely && object.is_deleting();
    let judgement =
        if is_working { switch::judge(read, object, &hold, entry) } else { Judgement::NoReport };
    let note = judgement.note();
    let cause = if let Some(failure) = judgement.failure() {
        let summary = format!("{}, and reports that its cleanup fails", liveness.sentence());
        let cause = Cause::variant(&switch::RULE, &liveness.title, summary)
            .held_by(hold)
            .facts(&failure.lines);
        let cause =
            controller::with_controller(cause, liveness).showing(controller::errors(cx, liveness));
        let cause = cause.documented_fix();
        if entry.removal == Removal::Manual {
            cause
        } else {
            switch::offer(cause, object, entry, || failure.proof(liveness), &leftovers)
        }
    } else if liveness.is_gone()
        && found.confidence == Confidence::Certain
        && entry.removal == Removal::Orphan
    {
        OwnedFinalizer { hold, controller: liveness, leftovers }.cause_when_gone(cx)
    } else {
        let cause = controller::cause(cx, &hold, liveness).outlook(found.outlook());
        let forceable = cause.forceable && !cx.has_waits() && entry.removal != Removal::Manual;
        note.into_iter()
            .fold(cause, Cause::fact_first)
            .forceable_if(forceable)
            .upcoming_if(upcoming)
    };
    let warning = if entry.removal == Removal::Manual { "It protects data. " } else { "" };
    let cause = cause
        .fact_first(format!("{warning}It guards: {} If forced: {}", entry.guards, entry.if_forced));
    let awaited: Vec<_> =
        cx.awaited_now().map(|child| format!("It waits for {}", child.id)).collect();
    let advice =
        entry.advice.iter().cloned().chain(entry.link.iter().map(|link| format!("See {link}")));
    cx.report(advice.fold(cause.facts(awaited), Cause::fix));
}

fn leftovers(object: &Obj, entry: &Entry) -> Vec<Leftover> {
    let mut ids: Vec<_> = entry.record.iter().flat_map(|path| path.values_in(object)).collect();
    if ids.is_empty() {
        ids.push(object.id.to_string());
    }
    ids.iter().map(|id| Leftover::new(&object.id.kind.name, id, &entry.if_forced)).collect()
}
