//! The objects that a type or a selector chooses for a look ahead.

use super::Scan;
use crate::model::{Obj, Object, dedup_by_uid};
use crate::read::Reader;

/// Those that are not deleting. The scan itself has found the others, and has refused an unknown type.
pub(super) fn not_deleting(read: &Reader, scan: &Scan) -> Vec<Obj> {
    let namespace = scan.namespace.as_deref().unwrap_or_default();
    let in_scope = read.types().listable().filter(|each| each.namespaced || namespace.is_empty());
    let types: Vec<_> = match scan.types.is_empty() {
        true => in_scope.collect(),
        false => scan.types.iter().flat_map(|typed| read.types().matching(typed)).collect(),
    };
    let is_chosen = |object: &Object| {
        !object.is_deleting() && scan.selector.as_ref().is_none_or(|labels| labels.admits(object))
    };
    let mut chosen = Vec::new();
    for resource in types {
        let query = resource.kind.within(if resource.namespaced { namespace } else { "" });
        chosen.extend(read.list(&query.metadata(), is_chosen).unwrap_or_default());
    }
    dedup_by_uid(&mut chosen);
    chosen
}
