//! ManifestWorks: the three sorts, and the agent's finalizer on each.

use serde::Deserialize;

use super::{
    ADD_ON, DRAIN_PROPOSAL, MANAGED_CLUSTER, REGISTRATION, ROLE_BINDING, WORK, WORK_SOURCE, agent,
    applied_work, reach, requests,
};
use crate::diagnosis::{Cause, Hold, Leftover, Origin, Rule, RuleContext, Step};
use crate::evidence;
use crate::model::{Kind, Obj, Object, ObjectId};
use crate::read::{Read, Reader};
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&WORK, &ROLE_BINDING]),
    phase: Phase::Specific,
    rules: &[&reach::UNREACHABLE, &ON_THE_SPOKE, &MANUAL, &agent::RULE],
    run,
};

static ON_THE_SPOKE: Rule = Rule {
    id: "ocm/work-deleting",
    title: "The spoke's agent has not finished deleting what the work applied",
    explanation: "Once the agent has acknowledged the deletion, something on the spoke holds one of the \
        resources. Until then the agent may be away, which takes the hub five minutes to notice.",
    fixes: &["Add `--remote`, to see what holds them on the spoke."],
    remedies: &[],
    reference: WORK_SOURCE,
};

static MANUAL: Rule = Rule {
    id: "ocm/manual-works",
    title: "Nothing will delete these for you",
    explanation: "A ManifestWork that belongs to no add-on and no Placement blocks a spoke's removal on \
        purpose, and no taint withdraws it. With the hub's `ResourceCleanup` gate off, every work does.",
    fixes: &["Delete each one, which removes its workloads from the spoke."],
    remedies: &[],
    reference: DRAIN_PROPOSAL,
};

const REPLICA_SET_LABEL: &str = "work.open-cluster-management.io/manifestworkreplicaset";
const PLACEMENT_LABEL: &str = "work.open-cluster-management.io/placementname";

#[derive(PartialEq)]
pub enum WorkOrigin<'a> {
    AddOn,
    /// By a ManifestWorkReplicaSet, through this Placement.
    Placed {
        namespace: &'a str,
        set: &'a str,
        placement: &'a str,
    },
    Manual,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    resource_meta: Applied,
    conditions: Vec<Availability>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Availability {
    #[serde(rename = "type")]
    name: String,
    status: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Applied {
    group: String,
    kind: String,
    namespace: String,
    name: String,
}

/// An owner is fleetconfig's only test for an add-on's work.
pub fn origin(work: &Object) -> WorkOrigin<'_> {
    if work.meta.owner_references.iter().any(|owner| owner.kind == ADD_ON.name) {
        return WorkOrigin::AddOn;
    }
    match work.label(REPLICA_SET_LABEL).and_then(|set| set.split_once('.')) {
        Some((namespace, set)) => WorkOrigin::Placed {
            namespace,
            set,
            placement: work.label(PLACEMENT_LABEL).unwrap_or_default(),
        },
        None => WorkOrigin::Manual,
    }
}

/// "3 ManifestWorks (1 add-on, 2 manual)".
pub fn tally(works: &[Obj]) -> String {
    let number =
        |keep: fn(&WorkOrigin) -> bool| works.iter().filter(|work| keep(&origin(work))).count();
    let origins = [
        (number(|it| *it == WorkOrigin::AddOn), "add-on"),
        (number(|it| matches!(it, WorkOrigin::Placed { .. })), "placed"),
        (number(|it| *it == WorkOrigin::Manual), "manual"),
    ];
    let parts: Vec<_> = origins
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, origin)| format!("{number} {origin}"))
        .collect();
    format!("{} ({})", text::count(works.len(), "ManifestWork"), parts.join(", "))
}

/// For a work or an add-on that only a person should delete.
pub fn manual_work(object: &Object) -> Cause {
    Cause::variant(
        &MANUAL,
        &object.id.kind,
        format!("Nothing will delete these {} for you", text::plural(&object.id.kind.name)),
    )
    .waiting_for("someone to delete its workloads")
    .fact(format!("{} is not deleting", object.id))
    .with_related([object.id.clone()])
    .permanent()
    .fix_with(MANUAL.fix(), object.id.kubectl("delete"))
    .destroying("its workloads on the managed cluster")
}

/// What the agent last reported to be on the spoke. `None` if it never reported.
/// From the status alone: the spec embeds whole manifests.
pub fn resources(read: &Reader, work: &Object) -> Read<Option<Vec<ObjectId>>> {
    let manifests: Vec<Manifest> = read.view(work, "/status/resourceStatus/manifests")?;
    let is_left = |it: &&Manifest| {
        !it.conditions.iter().any(|it| it.name == "Available" && it.status == "False")
    };
    let id = |Applied { group, kind, namespace, name }: &Applied| {
        Kind::new(group, kind).id(namespace, name)
    };
    Ok((!manifests.is_empty())
        .then(|| manifests.iter().filter(is_left).map(|it| id(&it.resource_meta)).collect()))
}

