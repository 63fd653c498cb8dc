//! The AWS provider, which says little when its credentials fail.

use super::{AWS_MACHINE, credentials};
use crate::diagnosis::{Cause, Cost, Remedy, Rule, RuleContext, Step};
use crate::read::Read;
use crate::rules::cluster_api::{controllers, infrastructure};
use crate::rules::support::liveness::Running;
use crate::rules::support::{Check, Kinds, Phase, controller, evidence};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AWS_MACHINE]),
    phase: Phase::Specific,
    rules: &[&RULE, &credentials::RULE],
    run,
};

static RULE: Rule = Rule {
    id: "aws/deletion-failed",
    title: "The AWS provider keeps failing to delete",
    explanation: "A condition with reason `DeletingFailed`, or a recent `FailedTerminate` Event, shows the \
        failure. Throttling is no ground to orphan.",
    fixes: &["Fix what AWS's error names."],
    remedies: &[&REMOVE.doc],
    reference: "https://github.com/kubernetes-sigs/cluster-api-provider-aws/blob/main/controllers/awsmachine_controller.go",
};

static REMOVE: Remedy<Running> =
    Remedy::new(Cost::Orphan, "Remove the provider's own finalizer. The instance stays.");

const THROTTLING: [&str; 2] = ["RequestLimitExceeded", "Throttl"];

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, machine) = (cx.read, cx.object);
    let Some(hold) =
        infrastructure::finalizers_on(machine).pop().filter(|it| cx.unclaimed().contains(it))
    else {
        return Ok(());
    };
    let provider = controllers::AWS.serving(read, machine);
    if provider.is_down() {
        return Ok(());
    }
    let leftovers = infrastructure::leftovers(read, machine)?;
    let release = Step::release(machine, hold.clone()).leaving(leftovers.clone());
    let conditions = machine.conditions();
    let failed = conditions
        .iter()
        .filter(|it| it.is_false() && it.reason == "DeletingFailed")
        .map(|it| evidence::describe(machine, it));
    let reports: Vec<_> = failed
        .chain(evidence::recent_warning(read, machine, machine, &["FailedTerminate"]))
        .collect();

    let cause = match credentials::invalid(read, &provider, release.clone()) {
        Some(cause) => cause,
        None if reports.is_empty() => return Ok(()),
        None if reports
            .iter()
            .any(|report| THROTTLING.iter().any(|word| report.contains(word))) =>
        {
            Cause::variant(&RULE, "throttled", "AWS is throttling the provider")
                .fix("Wait: it finishes by itself once the throttling ends.")
        }
        None => Cause::new(&RULE).documented_fix().offer(
            &REMOVE,
            provider.running(),
            "Removes only the provider's finalizer. The instances keep running.",
            vec![release],
        ),
    };
    cx.claim(&hold);
    cx.leaves_if_forced(&hold, leftovers);
    cx.report(
        controller::with_controller(cause.facts(reports), &provider)
            .fact(evidence::field_manager(machine, &hold))
            .held_by(hold),
    );
    Ok(())
}
