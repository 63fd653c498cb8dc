//! What a failed scenario leaves to look at: a dump that `why -f` reads, and logs.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::backend::Cluster;
use crate::kinds::POD;
use crate::listing::{everything, read};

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
