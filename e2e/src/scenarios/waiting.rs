//! `why --wait` and `abandon --when-stuck`, as a CI teardown uses them.

use anyhow::Result;
use futures::FutureExt;
use serde_json::json;

use crate::fixtures::agent::AgentHosted;
use crate::fixtures::{held, shop};
use crate::kinds::{CONFIG_MAP, WIDGET};
use crate::world::World;

scenarios! {
    /// Waiting ends with the object, also when its name comes back, or with the diagnosis.
    "wait-gone": Shared => gone,
    /// Waiting outlasts a restart of the API server, and does not take it for the object's end.
    "wait-restart": DedicatedSmall => restart,
    /// While a controller only renews its Lease nothing is read again, and its end is still seen.
    "wait-watches": DedicatedSmall => watches,
    /// A scan that waits shows a deletion that begins later, of a type that it had not met.
    "wait-later": Shared => later,
    /// A healthy teardown is only watched, until its provider goes.
    "wait-when-stuck": Shared => when_stuck,
}

async fn gone(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let settings = held::create(world, &CONFIG_MAP.at(world.name, "settings"), json!({})).await?.at;
    plugin.on("why", &settings, "--wait --timeout=1s").await?.exits(3)?.says("is not deleting")?;

    let waiting = format!("why {} --wait --timeout=150s", settings.arguments().join(" "));
    let replace = async {
        held::finish(world, &settings).await?;
        held::stuck(world, "settings").await.map(drop)
    };
    let cues = vec![
        ("is not deleting", api.delete(&settings).boxed_local()),
        ("controller/not-found", replace.boxed_local()),
    ];
    plugin.run_through(&waiting, cues).await?.exits(0)?.says("is gone")?;

    let late = plugin.on("why", &settings, "--wait --timeout=1s").await?;
    late.exits(3)?.says("deleting for")?.says(held::FINALIZER)?;
    let everything = format!("why -n {} --wait --timeout=150s", world.name);
    let cues = vec![("Waiting", held::finish(world, &settings).boxed_local())];
    plugin.run_through(&everything, cues).await?.exits(0)?.says("Nothing is deleting").map(drop)
}

async fn watches(world: &World<'_>) -> Result<()> {
    let operator = shop::operator(world, world.name).await?;
    let widget = shop::widget(world, WIDGET.at(world.name, "blue"), json!({})).await?;
    world.api.delete(&widget).await?;
    let waiting = format!("why {} --wait --timeout=150s", widget.arguments().join(" "));
    let quiet_until = std::cell::Cell::new(None);
    let stop = async {
        operator.until_renewed(4).await?;
        quiet_until.set(Some(jiff::Timestamp::now()));
        operator.scale_to_zero().await
    };
    let cues = vec![
        ("Waiting", stop.boxed_local()),
        ("controller/down", held::finish(world, &widget).boxed_local()),
    ];
    let run = world.plugin.run_through(&waiting, cues).await?.exits(0)?;
    let quiet = run.requests.iter().filter(|it| it.request_received_timestamp < quiet_until.get());
    let looks =
        quiet.filter(|it| it.verb == "list" && it.object_ref.resource == "clusterroles").count();
    // The operator's own start may cause one more.
    anyhow::ensure!(looks <= 2, "it looked {looks} times while nothing changed");

    let rights = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let (settings, no_watches) =
        (held::stuck(world, "settings").await?, world.user_with(rights).await?);
    let waiting =
        format!("why {} --wait --timeout=150s {no_watches}", settings.arguments().join(" "));
    let quiet = std::cell::Cell::new(None);
    let finish = async {
        let began = jiff::Timestamp::now();
        tokio::time::sleep(std::time::Duration::from_secs(6)).await;
        quiet.set(Some(began..jiff::Timestamp::now()));
        held::finish(world, &settings).await
    };
    let cues = vec![("Waiting", finish.boxed_local())];
    let run = world.plugin.run_through(&waiting, cues).await?.exits(0)?.says("is gone")?;
    let quiet = quiet.take().expect("the cue was played");
    let times = run.requests.iter().filter_map(|it| it.request_received_timestamp);
    let sent = times.filter(|it| quiet.contains(it)).count() as i64;
    let seconds = quiet.start.duration_until(quiet.end).as_secs();
    anyhow::ensure!(sent <= 2 * seconds, "it sent {sent} requests in {seconds} s without watches");
    Ok(())
}

async fn later(world: &World<'_>) -> Result<()> {
    let first = held::stuck(world, "first").await?;
    let second = held::create(world, &WIDGET.at(world.name, "second"), json!({})).await?.at;
    let begin = async {
        // By now the plugin has settled into its watches.
        tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        world.api.delete(&second).await
    };
    let finish = async {
        held::finish(world, &first).await?;
        held::finish(world, &second).await
    };
    // Unless it is woken, it does not look again before the timeout, and then it prints no progress.
    let waiting = format!("why -n {} --wait --timeout=60s", world.name);
    let cues = vec![("Waiting", begin.boxed_local()), ("Waiting", finish.boxed_local())];
    world.plugin.run_through(&waiting, cues).await?.exits(0)?.says("Nothing is deleting").map(drop)
}

async fn restart(world: &World<'_>) -> Result<()> {
    let widget = held::create(world, &WIDGET.at(world.name, "blue"), json!({})).await?.at;
    world.api.delete(&widget).await?;
    let killed = std::cell::Cell::new(None);
    let kill = async {
        killed.set(Some(world.cluster.kill_api_server()?));
        Ok(())
    };
    let start = async { killed.take().expect("the cues are played in order").await };
    let cues = vec![
        ("controller/not-found", kill.boxed_local()),
        ("cannot be read", start.boxed_local()),
        ("controller/not-found", held::finish(world, &widget).boxed_local()),
    ];
    let waiting = format!("why {} --wait --timeout=180s", widget.arguments().join(" "));
    world.plugin.run_through(&waiting, cues).await?.exits(0)?.says("is gone").map(drop)
}

async fn when_stuck(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    let unattended = |target: &crate::kinds::Ref, flags: &str| {
        format!("abandon {} --when-stuck --yes {flags}", target.arguments().join(" "))
    };
    let settings = held::stuck(world, "settings").await?;
    let cues = vec![("Waiting", held::finish(world, &settings).boxed_local())];
    plugin
        .run_through(&unattended(&settings, &held::named()), cues)
        .await?
        .exits(0)?
        .wrote_nothing()?;
    held::stuck(world, "settings").await?;
    let ripening = unattended(&settings, &format!("{} --stuck-after=4s", held::named()));
    plugin.run(&ripening).await?.exits(0)?.wrote(&[&[held::release(&settings)]])?;

    let otter = AgentHosted::new(world).await?;
    let target = &otter.hosted.at;
    plugin.run(&unattended(target, "")).await?.exits(1)?.says("is not deleting")?;
    otter.delete_to_the_hook(world).await?;
    let flags = "--allow=orphan --stuck-after=0s";
    plugin
        .run(&unattended(target, &format!("{flags} --timeout=2s")))
        .await?
        .exits(3)?
        .wrote_nothing()?;
    let cues = vec![("agent/reclaiming", otter.provider.uninstall().boxed_local())];
    plugin
        .run_through(&unattended(target, &format!("{flags} --timeout=150s")), cues)
        .await?
        .exits(0)?;
    otter.returned_its_hosts(world).await
}
