//! Reads all that a cluster holds. A request that fails gives nothing, since the cluster may be broken.

use http::Method;
use serde_json::Value;

use crate::api::Api;

pub async fn read(api: &Api, path: &str) -> Value {
    api.call(Method::GET, path, None).await.ok().flatten().unwrap_or_default()
}

fn each<'a>(parent: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    parent[field].as_array().into_iter().flatten()
}

/// Returns the objects of every type that can be listed, apart from CRDs, which are megabytes of schema.
pub async fn everything(api: &Api) -> Vec<Value> {
    let groups = read(api, "/apis").await;
    let versions = each(&groups, "groups")
        .filter_map(|group| Some(("apis", group["preferredVersion"]["groupVersion"].as_str()?)));
    let mut objects = Vec::new();
    for (root, version) in versions.chain([("api", "v1")]) {
        for kind in each(&read(api, &format!("/{root}/{version}")).await, "resources") {
            let plural = kind["name"].as_str().unwrap_or_default();
            if plural == "customresourcedefinitions" || !each(kind, "verbs").any(|it| it == "list")
            {
                continue;
            }
            for item in each(&read(api, &format!("/{root}/{version}/{plural}")).await, "items") {
                let mut object = item.clone();
                (object["apiVersion"], object["kind"]) = (version.into(), kind["kind"].clone());
                objects.push(object);
            }
        }
    }
    objects
}
