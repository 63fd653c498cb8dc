//! A large cluster, with a few things stuck in it.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use http::Method;
use serde_json::json;

use crate::crds;
use crate::fixtures::{held, shop};
use crate::kinds::{CONFIG_MAP, CRD, Kind, NAMESPACE, Ref, SECRET, WIDGET};
use crate::world::World;

const EXTRA_KINDS: usize = 150;
const NAMESPACES: usize = 200;
const AT_ONCE: usize = 32;

pub struct Seeded {
    /// Held by an operator that is gone.
    pub widget: Ref,
    /// Deleting in the foreground, in a full namespace.
    pub owner: Ref,
    pub terminating: Ref,
}

pub async fn seed(world: &World<'_>, objects: usize) -> Result<Seeded> {
    let api = &world.api;
    let kinds: Vec<_> = (0..EXTRA_KINDS).map(extra_kind).collect();
    for kind in &kinds {
        api.create(&CRD.named(&kind.qualified()), crds::small(kind)).await?;
    }
    for kind in &kinds {
        crds::established(api, &kind.qualified()).await?;
    }
    let mut namespaces = Vec::new();
    for number in 0..NAMESPACES {
        namespaces.push(world.another_namespace(&number.to_string(), json!({})).await?);
    }
    let create = async |number: usize| {
        let (round, namespace) = (number / NAMESPACES, &namespaces[number % NAMESPACES]);
        let (kind, field) = match round % 6 {
            0 | 3 => (&CONFIG_MAP, "data"),
            1 => (&SECRET, "stringData"),
            _ => (kinds[(number + round) % EXTRA_KINDS], "spec"),
        };
        let body =
            json!({"metadata": {"labels": {"app": "bench"}}, field: {"payload": "x".repeat(500)}});
        api.create(&kind.at(namespace, &format!("object-{round}")), body).await.map(drop)
    };
    stream::iter(0..objects).map(create).buffer_unordered(AT_ONCE).try_collect::<()>().await?;

    let operator = shop::operator(world, world.name).await?;
    let widget = shop::widget(world, WIDGET.at(&namespaces[0], "blue"), json!({})).await?;
    let owner = api.create(&CONFIG_MAP.at(&namespaces[1], "owner"), json!({})).await?;
    let owned = json!({"metadata": {"ownerReferences": owner.as_owner()}});
    let dependent = shop::widget(world, WIDGET.at(&namespaces[1], "owned"), owned).await?;
    shop::widget(world, WIDGET.at(&namespaces[2], "blue"), json!({})).await?;
    operator.uninstall().await?;
    let terminating = NAMESPACE.named(&namespaces[2]);
    api.delete(&widget).await?;
    api.delete_with(&owner.at, json!({"propagationPolicy": "Foreground"})).await?;
    api.delete(&terminating).await?;
    api.until_deleting(&dependent).await?;
    held::until_namespace_waits_for(world, &terminating, shop::FINALIZER).await?;
    Ok(Seeded { widget, owner: owner.at, terminating })
}

fn extra_kind(number: usize) -> &'static Kind {
    Box::leak(Box::new(Kind {
        group: format!("group{}.bench.example.com", number / 5).leak(),
        version: "v1",
        name: format!("Thing{number}").leak(),
        plural: format!("thing{number}s").leak(),
        short_names: &[],
        namespaced: true,
    }))
}

/// The path of each type that can be listed and deleted, Events aside. All of them if `namespace` is empty.
pub async fn list_paths(world: &World<'_>, namespace: &str) -> Result<Vec<String>> {
    let get = async |path: &str| {
        anyhow::Ok(world.api.call(Method::GET, path, None).await?.unwrap_or_default())
    };
    let groups = get("/apis").await?;
    let groups = groups["groups"].as_array().into_iter().flatten();
    let roots = groups.filter_map(|it| {
        Some(format!("/apis/{}", it["preferredVersion"]["groupVersion"].as_str()?))
    });
    let scope =
        if namespace.is_empty() { String::new() } else { format!("/namespaces/{namespace}") };
    let mut paths = Vec::new();
    for root in roots.chain(["/api/v1".to_owned()]) {
        for resource in get(&root).await?["resources"].as_array().into_iter().flatten() {
            let name = resource["name"].as_str().unwrap_or_default();
            let can = |verb: &str| {
                resource["verbs"].as_array().is_some_and(|all| all.contains(&verb.into()))
            };
            if can("list")
                && can("delete")
                && name != "events"
                && (scope.is_empty() || resource["namespaced"] == true)
            {
                paths.push(format!("{root}{scope}/{name}"));
            }
        }
    }
    Ok(paths)
}
