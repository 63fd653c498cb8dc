//! The links along which one deletion tends to wait for another object.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::deleting::{self, Deleting};
use super::link::{Link, Linked, goes_after, is_for_users};
use super::{cluster_label, mentioned, users, words};
use crate::diagnosis::{Inconclusive, Reports};
use crate::model::{Obj, Object, kinds};
use crate::read::{By, Reader};
use crate::references::{self, Mention};
use crate::rules::kubernetes::FOREGROUND;

/// A controller deletes the namespace of its object within this many seconds, and a later deletion is a coincidence.
const MAX_DELAY: i64 = 120;

/// Returns each object that it may wait for, with the strongest link to it.
pub fn find(read: &Reader, object: &Obj, said: &[Inconclusive]) -> Vec<Linked> {
    let is_worth_a_sweep = !read.has_server()
        || said.iter().any(|it| !it.is_missing)
        || read.is_terminating(object.namespace());
    let nearby =
        if is_worth_a_sweep { deleting::within(read, object.namespace()) } else { <_>::default() };
    let statements = Vec::from_iter(said.iter().flat_map(|it| &it.statements));
    let is_waiting = said.iter().any(|it| matches!(it.reports, Reports::AWait | Reports::InUse));
    let mut found = Vec::new();
    for text in &statements {
        found.extend(mentioned::find(read, object, &nearby, text, is_waiting));
    }
    let owned = nearby.by_owner.get(object.name()).into_iter().flatten();
    let owned = owned.filter(|it| {
        it.is_owned_by(object) && !object.has_finalizer(FOREGROUND) && !is_kept_for(it, object)
    });
    found.extend(Link::Owned.to(owned.cloned()));
    found.extend(referred_to(read, object).into_iter().chain(nearby.users.of(read, object)));
    found.extend(Link::Nearby.to(cluster_label::members(object, &nearby)));
    // An owner waits for its dependents, unless they say otherwise. `silence` has the foreground's deadlock.
    let is_above = |it: &Obj| {
        let is_named = statements
            .iter()
            .any(|text| words::tells_of(text, it, object.name()) && words::speaks_of_waiting(text));
        let waits_for_it = is_waiting && is_named || is_kept_for(object, it);
        object.is_owned_by(it) && (it.has_finalizer(FOREGROUND) || !waits_for_it)
    };
    let may_be_awaited = |it: &Linked| it.object.id != object.id && !is_above(&it.object);
    found.retain(may_be_awaited);
    let has_a_firm_wait = found.iter().any(|it| it.object.is_deleting() && it.link.is_firm());
    if !has_a_firm_wait && may_be_kept_for_users(object, said) && read.settled().is_ok() {
        found.extend(users::in_its_project(read, object));
    }
    if found.is_empty() && read.settled().is_ok() {
        found.extend(Link::Nearby.to(namespaces_named_after(read, object)));
        found.extend(Link::Nearby.to(of_the_same_project(object, &nearby)));
        let in_use = said.iter().filter(|it| it.reports == Reports::InUse);
        for text in in_use.filter_map(|it| it.statements.first()) {
            found.extend(Link::Named.to(mentioned::anywhere(read, object, text)));
        }
    }
    found.sort_by_key(|it| Reverse(it.link));
    let mut seen = BTreeSet::new();
    found.retain(|it| may_be_awaited(it) && seen.insert(it.object.id.clone()));
    found
}

/// An error may be about its users in words that are not known for that.
fn may_be_kept_for_users(object: &Object, said: &[Inconclusive]) -> bool {
    let allows_it = |it: &Inconclusive| match it.reports {
        Reports::AWait | Reports::InUse => true,
        Reports::Nothing => !it.is_missing,
        Reports::AFailure => {
            !it.is_missing && it.statements.iter().any(|it| words::speaks_of_use(it))
        }
    };
    is_for_users(object) || said.iter().any(allows_it)
}

/// Returns the deleting objects in its references and inventories.
fn referred_to(read: &Reader, object: &Object) -> Vec<Linked> {
    let follow = |mention: Mention| {
        let own_namespace = kinds::NAMESPACE.id("", object.namespace());
        let id = mention.resolve(read, object).filter(|id| *id != own_namespace)?;
        let deleting = deleting::of_kind(&id.kind, &id.namespace);
        let found =
            &read.list_tied(&deleting, &[(By::Name, &id.name)], |it| it.id == id).ok()?.pop()?;
        let link = match mention.leads_down() {
            true => Link::Listed,
            false if goes_after(read, object, found) && !mention.is_upward() => Link::Needed,
            false => return None,
        };
        mention.keep(object);
        Some(Linked { object: found.clone(), link })
    };
    let parts = ["/spec", "/status"].into_iter();
    parts.flat_map(|part| references::under(object, part)).filter_map(follow).collect()
}

/// A project holds a passive object for its own objects' sake.
fn is_kept_for(object: &Object, other: &Object) -> bool {
    is_passive(object) && users::families(object).contains(other.id.kind.family())
}

/// A Secret or a RoleBinding has nothing to clean up.
fn is_passive(object: &Object) -> bool {
    const PASSIVE: [&str; 7] = [
        "Secret",
        "ConfigMap",
        "ServiceAccount",
        "Role",
        "RoleBinding",
        "ClusterRole",
        "ClusterRoleBinding",
    ];
    object.id.kind.is_built_in() && PASSIVE.contains(&&*object.id.kind.name)
}

/// Returns the deleting objects for which it is kept. If one of them owns it, that is the one.
fn of_the_same_project(object: &Object, nearby: &Deleting) -> Vec<Obj> {
    let candidates = if is_passive(object) { &nearby.custom[..] } else { &[] };
    let mut found = Vec::from_iter(candidates.iter().filter(|it| is_kept_for(object, it)).cloned());
    if found.iter().any(|it| object.is_owned_by(it)) {
        found.retain(|it| object.is_owned_by(it));
    }
    found
}

/// An object that stands for a cluster or a tenant mostly has a namespace that is named after it.
fn namespaces_named_after(read: &Reader, object: &Object) -> Vec<Obj> {
    if object.id.kind.is_built_in() {
        return Vec::new();
    }
    let (deleting, ties) =
        (deleting::of_kind(&kinds::NAMESPACE, ""), [(By::WordInName, object.name())]);
    let found = read.list_tied(&deleting, &ties, |it| {
        it.name() != object.namespace()
            && it.deleting_since().zip(object.deleting_since()).is_some_and(|(its, own)| {
                (0..=MAX_DELAY).contains(&its.duration_since(own).as_secs())
            })
    });
    found.unwrap_or_default()
}
