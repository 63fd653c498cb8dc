//! Everything that is deleting beside an object, indexed once for all that ask.

use std::collections::HashMap;
use std::rc::Rc;

use super::users::Users;
use crate::model::{Filter, Kind, ListQuery, Obj, dedup_by_uid};
use crate::read::Reader;

/// Only so many are read whole, to see what they name.
const MAX_READ: usize = 2000;

#[derive(Default)]
pub struct Deleting {
    /// These are the objects of custom kinds.
    pub custom: Vec<Obj>,
    /// The key is the owner's name.
    pub by_owner: HashMap<String, Vec<Obj>>,
    pub by_name: HashMap<String, Vec<Obj>>,
    pub users: Users,
}

/// Asks for the deleting objects of a kind in a namespace, or in all namespaces if that is empty.
pub fn of_kind(kind: &Kind, namespace: &str) -> ListQuery {
    kind.within(namespace).metadata().filtered(Filter::Deleting(None))
}

pub fn within(read: &Reader, namespace: &str) -> Rc<Deleting> {
    read.shared(&format!("deleting in {namespace}"), |read| {
        let mut all: Vec<_> = if read.is_terminating(namespace) {
            // Its own check lists these anyway.
            read.contents(namespace, None).iter().filter(|it| it.is_deleting()).cloned().collect()
        } else if read.settled().is_ok() {
            let types = read.types().listable().filter(|it| it.namespaced || namespace.is_empty());
            types
                .flat_map(|it| {
                    read.list(&of_kind(&it.kind, namespace), |_| true).unwrap_or_default()
                })
                .collect()
        } else {
            Vec::new()
        };
        dedup_by_uid(&mut all);
        let custom: Vec<_> = all.iter().filter(|it| !it.id.kind.is_built_in()).cloned().collect();
        let mut deleting = Deleting {
            users: Users::among(custom.iter().take(MAX_READ).filter_map(|it| read.whole(it).ok()?)),
            custom,
            ..Deleting::default()
        };
        for object in &all {
            deleting.by_name.entry(object.name().to_owned()).or_default().push(object.clone());
            for owner in &object.meta.owner_references {
                deleting.by_owner.entry(owner.name.clone()).or_default().push(object.clone());
            }
        }
        deleting
    })
}
