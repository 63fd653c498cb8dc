//! The reads of one diagnosis as `why --save` writes them. Every later release must read this.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::cloud::{Finding, Question, aws};
use crate::model::{
    Filter, Gap, Hint, Kind, ListQuery, LogQuery, ObjectId, Probe, ResourceType, SavedObject,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reads {
    #[serde(flatten)]
    pub origin: Capture,
    pub types: Vec<SavedType>,
    /// Groups and versions whose discovery failed.
    pub stale: BTreeSet<(String, String)>,
    /// By the request's `key`.
    pub answers: BTreeMap<String, Answer<SavedObject>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    pub source: String,
    pub observed_at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved_by: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub began_at: Option<Timestamp>,
    pub is_dump: bool,
    #[serde(rename = "hasAzure")]
    pub has_cloud: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_aws: bool,
    pub flaws: Vec<Gap>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedType {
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
pub enum Answer<O> {
    /// None at all is proof of absence. For a probe: it was accepted, with this result.
    Objects(Vec<O>),
    Refused(String),
    Lines(Vec<String>),
    ExistsInAzure,
    GoneFromAzure(String),
    FromAws(Finding),
    Unread(Gap),
}

pub trait Request {
    fn key(&self) -> String;
}

impl Request for ObjectId {
    fn key(&self) -> String {
        format!("get {}", self.path())
    }
}

impl Request for ListQuery {
    fn key(&self) -> String {
        let mut key = format!("list {}", self.kind.id(&self.namespace, "").path());
        key.extend(self.metadata_only.then_some(" metadata"));
        key.extend(matches!(self.filter, Filter::Deleting(_)).then_some(" deleting"));
        key.extend((self.filter == Filter::Held).then_some(" held"));
        key.extend((self.filter == Filter::Any).then_some(" any"));
        key.extend(self.filter.as_parameter().map(|(name, value)| format!(" {name}={value}")));
        key.extend(self.hint.as_ref().map(|hint| match hint {
            Hint::Field(path, value) => format!(" where {path}={value}"),
            Hint::Mentions(word) => format!(" with {word}"),
        }));
        key
    }
}

impl Request for Probe {
    /// A recording keeps the answer under this key, so no key may ever change.
    fn key(&self) -> String {
        match self {
            Self::Update { object, remove: None, .. } => format!("dry-run {}", object.path()),
            Self::Update { object, remove: Some(field), .. } => {
                format!("dry-run {} remove {field}", object.path())
            }
            Self::Delete { object, .. } => {
                format!("dry-run {} delete", object.path())
            }
            Self::DeleteCollection { kind, namespace } => {
                format!("dry-run {} delete collection", kind.id(namespace, "").path())
            }
            Self::Subresource { object, subresource, .. } => {
                format!("dry-run {} update {subresource}", object.path())
            }
            Self::Conversion { kind, namespace } => {
                format!("convert {}", kind.id(namespace, "").path())
            }
        }
    }
}

impl Request for LogQuery {
    fn key(&self) -> String {
        let run = if self.previous { "previous" } else { "current" };
        format!("log {} {} {run}", self.pod.path(), self.container)
    }
}

impl Request for Question {
    fn key(&self) -> String {
        let (aws::Place { region, account, witness, .. }, about) = match self {
            Self::Azure(resource) => return format!("azure {}", resource.id),
            Self::Aws(place, about) => (place, about),
        };
        let owner =
            account.as_ref().or(witness.as_ref().map(|it| &it.id)).map_or("", String::as_str);
        match about {
            aws::About::Existence(it) => format!("aws {region} {owner} exists {}", it.id),
            aws::About::Holders(it) => format!("aws {region} {owner} holders {}", it.id),
        }
    }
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
