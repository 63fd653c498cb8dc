//! What must exist before an object is made again.

use k8s_openapi::api::core::v1::PodSpec;

use crate::diagnosis::taken::claims::StatefulSetSpec;
use crate::model::{Object, ObjectId, kinds};

/// Objects are made in this order. A workload must find its claims, or it makes empty ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Namespaces and CRDs hold the rest.
    Container,
    /// Volumes and other cluster-scoped objects come here, with the accounts that token Secrets name.
    Foundation,
    Configuration,
    /// Whatever runs Pods comes here, with custom resources, since their operators may do so.
    Workload,
    /// Webhooks and APIServices block requests until their servers answer.
    Caller,
    /// A quota may have been lowered below what was already there.
    Quota,
}

impl Stage {
    pub fn of(object: &Object) -> Self {
        let is_any = |all: &[&_]| all.contains(&&object.id.kind);
        match () {
            _ if is_any(&[&kinds::NAMESPACE, &kinds::CRD]) => Self::Container,
            _ if is_any(&[&kinds::VALIDATING, &kinds::MUTATING, &kinds::API_SERVICE]) => {
                Self::Caller
            }
            _ if is_any(&[&kinds::SERVICE_ACCOUNT, &kinds::SNAPSHOT_CONTENT]) => Self::Foundation,
            _ if object.is(&kinds::RESOURCE_QUOTA) => Self::Quota,
            _ if object.is(&kinds::SNAPSHOT) => Self::Configuration,
            _ if !object.id.kind.is_built_in() || pod_spec(object).is_some() => Self::Workload,
            _ if object.namespace().is_empty() => Self::Foundation,
            _ => Self::Configuration,
        }
    }
}

pub fn pod_spec(object: &Object) -> Option<PodSpec> {
    let places = ["/spec/template/spec", "/spec/jobTemplate/spec/template/spec"];
    let own = object.is(&kinds::POD).then_some("/spec");
    let place = own.or(places.into_iter().find(|place| object.peek(place).is_some()));
    object.parse(place.filter(|_| object.id.kind.is_built_in())?).ok()
}

/// Returns the claims, Secrets and ConfigMaps without which the object's Pods do not start.
pub fn of(object: &Object) -> Vec<ObjectId> {
    let spec = pod_spec(object).unwrap_or_default();
    let mut named = Vec::new();
    let (secret, config_map) = (&kinds::SECRET, &kinds::CONFIG_MAP);
    for volume in spec.volumes.into_iter().flatten() {
        named.extend(volume.persistent_volume_claim.map(|it| (&kinds::PVC, it.claim_name, None)));
        named.extend(
            volume.secret.map(|it| (secret, it.secret_name.unwrap_or_default(), it.optional)),
        );
        named.extend(volume.config_map.map(|it| (config_map, it.name, it.optional)));
        for source in volume.projected.and_then(|it| it.sources).into_iter().flatten() {
            named.extend(source.secret.map(|it| (secret, it.name, it.optional)));
            named.extend(source.config_map.map(|it| (config_map, it.name, it.optional)));
        }
    }
    for container in spec.containers.into_iter().chain(spec.init_containers.into_iter().flatten()) {
        for source in container.env.into_iter().flatten().filter_map(|it| it.value_from) {
            named.extend(source.secret_key_ref.map(|it| (secret, it.name, it.optional)));
            named.extend(source.config_map_key_ref.map(|it| (config_map, it.name, it.optional)));
        }
        for source in container.env_from.into_iter().flatten() {
            named.extend(source.secret_ref.map(|it| (secret, it.name, it.optional)));
            named.extend(source.config_map_ref.map(|it| (config_map, it.name, it.optional)));
        }
    }
    let required =
        named.into_iter().filter(|(_, name, optional)| *optional != Some(true) && !name.is_empty());
    let mut ids =
        Vec::from_iter(required.map(|(kind, name, _)| kind.id(object.namespace(), &name)));
    if object.is(&kinds::STATEFUL_SET) {
        ids.extend(object.parse::<StatefulSetSpec>("/spec").unwrap_or_default().claims(&object.id));
    }
    ids.retain(|id| !is_made_by_kubernetes(id));
    ids
}

/// Every namespace gets this ConfigMap, which holds the cluster's own certificate.
pub const ROOT_CERTIFICATE: &str = "kube-root-ca.crt";

pub fn is_made_by_kubernetes(id: &ObjectId) -> bool {
    id.kind == kinds::LEASE || id.kind == kinds::CONFIG_MAP && id.name == ROOT_CERTIFICATE
}
