//! A look before deleting.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::hive;
use crate::PLANTED;
use crate::api::eventually;
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::{held, shop};
use crate::kinds::{API_SERVICE, CONFIG_MAP, CRD, Ref, SECRET, SERVICE, VALIDATING, WIDGET};
use crate::standins::Workload;
use crate::standins::cluster_api::PAUSED;
use crate::standins::hive::{Build, CREDENTIALS};
use crate::world::World;

scenarios! {
    /// The operator and its Secret live in the namespace, and the warning comes true.
    "ahead-order": DedicatedSmall => order,
    /// A webhook and an APIService that are served from the namespace, or are dead already.
    "ahead-backends": DedicatedSmall => backends,
    /// A healthy hosted cluster gets no warning; a paused one, or one without its provider, does.
    "ahead-hosted": Shared => hosted,
    /// Delete protection, and credentials that have gone.
    "ahead-protected": Shared => protected,
}

async fn warns(world: &World<'_>, target: &Ref, rules: &[&str]) -> Result<crate::plugin::Report> {
    let report = world.plugin.why(target).await?;
    report.is("not-deleting")?.has_rules(rules)?;
    for cause in &report.causes {
        ensure!(cause.costs("manual")?.says("deprovision abandon").is_err(), "{cause:#?}");
    }
    Ok(report)
}

async fn order(world: &World<'_>) -> Result<()> {
    let (api, namespace) = (&world.api, world.namespace());
    let operator = shop::operator(world, world.name).await?;
    let login = api
        .create(&SECRET.at(world.name, "login"), json!({"stringData": {"key": PLANTED}}))
        .await?
        .at;
    warns(world, &namespace, &[]).await?;
    let spec = json!({"spec": {"secretRef": {"name": login.name}, "clientSecret": PLANTED}});
    let widget = shop::widget(world, WIDGET.at(world.name, "blue"), spec).await?;
    warns(world, &widget, &[]).await?;
    let report =
        warns(world, &namespace, &["order/controller-goes-first", "order/credentials-go-first"])
            .await?;
    report.blames("order/controller-goes-first", &widget)?.says(&operator.at.name)?;
    report.blames("order/credentials-go-first", &login)?;

    api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, shop::FINALIZER).await?;
    world.plugin.why(&namespace).await?.only("controller/gone", &widget)?;
    warns(world, &CRD.named(&WIDGET.qualified()), &["controller/gone"]).await.map(drop)
}

async fn backends(world: &World<'_>) -> Result<()> {
    let (api, namespace) = (&world.api, world.namespace());
    let labels = json!({"app": "gate"});
    let gate = Workload { name: "gate", labels: labels.clone(), lease: None };
    let gate = gate.deploy(world, world.name, async |_| Ok(())).await?;
    api.create(
        &SERVICE.at(world.name, "gate"),
        json!({"spec": {"selector": labels, "ports": [{"port": 443}]}}),
    )
    .await?;
    let guarded = json!({"metadata": {"labels": {"guarded": "yes"}}});
    let settings = api.create(&CONFIG_MAP.at(world.name, "settings"), guarded).await?.at;
    let service = json!({"namespace": world.name, "name": "gate"});
    let webhook = |policy: &str| -> Value {
        json!({"webhooks": [{
            "name": "gate.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": policy,
            "objectSelector": {"matchLabels": {"guarded": "yes"}}, "clientConfig": {"service": service},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["DELETE"]}],
        }]})
    };
    let configuration = api.create(&VALIDATING.named("gate"), webhook("Ignore")).await?.at;
    warns(world, &namespace, &[]).await?;
    api.patch(&configuration, webhook("Fail")).await?;
    warns(world, &namespace, &["order/backend-goes-first"])
        .await?
        .blames("order/backend-goes-first", &configuration)?;
    warns(world, &settings, &[]).await?;
    gate.uninstall().await?;
    warns(world, &settings, &["admission/webhook-down"]).await?;
    warns(world, &namespace, &["admission/webhook-down"]).await?;
    api.delete(&configuration).await?;

    let spec = json!({
        "group": "gate.example.com", "version": "v1", "service": service, "insecureSkipTLSVerify": true,
        "groupPriorityMinimum": 100, "versionPriority": 10,
    });
    let registration =
        api.create(&API_SERVICE.named("v1.gate.example.com"), json!({"spec": spec})).await?.at;
    let bystander =
        crate::kinds::NAMESPACE.named(&world.another_namespace("other", json!({})).await?);
    eventually("discovery fails", async || {
        Ok(!world.plugin.why(&bystander).await?.causes.is_empty())
    })
    .await?;
    warns(world, &bystander, &["namespace/api-unavailable"])
        .await?
        .blames("namespace/api-unavailable", &registration)?;
    warns(world, &namespace, &["namespace/api-unavailable", "order/backend-goes-first"])
        .await
        .map(drop)
}

async fn hosted(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (target, cluster) = (&otter.hosted.at, &otter.hosted.cluster.at);
    warns(world, target, &[]).await?;
    world.plugin.on("why", target, "").await?.says("Nothing is seen that would block")?;
    warns(
        world,
        &otter.hosted.namespace(),
        &["order/controller-goes-first", "hypershift/namespace-rebuilt"],
    )
    .await?;

    // The operator lifts its own pause on a delete, but not a NodePool's.
    let (pause, workers) = (json!({"spec": {"pausedUntil": "true"}}), &otter.hosted.deployment);
    world.api.patch(target, pause.clone()).await?;
    world
        .api
        .until(cluster, "is paused", |it| it.is_some_and(|it| it.json["spec"]["paused"] == true))
        .await?;
    warns(world, target, &[]).await?;
    world.api.patch(&otter.hosted.pool, pause).await?;
    world
        .api
        .until(workers, "is paused", |it| it.is_some_and(|it| it.annotation(PAUSED).is_some()))
        .await?;
    warns(world, target, &["capi/paused"])
        .await?
        .blames("capi/paused", workers)?
        .says("pausedUntil")?;
    otter.provider.scale_to_zero().await?;
    warns(world, target, &["capi/paused", "controller/down"])
        .await?
        .blames("controller/down", &otter.agent_machines[0])
        .map(drop)
}

async fn protected(world: &World<'_>) -> Result<()> {
    hive::install(world, Build::Released).await?;
    let lynx = hive::cluster(world, "lynx", |_| ()).await?.at;
    warns(world, &lynx, &[]).await?;
    warns(world, &world.namespace(), &["hive/namespace-leaks-cluster"]).await?;
    world.api.annotate(&lynx, "hive.openshift.io/protected-delete", Some("true")).await?;
    warns(world, &lynx, &["hive/protected"]).await?;
    world.api.delete(&SECRET.at(world.name, CREDENTIALS)).await?;
    warns(world, &lynx, &["hive/protected", "order/credentials-go-first"]).await.map(drop)
}
