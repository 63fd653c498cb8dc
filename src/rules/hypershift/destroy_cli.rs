//! The finalizer that only `hypershift destroy cluster` removes.

use super::HOSTED_CLUSTER;
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/destroy-cli",
    title: "The destroy command is still running, or was interrupted",
    explanation: "`hypershift destroy cluster` holds the HostedCluster until it has deleted the cloud \
        infrastructure. No controller removes its finalizer, and the cluster cannot show whether the \
        command still runs, so it comes off only when named.",
    remedies: &[(Cost::Manual, "Run the command again.")],
    reference: "https://github.com/openshift/hypershift/blob/main/cmd/cluster/core/destroy.go",
};

const FINALIZER: &str = "openshift.io/destroy-cluster";

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&HOSTED_CLUSTER, FINALIZER) {
        return Ok(());
    }
    let (read, hosted) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let infra_id: String = read.view(hosted, "/spec/infraID")?;
    let note = "Its resource groups or VPC, its role assignments and the command's Secrets stay.";
    exam.at_stake(&hold, [Leftover::new("infrastructure", format!("infra ID {infra_id}"), note)]);
    // The command waits for the operator's finalizer.
    if hosted.has_finalizer(super::FINALIZER) {
        return Ok(());
    }
    let platform = read.view::<String>(hosted, "/spec/platform/type")?.to_lowercase();
    let command = crate::text::command_line([
        "hypershift",
        "destroy",
        "cluster",
        &platform,
        "--name",
        hosted.name(),
        "--namespace",
        hosted.namespace(),
    ]);
    let cause = Cause::new(&RULE, RULE.title)
        .fact(symptoms::provenance(hosted, &hold))
        .held_by(hold)
        .forceable();
    let cause =
        cause.repair(format!("Unless it still runs, run `{command}` again with its credentials."));
    exam.report(match platform.as_str() {
        "azure" => cause.repair("If the resource group is gone, leave out --resource-group-name: with it, the command fails at once."),
        _ => cause,
    });
    Ok(())
}
