//! What the customer provides to a hosted cluster, and may have removed too soon.

use serde::Deserialize;

use crate::cloud::{Account, Resource, azure};
use crate::cloud::{Finding, Provider, Question};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::evidence;
use crate::read::{Read, Reader};
use crate::rules::hosting;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&hosting::HOSTED_CLUSTER]),
    phase: Phase::Specific,
    rules: &[&MISSING, &KMS],
    run,
};

static MISSING: Rule = Rule {
    id: "azure/customer-resource-missing",
    title: "A network resource that the customer provides is gone",
    explanation: "Azure says that the hosted cluster's VNet, subnet or network security group, or its \
        resource group, does not exist. That can make cleanup fail, but holds nothing by itself. Needs \
        Azure credentials.",
    fixes: &["If a controller's error names that resource, restore it."],
    remedies: &[],
    reference: "https://github.com/openshift/hypershift/pull/7394",
};

static KMS: Rule = Rule {
    id: "azure/kms",
    title: "The etcd encryption key cannot be used",
    explanation: "`ValidAzureKMSConfig` was False when the deletion began, and is not updated after \
        that. Without its key the guest API server cannot run, so guest resources may not be cleaned up.",
    fixes: &["Restore the key, its vault, or the identity that reads it."],
    remedies: &[],
    reference: "https://github.com/openshift/hypershift/blob/main/api/hypershift/v1beta1/hostedcluster_conditions.go",
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    cloud: String,
    #[serde(rename = "tenantID")]
    tenant: String,
    #[serde(rename = "vnetID")]
    vnet: String,
    #[serde(rename = "subnetID")]
    subnet: String,
    #[serde(rename = "securityGroupID")]
    security_group: String,
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, hosted) = (cx.read, cx.object);
    if !hosted.is_deleting() {
        return Ok(());
    }
    if let Some(invalid) = hosted.condition("ValidAzureKMSConfig").filter(|it| it.is_false()) {
        let cause = Cause::new(&KMS).fact(evidence::describe(hosted, &invalid));
        cx.report(cause.documented_fix().informational());
    }
    if !read.has_cloud(Provider::Azure) {
        return Ok(());
    }
    let Platform { cloud, tenant, vnet, subnet, security_group } =
        read.view(hosted, "/spec/platform/azure")?;
    let account = Account { cloud, tenant };
    for (what, id) in
        [("VNet", vnet), ("subnet", subnet), ("network security group", security_group)]
    {
        let cause = read.optional(|read| {
            let proof = proof_of_loss(read, &account, &id)?;
            Some(Cause::new(&MISSING).fact(format!("Its {what} is gone: {id}")).fact(proof))
        });
        cause.into_iter().for_each(|cause| cx.report(cause.documented_fix().informational()));
    }
    Ok(())
}

/// Asks about its group first, and about itself only if that exists.
fn proof_of_loss(read: &Reader, account: &Account, id: &str) -> Option<String> {
    for id in [azure::group_of(id)?, id] {
        let resource = Resource { account: account.clone(), id: id.to_owned() };
        if let Finding::Gone(code) = read.cloud(&Question::Azure(resource)).ok()? {
            return Some(format!("Azure answers {code} for {id}"));
        }
    }
    None
}
