//! A Spoke's deletion, in the controller's order.

use super::lost::Lost;
use super::reach;
use super::work::{self, WorkOrigin};
use super::{
    ADD_ON, FLEETCONFIG, HUB_CLEANUP, MANAGED_CLUSTER, PREFLIGHT, SPOKE, SPOKE_CLEANUP, WORK,
    drain, never_joined, placement,
};
use crate::diagnosis::{
    Cause, Cost, Edit, Hold, Leftover, Origin, Remedy, Rule, RuleContext, Step,
};
use crate::messages::Errors;
use crate::model::{Gap, Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&SPOKE]),
    phase: Phase::Specific,
    rules: &[
        &LOST,
        &drain::PLACED,
        &drain::TOLERATED,
        &never_joined::RULE,
        &never_joined::CLUSTER_MISSING,
    ],
    run,
};

static LOST: Rule = Rule {
    id: "ocm/spoke-lost",
    title: "An unreachable spoke can be neither drained nor unjoined",
    explanation: "With the `force-delete` annotation, fleetconfig deletes every ManifestWork of the cluster, \
        manual ones too, and skips the unjoin. It does not check that the spoke is unreachable, and an agent \
        that comes back and finds its Spoke gone deletes all the workloads. An older controller ignores it.",
    fixes: &["Reconnect the spoke."],
    remedies: &[&FORCE.doc],
    reference: "https://github.com/open-cluster-management-io/lab/pull/122",
};

static FORCE: Remedy<Lost> =
    Remedy::new(Cost::Disrupt, "Set the annotation, only while the spoke is unreachable.");

const FORCE_DELETE: &str = "fleetconfig.open-cluster-management.io/force-delete";
const NAME_LABEL: &str = "fleetconfig.open-cluster-management.io/spoke-name";
const NAMESPACE_LABEL: &str = "fleetconfig.open-cluster-management.io/spoke-namespace";
/// The add-on that does the unjoin, and so goes last.
const AGENT_ADD_ON: &str = "fleetconfig-controller-agent";

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, spoke) = (cx.read, cx.object);
    let held: Vec<_> = [PREFLIGHT, SPOKE_CLEANUP, HUB_CLEANUP]
        .into_iter()
        .filter(|name| cx.claim(&Hold::finalizer(name)))
        .collect();
    let Some(first) = held.first() else { return Ok(()) };
    cx.knows_all_waits();
    let note = "The klusterlet stays on the spoke. If its agent finds the Spoke gone, it deletes the workloads.";
    let leftover = Leftover::new("klusterlet", &spoke.id, note);
    held.iter().for_each(|name| cx.leaves_if_forced(&Hold::finalizer(name), [leftover.clone()]));
    match managed_cluster(read, spoke)? {
        Some(cluster) => {
            cx.waits_for("its ManagedCluster", [cluster.clone()]);
            // Someone may have deleted it by hand. Once it has gone, nothing shows any more that the spoke is lost.
            if !cluster.is_deleting() || spoke.has_finalizer(SPOKE_CLEANUP) {
                before_the_unjoin(cx, &cluster, &leftover)?;
            }
        }
        // The controller deletes the ManagedCluster itself, as its last step after the unjoin.
        None if held == [HUB_CLEANUP] && never_joined::has_joined(spoke) && !cx.is_overdue() => {}
        None => {
            never_joined::explain(cx);
            return Ok(());
        }
    }
    let controller = FLEETCONFIG.find(read, cx.object);
    OwnedFinalizer {
        hold: Hold::finalizer(first),
        controller: &controller,
        leftovers: vec![leftover],
    }
    .explain(cx);
    Ok(())
}

/// By label first: the names can differ, and a cluster of the Spoke's name may be another's.
fn managed_cluster(read: &Reader, spoke: &Object) -> Read<Option<Obj>> {
    let clusters = read.list(&MANAGED_CLUSTER.everywhere(), |_| true)?;
    let owner = |cluster: &Obj| {
        Some(SPOKE.id(
            cluster.label(NAMESPACE_LABEL).unwrap_or(spoke.namespace()),
            cluster.label(NAME_LABEL)?,
        ))
    };
    let labelled: Vec<_> =
        clusters.iter().filter(|cluster| owner(cluster).as_ref() == Some(&spoke.id)).collect();
    let reported: String = read.view(spoke, "/status/managedClusterName")?;
    let found = match labelled[..] {
        [] => (clusters.iter().find(|it| it.name() == reported)).or_else(|| {
            clusters.iter().find(|it| it.name() == spoke.name() && owner(it).is_none())
        }),
        [only] => Some(only),
        _ => {
            return Err(read.malformed(
                spoke,
                "several ManagedClusters are labelled for it, which fleetconfig refuses",
            ));
        }
    };
    if found.is_none() {
        let gap = Gap::not_in_dump(format!("the ManagedCluster of {}", spoke.id));
        read.rely_on_absence(gap.of_type(&MANAGED_CLUSTER))?;
    }
    Ok(found.cloned())
}

