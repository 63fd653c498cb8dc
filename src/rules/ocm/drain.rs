//! The two-phase drain: workloads first, and add-ons only once those are gone.

use serde_json::{Value, json};

use super::work::{self, WorkOrigin};
use super::{DRAIN_PROPOSAL, WORK, placement};
use crate::diagnosis::{Cause, Cost, Edit, Premise, Remedy, Rule, RuleContext, Seen, Step};
use crate::model::Obj;
use crate::read::{Read, Reader};

pub static PLACED: Rule = Rule {
    id: "ocm/placed",
    title: "Placements keep workloads on the spoke",
    explanation: "A work or an add-on that a Placement put there comes back when it is deleted. The taint \
        `workload-cleanup` withdraws workloads, and then `terminating` withdraws add-ons that they needed.",
    fixes: &["Change the Placements, so that they no longer select the cluster."],
    remedies: &[&DRAIN.doc],
    reference: DRAIN_PROPOSAL,
};

static DRAIN: Remedy<Seen> = Remedy::new(
    Cost::Disrupt,
    "Set `forceClusterDrain`; or, where the controller lacks it, add the two taints in turn.",
);

pub static TOLERATED: Rule = Rule {
    id: "ocm/taint-tolerated",
    title: "A Placement tolerates the cleanup taint",
    explanation: "So no drain withdraws what it placed. Only an add-on that must outlive other workloads \
        should tolerate `workload-cleanup`, and nothing should tolerate `terminating`.",
    fixes: &["Narrow that Placement's tolerations."],
    remedies: &[],
    reference: DRAIN_PROPOSAL,
};

const WORKLOAD_CLEANUP: &str = "fleetconfig.open-cluster-management.io/workload-cleanup";
pub const TERMINATING: &str = "fleetconfig.open-cluster-management.io/terminating";
const FORCE_DRAIN: &str = "/spec/cleanupConfig/forceClusterDrain";
const TAINTS: &str = "/spec/taints";

pub fn has_taint(cluster: &Obj, key: &str) -> bool {
    taints(cluster).iter().any(|taint| taint["key"] == key)
}

fn taints(cluster: &Obj) -> Vec<Value> {
    cluster.field(TAINTS).and_then(Value::as_array).cloned().unwrap_or_default()
}

/// `placed` is each work or add-on with the Placements behind it; `works` is every work on the cluster.
pub fn explain(
    cx: &mut RuleContext,
    cluster: &Obj,
    placed: &[(Obj, Vec<Obj>)],
    works: &[Obj],
) -> Read<()> {
    let (read, spoke) = (cx.read, cx.object);
    let mut cause = Cause::new(&PLACED).waiting_for("its workloads to be withdrawn");
    let (mut drains, mut needs_second_phase) = (false, false);
    for (object, placements) in placed {
        let first = tolerating(read, placements, WORKLOAD_CLEANUP)?;
        // Workloads must go in the first phase. An add-on goes unless one Placement tolerates both taints.
        let (stubborn, taint) = if object.is(&WORK) {
            (first.clone(), WORKLOAD_CLEANUP)
        } else {
            (tolerating(read, &first, TERMINATING)?, TERMINATING)
        };
        for placement in &stubborn {
            let cause = Cause::new(&TOLERATED)
                .fact(format!("{} tolerates {taint}, and keeps {}", placement.id, object.id));
            let cause = cause.with_related([placement.id.clone(), object.id.clone()]).permanent();
            cx.report(cause.fix_with(TOLERATED.fix(), placement.id.kubectl("edit")));
        }
        if stubborn.is_empty() {
            drains = true;
            needs_second_phase |= !first.is_empty();
            cause =
                cause.facts(placements.iter().map(|it| format!("{} keeps {}", it.id, object.id)));
            cause = cause.with_related(placements.iter().chain([object]).map(|it| it.id.clone()));
        }
    }
    if !drains {
        return Ok(());
    }
    let workloads_are_gone = works.iter().all(|it| work::origin(it) == WorkOrigin::AddOn);
    let next_taint = match (has_taint(cluster, WORKLOAD_CLEANUP), has_taint(cluster, TERMINATING)) {
        // A controller that knows the taints adds the second by itself, once the workloads have gone.
        (_, true) if workloads_are_gone => None,
        _ if placed.iter().all(|(_, placements)| placements.is_empty()) => None,
        (false, false) if workloads_are_gone && !cx.is_overdue() => None,
        (false, _) => Some(WORKLOAD_CLEANUP),
        (true, false) if workloads_are_gone && needs_second_phase => Some(TERMINATING),
        _ => None,
    };
    let is_draining_itself = spoke.field(FORCE_DRAIN).is_some_and(|set| set == true);
    cx.report(match next_taint.filter(|_| !is_draining_itself) {
        None => cause.retitled("draining", "Placements have yet to withdraw what they put on the spoke").fix("Wait."),
        Some(taint) => {
            let switch = Step::change(spoke, "Set forceClusterDrain on", &[], vec![Edit::set(FORCE_DRAIN, true)]);
            let summary = "Drains the spoke: first its placed workloads are deleted, and then its placed add-ons.";
            let proof = || Seen::by(read, Premise::state("they have held up the deletion", spoke.deleting_since()));
            let cause = cause.documented_fix().offer(&DRAIN, proof(), summary, vec![switch]);
            cause.offer(&DRAIN, proof(), summary, vec![add_taint(cluster, taint)])
        }
    });
    Ok(())
}

fn tolerating(read: &Reader, placements: &[Obj], taint: &str) -> Read<Vec<Obj>> {
    let kept =
        placements.iter().map(|it| Ok(placement::tolerates(read, it, taint)?.then(|| it.clone())));
    kept.filter_map(Result::transpose).collect()
}

/// The webhook sets `timeAdded`: it refuses a new taint that has one, and an old one that has changed.
fn add_taint(cluster: &Obj, key: &str) -> Step {
    let mut taints = taints(cluster);
    taints.push(json!({"key": key, "effect": placement::EFFECT}));
    Step::change(cluster, &format!("Add taint {key} to"), &[], vec![Edit::set(TAINTS, taints)])
}
