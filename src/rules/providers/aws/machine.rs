//! The AWS provider, which says little when its credentials fail.

use super::{AWS_MACHINE, credentials};
use crate::diagnosis::{Cause, Cost, Remedy, Rule, RuleContext, Step};
use crate::evidence;
use crate::messages::Errors;
use crate::messages::{Failing, Judgement, Message, Timeline, Topic};
use crate::read::Read;
use crate::rules::cluster_api::{controllers, infrastructure};
use crate::rules::support::{Check, Kinds, Phase, controller};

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
        failure. Only an error that is known not to pass is a ground to orphan, and only while it is the latest.",
    fixes: &["Fix what AWS's error names."],
    remedies: &[&REMOVE.doc],
    reference: "https://github.com/kubernetes-sigs/cluster-api-provider-aws/blob/main/controllers/awsmachine_controller.go",
};

static REMOVE: Remedy<Failing> =
    Remedy::new(Cost::Orphan, "Remove the provider's own finalizer. The instance stays.");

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
        .map(|it| Message::of_condition(machine, it));
    let events = Message::of_warnings(read, machine, |it| it.reason == "FailedTerminate");
    let judgement = Timeline::new(read, machine, failed.chain(events).collect())
        .with_words_of(&provider)
        .judge();
    let (note, lines) = (judgement.note(), judgement.lines());
    let refusals = Message::refusals(judgement.messages());
    let cause = match (judgement, credentials::invalid(read, &provider, release.clone())) {
        (Judgement::Waiting(Topic::Throttled, _), _) => {
            Cause::variant(&RULE, "throttled", "AWS is throttling the provider")
                .facts(lines)
                .fix("Wait: it finishes by itself once the throttling ends.")
        }
        (Judgement::Waiting(..), _) => {
            Cause::variant(&RULE, "waiting", "The AWS provider has not managed to delete yet")
                .facts(lines)
                .facts(note)
                .fix("Wait: the provider tries again.")
        }
        (Judgement::Failing(failure), Some(cause)) => cause.facts(failure.lines()),
        (_, Some(cause)) => cause,
        (Judgement::Repaired(repair), None) => controller::repaired(cx, &provider, &repair),
        (Judgement::Failing(failure), None) => {
            let errors = Errors::of(read, machine, Some(&provider));
            let cause = match errors.failure() {
                Some(_) => errors
                    .lead(read, machine, Cause::new(&RULE), &provider.title)
                    .details(failure.lines()),
                None => Cause::new(&RULE).facts(failure.lines()),
            };
            let cause = cause.or_documented_fix();
            cause.offer(
                &REMOVE,
                failure.proof(&provider),
                "Removes only the provider's finalizer. The instances keep running.",
                vec![release],
            )
        }
        (Judgement::NoReport | Judgement::Over, None) => return Ok(()),
    };
    cx.claim(&hold);
    cx.leaves_if_forced(&hold, leftovers);
    cx.report(
        controller::with_controller(cause.refused(refusals), &provider)
            .detail(evidence::field_manager(machine, &hold))
            .held_by(hold),
    );
    Ok(())
}
