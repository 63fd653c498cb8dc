//! Whole jobs, each in two commands: `why`, then one `abandon`.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::fixtures::agent::AgentHosted;
use crate::fixtures::{held, shop};
use crate::kinds::{CONFIG_MAP, HELM_RELEASE, KUSTOMIZATION, Kind, NAMESPACE, WIDGET};
use crate::standins::operator::Operator;
use crate::world::World;

scenarios! {
    /// Four operators have left a namespace behind, each in its own way.
    "job-four-operators": Dedicated => four_operators,
    /// On a terminal, one run frees it from all four with one question, and without waiting.
    "job-one-question": Dedicated => one_question,
    /// Forty namespaces wait for one operator. One that cannot be freed does not stop the others.
    "job-forty-namespaces": DedicatedSmall => forty_namespaces,
    /// The provider is crashing, and the hosts end up back in their pool.
    "job-crashing-provider": Shared => crashing_provider,
}

const FLUX: &str = "finalizers.fluxcd.io";

/// Returns the namespace that the operators were in.
async fn leave_behind(world: &World<'_>) -> Result<String> {
    let (api, system) = (&world.api, world.another_namespace("system", json!({})).await?);
    let flux = async |name, lease, kind: &'static Kind| {
        let operator =
            Operator { name, lease: Some(lease), kind, finalizer: FLUX, skips_cleanup: |_| false };
        let body = json!({"metadata": {"finalizers": [FLUX]}, "spec": {}});
        api.managed_by(name).create(&kind.at(world.name, "app"), body).await?;
        operator.install(world, &system).await
    };
    flux("kustomize-controller", "kustomize-controller-leader-election", &KUSTOMIZATION)
        .await?
        .uninstall()
        .await?;
    flux("helm-controller", "helm-controller-leader-election", &HELM_RELEASE)
        .await?
        .scale_to_zero()
        .await?;
    let elsewhere = world.another_namespace("shop", json!({})).await?;
    shop::widget(world, WIDGET.at(world.name, "blue"), json!({})).await?;
    shop::operator(world, &elsewhere).await?.uninstall().await?;
    held::create(world, &CONFIG_MAP.at(world.name, "settings"), json!({})).await?;
    api.delete(&world.namespace()).await?;
    held::until_namespace_waits_for(world, &world.namespace(), shop::FINALIZER).await?;
    for kind in [&KUSTOMIZATION, &HELM_RELEASE, &WIDGET] {
        held::outlast_last_write(world, kind, world.name).await?;
    }
    Ok(system)
}

async fn four_operators(world: &World<'_>) -> Result<()> {
    leave_behind(world).await?;
    let run = world.plugin.why_then_abandon(&format!("ns/{}", world.name), "last resort").await?;
    run.wrote(&[&released(world)]).map(drop)
}

fn released(world: &World<'_>) -> [String; 4] {
    [
        held::release(&CONFIG_MAP.at(world.name, "settings")),
        format!("helmreleases/app -finalizer {FLUX}"),
        format!("kustomizations/app -finalizer {FLUX}"),
        format!("widgets/blue -finalizer {}", shop::FINALIZER),
    ]
}

async fn one_question(world: &World<'_>) -> Result<()> {
    let helm = format!("{}/helm-controller will not come back", leave_behind(world).await?);
    let arguments = format!("abandon ns/{}", world.name);
    let answer = async |answers: &[&str]| {
        world.plugin.at_a_terminal(&arguments, async { Ok(()) }, answers).await
    };
    answer(&["yes", "no"]).await?.exits(3)?.says("Proved:")?.says(&helm)?.wrote_nothing()?;
    let run = answer(&[world.name]).await?.exits(0)?;
    run.wrote(&[&released(world)]).map(drop)
}

async fn forty_namespaces(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let namespaces = shop::stuck_namespaces(world, 40).await?;
    let other = NAMESPACE.named(&world.another_namespace("other", json!({})).await?);
    held::create(world, &CONFIG_MAP.at(&other.name, "settings"), json!({})).await?;
    api.delete(&other).await?;
    held::until_namespace_waits_for(world, &other, held::FINALIZER).await?;
    held::outlast_last_write(world, &WIDGET, "").await?;
    let rules = shop::rules(world, shop::FINALIZER, world.name)?;

    let names = plugin.run("why namespaces --stuck-after=0s -o name").await?.exits(3)?.stdout;
    ensure!(
        names.lines().count() == 41 && names.lines().all(|it| it.starts_with("namespace/")),
        "{names}"
    );
    let refused = plugin.run("why configmaps -A --stuck-after=0s -o name").await?.exits(2)?;
    ensure!(refused.stdout.is_empty(), "it printed a name from another namespace:\n{refused}");
    for (arguments, code, words) in [
        ("namespaces --all", 3, "may not run for another"),
        ("namespaces --all --stuck-after=0s --max-objects=39", 3, "changes 40 objects"),
        ("namespaces -l team=nobody --stuck-after=0s", 1, "has the labels team=nobody"),
        ("namespaces --all --stuck-after=0s --rule=controller/gon", 1, "did you mean"),
        ("namespaces --all --stuck-after=0s --rule=hive/paused", 0, "no deletion is held under"),
    ] {
        let run = plugin.run(&format!("abandon {arguments} {rules} --allow=orphan --yes")).await?;
        run.exits(code)?.says(words)?.wrote_nothing()?;
    }

    let some =
        format!("ns {} {} {} {}", other.name, namespaces[0].name, namespaces[1].name, world.name);
    let run = plugin
        .run(&format!("abandon {some} {rules} --allow=orphan --stuck-after=0s --yes"))
        .await?;
    let release = format!("widgets/blue -finalizer {}", shop::FINALIZER);
    run.exits(3)?
        .says("2 of 3 objects are gone")?
        .says("is not deleting")?
        .wrote(&[&[&release; 2]])?;

    plugin
        .why_then_abandon(&format!("-A {rules}"), "gone for good")
        .await?
        .wrote(&[&[&release; 38]])?;
    for namespace in &namespaces {
        ensure!(api.get(namespace).await?.is_none(), "{namespace} is still there");
    }
    world.stays_stuck(&other).await?;
    plugin
        .run("leftovers .local/state/kubectl-deprovision")
        .await?
        .exits(0)?
        .says("left 40 things")
        .map(drop)
}

async fn crashing_provider(world: &World<'_>) -> Result<()> {
    let (otter, plugin) = (AgentHosted::new(world).await?, &world.plugin);
    let (target, provider) = (&otter.hosted.at, &otter.provider.at);
    let early = held::stuck(world, "settings").await?;
    let vouching = format!("--assume-gone={}/{} --allow=orphan", provider.namespace, provider.name);
    plugin
        .abandon(&early, &vouching)
        .await?
        .exits(1)?
        .says("is running, so --assume-gone is refused")?
        .wrote_nothing()?;

    otter.provider.crash("panic: out of memory").await?;
    otter.delete_to_the_hook(world).await?;
    otter.provider.let_lease_lapse().await?;
    plugin.abandon(&early, &vouching).await?.exits(1)?.says("does not apply")?.wrote_nothing()?;
    plugin.withholds(target, "").await?;
    plugin.why_then_abandon(&target.arguments().join(" "), "last resort").await?;
    otter.returned_its_hosts(world).await?;
    let receipt = plugin.receipt()?;
    ensure!(receipt["steps"][0]["evidence"].to_string().contains("vouched that"), "{receipt}");
    Ok(())
}
