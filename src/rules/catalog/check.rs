//! Any finalizer that no built-in rule has claimed, with or without a catalog entry.

use super::format::{Entry, Removal};
use super::{Catalog, advice, locate, pause, switch, waits};
use crate::controller::{Controller, Spec};
use crate::diagnosis::{Cause, Hold, Leftover, ReportedError, Rule, RuleContext};
use crate::evidence;
use crate::messages::Errors;
use crate::messages::{Failure, Judgement};
use crate::model::Obj;
use crate::read::Reader;
use crate::rules::support::controller::{self, OwnedFinalizer};

pub static RULES: &[&Rule] = &[&switch::RULE, &switch::ON_A_WORD];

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

/// Returns the controller as the catalog alone would find it.
pub fn controller_of(
    read: &Reader,
    catalog: &Catalog,
    object: &Obj,
    finalizer: &str,
) -> Controller {
    match catalog.entry_for(read.types(), object, finalizer) {
        Ok(Some(entry)) => locate::controller(read, object, finalizer, &entry.controller),
        _ => Spec::UNKNOWN.find_for(read, object, Some(finalizer)),
    }
}

/// No rule vouches for it, so it comes off only when named.
fn unknown(cx: &mut RuleContext, hold: Hold, warning: Option<String>) {
    let found = &Spec::UNKNOWN.find_for(cx.read, cx.object, Some(hold.key()));
    cx.note_controller(&hold, found.as_reported());
    if found.is_assumed_gone() {
        let leftovers = vec![Leftover::of_skipped_cleanup(cx.object, &hold)];
        let cause = OwnedFinalizer { hold, controller: found, leftovers }.cause_when_gone(cx);
        return cx.report(cause);
    }
    let Some(upcoming) = is_upcoming(cx, found) else { return };
    let cause = controller::cause(cx, &hold, found);
    let cause = match cause.rule.id == controller::FAILING.id {
        true => controller::opt_out::suggest(cx.object, cause),
        false => cause,
    };
    cx.report(warning.into_iter().fold(cause, Cause::fact_first).upcoming_if(upcoming));
}

/// While children are deleting, a controller that is not seen to be down may be waiting for them.
/// It is `None` if the controller is seen to run, so that it is no cause at all.
fn is_upcoming(cx: &RuleContext, found: &Controller) -> Option<bool> {
    let may_be_waiting = cx.awaited_now().any(|child| child.is_deleting()) && !found.is_down();
    (!may_be_waiting || !found.is_running()).then_some(may_be_waiting)
}

fn known(cx: &mut RuleContext, hold: Hold, entry: &Entry) {
    let (read, object) = (cx.read, cx.object);
    waits::record(cx, entry);
    waits::follow(cx, entry);
    let found = &locate::controller(read, object, hold.key(), &entry.controller);
    let leftovers = leftovers(object, entry);
    cx.note_controller(&hold, found.as_reported());
    cx.leaves_if_forced(&hold, leftovers.clone());
    if !found.is_down()
        && !found.is_missing()
        && let Some(pause) = pause::find(object, entry, read.now())
    {
        let cause = controller::with_controller(pause::cause(object, pause, &found.title), found)
            .detail(evidence::field_manager(object, &hold))
            .held_by(hold);
        return cx.report(switch::offer_to_lift(read, cause, object, entry, pause, &leftovers));
    }
    let Some(upcoming) = is_upcoming(cx, found) else { return };

    let is_working = found.is_running() && !found.is_a_guess() && object.is_deleting();
    let judgement =
        if is_working { switch::judge(read, object, found, entry) } else { Judgement::NoReport };
    let has_a_remedy = !entry.switches.is_empty() && entry.failure.is_known();
    let note = judgement.note().filter(|_| has_a_remedy);
    let may_have_ended = matches!(judgement, Judgement::Over) && note.is_some();
    let may_be_removed = match entry.removal {
        Removal::Orphan => found.is_proved_gone() || found.is_assumed_gone(),
        Removal::Named => found.is_assumed_gone(),
        Removal::Manual => false,
    };
    let cause = match judgement {
        Judgement::Failing(failure) => failing(cx, hold, entry, found, &failure, &leftovers),
        Judgement::Repaired(repair) => {
            let cause =
                controller::with_controller(controller::repaired(cx, found, &repair), found);
            return cx.report(cause.held_by(hold).if_forced(&entry.if_forced));
        }
        _ if may_be_removed => {
            OwnedFinalizer { hold, controller: found, leftovers: leftovers.clone() }
                .cause_when_gone(cx)
        }
        _ => note
            .into_iter()
            .fold(unfinished(cx, &hold, entry, found), Cause::fact_first)
            .upcoming_if(upcoming),
    };
    // Only a controller at work reads a switch. One that runs outside the cluster shows itself by its errors.
    let is_heard = entry.controller.external && !found.is_down() && cause.error.is_some();
    let cause = match found.is_running() || is_heard {
        true => switch::offer_on_a_word(read, cause, object, entry, &leftovers),
        false => cause,
    };
    let cause = if may_have_ended { cause.stalled_if(false) } else { cause };
    let cause =
        if entry.removal == Removal::Manual { protecting_data(cause, entry, found) } else { cause };
    let cause = cause
        .if_forced(&entry.if_forced)
        .detail(format!("What the finalizer is for: {}", entry.guards));
    let cause = cause.details(entry.link.iter().map(|link| format!("See {link}")));
    cx.report(advice::add(cause, &entry.advice, object, found));
}

