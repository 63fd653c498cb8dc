//! What a deletion took before it could be saved. Nothing is said to be whole unless the cluster shows that it is.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use jiff::Timestamp;

use super::{installers, needs};
use crate::diagnosis::taken::{Taken, claims, owners};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules;
use crate::text::{self, duration::between};

/// Kubernetes leaves a deleted namespace alone for five seconds, and its clock is read to within one.
const GRACE: Duration = Duration::from_secs(4);
/// A namespace controller that has reported nothing for this long is not at work.
const SILENCE: Duration = Duration::from_secs(60);

/// Returns a sentence for each loss. `objects` were read whole by `now`, and `rebuilt` are claims that volumes stand in for.
pub fn of(
    read: &Reader,
    taken: &Taken,
    objects: &[Obj],
    rebuilt: &BTreeSet<ObjectId>,
    now: Timestamp,
) -> BTreeSet<String> {
    let present = BTreeSet::from_iter(objects.iter().map(|it| &it.id));
    let has_gone = |id: &ObjectId| !present.contains(id) && matches!(read.get(id), Ok(None));
    let (mut sentences, mut gone) = (BTreeSet::new(), BTreeSet::from_iter(taken.gone().cloned()));
    gone.extend(taken.objects().map(|it| it.id.clone()).filter(has_gone));
    let mut swept = BTreeSet::new();
    for object in objects.iter().filter(|it| it.is_deleting()) {
        let id = &object.id;
        if object.is(&kinds::NAMESPACE) && !is_untouched(object, objects, now) {
            swept.insert(object.name());
            sentences.insert(format!(
                "Kubernetes has begun to empty {id}. What it has deleted leaves no trace."
            ));
        } else if object.is(&kinds::CRD) {
            sentences.insert(format!(
                "Any instance of {id} that had no finalizer has gone, and leaves no trace."
            ));
        } else if object.has_finalizer("foregroundDeletion") && !id.kind.is_built_in() {
            sentences.insert(format!(
                "Any dependent of {id} that had no finalizer has gone, and leaves no trace."
            ));
        }
    }
    for object in objects {
        let is_alone = object.is_deleting() && !taken.empties(object.namespace());
        for installer in
            is_alone.then(|| installers::that_have_gone(read, object)).into_iter().flatten()
        {
            sentences.insert(format!("Some of this came from {installer}, which is not installed any more. The rest of that may have gone, and leaves no trace."));
        }
        if swept.contains(object.namespace()) {
            gone.extend(
                needs::of(object).into_iter().filter(has_gone).chain(owners::gone(read, object)),
            );
        } else if object.has_finalizer("foregroundDeletion") {
            gone.extend(
                needs::of(object).into_iter().filter(|id| id.kind == kinds::PVC && has_gone(id)),
            );
        }
    }
    gone.retain(|id| {
        !rebuilt.contains(id) && id.kind != kinds::POD && !needs::is_made_by_kubernetes(id)
    });
    let (namespaces, gone): (Vec<_>, Vec<_>) =
        gone.iter().partition(|id| id.kind == kinds::NAMESPACE);
    for id in namespaces {
        sentences.insert(format!(
            "{id} has gone with its workloads, ConfigMaps and Secrets. Only its volumes are left."
        ));
    }
    let names = Vec::from_iter(gone.iter().map(ToString::to_string));
    let verb = if names.len() == 1 { "has" } else { "have" };
    sentences.extend(
        (!names.is_empty())
            .then(|| format!("{} {verb} gone already.", text::in_words(&names, "and"))),
    );
    sentences
}

/// Returns the claims and volumes of this namespace that are losing their data, apart from the `known` ones.
/// One command can delete several objects that have no link between them.
pub fn neighbours(read: &Reader, namespace: &str, known: &HashSet<&ObjectId>) -> Vec<ObjectId> {
    if namespace.is_empty() {
        return Vec::new();
    }
    let mut going =
        read.list(&kinds::PVC.within(namespace), |it| it.is_deleting()).unwrap_or_default();
    going.extend(claims::volumes_left_by(read, &kinds::NAMESPACE.id("", namespace), None));
    going.retain(|it| !known.contains(&it.id) && !rules::is_ephemeral(read, it));
    going.iter().filter_map(|it| Some(rules::stored_data(read, it).ok()??.object)).collect()
}

/// Nothing can be made in a terminating namespace, so two objects that every namespace has show whether it has been emptied.
fn is_untouched(namespace: &Object, objects: &[Obj], now: Timestamp) -> bool {
    let age = between(namespace.deleting_since().unwrap_or(now), now);
    let inside = || objects.iter().filter(|it| it.namespace() == namespace.name());
    let has = |kind, name| inside().any(|it| it.is(kind) && it.name() == name && !it.is_deleting());
    let conditions = namespace.conditions();
    let is_held_back = match conditions.is_empty() {
        true => age >= SILENCE,
        // From 1.33 on, Kubernetes deletes nothing else until the Pods have gone.
        false => {
            inside().any(|it| it.is(&kinds::POD))
                && !conditions
                    .iter()
                    .any(|it| it.name == "NamespaceDeletionContentFailure" && it.is_true())
        }
    };
    age < GRACE && conditions.is_empty()
        || is_held_back
            && has(&kinds::CONFIG_MAP, needs::ROOT_CERTIFICATE)
            && has(&kinds::SERVICE_ACCOUNT, "default")
}
