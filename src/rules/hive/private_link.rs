//! A ClusterDeployment's private link that cannot be torn down.

use super::switch::{self, Spec};
use super::{CLUSTER_DEPLOYMENT, FINALIZER, controllers, credentials};
use crate::diagnosis::{Cause, Cost, Leftover, Remedy, Rule, RuleContext};
use crate::messages::{Failing, Message, Timeline};
use crate::read::Read;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&CLUSTER_DEPLOYMENT]),
    phase: Phase::Controller,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "hive/private-link",
    title: "The private link cannot be torn down",
    explanation: "Its controller reports `CleanupForDeprovisionFailed`. `preserveOnDelete` makes it let go, \
        but would stop the deprovision too, so it is offered only once that is over.",
    fixes: &["Fix what the condition reports."],
    remedies: &[&PRESERVE.doc],
    reference: "https://github.com/openshift/hive/blob/master/pkg/controller/awsprivatelink/cleanup.go",
};

static PRESERVE: Remedy<Failing> = Remedy::new(
    Cost::Orphan,
    "Set `spec.preserveOnDelete`. The link's endpoint, service and zone stay.",
);

const LINKS: [(&str, &str); 2] = [
    ("hive.openshift.io/aws-private-link", "AWSPrivateLinkFailed"),
    ("hive.openshift.io/private-link", "PrivateLinkFailed"),
];
const AWS_IDS: [&str; 3] = ["vpcEndpointID", "vpcEndpointService/id", "hostedZoneID"];

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, deployment) = (cx.read, cx.object);
    for (finalizer, condition) in LINKS {
        let Some(hold) = cx.claim_finalizer(finalizer) else { continue };
        let hive = controllers(read, cx.object);
        let ids = AWS_IDS.iter().filter_map(|id| {
            deployment.field(&format!("/status/platformStatus/aws/privateLink/{id}"))?.as_str()
        });
        let note = "The link's cloud resources and its DNS zone stay.";
        let mut leftovers: Vec<_> = ids.map(|id| Leftover::new("private link", id, note)).collect();
        if leftovers.is_empty() {
            leftovers.push(Leftover::new("private link", &deployment.id, note));
        }
        let failure = deployment
            .condition(condition)
            .filter(|it| it.is_true() && it.reason == "CleanupForDeprovisionFailed");
        // Hive rewrites this condition with each error. Its log mixes many controllers of this kind.
        let reports = failure.iter().map(|it| Message::of_condition(deployment, it).ongoing());
        let spec: Spec = read.spec(deployment)?;
        let written = || credentials::last_changed(read, deployment, &spec);
        let judgement = Timeline::new(read, deployment, reports.collect()).judge_without_settings();
        let failure = judgement.despite_repair(read.now(), written).failure();
        let Some(failure) = failure.filter(|_| !hive.is_down() && !spec.preserve_on_delete) else {
            OwnedFinalizer { hold, controller: &hive, leftovers }.explain(cx);
            continue;
        };
        cx.leaves_if_forced(&hold, leftovers.clone());
        let cause = Cause::new(&RULE).facts(failure.lines()).documented_fix();
        let cause = controller::with_controller(cause, &hive).held_by(hold);
        cx.report(if deployment.has_finalizer(FINALIZER) {
            cause
        } else {
            switch::offer(cause, &PRESERVE, failure.proof(&hive), deployment, leftovers)
        });
    }
    Ok(())
}
