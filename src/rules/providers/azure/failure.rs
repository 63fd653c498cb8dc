//! The provider keeps failing to delete. It shows that less than half the time, so all signs are read.

use super::{AZURE_CLUSTER, AZURE_MACHINE, Inventory, PROVIDER_SOURCE, WITH_CREDENTIALS};
use crate::cloud::Provider;
use crate::diagnosis::{Cause, Cost, Outlook, Remedy, ReportedError, Rule, RuleContext, Step};
use crate::evidence;
use crate::messages::{Doubt, Failing, Judgement, Message, Timeline, Topic};
use crate::model::Obj;
use crate::read::{Read, Reader};
use crate::rules::cluster_api::{controllers, infrastructure};
use crate::rules::support::{Check, Kinds, Phase, controller};
use crate::text::duration::between;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AZURE_MACHINE, &AZURE_CLUSTER]),
    phase: Phase::Specific,
    rules: &[&FAILED, &THROTTLED, &DELETING, &AHEAD],
    run,
};

static FAILED: Rule = Rule {
    id: "azure/deletion-failed",
    title: "The Azure provider keeps failing to delete",
    explanation: "A condition with reason `DeletionFailed`, or a recent Warning Event on the object or \
        its AzureCluster, shows the failure. The provider retries for ever, and rations its Events, so its log is read too. \
        Once Azure has accepted a delete, earlier errors no longer count.",
    fixes: &["Renew the credentials, restore the identity, grant the role or lift the lock."],
    remedies: &[&REMOVE.doc],
    reference: "https://github.com/openshift/hypershift/pull/8296",
};

static REMOVE: Remedy<Failing> = Remedy::new(
    Cost::Orphan,
    "Remove the provider's own finalizer. The receipt lists the resources, with `az` commands.",
);

static THROTTLED: Rule = Rule {
    id: "azure/throttled",
    title: "Azure is throttling the provider",
    explanation: "The provider reports a 429 as `DeletionFailed` too, but it passes by itself. It is no \
        ground to orphan anything.",
    fixes: &["Wait."],
    remedies: &[],
    reference: PROVIDER_SOURCE,
};

static DELETING: Rule = Rule {
    id: "azure/deleting",
    title: "Azure has accepted the delete, which is still running",
    explanation: "The provider has a `DELETE` in `status.longRunningOperationStates`. The Events and conditions of an \
                  earlier failure stay, and say nothing about now. It counts as progress for an hour.",
    fixes: &["Wait: the provider goes on once Azure has finished."],
    remedies: &[],
    reference: PROVIDER_SOURCE,
};

static AHEAD: Rule = Rule {
    id: "azure/already-failing",
    title: "The Azure provider is failing already",
    explanation: "It cannot sign in, or is refused, so it could not delete either. Reported only before the deletion.",
    fixes: &["Renew the credentials, restore the identity or grant the role first."],
    remedies: &[],
    reference: PROVIDER_SOURCE,
};

/// A resource group can take Azure this long.
const LONGEST_USUAL_DELETE: std::time::Duration = std::time::Duration::from_hours(1);
const DELETE_EVENTS: [&str; 2] = ["Error deleting AzureMachine", "ClusterReconcilerDeleteFailed"];
/// On the AzureCluster, when credentials cannot even be built.
const SCOPE_EVENT: &str = "Error creating the cluster scope";

