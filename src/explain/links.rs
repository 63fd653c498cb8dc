//! The links along which one deletion tends to wait for another.

use std::collections::BTreeSet;

use super::deleting::{self, Deleting, Users};
use super::{Awaited, cluster_label};
use crate::diagnosis::{Inconclusive, Reports};
use crate::messages::Errors;
use crate::model::{Obj, Object, ResourceType, family_of};
use crate::read::Reader;
use crate::references::{self, Mention};
use crate::rules::kubernetes::FOREGROUND;
use crate::text;

/// A finalizer with one of these in its name keeps an object for its users.
const FOR_USERS: [&str; 7] =
    ["in-use", "inuse", "protect", "usage", "exists", "reference", "dependen"];
const MAX_TYPES: usize = 60;
const MAX_LOOKED_UP: usize = 4;

pub fn find(read: &Reader, object: &Obj, said: &[Inconclusive]) -> Awaited {
    let is_worth_a_sweep = !read.has_server()
        || said.iter().any(|it| !it.is_missing)
        || read.is_terminating(object.namespace());
    let nearby =
        if is_worth_a_sweep { deleting::within(read, object.namespace()) } else { <_>::default() };
    let statements: Vec<_> =
        said.iter().flat_map(|it| &it.statements).map(String::as_str).collect();
    let is_waiting = said.iter().any(|it| matches!(it.reports, Reports::AWait | Reports::InUse));
    let owned = nearby
        .by_owner
        .get(object.name())
        .into_iter()
        .flatten()
        .filter(|it| it.is_owned_by(object) && !object.has_finalizer(FOREGROUND))
        .cloned();
    let (mut found, mut not_deleting): (Vec<_>, Vec<_>) =
        named_in(read, object, &nearby, &statements, is_waiting)
            .into_iter()
            .partition(|it| it.is_deleting());
    found.extend(owned.chain(referred_to(read, object)).chain(users(read, object, &nearby.users)));
    found.extend(cluster_label::members(object, &nearby));
    // An error mostly names the object itself.
    found.retain(|it| it.id != object.id);
    not_deleting.retain(|it| it.id != object.id);
    let is_quiet = said.iter().any(|it| it.reports == Reports::Nothing && !it.is_missing);
    // An error may be about its users in words that are not known for that.
    let fails = said.iter().any(|it| it.reports == Reports::AFailure && !it.is_missing);
    let is_kept = is_waiting
        || is_quiet
        || fails && statements.iter().any(|it| speaks_of_use(it))
        || object
            .meta
            .finalizers
            .iter()
            .any(|it| FOR_USERS.iter().any(|word| it.to_lowercase().contains(word)));
    if found.is_empty() && is_kept && read.settled().is_ok() {
        let (leaving, staying): (Vec<_>, Vec<_>) =
            relatives_that_use(read, object).into_iter().partition(|it| it.is_deleting());
        found.extend(leaving);
        not_deleting.extend(staying);
    }
    if found.is_empty() && not_deleting.is_empty() {
        found.extend(of_the_same_project(object, &nearby));
        let in_use =
            said.iter().filter(|it| it.reports == Reports::InUse && read.settled().is_ok());
        found.extend(
            in_use
                .filter_map(|it| it.statements.first())
                .flat_map(|text| named_anywhere(read, object, text)),
        );
    }
    // An owner waits for its dependents, unless they say otherwise. `silence` has the foreground's deadlock.
    let is_above = |it: &Obj| {
        let is_named = statements
            .iter()
            .any(|text| tells_of(text, it, object.name()) && speaks_of_waiting(text));
        object.is_owned_by(it) && (it.has_finalizer(FOREGROUND) || !(is_waiting && is_named))
    };
    let distinct = |all: Vec<Obj>| {
        let mut seen = BTreeSet::from([object.id.clone()]);
        all.into_iter().filter(|it| !is_above(it) && seen.insert(it.id.clone())).collect()
    };
    Awaited { deleting: distinct(found), not_deleting: distinct(not_deleting) }
}

/// Tells whether the text speaks of a wait, as opposed to progress.
pub fn speaks_of_waiting(text: &str) -> bool {
    let lower = text.to_lowercase();
    ["wait", "until", "block", "still", "fail", "cannot", "unable", "not "]
        .iter()
        .any(|it| lower.contains(it))
}

fn speaks_of_use(text: &str) -> bool {
    const WORDS: [&str; 7] = ["use", "used", "using", "inuse", "allocated", "attached", "bound"];
    text.split(|it: char| !it.is_ascii_alphabetic()).any(|it| WORDS.contains(&&*it.to_lowercase()))
}

