//! Asks the API server which types it serves, and survives groups that do not answer.

use base64::Engine;
use futures::{StreamExt, stream};
use serde::Deserialize;

use super::api::{Api, Call, Failure};
use super::types::group_path;
use super::{Kind, ResourceType, Types};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
    application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";

#[derive(Deserialize)]
#[serde(tag = "kind")]
enum Index {
    #[serde(rename = "APIGroupDiscoveryList")]
    Aggregated { items: Option<Vec<AggregatedGroup>> },
    #[serde(rename = "APIVersions")]
    Core { versions: Vec<String> },
    #[serde(rename = "APIGroupList")]
    Groups { groups: Vec<LegacyGroup> },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AggregatedGroup {
    metadata: Named,
    versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LegacyGroup {
    name: String,
    versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Version {
    version: String,
    freshness: String,
    resources: Vec<Resource>,
}

/// One resource, in either format.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    #[serde(alias = "name")]
    resource: String,
    #[serde(alias = "singularName")]
    singular_resource: String,
    kind: String,
    response_kind: Option<ResponseKind>,
    scope: String,
    namespaced: bool,
    short_names: Vec<String>,
    verbs: Option<Vec<String>>,
    storage_version_hash: String,
}

#[derive(Deserialize)]
struct ResponseKind {
    kind: String,
}

pub async fn discover(api: &Api) -> Result<Types, Failure> {
    let [core, named] = ["/api", "/apis"].map(|path| Call::get(path).accepting(AGGREGATED));
    let (core, named) = futures::try_join!(api.json::<Index>(&core), api.json::<Index>(&named))?;
    let mut types = Types::default();
    let mut unlisted = Vec::new();
    for index in [core, named] {
        match index {
            Index::Aggregated { items } => {
                for group in items.unwrap_or_default() {
                    for version in group.versions {
                        record(&mut types, &group.metadata.name, version);
                    }
                }
            }
            Index::Core { versions } => {
                unlisted.extend(versions.into_iter().map(|version| (String::new(), version)));
            }
            Index::Groups { groups } => unlisted.extend(groups.into_iter().flat_map(|group| {
                group.versions.into_iter().map(move |it| (group.name.clone(), it.version))
            })),
        }
    }
    let mut answers = stream::iter(unlisted)
        .map(|(group, version)| async move { (list_version(api, &group, version).await, group) })
        .buffered(super::snapshot::MOST_IN_FLIGHT);
    while let Some((version, group)) = answers.next().await {
        record(&mut types, &group, version);
    }
    Ok(types)
}

async fn list_version(api: &Api, group: &str, version: String) -> Version {
    match api.json::<Version>(&Call::get(group_path(group, &version))).await {
        Ok(listed) => Version { version, ..listed },
        Err(_) => Version { version, freshness: "Stale".to_owned(), resources: Vec::new() },
    }
}

fn record(types: &mut Types, group: &str, version: Version) {
    if version.freshness == "Stale" {
        types.stale.insert((group.to_owned(), version.version.clone()));
    }
    for resource in version.resources {
        let kind = resource.response_kind.map_or(resource.kind, |response| response.kind);
        if kind.is_empty() || resource.resource.contains('/') {
            continue;
        }
        let can = |verb: &str| resource.verbs.iter().flatten().any(|known| known == verb);
        types.add(ResourceType {
            stored: can("list") && can("delete"),
            namespaced: resource.namespaced || resource.scope == "Namespaced",
            singular: Some(resource.singular_resource)
                .filter(|singular| !singular.is_empty())
                .unwrap_or_else(|| kind.to_lowercase()),
            kind: Kind::new(group, &kind),
            plural: resource.resource,
            short_names: resource.short_names,
            versions: vec![version.version.clone()],
        });
    }
}

/// The storage version hashes of a group's kinds. Unlike a CRD, anyone may read them.
pub async fn storage_hashes(api: &Api, group: &str, version: &str) -> Vec<String> {
    let listed = list_version(api, group, version.to_owned()).await;
    listed.resources.into_iter().map(|resource| resource.storage_version_hash).collect()
}

/// The hash that the server publishes if `kind` is stored as `version`.
pub fn storage_hash(kind: &Kind, version: &str) -> String {
    let name = format!("{}/{version}/{}", kind.group, kind.name);
    let digest = ring::digest::digest(&ring::digest::SHA256, name.as_bytes());
    base64::engine::general_purpose::STANDARD.encode(&digest.as_ref()[..8])
}
