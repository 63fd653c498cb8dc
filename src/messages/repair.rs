//! Changes in the cluster that may have mended an error. A controller in a long backoff has yet to notice them.

use jiff::Timestamp;

use super::Message;
use crate::controller::rights;
use crate::model::{Obj, Object};
use crate::read::Reader;

/// Returns when the object that the error misses, or the rights of the account that it names, were last written.
pub fn last(read: &Reader, object: &Object, error: &Message) -> Option<Timestamp> {
    let names = error.names();
    let missed = names.get("kind").zip(names.get("name")).into_iter().flat_map(|(kind, name)| {
        let (namespace, name) = name.split_once('/').unwrap_or((object.namespace(), name));
        let ids = read
            .types()
            .matching(kind)
            .into_iter()
            .map(move |served| served.kind.id(namespace, name));
        ids.filter_map(|id| read.if_saved(|read| read.get(&id)).ok()?)
    });
    let namespace = names.get("namespace").map_or("", String::as_str);
    let granting = names.get("user").into_iter().flat_map(|user| {
        read.if_saved(|read| rights::held_by(read, user, namespace)).unwrap_or_default()
    });
    missed.chain(granting).filter_map(|found: Obj| found.last_change()).max()
}
