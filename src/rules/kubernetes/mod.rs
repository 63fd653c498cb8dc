//! Kubernetes' own causes, and its built-in finalizers. None of those is removed unless named.

pub mod access;
pub mod admission;
mod api_service;
mod caller;
pub mod collector;
mod conversion;
mod crd;
mod cycle;
pub mod data;
mod driver;
mod forced_namespace;
pub mod in_use;
pub mod kubelet;
pub mod left;
mod load_balancer;
mod namespace;
mod owner;
mod ownership;
mod pod;
pub mod stranded;
mod unreleased;
mod volume;

use serde::Deserialize;

use crate::model::{ObjectId, kinds};
use crate::read::Reader;
use crate::rules::support::Check;

pub static CHECKS: &[&Check] = &[
    &namespace::CHECK,
    &pod::CHECK,
    &api_service::CHECK,
    &conversion::CHECK,
    &in_use::CHECK,
    &load_balancer::CHECK,
    &crd::CHECK,
    &volume::CHECK,
    &owner::CHECK,
    &cycle::CHECK,
    &unreleased::CHECK,
    &forced_namespace::CHECK,
    &admission::CHECK,
    &admission::dump::CHECK,
];

pub const FOREGROUND: &str = "foregroundDeletion";
const ORPHAN: &str = "orphan";
const GARBAGE_COLLECTION: &str =
    "https://kubernetes.io/docs/concepts/architecture/garbage-collection/";

/// How webhooks and APIServices name the Service that they call.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ServiceReference {
    namespace: String,
    name: String,
    path: String,
}

impl ServiceReference {
    fn id(&self) -> ObjectId {
        kinds::SERVICE.id(&self.namespace, &self.name)
    }

    /// Some webhooks, such as Hive's, are called through the API server as an aggregated API.
    pub fn final_destination(&self, read: &Reader) -> ObjectId {
        let through_api_server =
            (self.namespace.as_str(), self.name.as_str()) == ("default", "kubernetes");
        let behind = || {
            let ["", "apis", group, version, ..] = self.path.split('/').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let registration =
                read.get(&kinds::API_SERVICE.id("", &format!("{version}.{group}"))).ok()??;
            read.view::<Option<Self>>(&registration, "/spec/service").ok()?
        };
        through_api_server.then(behind).flatten().as_ref().unwrap_or(self).id()
    }
}
