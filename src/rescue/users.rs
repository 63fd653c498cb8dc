//! What runs Pods on a deleting claim, and how to stop each without taking more than it must.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::diagnosis::taken::Taken;
use crate::model::{Obj, ObjectId, kinds};
use crate::read::Reader;
use crate::rules;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum User {
    /// It would make an empty claim of the same name, so it is scaled down until the real one is back.
    StatefulSet {
        id: ObjectId,
        replicas: i64,
        /// The most at which none of the Pods runs.
        down_to: i64,
        /// Scaling down would delete the claims of its other Pods.
        deletes_when_scaled: bool,
    },
    /// Its replacement waits for the claim.
    OwnedPod(ObjectId),
    /// Nothing makes it again, so its manifest is saved.
    BarePod(ObjectId),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    replicas: Option<i64>,
    ordinals: Ordinals,
    persistent_volume_claim_retention_policy: Retention,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ordinals {
    start: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Retention {
    when_scaled: String,
}

impl User {
    pub(super) fn bare_pod(&self) -> Option<&ObjectId> {
        match self {
            Self::BarePod(id) => Some(id),
            _ => None,
        }
    }
}

pub(super) fn of(read: &Reader, claims: &[Obj], taken: &Taken) -> BTreeSet<User> {
    let claims = claims
        .iter()
        .filter(|it| !taken.empties(it.namespace()) && !read.is_terminating(it.namespace()));
    let pods = claims.flat_map(|claim| rules::pods_of_claim(read, claim).unwrap_or_default());
    let (mut users, mut sets) = (BTreeSet::new(), BTreeMap::<_, (Spec, i64, i64)>::new());
    for pod in pods {
        let owner = pod.meta.owner_references.iter().find(|it| it.controller);
        let set = owner
            .filter(|it| it.kind() == kinds::STATEFUL_SET)
            .map(|it| it.kind().id(pod.namespace(), &it.name));
        match set.and_then(|id| read.get(&id).ok()?).filter(|it| !it.is_deleting()) {
            Some(set) => {
                let ordinal =
                    pod.name().rsplit('-').next().and_then(|it| it.parse().ok()).unwrap_or(0);
                let (_, lowest, highest) = sets
                    .entry(set.id.clone())
                    .or_insert_with(|| (read.spec(&set).unwrap_or_default(), ordinal, ordinal));
                (*lowest, *highest) = (ordinal.min(*lowest), ordinal.max(*highest));
            }
            None if pod.is_deleting() || taken.includes(&pod.id) => {}
            None if owner.is_some() => _ = users.insert(User::OwnedPod(pod.id.clone())),
            None => _ = users.insert(User::BarePod(pod.id.clone())),
        }
    }
    for (id, (spec, lowest, highest)) in sets {
        // Pods beyond the replicas are being scaled away, and bringing them back undoes that.
        let (wanted, first) = (spec.replicas.unwrap_or(1), spec.ordinals.start);
        let (replicas, down_to) =
            (wanted.max(highest - first + 1), (lowest - first).min(wanted).max(0));
        let deletes_when_scaled =
            spec.persistent_volume_claim_retention_policy.when_scaled == "Delete";
        users.extend((down_to < replicas).then_some(User::StatefulSet {
            id,
            replicas,
            down_to,
            deletes_when_scaled,
        }));
    }
    users
}

/// Returns a terminating Pod that takes its claim along, in the StatefulSet that the object is or belongs to.
pub(super) fn scaled_away_beside(read: &Reader, object: &Obj) -> Option<Obj> {
    let pods = read.list(&kinds::POD.within(object.namespace()), |_| true).ok()?;
    let claims = read.list(&kinds::PVC.within(object.namespace()), |_| true).ok()?;
    let set_of = |pod: &Obj| {
        let mut owners = pod.meta.owner_references.iter();
        owners.find(|owner| owner.kind() == kinds::STATEFUL_SET).map(|set| set.name.clone())
    };
    let is_taken = |pod: &&Obj| {
        claims.iter().any(|claim| claim.is_owned_by(pod) && !rules::is_ephemeral(read, claim))
    };
    let mut leaving = pods.iter().filter(is_taken);
    let set = match object.is(&kinds::STATEFUL_SET) {
        true => object.name().to_owned(),
        false => {
            set_of(leaving.clone().find(|pod| pod.id == object.id || object.is_owned_by(pod))?)?
        }
    };
    leaving.find(|pod| pod.is_deleting() && set_of(pod).as_ref() == Some(&set)).cloned()
}
