//! Any finalizer that no built-in rule has claimed, with or without a catalog entry.

use std::rc::Rc;

use super::format::{Controller, Entry, Removal};
use super::{Catalog, switch, waits};
use crate::cluster::{Obj, Reader, kinds};
use crate::diagnosis::liveness::detective::{self, Confidence, Finding, Hints};
use crate::diagnosis::liveness::{self, Liveness, Site, State};
use crate::diagnosis::{Cause, Exam, Hold, Leftover, Rule};
use crate::rules::controller::{self, Guard};

pub static RULES: &[&Rule] = &[&switch::RULE];

pub fn run(exam: &mut Exam, catalog: &Catalog) {
    for hold in exam.unclaimed().into_iter().filter(|hold| matches!(hold, Hold::Finalizer(_))) {
        exam.claim(&hold);
        match catalog.entry_for(exam.object, hold.key()) {
            Some(entry) => known(exam, hold, entry),
            None => unknown(exam, hold),
        }
    }
}

/// No rule vouches for it, so it comes off only when named.
fn unknown(exam: &mut Exam, hold: Hold) {
    let found = detective::investigate(exam.read, exam.object, hold.key(), &Hints::default());
    // While it has its own waits, a controller that is not seen to be down may be waiting for them too.
    if found.liveness.is_down() || !exam.awaited_now().any(|child| child.is_deleting()) {
        let cause = controller::cause(exam, &hold, &found.liveness).outlook(found.outlook());
        let forceable = cause.forceable && !exam.has_waits();
        exam.report(cause.forceable_if(forceable));
    }
}

fn known(exam: &mut Exam, hold: Hold, entry: &Entry) {
    let (read, object) = (exam.read, exam.object);
    waits::record(exam, &entry.waits_for);
    let found = locate(read, object, hold.key(), &entry.controller);
    let (liveness, leftovers) = (&found.liveness, leftovers(object, entry));
    exam.at_stake(&hold, leftovers.clone());
    let goes_on_below = exam.awaited_now().any(|child| child.is_deleting());
    if goes_on_below && !liveness.is_down() {
        return;
    }

    let is_working =
        liveness.is_running() && found.confidence >= Confidence::Likely && object.is_deleting();
    let failures = if is_working { switch::failures(read, object, entry) } else { Vec::new() };
    let cause = if !failures.is_empty() {
        let summary = format!("{}, and reports that its cleanup fails", liveness.sentence());
        let cause = Cause::new(&switch::RULE, summary).held_by(hold).facts(failures);
        let cause = controller::with_controller(cause, liveness)
            .facts(controller::troubles(exam, liveness));
        let cause = cause.repair(switch::RULE.remedies[0].1);
        if entry.removal == Removal::Manual {
            cause
        } else {
            switch::offer(cause, object, entry, &leftovers)
        }
    } else if liveness.is_gone()
        && found.confidence == Confidence::Certain
        && entry.removal == Removal::Orphan
    {
        Guard { hold, controller: liveness, leftovers }.abandoned(exam)
    } else {
        let cause = controller::cause(exam, &hold, liveness).outlook(found.outlook());
        let forceable = cause.forceable && !exam.has_waits() && entry.removal != Removal::Manual;
        cause.forceable_if(forceable)
    };
    let warning = if entry.removal == Removal::Manual { "It protects data. " } else { "" };
    let cause = cause
        .fact_first(format!("{warning}It guards: {} If forced: {}", entry.guards, entry.if_forced));
    let awaited: Vec<_> =
        exam.awaited_now().map(|child| format!("It waits for {}", child.id)).collect();
    let advice =
        entry.advice.iter().cloned().chain(entry.link.iter().map(|link| format!("See {link}")));
    exam.report(advice.fold(cause.facts(awaited), Cause::repair));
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
            let at = |kind: &crate::cluster::Kind| {
                liveness::assess(
                    read,
                    &Site {
                        title,
                        workload: kind.id(&namespace, workload),
                        pod_labels: &[],
                        lease,
                    },
                )
            };
            let [first, second, third] = kinds::WORKLOADS.map(at);
            let liveliest = [second, third]
                .into_iter()
                .fold(first, |best, it| if it.state < best.state { it } else { best });
            Rc::new(Finding {
                liveness: Liveness::clone(&liveliest),
                confidence: Confidence::Certain,
            })
        }
        _ => detective::investigate(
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
