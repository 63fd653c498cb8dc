//! How the held object differs from the healthy ones of its kind, which show what is normal.

use serde_json::Value;

use super::{Held, Lead};
use crate::diagnosis::{Advice, Reports};
use crate::explain::{trouble, users};
use crate::model::{Filter, Obj, Object, family_of, pointer};
use crate::text;

const MAX_PEERS: usize = 4;
/// A longer value is a document or a message, and no setting.
const MAX_SETTING: usize = 40;

/// This reads well after "it", as in "has annotation X".
struct Difference {
    words: String,
    /// Two objects always differ somewhere. It counts if several peers agree, or if the project itself reads it.
    is_telling: bool,
}

pub fn compare(held: Held) -> Option<Lead> {
    let Held { object, cause, said, subject, .. } = held;
    let finalizer = cause.hold.as_ref()?.key();
    let peers = healthy(held, finalizer);
    let first = peers.first()?;
    if let Some(lead) =
        obsolete(object, &peers, finalizer).filter(|_| said.reports == Reports::Nothing)
    {
        return Some(lead);
    }
    let mut differences = Vec::from_iter(in_finalizers(object, &peers, finalizer));
    differences.extend(in_metadata(object, &peers));
    if !object.id.kind.is_built_in() {
        differences.extend(in_status(object, &peers).into_iter().chain(in_spec(object, &peers)));
    }
    differences.sort_by_key(|it| !it.is_telling);
    let main = differences.first()?;
    let others = match &peers[..] {
        [only] => format!("the healthy {}", only.id),
        _ => format!("the healthy {}", text::plural(&object.id.kind.name)),
    };
    let headline = format!("{subject} may be passing it over: unlike {others}, it {}", main.words);
    let takes_the_headline = main.is_telling && said.reports == Reports::Nothing;
    let facts = differences.iter().take(3).skip(usize::from(takes_the_headline));
    let advice = format!("Compare it with {}, and undo a difference that is not meant.", first.id);
    Some(Lead {
        facts: facts.map(|it| format!("Unlike {others}, it {}", it.words)).collect(),
        headline: takes_the_headline.then_some(headline),
        advice: vec![Advice::new(&advice, Some(first.id.kubectl_with("get", &["-o", "yaml"])))],
        ..Lead::default()
    })
}

/// Returns a few, from its own namespace where it has any. Only the finalizer makes built-in objects alike.
fn healthy(Held { read, object, .. }: Held, finalizer: &str) -> Vec<Obj> {
    let kind = &object.id.kind;
    let within = |namespace: &str| {
        read.shared(&format!("healthy {kind:?} in {namespace} with {finalizer}"), |read| {
            let filter = if kind.is_built_in() { Filter::Held } else { Filter::All };
            let is_alike = |it: &Object| {
                !it.is_deleting() && (!kind.is_built_in() || it.has_finalizer(finalizer))
            };
            let list = kind.within(namespace).metadata().filtered(filter);
            let mut listed = read.list(&list, is_alike).unwrap_or_default();
            listed.sort_by_key(|it| !it.has_finalizer(finalizer));
            let whole = listed.iter().take(MAX_PEERS).filter_map(|it| read.whole(it).ok()?);
            Vec::from_iter(whole.filter(|it| trouble::of(read, it).is_none()))
        })
    };
    let near = within(object.namespace());
    let is_enough = !near.is_empty() || kind.is_built_in() || read.settled().is_err();
    if is_enough { near.to_vec() } else { within("").to_vec() }
}

/// After an upgrade, objects get another finalizer of the same project or none, and nothing may look for the old one.
fn obsolete(object: &Object, peers: &[Obj], old: &str) -> Option<Lead> {
    let peer = peers.first().filter(|_| peers.iter().all(|peer| !peer.has_finalizer(old)))?;
    let family = |name: &str| family_of(name.split('/').next().unwrap_or(name)).to_owned();
    let is_in_its_place = |new: &&String| {
        family(new) == family(old)
            && !object.has_finalizer(new)
            && peers.iter().all(|peer| peer.has_finalizer(new))
    };
    let (change, fact) = match peer.meta.finalizers.iter().find(is_in_its_place) {
        Some(new) => ("was probably renamed", format!("has {new} in its place")),
        None if peer.meta.creation_timestamp > object.meta.creation_timestamp => {
            ("may have been dropped", "is newer, and lacks it".to_owned())
        }
        None => return None,
    };
    let fix = "See the project's upgrade notes, and check that its cleanup is done.";
    Some(Lead {
        headline: Some(format!(
            "Its finalizer {change} in an upgrade, so that nothing looks for it"
        )),
        facts: vec![format!("The healthy {} {fact}", peer.id)],
        advice: vec![Advice::new(fix, None)],
        ..Lead::default()
    })
}

fn in_finalizers(object: &Object, peers: &[Obj], finalizer: &str) -> Option<Difference> {
    let managers = Vec::from_iter(peers.iter().map(|peer| peer.manager_of(finalizer)));
    let words = match (object.manager_of(finalizer), agreed(&managers)) {
        _ if peers.iter().all(|peer| !peer.has_finalizer(finalizer)) => {
            format!("has finalizer {finalizer}")
        }
        (Some(own), Some(Some(usual))) if own != *usual => {
            format!("got its finalizer from {own}, and not from {usual}")
        }
        _ => return None,
    };
    Some(Difference { words, is_telling: true })
}

