//! Finalizers that the catalog, or a team's rule file, knows.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::api::{Object, ago, condition, until_aged};
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::agent::writes::{release_cluster, release_machine, unbind, unhook};
use crate::kinds::{
    AGENT, BUCKET, CEPH_CLUSTER, CRD, HELM_RELEASE, KAPP_APP, KUSTOMIZATION, ORDER,
    PACKAGE_INSTALL, PUBSUB_TOPIC, RESOURCE_GROUP, Ref,
};
use crate::standins::Workload;
use crate::standins::operator::Operator;
use crate::world::{World, warn};

scenarios! {
    /// Each project's own switch is set once its controller reports a failure, and not before.
    "catalog-switches": Shared => switches,
    /// Without a known error, a switch is set only on a person's word, and so is a pause lifted.
    "catalog-on-a-word": Dedicated => on_a_word,
    /// To skip a failed hook lets the uninstall go on, so it needs the consent to disrupt.
    "catalog-failed-hook": Dedicated => failed_hook,
    /// Flux reports a failed prune only as an Event, and an older CRD drops its newer switch.
    "catalog-flux": Shared => flux,
    /// A finalizer that protects data is never offered, even with its controller gone.
    "catalog-protects-data": Shared => protects_data,
    /// A team's rule file joins its wrapper to the HostedCluster's chain.
    "catalog-rule-file": Shared => rule_file,
}

const FLUX: &str = "finalizers.fluxcd.io";

