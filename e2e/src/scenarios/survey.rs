//! Everything that is stuck, by cause.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::fixtures::agent::AgentHosted;
use crate::fixtures::{held, shop};
use crate::kinds::{NAMESPACE, WIDGET};
use crate::world::World;

scenarios! {
    /// One dead operator that holds objects in many namespaces is one entry, after an older cause.
    "survey-cluster": DedicatedSmall => cluster,
    /// A namespace's survey follows chains out of it, and what cannot be listed is never "nothing".
    "survey-namespace": Shared => namespace,
}

async fn cluster(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    plugin.run("why -A").await?.exits(0)?.says("Nothing is deleting in the cluster")?;
    plugin.run("why pods -A -l app=db").await?.exits(0)?.says("among pods with labels app=db")?;
    let operator = shop::operator(world, world.name).await?;
    let oldest = held::stuck(world, "settings").await?;
    api.until_deleting_for(&oldest, 1).await?;
    let mut namespaces = Vec::new();
    for team in ["a", "b", "c", "d", "e"] {
        let namespace = world.another_namespace(team, json!({})).await?;
        for name in ["blue", "green", "kept"] {
            let labelled = json!({"metadata": {"labels": {"team": team}}});
            let widget = shop::widget(world, WIDGET.at(&namespace, name), labelled).await?;
            if name != "kept" {
                api.delete(&widget).await?;
            }
        }
        namespaces.push(namespace);
    }
    operator.uninstall().await?;
    let terminating = NAMESPACE.named(&namespaces[0]);
    api.delete(&terminating).await?;
    held::until_namespace_waits_for(world, &terminating, shop::FINALIZER).await?;

    let report = plugin.ask("-A").await?;
    report.is("stuck")?;
    let entries: Vec<_> =
        report.causes.iter().map(|it| (it.rule.as_str(), it.objects.len())).collect();
    ensure!(entries == [("controller/not-found", 1), ("controller/gone", 11)], "{report:#?}");
    report.blames("controller/not-found", &oldest)?;
    let text = plugin.run("why -A").await?.exits(3)?.says("13 objects deleting in the cluster")?;
    text.says("11 Widgets in 5 namespaces")?.says(&format!("Namespace {}", terminating.name))?;

    for (arguments, held) in [
        ("widgets -A", 11),
        ("cm,widgets -A", 12),
        ("-A -l team=b", 2),
        ("-A -l team,team!=a", 8),
        (&format!("-n {}", namespaces[1]), 2),
        (&format!("ns -n {}", namespaces[1]), 3),
    ] {
        let report = plugin.ask(arguments).await?;
        let found: usize = report.causes.iter().map(|cause| cause.objects.len()).sum();
        ensure!(found == held, "`why {arguments}` should find {held}: {report:#?}");
    }
    plugin.run("why -n nowhere").await?.exits(0)?.says("Namespace nowhere does not exist")?;
    plugin.run("why widgtes -A").await?.exits(1)?.says("did you mean").map(drop)
}

async fn namespace(world: &World<'_>) -> Result<()> {
    let (plugin, within) = (&world.plugin, format!("-n {}", world.name));
    let user = world
        .user_with(json!([{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list"]}]))
        .await?;
    plugin.ask(&format!("{within} {user}")).await?.is("unknown")?.has_gap("ask for list")?;
    plugin.ask(&format!("cm {within} {user}")).await?.is("not-deleting")?;

    let otter = AgentHosted::deadlocked(world).await?;
    let report = plugin.ask(&within).await?;
    report
        .only("capi/orphaned-hook", &otter.hosted.machines[0].at)?
        .says("abandon hostedcluster/otter")?;
    for format in ["wide", "markdown", "dot"] {
        plugin
            .run(&format!("why {within} -o {format}"))
            .await?
            .exits(3)?
            .says("capi/orphaned-hook")?;
    }
    Ok(())
}