fn before_the_unjoin(cx: &mut RuleContext, cluster: &Obj, klusterlet: &Leftover) -> Read<()> {
    let (read, spoke) = (cx.read, cx.object);
    let [works, add_ons] =
        [&WORK, &ADD_ON].map(|kind| read.list(&kind.within(cluster.name()), |_| true));
    let reach = reach::of(read, cluster.name());
    let (works, add_ons, reach) = (works?, add_ons?, reach?);
    let leaving =
        |all: &[Obj]| all.iter().filter(|it| it.is_deleting()).cloned().collect::<Vec<_>>();
    cx.waits_for(&text::count(leaving(&add_ons).len(), "add-on"), leaving(&add_ons));
    cx.waits_for(&work::tally(&leaving(&works)), leaving(&works));

    let workloads: Vec<_> = works
        .iter()
        .filter(|it| !it.is_deleting() && work::origin(it) != WorkOrigin::AddOn)
        .collect();
    let staying = add_ons.iter().filter(|it| !it.is_deleting() && it.name() != AGENT_ADD_ON);
    let must_unjoin = spoke.has_finalizer(SPOKE_CLEANUP);
    if let Some(lost) = reach.lost.clone().filter(|_| must_unjoin || !workloads.is_empty()) {
        let applied: Read<Vec<_>> =
            works.iter().map(|it| work::applied(read, it, reach.hazard)).collect();
        let leftovers = applied?.concat().into_iter().chain([klusterlet.clone()]).collect();
        let cause = reach
            .with_agent(Cause::new(&LOST))
            .facts(&reach.evidence)
            .origin(Origin::Agent(cluster.name().to_owned()));
        // Until the agent has pivoted, the hub unjoins the spoke with its own kubeconfig, which may still work.
        let has_pivoted = spoke.condition("PivotComplete").is_some_and(|it| it.is_true());
        let errors = Errors::of(read, spoke, Some(&FLEETCONFIG.find(read, spoke)));
        let cause = match errors.failure() {
            Some(_) => errors.explain_without_fix(read, spoke, cause).permanent(),
            None if has_pivoted || !workloads.is_empty() => cause.permanent(),
            None => cause.retitled(
                "unjoining",
                "The spoke's agent does not answer, and the hub has yet to unjoin it",
            ),
        };
        let cause = cause.with_related([cluster.id.clone()]).documented_fix();
        // Deleted by hand, each can then be released at a lower cost.
        let manual = workloads
            .iter()
            .filter(|it| work::origin(it) == WorkOrigin::Manual && !cluster.is_deleting());
        let cause = manual.fold(cause, |cause, it| {
            cause
                .with_related([it.id.clone()])
                .fix_with(
                    "If it is gone for good, delete the ManifestWorks that were made by hand.",
                    it.id.kubectl_with("delete", &["--wait=false"]),
                )
                .destroying("its workloads, if the cluster comes back")
        });
        cx.report(force_delete(cause, lost, spoke, &works, leftovers));
        return Ok(());
    }
    if cluster.is_deleting() {
        return Ok(());
    }

    let mut placed = Vec::new();
    for object in workloads.iter().copied().chain(staying) {
        if let Some(placements) = placement::behind(read, object)? {
            placed.push((object.clone(), placements));
        // By the second taint, fleetconfig has disabled every add-on that is its own.
        } else if object.is(&WORK) || drain::has_taint(cluster, drain::TERMINATING) {
            cx.report(work::manual_work(object).fact(format!(
                "{} has {}",
                cluster.id,
                work::tally(&works)
            )));
        }
    }
    drain::explain(cx, cluster, &placed, &works)
}

fn force_delete(
    cause: Cause,
    lost: Lost,
    spoke: &Obj,
    works: &[Obj],
    leftovers: Vec<Leftover>,
) -> Cause {
    if spoke.annotation(FORCE_DELETE).is_some_and(text::is_true_in_go) {
        return cause.fact(format!(
            "{FORCE_DELETE} is set. If the Spoke stays, this controller is too old to know it"
        ));
    }
    let step = Step::change(
        spoke,
        "Set force-delete on",
        &[],
        vec![Edit::set(Edit::annotation(FORCE_DELETE), "true")],
    );
    let summary = "Has fleetconfig delete every ManifestWork, manual ones too, and skip the unjoin. If the agent comes \
        back, it finds its Spoke gone and deletes all of those workloads.";
    let at_risk =
        (!works.is_empty()).then(|| format!("force-delete would delete {}", work::tally(works)));
    cause.facts(at_risk).offer(&FORCE, Ok(lost), summary, vec![step.leaving(leftovers)])
}