struct Switch {
    operator: Operator,
    spec: Value,
    /// Type, status and reason, while all is well and once it fails.
    conditions: [[&'static str; 3]; 2],
    write: &'static str,
}

fn operator(
    name: &'static str,
    kind: &'static crate::kinds::Kind,
    finalizer: &'static str,
    skips_cleanup: fn(&Object) -> bool,
) -> Operator {
    Operator { name, lease: None, kind, finalizer, skips_cleanup }
}

fn all_switches() -> Vec<Switch> {
    let crossplane = |name| {
        operator(name, &BUCKET, "finalizer.managedresource.crossplane.io", |it| {
            let policies = it.items("/spec/managementPolicies");
            let has = |policy: &str| policies.iter().any(|it| it == policy);
            !has("Delete") && (it.text("/spec/deletionPolicy") == "Orphan" || !has("*"))
        })
    };
    let noop = |it: &Object| it.json["spec"]["noopDelete"] == true;
    let (deleting, synced) = (
        ["Ready", "False", "Deleting"],
        [["Synced", "True", "ReconcileSuccess"], ["Synced", "False", "ReconcileError"]],
    );
    let kapp = [["Deleting", "True", ""], ["DeleteFailed", "True", ""]];
    let switch = |operator, spec, conditions, write| Switch { operator, spec, conditions, write };
    vec![
        switch(
            operator("helm-controller", &HELM_RELEASE, FLUX, |it| {
                it.json["spec"]["suspend"] == true
            }),
            json!({}),
            [["Released", "False", "UninstallSucceeded"], ["Released", "False", "UninstallFailed"]],
            "+spec.suspend",
        ),
        switch(
            crossplane("provider-s3"),
            json!({"deletionPolicy": "Delete", "managementPolicies": ["*"]}),
            synced,
            "+spec.deletionPolicy",
        ),
        switch(
            crossplane("provider-s3"),
            json!({"managementPolicies": ["Observe", "Delete"]}),
            synced,
            "+spec.managementPolicies",
        ),
        switch(
            operator("kapp-controller", &KAPP_APP, "finalizers.kapp-ctrl.k14s.io/delete", noop),
            json!({}),
            kapp,
            "+spec.noopDelete",
        ),
        switch(
            operator(
                "kapp-controller",
                &PACKAGE_INSTALL,
                "finalizers.packageinstall.packaging.carvel.dev/delete",
                noop,
            ),
            json!({}),
            kapp,
            "+spec.noopDelete",
        ),
        switch(
            operator(
                "azureserviceoperator-controller-manager",
                &RESOURCE_GROUP,
                "serviceoperator.azure.com/finalizer",
                |it| it.annotation("serviceoperator.azure.com/reconcile-policy") == Some("skip"),
            ),
            json!({}),
            [deleting, ["Ready", "False", "ScopeLocked"]],
            "+annotation serviceoperator.azure.com/reconcile-policy",
        ),
        switch(
            operator(
                "cnrm-controller-manager",
                &PUBSUB_TOPIC,
                "cnrm.cloud.google.com/finalizer",
                |it| it.annotation("cnrm.cloud.google.com/deletion-policy") == Some("abandon"),
            ),
            json!({}),
            [deleting, ["Ready", "False", "DeleteFailed"]],
            "+annotation cnrm.cloud.google.com/deletion-policy",
        ),
        switch(
            operator(
                "assisted-service",
                &AGENT,
                "agent.agent-install.openshift.io/ai-deprovision",
                |it| it.annotation("agent.agent-install.openshift.io/skip-spoke-cleanup").is_some(),
            ),
            json!({"approved": true, "role": "worker"}),
            [["Bound", "True", "Bound"], ["Cleanup", "False", "CleanupFailed"]],
            "+annotation agent.agent-install.openshift.io/skip-spoke-cleanup",
        ),
    ]
}

async fn deleting(world: &World<'_>, at: &Ref, finalizer: &str, mut body: Value) -> Result<Object> {
    body["metadata"]["finalizers"] = json!([finalizer]);
    let object = world.api.managed_by("manager").create(at, body).await?;
    world.api.delete(at).await?;
    world.stays_stuck(at).await?;
    Ok(object)
}

async fn switches(world: &World<'_>) -> Result<()> {
    for Switch { operator, spec, conditions, write } in all_switches() {
        let (at, finalizer) = (operator.kind.at(world.name, "stuck"), operator.finalizer);
        let [healthy, failing] = conditions;
        let reporting = |[name, status, reason]: [&str; 3], message| json!({"conditions": [condition(name, status, reason, message)]});
        operator.install(world, world.name).await?;
        deleting(
            world,
            &at,
            finalizer,
            json!({"spec": spec, "status": reporting(healthy, "said so")}),
        )
        .await?;
        world
            .plugin
            .why(&at)
            .await?
            .only("controller/running", &at)?
            .says("What the finalizer is for")?;
        world.plugin.withholds(&at, "").await?;

        world.api.set_status(&at, reporting(failing, "said so: access denied")).await?;
        world
            .plugin
            .why(&at)
            .await?
            .only("catalog/failing", &at)?
            .says("said so")?
            .costs("orphan")?;
        world
            .plugin
            .frees(&at, "--allow=orphan")
            .await?
            .wrote(&[&[format!("{}/stuck {write}", at.kind.plural)]])?;
    }
    Ok(())
}

async fn on_a_word(world: &World<'_>) -> Result<()> {
    const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
    const PAUSED: &str = "crossplane.io/paused";
    let lets_go = |it: &Object| {
        it.annotation(PAUSED).is_none() && it.text("/spec/deletionPolicy") == "Orphan"
    };
    operator("provider-s3", &BUCKET, FINALIZER, lets_go).install(world, world.name).await?;
    let waiting = json!({"spec": {"deletionPolicy": "Delete"}});
    let paused = json!({"metadata": {"annotations": {PAUSED: "true"}}, "spec": {"deletionPolicy": "Orphan"}});
    for (body, rule, cost, write) in [
        (waiting, "controller/running", "orphan", "+spec.deletionPolicy".to_owned()),
        (paused, "controller/paused", "disrupt", format!("-annotation {PAUSED}")),
    ] {
        let at = BUCKET.at(world.name, cost);
        deleting(world, &at, FINALIZER, body).await?;
        let consent = format!("--rule=catalog/switch --allow={cost}");
        world.plugin.why(&at).await?.only(rule, &at)?.says(&consent)?;
        world.plugin.withholds(&at, "").await?;
        world.plugin.frees(&at, &consent).await?.wrote(&[&[format!("buckets/{cost} {write}")]])?;
    }
    Ok(())
}

async fn failed_hook(world: &World<'_>) -> Result<()> {
    let skips = |release: &Object| release.json["spec"]["uninstall"]["disableHooks"] == true;
    operator("helm-controller", &HELM_RELEASE, FLUX, skips).install(world, world.name).await?;
    let release = HELM_RELEASE.at(world.name, "db");
    deleting(world, &release, FLUX, json!({"spec": {}})).await?;
    let error = "Helm uninstall failed: job db-final-backup failed: BackoffLimitExceeded";
    let failed = condition("Ready", "False", "UninstallFailed", error);
    world.api.set_status(&release, json!({"conditions": [failed]})).await?;
    world.plugin.why(&release).await?.only("catalog/failing", &release)?.costs("disrupt")?;
    world.plugin.frees(&release, "--allow=disrupt").await.map(drop)
}

async fn flux(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let skips = |it: &Object| {
        it.text("/spec/deletionPolicy") == "Orphan" || it.json["spec"]["suspend"] == true
    };
    let lease = Some("kustomize-controller-leader-election");
    let controller =
        Operator { lease, ..operator("kustomize-controller", &KUSTOMIZATION, FLUX, skips) }
            .install(world, world.name)
            .await?;
    let failing = async |name: &str| {
        let status = json!({"conditions": [condition("Ready", "True", "ReconciliationSucceeded", "")], "inventory": {"entries": [{"id": "shop_db_apps_StatefulSet"}]}});
        let object = deleting(
            world,
            &KUSTOMIZATION.at(world.name, name),
            FLUX,
            json!({"spec": {}, "status": status}),
        )
        .await?;
        plugin.withholds(&object.at, "").await?;
        warn(api, &object, "ReconciliationSucceeded", "pruning for deleted resource failed")
            .await?;
        let warned = ago(0);
        // That Event is the same for any error, so only the log can show that this one will last.
        plugin.withholds(&object.at, "").await?;
        // Of two errors in one second, the one that may pass counts.
        until_aged(&warned, 1).await?;
        let line = json!({
            "level": "error", "ts": ago(0), "msg": "Reconciler error", "controllerKind": "Kustomization",
            "namespace": world.name, "name": name, "error": "User \"deployer\" cannot delete resource \"services\" in API group \"\"",
        });
        controller.log(world, &line.to_string()).await?;
        anyhow::Ok(object.at)
    };
    plugin
        .frees(&failing("new").await?, "--allow=orphan")
        .await?
        .wrote(&[&["kustomizations/new +spec.deletionPolicy"]])?;
    plugin.left_behind("shop_db_apps_StatefulSet")?;

    let older = json!({"spec": {"type": "object", "properties": {"suspend": {"type": "boolean"}}}});
    let prune = json!([{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties", "value": older}]);
    api.patch(&CRD.named(&KUSTOMIZATION.qualified()), prune).await?;
    plugin
        .frees(&failing("old").await?, "--allow=orphan")
        .await?
        .says("trying the next remedy")?
        .wrote(&[&["kustomizations/old +spec.suspend"]])?;

    // A switch is no use without its controller.
    let orphan = failing("orphan").await?;
    controller.scale_to_zero().await?;
    plugin.why(&orphan).await?.only("controller/down", &orphan)?;
    plugin.withholds(&orphan, "").await?;
    controller.uninstall().await?;
    plugin
        .why(&orphan)
        .await?
        .only("controller/gone", &orphan)?
        .says("By its traces")?
        .costs("orphan")?;
    plugin
        .frees(&orphan, "--allow=orphan")
        .await?
        .wrote(&[&[format!("kustomizations/orphan -finalizer {FLUX}")]])
        .map(drop)
}

async fn protects_data(world: &World<'_>) -> Result<()> {
    let (at, finalizer) = (CEPH_CLUSTER.at(world.name, "storage"), "cephcluster.ceph.rook.io");
    let rook = operator("rook-ceph-operator", &CEPH_CLUSTER, finalizer, |_| false)
        .install(world, world.name)
        .await?;
    rook.uninstall().await?;
    world.api.delete(&crate::kinds::SERVICE_ACCOUNT.at(world.name, &rook.at.name)).await?;
    deleting(world, &at, finalizer, json!({})).await?;

    let report = world.plugin.why(&at).await?;
    let cause = report
        .only("controller/gone", &at)?
        .says("By its traces")?
        .says("finalizer protects data")?
        .costs("manual")?;
    ensure!(cause.says("--finalizer").is_err(), "forcing it is suggested: {cause:#?}");
    world.plugin.withholds(&at, "").await
}

async fn rule_file(world: &World<'_>) -> Result<()> {
    const FINALIZER: &str = "shop.example.com/cluster";
    let (otter, plugin) = (AgentHosted::new(world).await?, &world.plugin);
    let workload =
        Workload { name: "order-operator", labels: json!({"app": "order"}), lease: None };
    let operator = workload.deploy(world, world.name, async |_| Ok(())).await?;
    let order = ORDER.at(world.name, "order-7");
    deleting(
        world,
        &order,
        FINALIZER,
        json!({"spec": {"clusterName": "otter"}, "status": {"billingID": "bill-99"}}),
    )
    .await?;
    otter.provider.uninstall().await?;
    otter.delete_to_the_hook(world).await?;
    plugin.why(&order).await?.only("controller/not-found", &order)?;

    let rules = include_str!("../../../examples/rules.yaml");
    let flag = format!("--rules={}", plugin.file("rules.yaml", rules)?);
    plugin
        .why_with(&order, &flag)
        .await?
        .only("capi/orphaned-hook", &otter.hosted.machines[0].at)?
        .says(&flag)?;

    plugin.file(".config/kubectl-deprovision/shop.yaml", rules)?;
    operator.uninstall().await?;
    plugin.frees(&order, "--allow=orphan").await?.wrote(&[
        &[0, 1].map(unbind),
        &[0, 1].map(unhook),
        &[0, 1].map(release_machine),
        &[release_cluster()],
        &[format!("clusterorders/order-7 -finalizer {FINALIZER}")],
    ])?;
    plugin.left_behind("bill-99")
}
