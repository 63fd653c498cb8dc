//! The objects that a controller's message leads to, by their names or only by their kind.

use super::deleting::{self, Deleting};
use super::link::{Link, Linked};
use super::users;
use super::words::{tells_of, words_of};
use crate::messages::{self, Class};
use crate::model::{Obj, Object, ResourceType, kinds};
use crate::read::{By, Reader};
use crate::text;

const MAX_KINDS: usize = 6;

/// Returns the kinds that the words name. Within its own project, the last word of a kind is enough.
pub fn kinds_in<'a>(read: &Reader<'a>, object: &Object, text: &str) -> Vec<&'a ResourceType> {
    let (words, own) = (words_of(text), &object.id.kind);
    let is_spelled_out = |it: &ResourceType| {
        let short = it.short_names.iter().filter(|name| name.len() > 2);
        let mut names = [it.singular.clone(), it.plural.clone()]
            .into_iter()
            .chain(short.flat_map(|name| [name.clone(), format!("{name}s")]));
        names.any(|name| words.contains(&name))
    };
    let is_shortened = |it: &ResourceType| {
        let start = it.kind.name.rfind(char::is_uppercase).unwrap_or(0);
        let names = [&it.singular, &it.plural].map(|name| name.get(start..).unwrap_or(name));
        it.kind.family() == own.family()
            && !own.is_built_in()
            && !own.name.to_lowercase().ends_with(names[0])
            && names.iter().any(|name| words.contains(*name))
    };
    let types = read.types().listable().filter(|it| it.kind != *own && it.kind != kinds::EVENT);
    let mut named = Vec::from_iter(types.filter(|it| is_spelled_out(it) || is_shortened(it)));
    named.sort_by_key(|it| !is_spelled_out(it));
    named.truncate(MAX_KINDS);
    named
}

/// Returns what the text leads to. What is not deleting counts only where the controller says that it waits.
pub fn find(
    read: &Reader,
    object: &Obj,
    nearby: &Deleting,
    text: &str,
    is_waiting: bool,
) -> Vec<Linked> {
    let by_name = text::names_in(text).filter_map(|name| nearby.by_name.get(name)).flatten();
    let by_name = by_name.filter(|it| tells_of(text, it, object.name())).cloned();
    let mut found = Vec::from_iter(Link::Named.to(by_name));
    for resource in kinds_in(read, object, text) {
        found.extend(of_kind(read, object, text, resource, is_waiting));
    }
    found
}

fn of_kind(
    read: &Reader,
    object: &Obj,
    text: &str,
    resource: &ResourceType,
    is_waiting: bool,
) -> Vec<Linked> {
    let (words, own) = (words_of(text), object.namespace());
    let is_elsewhere = !resource.namespaced || text.contains('/') || words.contains("namespace");
    let namespace = if is_elsewhere { "" } else { own };
    let candidates = match is_waiting {
        true => resource.kind.within(namespace).metadata(),
        false => deleting::of_kind(&resource.kind, namespace),
    };
    let is_named = |it: &Object| {
        tells_of(text, it, object.name())
            && (users::is_near(it, object) || resource.namespaced && text.contains(it.namespace()))
    };
    let names = Vec::from_iter(text::names_in(text).map(|name| (By::Name, name)));
    let named = read.list_tied(&candidates, &names, is_named).unwrap_or_default();
    if !named.is_empty() {
        return Link::Named.to(named).collect();
    }
    if !is_waiting {
        // An error that is not known as a wait may be one, if it speaks of users that are on their way out.
        let users = users::referring_among(read, object, &candidates);
        let is_unknown = Class::of(text) == Class::Unknown && messages::speaks_of_deleting(text);
        return Link::OfNamedKind
            .to(users.into_iter().filter(|it| is_unknown && it.is_deleting()))
            .collect();
    }
    let related = users::related_among(read, object, &candidates);
    if !related.is_empty() {
        return Link::OfNamedKind.to(related).collect();
    }
    // Nothing ties them to it but the namespace, and a cluster-scoped object has none.
    let is_counted = words.contains(&resource.plural) && !own.is_empty() && resource.namespaced;
    let beside = Vec::from_iter(is_counted.then_some((By::Namespace, own)));
    let beside = read.list_tied(&candidates, &beside, Object::is_deleting);
    Link::Nearby.to(beside.unwrap_or_default()).collect()
}

/// Returns the objects that are related to the held one, and whose kind the text spells out.
pub fn related_by_kind(read: &Reader, object: &Obj, text: &str) -> Vec<Obj> {
    let spelled = kinds_in(read, object, text).into_iter();
    let spelled = spelled.filter(|it| text::names_in(text).any(|word| word == it.kind.name));
    let related = spelled.flat_map(|resource| {
        let namespace = if resource.namespaced { object.namespace() } else { "" };
        users::related_among(read, object, &resource.kind.within(namespace).metadata())
    });
    related.filter(|it| it.id != kinds::NAMESPACE.id("", object.namespace())).collect()
}

/// Returns the deleting objects in any namespace that the text names, or that made something which it names.
pub fn anywhere(read: &Reader, object: &Object, text: &str) -> Vec<Obj> {
    let everywhere = deleting::within(read, "");
    let names = text::names_in(text)
        .filter(|it| it.contains('-') && ![object.name(), object.namespace()].contains(it));
    let find = |name: &str| {
        let namesakes = everywhere.by_name.get(name).into_iter().flatten().cloned();
        Vec::from_iter(everywhere.users.makers_of(name).into_iter().chain(namesakes))
    };
    names.flat_map(find).collect()
}
