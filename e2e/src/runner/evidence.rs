//! What a failed scenario leaves to look at: a dump that `why -f` reads, and logs.

use std::fs;
use std::path::Path;

use anyhow::Result;
use http::Method;
use serde_json::{Value, json};

use crate::api::Api;
use crate::backend::Cluster;
use crate::kinds::POD;

/// Takes what it can: the cluster may be what broke.
pub async fn keep(cluster: &Cluster, scenario: &str, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for (name, log) in cluster.logs().await {
        fs::write(folder.join(name), log)?;
    }
    let api = &cluster.api;
    let is_relevant = |namespace: &str| {
        namespace.starts_with(scenario) || ["", "hypershift", "kube-system"].contains(&namespace)
    };
    let mut objects = everything(api).await;
    objects.retain(|it| is_relevant(it["metadata"]["namespace"].as_str().unwrap_or_default()));
    let dump = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    fs::write(folder.join("dump.json"), serde_json::to_vec_pretty(&dump)?)?;

    let Some(node) = &cluster.node else { return Ok(()) };
    for pod in api.list(&POD, "").await? {
        if is_relevant(&pod.at.namespace)
            && pod.text("/spec/nodeName") == node.name
            && let Value::String(log) =
                read(api, &format!("{}/log?tailLines=2000", api.path(&pod.at))).await
        {
            fs::write(folder.join(format!("{}.{}.log", pod.at.namespace, pod.at.name)), log)?;
        }
    }
    Ok(())
}

async fn read(api: &Api, path: &str) -> Value {
    api.call(Method::GET, path, None).await.ok().flatten().unwrap_or_default()
}

fn each<'a>(parent: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    parent[field].as_array().into_iter().flatten()
}

/// Of every type that can be listed, apart from CRDs, which are megabytes of schema.
async fn everything(api: &Api) -> Vec<Value> {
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
