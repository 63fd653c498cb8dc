//! Owners and their dependents, as the garbage collector sees them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Cleanups, Search, Taken, claims, kinds_with_data, of_kinds, stores};
use crate::model::{Hint, Obj, Object, ObjectId, OwnerReference, kinds};
use crate::read::{Read, Reader, Unread};

/// Beyond this many namespaces, one list of the whole cluster is cheaper.
const MAX_NAMESPACES: usize = 8;
/// Owners may form a cycle, so no climb goes further than this.
const MAX_GENERATIONS: usize = 12;

/// Returns the owner, or proof that it has gone. A reference that the garbage collector cannot follow has neither.
pub fn find(read: &Reader, dependent: &Object, reference: &OwnerReference) -> Read<Option<Obj>> {
    let served = read.types().get(&reference.kind()).ok_or(Unread::Failed)?;
    if served.namespaced && dependent.namespace().is_empty() {
        return Err(Unread::Failed);
    }
    let id = served.kind.id(dependent.namespace(), &reference.name);
    let found = read.if_saved(|read| read.get(&id).map(Some))?.ok_or(Unread::NotSaved)?;
    Ok(found.filter(|owner| reference.points_at(owner)))
}

pub(super) fn has_gone(read: &Reader, dependent: &Object, reference: &OwnerReference) -> bool {
    matches!(find(read, dependent, reference), Ok(None))
}

/// Returns those of the object's owners that have gone.
pub fn gone(read: &Reader, object: &Object) -> Vec<ObjectId> {
    let id = |reference: &OwnerReference| {
        let served = read.types().get(&reference.kind())?;
        Some(
            served
                .kind
                .id(if served.namespaced { object.namespace() } else { "" }, &reference.name),
        )
    };
    let references = object.meta.owner_references.iter();
    references.filter(|it| has_gone(read, object, it)).filter_map(id).collect()
}

/// Tells whether the object is deleting, or Kubernetes is going to delete it with its namespace, its owners or a scale-down.
pub fn is_going(read: &Reader, object: &Object) -> bool {
    fn within(read: &Reader, object: &Object, generations: usize) -> bool {
        let takes_it = |reference| match find(read, object, reference) {
            Ok(Some(owner)) => {
                claims::is_scaled_away(read, object, &owner)
                    || !owner.has_finalizer("orphan") && within(read, &owner, generations - 1)
            }
            Ok(None) => true,
            Err(_) => false,
        };
        let references = &object.meta.owner_references;
        object.is_deleting()
            || read.is_terminating(object.namespace())
            || generations > 0 && !references.is_empty() && references.iter().all(takes_it)
    }
    within(read, object, MAX_GENERATIONS)
}

/// Tells whether the search looks for this object's dependents.
pub fn may_own(object: &Object, search: Search) -> bool {
    let kind = &object.id.kind;
    match search {
        Search::Exhaustive => true,
        _ if [&kinds::PVC, &kinds::SNAPSHOT, &kinds::SNAPSHOT_CONTENT].contains(&kind) => false,
        _ if !kind.is_built_in() => true,
        _ if object.namespace().is_empty() => false,
        Search::Data => {
            kinds::WORKLOADS.contains(&kind) || object.operators_finalizers().next().is_some()
        }
        Search::Everything => true,
    }
}

/// Returns the objects that may be dependents of what is taken, with the owners that lie between.
pub(super) fn candidates(
    read: &Reader,
    taken: &Taken,
    search: Search,
    rules: &dyn Cleanups,
) -> Vec<Obj> {
    let present = taken.objects().filter(|it| may_own(it, search)).map(|it| &it.id);
    let gone = taken.gone().filter(|id| !id.namespace.is_empty() || !id.kind.is_built_in());
    let owners = Vec::from_iter(present.chain(gone).filter(|id| !taken.empties(&id.namespace)));
    if search == Search::Exhaustive {
        return owned_near(read, &owners);
    }
    let scopes_of = |owners: &mut dyn Iterator<Item = &&ObjectId>| {
        let scopes = BTreeSet::from_iter(owners.map(|it| it.namespace.clone()));
        let is_wide = scopes.contains("") || scopes.len() > MAX_NAMESPACES;
        if is_wide { [String::new()].into() } else { scopes }
    };
    let scopes = scopes_of(&mut owners.iter());
    if search == Search::Everything {
        return scopes.iter().flat_map(|it| read.contents(it, None).to_vec()).collect();
    }
    let mut listed = Vec::from_iter(scopes.iter().flat_map(|it| of_kinds(read, &stores(), it)));
    for scope in scopes_of(&mut owners.iter().filter(|id| !id.kind.is_built_in())) {
        listed.extend(of_kinds(read, &kinds_with_data(read, rules), &scope));
        if taken.tries_every_kind {
            let served = read.types().listable().map(|it| it.kind.clone());
            let custom = Vec::from_iter(served.filter(|kind| !kind.is_built_in()));
            let all = read.as_far_as_possible(|read| of_kinds(read, &custom, &scope));
            listed.extend(all.into_iter().filter(|it| rules.may_destroy(it)));
        }
    }
    // Pods matter only for whether they let go of a claim.
    let deleting = listed.iter().filter(|it| it.is_deleting());
    let claims = deleting.filter(|it| it.is(&kinds::PVC) && !taken.empties(it.namespace()));
    let with_claims = BTreeSet::from_iter(claims.map(|it| it.namespace().to_owned()));
    listed.extend(
        with_claims.iter().flat_map(|it| of_kinds(read, std::slice::from_ref(&kinds::POD), it)),
    );

    let mut found: IndexMap<_, _> = listed.into_iter().map(|it| (it.id.clone(), it)).collect();
    let mut next = 0;
    while let Some(object) = found.get_index(next).map(|(_, it)| it.clone()) {
        for reference in &object.meta.owner_references {
            let id = reference.kind().id(object.namespace(), &reference.name);
            if !taken.includes(&id) && !found.contains_key(&id) && id.kind != kinds::SECRET {
                let owner = find(read, &object, reference).unwrap_or_default();
                found.extend(owner.map(|it| (it.id.clone(), it)));
            }
        }
        next += 1;
    }
    found.into_values().collect()
}

/// Returns the objects that could name one of these as their owner. A cluster-scoped owner's can be anywhere,
/// so a hint keeps the rest of the cluster out of memory and out of a recording.
fn owned_near(read: &Reader, owners: &[&ObjectId]) -> Vec<Obj> {
    const ANY_OWNER: &str = "ownerReferences";
    let (global, namespaced): (Vec<&ObjectId>, Vec<&ObjectId>) =
        owners.iter().partition(|owner| owner.namespace.is_empty());
    let kinds: BTreeSet<_> = global.iter().map(|owner| &*owner.kind.name).collect();
    let namespaces: BTreeSet<_> = namespaced.iter().map(|owner| &*owner.namespace).collect();
    let searches: Vec<_> = if kinds.len() > 1 || namespaces.len() > MAX_NAMESPACES {
        vec![("", ANY_OWNER)]
    } else {
        let by_kind = kinds.into_iter().map(|kind| ("", kind));
        by_kind.chain(namespaces.into_iter().map(|namespace| (namespace, ANY_OWNER))).collect()
    };
    let search = |(namespace, word): (&str, &str)| {
        read.contents(namespace, Some(Hint::Mentions(word.to_owned()))).to_vec()
    };
    searches.into_iter().flat_map(search).collect()
}
