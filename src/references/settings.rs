//! The objects from which a controller takes the settings and the credentials for an object's cleanup.

use indexmap::IndexMap;
use jiff::Timestamp;

use super::{loose, pod_settings, under};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;

const MAX_FOLLOWED: usize = 24;

/// This is a write to an object. Of two, the later one is the greater.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub time: Timestamp,
    pub id: ObjectId,
}

impl Change {
    /// A custom object's status changes with each of its users, so only its spec counts.
    pub fn last_of(object: &Object) -> Option<Self> {
        let time = match object.id.kind.is_built_in() {
            true => object.last_change(),
            false => object.spec_written().max(object.meta.creation_timestamp),
        };
        Some(Self { time: time?, id: object.id.clone() })
    }
}

/// Returns the last write to any of them. They are the custom objects that it names, those that these name in turn,
/// the Secrets of the object and of each identity among them, and all that the controller's `pods` are given.
pub fn last_change_of_settings(read: &Reader, object: &Object, pods: &[Obj]) -> Option<Change> {
    // The Secrets of a cluster-scoped identity are in the controller's namespace.
    let home = pods.first().map_or("", |pod| pod.namespace());
    let get = |id: &ObjectId| read.if_saved(|read| read.get(id)).unwrap_or_default();
    read.record_undiscovered_relatives(&object.id.kind);
    let mut found = IndexMap::<ObjectId, Option<Obj>>::new();
    let mut named = named_by(read, object, true, home);
    while !named.is_empty() {
        let known = found.len();
        for id in named.drain(..).filter(|id| *id != object.id).take(MAX_FOLLOWED - known) {
            found.entry(id).or_insert_with_key(get);
        }
        for next in found[known..].values().flatten().filter(|next| !next.is(&kinds::SECRET)) {
            let is_identity =
                ["ProviderConfig", "Identity"].iter().any(|end| next.id.kind.name.ends_with(end));
            named.extend(named_by(read, next, is_identity, home));
        }
    }
    for id in pods.iter().flat_map(|pod| pod_settings::of(read, pod)) {
        found.entry(id).or_insert_with_key(get);
    }
    found.values().flatten().filter_map(|found| Change::last_of(found)).max()
}

fn named_by(read: &Reader, from: &Object, with_secrets: bool, home: &str) -> Vec<ObjectId> {
    let namespace = if from.namespace().is_empty() { home } else { from.namespace() };
    let in_spec = under(from, "/spec").into_iter().map(|mention| (mention, with_secrets));
    let in_labels = loose(from).filter(|mention| mention.at.starts_with("/metadata/labels"));
    let mentions = in_spec.chain(in_labels.map(|mention| (mention, false)));
    let mut named = Vec::new();
    for (mention, with_secrets) in mentions.filter(|(mention, _)| !mention.leads_down()) {
        let mut ids = Vec::from_iter(mention.resolve_in(read, from, namespace));
        // A reference that leaves out its kind may fit several, and any of them may be the one.
        if ids.is_empty() && mention.at.ends_with("Ref") {
            let kinds =
                read.types().iter().filter(|served| served.kind.group == from.id.kind.group);
            let possible = kinds.map(|served| mention.id_as(&served.kind, namespace));
            ids.extend(possible.filter(|id| mention.may_mean(from, id)));
        }
        ids.retain(|id| !id.kind.is_built_in() || with_secrets && id.kind == kinds::SECRET);
        if !ids.is_empty() {
            mention.keep(from);
        }
        named.append(&mut ids);
    }
    named
}