/// `hazard` says what may yet delete them.
pub fn applied(read: &Reader, work: &Object, hazard: &str) -> Read<Vec<Leftover>> {
    let note = match work.field("/spec/deleteOption/propagationPolicy") {
        Some(policy) if policy == "Orphan" => {
            "It stays on the spoke, as the work's deleteOption asks.".to_owned()
        }
        _ => format!("It stays on the spoke. {hazard}"),
    };
    let ids = resources(read, work)?
        .map_or(vec![format!("whatever {} applied", work.name())], |left| {
            left.iter().map(ToString::to_string).collect()
        });
    Ok(ids
        .iter()
        .map(|id| Leftover::new("applied resource", format!("{id} on {}", work.namespace()), &note))
        .collect())
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let Some(hold) = cx.claim_finalizer(super::WORK_FINALIZER) else { return Ok(()) };
    if object.is(&ROLE_BINDING) {
        return access(cx, hold);
    }

    let reach = reach::of(read, object.namespace())?;
    let leftovers = applied(read, object, reach.hazard)?;
    cx.leaves_if_forced(&hold, leftovers.clone());
    let summary = format!(
        "Releases its ManifestWorks. What they applied stays on the spoke. {}",
        reach.hazard
    );
    let release = Step::release(object, hold.clone()).leaving(leftovers);
    let cause = if let Some(lost) = reach.release(&summary, release) {
        lost
    } else if let Some(trouble) = reach.trouble.clone() {
        reach.in_doubt(trouble.details(&reach.evidence))
    } else {
        let cause =
            reach.pointing_there(on_the_spoke(read, object, &reach)?).facts(&reach.evidence);
        reach.in_doubt(follow(cx, cause).origin(Origin::Name(object.namespace().to_owned())))
    };
    cx.report(cause.detail(evidence::field_manager(object, &hold)).held_by(hold));
    Ok(())
}

/// The binding's finalizer has the same name, but is only a symptom: the hub keeps the agent's access until no work is left.
fn access(cx: &mut RuleContext, hold: Hold) -> Read<()> {
    let (read, cluster) = (cx.read, cx.object.namespace());
    let works = read.list_complete(&WORK.within(cluster), |_| true)?;
    let staying = Vec::from_iter(works.iter().filter(|work| !work.is_deleting()).cloned());
    cx.knows_all_waits();
    cx.waits_for(&tally(&works), works);
    if !staying.is_empty() && cx.object.is_deleting() {
        // The hub deletes a cluster's works only once its add-ons have gone.
        let add_ons = read.list(&ADD_ON.within(cluster), |add_on| add_on.is_deleting())?;
        cx.waits_for(&text::count(add_ons.len(), "add-on"), add_ons);
        let is_removed = |cluster: Obj| cluster.is_deleting();
        if !cx.is_explained() && !read.get(&MANAGED_CLUSTER.id("", cluster))?.is_none_or(is_removed)
        {
            let summary =
                "The hub keeps the agent's access for as long as the cluster has ManifestWorks";
            cx.report(
                Cause::variant(&MANUAL, "access", summary)
                    .fact(format!(
                        "ManagedCluster {cluster} is not deleting, and has {}",
                        tally(&staying)
                    ))
                    .fix("Leave it: it holds nothing up, and goes with the last work.")
                    .held_by(hold.clone()),
            );
        }
    }
    let controller = REGISTRATION.find(read, cx.object);
    OwnedFinalizer { hold, controller: &controller, leftovers: Vec::new() }.explain(cx);
    Ok(())
}

fn follow(cx: &mut RuleContext, cause: Cause) -> Cause {
    let (read, work) = (cx.read, cx.object);
    let spoke = read.remote_for(&MANAGED_CLUSTER.id("", work.namespace()));
    let Some(cluster) = spoke.filter(|_| work.is_deleting()) else { return cause };
    match read.on(cluster, |read| applied_work::of(read, cluster, |name| name == work.name())) {
        Ok(applied) if applied.is_empty() => {
            cause.fact_first(format!("No AppliedManifestWork for it is seen on {cluster}"))
        }
        Ok(applied) => {
            cx.continues_on(cluster, "its AppliedManifestWork", applied, "to be deleted");
            cause.leading_elsewhere()
        }
        Err(_) => cause,
    }
}

fn on_the_spoke(read: &Reader, work: &Object, reach: &reach::Reach) -> Read<Cause> {
    let cluster = work.namespace();
    if !requests::is_acknowledged(work) {
        let summary = "The spoke's work agent has not acknowledged the deletion";
        return Ok(
            Cause::variant(&ON_THE_SPOKE, "unseen", summary).fix(reach.fix_while_unanswered())
        );
    }
    let left = resources(read, work)?.unwrap_or_default();
    Ok(Cause::new(&ON_THE_SPOKE)
        .facts(left.iter().map(|id| format!("Still on {cluster}: {id}")))
        .facts(evidence::condition(work, "Deleting"))
        .fix(format!("See what holds them on {cluster}.")))
}
