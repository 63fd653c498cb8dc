//! Namespaces that will not go.

use anyhow::{Result, ensure};
use http::Method;
use serde_json::json;

use crate::PLANTED;
use crate::crds;
use crate::fixtures::held::{self, until_namespace_reports};
use crate::kinds::{API_SERVICE, CONFIG_MAP, CRD, NAMESPACE, SECRET, SERVICE, WIDGET};
use crate::standins::Workload;
use crate::world::World;

scenarios! {
    /// Objects with a finalizer hold the namespace, and are named.
    "namespace-contents": Shared => contents,
    /// The namespace's own finalizers, in its metadata and in its spec.
    "namespace-own-finalizers": Shared => own_finalizers,
    /// The namespace was forced, and stranded its contents.
    "namespace-forced": Shared => forced,
    /// A dead APIService is deleted only when its backend is gone.
    "namespace-api-service": DedicatedSmall => api_service,
    /// A conversion webhook is down, so the namespace controller cannot delete a type.
    "namespace-conversion": DedicatedSmall => conversion,
}

async fn contents(world: &World<'_>) -> Result<()> {
    let (namespace, plugin) = (world.namespace(), &world.plugin);
    let (secret, widget) = (SECRET.at(world.name, "key"), WIDGET.at(world.name, "blue"));
    let second = SECRET.at(world.name, "second-key");
    for secret in [&secret, &second] {
        held::create(world, secret, json!({"stringData": {"password": PLANTED}})).await?;
    }
    held::create(world, &widget, json!({})).await?;
    world.api.delete(&namespace).await?;
    world.stays_stuck(&widget).await?;
    world.stays_stuck(&secret).await?;

    let report = plugin.why(&namespace).await?;
    report.only("controller/not-found", &widget)?.says(held::FINALIZER)?.says(&held::named())?;
    report.blames("controller/not-found", &secret)?;
    completes_a_dump(world).await?;
    plugin.withholds(&namespace, "").await?;
    plugin.abandon(&namespace, "--finalizer=kubernetes").await?.exits(1)?.wrote_nothing()?;
    plugin
        .frees(&namespace, &held::named())
        .await?
        .wrote(&[&[&secret, &second, &widget].map(held::release)])?
        .nudged()
        .map(drop)
}

/// The printed commands add what a dump of the namespace lacks, without the value of any Secret.
async fn completes_a_dump(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    held::until_namespace_waits_for(world, &world.namespace(), held::FINALIZER).await?;
    let dump = plugin.kubectl(&format!("get namespace {} -o yaml", world.name)).await?;
    let ask =
        format!("why ns/{} --stuck-after=0s -f {}", world.name, plugin.file("ns.yaml", &dump)?);
    plugin.paste(&plugin.run(&ask).await?, |command| command.contains("> more")).await?;
    let saved = std::fs::read_to_string(plugin.home().join("more.json"))?;
    ensure!(!saved.contains(PLANTED) && !saved.contains("\"data\""), "a value was saved:\n{saved}");
    let answer = plugin.run(&format!("{ask} -o wide -f more.json -f more.yaml")).await?;
    answer.exits(3)?.says("Secret/key")?.says("Secret/second-key")?.says("Widget/blue").map(drop)
}

async fn own_finalizers(world: &World<'_>) -> Result<()> {
    let (namespace, plugin) = (NAMESPACE.named(&format!("{}-held", world.name)), &world.plugin);
    let content = CONFIG_MAP.at(&namespace.name, "last");
    held::create(
        world,
        &namespace,
        json!({"spec": {"finalizers": ["audit.invalid/export", "kubernetes"]}}),
    )
    .await?;
    world.api.create(&content, json!({"metadata": {"finalizers": ["other.invalid/x"]}})).await?;
    world.api.delete(&namespace).await?;
    world.stays_stuck(&content).await?;
    // Never while contents remain.
    plugin
        .abandon(&namespace, "--finalizer=audit.invalid/export")
        .await?
        .exits(1)?
        .wrote_nothing()?;

    world.api.patch(&content, json!({"metadata": {"finalizers": null}})).await?;
    world
        .api
        .until(&namespace, "is empty", |it| {
            it.is_some_and(|it| it.items("/spec/finalizers").len() == 1)
        })
        .await?;
    let report = plugin.why(&namespace).await?;
    report.has_rules(&["namespace/spec-finalizer", "controller/not-found"])?;
    report.blames("namespace/spec-finalizer", &namespace)?.says("audit.invalid/export")?;
    plugin.withholds(&namespace, "").await?;
    let run = plugin
        .frees(&namespace, &format!("{} --finalizer=audit.invalid/export", held::named()))
        .await?;
    run.wrote(&[&[held::release(&namespace)], &[format!("namespaces/{} update", namespace.name)]])
        .map(drop)
}

