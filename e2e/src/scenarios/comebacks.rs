//! Time passes, and what looked gone or broken comes back.

use anyhow::{Result, ensure};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::api::{ago, condition, until_aged};
use crate::faults::{overtaken, overtaken_until};
use crate::fixtures::{held, shop};
use crate::kinds::{Ref, WIDGET};
use crate::standins::{Deployed, Lease, kopf};
use crate::world::World;

scenarios! {
    /// A reinstall, a leader handover and a repair, each while `--when-stuck` watches.
    "comeback-when-stuck": DedicatedSmall => while_watching,
    /// The same, each in the middle of a long run of writes.
    "comeback-long-run": DedicatedSmall => while_writing,
    /// A long run follows its objects by a watch, and stops when one of them shows an operator outside the cluster.
    "comeback-followed": DedicatedSmall => while_following,
    /// The API server restarts while `--when-stuck` watches, and in a long run of writes.
    "comeback-restart": DedicatedSmall => restart,
    /// A real operator outside the cluster is known by its writes, until those stop.
    "comeback-kopf": Shared => real_operator,
}

/// In seconds. It outlasts the operator's Lease, and each comeback must fit into it on a busy machine.
const STUCK_AFTER: i64 = 20;
/// docs/reference.md promises that no more writes than this land once a controller is back.
const MAX_LATE_WRITES: usize = 40;

struct Shop<'a> {
    world: &'a World<'a>,
    operator: Deployed,
    rules: String,
}

impl<'a> Shop<'a> {
    async fn new(world: &'a World<'a>) -> Result<Self> {
        let home = world.another_namespace("system", json!({})).await?;
        let rules = shop::rules(world, shop::FINALIZER, &home)?;
        Ok(Self { world, operator: shop::operator(world, &home).await?, rules })
    }

    fn abandon(&self, target: &Ref, flags: &str) -> String {
        let target = target.arguments().join(" ");
        format!("abandon {target} --yes --allow=orphan {} {flags}", self.rules)
    }

    fn watch(&self, target: &Ref) -> String {
        self.abandon(target, &format!("--when-stuck --stuck-after={STUCK_AFTER}s --timeout=150s"))
    }

    /// Its deletion is old enough for any remedy.
    async fn old_widget(&self) -> Result<Ref> {
        let at = shop::widget(self.world, WIDGET.at(self.world.name, "blue"), json!({})).await?;
        self.world.api.delete(&at).await?;
        self.world.api.until_deleting_for(&at, STUCK_AFTER + 1).await?;
        Ok(at)
    }

    async fn create(&self, number: usize) -> Result<()> {
        let at = |index| WIDGET.at(self.world.name, &format!("w-{index}"));
        stream::iter(0..number)
            .map(async |index| shop::widget(self.world, at(index), json!({})).await.map(drop))
            .buffer_unordered(8)
            .try_collect()
            .await
    }

    /// Deletes the scenario's namespace, which its Widgets and this many more then hold.
    async fn terminate_with(&self, number: usize) -> Result<Ref> {
        let world = self.world;
        self.create(number).await?;
        world.api.delete(&world.namespace()).await?;
        held::until_namespace_waits_for(world, &world.namespace(), shop::FINALIZER).await?;
        Ok(world.namespace())
    }

    /// On every Widget, as the operator would.
    async fn report(&self, reason: &str) -> Result<()> {
        let api = &self.world.api;
        let message = if reason == "DeleteFailed" { "access denied" } else { "" };
        let status = json!({"conditions": [condition("Ready", "False", reason, message)]});
        stream::iter(api.list(&WIDGET, self.world.name).await?)
            .map(async |widget| api.set_status(&widget.at, status.clone()).await)
            .buffer_unordered(8)
            .try_collect()
            .await
    }

    /// A replica outside the cluster takes the Lease.
    async fn hand_over(&self) -> Result<()> {
        let lease = Lease { name: shop::LEASE.to_owned(), seconds: 60 };
        lease.renew(&self.world.api, &self.operator.at.namespace, "laptop", "1").await
    }
}

