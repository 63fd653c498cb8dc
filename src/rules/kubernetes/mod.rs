//! Kubernetes' own causes, and its built-in finalizers. None of those is removed unless named.

pub mod admission;
pub mod api_service;
pub mod conversion;
pub mod crd;
pub mod cycle;
pub mod forced_namespace;
pub mod in_use;
pub mod load_balancer;
pub mod namespace;
pub mod owner;
pub mod pod;
pub mod unreleased;
pub mod volume;

use serde::Deserialize;

use crate::cluster::{ObjectId, Reader, kinds};

/// How webhooks and APIServices name the Service that they call.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceReference {
    namespace: String,
    name: String,
    path: String,
}

impl ServiceReference {
    fn id(&self) -> ObjectId {
        kinds::SERVICE.id(&self.namespace, &self.name)
    }

    /// Some webhooks, such as Hive's, are called through the API server as an aggregated API.
    fn final_destination(&self, read: &Reader) -> ObjectId {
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
