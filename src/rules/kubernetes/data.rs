//! The data that Kubernetes destroys with a claim, a volume, a snapshot or a CRD.

use k8s_openapi::api::core::v1::ObjectReference;
use serde::Deserialize;

use super::volume::PROVISIONERS;
use crate::diagnosis::taken::{self, Taken};
use crate::diagnosis::{Hold, Loss, Protection, Setting};
use crate::model::{Kind, Obj, Object, ObjectId, Opaque, kinds};
use crate::read::{Read, Reader, Shown};
use crate::text;

/// A claim with its volume, or a snapshot with its content.
struct Pair {
    claim: &'static Kind,
    store: &'static Kind,
    store_name: &'static str,
    /// Where the store names its claim, and then that claim's UID.
    binding: [&'static str; 2],
    policy: &'static str,
    /// In the claim, and in the store.
    sizes: [&'static str; 2],
    finalizers: &'static [&'static str],
    what: &'static str,
}

static PAIRS: [Pair; 2] = [
    Pair {
        claim: &kinds::PVC,
        store: &kinds::PV,
        store_name: "/spec/volumeName",
        binding: ["/spec/claimRef", "/spec/claimRef/uid"],
        policy: "persistentVolumeReclaimPolicy",
        sizes: ["/status/capacity/storage", "/spec/capacity/storage"],
        finalizers: &PROVISIONERS,
        what: "the data on the volume",
    },
    Pair {
        claim: &kinds::SNAPSHOT,
        store: &kinds::SNAPSHOT_CONTENT,
        store_name: "/status/boundVolumeSnapshotContentName",
        binding: ["/spec/volumeSnapshotRef", "/spec/volumeSnapshotRef/uid"],
        policy: "deletionPolicy",
        sizes: ["/status/restoreSize", "/status/restoreSize"],
        finalizers: &["snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection"],
        what: "the stored snapshot",
    },
];

pub fn loss(read: &Reader, listed: &Obj, taken: &Taken) -> Read<Option<Loss>> {
    if listed.is(&kinds::CRD) {
        return instances(read, listed, taken);
    }
    if is_ephemeral(read, listed) { Ok(None) } else { stored_data(read, listed) }
}

/// Returns what is lost with a claim, a volume or a snapshot, even if the claim is ephemeral.
pub fn stored_data(read: &Reader, listed: &Obj) -> Read<Option<Loss>> {
    let Some(pair) = PAIRS.iter().find(|it| listed.is(it.claim) || listed.is(it.store)) else {
        return Ok(None);
    };
    let Some(object) = read.whole(listed)? else { return Ok(None) };
    if object.is(pair.store) {
        // A disk is deleted only when a claim releases its volume, and an available volume has no claim.
        let is_unclaimed =
            object.field_if_saved("/status/phase").is_some_and(|it| it == "Available");
        return Ok(pair.loss(&object, &object.id, Some(&object)).filter(|_| !is_unclaimed));
    }
    let id = pair.store.id("", &read.view::<String>(&object, pair.store_name)?);
    if id.name.is_empty() {
        return Ok(None);
    }
    Ok(match read.optional(|read| Shown(read.get(&id))).0 {
        Ok(None) => None,
        Ok(Some(store)) => {
            let bound: ObjectReference = read.view(&store, pair.binding[0])?;
            let is_anothers =
                bound.uid.is_some_and(|uid| uid != object.meta.uid && !object.meta.uid.is_empty());
            pair.loss(&object, &id, Some(&store)).filter(|_| !is_anothers)
        }
        Err(_) => pair.loss(&object, &id, None),
    })
}

/// Whether a Pod's spec shows this to be the claim of an ephemeral volume, which is meant to go with that Pod.
/// Ownership does not show it: a StatefulSet that scales down hands ordinary claims to their Pods.
pub fn is_ephemeral(read: &Reader, claim: &Object) -> bool {
    #[derive(Deserialize)]
    struct Volume {
        name: String,
        ephemeral: Option<Opaque>,
    }
    let asks_for_it = |pod: Obj| {
        let volumes: Vec<Volume> = read.view(&pod, "/spec/volumes").unwrap_or_default();
        volumes.iter().any(|volume| {
            volume.ephemeral.is_some() && claim.name() == format!("{}-{}", pod.name(), volume.name)
        })
    };
    let owners = claim.meta.owner_references.iter().filter(|owner| owner.kind() == kinds::POD);
    let mut pods = owners.filter_map(|owner| {
        let pod = read.get(&kinds::POD.id(claim.namespace(), &owner.name)).ok()??;
        owner.points_at(&pod).then_some(pod)
    });
    claim.is(&kinds::PVC) && pods.any(asks_for_it)
}

impl Pair {
    /// A store that could not be read is taken to have the usual policy, which destroys.
    fn loss(&'static self, object: &Object, id: &ObjectId, store: Option<&Obj>) -> Option<Loss> {
        let pointer = format!("/spec/{}", self.policy);
        let what = match store.map(|it| it.field(&pointer).and_then(|it| it.as_str())) {
            Some(None | Some("Retain")) => return None,
            Some(Some(policy)) => format!("{}, whose policy is {policy}", self.what),
            None => format!("{}, unless its policy is Retain, which could not be read", self.what),
        };
        let size = object.field(self.sizes[0]).or_else(|| store?.field(self.sizes[1]));
        let setting = Setting {
            id: id.clone(),
            object: store.cloned(),
            field: format!("spec.{}", self.policy),
            pointer,
            value: "Retain".into(),
            relies_on: &self.binding[1..],
        };
        Some(Loss {
            size: size.map(|it| it.as_str().map_or_else(|| it.to_string(), text::printable)),
            protection: Some(Protection::Set(Box::new(setting))),
            done_by: self.finalizers.iter().map(|it| (id.clone(), Hold::finalizer(it))).collect(),
            ..Loss::new(&object.id, what)
        })
    }
}

/// Those that were asked to go by name, or with their namespace, are no surprise.
fn instances(read: &Reader, crd: &Obj, taken: &Taken) -> Read<Option<Loss>> {
    let Ok(mut instances) = taken::instances(read, crd) else {
        return Ok(Some(Loss::new(&crd.id, "every instance, and those could not be listed")));
    };
    let all = instances.len();
    instances.retain(|it| {
        crd.is_deleting() || !taken.was_named(&it.id) && !taken.empties(it.namespace())
    });
    let Some(first) = instances.first() else { return Ok(None) };
    let names: Vec<_> = instances.iter().map(|it| it.id.short()).collect();
    let mut what =
        format!("{} ({})", text::count(names.len(), &first.id.kind.name), text::some_of(&names, 4));
    if let others @ 1.. = all - names.len() {
        what += &format!(", besides {others} that you delete by name or by namespace");
    }
    Ok(Some(Loss {
        protection: Some(Protection::Save(crd.name().to_owned())),
        ..Loss::new(&crd.id, what)
    }))
}
