//! An operator that is uninstalled together with its objects.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::api::Object;
use crate::backend::programs;
use crate::fixtures::held;
use crate::kinds::{DEPLOYMENT, Ref, WIDGET};
use crate::standins::{Program, Workload, kopf};
use crate::world::World;

scenarios! {
    /// With real Helm and kopf, a plain uninstall hangs as predicted, and the printed order does not.
    "manifest-helm": DedicatedSmall => helm_release,
}

const OPERATOR: &str = "bucket-operator";

fn write_chart(world: &World<'_>) -> Result<()> {
    let (named, labels) = (json!({"name": OPERATOR}), json!({"app": OPERATOR}));
    let mut pod = match &world.cluster.node {
        Some(node) => Program::Idle { log: String::new() }.pod_spec(node),
        None => held::pod(None, 0)["spec"].take(),
    };
    pod["serviceAccountName"] = OPERATOR.into();
    let rbac = "rbac.authorization.k8s.io";
    let rule = |group: &str, resource: &str, verbs: &[&str]| json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
    let rules = [
        rule("apiextensions.k8s.io", "customresourcedefinitions", &["list", "watch"]),
        rule("", "namespaces", &["list", "watch"]),
        rule("", "events", &["create"]),
        rule(WIDGET.group, WIDGET.plural, &["list", "watch", "patch"]),
    ];
    let objects = [
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": named}),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRole", "metadata": named, "rules": rules}),
        json!({
            "apiVersion": format!("{rbac}/v1"), "kind": "ClusterRoleBinding", "metadata": named,
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": OPERATOR},
            "subjects": [{"kind": "ServiceAccount", "namespace": world.name, "name": OPERATOR}],
        }),
        json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": named,
            "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
        }),
        json!({"apiVersion": format!("{}/{}", WIDGET.group, WIDGET.version), "kind": WIDGET.name, "metadata": {"name": "default"}}),
    ];
    world.plugin.file("chart/Chart.yaml", "apiVersion: v2\nname: buckets\nversion: 1.0.0\n")?;
    let pretty = |it: &Value| format!("{it:#}\n");
    world
        .plugin
        .file("chart/templates/all.yaml", &objects.each_ref().map(pretty).join("---\n"))
        .map(drop)
}

pub(super) async fn helm(world: &World<'_>, arguments: &str) -> Result<String> {
    let helm = tokio::task::spawn_blocking(programs::helm).await??;
    world.plugin.as_administrator(&helm, arguments.split(' ').chain(["-n", world.name])).await
}

/// kopf has the chart's rights, and runs only while the chart's Deployment is there.
async fn install(world: &World<'_>, widgets: &[&Ref]) -> Result<()> {
    helm(world, "install buckets ./chart").await?;
    let token = world.plugin.kubectl(&format!("create token {OPERATOR} -n {}", world.name)).await?;
    let operator = kopf::start_as(world, token.trim(), "--all-namespaces").await?;
    let (api, deployment) = (world.api.clone(), DEPLOYMENT.at(world.name, OPERATOR));
    world.spawn(async move {
        while !matches!(api.get(&deployment).await, Ok(None)) {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
        drop(operator);
    });
    for widget in widgets {
        let is_held =
            |it: &Object| it.items("/metadata/finalizers").contains(&json!(kopf::FINALIZER));
        world.api.until(widget, "is held", |it| it.is_some_and(is_held)).await?;
    }
    Ok(())
}

async fn helm_release(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let listed = WIDGET.at(world.name, "default");
    let outsider = api
        .create(
            &WIDGET.at(&world.another_namespace("team", json!({})).await?, "reports"),
            json!({}),
        )
        .await?
        .at;
    write_chart(world)?;
    install(world, &[&listed, &outsider]).await?;
    let operator = Workload { name: OPERATOR, labels: json!({"app": OPERATOR}), lease: None };
    let operator = operator.deploy(world, world.name, async |_| Ok(())).await?;

    plugin
        .why(&operator.at)
        .await?
        .is("not-deleting")?
        .blames("order/strands-objects", &outsider)?;
    plugin.file("release.yaml", &helm(world, "get manifest buckets").await?)?;
    plugin.run("why -f release.yaml").await?.says("pass it to --manifest")?;
    let asked = format!("--manifest release.yaml -n {}", world.name);
    let report = plugin.ask(&asked).await?;
    report.has_rules(&["order/controller-goes-first", "order/strands-objects"])?;
    report.blames("order/controller-goes-first", &listed)?.says(OPERATOR)?;
    report.blames("order/strands-objects", &outsider)?;

    helm(world, "uninstall buckets").await?;
    operator.until_stopped().await?;
    world.stays_stuck(&listed).await?;
    held::finish(world, &listed).await?;

    install(world, &[&listed, &outsider]).await?;
    api.until(&operator.at, "is ready", |it| {
        it.is_some_and(|it| it.json["status"]["readyReplicas"] == 1)
    })
    .await?;
    let run = plugin
        .run(&format!("why {asked} --fail-on-warning"))
        .await?
        .exits(3)?
        .says("helm uninstall buckets")?;
    plugin.paste(&run, |_| true).await?;
    for object in [&listed, &outsider, &operator.at] {
        ensure!(api.get(object).await?.is_none(), "{object} is still there after:\n{run}");
    }
    plugin.run("why -A --stuck-after=0s").await?.exits(0)?;
    plugin
        .run(&format!("why {asked} --fail-on-warning"))
        .await?
        .exits(0)?
        .says("5 not in the cluster")
        .map(drop)
}