fn has_kind(text: &str, kind: &str) -> bool {
    let plural = text::plural(kind);
    text::names_in(text)
        .filter_map(|word| word.split('.').next())
        .any(|word| word.eq_ignore_ascii_case(kind) || word.eq_ignore_ascii_case(&plural))
}

/// Tells whether the text names the object. A plain word, or the speaker's own name, counts only beside its kind.
pub fn tells_of(text: &str, other: &Object, speaker: &str) -> bool {
    let is_distinctive =
        other.name() != speaker && other.name().contains(|it: char| !it.is_ascii_alphabetic());
    text::names_in(text).any(|name| name == other.name())
        && (is_distinctive || has_kind(text, &other.id.kind.name))
}

/// Returns the objects that the controller's messages name and, in a wait, those whose kind they name.
fn named_in(
    read: &Reader,
    object: &Object,
    nearby: &Deleting,
    statements: &[&str],
    is_waiting: bool,
) -> Vec<Obj> {
    let mut found = Vec::new();
    for text in statements {
        let by_name = text::names_in(text).filter_map(|name| nearby.by_name.get(name)).flatten();
        found.extend(by_name.filter(|it| tells_of(text, it, object.name())).cloned());
        let words: BTreeSet<_> = text::names_in(text)
            .filter_map(|it| it.split('.').next())
            .map(str::to_lowercase)
            .collect();
        let is_named = |it: &&ResourceType| {
            it.kind != object.id.kind
                && (words.contains(&it.singular) || words.contains(&it.plural))
        };
        for resource in read.types().listable().filter(is_named).take(MAX_LOOKED_UP) {
            let is_elsewhere =
                !resource.namespaced || text.contains('/') || words.contains("namespace");
            let namespace = if is_elsewhere { "" } else { object.namespace() };
            // What is not deleting counts only where the controller says that it waits.
            let candidates = match is_waiting {
                true => read
                    .list(&resource.kind.within(namespace).metadata(), |_| true)
                    .unwrap_or_default(),
                false => deleting::of_kind(read, &resource.kind, namespace),
            };
            let is_own_place =
                |it: &Obj| it.name() == object.namespace() && it.namespace().is_empty();
            let is_there = |it: &Obj| {
                it.namespace().is_empty()
                    || it.namespace() == object.namespace()
                    || object.namespace().is_empty()
                    || text.contains(it.namespace())
            };
            let named: Vec<_> = candidates
                .iter()
                .filter(|it| tells_of(text, it, object.name()) && is_there(it) && !is_own_place(it))
                .cloned()
                .collect();
            let is_counted = named.is_empty()
                && is_waiting
                && words.contains(&resource.plural)
                && resource.namespaced;
            found.extend(
                nearby
                    .all
                    .iter()
                    .filter(|it| is_counted && it.is(&resource.kind))
                    .cloned()
                    .chain(named),
            );
        }
    }
    found
}

/// A user may be in any namespace, and may be known by the name of what it made.
fn named_anywhere(read: &Reader, object: &Object, text: &str) -> Vec<Obj> {
    let everywhere = deleting::within(read, "");
    let names = text::names_in(text)
        .filter(|it| it.contains('-') && ![object.name(), object.namespace()].contains(it));
    let find = |name: &str| {
        let makers = everywhere
            .users
            .0
            .get(name)
            .into_iter()
            .flatten()
            .filter(|(_, it)| !is_upward(it) && it.at.ends_with("Name"));
        let makers =
            makers.inspect(|(maker, reference)| reference.keep(maker)).map(|(maker, _)| maker);
        makers
            .chain(everywhere.by_name.get(name).into_iter().flatten())
            .cloned()
            .collect::<Vec<_>>()
    };
    names.flat_map(find).collect()
}

/// Tells whether `object` waits for `other`, which its spec names. It is usually the reverse, unless `other` has
/// an error of its own, or belongs to another project and was deleted later.
fn goes_after(read: &Reader, object: &Object, other: &Obj) -> bool {
    let is_foreign =
        other.id.kind.family() != object.id.kind.family() && !other.id.kind.is_built_in();
    let was_deleted_by_it = other.deleting_since() >= object.deleting_since()
        && !read.is_terminating(other.namespace());
    let is_for_users =
        other.meta.finalizers.iter().any(|it| FOR_USERS.iter().any(|word| it.contains(word)));
    let fails = || Errors::of_its_own(read, other).inconclusive().reports == Reports::AFailure;
    object.is_deleting() && !is_for_users && (is_foreign && was_deleted_by_it || fails())
}

