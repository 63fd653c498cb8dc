//! Built-in finalizers that protect an object for as long as others use it.

use k8s_openapi::api::core::v1::{ObjectReference, PersistentVolumeClaimVolumeSource};
use serde::Deserialize;

use super::unreleased;
use crate::diagnosis::{Cause, Hold, Leftover, Outlook, Rule, RuleContext};
use crate::model::{Kind, Obj, Object, Opaque, kinds};
use crate::read::{By, Read, Reader, Unread};
use crate::rules::support::{Check, Kinds, Phase};
use crate::text;

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[
        &kinds::PVC,
        &kinds::PV,
        &ATTRIBUTES_CLASS,
        &kinds::RESOURCE_CLAIM,
        &SERVICE_CIDR,
    ]),
    phase: Phase::Specific,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "kubernetes/in-use",
    title: "It is still in use",
    explanation: "Kubernetes keeps a claim while a scheduled Pod names it, a volume while it is bound, \
        a VolumeAttributesClass while a claim names it, a ResourceClaim while it is reserved, and a \
        ServiceCIDR while a Service has an address in it. It lets go within a second of the last user.",
    fixes: &["Delete its users, or whatever keeps making them."],
    remedies: &[],
    reference: "https://kubernetes.io/docs/concepts/storage/persistent-volumes/",
};

static ATTRIBUTES_CLASS: Kind = Kind::of("storage.k8s.io", "VolumeAttributesClass");
static SERVICE_CIDR: Kind = Kind::of("networking.k8s.io", "ServiceCIDR");

struct Protection {
    kind: &'static Kind,
    finalizer: &'static str,
    users: fn(&Reader, &Obj) -> Read<Vec<Obj>>,
    if_forced: &'static str,
}

static PROTECTIONS: [Protection; 5] = [
    Protection {
        kind: &kinds::PVC,
        finalizer: "kubernetes.io/pvc-protection",
        users: pods_of_claim,
        if_forced: "The claim vanishes under its Pods, and its volume may be deleted.",
    },
    Protection {
        kind: &kinds::PV,
        finalizer: "kubernetes.io/pv-protection",
        users: claim_of_volume,
        if_forced: "Its claim loses its volume.",
    },
    Protection {
        kind: &ATTRIBUTES_CLASS,
        finalizer: "kubernetes.io/vac-protection",
        users: users_of_class,
        if_forced: "Claims name a class that does not exist.",
    },
    Protection {
        kind: &kinds::RESOURCE_CLAIM,
        finalizer: "resource.kubernetes.io/delete-protection",
        users: pods_of_resource_claim,
        if_forced: "Its devices may be handed out while they are in use.",
    },
    Protection {
        kind: &SERVICE_CIDR,
        finalizer: "networking.k8s.io/service-cidr-finalizer",
        users: services_in_range,
        if_forced: "Services keep addresses that no range covers.",
    },
];

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let Some(protection) = PROTECTIONS.iter().find(|it| object.is(it.kind)) else {
        return Ok(());
    };
    let Some(hold) = cx.claim_finalizer(protection.finalizer) else { return Ok(()) };
    cx.leaves_if_forced(&hold, [Leftover::new("users", &object.id, protection.if_forced)]);
    if !object.is_deleting() && (!cx.is_preflight() || cx.would_delete(object.namespace())) {
        return Ok(());
    }
    let users = (protection.users)(read, object);
    if users.as_ref().is_err_and(|unread| *unread != Unread::Pending)
        && let Some(cause) = still_bound(read, object, &hold)
    {
        cx.report(cause);
    }
    let users = users?;
    if users.is_empty() {
        unreleased::report(cx, hold);
        return Ok(());
    }
    let (leaving, staying): (Vec<_>, Vec<_>) =
        users.into_iter().partition(|user| user.is_deleting());
    if let Some(first) = leaving.first() {
        cx.waits_for(&text::count(leaving.len(), &first.id.kind.name), leaving.clone());
    }
    let staying: Vec<_> = staying.into_iter().filter(|it| !cx.would_take(&it.id)).collect();
    for user in staying {
        let outlook = read.unreported(|read| match read.is_terminating(user.namespace()) {
            true => Outlook::Undetermined,
            false => Outlook::Permanent,
        });
        let owner = user
            .meta
            .owner_references
            .first()
            .map(|it| format!(", and belongs to {} {}", it.kind, it.name));
        let has_ended = user
            .field_if_saved("/status/phase")
            .is_some_and(|it| it == "Succeeded" || it == "Failed");
        let state = if has_ended { "has ended, but still uses" } else { "uses" };
        let cause = Cause::variant(
            &RULE,
            format!("{} by {}", object.id.kind, user.id.kind),
            format!("A {} is in use by a {}", object.id.kind, user.id.kind),
        )
        .held_by(hold.clone())
        .waiting_for(format!("a {} that uses it", user.id.kind))
        .outlook(outlook)
        .with_related([user.id.clone()])
        .fact(format!(
            "{} {state} {}{}",
            user.id,
            object.name(),
            owner.unwrap_or_default()
        ));
        cx.report(match object.is(&ATTRIBUTES_CLASS) {
            // Nothing is wrong with an object that is in use, until somebody deletes it.
            _ if !object.is_deleting() => cause,
            // Its users hold data, and need not go.
            true => cause.fix_with("Give what uses it another class.", user.id.kubectl("edit")),
            false => cause
                .fix_with(
                    "Delete what uses it, or whatever would make that again.",
                    user.id.kubectl("delete"),
                )
                .destroying(user.is(&kinds::PVC).then_some("the claim")),
        });
    }
    Ok(())
}