async fn while_watching(world: &World<'_>) -> Result<()> {
    let shop = Shop::new(world).await?;
    let widget = shop.old_widget().await?;
    // Each uninstall also makes the Lease look older than `--stuck-after`.
    let cues = vec![
        ("controller/running", shop.operator.uninstall().boxed_local()),
        ("controller/gone", shop.operator.reinstall().boxed_local()),
        ("controller/running", shop.operator.uninstall().boxed_local()),
        ("controller/gone", shop.hand_over().boxed_local()),
        (
            "controller/running",
            async {
                shop.operator.reinstall().await?;
                shop.report("DeleteFailed").await
            }
            .boxed_local(),
        ),
        (
            "catalog/failing",
            async {
                shop.report("Deleting").await?;
                // By then the failure would have been old enough to act on.
                until_aged(&ago(0), STUCK_AFTER + 2).await?;
                held::finish(world, &widget).await
            }
            .boxed_local(),
        ),
    ];
    world.plugin.run_through(&shop.watch(&widget), cues).await?.exits(0)?.wrote_nothing().map(drop)
}

async fn while_writing(world: &World<'_>) -> Result<()> {
    let shop = Shop::new(world).await?;
    let arguments =
        shop.abandon(&shop.terminate_with(150).await?, "--stuck-after=0s --timeout=150s");
    let waits = "Widgets (controller/running)";
    let stops = |run: crate::plugin::Run| {
        let writes = run.writes().iter().filter(|it| it.starts_with("widgets/")).count();
        ensure!((1..=MAX_LATE_WRITES).contains(&writes), "{writes} writes landed:\n{run}");
        run.exits(3).map(drop)
    };

    shop.operator.uninstall().await?;
    stops(overtaken_until(world, &arguments, shop.operator.reinstall(), waits).await?)?;

    shop.operator.uninstall().await?;
    stops(overtaken_until(world, &arguments, shop.hand_over(), waits).await?)?;

    shop.operator.reinstall().await?;
    shop.report("DeleteFailed").await?;
    stops(overtaken_until(world, &arguments, shop.report("Deleting"), waits).await?)
}

async fn while_following(world: &World<'_>) -> Result<()> {
    let (shop, api) = (Shop::new(world).await?, &world.api);
    shop.create(500).await?;
    // A finalizer that was added in the second of the deletion would show a living operator.
    until_aged(&ago(0), 2).await?;
    let namespace = shop.terminate_with(0).await?;
    shop.operator.uninstall().await?;
    until_aged(&ago(0), 4).await?;

    let arguments = shop.abandon(&namespace, "--stuck-after=3s --timeout=150s -v=6");
    let left = async || anyhow::Ok(api.list(&WIDGET, world.name).await?.len());
    let when_it_spoke = std::cell::Cell::new(0);
    let running = async {
        let child = world.plugin.spawn(&arguments)?;
        let process = child.id().unwrap_or_default().to_string();
        let signal =
            |name: &str| std::process::Command::new("kill").args([name, &process]).status();
        // The operator writes only to the Widget whose turn comes last.
        let speak = async {
            while left().await? > 400 {}
            signal("-STOP")?;
            let status = json!({"conditions": [condition("Ready", "False", "Deleting", "")]});
            api.managed_by("manager").set_status(&WIDGET.at(world.name, "w-99"), status).await?;
            when_it_spoke.set(left().await?);
            anyhow::Ok(signal("-CONT")?)
        };
        Ok(tokio::try_join!(async { Ok(child.wait_with_output().await?) }, speak)?.0)
    };
    let run = world.plugin.observe(&arguments, running).await?.exits(3)?;
    ensure!(
        run.stderr.contains("WATCH /apis/shop.example.com/v1/widgets"),
        "it never watched:\n{run}"
    );
    let (before, after) = (when_it_spoke.get(), left().await?);
    ensure!(
        after > 0 && before - after <= MAX_LATE_WRITES,
        "{before} Widgets became {after}:\n{run}"
    );
    Ok(())
}