pub fn judge(read: &Reader, object: &Obj, inventory: &Inventory) -> Judgement {
    let conditions = object.conditions();
    let failed = conditions.iter().filter(|it| it.is_false() && it.reason == "DeletionFailed");
    let mut reports = Vec::from_iter(failed.map(|it| Message::of_condition(object, it)));
    reports.extend(Message::of_warnings(read, object, |it| {
        DELETE_EVENTS.contains(&it.reason.as_str())
    }));
    if let Some(cluster) = &inventory.azure_cluster {
        reports.extend(Message::of_warnings(read, cluster, |it| it.reason == SCOPE_EVENT));
    }
    let provider = controllers::AZURE.serving(read, object);
    let judgement = Timeline::new(read, object, reports).with_words_of(&provider).judge();
    // A provider that cannot even sign in writes no status, so the record of an accepted delete can be the older word.
    let changes = conditions.iter().map(|condition| condition.last_transition_time);
    let accepted = changes.max().flatten().max(object.status_written());
    let latest = match &judgement {
        Judgement::Repaired(repair) => Some(&repair.error),
        judgement => judgement.messages().first(),
    };
    let has_failed_since = latest.is_some_and(|error| error.is_later_than(accepted));
    match judgement {
        Judgement::NoReport | Judgement::Waiting(Topic::Throttled, _) => judgement,
        _ if inventory.is_deleting && !has_failed_since => Judgement::Over,
        _ => judgement,
    }
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let Some(hold) =
        infrastructure::finalizers_on(object).pop().filter(|it| cx.unclaimed().contains(it))
    else {
        return Ok(());
    };
    if !object.is_deleting() {
        already_failing(cx).into_iter().for_each(|cause| cx.report(cause));
        return Ok(());
    }
    let Some(inventory) = Inventory::of(read, object)? else { return Ok(()) };
    let provider = controllers::AZURE.serving(read, object);
    // What a provider reported before it stopped says nothing about now.
    if provider.is_down() {
        return Ok(());
    }
    let judgement = judge(read, object, &inventory);
    let messages = judgement.messages();
    if matches!(judgement, Judgement::NoReport | Judgement::Over) && !inventory.is_deleting {
        return Ok(());
    }
    let leftovers = super::leftovers(read, object)?;
    cx.claim(&hold);
    cx.leaves_if_forced(&hold, leftovers.clone());

    let cause = if let Judgement::Failing(failure) = &judgement {
        let latest = failure.latest();
        let cause = match latest.because() {
            Some(because) if failure.doubt == Some(Doubt::TriedSince) => {
                let summary = format!(
                    "The Azure provider is trying again; its last known error was that {because}"
                );
                Cause::variant(&FAILED, format!("earlier {because}"), summary)
                    .advise(provider.fix())
            }
            Some(because) => {
                let cause = Cause::variant(
                    &FAILED,
                    because,
                    format!("The Azure provider cannot delete: {because}"),
                );
                cause.fix(latest.fix().as_deref().unwrap_or(FAILED.fix())).permanent()
            }
            None => Cause::new(&FAILED).fix("Fix what Azure's error names."),
        };
        let summary = format!(
            "Removes only the provider's finalizer. Its resources stay in Azure. {}",
            inventory.sweeper()
        );
        let cause =
            if read.has_cloud(Provider::Azure) { cause } else { cause.fix(WITH_CREDENTIALS) };
        cause.offer(
            &REMOVE,
            failure.proof(&provider),
            summary,
            vec![Step::release(object, hold.clone()).leaving(leftovers)],
        )
    } else if let Judgement::Repaired(repair) = &judgement {
        controller::repaired(cx, &provider, repair)
    } else if messages.is_empty() {
        let accepted = object.conditions().iter().filter_map(|it| it.last_transition_time).max();
        let is_usual =
            accepted.is_some_and(|time| between(time, read.now()) < LONGEST_USUAL_DELETE);
        Cause::new(&DELETING)
            .outlook(if is_usual && provider.is_running() {
                Outlook::Temporary
            } else {
                Outlook::Undetermined
            })
            .progressed_at(evidence::last_success(object))
            .fact(format!("{} has a DELETE in status.longRunningOperationStates", object.id.kind))
            .documented_fix()
    } else if matches!(judgement, Judgement::Waiting(Topic::Throttled, _)) {
        Cause::new(&THROTTLED).fix("Wait: it finishes by itself once the throttling ends.")
    } else {
        Cause::variant(&FAILED, "waiting", "The Azure provider has not managed to delete yet")
            .facts(judgement.note())
            .fix("Wait: the provider tries again.")
    };
    let quoted = messages.first().map(|latest| ReportedError {
        message: crate::text::excerpt(response_in(&latest.text)),
        is_wait: false,
        ..latest.reported()
    });
    let cause = quoted
        .into_iter()
        .fold(cause, Cause::reporting)
        .details(messages.iter().map(briefly))
        .detail(evidence::field_manager(object, &hold));
    cx.report(controller::with_controller(cause, &provider).held_by(hold));
    Ok(())
}

/// Not every failure counts: a group that is gone, for one, lets a deletion finish.
fn already_failing(cx: &RuleContext) -> Option<Cause> {
    let failed = cx.object.condition("Ready").filter(|it| cx.is_preflight() && it.is_false())?;
    let message = Message::of_condition(cx.object, &failed);
    let because = message.because()?;
    let cause = Cause::variant(&AHEAD, because, format!("{}: {because}", AHEAD.title));
    Some(
        cause
            .fact(briefly(&message))
            .fix(message.fix().as_deref().unwrap_or(AHEAD.fix()))
            .warn_before_delete(),
    )
}

/// The SDK's error runs to a screenful, and only its end says what is wrong.
fn response_in(error: &str) -> &str {
    error.find("RESPONSE ").map_or(error, |start| &error[start..])
}

fn briefly(message: &Message) -> String {
    message.line_with(response_in(&message.text))
}
