//! Azure says that what a finalizer guards no longer exists, so removing it loses nothing.

use super::{AZURE_CLUSTER, AZURE_MACHINE, Inventory, PROVIDER_SOURCE, leftover};
use crate::cloud::{Account, Resource};
use crate::cloud::{Finding, Provider, Question};
use crate::diagnosis::{
    Cause, Cost, Hold, Leftover, Outlook, Premise, Remedy, Rule, RuleContext, Seen, Step,
};
use crate::evidence;
use crate::model::Obj;
use crate::read::{Read, Reader};
use crate::rules::cluster_api::{controllers, infrastructure};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AZURE_MACHINE, &AZURE_CLUSTER]),
    phase: Phase::NothingLeft,
    rules: &[&GROUP, &RESOURCES],
    run,
};

static GROUP: Rule = Rule {
    id: "azure/group-gone",
    title: "Its resource group is gone",
    explanation: "Azure answers `ResourceGroupNotFound`. Nothing else proves it: not a 403, 429, 5xx, \
        timeout, `SubscriptionNotFound` or a proxy's 404. If the machine's `providerID` and its \
        AzureCluster name different groups, both must be gone. So must the \
        groups of a cluster's network, private DNS zone and peered networks. Needs Azure credentials.",
    fixes: &[],
    remedies: &[&REMOVE_FOR_GROUP.doc],
    reference: "https://github.com/openshift/hypershift/pull/7394",
};

static REMOVE_FOR_GROUP: Remedy<Seen> = Remedy::new(Cost::None, "Remove the provider's finalizer.");

static RESOURCES: Rule = Rule {
    id: "azure/resources-gone",
    title: "Its Azure resources are already gone",
    explanation: "Azure answers `ResourceNotFound` for each of them: a machine's VM, NICs, disks and \
        public IP, or a private link's endpoint, zones and service. Needs Azure credentials.",
    fixes: &[],
    remedies: &[&REMOVE_FOR_RESOURCES.doc, &REMOVE_LEAVING_SHARED.doc],
    reference: PROVIDER_SOURCE,
};

static REMOVE_FOR_RESOURCES: Remedy<Seen> =
    Remedy::new(Cost::None, "Remove the finalizer that guarded them.");

static REMOVE_LEAVING_SHARED: Remedy<Seen> = Remedy::new(
    Cost::Orphan,
    "The same where the last machine's availability set, or a control-plane machine's NAT rule, stays.",
);

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let Some(hold) = infrastructure::finalizers_on(object)
        .pop()
        .filter(|it| read.has_cloud(Provider::Azure) && cx.unclaimed().contains(it))
    else {
        return Ok(());
    };
    let Some(inventory) = Inventory::of(read, object)? else { return Ok(()) };
    let cause =
        read.optional(|read| match all_gone(read, &inventory.account, &inventory.groups).ok()? {
            Some(answers) => {
                Some(cause(read, &GROUP, &REMOVE_FOR_GROUP, object, &hold, answers, Vec::new()))
            }
            None if inventory.is_creating => None,
            None => machine_gone(read, object, &hold, &inventory).ok()?,
        });
    // Until Azure has answered, no dearer remedy is weighed.
    read.settled()?;
    if let Some(cause) = cause {
        cx.claim(&hold);
        let steps = cause.offers.iter().flat_map(|offer| &offer.steps);
        cx.leaves_if_forced(&hold, steps.flat_map(|step| step.leftovers.clone()));
        let provider = controllers::AZURE.serving(read, object);
        let outlook = read.optional(|read| {
            let is_failing = object.is_deleting()
                && super::failure::judge(read, object, &inventory).failure().is_some();
            if is_failing { Outlook::Permanent } else { provider.outlook() }
        });
        cx.report(cause.fact(provider.sentence()).outlook(outlook));
    }
    Ok(())
}

/// Azure has no definite answer for a NAT rule that has gone, so it is listed without being asked about.
fn machine_gone(
    read: &Reader,
    object: &Obj,
    hold: &Hold,
    inventory: &Inventory,
) -> Read<Option<Cause>> {
    let account = &inventory.account;
    let Some(answers) = all_gone(read, account, &inventory.resources)? else { return Ok(None) };
    let is_set_gone = all_gone(read, account, inventory.availability_set.as_slice())?.is_some();
    let staying =
        inventory.availability_set.iter().filter(|_| !is_set_gone).chain(&inventory.nat_rule);
    let left: Vec<_> = staying.map(|id| leftover(account, id)).collect();
    let remedy = if left.is_empty() { &REMOVE_FOR_RESOURCES } else { &REMOVE_LEAVING_SHARED };
    Ok(Some(cause(read, &RESOURCES, remedy, object, hold, answers, left)))
}

/// The cause, with its remedy, if every one of these resources is definitely gone.
pub fn resources_gone(
    read: &Reader,
    object: &Obj,
    hold: &Hold,
    account: &Account,
    ids: &[String],
) -> Option<Cause> {
    read.optional(|read| {
        let answers = all_gone(read, account, ids).ok()??;
        Some(cause(read, &RESOURCES, &REMOVE_FOR_RESOURCES, object, hold, answers, Vec::new()))
    })
}

/// Azure's answers, or `None` once one of them exists. They are asked about in turn, since the first usually does.
fn all_gone(read: &Reader, account: &Account, ids: &[String]) -> Read<Option<Vec<String>>> {
    let mut answers = Vec::new();
    for id in ids {
        match read.cloud(&Question::Azure(Resource { account: account.clone(), id: id.clone() }))? {
            Finding::Gone(code) => answers.push(format!("Azure answers {code} for {id}")),
            _ => return Ok(None),
        }
    }
    Ok(Some(answers).filter(|answers| !answers.is_empty()))
}

fn cause(
    read: &Reader,
    rule: &'static Rule,
    remedy: &Remedy<Seen>,
    object: &Obj,
    hold: &Hold,
    answers: Vec<String>,
    left: Vec<Leftover>,
) -> Cause {
    let summary = match left.is_empty() {
        true => "Removes that one finalizer. Nothing is left for it to delete.",
        false => {
            "Removes that one finalizer. What it would have deleted of the cluster's shared resources stays."
        }
    };
    Cause::new(rule)
        .held_by(hold.clone())
        .facts(answers)
        .detail(evidence::field_manager(object, hold))
        .offer(
            remedy,
            Seen::by(read, Premise::state("they have been gone from Azure", None)),
            summary,
            vec![Step::release(object, hold.clone()).leaving(left)],
        )
}
