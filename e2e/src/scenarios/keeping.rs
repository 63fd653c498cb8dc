//! The switches that keep a snapshot, a cloud resource or what a GitOps controller deployed.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::crds;
use crate::fixtures::database;
use crate::kinds::{
    APPLICATION, BUCKET, HELM_RELEASE, KAFKA_TOPIC, KAPP_APP, KUSTOMIZATION, Kind, PACKAGE_INSTALL,
    PUBSUB_TOPIC, PUSH_SECRET, QUEUE, RESOURCE_GROUP, SNAPSHOT, SNAPSHOT_CONTENT,
};
use crate::world::World;

scenarios! {
    /// Each switch is set on a real API server, and a snapshot and an Application come back with their data.
    "rescue-switches": Dedicated => switches,
}

async fn switches(world: &World<'_>) -> Result<()> {
    let kinds = [&APPLICATION, &KAFKA_TOPIC, &PUSH_SECRET, &QUEUE, &SNAPSHOT, &SNAPSHOT_CONTENT];
    crds::add(&world.api, &kinds).await?;
    catalog(world).await?;
    snapshot(world).await?;
    application(world).await
}

async fn catalog(world: &World<'_>) -> Result<()> {
    const CROSSPLANE: &str = "finalizer.managedresource.crossplane.io";
    let none = || json!({});
    let all: [(&'static Kind, &str, Value, &str); 11] = [
        (&BUCKET, CROSSPLANE, json!({"deletionPolicy": "Delete"}), "spec.deletionPolicy"),
        (&BUCKET, CROSSPLANE, json!({"managementPolicies": ["*"]}), "spec.managementPolicies"),
        (
            &QUEUE,
            "finalizers.sqs.services.k8s.aws/Queue",
            none(),
            "annotation services.k8s.aws/deletion-policy",
        ),
        (
            &RESOURCE_GROUP,
            "serviceoperator.azure.com/finalizer",
            none(),
            "annotation serviceoperator.azure.com/reconcile-policy",
        ),
        (
            &PUBSUB_TOPIC,
            "cnrm.cloud.google.com/finalizer",
            none(),
            "annotation cnrm.cloud.google.com/deletion-policy",
        ),
        (&KAFKA_TOPIC, "strimzi.io/topic-operator", none(), "annotation strimzi.io/managed"),
        (
            &PUSH_SECRET,
            "pushsecret.externalsecrets.io/finalizer",
            json!({"deletionPolicy": "Delete"}),
            "spec.deletionPolicy",
        ),
        (&KUSTOMIZATION, "finalizers.fluxcd.io", json!({"prune": true}), "spec.deletionPolicy"),
        (&HELM_RELEASE, "finalizers.fluxcd.io", none(), "spec.suspend"),
        (&KAPP_APP, "finalizers.kapp-ctrl.k14s.io/delete", none(), "spec.noopDelete"),
        (
            &PACKAGE_INSTALL,
            "finalizers.packageinstall.packaging.carvel.dev/delete",
            none(),
            "spec.noopDelete",
        ),
    ];
    for ((kind, finalizer, spec, field), number) in all.into_iter().zip(1..) {
        let (api, plugin, at) =
            (&world.api, &world.plugin, kind.at(world.name, &format!("kept-{number}")));
        api.create(&at, json!({"metadata": {"finalizers": [finalizer]}, "spec": spec})).await?;
        api.delete(&at).await?;
        let write = format!("{}/{} +{field}", kind.plural, at.name);
        plugin.on("rescue", &at, "--yes").await?.wrote(&[&[write]])?;
        // A second run finds nothing at risk, so the server has stored the value that the entry looks for.
        plugin.on("rescue", &at, "--yes").await?.exits(0)?.wrote_nothing()?;
    }
    Ok(())
}

async fn snapshot(world: &World<'_>) -> Result<()> {
    const BOUND: &str = "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection";
    let (api, plugin) = (&world.api, &world.plugin);
    let (nightly, content) =
        (SNAPSHOT.at(world.name, "nightly"), SNAPSHOT_CONTENT.named("content-1"));
    let body = json!({
        "metadata": {"finalizers": [BOUND]}, "spec": {"source": {"persistentVolumeClaimName": "data"}},
        "status": {"boundVolumeSnapshotContentName": content.name},
    });
    let before = api.create(&nightly, body).await?;
    let spec = json!({
        "deletionPolicy": "Delete", "driver": "disks.example.com", "source": {"volumeHandle": "vol-1"},
        "volumeSnapshotRef": {"namespace": world.name, "name": nightly.name, "uid": before.uid()},
    });
    api.create(&content, json!({"spec": spec, "status": {"snapshotHandle": "snap-1"}})).await?;
    api.delete(&nightly).await?;

    let run = plugin.on("rescue", &nightly, "--to snapshot --yes").await?.exits(0)?;
    run.wrote(&[&["volumesnapshotcontents/content-1 +spec.deletionPolicy"]])?;
    api.release(&api.must_get(&nightly).await?, BOUND).await?;
    let run = plugin.run("restore snapshot --yes").await?.exits(0)?;
    ensure!(!run.stdout.contains("\"Delete\""), "it offers to destroy the stored snapshot:\n{run}");
    let name =
        api.must_get(&nightly).await?.text("/spec/source/volumeSnapshotContentName").to_owned();
    let new = api.must_get(&SNAPSHOT_CONTENT.named(&name)).await?;
    ensure!(new.text("/spec/source/snapshotHandle") == "snap-1", "{}", new.json);
    Ok(())
}

async fn application(world: &World<'_>) -> Result<()> {
    let (api, plugin, app) = (&world.api, &world.plugin, APPLICATION.at(world.name, "shop"));
    let claim = api.must_get(&database::claim(world).await?).await?;
    let body = json!({
        "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]},
        "spec": {"project": "default", "destination": {"server": "https://kubernetes.default.svc"}},
        "status": {"resources": [{"version": "v1", "kind": claim.at.kind.name, "namespace": world.name, "name": claim.at.name}]},
    });
    api.create(&app, body).await?;
    plugin.on("why", &app, "--fail-on-warning").await?.exits(3)?.says("would destroy data")?;
    api.delete(&app).await?;

    plugin
        .on("rescue", &app, "--to app")
        .await?
        .exits(3)?
        .says("Remove finalizer")?
        .wrote_nothing()?;
    plugin.on("rescue", &app, "--to app --yes").await?.exits(0)?;
    api.until_gone(&app).await?;
    plugin.run("restore app --yes").await?.exits(0)?.wrote(&[&["applications/shop create"]])?;
    ensure!(api.must_get(&claim.at).await?.uid() == claim.uid(), "the claim did not stay");
    Ok(())
}
