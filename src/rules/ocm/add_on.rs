//! An add-on's pre-delete hooks, and its works on a hosting cluster.

use super::{ADD_ON, ADD_ON_MANAGER, WORK, hook_job, reach, work};
use crate::controller::Controller;
use crate::diagnosis::{Cause, Hold, Leftover, Origin, Rule, RuleContext, Step};
use crate::evidence;
use crate::model::{Filter, Obj, ObjectId};
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase, controller};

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
        let is_behind_a_hook =
            named("hosting-addon-pre-delete").chain(named("addon-pre-delete")).next().is_some();
        if (is_behind_a_hook && cx.has_cause() || !works.is_empty()) && cx.claim(hold) {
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

/// The Jobs and Pods of the hook, once its work exists. There are none until the agent has applied it.
fn shipped(cx: &RuleContext, cluster: &str) -> Read<Option<Vec<ObjectId>>> {
    let (read, add_on) = (cx.read, cx.object);
    let name = format!("addon-{}-pre-delete", add_on.name());
    let name = if cluster == add_on.namespace() {
        name
    } else {
        format!("{name}-hosting-{}", add_on.namespace())
    };
    let work = read.list(&WORK.within(cluster), |it| it.name() == name)?.pop();
    work.map(|work| Ok(work::resources(read, &work)?.unwrap_or_default())).transpose()
}

/// The hub's own manager runs the add-ons that come from a template. Any other brings its own.
fn manager(cx: &RuleContext, hold: &Hold) -> Controller {
    let references = cx.object.field("/status/configReferences").and_then(|it| it.as_array());
    if references.into_iter().flatten().any(|it| it["resource"] == "addontemplates") {
        return ADD_ON_MANAGER.find(cx.read, cx.object);
    }
    Controller::not_known(
        "the add-on's own manager",
        vec![
            "It is no template add-on, so it brings its own manager".to_owned(),
            evidence::field_manager(cx.object, hold),
        ],
    )
}

fn hook(cx: &mut RuleContext, hold: &Hold, cluster: &str) -> Read<()> {
    let add_on = cx.object;
    cx.claim(hold);
    let (reach, shipped) = (reach::of(cx.read, cluster), shipped(cx, cluster));
    let (reach, shipped) = (reach?, shipped?);
    let jobs: Vec<_> = shipped.iter().flatten().map(ToString::to_string).collect();
    let listed = jobs.join(", ");
    let note = match jobs.is_empty() {
        true => "Its pre-delete hook is not known to have run.".to_owned(),
        false => format!("Its pre-delete hook, {listed}, was started and has not succeeded."),
    };
    let leftover = Leftover::new("add-on", format!("{} on {cluster}", add_on.name()), &note);
    cx.leaves_if_forced(hold, [leftover.clone()]);
    let report = add_on.condition("HookManifestCompleted");
    let is_on_the_spoke = report.as_ref().map_or(shipped.is_some(), |it| !it.is_true());
    let release = Step::release(add_on, hold.clone()).leaving([leftover]);
    let summary = "Releases its add-ons without waiting for their pre-delete hooks.";
    let cause = if let Some(lost) = reach.release(summary, release) {
        lost
    } else {
        let manager = manager(cx, hold);
        let is_with_the_manager = add_on.is_deleting() && !is_on_the_spoke;
        // Its manager is often not known, which is no ground for alarm while the deletion is young.
        if is_with_the_manager && !manager.is_down() && !cx.is_overdue() {
            let summary = "The add-on's manager has not finished its pre-delete hook";
            cx.report(Cause::variant(&RULE, "managed", summary).fix("Wait.").held_by(hold.clone()));
            return Ok(());
        }
        if manager.is_down() || is_with_the_manager {
            let unsent = (add_on.is_deleting() && shipped.is_none() && report.is_none())
                .then_some("No pre-delete hook has been sent to the spoke");
            cx.report(controller::cause(cx, hold, &manager).facts(unsent));
            return Ok(());
        }
        // The agent reports a hook's Job or Pod once it has applied it.
        let (cause, fix) = match jobs.is_empty() {
            true => (
                Cause::variant(
                    &RULE,
                    "unstarted",
                    "The spoke's agent has not reported on the add-on's pre-delete hook",
                ),
                reach.fix_while_unanswered(),
            ),
            false if !cx.is_overdue() => {
                (Cause::new(&RULE), format!("Wait for it to finish on {cluster}."))
            }
            false => (
                Cause::new(&RULE),
                format!("On {cluster}, see whether {listed} still runs or has failed."),
            ),
        };
        let cause = cause
            .origin(Origin::Name(cluster.to_owned()))
            .facts(
                jobs.iter()
                    .map(|job| format!("The hook of {} is {job} on {cluster}", add_on.name())),
            )
            .facts(&reach.evidence)
            .force_warning("If the spoke is connected, that deletes the running hook.")
            .fix(fix);
        reach.in_doubt(match reach.trouble.clone() {
            Some(trouble) => trouble.details(&reach.evidence),
            None => hook_job::follow(
                cx,
                cluster,
                &shipped.unwrap_or_default(),
                reach.pointing_there(cause),
            ),
        })
    };
    let cause = cause
        .facts(report.map(|it| evidence::describe(add_on, &it)))
        .detail(evidence::field_manager(add_on, hold));
    cx.report(cause.held_by(hold.clone()));
    Ok(())
}
