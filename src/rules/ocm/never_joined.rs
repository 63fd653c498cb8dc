//! A cluster that no agent has joined, and a Spoke with no ManagedCluster.

use super::lost::Lost;
use super::{DRAIN_PROPOSAL, HUB_CLEANUP, PREFLIGHT, SPOKE_CLEANUP};
use crate::diagnosis::{
    Cause, Cost, Hold, Leftover, Premise, Remedy, Rule, RuleContext, Seen, Step,
};
use crate::evidence;
use crate::model::Object;

pub static RULE: Rule = Rule {
    id: "ocm/never-joined",
    title: "The Spoke never joined",
    explanation: "A Spoke has no ManagedCluster, and `SpokeJoined` is not True. An older controller keeps its \
        finalizers for ever. They come off in order, since cleanup runs only while `hub-cleanup` is there. \
        Or a ManagedCluster has no condition `ManagedClusterJoined` and no work that an agent took up, so no agent will run its add-ons' hooks.",
    fixes: &[],
    remedies: &[&REMOVE_FROM_HUB.doc, &REMOVE_SPOKE_CLEANUP.doc, &RELEASE_ADD_ON.doc],
    reference: DRAIN_PROPOSAL,
};

pub static RELEASE_ADD_ON: Remedy<Lost> =
    Remedy::new(Cost::None, "Release the add-ons of such a ManagedCluster.");

static REMOVE_FROM_HUB: Remedy<Seen> =
    Remedy::new(Cost::None, "Remove `hub-cleanup-preflight`, and last `hub-cleanup`.");

static REMOVE_SPOKE_CLEANUP: Remedy<Seen> = Remedy::new(
    Cost::Orphan,
    "Between those, remove `spoke-cleanup` if it is there. A failed join may have left a klusterlet.",
);

pub static CLUSTER_MISSING: Rule = Rule {
    id: "ocm/cluster-missing",
    title: "The Spoke joined, but its ManagedCluster is gone",
    explanation: "The controller then skips the unjoin. A live agent that finds its Spoke gone deletes every \
        workload that the hub applied, so these finalizers come off only when named.",
    fixes: &["Unjoin the spoke by hand, with `clusteradm unjoin`."],
    remedies: &[],
    reference: DRAIN_PROPOSAL,
};

pub fn has_joined(spoke: &Object) -> bool {
    let signs = ["SpokeJoined", "PivotComplete"];
    signs.iter().any(|name| spoke.condition(name).is_some_and(|it| it.is_true()))
}

pub fn explain(cx: &mut RuleContext) {
    let (spoke, read) = (cx.object, cx.read);
    let has_joined = has_joined(spoke);
    let joining = evidence::condition(spoke, "SpokeJoined")
        .unwrap_or("It has no condition SpokeJoined".to_owned());
    let note =
        "If the join got that far, the klusterlet and its hub credentials stay on the spoke.";
    let tried = spoke.condition("SpokeJoined").and_then(|it| it.last_transition_time);
    let proof = || Seen::by(read, Premise::state("it has not joined", tried));
    let present = [PREFLIGHT, SPOKE_CLEANUP, HUB_CLEANUP]
        .into_iter()
        .filter(|name| spoke.has_finalizer(name));
    for (place, finalizer) in present.enumerate() {
        let hold = Hold::finalizer(finalizer);
        let rule = if has_joined { &CLUSTER_MISSING } else { &RULE };
        let cause = Cause::new(rule)
            .fact("No ManagedCluster belongs to it")
            .fact(&joining)
            .held_by(hold.clone());
        let release = Step::release(spoke, hold);
        cx.report(match (has_joined, finalizer) {
            (true, _) => cause.documented_fix().stalled(),
            (false, SPOKE_CLEANUP) => {
                let release = release.leaving([Leftover::new("klusterlet", &spoke.id, note)]);
                let summary = format!("Removes spoke-cleanup. {note}");
                cause.upcoming_if(place > 0).offer(
                    &REMOVE_SPOKE_CLEANUP,
                    proof(),
                    summary,
                    vec![release],
                )
            }
            (false, _) => cause.upcoming_if(place > 0).offer(
                &REMOVE_FROM_HUB,
                proof(),
                "Removes the hub's finalizers, in order.",
                vec![release],
            ),
        });
    }
}
