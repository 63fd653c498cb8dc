//! How the held object differs from the healthy ones of its kind, which show what is normal.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Held, Lead};
use crate::diagnosis::{Advice, Reports};
use crate::explain::{trouble, users};
use crate::model::{Filter, Obj, Object, family_of, pointer};
use crate::text;

const MAX_PEERS: usize = 4;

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
    differences.extend(in_labels(object, &peers));
    differences.extend(in_status(object, &peers).filter(|_| !object.id.kind.is_built_in()));
    // A rule that knows the finalizer knows its settings too, and one of those may be all that keeps the data.
    if cause.if_forced.is_none() {
        differences.extend(in_settings(object, &peers));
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
    let advice = format!(
        "Compare it with {}. Find out what a setting does before you change it, since it may keep data.",
        first.id
    );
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

/// Tells whether the value only turns something on or off. Any other value of an annotation or a spec may be a secret.
fn is_a_flag(value: &Value) -> bool {
    value.is_boolean() || value == "true" || value == "false"
}

fn in_labels(object: &Object, peers: &[Obj]) -> Vec<Difference> {
    let keys = BTreeSet::from_iter(object.meta.labels.keys().chain(peers[0].meta.labels.keys()));
    let compare = |key: &String| {
        let value = |it: &Object| it.label(key).map(str::to_owned);
        let (own, usual) = (value(object), Vec::from_iter(peers.iter().map(|peer| value(peer))));
        // Many a label only repeats its object's name.
        let is_a_name =
            own.as_deref() == Some(object.name()) || usual[0].as_deref() == Some(peers[0].name());
        let words = differs(&format!("label {key}"), own, &usual).filter(|_| !is_a_name)?;
        let is_telling = is_the_projects(object, key) || peers.len() > 1 && usual[0].is_some();
        Some(Difference { words, is_telling })
    };
    keys.into_iter().filter_map(compare).collect()
}

fn is_the_projects(object: &Object, key: &str) -> bool {
    key.split_once('/').is_some_and(|it| users::families(object).contains(family_of(it.0)))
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

/// Compares the flags and the classes at the top of the spec, and the flags among its project's annotations.
fn in_settings(object: &Object, peers: &[Obj]) -> Vec<Difference> {
    let mut settings = BTreeSet::new();
    for one in [object, &peers[0]] {
        let fields = one.peek("/spec").and_then(Value::as_object).into_iter().flatten();
        settings.extend(fields.map(|(key, _)| (format!("spec.{key}"), pointer(["spec", key]))));
        let annotations = one.meta.annotations.keys().filter(|key| is_the_projects(object, key));
        settings.extend(
            annotations.map(|key| {
                (format!("annotation {key}"), pointer(["metadata", "annotations", key]))
            }),
        );
    }
    let compare = |(name, at): (String, String)| {
        let is_a_class = name.starts_with("spec.")
            && name.trim_end_matches("Name").to_lowercase().ends_with("class");
        let may_be_shown = |it: &Object| {
            it.peek(&at).is_none_or(|it| is_a_flag(it) || is_a_class && it.is_string())
        };
        (may_be_shown(object) && peers.iter().all(|peer| may_be_shown(peer))).then_some(())?;
        let value = |it: &Object| {
            let value = it.field(&at)?;
            Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let usual = Vec::from_iter(peers.iter().map(|peer| value(peer)));
        let is_telling = peers.len() > 1 || at.starts_with("/metadata");
        Some(Difference { words: differs(&name, value(object), &usual)?, is_telling })
    };
    settings.into_iter().filter_map(compare).collect()
}
