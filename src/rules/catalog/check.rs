//! Any finalizer that no built-in rule has claimed, with or without a catalog entry.

use std::rc::Rc;

use super::format::{Controller, Entry, Removal};
use super::{Catalog, switch, waits};
use crate::diagnosis::{Cause, Hold, Leftover, Rule, RuleContext};
use crate::model::{Kind, Obj, kinds};
use crate::read::Reader;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::liveness::controller_lookup::{self, Confidence, Finding, Hints};
use crate::rules::support::liveness::{self, ControllerLocation, Liveness, State};

pub static RULES: &[&Rule] = &[&switch::RULE];

pub fn run(cx: &mut RuleContext, catalog: &Catalog) {
    for hold in cx.unclaimed().into_iter().filter(|hold| matches!(hold, Hold::Finalizer(_))) {
        cx.claim(&hold);
        match catalog.entry_for(cx.object, hold.key()) {
            Some(entry) => known(cx, hold, entry),
            None => unknown(cx, hold),
        }
    }
}

/// No rule vouches for it, so it comes off only when named.
fn unknown(cx: &mut RuleContext, hold: Hold) {
    let found = controller_lookup::find(cx.read, cx.object, hold.key(), &Hints::default());
    // While it has its own waits, a controller that is not seen to be down may be waiting for them too.
    if found.liveness.is_down() || !cx.awaited_now().any(|child| child.is_deleting()) {
        let cause = controller::cause(cx, &hold, &found.liveness).outlook(found.outlook());
        let forceable = cause.forceable && !cx.has_waits();
        cx.report(cause.forceable_if(forceable));
    }
}

fn known(cx: &mut RuleContext, hold: Hold, entry: &Entry) {
    let (read, object) = (cx.read, cx.object);
    waits::record(cx, &entry.waits_for);
    let found = locate(read, object, hold.key(), &entry.controller);
    let (liveness, leftovers) = (&found.liveness, leftovers(object, entry));
    cx.leaves_if_forced(&hold, leftovers.clone());
    let goes_on_below = cx.awaited_now().any(|child| child.is_deleting());
    if goes_on_below && !liveness.is_down() {
        return;
    }

    let is_working =
        liveness.is_running() && found.confidence >= Confidence::Likely && object.is_deleting();
    let failures = if is_working { switch::failures(read, object, entry) } else { Vec::new() };
    let cause = if !failures.is_empty() {
        let summary = format!("{}, and reports that its cleanup fails", liveness.sentence());
        let cause =
            Cause::variant(&switch::RULE, &liveness.title, summary).held_by(hold).facts(failures);
        let cause =
            controller::with_controller(cause, liveness).showing(controller::errors(cx, liveness));
        let cause = cause.documented_fix();
        if entry.removal == Removal::Manual {
            cause
        } else {
            switch::offer(cause, object, entry, liveness, &leftovers)
        }
    } else if liveness.is_gone()
        && found.confidence == Confidence::Certain
        && entry.removal == Removal::Orphan
    {
        OwnedFinalizer { hold, controller: liveness, leftovers }.cause_when_gone(cx)
    } else {
        let cause = controller::cause(cx, &hold, liveness).outlook(found.outlook());
        let forceable = cause.forceable && !cx.has_waits() && entry.removal != Removal::Manual;
        cause.forceable_if(forceable)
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

fn locate(read: &Reader, object: &Obj, finalizer: &str, controller: &Controller) -> Rc<Finding> {
    let Controller { name, workloads, leases, .. } = controller;
    let title = name.as_deref().unwrap_or("its controller");
    let found = match (&controller.namespace, workloads.first()) {
        (Some(namespace), Some(workload)) => {
            let Ok(namespace) = waits::fill(read, object, namespace) else {
                return Rc::new(Finding {
                    liveness: Liveness::not_known(title, Vec::new()),
                    confidence: Confidence::Guess,
                });
            };
            let lease = leases.first().map(String::as_str);
            let at = |read: &Reader, kind: &Kind| {
                liveness::assess(
                    read,
                    &ControllerLocation {
                        title,
                        workload: kind.id(&namespace, workload),
                        pod_labels: &[],
                        lease,
                    },
                )
            };
            // One that could not be read may be the real one.
            let liveliest = read.optional(|read| {
                let [first, second, third] = kinds::WORKLOADS.map(|kind| at(read, kind));
                [second, third]
                    .into_iter()
                    .fold(first, |best, it| if it.state < best.state { it } else { best })
            });
            Rc::new(Finding {
                liveness: Liveness::clone(&liveliest),
                confidence: Confidence::Certain,
            })
        }
        _ => controller_lookup::find(
            read,
            object,
            finalizer,
            &Hints { title: name.as_deref(), workloads, leases },
        ),
    };
    if !(controller.external && matches!(found.liveness.state, State::Gone | State::NotKnown)) {
        return found;
    }
    let evidence = found
        .liveness
        .evidence
        .iter()
        .cloned()
        .chain(["It may run outside this cluster".to_owned()]);
    Rc::new(Finding {
        liveness: Liveness::not_known(title, evidence.collect()),
        confidence: Confidence::Guess,
    })
}

fn leftovers(object: &Obj, entry: &Entry) -> Vec<Leftover> {
    let mut ids: Vec<_> = entry.record.iter().flat_map(|path| path.values_in(object)).collect();
    if ids.is_empty() {
        ids.push(object.id.to_string());
    }
    ids.iter().map(|id| Leftover::new(&object.id.kind.name, id, &entry.if_forced)).collect()
}
