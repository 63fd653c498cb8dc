//! What was asked. A recording keeps it, so every later release must be able to read it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Thing;
use crate::model::{Object, Selector};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Query {
    Objects(Vec<Request>),
    #[serde(rename = "survey")]
    Scan(Scan),
    /// Everything in a manifest. Any of it may be absent, and so may its type.
    Manifest(Vec<Request>),
    /// These objects hold or have these things of one project. Only `abandon` asks this, so no recording has it.
    #[serde(skip)]
    LeftBy(Vec<Request>, BTreeSet<Thing>),
}

/// An object as the user named it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    #[serde(rename = "type")]
    pub type_name: String,
    pub name: String,
    /// `None` searches a dump's namespaces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Set where one particular object is being watched: another of its name does not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
}

/// Everything that is deleting, within bounds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scan {
    /// None means all.
    pub types: Vec<String>,
    /// Empty for the whole cluster. `None` is the context's namespace, or all of a dump.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
}

impl Query {
    pub fn default_to(&mut self, namespace: &str) {
        let unset: Vec<_> = match self {
            Self::Objects(requests) | Self::Manifest(requests) | Self::LeftBy(requests, _) => {
                requests.iter_mut().map(|it| &mut it.namespace).collect()
            }
            Self::Scan(survey) => vec![&mut survey.namespace],
        };
        for place in unset {
            place.get_or_insert_with(|| namespace.to_owned());
        }
    }

    /// On a recording, asking nothing repeats its question, and its namespace is the default.
    pub fn follow(&mut self, recorded: Self) {
        let namespace = match &recorded {
            Self::Objects(requests) | Self::Manifest(requests) | Self::LeftBy(requests, _) => {
                requests.first().and_then(|it| it.namespace.clone())
            }
            Self::Scan(survey) => survey.namespace.clone(),
        };
        match self {
            Self::Scan(Scan { types, namespace: None, selector: None }) if types.is_empty() => {
                *self = recorded;
            }
            _ => namespace.iter().for_each(|namespace| self.default_to(namespace)),
        }
    }
}

impl Scan {
    pub fn covers_everything(&self) -> bool {
        self.types.is_empty()
            && self.selector.is_none()
            && self.namespace.as_deref().is_none_or(str::is_empty)
    }

    /// Its types and labels, as the end of a sentence.
    pub fn narrowing(&self) -> String {
        let types = (!self.types.is_empty()).then(|| format!(" among {}", self.types.join(",")));
        let labels = self.selector.as_ref().map(|it| format!(" with labels {}", it.as_str()));
        types.into_iter().chain(labels).collect()
    }

    /// As `abandon` takes them.
    pub fn arguments(&self, is_namespaced: bool) -> Vec<String> {
        let types = (!self.types.is_empty()).then(|| self.types.join(","));
        let chosen = self.selector.as_ref().map_or(vec!["--all"], |it| vec!["-l", it.as_str()]);
        let place = match self.namespace.as_deref() {
            _ if !is_namespaced => Vec::new(),
            None | Some("") => vec!["-A"],
            Some(namespace) => vec!["-n", namespace],
        };
        types.into_iter().chain(chosen.into_iter().chain(place).map(str::to_owned)).collect()
    }
}

impl Request {
    pub fn for_this_one(object: &Object) -> Self {
        Self {
            type_name: format!("{}.{}", object.id.kind, object.id.kind.group),
            name: object.name().to_owned(),
            namespace: Some(object.namespace().to_owned()),
            uid: Some(object.meta.uid.clone()),
        }
    }
}
