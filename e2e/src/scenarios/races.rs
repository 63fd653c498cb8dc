//! The world moves between the plan and the write.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::faults::{Fault, Proxy, overtaken, overtaken_until};
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::agent::writes::unbind;
use crate::fixtures::held;
use crate::kinds::{CONFIG_MAP, Ref};
use crate::standins::{Provider, agent, hypershift};
use crate::world::World;

scenarios! {
    /// An object made again under the same name is left alone, and reordered finalizers are read again.
    "race-object-changes": Shared => object_changes,
    /// The provider returns while the first wave is in flight, and keeps its hook.
    "race-controller-returns": Shared => controller_returns,
    /// Two runs at once never share a receipt, and make each write once.
    "race-two-abandons": Shared => two_abandons,
    /// Two runs go for one last finalizer, and only one of them claims it.
    "race-one-removal": Shared => one_removal,
    /// `timeout` signals twice, and the write in flight is still recorded.
    "race-two-signals": Shared => two_signals,
    /// Nobody reads its output, and it still finishes and keeps its receipt.
    "race-closed-pipe": Shared => closed_pipe,
}

fn abandon(target: &Ref, flags: &str) -> String {
    format!("abandon {} --yes --stuck-after=0s {flags}", target.arguments().join(" "))
}

async fn object_changes(world: &World<'_>) -> Result<()> {
    let (api, settings) = (&world.api, held::stuck(world, "settings").await?);
    let make_again = async {
        held::finish(world, &settings).await?;
        held::stuck(world, "settings").await.map(drop)
    };
    let run = overtaken(world, &abandon(&settings, &held::named()), make_again).await?.exits(0)?;
    let run = run.says("has already made ConfigMap")?;
    ensure!(run.writes().is_empty() && api.get(&settings).await?.is_some(), "{run}");
    ensure!(
        world.plugin.receipt()?["steps"][0]["outcome"] == "skipped",
        "the receipt claims a write"
    );

    let (shared, other) = (CONFIG_MAP.at(world.name, "shared"), "other.invalid/keep");
    api.create(&shared, json!({"metadata": {"finalizers": [held::FINALIZER, other]}})).await?;
    api.delete(&shared).await?;
    let reorder = api.patch(&shared, json!({"metadata": {"finalizers": [other, held::FINALIZER]}}));
    let arguments = abandon(&shared, &format!("{} --timeout=150s", held::named()));
    overtaken_until(world, &arguments, reorder, "Waiting: ConfigMap")
        .await?
        .exits(3)?
        .wrote(&[&[held::release(&shared)]])?;
    let left = api.must_get(&shared).await?;
    ensure!(left.items("/metadata/finalizers") == [other], "{left:?}");
    Ok(())
}

async fn controller_returns(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::deadlocked(world).await?;
    let provider = hypershift::provider_workload(agent::LEASE);
    let returns = async {
        provider.deploy_provider(world, &otter.hosted.inside, Provider::Agent).await.map(drop)
    };
    let arguments = abandon(&otter.hosted.at, "--allow=orphan --timeout=150s");
    let run = overtaken_until(world, &arguments, returns, "(agent/reclaiming)").await?.exits(3)?;
    ensure!(run.writes().iter().all(|write| [0, 1].map(unbind).contains(write)), "{run}");
    Ok(())
}

async fn two_abandons(world: &World<'_>) -> Result<()> {
    let (plugin, otter) = (&world.plugin, AgentHosted::deadlocked(world).await?);
    let arguments = abandon(&otter.hosted.at, "--allow=orphan --timeout=150s");
    let rival = std::cell::Cell::new(None);
    let rivals = async {
        let refused = plugin.spawn(&arguments)?.wait_with_output().await?;
        let said = String::from_utf8_lossy(&refused.stderr);
        ensure!(refused.status.code() == Some(1) && said.contains("another abandon"), "{said}");
        rival.set(Some(plugin.spawn(&format!(
            "{arguments} --receipt=.local/state/kubectl-deprovision/rival.json"
        ))?));
        world
            .api
            .until(&otter.hosted.machines[0].at, "has lost its hook", |machine| {
                machine.is_none_or(|machine| machine.annotation(agent::HOOK).is_none())
            })
            .await
    };
    let run = overtaken(world, &arguments, rivals).await?.exits(0)?;
    let rival = rival.take().expect("it was started above").wait_with_output().await?;
    ensure!(rival.status.success(), "{rival:?}");
    let writes: Vec<_> =
        run.writes().into_iter().filter(|it| !it.starts_with("namespaces/")).collect();
    ensure!(writes.len() == 7 && BTreeSet::from_iter(&writes).len() == 7, "{run}");
    otter.returned_its_hosts(world).await
}

async fn one_removal(world: &World<'_>) -> Result<()> {
    let (plugin, settings) = (&world.plugin, held::stuck(world, "settings").await?);
    let arguments = abandon(&settings, &held::named());
    let rival = async {
        let flags = "--receipt=rival.json --timeout=1s -o json";
        let output = plugin.spawn(&format!("{arguments} {flags}"))?.wait_with_output().await?;
        let steps = serde_json::from_slice::<serde_json::Value>(&output.stdout)?["steps"].take();
        ensure!(
            steps[0]["outcome"] == "skipped" && !steps.to_string().contains("\"done\""),
            "{steps}"
        );
        Ok(())
    };
    overtaken(world, &arguments, rival).await?.exits(0)?.wrote(&[&[held::release(&settings)]])?;
    ensure!(plugin.receipt()?["steps"][0]["outcome"] == "done", "nobody claims it");
    Ok(())
}

async fn two_signals(world: &World<'_>) -> Result<()> {
    let (plugin, settings) = (&world.plugin, held::stuck(world, "settings").await?);
    let proxy = Proxy::start(world).await?;
    proxy.set_for_writes(Fault::Held, None);
    let arguments = abandon(&settings, &format!("{} {}", held::named(), proxy.flag));
    let running = async {
        let child = plugin.spawn(&arguments)?;
        proxy.reached().await;
        let twice = format!("kill {0}; sleep 0.01; kill {0}", child.id().unwrap_or_default());
        ensure!(std::process::Command::new("sh").args(["-c", &twice]).status()?.success());
        proxy.resume();
        Ok(child.wait_with_output().await?)
    };
    plugin.observe(&arguments, running).await?.says("was interrupted")?;
    ensure!(plugin.receipt()?["steps"][0]["outcome"] == "done", "the reply was not recorded");
    Ok(())
}

async fn closed_pipe(world: &World<'_>) -> Result<()> {
    let (plugin, settings) = (&world.plugin, held::stuck(world, "settings").await?);
    let arguments = abandon(&settings, &held::named());
    let running = async {
        let mut child = plugin.spawn(&arguments)?;
        drop((child.stdout.take(), child.stderr.take()));
        Ok(child.wait_with_output().await?)
    };
    plugin.observe(&arguments, running).await?.exits(0)?.wrote(&[&[held::release(&settings)]])?;
    ensure!(plugin.receipt()?["goneAt"].is_string(), "the receipt is unfinished");
    Ok(())
}
