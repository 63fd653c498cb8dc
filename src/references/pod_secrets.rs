//! The Secrets that a Pod mounts, or from which it takes variables.

use serde::Deserialize;

use crate::model::{Object, ObjectId, kinds};
use crate::read::Reader;

/// Only the names are declared here, so a recording keeps nothing else of the Pod's settings.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PodSpec {
    volumes: Vec<Volume>,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Volume {
    secret: Named,
    projected: Projected,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Projected {
    sources: Vec<Source>,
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Source {
    secret: Named,
    secret_ref: Named,
    secret_key_ref: Named,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Named {
    name: Option<String>,
    secret_name: Option<String>,
}

pub fn of(read: &Reader, pod: &Object) -> Vec<ObjectId> {
    let spec: PodSpec = read.view(pod, "/spec").unwrap_or_default();
    let projected = spec.volumes.iter().flat_map(|volume| &volume.projected.sources);
    let variables = spec.containers.iter().flat_map(|container| {
        container.env.iter().map(|variable| &variable.value_from).chain(&container.env_from)
    });
    projected
        .chain(variables)
        .flat_map(|source| [&source.secret, &source.secret_ref, &source.secret_key_ref])
        .chain(spec.volumes.iter().map(|volume| &volume.secret))
        .filter_map(|secret| secret.name.as_ref().or(secret.secret_name.as_ref()))
        .map(|name| kinds::SECRET.id(pod.namespace(), name))
        .collect()
}