/// Where its claim cannot be read, a volume's own phase still tells that the claim exists.
fn still_bound(read: &Reader, volume: &Obj, hold: &Hold) -> Option<Cause> {
    (volume.is(&kinds::PV) && volume.is_deleting()).then_some(())?;
    volume.field("/status/phase").filter(|phase| *phase == "Bound")?;
    let bound: ObjectReference = read.view(volume, "/spec/claimRef").ok()?;
    let claim = kinds::PVC.id(&bound.namespace?, &bound.name?);
    let cause = Cause::variant(&RULE, "bound", "A PersistentVolume is still bound to its claim")
        .held_by(hold.clone())
        .waiting_for("its claim")
        .fact(format!("{} has the phase Bound, and names {claim}", volume.id));
    let fix = "The volume goes once its claim has gone. See whether that is still needed.";
    Some(cause.fix_with(fix, claim.kubectl("describe")))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_name: Option<String>,
    volumes: Vec<Volume>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Volume {
    name: String,
    persistent_volume_claim: Option<PersistentVolumeClaimVolumeSource>,
    ephemeral: Option<Opaque>,
}

/// Those that a Node has taken, even if they have ended.
pub fn pods_of_claim(read: &Reader, claim: &Obj) -> Read<Vec<Obj>> {
    let owners = claim.meta.owner_references.iter().map(|owner| (By::Name, &*owner.name));
    let ties = Vec::from_iter(owners.chain([(By::Field("/spec/volumes"), claim.name())]));
    read.list_tied_complete(&kinds::POD.within(claim.namespace()), &ties, |pod| {
        let Ok(spec) = read.spec::<PodSpec>(pod) else { return false };
        let is_shut_down = pod.is_deleting() && pod.meta.deletion_grace_period_seconds == Some(0);
        spec.node_name.is_some()
            && spec.volumes.iter().any(|volume| match &volume.persistent_volume_claim {
                Some(named) => named.claim_name == claim.name(),
                None => {
                    let is_its_own = claim.name() == format!("{}-{}", pod.name(), volume.name)
                        && claim.is_owned_by(pod);
                    volume.ephemeral.is_some() && is_its_own && !is_shut_down
                }
            })
    })
}

pub fn claim_of_volume(read: &Reader, volume: &Obj) -> Read<Vec<Obj>> {
    let bound: ObjectReference = read.view(volume, "/spec/claimRef")?;
    let (Some(namespace), Some(name)) = (&bound.namespace, &bound.name) else {
        return Ok(Vec::new());
    };
    // A dump cannot show that the claim is gone, but the phase does.
    if volume.field("/status/phase").is_some_and(|it| it == "Released" || it == "Failed") {
        return Ok(Vec::new());
    }
    let is_the_same = |claim: &Obj| bound.uid.as_ref().is_none_or(|uid| *uid == claim.meta.uid);
    Ok(read.get(&kinds::PVC.id(namespace, name))?.into_iter().filter(is_the_same).collect())
}

fn users_of_class(read: &Reader, class: &Obj) -> Read<Vec<Obj>> {
    let names_it = |user: &Object| {
        let places = [
            "/spec/volumeAttributesClassName",
            "/status/currentVolumeAttributesClassName",
            "/status/modifyVolumeStatus/targetVolumeAttributesClassName",
        ];
        places.iter().any(|place| user.field(place).is_some_and(|name| name == class.name()))
    };
    let volumes = read.list(&kinds::PV.everywhere(), names_it);
    Ok([read.list_complete(&kinds::PVC.everywhere(), names_it)?, volumes?].concat())
}

fn pods_of_resource_claim(read: &Reader, claim: &Obj) -> Read<Vec<Obj>> {
    #[derive(Deserialize)]
    struct Consumer {
        uid: String,
    }
    let consumers: Vec<Consumer> = read.view(claim, "/status/reservedFor")?;
    let ties = Vec::from_iter(consumers.iter().map(|it| (By::Field("/metadata/uid"), &*it.uid)));
    read.list_tied_complete(&kinds::POD.within(claim.namespace()), &ties, |pod| {
        consumers.iter().any(|it| it.uid == pod.meta.uid)
    })
}

fn services_in_range(read: &Reader, range: &Obj) -> Read<Vec<Obj>> {
    let networks =
        |range: &Object| read.view::<Vec<ipnet::IpNet>>(range, "/spec/cidrs").unwrap_or_default();
    let others = read.list(&range.id.kind.everywhere(), |other| !other.is_deleting())?;
    let (own, covered) =
        (networks(range), others.iter().flat_map(|other| networks(other)).collect::<Vec<_>>());
    read.list_complete(&kinds::SERVICE.everywhere(), |service| {
        let addresses: Vec<String> = read.view(service, "/spec/clusterIPs").unwrap_or_default();
        let mut addresses =
            addresses.iter().filter_map(|address| address.parse::<std::net::IpAddr>().ok());
        addresses.any(|it| {
            own.iter().any(|net| net.contains(&it)) && !covered.iter().any(|net| net.contains(&it))
        })
    })
}
