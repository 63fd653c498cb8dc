//! The finalizer that keeps Cluster API's Deployments until the Cluster is gone.

use super::{OPERATOR_SOURCE, controllers, hosted_cluster_in};
use crate::diagnosis::{Cause, Cost, Premise, Remedy, Rule, RuleContext, Seen, Step};
use crate::model::kinds;
use crate::read::Read;
use crate::rules::cluster_api;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::DEPLOYMENT]),
    phase: Phase::Specific,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "hypershift/component-finalizer",
    title: "The operator will not release a Cluster API Deployment",
    explanation: "The operator removes `component-finalizer` only while it deletes the HostedCluster. \
        If that is gone or was never deleted, the Deployment waits for ever.",
    fixes: &["Delete the HostedCluster, if the whole cluster is meant to go."],
    remedies: &[&REMOVE.doc],
    reference: OPERATOR_SOURCE,
};

static REMOVE: Remedy<Seen> =
    Remedy::new(Cost::None, "Remove the finalizer once the Cluster that it waited for is gone.");

const FINALIZER: &str = "hypershift.openshift.io/component-finalizer";

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, deployment) = (cx.read, cx.object);
    let clusters =
        read.list_complete(&cluster_api::CLUSTER.within(deployment.namespace()), |_| true)?;
    let cluster_stays = clusters.iter().any(|cluster| !cluster.is_deleting());
    cx.waits_for("the Cluster", clusters);

    let cause = Cause::new(&RULE).held_by(hold.clone()).permanent();
    let cause = match hosted_cluster_in(read, deployment.namespace())? {
        Some(hosted) if hosted.is_deleting() => {
            OwnedFinalizer {
                hold,
                controller: &controllers::OPERATOR.find(read, cx.object),
                leftovers: Vec::new(),
            }
            .explain(cx);
            return Ok(());
        }
        Some(hosted) => (cause.fact(format!("{} is not deleting", hosted.id)))
            .fix_with(RULE.fix(), hosted.id.kubectl("delete"))
            .destroying("the cluster"),
        None => cause
            .fact(format!("No HostedCluster has its control plane in {}", deployment.namespace())),
    };
    cx.report(match cluster_stays {
        true => cause,
        false => cause.upcoming_if(cx.has_waits()).offer(
            &REMOVE,
            Seen::by(read, Premise::state("its Cluster has been gone", None)),
            "Removes the finalizer: the Cluster that needed these Deployments is gone.",
            vec![Step::release(deployment, hold)],
        ),
    });
    Ok(())
}
