//! The finalizer that only `hypershift destroy cluster` removes.

use super::HOSTED_CLUSTER;
use crate::diagnosis::{Cause, Leftover, Rule, RuleContext};
use crate::evidence;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&HOSTED_CLUSTER]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hypershift/destroy-cli",
    title: "The destroy command is still running, or was interrupted",
    explanation: "`hypershift destroy cluster` holds the HostedCluster until it has deleted the cloud \
        infrastructure. No controller removes its finalizer, and the cluster cannot show whether the \
        command still runs, so it comes off only when named.",
    fixes: &["Run the command again."],
    remedies: &[],
    reference: "https://github.com/openshift/hypershift/blob/main/cmd/cluster/core/destroy.go",
};

const FINALIZER: &str = "openshift.io/destroy-cluster";

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, hosted) = (cx.read, cx.object);
    let infra_id: String = read.view(hosted, "/spec/infraID")?;
    let note = "Its resource groups or VPC, its role assignments and the command's Secrets stay.";
    cx.leaves_if_forced(
        &hold,
        [Leftover::new(Leftover::INFRASTRUCTURE, format!("infra ID {infra_id}"), note)],
    );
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
    let cause =
        Cause::new(&RULE).detail(evidence::field_manager(hosted, &hold)).held_by(hold).stalled();
    let cause =
        cause.fix(format!("Unless it still runs, run `{command}` again with its credentials."));
    cx.report(match platform.as_str() {
        "azure" => cause.fix("If the resource group is gone, leave out --resource-group-name: with it, the command fails at once."),
        _ => cause,
    });
    Ok(())
}
