//! The garbage collector, and CRDs.

use anyhow::Result;
use serde_json::json;

use crate::fixtures::held;
use crate::kinds::{CONFIG_MAP, CRD, WIDGET};
use crate::world::World;

scenarios! {
    /// An owner deleting in the foreground waits for its blocking dependents alone.
    "owner-foreground": Shared => foreground,
    /// Two objects own each other, and one owns itself.
    "owner-cycle": Shared => cycle,
    /// A CRD waits for an instance in another namespace.
    "owner-crd": Alone => crd,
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
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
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

async fn cycle(world: &World<'_>) -> Result<()> {
    let api = &world.api;
    for names in [&["a", "b"][..], &["selfish"]] {
        let mut members = Vec::new();
        for name in names {
            members.push(held::create(world, &CONFIG_MAP.at(world.name, name), json!({})).await?);
        }
        // A plain delete would drop foregroundDeletion, so each is held until all are terminating.
        for (member, owner) in members.iter().zip(members.iter().cycle().skip(1)) {
            let finalizers = [held::FINALIZER, "foregroundDeletion"];
            api.patch(&member.at, json!({"metadata": {"ownerReferences": owner.as_owner(), "finalizers": finalizers}})).await?;
        }
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        world.plugin.why(&members[0].at).await?.is("not-deleting")?;
        futures::future::try_join_all(
            members
                .iter()
                .map(|it| api.delete_with(&it.at, json!({"propagationPolicy": "Foreground"}))),
        )
        .await?;
        for member in &members {
            api.release(member, held::FINALIZER).await?;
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
