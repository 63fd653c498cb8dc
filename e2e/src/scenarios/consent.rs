//! Age, the prompt, the receipt and interruptions, on the Agent deadlock.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::api::{eventually, until_aged};
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::agent::writes::{release_cluster, release_machine, unbind, unhook};
use crate::standins::agent::HOOK;
use crate::world::World;

scenarios! {
    /// On a terminal only the object's name will do, and a provider that returns meanwhile is respected.
    "consent-prompt": Shared => prompt,
    /// A killed run is run again, and later steps for the same cause do not wait again.
    "consent-rerun": Shared => rerun,
    /// No write without a receipt, and one refused write does not stop its siblings.
    "consent-failures": Dedicated => failures,
}

async fn prompt(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::deadlocked(world).await?;
    let target = &otter.hosted.at;
    let nothing = async || Ok(());
    let refused = world
        .plugin
        .abandon_at_a_terminal(target, nothing(), &["yes", "", "no"])
        .await?
        .exits(3)?
        .wrote_nothing()?;
    refused.says("\x1b[")?.says("its turn comes")?;
    world.plugin.set("NO_COLOR", "1");
    let plain = world.plugin.abandon_at_a_terminal(target, nothing(), &["no"]).await?;
    ensure!(!plain.stdout.contains("\x1b[1m"), "NO_COLOR is ignored");

    // The second host is claimed by another cluster while the prompt stands.
    let claim = json!({"metadata": {"annotations": {"agentMachineRefNamespace": "elsewhere"}}});
    let run = world
        .plugin
        .abandon_at_a_terminal(target, world.api.patch(&otter.agents[1], claim), &["otter"])
        .await?
        .exits(0)?;
    ensure!(run.writes().contains(&unbind(0)) && !run.writes().contains(&unbind(1)), "{run}");
    Ok(())
}

async fn rerun(world: &World<'_>) -> Result<()> {
    const AGE: i64 = 6;
    let otter = AgentHosted::deadlocked(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    // With the core controller stopped, the first run cannot finish. The kill races with its third batch.
    hosted.core.scale_to_zero().await?;
    for machine in &hosted.machines {
        let machine = world.api.must_get(&machine.at).await?;
        let at_the_hook = machine.deleting_condition()["lastTransitionTime"].as_str();
        until_aged(at_the_hook.unwrap_or_default(), AGE + 2).await?;
    }
    let arguments = format!(
        "abandon {} --yes --allow=orphan --stuck-after={AGE}s",
        hosted.at.arguments().join(" ")
    );
    let killed = async {
        let mut child = plugin.spawn(&arguments)?;
        for machine in &hosted.machines {
            world
                .api
                .until(&machine.at, "has no hook", |it| {
                    it.is_some_and(|it| it.annotation(HOOK).is_none())
                })
                .await?;
        }
        child.start_kill()?;
        Ok(child.wait_with_output().await?)
    };
    let first = plugin.observe(&arguments, killed).await?;

    hosted.core.repair().await?;
    let run = plugin.run(&format!("{arguments} -o json")).await?.exits(0)?;
    ensure!(!run.stdout.contains("too-young"), "a later step waited again: {}", run.stdout);
    let mut made = [first.writes(), run.writes()].concat();
    let mut each_once =
        [[0, 1].map(unbind), [0, 1].map(unhook), [0, 1].map(release_machine)].concat();
    each_once.push(release_cluster());
    made.sort();
    each_once.sort();
    ensure!(made == each_once, "{first}{run}");
    let receipt = plugin.receipt()?;
    ensure!(
        receipt["steps"][0]["object"]["kind"] == "Agent" && receipt["goneAt"].is_string(),
        "{receipt}"
    );
    Ok(())
}

async fn failures(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::deadlocked(world).await?;
    let (target, plugin) = (&otter.hosted.at, &world.plugin);
    let notes = plugin.file("notes.txt", "mine")?;
    for (receipt, complaint) in [
        (format!("{notes}/receipt.json"), "cannot write the receipt"),
        (notes.clone(), "is not a receipt"),
    ] {
        plugin
            .abandon(target, &format!("--allow=orphan --receipt={receipt}"))
            .await?
            .exits(1)?
            .says(complaint)?
            .wrote_nothing()?;
    }
    ensure!(std::fs::read_to_string(notes)? == "mine", "a file was overwritten");

    let user = world.user_with(json!([
        {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]},
        {"apiGroups": ["*"], "resources": ["machines", "agentmachines"], "verbs": ["patch"]},
        {"apiGroups": ["*"], "resources": ["agents"], "resourceNames": ["host-1"], "verbs": ["patch"]},
    ]));
    let flags = format!("--allow=orphan {}", user.await?);
    plugin
        .abandon(target, &format!("{flags} --dry-run=server"))
        .await?
        .exits(3)?
        .says("would refuse")?;
    let run =
        plugin.abandon(target, &flags).await?.exits(3)?.says("1 step failed")?.says("host-0")?;
    run.wrote(&[&[unbind(1)], &[unhook(1)], &[release_machine(1)]])?;
    ensure!(plugin.receipt()?["steps"][0]["outcome"] == "failed", "the receipt hides the failure");
    eventually("the freed Machine goes", async || {
        Ok(world.api.get(&otter.hosted.machines[1].at).await?.is_none())
    })
    .await
}