fn failing(
    cx: &RuleContext,
    hold: Hold,
    entry: &Entry,
    found: &Controller,
    failure: &Failure,
    leftovers: &[Leftover],
) -> Cause {
    let (read, object) = (cx.read, cx.object);
    let summary = format!("{}, and reports that its cleanup fails", found.sentence());
    let cause = Cause::variant(&switch::RULE, &found.title, summary);
    let errors = Errors::of(read, object, Some(found));
    let cause = match errors.failure() {
        Some(_) => {
            let cause = errors.lead(read, object, cause, &found.title);
            controller::with_missing_referents(cx, cause, &errors).details(failure.lines())
        }
        None => cause.facts(failure.lines()),
    };
    let cause = controller::with_controller(cause, found).or_documented_fix().held_by(hold);
    let cause = cause.stalled_if(failure.doubt.is_none() || failure.may_be_vouched_for());
    if entry.removal == Removal::Manual {
        return cause;
    }
    switch::offer(
        read,
        cause,
        object,
        entry,
        &failure.latest().with_reason(),
        || failure.proof(found),
        leftovers,
    )
}

fn unfinished(cx: &RuleContext, hold: &Hold, entry: &Entry, found: &Controller) -> Cause {
    let cause = controller::cause(cx, hold, found);
    if !found.is_running() {
        return cause;
    }
    let staying = Vec::from_iter(cx.awaited_now().filter(|child| !child.is_deleting()).cloned());
    let cause = controller::kept_for(cause, &staying, true);
    let is_excepted = |error: &&ReportedError| {
        entry
            .failure
            .except_messages
            .iter()
            .any(|pattern| crate::text::matches(pattern, &error.message))
    };
    match cause.error.as_ref().filter(is_excepted) {
        Some(error) => controller::waiting(found, &error.message.clone(), cause),
        None => cause,
    }
}

fn protecting_data(mut cause: Cause, entry: &Entry, found: &Controller) -> Cause {
    cause.protects_data = true;
    let cause = cause
        .stalled_if(false)
        .fact(format!("The finalizer protects data. Without it: {}", entry.if_forced));
    match found.is_assumed_gone() {
        true => cause.retitled(
            "data",
            format!("{}, but that never removes a finalizer that protects data", found.sentence()),
        ),
        false => cause,
    }
}

fn leftovers(object: &Obj, entry: &Entry) -> Vec<Leftover> {
    let mut ids: Vec<_> = entry.record.iter().flat_map(|path| path.values_in(object)).collect();
    if ids.is_empty() {
        ids.push(object.id.to_string());
    }
    ids.iter().map(|id| Leftover::new(&object.id.kind.name, id, &entry.if_forced)).collect()
}
