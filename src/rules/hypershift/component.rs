//! The finalizer that keeps Cluster API's Deployments until the Cluster is gone.

use super::{OPERATOR_SOURCE, controllers, hosted_cluster_in};
use crate::cluster::{Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule, Step};
use crate::rules::controller::Guard;
use crate::rules::{Check, cluster_api};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/component-finalizer",
    title: "The operator will not release a Cluster API Deployment",
    explanation: "The operator removes `component-finalizer` only while it deletes the HostedCluster. \
        If that is gone or was never deleted, the Deployment waits for ever.",
    remedies: &[
        (Cost::Manual, "Delete the HostedCluster, if the whole cluster is meant to go."),
        (Cost::None, "Remove the finalizer once the Cluster that it waited for is gone."),
    ],
    reference: OPERATOR_SOURCE,
};

const FINALIZER: &str = "hypershift.openshift.io/component-finalizer";

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&kinds::DEPLOYMENT, FINALIZER) {
        return Ok(());
    }
    let (read, deployment) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let clusters = read.select(&cluster_api::CLUSTER.within(deployment.namespace()), |_| true)?;
    let cluster_stays = clusters.iter().any(|cluster| !cluster.is_deleting());
    exam.waits_for("the Cluster", clusters);

    let cause = Cause::new(&RULE, RULE.title).held_by(hold.clone()).hopeless();
    let cause = match hosted_cluster_in(read, deployment.namespace())? {
        Some(hosted) if hosted.is_deleting() => {
            Guard { hold, controller: &controllers::operator(read), leftovers: Vec::new() }
                .explain(exam);
            return Ok(());
        }
        Some(hosted) => (cause.fact(format!("{} is not deleting", hosted.id)))
            .repair_with(RULE.remedies[0].1, hosted.id.kubectl("delete")),
        None => cause
            .fact(format!("No HostedCluster has its control plane in {}", deployment.namespace())),
    };
    exam.report(match cluster_stays {
        true => cause,
        false => cause.upcoming_if(exam.has_waits()).remedy(
            Cost::None,
            "Removes the finalizer: the Cluster that needed these Deployments is gone.",
            vec![Step::release(deployment, hold)],
        ),
    });
    Ok(())
}
