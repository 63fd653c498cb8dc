//! The AWS provider, which says little when its credentials fail.

use super::{INFRASTRUCTURE_GROUP, controllers, infrastructure};
use crate::cluster::{Kind, Read};
use crate::diagnosis::{Cause, Cost, Exam, Rule, Step, symptoms};
use crate::rules::hypershift::aws_credentials;
use crate::rules::{Check, controller, hypershift};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "aws/deletion-failed",
    title: "The AWS provider keeps failing to delete",
    explanation: "A condition with reason `DeletingFailed`, or a recent `FailedTerminate` Event, shows the \
        failure. Throttling is no ground to orphan.",
    remedies: &[
        (Cost::Manual, "Mend what AWS's error names."),
        (Cost::Orphan, "Remove the provider's own finalizer. The instance stays."),
    ],
    reference: "https://github.com/kubernetes-sigs/cluster-api-provider-aws/blob/main/controllers/awsmachine_controller.go",
};

static AWS_MACHINE: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AWSMachine");
const THROTTLING: [&str; 2] = ["RequestLimitExceeded", "Throttl"];

fn run(exam: &mut Exam) -> Read<()> {
    let (read, machine) = (exam.read, exam.object);
    let Some(hold) = infrastructure::finalizers_on(machine)
        .pop()
        .filter(|it| machine.is(&AWS_MACHINE) && exam.unclaimed().contains(it))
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
        .map(|it| symptoms::describe(machine, it));
    let reports: Vec<_> = failed
        .chain(symptoms::recent_warning(read, machine, machine, &["FailedTerminate"]))
        .collect();

    let is_hosted = read.aside(|| hypershift::is_hosted(read, machine)).unwrap_or(false);
    let cause = match is_hosted
        .then(|| aws_credentials::invalid(read, machine.namespace(), release.clone()))
        .flatten()
    {
        Some(cause) => cause,
        None if reports.is_empty() => return Ok(()),
        None if reports
            .iter()
            .any(|report| THROTTLING.iter().any(|word| report.contains(word))) =>
        {
            Cause::new(&RULE, "AWS is throttling the provider")
                .repair("Wait: it finishes by itself once the throttling ends.")
        }
        None => Cause::new(&RULE, RULE.title).repair(RULE.remedies[0].1).remedy(
            Cost::Orphan,
            "Removes only the provider's finalizer. The instances keep running.",
            vec![release],
        ),
    };
    exam.claim(&hold);
    exam.at_stake(&hold, leftovers);
    exam.report(
        controller::with_controller(cause.facts(reports), &provider)
            .fact(symptoms::provenance(machine, &hold))
            .held_by(hold),
    );
    Ok(())
}
