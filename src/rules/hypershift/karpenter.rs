//! Karpenter's finalizer on a HostedControlPlane, which needs the guest API server.

use super::CONTROL_PLANE;
use crate::controller::{Place, Spec};
use crate::diagnosis::{
    Cause, Cost, Leftover, Premise, Proof, Remedy, Rule, RuleContext, Step, Withheld,
};
use crate::evidence;
use crate::model::{Condition, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::hosting::COMPONENT_LABEL;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&CONTROL_PLANE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/karpenter-no-guest",
    title: "Karpenter cannot clean up without the guest API server",
    explanation: "Its NodePools and NodeClaims are in the guest cluster, whose API server is missing or \
        not available. From 4.22 on, the HyperShift operator removes the finalizer itself in this case.",
    fixes: &["Get the guest's kube-apiserver running."],
    remedies: &[&REMOVE.doc],
    reference: "https://github.com/openshift/hypershift/blob/main/hypershift-operator/controllers/hostedcluster/karpenter.go",
};

static REMOVE: Remedy<Outage> = Remedy::new(
    Cost::Orphan,
    "Remove the Karpenter finalizer. Its instances stay, with no Machine to show for them.",
);

const FINALIZER: &str = "hypershift.openshift.io/karpenter-finalizer";

static OPERATOR: Spec = Spec {
    title: Some("the Karpenter operator"),
    finalizers: &[FINALIZER],
    workloads: &["karpenter-operator"],
    labels: &[("app", "karpenter-operator"), (COMPONENT_LABEL, "karpenter-operator")],
    ..Spec::UNKNOWN
};

/// The guest API server is missing, or has been unavailable since this time.
struct Outage(Option<jiff::Timestamp>);

impl Proof for Outage {
    fn premise(self) -> Premise {
        Premise::absence("the guest API server has been down", self.0)
    }
}

fn outage(read: &Reader, guest: &ObjectId) -> Read<Option<(String, Result<Outage, Withheld>)>> {
    if read.is_absent(guest)? {
        return Ok(Some((format!("{guest} does not exist"), Ok(Outage(None)))));
    }
    let Some(found) = read.if_saved(|read| read.get(guest))? else { return Ok(None) };
    let available = found.condition("Available");
    if available.as_ref().is_some_and(Condition::is_true) {
        return Ok(None);
    }
    // A restart makes it unavailable for a moment too.
    let since = available.filter(Condition::is_false).and_then(|it| it.last_transition_time);
    let unproven = || Withheld::Unproven("the outage has lasted".to_owned());
    Ok(Some((
        format!("{guest} is not available"),
        since.map(|since| Outage(Some(since))).ok_or_else(unproven),
    )))
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, control_plane) = (cx.read, cx.object);
    let infra_id: String = read.view(control_plane, "/spec/infraID")?;
    let note =
        "Instances that Karpenter started keep running, and cannot be seen from this cluster.";
    let leftovers = vec![Leftover::new("EC2 instances", format!("infra ID {infra_id}"), note)];

    let guest = kinds::DEPLOYMENT.id(control_plane.namespace(), "kube-apiserver");
    let Some((outage, proof)) = outage(read, &guest).unwrap_or_default() else {
        OwnedFinalizer {
            hold,
            controller: &OPERATOR
                .at(Place::Only(control_plane.namespace()))
                .find(read, control_plane),
            leftovers,
        }
        .explain(cx);
        return Ok(());
    };
    cx.leaves_if_forced(&hold, leftovers.clone());
    let cause =
        Cause::new(&RULE).fact(outage).detail(evidence::field_manager(control_plane, &hold));
    let release = Step::release(control_plane, hold.clone()).leaving(leftovers);
    let cause = cause.held_by(hold).fix_with(RULE.fix(), guest.kubectl("describe"));
    cx.report(cause.offer(
        &REMOVE,
        proof,
        "Removes the Karpenter finalizer. Its instances keep running.",
        vec![release],
    ));
    Ok(())
}
