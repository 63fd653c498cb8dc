//! An add-on's pre-delete hooks, and its works on a hosting cluster.

use super::{ADD_ON, WORK, reach, work};
use crate::cluster::{Filter, Obj, Read};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, Step, symptoms};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "ocm/pre-delete-hook",
    title: "The add-on's pre-delete hook has not succeeded",
    explanation: "The hook is a Job or Pod that runs on the spoke, or on the hosting cluster, with no timeout. \
        Deleting its ManifestWork does not help, since that comes back.",
    remedies: &[(Cost::Manual, "See on that cluster why the hook fails.")],
    reference: "https://github.com/open-cluster-management-io/addon-framework/tree/main/pkg/addonmanager/controllers/agentdeploy",
};

/// The second is deprecated.
const PREFIXES: [&str; 2] =
    ["addon.open-cluster-management.io/", "cluster.open-cluster-management.io/"];
const NAME_LABEL: &str = "open-cluster-management.io/addon-name";
const NAMESPACE_LABEL: &str = "open-cluster-management.io/addon-namespace";

fn run(exam: &mut Exam) -> Read<()> {
    let add_on = exam.object;
    let holds = if add_on.is(&ADD_ON) { exam.unclaimed() } else { Vec::new() };
    let named = |name: &'static str| {
        holds
            .iter()
            .filter(move |hold| PREFIXES.iter().any(|it| hold.key().strip_prefix(it) == Some(name)))
    };
    for hold in named("addon-pre-delete") {
        hook(exam, hold, add_on.namespace())?;
    }
    for hold in named("hosting-addon-pre-delete") {
        // Only its works show which cluster hosts it.
        if let Some(work) = hosted_works(exam)?.first() {
            hook(exam, hold, work.namespace())?;
        }
    }
    for hold in named("hosting-manifests-cleanup") {
        let mut works = hosted_works(exam)?;
        // The others are deleted only once the hooks are over.
        works.retain(|work| work.is_deleting());
        if !works.is_empty() && exam.claim(hold) {
            exam.waits_for(&work::tally(&works), works);
        }
    }
    Ok(())
}

fn hosted_works(exam: &Exam) -> Read<Vec<Obj>> {
    let add_on = exam.object;
    let its_own =
        WORK.everywhere().filtered(Filter::Label(NAMESPACE_LABEL, add_on.namespace().to_owned()));
    exam.read.select(&its_own, |work| {
        work.label(NAME_LABEL) == Some(add_on.name()) && work.namespace() != add_on.namespace()
    })
}

fn hook(exam: &mut Exam, hold: &Hold, cluster: &str) -> Read<()> {
    let add_on = exam.object;
    exam.claim(hold);
    let leftover = Leftover::new(
        "add-on",
        format!("{} on {cluster}", add_on.name()),
        "Its pre-delete hook never ran.",
    );
    exam.at_stake(hold, [leftover.clone()]);
    let reach = reach::of(exam.read, cluster)?;
    let cause = if reach.is_lost {
        let release = Step::release(add_on, hold.clone()).leaving([leftover]);
        reach.cause(cluster).remedy(
            Cost::Orphan,
            "Releases its add-ons without their pre-delete hooks.",
            vec![release],
        )
    } else {
        let cause = Cause::new(&RULE, RULE.title).origin(cluster).facts(&reach.evidence);
        cause.repair(format!("See on {cluster} why the hook's Job or Pod does not succeed."))
    };
    let cause = cause
        .facts(symptoms::condition(add_on, "HookManifestCompleted"))
        .fact(symptoms::provenance(add_on, hold));
    exam.report(cause.held_by(hold.clone()));
    Ok(())
}