/// Returns the deleting objects in its references and inventories.
fn referred_to(read: &Reader, object: &Object) -> Vec<Obj> {
    let follow = |reference: Mention| {
        let id = reference.resolve(read, object).filter(|it| {
            it.kind != crate::model::kinds::NAMESPACE || it.name != object.namespace()
        })?;
        let key = format!("deleting {:?} in {}", id.kind, id.namespace);
        let deleting = read.shared(&key, |read| deleting::of_kind(read, &id.kind, &id.namespace));
        let found = deleting.iter().find(|it| it.id == id)?;
        let leads_down =
            reference.leads_down() || goes_after(read, object, found) && !is_upward(&reference);
        leads_down.then(|| found.clone()).inspect(|_| reference.keep(object))
    };
    ["/spec", "/status"]
        .into_iter()
        .flat_map(|part| references::under(object, part))
        .filter_map(follow)
        .collect()
}

/// Tells whether the reference's key shows that it names a parent or a setting.
fn is_upward(reference: &Mention) -> bool {
    const ENDS: [&str; 12] = [
        "claim", "cluster", "config", "class", "secret", "parent", "owner", "source", "store",
        "issuer", "account", "of",
    ];
    ENDS.iter().any(|end| reference.stem.ends_with(end))
}

fn users(read: &Reader, object: &Obj, users: &Users) -> Vec<Obj> {
    let uses = |(user, reference): &&(Obj, Mention)| {
        reference.may_mean(user, &object.id)
            && (is_upward(reference) || !goes_after(read, user, object))
            && !object.is_owned_by(user)
    };
    let found = users.0.get(object.name()).into_iter().flatten().filter(uses);
    found.inspect(|(user, reference)| reference.keep(user)).map(|(user, _)| user.clone()).collect()
}

fn families(object: &Object) -> BTreeSet<String> {
    // Kubernetes' own projects use the long domain in finalizers, and the short one in groups.
    let domains = object
        .meta
        .finalizers
        .iter()
        .filter_map(|it| it.split('/').next())
        .map(|it| it.replace("kubernetes.io", "k8s.io"));
    let domains = domains.chain([object.id.kind.group.to_string()]);
    domains.map(|it| family_of(&it).to_owned()).filter(|it| it.contains('.')).collect()
}

/// Returns the objects of its own project that use it, deleting or not.
fn relatives_that_use(read: &Reader, object: &Obj) -> Vec<Obj> {
    let (families, group) = (families(object), &object.id.kind.group);
    let relatives = read.shared(
        &format!("users among {families:?} of {group} in {}", object.namespace()),
        |read| {
            let mut types: Vec<_> = read
                .types()
                .listable()
                .filter(|it| !it.kind.is_built_in() && families.contains(it.kind.family()))
                .collect();
            types.retain(|it| it.namespaced || object.namespace().is_empty());
            types.sort_by_key(|it| it.kind.group != *group);
            let listed = types.iter().take(MAX_TYPES).flat_map(|it| {
                read.list(&it.kind.within(object.namespace()), |_| true).unwrap_or_default()
            });
            Users::among(listed)
        },
    );
    // A record of a use stands for its owner.
    let stands_for = |user: Obj| {
        let owner = user
            .meta
            .owner_references
            .first()
            .filter(|_| user.id.kind.name.ends_with("Usage") && !user.is_deleting());
        owner
            .and_then(|it| read.get(&it.kind().id(user.namespace(), &it.name)).ok()?)
            .unwrap_or(user)
    };
    users(read, object, &relatives)
        .into_iter()
        .filter(|it| !it.is_owned_by(object))
        .map(stands_for)
        .collect()
}

/// A Secret or a RoleBinding has nothing to clean up. A project holds one for its own objects' sake.
fn of_the_same_project(object: &Object, nearby: &Deleting) -> Vec<Obj> {
    const PASSIVE: [&str; 7] = [
        "Secret",
        "ConfigMap",
        "ServiceAccount",
        "Role",
        "RoleBinding",
        "ClusterRole",
        "ClusterRoleBinding",
    ];
    if !object.id.kind.is_built_in() || !PASSIVE.contains(&&*object.id.kind.name) {
        return Vec::new();
    }
    let families = families(object);
    nearby.custom.iter().filter(|it| families.contains(it.id.kind.family())).cloned().collect()
}
