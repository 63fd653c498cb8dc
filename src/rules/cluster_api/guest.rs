//! What a Machine waits for in its workload cluster.

use k8s_openapi::api::policy::v1::PodDisruptionBudgetStatus;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::cluster_id;
use super::drain_rules::{self, Behavior, DrainRules};
use crate::controller::pods;
use crate::diagnosis::{Advice, Cause, Further, RuleContext};
use crate::model::{Filter, Kind, Obj, Object, kinds};
use crate::read::{By, Read, Reader};
use crate::text;

static BUDGET: Kind = Kind::of("policy", "PodDisruptionBudget");

/// Does `work` with the name of the Machine's cluster, or says how to give access to it.
fn with_access(
    cx: &mut RuleContext,
    cause: Cause,
    work: impl FnOnce(&mut RuleContext, &str, Cause) -> Read<Cause>,
) -> Cause {
    let Some(cluster) = cluster_id(cx.object) else { return cause };
    match cx.read.remote_for(&cluster) {
        Some(name) => work(cx, name, cause.clone()).unwrap_or(cause),
        None => cause.seen_better_with(Further::Cluster(cluster.name)),
    }
}

struct Refusal {
    pod: Obj,
    budget: Obj,
    /// Several budgets select the Pod.
    is_disputed: bool,
    reason: String,
}

/// The eviction API asks no budget about a Pod that has not started, or has ended.
fn refusal(read: &Reader, pod: &Obj) -> Read<Option<Refusal>> {
    if pod
        .field("/status/phase")
        .is_some_and(|it| it == "Pending" || it == "Succeeded" || it == "Failed")
    {
        return Ok(None);
    }
    let selects = |budget: &Obj| {
        let selector =
            read.view::<Option<LabelSelector>>(budget, "/spec/selector").unwrap_or_default();
        selector.is_some_and(|it| pod.is_selected_by(&it))
    };
    let mut budgets = read.list_complete(&BUDGET.within(pod.namespace()), |_| true)?;
    budgets.retain(selects);
    let Some(budget) = budgets.first().cloned() else { return Ok(None) };
    let status: PodDisruptionBudgetStatus = read.status(&budget)?;
    let reason = match budgets.len() {
        1 if allows_eviction(pod, &budget, &status) => return Ok(None),
        1 => format!(
            "its budget needs {} healthy, and has {}",
            status.desired_healthy, status.current_healthy
        ),
        _ => {
            let names: Vec<_> = budgets.iter().map(|it| it.name()).collect();
            format!(
                "the eviction API refuses a Pod with several budgets ({})",
                text::some_of(&names, 4)
            )
        }
    };
    Ok(Some(Refusal { pod: pod.clone(), budget, is_disputed: budgets.len() > 1, reason }))
}

/// A Pod that is not ready uses up none of its budget, so it may go while the budget is met.
fn allows_eviction(pod: &Object, budget: &Object, status: &PodDisruptionBudgetStatus) -> bool {
    let is_met = status.desired_healthy > 0 && status.current_healthy >= status.desired_healthy;
    let policy = budget.field("/spec/unhealthyPodEvictionPolicy");
    status.disruptions_allowed > 0
        || !pods::is_ready(pod) && (is_met || policy.is_some_and(|it| it == "AlwaysAllow"))
}

