//! The deletions, anywhere in the cluster, that one dead webhook holds up.

use super::webhook;
use crate::diagnosis::taken::{self, Cleanups, owners};
use crate::model::{Filter, Obj, Object, ObjectId, kinds};
use crate::read::Reader;

/// Returns the objects that could take data with them, and whose delete or whose release the webhook refuses.
pub fn held_up_by(
    read: &Reader,
    configuration: &ObjectId,
    name: &str,
    rules: &dyn Cleanups,
) -> Vec<Obj> {
    let named =
        read.if_saved(|read| webhook::all(read, &[&configuration.kind], |it| it.name == name));
    let named = named.unwrap_or_default();
    let Some((_, webhook)) = named.iter().find(|(id, it)| id == configuration && it.fails_closed())
    else {
        return Vec::new();
    };
    let is_held_up = |object: &Object| match object.is_deleting() {
        true => !object.meta.finalizers.is_empty() && webhook.covers(read, "UPDATE", object),
        false => webhook.covers(read, "DELETE", object) && owners::is_going(read, object),
    };
    let with_data = taken::kinds_with_data(read, rules);
    let mut held = Vec::new();
    for kind in read.types().listable().map(|served| &served.kind) {
        let lists =
            |operation| webhook.rules.iter().any(|rule| rule.lists(read, operation, kind, ""));
        let all = kind.everywhere().metadata();
        let query = if lists("DELETE") && (with_data.contains(kind) || *kind == kinds::POD) {
            all
        } else if lists("UPDATE")
            && (with_data.contains(kind) || !kind.is_built_in() || *kind == kinds::PV)
        {
            all.filtered(Filter::Deleting(None))
        } else {
            continue;
        };
        held.extend(read.if_saved(|read| read.list(&query, |_| true)).unwrap_or_default());
    }
    held.retain(|object| is_held_up(object));
    held
}
