//! The operator makes a control-plane namespace again for as long as its HostedCluster stays.

use super::{OPERATOR_SOURCE, hosted_cluster_in, hosting};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::model::kinds;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::NAMESPACE]),
    phase: Phase::Specific,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "hypershift/namespace-rebuilt",
    title: "Its HostedCluster is not deleting, so the operator will build the namespace again",
    explanation: "A control-plane namespace comes back as soon as it has gone, with a new control plane. The old \
                  one's etcd data and its machines do not come back.",
    fixes: &["If the whole cluster is meant to go, delete the HostedCluster."],
    remedies: &[],
    reference: OPERATOR_SOURCE,
};

fn run(cx: &mut RuleContext) -> Read<()> {
    let namespace = cx.object;
    let is_going = namespace.is_deleting() || cx.would_delete(namespace.name());
    if is_going && hosting::is_control_plane_namespace(namespace) {
        cx.report_isolated(|read| {
            let hosted = hosted_cluster_in(read, namespace.name())?.filter(|it| !it.is_deleting());
            Ok(hosted.map(|hosted| {
                Cause::new(&RULE)
                    .fact(format!("It holds the control plane of {}", hosted.id))
                    .with_related([hosted.id.clone()])
                    .fix_with(RULE.fix(), hosted.id.kubectl_with("delete", &["--wait=false"]))
                    .destroying("the cluster")
                    .recreates()
            }))
        });
    }
    Ok(())
}
