//! A Spoke's deletion, in the controller's order.

use super::work::{self, Sort};
use super::{
    ADD_ON, FLEETCONFIG, HUB_CLEANUP, MANAGED_CLUSTER, PREFLIGHT, SPOKE, SPOKE_CLEANUP, WORK,
    drain, never_joined, placement, reach,
};
use crate::cluster::{Gap, Obj, Object, Read, Reader};
use crate::diagnosis::{Cause, Cost, Edit, Exam, Hold, Leftover, Rule, Step, liveness};
use crate::rules::Check;
use crate::rules::controller::Guard;
use crate::text;

pub static CHECK: Check = Check {
    rules: &[
        &LOST,
        &drain::PLACED,
        &drain::TOLERATED,
        &never_joined::NEVER_JOINED,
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
    remedies: &[
        (Cost::Manual, "Reconnect the spoke."),
        (Cost::Disrupt, "Set the annotation, only while the spoke is unreachable."),
    ],
    reference: "https://github.com/open-cluster-management-io/lab/pull/122",
};

const FORCE_DELETE: &str = "fleetconfig.open-cluster-management.io/force-delete";
const NAME_LABEL: &str = "fleetconfig.open-cluster-management.io/spoke-name";
const NAMESPACE_LABEL: &str = "fleetconfig.open-cluster-management.io/spoke-namespace";
/// The add-on that does the unjoin, and so goes last.
const AGENT_ADD_ON: &str = "fleetconfig-controller-agent";

fn run(exam: &mut Exam) -> Read<()> {
    let (read, spoke) = (exam.read, exam.object);
    let held: Vec<_> = [PREFLIGHT, SPOKE_CLEANUP, HUB_CLEANUP]
        .into_iter()
        .filter(|name| exam.claim_on(&SPOKE, name))
        .collect();
    let Some(first) = held.first() else { return Ok(()) };
    let note = "The klusterlet stays on the spoke. If its agent finds the Spoke gone, it deletes the workloads.";
    let leftover = Leftover::new("klusterlet", &spoke.id, note);
    held.iter().for_each(|name| exam.at_stake(&Hold::finalizer(name), [leftover.clone()]));
    let Some(cluster) = managed_cluster(read, spoke)? else {
        never_joined::explain(exam);
        return Ok(());
    };
    exam.waits_for("its ManagedCluster", [cluster.clone()]);
    if !cluster.is_deleting() {
        before_the_unjoin(exam, &cluster, &leftover)?;
    }
    let controller = liveness::find(read, &FLEETCONFIG);
    Guard { hold: Hold::finalizer(first), controller: &controller, leftovers: vec![leftover] }
        .explain(exam);
    Ok(())
}

/// By label first: the names can differ, and a cluster of the Spoke's name may be another's.
fn managed_cluster(read: &Reader, spoke: &Object) -> Read<Option<Obj>> {
    let clusters = read.seen(&MANAGED_CLUSTER.everywhere(), |_| true)?;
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
    if found.is_none() && read.is_dump() {
        return Err(read.miss(Gap::not_in_dump(format!("the ManagedCluster of {}", spoke.id))));
    }
    Ok(found.cloned())
}

fn before_the_unjoin(exam: &mut Exam, cluster: &Obj, klusterlet: &Leftover) -> Read<()> {
    let (read, spoke) = (exam.read, exam.object);
    let [works, add_ons] =
        [&WORK, &ADD_ON].map(|kind| read.seen(&kind.within(cluster.name()), |_| true));
    let reach = reach::of(read, cluster.name());
    let (works, add_ons, reach) = (works?, add_ons?, reach?);
    let leaving =
        |all: &[Obj]| all.iter().filter(|it| it.is_deleting()).cloned().collect::<Vec<_>>();
    exam.waits_for(&text::count(leaving(&add_ons).len(), "add-on"), leaving(&add_ons));
    exam.waits_for(&work::tally(&leaving(&works)), leaving(&works));

    let workloads: Vec<_> =
        works.iter().filter(|it| !it.is_deleting() && work::sort(it) != Sort::AddOn).collect();
    let staying = add_ons.iter().filter(|it| !it.is_deleting() && it.name() != AGENT_ADD_ON);
    let agent_must_unjoin = spoke.has_finalizer(SPOKE_CLEANUP)
        && spoke.condition("PivotComplete").is_some_and(|it| it.is_true());
    if reach.is_lost && (agent_must_unjoin || !workloads.is_empty()) {
        let applied: Read<Vec<_>> = works.iter().map(|it| work::applied(read, it)).collect();
        let leftovers = applied?.concat().into_iter().chain([klusterlet.clone()]).collect();
        let cause = Cause::new(&LOST, LOST.title)
            .facts(&reach.evidence)
            .origin(format!("agent of {}", cluster.name()));
        let cause = cause.blaming([cluster.id.clone()]).hopeless().repair(LOST.remedies[0].1);
        // Deleted by hand, each can then be released at a lower cost.
        let manual = workloads.iter().filter(|it| work::sort(it) == Sort::Manual);
        let cause = manual.fold(cause, |cause, it| {
            cause.blaming([it.id.clone()]).repair_with(
                "Or delete its manual works yourself.",
                it.id.kubectl_with("delete", &["--wait=false"]),
            )
        });
        exam.report(force_delete(cause, spoke, &works, leftovers));
        return Ok(());
    }

    let mut placed = Vec::new();
    for object in workloads.iter().copied().chain(staying) {
        let placements = placement::behind(read, object)?;
        if !placements.is_empty() {
            placed.push((object.clone(), placements));
        // By the second taint, fleetconfig has disabled every add-on that is its own.
        } else if object.is(&WORK) || drain::has_taint(cluster, drain::TERMINATING) {
            exam.report(work::left_to_a_person(object).fact(format!(
                "{} has {}",
                cluster.id,
                work::tally(&works)
            )));
        }
    }
    drain::explain(exam, cluster, &placed, &works)
}

fn force_delete(cause: Cause, spoke: &Obj, works: &[Obj], leftovers: Vec<Leftover>) -> Cause {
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
    let doomed =
        (!works.is_empty()).then(|| format!("force-delete would delete {}", work::tally(works)));
    cause.facts(doomed).remedy(Cost::Disrupt, summary, vec![step.leaving(leftovers)])
}