/// Returns the value that all have, if they have the same.
fn agreed<T: PartialEq>(values: &[T]) -> Option<&T> {
    values.first().filter(|first| values.iter().all(|value| value == *first))
}

/// Compares one setting, where the peers agree on it.
fn differs(name: &str, own: Option<String>, usual: &[Option<String>]) -> Option<String> {
    match (own, agreed(usual)?) {
        (Some(own), None) => Some(format!("has {name}={own}")),
        (None, Some(usual)) => Some(format!("lacks {name}={usual}")),
        (Some(own), Some(usual)) if own != *usual => {
            Some(format!("has {name}={own}, and not {usual}"))
        }
        _ => None,
    }
}

fn in_metadata(object: &Object, peers: &[Obj]) -> Vec<Difference> {
    let families = users::families(object);
    let is_the_projects =
        |key: &str| key.split_once('/').is_some_and(|it| families.contains(family_of(it.0)));
    let both = || [object, &peers[0]].into_iter().map(|it| &it.meta);
    let labels = std::collections::BTreeSet::from_iter(both().flat_map(|it| it.labels.keys()));
    let annotations = both().flat_map(|it| &it.annotations);
    let annotations =
        annotations.filter(|(key, value)| is_the_projects(key) && is_a_setting(value));
    let annotations = std::collections::BTreeSet::from_iter(annotations.map(|(key, _)| key));
    let compare =
        |sort: &str, key: &str, value: for<'a> fn(&'a Object, &str) -> Option<&'a str>| {
            let [own, usual] = [vec![object], peers.iter().map(|peer| &**peer).collect()]
                .map(|all| Vec::from_iter(all.iter().map(|it| value(it, key).map(str::to_owned))));
            // Many a label only repeats its object's name.
            let is_a_name = own[0].as_deref() == Some(object.name())
                || usual[0].as_deref() == Some(peers[0].name());
            let words =
                differs(&format!("{sort} {key}"), own[0].clone(), &usual).filter(|_| !is_a_name)?;
            Some(Difference {
                words,
                is_telling: is_the_projects(key) || peers.len() > 1 && usual[0].is_some(),
            })
        };
    let annotations =
        annotations.into_iter().filter_map(|key| compare("annotation", key, Object::annotation));
    annotations
        .chain(labels.into_iter().filter_map(|key| compare("label", key, Object::label)))
        .collect()
}

/// A hash, an ID or a time differs between any two objects.
fn is_a_setting(value: &str) -> bool {
    value.len() <= MAX_SETTING && value.matches(|it: char| it.is_ascii_digit()).count() <= 2
}

fn in_status(object: &Object, peers: &[Obj]) -> Option<Difference> {
    let writers = Vec::from_iter(peers.iter().map(|peer| peer.status_writer()));
    let never_reached = |name: &&String| {
        object.condition(name).is_none()
            && peers.iter().all(|peer| peer.condition(name).is_some_and(|it| it.is_true()))
    };
    let usual = Vec::from_iter(peers[0].conditions().into_iter().map(|it| it.name));
    let words = match (object.status_writer(), agreed(&writers), usual.iter().find(never_reached)) {
        (None, Some(Some(usual)), _) if object.status_written().is_none() => {
            format!("has never had its status written by {usual}")
        }
        (Some(own), Some(Some(usual)), _) if own != *usual => {
            format!("has its status from {own}, and not from {usual}")
        }
        (_, _, Some(name)) => format!("has never had the condition {name}"),
        _ => return None,
    };
    Some(Difference { words, is_telling: true })
}

/// Compares the switches, the choices and the classes at the top of the spec. Other values may be private.
fn in_spec(object: &Object, peers: &[Obj]) -> Vec<Difference> {
    let is_a_choice = |value: &Value| {
        value.is_boolean()
            || value.as_str().is_some_and(|it| {
                it.starts_with(char::is_uppercase)
                    && it.len() <= MAX_SETTING
                    && it.chars().all(char::is_alphabetic)
            })
    };
    let mut keys = std::collections::BTreeSet::new();
    for one in [object, &peers[0]] {
        let fields = one.peek("/spec").and_then(Value::as_object).into_iter().flatten();
        let is_a_class = |key: &str| key.trim_end_matches("Name").to_lowercase().ends_with("class");
        keys.extend(
            fields
                .filter(|(key, value)| is_a_choice(value) || value.is_string() && is_a_class(key))
                .map(|(key, _)| key),
        );
    }
    let compare = |key: &String| {
        let value = |it: &Object| {
            let value = it.field(&pointer(["spec", key]))?;
            Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let usual = Vec::from_iter(peers.iter().map(|peer| value(peer)));
        let words = differs(&format!("spec.{key}"), value(object), &usual)?;
        Some(Difference { words, is_telling: peers.len() > 1 })
    };
    keys.into_iter().filter_map(compare).collect()
}
