//! How claims are tied to their Pods, their StatefulSets and the volumes that outlast them.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::PersistentVolumeClaimVolumeSource;
use serde::Deserialize;

use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::{By, Read, Reader, Shown};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatefulSetSpec {
    replicas: Option<i64>,
    ordinals: Ordinals,
    volume_claim_templates: Vec<Template>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ordinals {
    start: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: Named,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

impl StatefulSetSpec {
    pub fn replicas(&self) -> i64 {
        self.replicas.unwrap_or(1)
    }

    /// Returns the claims that its replicas use.
    pub fn claims(&self, set: &ObjectId) -> Vec<ObjectId> {
        let ordinals = (self.ordinals.start..).take(self.replicas().clamp(0, 10_000) as usize);
        let of_one = |ordinal| {
            let names = self.volume_claim_templates.iter().map(|it| &it.metadata.name);
            names.map(move |name| {
                kinds::PVC.id(&set.namespace, &format!("{name}-{}-{ordinal}", set.name))
            })
        };
        ordinals.flat_map(of_one).collect()
    }

    /// Returns how many replicas come before the one that this claim is for, if the set would give it that name.
    pub fn place_of(&self, set: &ObjectId, claim: &ObjectId) -> Option<i64> {
        let (template, ordinal) = split_name(&claim.name, &set.name)?;
        let is_its = self.volume_claim_templates.iter().any(|it| it.metadata.name == template);
        (is_its && set.namespace == claim.namespace).then_some(ordinal - self.ordinals.start)
    }
}

/// A StatefulSet calls its claims TEMPLATE-SET-ORDINAL.
fn split_name<'a>(claim: &'a str, set: &str) -> Option<(&'a str, i64)> {
    let (stem, ordinal) = claim.rsplit_once('-')?;
    Some((stem.strip_suffix(set)?.strip_suffix('-')?, ordinal.parse().ok()?))
}

/// Tells whether this is a Pod that its StatefulSet has no replica for any more. It stops them one at a time.
pub(super) fn is_scaled_away(read: &Reader, pod: &Object, owner: &Object) -> bool {
    let ordinal = pod.name().rsplit('-').next().and_then(|it| it.parse::<i64>().ok());
    let is_beyond = |spec: StatefulSetSpec| {
        ordinal.is_some_and(|it| it - spec.ordinals.start >= spec.replicas())
    };
    pod.is(&kinds::POD) && owner.is(&kinds::STATEFUL_SET) && read.spec(owner).is_ok_and(is_beyond)
}

/// Returns the StatefulSet that would make a claim of this name, with its spec and the claim's place.
pub fn set_of(read: &Reader, claim: &ObjectId) -> Option<(Obj, StatefulSetSpec, i64)> {
    let sets = read.list(&kinds::STATEFUL_SET.within(&claim.namespace), |_| true).ok()?;
    sets.into_iter().find_map(|set| {
        let spec: StatefulSetSpec = read.spec(&set).ok()?;
        let place = spec.place_of(&set.id, claim)?;
        Some((set, spec, place))
    })
}

/// This is the claim that a volume is, or was, bound to.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ClaimRef {
    namespace: String,
    name: String,
    /// It is absent while the volume is only reserved for a claim of that name.
    pub uid: Option<String>,
}

impl ClaimRef {
    pub fn of(read: &Reader, volume: &Object) -> Self {
        read.view(volume, "/spec/claimRef").unwrap_or_default()
    }

    pub fn id(&self) -> ObjectId {
        kinds::PVC.id(&self.namespace, &self.name)
    }
}

/// Returns the volumes that have lost this claim, or a claim of this namespace or StatefulSet.
/// `object` is `None` once it has gone itself.
pub fn volumes_left_by(read: &Reader, id: &ObjectId, object: Option<&Obj>) -> Vec<Obj> {
    let namespace = match &id.kind {
        kind if *kind == kinds::NAMESPACE => &id.name,
        kind if *kind == kinds::STATEFUL_SET => &id.namespace,
        kind if *kind == kinds::PVC && object.is_none() => &id.namespace,
        _ => return Vec::new(),
    };
    let was_its = |claim: &ObjectId| match &id.kind {
        kind if *kind == kinds::STATEFUL_SET => {
            split_name(&claim.name, &id.name).is_some()
                && set_of(read, claim).map_or(object.is_none(), |(set, ..)| set.id == *id)
        }
        kind => *kind == kinds::NAMESPACE || claim == id,
    };
    let was_left = |volume: &&Obj| {
        let claim = ClaimRef::of(read, volume);
        let changed: Option<Timestamp> =
            read.view(volume, "/status/lastPhaseTransitionTime").unwrap_or_default();
        // An earlier object of the same name may have left volumes too.
        let is_older = changed.zip(object.and_then(|it| it.meta.creation_timestamp));
        claim.uid.is_some()
            && was_its(&claim.id())
            && is_older.is_none_or(|(changed, made)| changed >= made)
            && has_lost_its_claim(read, volume)
    };
    let by_namespace = read.shared("volumes by namespace", |read| {
        let mut all = HashMap::<String, Vec<Obj>>::new();
        let list =
            |read: &Reader| read.if_saved(|read| read.list(&kinds::PV.everywhere(), |_| true));
        // No step decides whether such a volume goes.
        for volume in read.optional(|read| Shown(list(read))).0.unwrap_or_default() {
            let namespace = volume.peek("/spec/claimRef/namespace").and_then(|it| it.as_str());
            all.entry(namespace.unwrap_or_default().to_owned()).or_default().push(volume.clone());
        }
        all
    });
    by_namespace.get(namespace).into_iter().flatten().filter(was_left).cloned().collect()
}

