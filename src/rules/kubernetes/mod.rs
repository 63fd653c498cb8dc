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

use crate::cluster::{ObjectId, kinds};

/// How webhooks and APIServices name the Service that they call.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceReference {
    namespace: String,
    name: String,
}

impl ServiceReference {
    fn id(&self) -> ObjectId {
        kinds::SERVICE.id(&self.namespace, &self.name)
    }
}
