//! A ClusterDeployment's private link that cannot be torn down.

use super::switch::{self, Spec};
use super::{CLUSTER_DEPLOYMENT, FINALIZER, controllers};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::Check;
use crate::rules::controller::{self, Guard};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hive/private-link",
    title: "The private link cannot be torn down",
    explanation: "Its controller reports `CleanupForDeprovisionFailed`. `preserveOnDelete` makes it let go, \
        but would stop the deprovision too, so it is offered only once that is over.",
    remedies: &[
        (Cost::Manual, "Mend what the condition reports."),
        (Cost::Orphan, "Set `spec.preserveOnDelete`. The link's endpoint, service and zone stay."),
    ],
    reference: "https://github.com/openshift/hive/blob/master/pkg/controller/awsprivatelink/cleanup.go",
};

const LINKS: [(&str, &str); 2] = [
    ("hive.openshift.io/aws-private-link", "AWSPrivateLinkFailed"),
    ("hive.openshift.io/private-link", "PrivateLinkFailed"),
];
const AWS_IDS: [&str; 3] = ["vpcEndpointID", "vpcEndpointService/id", "hostedZoneID"];

fn run(exam: &mut Exam) -> Read<()> {
    let (read, deployment) = (exam.read, exam.object);
    for (finalizer, condition) in LINKS {
        if !exam.claim_on(&CLUSTER_DEPLOYMENT, finalizer) {
            continue;
        }
        let (hold, hive) = (Hold::finalizer(finalizer), controllers(read));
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
        let is_preserved = read.spec::<Spec>(deployment)?.preserve_on_delete;
        let Some(failure) = failure.filter(|_| !hive.is_down() && !is_preserved) else {
            Guard { hold, controller: &hive, leftovers }.explain(exam);
            continue;
        };
        exam.at_stake(&hold, leftovers.clone());
        let cause = Cause::new(&RULE, RULE.title)
            .fact(symptoms::describe(deployment, &failure))
            .repair(RULE.remedies[0].1);
        let cause = controller::with_controller(cause, &hive).held_by(hold);
        exam.report(if deployment.has_finalizer(FINALIZER) {
            cause
        } else {
            switch::offer(cause, deployment, leftovers)
        });
    }
    Ok(())
}
