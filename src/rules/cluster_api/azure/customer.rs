//! What the customer provides to a hosted cluster, and may have removed too soon.

use serde::Deserialize;

use crate::azure::{self, Account, Existence, Resource};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Rule, symptoms};
use crate::rules::{Check, hypershift};

pub static CHECK: Check = Check { rules: &[&MISSING, &KMS], run };

static MISSING: Rule = Rule {
    id: "azure/customer-resource-missing",
    title: "A network resource that the customer provides is gone",
    explanation: "Azure says that the hosted cluster's VNet, subnet or network security group, or its \
        resource group, does not exist. That can make cleanup fail, but holds nothing by itself. Needs \
        Azure credentials.",
    remedies: &[(Cost::Manual, "Restore it, if a controller's error names it.")],
    reference: "https://github.com/openshift/hypershift/pull/7394",
};

static KMS: Rule = Rule {
    id: "azure/kms",
    title: "The etcd encryption key cannot be used",
    explanation: "`ValidAzureKMSConfig` was False when the deletion began, and is not updated after \
        that. Without its key the guest API server cannot run, so guest resources may not be cleaned up.",
    remedies: &[(Cost::Manual, "Restore the key, its vault, or the identity that reads it.")],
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

fn run(exam: &mut Exam) -> Read<()> {
    let (read, hosted) = (exam.read, exam.object);
    if !hosted.is(&hypershift::HOSTED_CLUSTER) || !hosted.is_deleting() {
        return Ok(());
    }
    if let Some(invalid) = hosted.condition("ValidAzureKMSConfig").filter(|it| it.is_false()) {
        let cause = Cause::new(&KMS, KMS.title).fact(symptoms::describe(hosted, &invalid));
        exam.report(cause.repair(KMS.remedies[0].1).incidental());
    }
    if !read.has_azure() {
        return Ok(());
    }
    let Platform { cloud, tenant, vnet, subnet, security_group } =
        read.view(hosted, "/spec/platform/azure")?;
    let account = Account { cloud, tenant };
    let gone = |id: &str| match read
        .aside(|| read.azure(&Resource { account: account.clone(), id: id.to_owned() }))
    {
        Ok(Existence::Gone(code)) => Ok(Some(format!("Azure answers {code} for {id}"))),
        other => other.map(|_| None),
    };
    for (what, id) in
        [("VNet", vnet), ("subnet", subnet), ("network security group", security_group)]
    {
        let Some(group) = azure::group_of(&id) else { continue };
        if let Ok(Some(proof)) =
            gone(group).and_then(|proof| proof.map_or_else(|| gone(&id), |it| Ok(Some(it))))
        {
            let cause = Cause::new(&MISSING, MISSING.title)
                .fact(format!("Its {what} is gone: {id}"))
                .fact(proof);
            exam.report(cause.repair(MISSING.remedies[0].1).incidental());
        }
    }
    Ok(())
}
