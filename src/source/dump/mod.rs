//! Saved objects in place of a cluster. What a dump lacks is not known, never absent.

mod clock;
mod files;
mod known_types;
mod layout;
mod load;
mod logs;
mod manifest;
mod parse;
mod sections;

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
    /// What was passed over, in sentences.
    pub notes: Vec<String>,
    /// None of its objects seems to come from a cluster.
    pub is_a_manifest: bool,
    objects: BTreeMap<ObjectId, Obj>,
    logs: logs::Logs,
}

impl Dump {
    pub fn log(&self, query: &LogQuery) -> Result<Log, Gap> {
        let LogQuery { pod, container, .. } = query;
        let containers =
            self.objects.get(pod).and_then(|it| it.peek("/spec/containers")?.as_array());
        let containers = containers.into_iter().flatten().filter_map(|it| it["name"].as_str());
        let pods = self.objects.range(pod.kind.id("", "")..).map(|(id, _)| id);
        let namesakes = pods
            .take_while(|id| id.kind == pod.kind)
            .filter(|id| id.name == pod.name && *id != pod);
        let neighbours = logs::Neighbours {
            containers: containers.filter(|it| it != container).map(str::to_owned).collect(),
            has_namesake: namesakes.count() > 0,
        };
        self.logs.get(query, &neighbours)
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
