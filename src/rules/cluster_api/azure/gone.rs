//! Azure says that what a finalizer guards no longer exists, so removing it loses nothing.

use super::{Inventory, PROVIDER_SOURCE};
use crate::azure::{Account, Existence, Resource};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Rule, Step, symptoms};
use crate::rules::Check;
use crate::rules::cluster_api::{controllers, infrastructure};

pub static CHECK: Check = Check { rules: &[&GROUP, &RESOURCES], run };

static GROUP: Rule = Rule {
    id: "azure/group-gone",
    title: "Its resource group is gone",
    explanation: "Azure answers `ResourceGroupNotFound`. Nothing else proves it: not a 403, 429, 5xx, \
        timeout, `SubscriptionNotFound` or a proxy's 404. If the machine's `providerID` and its \
        AzureCluster name different groups, both must be gone. Needs Azure credentials.",
    remedies: &[(Cost::None, "Remove the provider's finalizer.")],
    reference: "https://github.com/openshift/hypershift/pull/7394",
};

static RESOURCES: Rule = Rule {
    id: "azure/resources-gone",
    title: "Its Azure resources are already gone",
    explanation: "Azure answers `ResourceNotFound` for each of them: a machine's VM, NICs, disks and \
        public IP, or a private link's endpoint, zones and service. Needs Azure credentials.",
    remedies: &[(Cost::None, "Remove the finalizer that guarded them.")],
    reference: PROVIDER_SOURCE,
};

fn run(exam: &mut Exam) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    let Some(hold) = infrastructure::finalizers_on(object)
        .pop()
        .filter(|it| read.has_azure() && exam.unclaimed().contains(it))
    else {
        return Ok(());
    };
    let Some(inventory) = Inventory::of(read, object)? else { return Ok(()) };
    let cause = match proof(exam, &GROUP, &hold, &inventory.account, &inventory.groups) {
        Ok(None) if !inventory.is_creating => {
            resources_gone(exam, &hold, &inventory.account, &inventory.resources)
        }
        found => found.unwrap_or_default(),
    };
    // Until Azure has answered, no dearer remedy is weighed.
    read.settled()?;
    if let Some(cause) = cause {
        exam.claim(&hold);
        let provider = controllers::AZURE.serving(read, object);
        let is_failing =
            object.is_deleting() && super::failure::reported(read, object, &inventory).is_some();
        let cause = cause.fact(provider.sentence()).outlook(provider.outlook());
        exam.report(if is_failing { cause.hopeless() } else { cause });
    }
    Ok(())
}

/// The cause, with its remedy, if every one of these resources is definitely gone.
pub fn resources_gone(
    exam: &Exam,
    hold: &Hold,
    account: &Account,
    ids: &[String],
) -> Option<Cause> {
    proof(exam, &RESOURCES, hold, account, ids).unwrap_or_default()
}

/// `None` once one of them exists. They are asked about in turn, since the first usually does.
fn proof(
    exam: &Exam,
    rule: &'static Rule,
    hold: &Hold,
    account: &Account,
    ids: &[String],
) -> Read<Option<Cause>> {
    let (read, object) = (exam.read, exam.object);
    let mut cause = Cause::new(rule, rule.title).held_by(hold.clone());
    for id in ids {
        match read.aside(|| read.azure(&Resource { account: account.clone(), id: id.clone() }))? {
            Existence::Gone(code) => cause = cause.fact(format!("Azure answers {code} for {id}")),
            Existence::Exists => return Ok(None),
        }
    }
    let summary = "Removes that one finalizer. Nothing is left for it to delete.";
    let cause = cause.fact(symptoms::provenance(object, hold));
    Ok((!ids.is_empty())
        .then(|| cause.remedy(Cost::None, summary, vec![Step::release(object, hold.clone())])))
}
