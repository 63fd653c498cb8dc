//! An add-on's pre-delete hooks, and its works on a hosting cluster.

use super::{ADD_ON, WORK, reach, work};
use crate::diagnosis::{Cause, Hold, Leftover, Origin, Rule, RuleContext, Step};
use crate::model::{Filter, Obj};
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase, evidence};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&ADD_ON]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "ocm/pre-delete-hook",
    title: "The add-on's pre-delete hook has not succeeded",
    explanation: "The hook is a Job or Pod that runs on the spoke, or on the hosting cluster, with no timeout. \
        Deleting its ManifestWork does not help, since that comes back.",
    fixes: &["See on that cluster why the hook fails."],
    remedies: &[],
    reference: "https://github.com/open-cluster-management-io/addon-framework/tree/main/pkg/addonmanager/controllers/agentdeploy",
};

/// The second is deprecated.
const PREFIXES: [&str; 2] =
    ["addon.open-cluster-management.io/", "cluster.open-cluster-management.io/"];
const NAME_LABEL: &str = "open-cluster-management.io/addon-name";
const NAMESPACE_LABEL: &str = "open-cluster-management.io/addon-namespace";

fn run(cx: &mut RuleContext) -> Read<()> {
    let add_on = cx.object;
    let holds = cx.unclaimed();
    let named = |name: &'static str| {
        holds
            .iter()
            .filter(move |hold| PREFIXES.iter().any(|it| hold.key().strip_prefix(it) == Some(name)))
    };
    for hold in named("addon-pre-delete") {
        hook(cx, hold, add_on.namespace())?;
    }
    for hold in named("hosting-addon-pre-delete") {
        // Only its works show which cluster hosts it.
        if let Some(work) = hosted_works(cx)?.first() {
            hook(cx, hold, work.namespace())?;
        }
    }
    for hold in named("hosting-manifests-cleanup") {
        let mut works = hosted_works(cx)?;
        // The others are deleted only once the hooks are over.
        works.retain(|work| work.is_deleting());
        if !works.is_empty() && cx.claim(hold) {
            cx.waits_for(&work::tally(&works), works);
        }
    }
    Ok(())
}

fn hosted_works(cx: &RuleContext) -> Read<Vec<Obj>> {
    let add_on = cx.object;
    let its_own =
        WORK.everywhere().filtered(Filter::Label(NAMESPACE_LABEL, add_on.namespace().to_owned()));
    cx.read.list_complete(&its_own, |work| {
        work.label(NAME_LABEL) == Some(add_on.name()) && work.namespace() != add_on.namespace()
    })
}

fn hook(cx: &mut RuleContext, hold: &Hold, cluster: &str) -> Read<()> {
    let add_on = cx.object;
    cx.claim(hold);
    let leftover = Leftover::new(
        "add-on",
        format!("{} on {cluster}", add_on.name()),
        "Its pre-delete hook never ran.",
    );
    cx.leaves_if_forced(hold, [leftover.clone()]);
    let reach = reach::of(cx.read, cluster)?;
    let cause = if let Some(lost) = reach.lost {
        let release = Step::release(add_on, hold.clone()).leaving([leftover]);
        reach.cause(cluster).offer(
            &reach::RELEASE,
            Ok(lost),
            "Releases its add-ons without their pre-delete hooks.",
            vec![release],
        )
    } else {
        let cause =
            Cause::new(&RULE).origin(Origin::Name(cluster.to_owned())).facts(&reach.evidence);
        cause
            .forceable_if(reach.is_in_doubt)
            .fix(format!("See on {cluster} why the hook's Job or Pod does not succeed."))
    };
    let cause = cause
        .facts(evidence::condition(add_on, "HookManifestCompleted"))
        .fact(evidence::field_manager(add_on, hold));
    cx.report(cause.held_by(hold.clone()));
    Ok(())
}
