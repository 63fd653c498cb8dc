//! Built-in finalizers that protect what is in use, or wait for a driver or a cloud.

use anyhow::Result;
use serde_json::{Value, json};

use crate::fixtures::held;
use crate::kinds::{
    ATTACHMENT, ATTRIBUTES_CLASS, POD, PV, PVC, RESOURCE_CLAIM, Ref, SERVICE, SERVICE_CIDR,
};
use crate::standins::{Workload, kubelet};
use crate::world::{World, warn};

scenarios! {
    /// A volume waits for its claim, and the claim for a scheduled Pod.
    "storage-in-use": Shared => in_use,
    /// A volume waits for a detach that fails, and then for a provisioner that is scaled down.
    "storage-driver": Shared => driver,
    /// An attributes class, a resource claim and a Service range each name their user.
    "storage-other-protections": DedicatedSmall => other_protections,
    /// A load balancer with no cloud controller.
    "service-load-balancer": Shared => load_balancer,
}

const DRIVER: &str = "disk.csi.example.com";

fn claim() -> Value {
    json!({"spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}}})
}

fn volume(finalizers: &[&str]) -> Value {
    json!({
        "metadata": {"finalizers": finalizers},
        "spec": {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "csi": {"driver": DRIVER, "volumeHandle": "disk-4711"}},
    })
}

/// It names this user, says how to end the use, and is not forced.
async fn is_held_by(world: &World<'_>, protected: &Ref, user: &Ref) -> Result<()> {
    // A claim can change its class, so its data need not go.
    let fix = if protected.kind.name == ATTRIBUTES_CLASS.name { "edit" } else { "delete" };
    world.api.delete(protected).await?;
    world.stays_stuck(protected).await?;
    world
        .plugin
        .why(protected)
        .await?
        .only("kubernetes/in-use", user)?
        .says(&format!("kubectl {fix}"))?
        .costs("manual")?;
    world.plugin.withholds(protected, "").await
}

async fn in_use(world: &World<'_>) -> Result<()> {
    let (api, node) = (&world.api, kubelet::start(world, String::new()).await?);
    let (disk, data) = (PV.named(world.name), PVC.at(world.name, "data"));
    let (mut reserved, mut request) = (volume(&[]), claim());
    reserved["spec"]["claimRef"] = json!({"namespace": world.name, "name": data.name});
    request["spec"]["volumeName"] = world.name.into();
    api.create(&disk, reserved).await?;
    api.create(&data, request).await?;
    for (name, node) in [("db", Some(node.name.as_str())), ("unscheduled", None)] {
        let mut pod = held::pod(node, 0);
        pod["spec"]["volumes"] =
            json!([{"name": "data", "persistentVolumeClaim": {"claimName": data.name}}]);
        api.create(&POD.at(world.name, name), pod).await?;
    }
    api.until(&disk, "is bound", |it| it.is_some_and(|it| it.text("/status/phase") == "Bound"))
        .await?;

    let db = POD.at(world.name, "db");
    is_held_by(world, &disk, &data).await?;
    is_held_by(world, &data, &db).await?;
    let report = world.plugin.why(&disk).await?;
    anyhow::ensure!(
        report.only("kubernetes/in-use", &db)?.objects.len() == 2,
        "an unscheduled Pod is blamed: {report:#?}"
    );
    api.delete(&db).await?;
    api.until_gone(&disk).await
}

async fn driver(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let (attacher, provisioner) = (
        "external-attacher/disk-csi-example-com",
        "external-provisioner.volume.kubernetes.io/finalizer",
    );
    let sidecar = Workload {
        name: "disk-driver",
        labels: json!({"app": "disk"}),
        lease: Some(("disk-csi-example-com", 15)),
    };
    sidecar.deploy(world, world.name, async |_| Ok(())).await?.scale_to_zero().await?;
    let mut reserved = volume(&[attacher, provisioner]);
    reserved["spec"]["storageClassName"] = "disks".into();
    let disk = api.create(&PV.named(world.name), reserved).await?;
    let attachment = json!({
        "metadata": {"finalizers": [attacher]},
        "spec": {"attacher": DRIVER, "nodeName": "node-1", "source": {"persistentVolumeName": world.name}},
        "status": {"attached": true, "detachError": {"message": "the disk is busy"}},
    });
    let attachment = api.create(&ATTACHMENT.named(world.name), attachment).await?;
    api.delete(&disk.at).await?;
    world.stays_stuck(&disk.at).await?;
    plugin
        .why(&disk.at)
        .await?
        .blames("storage/attached", &attachment.at)?
        .says("to Node node-1")?;

    api.delete(&attachment.at).await?;
    plugin
        .why(&disk.at)
        .await?
        .only("storage/attached", &attachment.at)?
        .says("the disk is busy")?
        .costs("manual")?;
    plugin.withholds(&disk.at, "").await?;

    api.release(&attachment, attacher).await?;
    api.release(&api.must_get(&disk.at).await?, attacher).await?;
    warn(api, &disk, "VolumeFailedDelete", "no credentials").await?;
    plugin
        .why(&disk.at)
        .await?
        .only("storage/not-deleted", &disk.at)?
        .says("no credentials")?
        .says("disk-driver has 0 replicas")?;
    plugin.withholds(&disk.at, "").await?;
    plugin.frees(&disk.at, &format!("--finalizer={provisioner}")).await?;
    plugin.left_behind("disk-4711")
}

async fn other_protections(world: &World<'_>) -> Result<()> {
    let api = &world.api;
    let class = api
        .create(
            &ATTRIBUTES_CLASS.named("fast"),
            json!({"driverName": DRIVER, "parameters": {"iops": "9"}}),
        )
        .await?
        .at;
    let mut request = claim();
    request["spec"]["volumeAttributesClassName"] = "fast".into();
    is_held_by(world, &class, &api.create(&PVC.at(world.name, "data"), request).await?.at).await?;

    let range = api
        .create(&SERVICE_CIDR.named("more"), json!({"spec": {"cidrs": ["127.97.0.0/24"]}}))
        .await?
        .at;
    let web = SERVICE.at(world.name, "web");
    let service = json!({"spec": {"clusterIP": "127.97.0.9", "ports": [{"port": 80}]}});
    crate::api::eventually("the range is in use", async || {
        Ok(api.create(&web, service.clone()).await.is_ok())
    })
    .await?;
    api.until(&range, "is protected", |it| {
        it.is_some_and(|it| !it.items("/metadata/finalizers").is_empty())
    })
    .await?;
    is_held_by(world, &range, &web).await?;

    let pod = api.create(&POD.at(world.name, "trainer"), held::pod(None, 0)).await?;
    let devices = json!({
        "metadata": {"finalizers": ["resource.kubernetes.io/delete-protection"]},
        "spec": {"devices": {}},
        "status": {"allocation": {}, "reservedFor": [{"resource": "pods", "name": pod.at.name, "uid": pod.uid()}]},
    });
    is_held_by(
        world,
        &api.create(&RESOURCE_CLAIM.at(world.name, "gpu"), devices).await?.at,
        &pod.at,
    )
    .await
}

async fn load_balancer(world: &World<'_>) -> Result<()> {
    let (service, finalizer) =
        (SERVICE.at(world.name, "web"), "service.kubernetes.io/load-balancer-cleanup");
    let balanced = json!({
        "metadata": {"finalizers": [finalizer]},
        "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]},
        "status": {"loadBalancer": {"ingress": [{"hostname": "web.lb.example.com"}]}},
    });
    world.api.create(&service, balanced).await?;
    world.api.delete(&service).await?;
    world.stays_stuck(&service).await?;
    world
        .plugin
        .why(&service)
        .await?
        .only("kubernetes/load-balancer", &service)?
        .says("may not be running")?
        .costs("manual")?;
    world.plugin.withholds(&service, "").await?;
    world.plugin.frees(&service, &format!("--finalizer={finalizer}")).await?;
    world.plugin.left_behind("web.lb.example.com")
}
