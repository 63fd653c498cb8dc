//! The objects from which a controller takes the settings and the credentials for an object's cleanup.

use indexmap::IndexMap;
use jiff::Timestamp;

use super::{loose, pod_settings, under};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;

const MAX_FOLLOWED: usize = 24;

/// Returns when any of them was last written. They are the custom objects that it names, those that these name in turn,
/// the Secrets of the object and of each identity among them, and all that the controller's `pods` are given.
pub fn settings_written(read: &Reader, object: &Object, pods: &[Obj]) -> Option<Timestamp> {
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
    // A custom object's status changes with each of its users, so only its spec counts.
    let written = |found: &Obj| match found.id.kind.is_built_in() {
        true => found.last_change(),
        false => found.spec_written().max(found.meta.creation_timestamp),
    };
    found.values().flatten().filter_map(written).max()
}

fn named_by(read: &Reader, from: &Object, with_secrets: bool, home: &str) -> Vec<ObjectId> {
    let namespace = if from.namespace().is_empty() { home } else { from.namespace() };
    let in_spec = under(from, "/spec").into_iter().map(|mention| (mention, with_secrets));
    let in_labels = loose(from).filter(|mention| mention.at.starts_with("/metadata"));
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
