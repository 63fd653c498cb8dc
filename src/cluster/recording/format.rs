//! The reads of one diagnosis as `why --save` writes them. Every later release must read this.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::azure::{Existence, Resource};
use crate::cluster::object::Excerpt;
use crate::cluster::snapshot::Answers;
use crate::cluster::{
    Filter, Gap, Kind, ListQuery, LogQuery, Obj, ObjectId, Probe, Reply, ResourceType, Snapshot,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reads {
    #[serde(flatten)]
    pub(super) origin: Origin,
    pub(super) types: Vec<SavedType>,
    /// Groups and versions whose discovery failed.
    pub(super) stale: BTreeSet<(String, String)>,
    /// By the request's `key`.
    pub(super) answers: BTreeMap<String, Answer<Excerpt>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub source: String,
    pub observed_at: Timestamp,
    pub is_dump: bool,
    pub has_azure: bool,
    pub flaws: Vec<Gap>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SavedType {
    group: String,
    kind: String,
    plural: String,
    singular: String,
    short_names: Vec<String>,
    versions: Vec<String>,
    namespaced: bool,
    stored: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Answer<O> {
    /// None at all is proof of absence. For a probe: it was accepted, with this result.
    Objects(Vec<O>),
    Refused(String),
    Lines(Vec<String>),
    ExistsInAzure,
    GoneFromAzure(String),
    Unread(Gap),
}

pub(super) trait Request {
    fn key(&self) -> String;
}

impl Request for ObjectId {
    fn key(&self) -> String {
        format!("get {}", path(self))
    }
}

impl Request for ListQuery {
    fn key(&self) -> String {
        let mut key = format!("list {}", path(&self.kind.id(&self.namespace, "")));
        key.extend(self.metadata_only.then_some(" metadata"));
        key.extend(matches!(self.filter, Filter::Deleting(_)).then_some(" deleting"));
        key.extend(self.filter.as_parameter().map(|(name, value)| format!(" {name}={value}")));
        key
    }
}

impl Request for Probe {
    fn key(&self) -> String {
        match self {
            Self::Update { object, remove: None, .. } => format!("dry-run {}", path(object)),
            Self::Update { object, remove: Some(field), .. } => {
                format!("dry-run {} remove {field}", path(object))
            }
            Self::Conversion { kind, namespace } => {
                format!("convert {}", path(&kind.id(namespace, "")))
            }
        }
    }
}

impl Request for LogQuery {
    fn key(&self) -> String {
        let run = if self.previous { "previous" } else { "current" };
        format!("log {} {} {run}", path(&self.pod), self.container)
    }
}

impl Request for Resource {
    fn key(&self) -> String {
        format!("azure {}", self.id)
    }
}

fn path(id: &ObjectId) -> String {
    format!("{}/{}/{}", id.kind.argument(), id.namespace, id.name)
}

impl Reads {
    /// `examined` are the objects that the diagnosis explained.
    pub fn of(snapshot: &Snapshot, examined: &HashSet<&ObjectId>) -> Self {
        let objects = |all: &[Obj]| {
            Answer::Objects(
                all.iter().map(|it| Excerpt::of(it, examined.contains(&it.id))).collect(),
            )
        };
        let answers = [
            saved(&snapshot.objects, |found| objects(found.as_slice())),
            saved(&snapshot.lists, |listed| objects(listed)),
            saved(&snapshot.logs, |log| Answer::Lines(log.taken())),
            saved(&snapshot.probes, |reply| match reply {
                Reply::Accepted(result) => objects(result.as_slice()),
                Reply::Refused(message) => Answer::Refused(message.clone()),
            }),
            saved(&snapshot.resources, |existence| match existence {
                Existence::Exists => Answer::ExistsInAzure,
                Existence::Gone(code) => Answer::GoneFromAzure(code.clone()),
            }),
        ];
        let source = snapshot.source;
        Self {
            origin: Origin {
                source: source.describe(),
                observed_at: snapshot.now,
                is_dump: source.is_dump(),
                has_azure: snapshot.has_azure(),
                flaws: source.flaws().to_vec(),
            },
            types: source.types().iter().cloned().map(SavedType::from).collect(),
            stale: source.types().stale.clone(),
            answers: answers.into_iter().flatten().collect(),
        }
    }
}

fn saved<Q: Request, A>(
    answers: &Answers<Q, A>,
    save: impl Fn(&A) -> Answer<Excerpt>,
) -> Vec<(String, Answer<Excerpt>)> {
    let save = |answer: &Result<A, Gap>| {
        answer.as_ref().map_or_else(|gap| Answer::Unread(gap.clone()), &save)
    };
    answers.known.borrow().iter().map(|(request, answer)| (request.key(), save(answer))).collect()
}

impl From<ResourceType> for SavedType {
    fn from(it: ResourceType) -> Self {
        let ResourceType { kind, plural, singular, short_names, versions, namespaced, stored } = it;
        let (group, kind) = (kind.group.into_owned(), kind.name.into_owned());
        Self { group, kind, plural, singular, short_names, versions, namespaced, stored }
    }
}

impl From<SavedType> for ResourceType {
    fn from(it: SavedType) -> Self {
        let SavedType { group, kind, plural, singular, short_names, versions, namespaced, stored } =
            it;
        let kind = Kind::new(&group, &kind);
        Self { kind, plural, singular, short_names, versions, namespaced, stored }
    }
}
