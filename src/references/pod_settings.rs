//! The objects from which a Pod takes its identity, its files and its variables.

use serde::Deserialize;

use crate::model::{Kind, Object, ObjectId, kinds};
use crate::read::Reader;

static SECRET_PROVIDER_CLASS: Kind = Kind::of("secrets-store.csi.x-k8s.io", "SecretProviderClass");

/// Only the names are declared here, so a recording keeps nothing else of the Pod's settings.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    service_account_name: Option<String>,
    volumes: Vec<Source>,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    env: Vec<Variable>,
    env_from: Vec<Source>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Variable {
    value_from: Source,
}

/// A volume, a part of a projected one and the source of a variable each set one of these.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Source {
    secret: Named,
    secret_ref: Named,
    secret_key_ref: Named,
    config_map: Named,
    config_map_ref: Named,
    config_map_key_ref: Named,
    csi: Csi,
    projected: Option<Projected>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Projected {
    sources: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    secret: Named,
    config_map: Named,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Csi {
    volume_attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attributes {
    secret_provider_class: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Named {
    name: Option<String>,
    secret_name: Option<String>,
}

pub fn of(read: &Reader, pod: &Object) -> Vec<ObjectId> {
    let spec: PodSpec = read.view(pod, "/spec").unwrap_or_default();
    let variables = spec.containers.iter().flat_map(|container| {
        container.env.iter().map(|variable| &variable.value_from).chain(&container.env_from)
    });
    let mut names = vec![(&kinds::SERVICE_ACCOUNT, &spec.service_account_name)];
    for source in spec.volumes.iter().chain(variables) {
        let parts = source.projected.iter().flat_map(|projected| &projected.sources);
        let pairs = parts.map(|part| (&part.secret, &part.config_map)).chain([
            (&source.secret, &source.config_map),
            (&source.secret_ref, &source.config_map_ref),
            (&source.secret_key_ref, &source.config_map_key_ref),
        ]);
        for (secret, config_map) in pairs {
            names.extend([&secret.name, &secret.secret_name].map(|name| (&kinds::SECRET, name)));
            names.push((&kinds::CONFIG_MAP, &config_map.name));
        }
        names.push((&SECRET_PROVIDER_CLASS, &source.csi.volume_attributes.secret_provider_class));
    }
    let ids = names.into_iter().map(|(kind, name)| Some(kind.id(pod.namespace(), name.as_ref()?)));
    ids.flatten().collect()
}
