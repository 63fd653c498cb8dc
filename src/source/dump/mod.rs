//! Saved objects in place of a cluster. What a dump lacks is not known, never absent.

mod clock;
mod compression;
mod definition;
mod files;
mod found;
mod inner_archive;
mod known_types;
mod layout;
mod limits;
mod load;
mod logs;
mod manifest;
mod parse;
mod sections;
mod shelf;
mod skim;
mod store;
#[cfg(test)]
mod tests;
mod unread;

use jiff::Timestamp;

pub use load::Saved;
pub use manifest::Manifest;

use crate::model::{Discovery, Gap, ListQuery, Log, LogQuery, Obj, ObjectId};

pub struct Dump {
    pub types: Discovery,
    pub captured_at: Timestamp,
    /// Set where collecting it took a while.
    pub began_at: Option<Timestamp>,
    /// Set where nothing shows when it was saved, so that `captured_at` is only the earliest time.
    pub saved_by: Option<Timestamp>,
    pub gaps: Vec<Gap>,
    /// What was passed over, in sentences.
    pub notes: Vec<String>,
    /// None of its objects seems to come from a cluster.
    pub is_a_manifest: bool,
    objects: store::Store,
    logs: logs::Logs,
}

impl Dump {
    pub fn log(&self, query: &LogQuery) -> Result<Log, Gap> {
        let LogQuery { pod, container, .. } = query;
        let saved = self.objects.get(pod).ok();
        let containers = saved.as_ref().and_then(|it| it.peek("/spec/containers")?.as_array());
        let containers = containers.into_iter().flatten().filter_map(|it| it["name"].as_str());
        let pods = self.objects.within(&pod.kind, "").map(store::Stored::id);
        let namesakes = pods.filter(|id| id.name == pod.name && *id != pod);
        let neighbours = logs::Neighbours {
            containers: containers.filter(|it| it != container).map(str::to_owned).collect(),
            has_namesake: namesakes.count() > 0,
        };
        self.logs.get(query, &neighbours)
    }

    pub fn get(&self, id: &ObjectId) -> Result<Obj, Gap> {
        self.objects.get(id)
    }

    pub fn list(&self, query: &ListQuery) -> Result<Vec<Obj>, Gap> {
        self.objects.list(query)
    }
}