async fn restart(world: &World<'_>) -> Result<()> {
    let shop = Shop::new(world).await?;
    let widget = shop.old_widget().await?;
    let killed = std::cell::Cell::new(None);
    let kill = async {
        killed.set(Some((world.cluster.kill_api_server()?, ago(0))));
        Ok(())
    };
    let start = async {
        let (start, since) = killed.take().expect("the cues are played in order");
        until_aged(&since, STUCK_AFTER + 1).await?;
        start.await
    };
    let cues = vec![
        ("controller/running", kill.boxed_local()),
        ("cannot be read", start.boxed_local()),
        ("controller/running", held::finish(world, &widget).boxed_local()),
    ];
    world.plugin.run_through(&shop.watch(&widget), cues).await?.exits(0)?.wrote_nothing()?;

    let namespace = shop.terminate_with(60).await?;
    shop.operator.uninstall().await?;
    let arguments = shop.abandon(&namespace, "--when-stuck --stuck-after=0s --timeout=180s");
    overtaken(world, &arguments, async { world.cluster.kill_api_server()?.await })
        .await?
        .exits(0)?;
    let receipt = world.plugin.receipt()?;
    let steps = receipt["steps"].as_array().into_iter().flatten();
    let landed = steps.filter(|it| {
        it["rule"] != "nudge" && (it["outcome"] == "done" || it["outcome"] == "unknown")
    });
    // While discovery is partial, Kubernetes may take the namespace for empty and strand the rest.
    let stranded = world.api.list(&WIDGET, world.name).await?;
    let names: std::collections::BTreeSet<_> = landed
        .filter_map(|it| it["object"]["name"].as_str())
        .chain(stranded.iter().map(|it| it.at.name.as_str()))
        .collect();
    ensure!(names.len() == 60, "{} Widgets went, and are not in the receipt", 60 - names.len());
    Ok(())
}

async fn real_operator(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let mut operator = kopf::start(world).await?;
    let failing = async |name: &str| {
        let at =
            api.create(&WIDGET.at(world.name, name), json!({"spec": {"locked": true}})).await?.at;
        let has =
            |it: &crate::api::Object, text: &str| it.json["metadata"].to_string().contains(text);
        api.until(&at, "is held", |it| it.is_some_and(|it| has(it, kopf::FINALIZER))).await?;
        api.delete(&at).await?;
        api.until(&at, "fails", |it| it.is_some_and(|it| has(it, kopf::ERROR))).await?;
        // Only a write in a later second than the deletion shows that it came afterwards.
        let has_retried = |it: &crate::api::Object| {
            let mut writes = it.items("/metadata/managedFields").iter();
            writes
                .any(|write| write["time"].as_str() > Some(it.text("/metadata/deletionTimestamp")))
        };
        api.until(&at, "is tried again", |it| it.is_some_and(has_retried)).await?;
        world.stays_stuck(&at).await.map(|()| at)
    };
    let (repaired, left) = (failing("repaired").await?, failing("left").await?);

    // The rule file expects a Deployment, and there is none.
    let rules = shop::rules(world, kopf::FINALIZER, world.name)?;
    let report = plugin.why_with(&left, &format!("{rules} --stuck-after=0s")).await?;
    report.only("controller/failing", &left)?.says("field manager kopf wrote")?.costs("manual")?;
    plugin.withholds(&left, &rules).await?;

    let flags =
        format!("{rules} --when-stuck --yes --allow=orphan --stuck-after=0s --timeout=150s");
    let watch = |target: &Ref| format!("abandon {} {flags}", target.arguments().join(" "));
    let cues =
        vec![("Waiting", api.patch(&repaired, json!({"spec": {"locked": false}})).boxed_local())];
    plugin.run_through(&watch(&repaired), cues).await?.exits(0)?.wrote_nothing()?;

    let cues = vec![("Waiting", async { Ok(operator.kill().await?) }.boxed_local())];
    let run = plugin.run_through(&watch(&left), cues).await?.exits(0)?;
    run.wrote(&[&[format!("widgets/left -finalizer {}", kopf::FINALIZER)]]).map(drop)
}
