//! Asks the API server which types it serves, and survives groups that do not answer.

use base64::Engine;
use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResource};
use kube::core::discovery::v2::{
    ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscovery, APIResourceDiscovery,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Api;
use super::api::get_path;
use super::failure::Failure;
use crate::model::{Discovery, Kind, ResourceType, drop_nulls, group_path};

/// What `/api` and `/apis` answer, in the aggregated format or the older one.
#[derive(Deserialize)]
#[serde(tag = "kind")]
enum Index {
    #[serde(rename = "APIGroupDiscoveryList")]
    Aggregated {
        #[serde(default)]
        items: Vec<APIGroupDiscovery>,
    },
    #[serde(rename = "APIVersions")]
    Core { versions: Vec<String> },
    #[serde(rename = "APIGroupList")]
    Groups { groups: Vec<APIGroup> },
}

#[derive(Deserialize)]
struct Resources {
    #[serde(default)]
    resources: Vec<APIResource>,
}

pub async fn discover(api: &Api) -> Result<Discovery, Failure> {
    let index = |path| fetch::<Index>(api, path, ACCEPT_AGGREGATED_DISCOVERY_V2);
    let (core, named) = futures::try_join!(index("/api"), index("/apis"))?;
    let mut types = Discovery::default();
    let mut unlisted = Vec::new();
    for index in [core, named] {
        match index {
            Index::Aggregated { items } => {
                items.into_iter().for_each(|group| add_group(&mut types, group))
            }
            Index::Core { versions } => {
                unlisted.extend(versions.into_iter().map(|version| (String::new(), version)))
            }
            Index::Groups { groups } => unlisted.extend(groups.into_iter().flat_map(|group| {
                group.versions.into_iter().map(move |it| (group.name.clone(), it.version))
            })),
        }
    }
    let mut answers =
        stream::iter(unlisted)
            .map(|(group, version)| async move {
                (resources(api, &group, &version).await, group, version)
            })
            .buffered(super::MAX_IN_FLIGHT);
    while let Some((listed, group, version)) = answers.next().await {
        match listed {
            Ok(listed) => listed.into_iter().for_each(|it| add(&mut types, &group, &version, it)),
            Err(_) => _ = types.stale.insert((group, version)),
        }
    }
    Ok(types)
}

/// Go writes an empty list as null.
async fn fetch<T: DeserializeOwned>(api: &Api, path: &str, accept: &str) -> Result<T, Failure> {
    let mut json = api.json(get_path(path, accept)).await?;
    drop_nulls(&mut json);
    serde_json::from_value(json).map_err(|_| Failure::Garbled("it is no list of APIs".to_owned()))
}

async fn resources(api: &Api, group: &str, version: &str) -> Result<Vec<APIResource>, Failure> {
    Ok(fetch::<Resources>(api, &group_path(group, version), "application/json").await?.resources)
}

fn add_group(types: &mut Discovery, group: APIGroupDiscovery) {
    let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
    for listed in group.versions {
        let version = listed.version.unwrap_or_default();
        listed
            .resources
            .into_iter()
            .for_each(|it| add(types, &name, &version, in_older_format(it)));
        if listed.freshness.as_deref() == Some("Stale") {
            types.stale.insert((name.clone(), version));
        }
    }
}

fn in_older_format(resource: APIResourceDiscovery) -> APIResource {
    APIResource {
        name: resource.resource.unwrap_or_default(),
        kind: resource.response_kind.and_then(|response| response.kind).unwrap_or_default(),
        singular_name: resource.singular_resource.unwrap_or_default(),
        namespaced: resource.scope.as_deref() == Some("Namespaced"),
        short_names: Some(resource.short_names),
        verbs: resource.verbs,
        ..APIResource::default()
    }
}

fn add(types: &mut Discovery, group: &str, version: &str, resource: APIResource) {
    let APIResource { name, kind, singular_name, namespaced, short_names, verbs, .. } = resource;
    if kind.is_empty() || name.contains('/') {
        return;
    }
    types.add(ResourceType {
        stored: ["list", "delete"].iter().all(|verb| verbs.iter().any(|known| known == verb)),
        namespaced,
        singular: if singular_name.is_empty() { kind.to_lowercase() } else { singular_name },
        kind: Kind::new(group, &kind),
        plural: name,
        short_names: short_names.unwrap_or_default(),
        versions: vec![version.to_owned()],
    });
}

/// The storage version hashes of a group's kinds. Unlike a CRD, anyone may read them.
pub async fn storage_hashes(api: &Api, group: &str, version: &str) -> Vec<String> {
    let listed = resources(api, group, version).await.unwrap_or_default();
    listed.into_iter().filter_map(|resource| resource.storage_version_hash).collect()
}

/// The hash that the server publishes if `kind` is stored as `version`.
pub fn storage_hash(kind: &Kind, version: &str) -> String {
    let name = format!("{}/{version}/{}", kind.group, kind.name);
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, name.as_bytes());
    base64::engine::general_purpose::STANDARD.encode(&digest.as_ref()[..8])
}
