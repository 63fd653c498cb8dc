//! Any finalizer that no built-in rule has claimed, with or without a catalog entry.

use super::format::{Entry, Removal};
use super::{Catalog, advice, locate, pause, switch, waits};
use crate::diagnosis::{Cause, Hold, Leftover, ReportedError, Rule, RuleContext};
use crate::model::Obj;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::errors::Errors;
use crate::rules::support::evidence;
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
    if found.liveness.is_assumed_gone() {
        let leftovers = vec![Leftover::of_skipped_cleanup(cx.object, &hold)];
        let cause =
            OwnedFinalizer { hold, controller: &found.liveness, leftovers }.cause_when_gone(cx);
        return cx.report(cause);
    }
    let Some(upcoming) = is_upcoming(cx, &found) else { return };
    let cause = controller::cause(cx, &hold, &found.liveness).outlook(found.outlook());
    let forceable = cause.forceable && !cx.has_waits();
    let cause = match cause.rule.id == controller::FAILING.id {
        true => controller::opt_out::suggest(cx.object, cause),
        false => cause,
    };
    let cause = warning.into_iter().fold(cause, Cause::fact_first);
    cx.report(cause.forceable_if(forceable).upcoming_if(upcoming));
}

fn holding(cx: &mut RuleContext, hold: &Hold, found: &Finding) -> Finding {
    let liveness = found.liveness.assuming(cx.read).holding(cx.object, hold, cx.read.now());
    cx.note_controller(hold, liveness.as_reported());
    Finding { liveness, ..*found }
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
    waits::follow(cx, &entry.references);
    let found =
        holding(cx, &hold, &locate::controller(read, object, hold.key(), &entry.controller));
    let (liveness, leftovers) = (&found.liveness, leftovers(object, entry));
    cx.leaves_if_forced(&hold, leftovers.clone());
    if !liveness.is_down()
        && !liveness.is_missing
        && let Some(cause) = pause::cause(object, entry, &liveness.title)
    {
        let cause = controller::with_controller(cause, liveness)
            .detail(evidence::field_manager(object, &hold));
        return cx.report(cause.held_by(hold));
    }
    let Some(upcoming) = is_upcoming(cx, &found) else { return };
    let is_working =
        liveness.is_running() && found.confidence >= Confidence::Likely && object.is_deleting();
    let judgement =
        if is_working { switch::judge(read, object, liveness, entry) } else { Judgement::NoReport };
    let note = judgement.note();
    let cause = if let Some(failure) = judgement.failure() {
        let summary = format!("{}, and reports that its cleanup fails", liveness.sentence());
        let cause = Cause::variant(&switch::RULE, &liveness.title, summary).held_by(hold);
        let errors = Errors::of(read, object, Some(liveness));
        let cause = match errors.failure() {
            Some(_) => controller::with_missing_referents(
                cx,
                errors.lead(read, object, cause, &liveness.title),
                &errors,
            )
            .forceable_if(false)
            .details(&failure.lines),
            None => cause.facts(&failure.lines),
        };
        let cause = controller::with_controller(cause, liveness);
        let cause = if cause.advice.is_empty() { cause.documented_fix() } else { cause };
        if entry.removal == Removal::Manual {
            cause
        } else {
            switch::offer(
                cause,
                object,
                entry,
                &failure.error,
                || failure.proof(liveness),
                &leftovers,
            )
        }
    } else if liveness.is_gone()
        && found.confidence == Confidence::Certain
        && entry.removal == Removal::Orphan
        || liveness.is_assumed_gone() && entry.removal != Removal::Manual
    {
        OwnedFinalizer { hold, controller: liveness, leftovers }.cause_when_gone(cx)
    } else {
        let cause = controller::cause(cx, &hold, liveness).outlook(found.outlook());
        let forceable = cause.forceable && !cx.has_waits() && entry.removal != Removal::Manual;
        let standing: Vec<_> = cx.awaited_now().filter(|it| !it.is_deleting()).cloned().collect();
        let cause = if liveness.is_running() {
            controller::kept_for(read, cause, &standing, true)
        } else {
            cause
        };
        let is_excepted = |it: &ReportedError| {
            entry
                .failure
                .except_messages
                .iter()
                .any(|pattern| crate::text::matches(pattern, &it.message))
        };
        let cause = match cause.error.as_ref().filter(|it| is_excepted(it) && liveness.is_running())
        {
            Some(error) => controller::waiting(liveness, &error.message.clone(), cause),
            None => cause,
        };
        let note = note.filter(|_| !entry.switches.is_empty());
        note.into_iter()
            .fold(cause, Cause::fact_first)
            .forceable_if(forceable)
            .upcoming_if(upcoming)
    };
    let warning = (entry.removal == Removal::Manual)
        .then(|| format!("The finalizer protects data. Without it: {}", entry.if_forced));
    let cause = match warning.is_some() && liveness.is_assumed_gone() {
        true => cause.retitled(
            "data",
            format!(
                "{}, but that never removes a finalizer that protects data",
                liveness.sentence()
            ),
        ),
        false => cause,
    };
    let cause = cause
        .facts(warning)
        .if_forced(&entry.if_forced)
        .detail(format!("What the finalizer is for: {}", entry.guards));
    let cause = cause.details(entry.link.iter().map(|link| format!("See {link}")));
    cx.report(advice::add(cause, &entry.advice, object, liveness));
}

fn leftovers(object: &Obj, entry: &Entry) -> Vec<Leftover> {
    let mut ids: Vec<_> = entry.record.iter().flat_map(|path| path.values_in(object)).collect();
    if ids.is_empty() {
        ids.push(object.id.to_string());
    }
    ids.iter().map(|id| Leftover::new(&object.id.kind.name, id, &entry.if_forced)).collect()
}
