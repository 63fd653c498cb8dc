//! The garbage collector, and CRDs.

use anyhow::Result;
use serde_json::json;

use crate::fixtures::held;
use crate::kinds::{CONFIG_MAP, CRD, WIDGET};
use crate::standins::Workload;
use crate::world::World;

scenarios! {
    /// An owner deleting in the foreground waits for its blocking dependents alone.
    "owner-foreground": Shared => foreground,
    /// An owner and its dependent wait for each other, and the printed background delete frees both.
    "owner-background": DedicatedSmall => background,
    /// Two objects own each other, and one owns itself.
    "owner-cycle": Shared => cycle,
    /// A CRD waits for an instance in another namespace.
    "owner-crd": DedicatedSmall => crd,
}

async fn foreground(world: &World<'_>) -> Result<()> {
    let owner = world.api.create(&CONFIG_MAP.at(world.name, "owner"), json!({})).await?;
    let (blocking, loose) = (WIDGET.at(world.name, "blocking"), WIDGET.at(world.name, "loose"));
    for (dependent, blocks) in [(&blocking, true), (&loose, false)] {
        let mut references = owner.as_owner();
        references[0]["blockOwnerDeletion"] = blocks.into();
        held::create(world, dependent, json!({"metadata": {"ownerReferences": references}}))
            .await?;
    }
    // The collector must know the dependents before their owner goes.
    world.until_collector_knows(&WIDGET).await?;
    world.api.delete_with(&owner.at, json!({"propagationPolicy": "Foreground"})).await?;
    world.stays_stuck(&blocking).await?;

    world.plugin.why(&owner.at).await?.only("controller/not-found", &blocking)?;
    world.plugin.withholds(&owner.at, "").await?;
    world
        .plugin
        .frees(&owner.at, &held::named())
        .await?
        .wrote(&[&[held::release(&blocking)]])
        .map(drop)
}

async fn background(world: &World<'_>) -> Result<()> {
    let owner = world.api.create(&WIDGET.at(world.name, "main"), json!({})).await?;
    let (part, main) = (WIDGET.at(world.name, "part"), owner.at.clone());
    let body = json!({
        "metadata": {"ownerReferences": owner.as_owner(), "finalizers": ["shop.example.com/part"]},
        "spec": {"widgetRef": {"name": "main"}},
    });
    world.api.create(&part, body).await?;
    let (operator, at) = (
        Workload {
            name: "shop-operator",
            labels: json!({"app": "shop"}),
            lease: Some(("1a2b.shop.example.com", 15)),
        },
        part.clone(),
    );
    operator
        .deploy(world, world.name, async move |api| {
            match (api.get(&main).await?, api.get(&at).await?) {
                (None, Some(part)) => api.release(&part, "shop.example.com/part").await,
                _ => Ok(()),
            }
        })
        .await?;
    world.until_collector_knows(&WIDGET).await?;
    world.api.delete_with(&owner.at, json!({"propagationPolicy": "Foreground"})).await?;
    world.stays_stuck(&part).await?;
    world.plugin.withholds(&owner.at, "").await?;
    let why = world.plugin.on("why", &owner.at, "").await?.says("probably wait for each other")?;
    world.plugin.paste(&why, |line| line.contains("--cascade=background")).await?;
    world.api.until_gone(&part).await
}

async fn cycle(world: &World<'_>) -> Result<()> {
    let api = &world.api;
    for names in [&["a", "b"][..], &["selfish"]] {
        // The collector breaks a cycle that it meets early, so each is first held by another dependent.
        let (mut members, mut anchors) = (Vec::new(), Vec::new());
        for name in names {
            let member = api.create(&CONFIG_MAP.at(world.name, name), json!({})).await?;
            let anchor = json!({"metadata": {"ownerReferences": member.as_owner()}});
            anchors.push(held::create(world, &WIDGET.at(world.name, name), anchor).await?);
            members.push(member);
        }
        world.until_collector_knows(&WIDGET).await?;
        for (member, anchor) in members.iter().zip(&anchors) {
            api.delete_with(&member.at, json!({"propagationPolicy": "Foreground"})).await?;
            api.until_deleting(&anchor.at).await?;
        }
        world.plugin.withholds(&members[0].at, "").await?;
        for (member, owner) in members.iter().zip(members.iter().cycle().skip(1)) {
            api.patch(&member.at, json!({"metadata": {"ownerReferences": owner.as_owner()}}))
                .await?;
        }
        world.until_collector_knows(&CONFIG_MAP).await?;
        for anchor in &anchors {
            api.release(anchor, held::FINALIZER).await?;
        }
        let target = &members[members.len() - 1].at;
        world.stays_stuck(target).await?;

        world
            .plugin
            .why(target)
            .await?
            .only("kubernetes/ownership-cycle", &members[0].at)?
            .costs("none")?;
        let write =
            format!("configmaps/{} +metadata.ownerReferences.0.blockOwnerDeletion", names[0]);
        world.plugin.frees(target, "").await?.wrote(&[&[write]])?;
    }
    Ok(())
}

async fn crd(world: &World<'_>) -> Result<()> {
    let (crd, widget) = (CRD.named(&WIDGET.qualified()), WIDGET.at(world.name, "blue"));
    held::create(world, &widget, json!({})).await?;
    world.api.delete(&crd).await?;
    world.stays_stuck(&widget).await?;
    world.plugin.why(&crd).await?.only("controller/not-found", &widget)?;
    world.plugin.withholds(&crd, "").await?;
    world.plugin.frees(&crd, &held::named()).await?.wrote(&[&[held::release(&widget)]]).map(drop)
}