async fn forced(world: &World<'_>) -> Result<()> {
    let (namespace, widget, api) = (world.namespace(), WIDGET.at(world.name, "blue"), &world.api);
    held::create(world, &widget, json!({})).await?;
    api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, held::FINALIZER).await?;
    let mut emptied = api.must_get(&namespace).await?.json;
    emptied["spec"]["finalizers"] = json!([]);
    api.call(Method::PUT, &format!("{}/finalize", api.path(&namespace)), Some(&emptied)).await?;
    api.until_gone(&namespace).await?;
    world.stays_stuck(&widget).await?;

    world.plugin.on("why", &namespace, "").await?.exits(0)?.says("still holds Widget/blue")?;
    world
        .plugin
        .why(&widget)
        .await?
        .is("stuck")?
        .blames("namespace/forced", &widget)?
        .says("kubectl create namespace")?;
    world
        .plugin
        .abandon(&widget, &held::named())
        .await?
        .exits(3)?
        .says("1 step failed")?
        .wrote_nothing()?;
    api.create(&namespace, json!({})).await?;
    world.plugin.frees(&widget, &held::named()).await.map(drop)
}

async fn api_service(world: &World<'_>) -> Result<()> {
    let (namespace, api, plugin) = (world.namespace(), &world.api, &world.plugin);
    let home = world.another_namespace("system", json!({})).await?;
    let labels = json!({"app": "metrics"});
    let backend = Workload { name: "metrics-server", labels: labels.clone(), lease: None }
        .deploy(world, &home, async |_| Ok(()))
        .await?;
    backend.scale_to_zero().await?;
    api.create(
        &SERVICE.at(&home, "metrics"),
        json!({"spec": {"selector": labels, "ports": [{"port": 443}]}}),
    )
    .await?;
    let registration = API_SERVICE.named("v1.metrics.example.com");
    let spec = json!({
        "group": "metrics.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "insecureSkipTLSVerify": true, "service": {"namespace": home, "name": "metrics"},
    });
    let made = api.create(&registration, json!({"spec": spec})).await?;
    api.until(&registration, "is unavailable", |it| {
        it.is_some_and(|it| it.condition("/status/conditions", "Available")["status"] == "False")
    })
    .await?;
    api.delete(&namespace).await?;
    until_namespace_reports(
        world,
        &namespace,
        "NamespaceDeletionDiscoveryFailure",
        "metrics.example.com",
    )
    .await?;

    let report = plugin.why(&namespace).await?;
    report
        .only("namespace/api-unavailable", &registration)?
        .says("metrics-server has 0 replicas")?
        .costs("manual")?;
    plugin.withholds(&namespace, "").await?;

    backend.uninstall().await?;
    let no_workloads =
        json!([{"apiGroups": ["", "apiregistration.k8s.io"], "resources": ["*"], "verbs": ["*"]}]);
    plugin.withholds(&namespace, &world.user_with(no_workloads).await?).await?;
    plugin
        .why(&namespace)
        .await?
        .only("namespace/api-unavailable", &registration)?
        .says("No workload or Pod")?
        .costs("disrupt")?;
    plugin
        .frees(&namespace, "--allow=disrupt")
        .await?
        .wrote(&[&["apiservices/v1.metrics.example.com delete"]])?
        .nudged()?;
    let again = api.create(&registration, plugin.receipt()?["steps"][0]["manifest"].take()).await?;
    ensure!(
        again.json["spec"] == made.json["spec"],
        "the receipt makes another APIService: {again:?}"
    );
    Ok(())
}

async fn conversion(world: &World<'_>) -> Result<()> {
    let (namespace, widget, api, plugin) =
        (world.namespace(), WIDGET.at(world.name, "blue"), &world.api, &world.plugin);
    let home = world.another_namespace("system", json!({})).await?;
    let backend = Workload { name: "converter", labels: json!({"app": "converter"}), lease: None }
        .deploy(world, &home, async |_| Ok(()))
        .await?;
    backend.scale_to_zero().await?;
    api.create(&widget, json!({})).await?;

    let crd = CRD.named(&WIDGET.qualified());
    let stored = crds::small(&WIDGET)["spec"]["versions"][0].take();
    let mut preferred = stored.clone();
    (preferred["name"], preferred["storage"]) = ("v2".into(), false.into());
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": home, "name": "converter"}}});
    api.patch(&crd, json!({"spec": {"versions": [stored, preferred], "conversion": {"strategy": "Webhook", "webhook": webhook}}})).await?;
    api.delete(&namespace).await?;
    until_namespace_reports(
        world,
        &namespace,
        "NamespaceDeletionContentFailure",
        "conversion webhook",
    )
    .await?;

    let report = plugin.why(&namespace).await?;
    report
        .only("kubernetes/conversion-webhook", &widget)?
        .says("converter has 0 replicas")?
        .costs("manual")?;
    report.blames("kubernetes/conversion-webhook", &crd)?;
    plugin.withholds(&namespace, "").await?;

    backend.uninstall().await?;
    plugin.frees(&namespace, "--allow=disrupt").await?.wrote(&[&["widgets/blue delete"]])?;
    ensure!(
        api.must_get(&crd).await?.text("/spec/conversion/strategy") == "Webhook",
        "the CRD was changed"
    );
    Ok(())
}
