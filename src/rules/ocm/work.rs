//! ManifestWorks: the three sorts, and the agent's finalizer on each.

use serde::Deserialize;

use super::{ADD_ON, DRAIN_PROPOSAL, REGISTRATION, WORK, WORK_SOURCE, reach};
use crate::diagnosis::{Cause, Leftover, Origin, Rule, RuleContext, Step};
use crate::model::{Kind, Obj, Object};
use crate::read::{Read, Reader};
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase, evidence, liveness};
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&WORK, &ROLE_BINDING]),
    phase: Phase::Specific,
    rules: &[&reach::UNREACHABLE, &ON_THE_SPOKE, &MANUAL],
    run,
};

static ON_THE_SPOKE: Rule = Rule {
    id: "ocm/work-deleting",
    title: "The spoke's agent has not finished deleting what the work applied",
    explanation: "With the condition `Deleting=True`, the agent has seen the deletion, and something on the \
        spoke holds one of the resources. Without it, the agent is away or too old to say.",
    fixes: &["Run `why` on the spoke, against its AppliedManifestWork or those resources."],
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

const FINALIZER: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
const REPLICA_SET_LABEL: &str = "work.open-cluster-management.io/manifestworkreplicaset";
const PLACEMENT_LABEL: &str = "work.open-cluster-management.io/placementname";
static ROLE_BINDING: Kind = Kind::of("rbac.authorization.k8s.io", "RoleBinding");

#[derive(PartialEq)]
pub enum WorkOrigin<'a> {
    AddOn,
    /// By a ManifestWorkReplicaSet, through this Placement.
    Placed {
        namespace: &'a str,
        placement: &'a str,
    },
    Manual,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    resource_meta: Applied,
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
        Some((namespace, _)) => WorkOrigin::Placed {
            namespace,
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
}

/// From the status alone: the spec embeds whole manifests.
pub fn applied(read: &Reader, work: &Object) -> Read<Vec<Leftover>> {
    let manifests: Vec<Manifest> = read.view(work, "/status/resourceStatus/manifests")?;
    let note = "It stays on the spoke, unless the agent comes back and removes it.";
    let mut ids: Vec<_> = (manifests.into_iter().map(|manifest| manifest.resource_meta))
        .map(|Applied { group, kind, namespace, name }| {
            Kind::new(&group, &kind).id(&namespace, &name).to_string()
        })
        .collect();
    if ids.is_empty() {
        ids.push(format!("whatever {} applied", work.name()));
    }
    Ok(ids
        .iter()
        .map(|id| Leftover::new("applied resource", format!("{id} on {}", work.namespace()), note))
        .collect())
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    // The same string, but only a symptom: the hub keeps the agent's access until no work is left.
    if object.is(&ROLE_BINDING) {
        let works = read.list_complete(&WORK.within(object.namespace()), |_| true)?;
        cx.waits_for(&tally(&works), works);
        OwnedFinalizer {
            hold,
            controller: &liveness::find(read, &REGISTRATION),
            leftovers: Vec::new(),
        }
        .explain(cx);
        return Ok(());
    }

    let leftovers = applied(read, object)?;
    cx.leaves_if_forced(&hold, leftovers.clone());
    let reach = reach::of(read, object.namespace())?;
    let cause = if let Some(lost) = reach.lost {
        let summary = "Releases its ManifestWorks. What they applied stays on the spoke; if the agent comes back, \
            it removes that after an hour by default.";
        reach.cause(object.namespace()).offer(
            &reach::RELEASE,
            Ok(lost),
            summary,
            vec![Step::release(object, hold.clone()).leaving(leftovers)],
        )
    } else {
        let cause = Cause::new(&ON_THE_SPOKE).facts(evidence::condition(object, "Deleting"));
        let cause = cause
            .facts(leftovers.iter().map(|it| format!("It applied {}", it.id)))
            .facts(&reach.evidence);
        cause
            .origin(Origin::Name(object.namespace().to_owned()))
            .documented_fix()
            .forceable_if(reach.is_in_doubt)
    };
    cx.report(cause.fact(evidence::field_manager(object, &hold)).held_by(hold));
    Ok(())
}