/// The phase may lag behind the claim, and a dump can show only the phase.
pub fn has_lost_its_claim(read: &Reader, volume: &Object) -> bool {
    let claim = ClaimRef::of(read, volume);
    let has_gone = |read: &Reader| {
        Ok(read.get(&claim.id())?.is_none_or(|it| Some(&it.meta.uid) != claim.uid.as_ref()))
    };
    volume.field("/status/phase").is_some_and(|it| it == "Released" || it == "Failed")
        || claim.uid.is_some() && read.if_saved(has_gone).unwrap_or_default()
}

/// Tells whether a volume or a snapshot content has `Retain`, and its driver has had no reason yet to delete its data.
/// `is_old_claim` tells the claim that the volume was saved with, since a later one shows nothing.
pub fn is_retained_in_time(
    read: &Reader,
    store: &Object,
    is_old_claim: impl Fn(&Object) -> bool,
) -> bool {
    let is_retained = |policy| store.peek(policy).is_some_and(|it| it == "Retain");
    if !store.is(&kinds::PV) {
        return store.is(&kinds::SNAPSHOT_CONTENT)
            && is_retained("/spec/deletionPolicy")
            && !store.is_deleting();
    }
    let bound = ClaimRef::of(read, store);
    let is_its = |claim: &Obj| {
        bound.uid.as_ref().is_none_or(|uid| *uid == claim.meta.uid) && is_old_claim(claim)
    };
    is_retained("/spec/persistentVolumeReclaimPolicy")
        && (bound.name.is_empty()
            || read.get(&bound.id()).is_ok_and(|it| it.as_ref().is_some_and(is_its)))
}

/// Returns the claims that go once a Pod has stopped: those that are deleting, and those that a scale-down has handed to it.
/// For such a claim, they are the claims of its Pods and of their fellow replicas, since those stop too.
/// `followed` has the controllers whose Pods have been looked at already.
pub(super) fn released_with(
    read: &Reader,
    object: &Obj,
    followed: &mut HashSet<ObjectId>,
) -> Read<Vec<Obj>> {
    let has_pod_as_owner =
        object.meta.owner_references.iter().any(|owner| owner.kind() == kinds::POD);
    let pods = if object.is(&kinds::POD) {
        Vec::from_iter(read.whole(object)?)
    } else if object.is(&kinds::PVC) && (object.is_deleting() || has_pod_as_owner) {
        let all = kinds::POD.within(object.namespace());
        let controller = |pod: &Object| {
            let owner = pod.meta.owner_references.iter().find(|it| it.controller);
            owner.map_or_else(|| pod.id.clone(), |it| it.kind().id(pod.namespace(), &it.name))
        };
        let ties = [(By::Field("/spec/volumes"), object.name())];
        let users = read.list_tied(&all, &ties, |pod| of_pod(read, pod).contains(&object.id))?;
        let mut controllers = Vec::from_iter(users.iter().map(|pod| controller(pod)));
        controllers.retain(|id| followed.insert(id.clone()));
        let ties =
            controllers.iter().flat_map(|id| [By::Owner, By::Name].map(|by| (by, &*id.name)));
        read.list_tied(&all, &Vec::from_iter(ties), |pod| controllers.contains(&controller(pod)))?
    } else {
        Vec::new()
    };
    let released_by = |pod: &Obj| {
        let claims = of_pod(read, pod).into_iter().filter_map(|id| read.get(&id).ok()?);
        claims.filter(|claim| claim.is_deleting() || claim.is_owned_by(pod)).collect::<Vec<_>>()
    };
    Ok(pods.iter().flat_map(released_by).collect())
}

pub fn of_pod(read: &Reader, pod: &Object) -> Vec<ObjectId> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Volume {
        persistent_volume_claim: Option<PersistentVolumeClaimVolumeSource>,
    }
    let volumes: Vec<Volume> = read.view(pod, "/spec/volumes").unwrap_or_default();
    let named = volumes.into_iter().filter_map(|it| it.persistent_volume_claim);
    named.map(|it| kinds::PVC.id(pod.namespace(), &it.claim_name)).collect()
}
