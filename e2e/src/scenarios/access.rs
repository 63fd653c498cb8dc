//! Reaching the cluster and naming objects as kubectl does.

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::PLANTED;
use crate::api::{condition, eventually};
use crate::fixtures::agent::AgentHosted;
use crate::kinds::{API_SERVICE, CONFIG_MAP, OPENSHIFT_MACHINE, Ref, WIDGET};
use crate::world::{World, warn};

scenarios! {
    /// Merged kubeconfigs, connection flags and expired credentials.
    "access-credentials": Shared => credentials,
    /// Short, qualified, ambiguous and mistyped names.
    "access-names": Shared => names,
    /// A dead API group does not get in the way, and a long list is paged.
    "access-dead-group": DedicatedSmall => dead_group,
}

const FINALIZER: &str = "shop.example.com/cleanup";

async fn held_widget(world: &World<'_>) -> Result<Ref> {
    let at = WIDGET.at(world.name, "blue");
    let failing = condition(
        "Ready",
        "False",
        "CleanupFailed",
        &format!("bucket is not empty; password={PLANTED} \x1b[31m"),
    );
    let widget =
        json!({"metadata": {"finalizers": [FINALIZER]}, "status": {"conditions": [failing]}});
    let widget = world.api.managed_by("shop-operator").create(&at, widget).await?;
    warn(&world.api, &widget, "Refused", "the bucket said no").await?;
    world.api.delete(&at).await?;
    world.stays_stuck(&at).await?;
    Ok(at)
}

async fn credentials(world: &World<'_>) -> Result<()> {
    let (widget, plugin, access) =
        (held_widget(world).await?, &world.plugin, &world.cluster.access);
    let why =
        async |flags: &str| plugin.on("why", &widget, &format!("--stuck-after=0s {flags}")).await;

    // The first file names no context, and the last keeps its authority beside it.
    plugin.file("far away/ca.crt", &std::fs::read_to_string(&access.authority)?)?;
    let mut last = access.kubeconfig(json!({"token": PLANTED}));
    last["clusters"][0]["cluster"]["certificate-authority"] = "ca.crt".into();
    last["contexts"][0]["context"]["namespace"] = world.name.into();
    let first =
        json!({"current-context": "", "users": [{"name": "e2e", "user": {"token": access.token}}]});
    let files = [
        plugin.file("first", &first.to_string())?,
        "missing".to_owned(),
        plugin.file("far away/last", &last.to_string())?,
    ];
    plugin.set("KUBECONFIG", &files.join(":"));
    plugin
        .run("why widget blue --stuck-after=0s --context e2e")
        .await?
        .exits(3)?
        .says("--context e2e")?;
    why("--user nobody").await?.exits(1)?.says("user \"nobody\" is not in the kubeconfig")?;
    why(&format!("--token {PLANTED}")).await?.exits(1)?.says("expired")?;
    why("--tls-server-name wrong.example.com").await?.exits(1)?.says("TLS")?;
    why("--as nobody").await?.exits(4)?.says("the right to get widgets.shop.example.com")?;

    plugin.set("KUBECONFIG", "missing");
    let direct = why(&format!(
        "--server {} --token {} --insecure-skip-tls-verify",
        access.server, access.token
    ))
    .await?
    .exits(3)?;
    ensure!(!direct.stdout.contains(&access.token), "a printed command holds the token");
    Ok(())
}

async fn names(world: &World<'_>) -> Result<()> {
    let (widget, plugin) = (held_widget(world).await?, &world.plugin);
    let report = plugin.why(&widget).await?;
    let cause = report
        .only("controller/not-found", &widget)?
        .says(FINALIZER)?
        .says("field manager shop-operator")?;
    cause.says("bucket is not empty")?.says("the bucket said no")?.costs("manual")?;
    plugin.withholds(&widget, "").await?;

    let here = async |words: &str| {
        plugin.run(&format!("why {words} -n {} --stuck-after=0s", world.name)).await
    };
    for words in
        ["Widget/blue", "widgets.shop blue", "widgets.v1.shop.example.com/blue", "widget red blue"]
    {
        here(words).await?.exits(3)?;
    }
    here("wigdet/blue").await?.exits(1)?.says("did you mean \"widget\"")?;
    here("widget/bleu")
        .await?
        .exits(0)?
        .says(&format!("in namespace {}", world.name))?
        .says("Did you mean Widget")?;
    plugin
        .run("why widget/blue -n nowhere")
        .await?
        .exits(0)?
        .says("Namespace nowhere does not exist either")?;

    let hosted = AgentHosted::with_machines(world, 2).await?.hosted;
    for name in ["worker-1", "bare-metal"] {
        world.api.create(&OPENSHIFT_MACHINE.at(&hosted.inside, name), json!({})).await?;
    }
    let machine = async |name: &str| {
        plugin.run(&format!("why machines {name} -n {} -o json", hosted.inside)).await
    };
    machine("worker-0").await?.exits(0)?.says("\"cluster.x-k8s.io\"")?;
    machine("bare-metal").await?.exits(0)?.says("\"machine.openshift.io\"")?;
    machine("worker-1")
        .await?
        .exits(1)?
        .says("machine.cluster.x-k8s.io/worker-1")?
        .says("machine.machine.openshift.io/worker-1")?;
    Ok(())
}

async fn dead_group(world: &World<'_>) -> Result<()> {
    let (widget, plugin) = (held_widget(world).await?, &world.plugin);
    let spec = json!({
        "group": "metrics.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "insecureSkipTLSVerify": true, "service": {"namespace": world.name, "name": "metrics"},
    });
    world.api.create(&API_SERVICE.named("v1.metrics.example.com"), json!({"spec": spec})).await?;
    eventually("the group is stale", async || {
        Ok(plugin.run("why gauge/a").await?.stderr.contains("no answer from metrics.example.com"))
    })
    .await?;
    plugin.why(&widget).await?.only("controller/not-found", &widget)?;

    let create = async |number: usize| {
        world.api.create(&CONFIG_MAP.at(world.name, &format!("page-{number:03}")), json!({})).await
    };
    stream::iter(0..520).map(create).buffer_unordered(8).try_collect::<Vec<_>>().await?;
    plugin
        .run(&format!("why cm/page-519x -n {}", world.name))
        .await?
        .exits(0)?
        .says("page-519?")?;
    Ok(())
}