/// `report` is the Machine's condition, and `blames_a_budget` is what that says.
pub fn drain(
    cx: &mut RuleContext,
    node: &str,
    report: &str,
    blames_a_budget: bool,
    cause: Cause,
) -> Cause {
    with_access(cx, cause, |cx, cluster, cause| {
        let rules = DrainRules::of(cx.read, cx.object);
        // Without the rules, only the controller's own report shows that a Pod holds the drain.
        let as_reported = |pod: &Object| {
            let mut words = report.split([' ', ',', ':', '\n']);
            let is_named = words.any(|word| word == pod.id.short());
            match (is_named, blames_a_budget) {
                (false, _) => Behavior::Skip,
                (true, false) => Behavior::WaitCompleted,
                (true, true) => drain_rules::labelled(pod).unwrap_or(Behavior::Drain),
            }
        };
        let (pods, refusals) = cx.read.on(cluster, |read| {
            let on_it =
                kinds::POD.everywhere().filtered(Filter::Field("spec.nodeName", node.to_owned()));
            let (mut pods, mut refusals) = (Vec::new(), Vec::new());
            for pod in read.list_complete(&on_it, |_| true)? {
                let behavior = match &rules {
                    Ok(rules) => rules.behavior(read, &pod)?,
                    Err(_) => as_reported(&pod),
                };
                if behavior == Behavior::Drain && !pod.is_deleting() {
                    refusals.push(refusal(read, &pod));
                }
                pods.extend((behavior != Behavior::Skip).then_some(pod));
            }
            let refusals: Vec<_> =
                refusals.into_iter().collect::<Read<Vec<_>>>()?.into_iter().flatten().collect();
            Ok((pods, refusals))
        })?;
        if rules.is_err() && pods.is_empty() {
            return Ok(cause);
        }
        cx.continues_on(cluster, &text::count(pods.len(), "Pod"), pods.clone(), "its eviction");
        let Some(Refusal { budget, is_disputed, .. }) = refusals.first() else {
            let sign = match pods.is_empty() {
                true => format!("no Pod is left to evict on {cluster}"),
                false => format!("no disruption budget on {cluster} refuses an eviction now"),
            };
            let is_stale = blames_a_budget || pods.iter().all(|it| it.is_deleting());
            let cause = match is_stale {
                true => cause
                    .contradicted(sign)
                    .without_advice()
                    .fix("Wait: the controller tries again."),
                false => cause,
            };
            return Ok(cause.leading_elsewhere());
        };
        let there = budget.id.on(cluster);
        let (summary, advice) = match is_disputed {
            true => (
                format!(
                    "A Pod on {cluster} has several disruption budgets, so it cannot be evicted"
                ),
                "Delete all but one of them, or narrow their selectors.",
            ),
            false => (
                format!("{there} allows no eviction"),
                "Make the budget's other Pods healthy, add a replica, or relax the budget.",
            ),
        };
        let mut cause = cause
            .retitled(&there, summary)
            .facts(refusals.iter().map(|it| format!("{}: {}", it.pod.id, it.reason)))
            .with_related(refusals.iter().map(|it| it.budget.id.on(cluster)))
            .without_advice()
            .advise(Advice::new(advice, Some(budget.id.kubectl("describe"))).on(cluster));
        cause.error = None;
        Ok(cause)
    })
}

pub fn volumes(cx: &mut RuleContext, node: &str, cause: Cause) -> Cause {
    with_access(cx, cause, |cx, cluster, cause| {
        let is_on_it = |it: &Object| it.field("/spec/nodeName").is_some_and(|name| name == node);
        let attachments = cx.read.on(cluster, |read| {
            let ties = [(By::Field("/spec/nodeName"), node)];
            read.list_tied_complete(&kinds::VOLUME_ATTACHMENT.everywhere(), &ties, is_on_it)
        })?;
        let not_deleting = attachments.iter().filter(|it| !it.is_deleting()).map(|it| {
            let volume = it.field("/spec/source/persistentVolumeName").and_then(|name| name.as_str());
            format!("Nothing has asked to detach {} on {cluster}, so the Node may still have it mounted", volume.unwrap_or(it.name()))
        });
        let none = attachments
            .is_empty()
            .then(|| format!("No VolumeAttachment on {cluster} names the Node"));
        let facts: Vec<_> = not_deleting.chain(none).collect();
        cx.continues_on(
            cluster,
            &text::count(attachments.len(), "VolumeAttachment"),
            attachments,
            "its unmount",
        );
        Ok(if facts.is_empty() { cause.leading_elsewhere() } else { cause.facts(facts) })
    })
}

pub fn node(cx: &mut RuleContext, node: &str, cause: Cause) -> Cause {
    with_access(cx, cause, |cx, cluster, cause| {
        let found = cx.read.on(cluster, |read| read.get(&kinds::NODE.id("", node)))?;
        cx.continues_on(cluster, "its Node", Vec::from_iter(found), "to be deleted");
        // The controller may be on another network, so this says little about it.
        Ok(cause.fact(format!("You can reach {cluster}, though the controller may not")))
    })
}
