//! An operator that was uninstalled too early, as the person on call meets it.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::admission::until_refused;
use super::manifests::helm;
use crate::api::{eventually, until_aged};
use crate::fixtures::{held, shop};
use crate::kinds::{
    API_SERVICE, CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CONFIG_MAP, DEPLOYMENT, Kind, LEASE, Ref,
    SCALED_OBJECT, SERVICE, SERVICE_ACCOUNT, VALIDATING, WIDGET,
};
use crate::standins::operator::Operator;
use crate::standins::{Deployed, Program, Workload};
use crate::world::World;

scenarios! {
    /// After a real `helm uninstall`, `why` and one `abandon` with one question leave the cluster clean.
    "uninstall-on-call": DedicatedSmall => on_call,
    /// `why -A` finds what the uninstall left, and `--left-by` clears that and nothing else.
    "uninstall-left-by": DedicatedSmall => left_by,
    /// The steps of `--manifest` leave nothing of the same release behind.
    "uninstall-in-order": DedicatedSmall => in_order,
    /// The two shipped roles can do the README's example.
    "uninstall-shipped-roles": Dedicated => shipped_roles,
}

const OPERATOR: &str = "buckets-operator";
const API: &str = "v1.usage.example.com";
const LEASE_SECONDS: i64 = 15;

fn webhook(name: &str, namespace: &str, service: &str, kind: &Kind, operation: &str) -> Value {
    json!({
        "name": name, "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"service": {"namespace": namespace, "name": service}},
        "rules": [{"apiGroups": [kind.group], "apiVersions": ["*"], "resources": [kind.plural], "operations": [operation]}],
    })
}

fn api_service(name: &str, namespace: &str, service: &str) -> Value {
    let (version, group) = name.split_once('.').unwrap_or_default();
    json!({"spec": {
        "group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100,
        "insecureSkipTLSVerify": true, "service": {"namespace": namespace, "name": service},
    }})
}

