//! A hosted cluster whose AWS credentials no longer work cannot delete anything with them.

use crate::controller::Controller;
use crate::diagnosis::{Cause, Cost, Remedy, Rule, Step};
use crate::messages::{Failing, Message, Timeline};
use crate::read::Reader;
use crate::rules::hosting::{self, OPERATOR_SOURCE};

pub static RULE: Rule = Rule {
    id: "aws/invalid-credentials",
    title: "The hosted cluster's AWS credentials are invalid",
    explanation: "`ValidOIDCConfiguration` or `ValidAWSIdentityProvider` is False on the HostedCluster, so \
        its machines and endpoints cannot be deleted. Unknown is not invalid.",
    fixes: &["Restore the OIDC provider, its documents and the IAM roles."],
    remedies: &[&REMOVE.doc],
    reference: OPERATOR_SOURCE,
};

static REMOVE: Remedy<Failing> =
    Remedy::new(Cost::Orphan, "Remove the one finalizer that needs those credentials.");

/// The cause, with `release` as its remedy, if the HostedCluster says so.
pub fn invalid(read: &Reader, controller: &Controller, release: Step) -> Option<Cause> {
    read.optional(|read| reported(read, controller, release))
}

fn reported(read: &Reader, controller: &Controller, release: Step) -> Option<Cause> {
    let object = &release.object;
    let is_hosted =
        object.id.kind.group == hosting::GROUP || hosting::is_hosted(read, object).ok()?;
    let hosted =
        is_hosted.then(|| hosting::hosted_cluster_in(read, object.namespace()))?.ok()??;
    let signs = ["ValidOIDCConfiguration", "ValidAWSIdentityProvider"]
        .iter()
        .filter_map(|name| hosted.condition(name));
    // The operator keeps testing the credentials during a deletion.
    let signs = signs
        .filter(|sign| sign.is_false())
        .map(|sign| Message::of_condition(&hosted, &sign).ongoing().documented());
    // An outage of AWS's sign-in sets them too, and the controller's log would show that.
    let failure =
        Timeline::new(read, object, signs.collect()).with_words_of(controller).judge().failure()?;
    let summary =
        "Removes only the finalizer that needs those credentials. What it guards stays in AWS.";
    let cause = Cause::new(&RULE).facts(failure.lines()).permanent().documented_fix();
    Some(cause.offer(&REMOVE, failure.proof(controller), summary, vec![release]))
}
