//! A hosted cluster whose AWS credentials no longer work cannot delete anything with them.

use super::{OPERATOR_SOURCE, hosted_cluster_in};
use crate::cluster::Reader;
use crate::diagnosis::{Cause, Cost, Rule, Step, symptoms};

pub static RULE: Rule = Rule {
    id: "aws/invalid-credentials",
    title: "The hosted cluster's AWS credentials are invalid",
    explanation: "`ValidOIDCConfiguration` or `ValidAWSIdentityProvider` is False on the HostedCluster, so \
        its machines and endpoints cannot be deleted. Unknown is not invalid.",
    remedies: &[
        (Cost::Manual, "Restore the OIDC provider, its documents and the IAM roles."),
        (Cost::Orphan, "Remove the one finalizer that needs those credentials."),
    ],
    reference: OPERATOR_SOURCE,
};

/// The cause, with `release` as its remedy, if the HostedCluster says so.
pub fn invalid(read: &Reader, namespace: &str, release: Step) -> Option<Cause> {
    let hosted = read.aside(|| hosted_cluster_in(read, namespace)).ok().flatten()?;
    let signs = ["ValidOIDCConfiguration", "ValidAWSIdentityProvider"]
        .iter()
        .filter_map(|name| hosted.condition(name));
    let signs: Vec<_> = signs
        .filter(|sign| sign.is_false())
        .map(|sign| symptoms::describe(&hosted, &sign))
        .collect();
    let summary =
        "Removes only the finalizer that needs those credentials. What it guards stays in AWS.";
    let cause =
        || Cause::new(&RULE, RULE.title).facts(&signs).hopeless().repair(RULE.remedies[0].1);
    (!signs.is_empty()).then(|| cause().remedy(Cost::Orphan, summary, vec![release]))
}
