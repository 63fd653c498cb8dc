//! The shapes of stuck cluster in shapes.yaml, each at any size.

use std::path::Path;

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::kinds::{ATTACHMENT, NAMESPACE, NODE, POD, PV, PVC};
use crate::world::World;

#[derive(Deserialize)]
pub struct Shape {
    pub name: String,
    pub size: usize,
    ask: String,
    #[serde(default)]
    pub is_also_on_a_cluster: bool,
    #[serde(default)]
    once: Map<String, Value>,
    each: Map<String, Value>,
}

struct Item {
    api_version: String,
    kind: String,
    namespace: String,
    name: String,
    is_deleting: bool,
    body: Value,
}

impl Shape {
    pub fn all() -> Result<Vec<Self>> {
        Ok(serde_saphyr::from_str(include_str!("shapes.yaml"))?)
    }

    pub fn arguments(&self, size: usize) -> String {
        self.ask.replace("$size", &size.to_string())
    }

    /// Returns the objects that there is one of, and then each copy of the others.
    fn copies(&self, size: usize) -> Result<Vec<Vec<Item>>> {
        let copy = |template: &Map<String, Value>, n: usize| {
            let numbers =
                [("$size", size), ("$next", (n + 1) % size), ("$after", n + 1), ("$n", n)];
            let text =
                numbers.iter().fold(serde_json::to_string(template)?, |text, (word, number)| {
                    text.replace(word, &number.to_string())
                });
            let filled: Map<String, Value> = serde_json::from_str(&text)?;
            filled.into_iter().map(|(key, body)| Item::new(&key, body)).collect()
        };
        [copy(&self.once, 0)].into_iter().chain((0..size).map(|n| copy(&self.each, n))).collect()
    }

    pub fn write_dump(&self, size: usize, folder: &Path) -> Result<()> {
        let items = Vec::from_iter(self.copies(size)?.into_iter().flatten().map(Item::into_saved));
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        std::fs::write(folder.join("objects.json"), list.to_string())?;
        Ok(std::fs::write(folder.join("timestamp"), "2026-03-01 02:00:00.0 +0000 UTC\n")?)
    }

    pub async fn create(&self, size: usize, world: &World<'_>) -> Result<()> {
        let create = async |copy: Vec<Item>| {
            let mut doomed = Vec::new();
            for item in copy {
                let mut kinds = [&NAMESPACE, &NODE, &PV, &PVC, &POD, &ATTACHMENT].into_iter();
                let kind =
                    kinds.find(|it| it.name == item.kind).context("its kind is not known")?;
                let at = kind.at(&item.namespace, &item.name);
                world.api.ensure(&at, item.body).await?;
                doomed.extend(item.is_deleting.then_some(at));
            }
            for at in doomed {
                world.api.delete(&at).await?;
            }
            anyhow::Ok(())
        };
        let mut copies = self.copies(size)?;
        create(copies.remove(0)).await?;
        stream::iter(copies).map(create).buffer_unordered(16).try_collect().await
    }
}

impl Item {
    fn new(key: &str, mut body: Value) -> Result<Self> {
        let words = <[_; 3]>::try_from(Vec::from_iter(key.split(' ').map(str::to_owned)));
        let [api_version, kind, path] =
            words.ok().with_context(|| format!("{key} is malformed"))?;
        let (namespace, name) = path.split_once('/').unwrap_or(("", &path));
        let is_deleting = body.as_object_mut().and_then(|it| it.remove("deleting")).is_some();
        Ok(Self {
            api_version,
            kind,
            namespace: namespace.into(),
            name: name.into(),
            is_deleting,
            body,
        })
    }

    fn into_saved(self) -> Value {
        let Self { api_version, kind, namespace, name, is_deleting, mut body } = self;
        (body["apiVersion"], body["kind"]) = (api_version.into(), kind.into());
        let metadata = &mut body["metadata"];
        (metadata["uid"], metadata["name"]) = (name.clone().into(), name.into());
        metadata["creationTimestamp"] = "2026-03-01T00:00:00Z".into();
        if !namespace.is_empty() {
            metadata["namespace"] = namespace.into();
        }
        if is_deleting {
            metadata["deletionTimestamp"] = "2026-03-01T01:00:00Z".into();
        }
        body
    }
}
