//! Saved objects in place of a cluster. What a dump lacks is not known, never absent.

mod clock;
mod files;
mod known_types;
mod load;
mod logs;
mod manifest;
mod parse;

use std::collections::BTreeMap;

use jiff::Timestamp;

pub use load::Saved;
pub use manifest::Manifest;

use crate::model::{Discovery, Gap, ListQuery, Log, LogQuery, Obj, ObjectId};

pub struct Dump {
    pub types: Discovery,
    pub captured_at: Timestamp,
    /// Set where nothing shows when it was saved, so that `captured_at` is only the earliest time.
    pub saved_by: Option<Timestamp>,
    pub gaps: Vec<Gap>,
    /// None of its objects seems to come from a cluster.
    pub is_a_manifest: bool,
    objects: BTreeMap<ObjectId, Obj>,
    logs: logs::Logs,
}

impl Dump {
    pub fn log(&self, query: &LogQuery) -> Result<Log, Gap> {
        self.logs.get(query)
    }

    pub fn get(&self, id: &ObjectId) -> Result<Obj, Gap> {
        self.objects.get(id).cloned().ok_or_else(|| Gap::not_in_dump(id).of_type(&id.kind))
    }

    pub fn list(&self, query: &ListQuery) -> Vec<Obj> {
        let in_scope = |id: &ObjectId| {
            id.kind == query.kind && (query.namespace.is_empty() || id.namespace == query.namespace)
        };
        (self.objects.range(query.kind.id(&query.namespace, "")..))
            .take_while(|(id, _)| in_scope(id))
            .filter(|(_, object)| query.filter.admits(object))
            .map(|(_, object)| object.clone())
            .collect()
    }
}