/// Helm keeps the webhooks and the APIService, as it does wherever a chart or an operator asks for that.
fn write_chart(world: &World<'_>) -> Result<()> {
    let (home, labels) = (world.name, json!({"app": OPERATOR}));
    let mut pod = match &world.cluster.node {
        Some(node) => Program::Idle { log: String::new() }.pod_spec(node),
        None => held::pod(None, 0)["spec"].take(),
    };
    pod["serviceAccountName"] = OPERATOR.into();
    let webhooks =
        [("deletes.buckets.example.com", "DELETE"), ("updates.buckets.example.com", "UPDATE")]
            .map(|(name, operation)| webhook(name, home, OPERATOR, &WIDGET, operation));
    let objects = [
        (&SERVICE_ACCOUNT, OPERATOR, json!({})),
        (
            &CLUSTER_ROLE,
            OPERATOR,
            json!({"rules": [{"apiGroups": [WIDGET.group, ""], "resources": [WIDGET.plural, "configmaps"], "verbs": ["*"]}]}),
        ),
        (
            &CLUSTER_ROLE_BINDING,
            OPERATOR,
            json!({
                "roleRef": {"apiGroup": CLUSTER_ROLE.group, "kind": "ClusterRole", "name": OPERATOR},
                "subjects": [{"kind": "ServiceAccount", "namespace": home, "name": OPERATOR}],
            }),
        ),
        (
            &DEPLOYMENT,
            OPERATOR,
            json!({"spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}}),
        ),
        (&SERVICE, OPERATOR, json!({"spec": {"selector": labels, "ports": [{"port": 443}]}})),
        (&VALIDATING, OPERATOR, json!({"webhooks": webhooks})),
        (&API_SERVICE, API, api_service(API, home, OPERATOR)),
    ];
    world.plugin.file("chart/Chart.yaml", "apiVersion: v2\nname: buckets\nversion: 1.0.0\n")?;
    for (kind, name, mut object) in objects {
        let is_kept = [&VALIDATING, &API_SERVICE].contains(&kind);
        let annotations =
            if is_kept { json!({"helm.sh/resource-policy": "keep"}) } else { json!({}) };
        object["apiVersion"] =
            format!("{}/{}", kind.group, kind.version).trim_start_matches('/').into();
        object["kind"] = kind.name.into();
        object["metadata"] = json!({"name": name, "annotations": annotations});
        world
            .plugin
            .file(&format!("chart/templates/{}.yaml", kind.plural), &format!("{object:#}\n"))?;
    }
    Ok(())
}

async fn install(world: &World<'_>) -> Result<Deployed> {
    write_chart(world)?;
    helm(world, "install buckets ./chart").await?;
    let lease = Some((shop::LEASE, LEASE_SECONDS));
    let operator = Workload { name: OPERATOR, labels: json!({"app": OPERATOR}), lease };
    operator.deploy(world, world.name, async |_| Ok(())).await
}

/// It returns when the Lease has run out by itself, after its full duration.
async fn install_and_uninstall(
    world: &World<'_>,
    meanwhile: impl Future<Output = Result<()>>,
) -> Result<()> {
    let operator = install(world).await?;
    helm(world, "uninstall buckets").await?;
    operator.until_stopped().await?;
    meanwhile.await?;
    let lease = world.api.must_get(&LEASE.at(world.name, shop::LEASE)).await?;
    until_aged(lease.text("/spec/renewTime"), LEASE_SECONDS + 2).await
}

async fn widget_in(world: &World<'_>, team: &str) -> Result<Ref> {
    let namespace = world.another_namespace(team, json!({})).await?;
    shop::widget(world, WIDGET.at(&namespace, "blue"), json!({})).await
}

async fn on_call(world: &World<'_>) -> Result<()> {
    let (api, plugin, widget) = (&world.api, &world.plugin, widget_in(world, "shop").await?);
    let (name, nothing) = (&widget.namespace, async || Ok(()));
    let namespace = crate::kinds::NAMESPACE.named(name);
    install_and_uninstall(world, async {
        api.delete(&namespace).await?;
        held::until_namespace_reports(
            world,
            &namespace,
            "NamespaceDeletionContentFailure",
            "deletes.",
        )
        .await
    })
    .await?;

    let why =
        plugin.at_a_terminal(&format!("why namespace {name}"), nothing(), &[]).await?.exits(3)?;
    let command = format!("abandon namespace/{name}");
    let why =
        why.says("uninstalled")?.says(API)?.says(&format!("kubectl deprovision {command}\x1b"))?;
    let lines = why.stdout.split("OBJECT").nth(1).unwrap_or_default().lines().count();
    ensure!(
        !why.stdout.contains("[2]") && lines <= 22,
        "it is not one cause on one screen:\n{why}"
    );
    let run = plugin.at_a_terminal(&command, nothing(), &[name]).await?.exits(0)?;
    ensure!(!run.stdout.contains("watching") && !run.stdout.contains("also left"), "{run}");

    for object in [&namespace, &API_SERVICE.named(API)] {
        ensure!(api.get(object).await?.is_none(), "{object} is still there after:\n{run}");
    }
    ensure!(
        api.must_get(&VALIDATING.named(OPERATOR)).await?.items("/webhooks").is_empty(),
        "{run}"
    );
    plugin.run("why -A --fail-on-warning").await?.exits(0).map(drop)
}

async fn left_by(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let (idle, deleting) = (widget_in(world, "lab").await?, widget_in(world, "shop").await?);
    api.delete(&deleting).await?;
    let stranger =
        webhook("guard.example.com", "policy", "guard", &crate::kinds::CRON_JOB, "CREATE");
    let stranger = api.create(&VALIDATING.named("guard"), json!({"webhooks": [stranger]})).await?;
    install_and_uninstall(world, until_refused(world, &idle, "UPDATE", true)).await?;

    plugin.ask("-A").await?;
    plugin
        .run("why -A")
        .await?
        .says("abandon --left-by buckets -A")?
        .says("abandon --left-by guard -A")?;
    plugin
        .run("abandon --left-by bukets -A --yes")
        .await?
        .exits(1)?
        .says("buckets")?
        .wrote_nothing()?;
    let everything = "abandon --left-by buckets -A --allow=orphan,disrupt,webhook";
    plugin
        .run(&format!("{everything} --yes"))
        .await?
        .exits(3)?
        .says("--when-stuck")?
        .wrote_nothing()?;
    let unallowed =
        plugin.run("abandon --left-by buckets -A --yes --stuck-after=0s").await?.exits(3)?;
    unallowed.says("needs --allow=webhook")?.wrote_nothing()?;

    let run = plugin
        .at_a_terminal("abandon --left-by buckets -A", async { Ok(()) }, &["buckets"])
        .await?;
    let run = run.exits(0)?.says("also left")?;
    ensure!(run.writes().len() == 4 && api.get(&deleting).await?.is_none(), "{run}");
    ensure!(!api.must_get(&idle).await?.is_deleting(), "it deleted a custom resource: {run}");
    ensure!(
        api.must_get(&stranger.at).await?.json == stranger.json,
        "it changed another project: {run}"
    );

    plugin.run("why -A").await?.exits(0)?.says(shop::FINALIZER)?;
    plugin.run("why -A --fail-on-warning").await?.exits(3)?;
    let save = "abandon --left-by guard -A --allow=webhook --stuck-after=0s --save-plan=plan.json";
    plugin.run(save).await?.exits(0)?;
    let run = plugin.run("abandon --plan=plan.json --yes -o markdown").await?.exits(0)?;
    ensure!(
        run.stdout.starts_with("**All that the plan lists") && run.writes().len() == 1,
        "{run}"
    );
    Ok(())
}

async fn in_order(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    // A built-in object is not the operator's to delete, so it must stay.
    let settings = CONFIG_MAP.at(&world.another_namespace("shop", json!({})).await?, "settings");
    let held = json!({"metadata": {"finalizers": ["buckets.example.com/in-use"]}});
    api.managed_by(OPERATOR).create(&settings, held).await?;
    install(world).await?;
    plugin.file("release.yaml", &helm(world, "get manifest buckets").await?)?;
    let run = plugin.run(&format!("why --manifest release.yaml -n {}", world.name)).await?;
    plugin.paste(&run.says("order/backend-goes-first")?, |_| true).await?;
    ensure!(api.must_get(&settings).await?.items("/metadata/finalizers").is_empty());
    for caller in [VALIDATING.named(OPERATOR), API_SERVICE.named(API)] {
        ensure!(api.get(&caller).await?.is_none(), "{caller} is still there");
    }
    Ok(())
}

async fn shipped_roles(world: &World<'_>) -> Result<()> {
    const FINALIZER: &str = "finalizer.keda.sh";
    const METRICS: &str = "v1beta1.external.metrics.k8s.io";
    let (api, home) = (&world.api, world.another_namespace("keda", json!({})).await?);
    let operator = Operator {
        name: "keda-operator",
        lease: Some("operator.keda.sh"),
        kind: &SCALED_OBJECT,
        finalizer: FINALIZER,
        skips_cleanup: |_| false,
    };
    let body = json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {}});
    api.create(&SCALED_OBJECT.at(world.name, "web"), body).await?;
    operator.install(world, &home).await?.uninstall().await?;
    let metrics = API_SERVICE.named(METRICS);
    api.create(&metrics, api_service(METRICS, &home, "keda-metrics-apiserver")).await?;
    api.delete(&world.namespace()).await?;
    held::until_namespace_waits_for(world, &world.namespace(), FINALIZER).await?;
    eventually("the API is down", async || {
        Ok(api.must_get(&metrics).await?.condition("/status/conditions", "Available")["status"]
            == "False")
    })
    .await?;

    let mut rules = Vec::new();
    for role in
        [include_str!("../../../deploy/reader.yaml"), include_str!("../../../deploy/remedy.yaml")]
    {
        rules.extend(
            serde_saphyr::from_str::<Value>(role)?["rules"].as_array().cloned().unwrap_or_default(),
        );
    }
    let command =
        format!("abandon namespace/{} {}", world.name, world.user_with(rules.into()).await?);
    let run =
        world.plugin.at_a_terminal(&command, async { Ok(()) }, &[world.name]).await?.exits(0)?;
    let writes = [
        format!("apiservices/{METRICS} delete"),
        format!("scaledobjects/web -finalizer {FINALIZER}"),
    ];
    run.wrote(&[&writes]).map(drop)
}
