//! Karpenter's finalizer on a HostedControlPlane, which needs the guest API server.

use super::CONTROL_PLANE;
use super::controllers::Component;
use crate::cluster::{Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, Step, symptoms};
use crate::rules::Check;
use crate::rules::controller::Guard;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/karpenter-no-guest",
    title: "Karpenter cannot clean up without the guest API server",
    explanation: "Its NodePools and NodeClaims are in the guest cluster, whose API server is missing or \
        not available. From 4.22 on, the HyperShift operator removes the finalizer itself in this case.",
    remedies: &[
        (Cost::Manual, "Get the guest's kube-apiserver running."),
        (
            Cost::Orphan,
            "Remove the Karpenter finalizer. Its instances stay, with no Machine to show for them.",
        ),
    ],
    reference: "https://github.com/openshift/hypershift/blob/main/hypershift-operator/controllers/hostedcluster/karpenter.go",
};

const FINALIZER: &str = "hypershift.openshift.io/karpenter-finalizer";

static OPERATOR: Component = Component {
    title: "the Karpenter operator",
    deployment: "karpenter-operator",
    pod_label: ("app", "karpenter-operator"),
    lease: None,
};

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&CONTROL_PLANE, FINALIZER) {
        return Ok(());
    }
    let (read, control_plane) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let infra_id: String = read.view(control_plane, "/spec/infraID")?;
    let note =
        "Instances that Karpenter started keep running, and cannot be seen from this cluster.";
    let leftovers = vec![Leftover::new("EC2 instances", format!("infra ID {infra_id}"), note)];

    let guest = kinds::DEPLOYMENT.id(control_plane.namespace(), "kube-apiserver");
    let outage = match read.aside(|| read.get(&guest)) {
        Ok(None) => Some(format!("{guest} does not exist")),
        Ok(Some(it)) if !it.condition("Available").is_some_and(|it| it.is_true()) => {
            Some(format!("{guest} is not available"))
        }
        _ => None,
    };
    let Some(outage) = outage else {
        Guard {
            hold,
            controller: &OPERATOR.in_namespace(read, control_plane.namespace()),
            leftovers,
        }
        .explain(exam);
        return Ok(());
    };
    exam.at_stake(&hold, leftovers.clone());
    let cause =
        Cause::new(&RULE, RULE.title).fact(outage).fact(symptoms::provenance(control_plane, &hold));
    let release = Step::release(control_plane, hold.clone()).leaving(leftovers);
    let cause = cause.held_by(hold).repair_with(RULE.remedies[0].1, guest.kubectl("describe"));
    exam.report(cause.remedy(
        Cost::Orphan,
        "Removes the Karpenter finalizer. Its instances keep running.",
        vec![release],
    ));
    Ok(())
}
