//! What only a real kubelet can show.

use anyhow::Result;
use serde_json::json;

use crate::fixtures::agent::AgentHosted;
use crate::kinds::{CLAIM, POD, VOLUME};
use crate::standins::Program;
use crate::world::World;

scenarios! {
    /// A provider really crashes, and its last words come from the kubelet's log.
    "node-crash-loop": Kubelet => crash_loop,
    /// A claim is mounted by a running Pod, and goes once the kubelet has stopped that.
    "node-mounted-claim": Kubelet => mounted_claim,
}

async fn crash_loop(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let hosted = &otter.hosted;
    otter.provider.crash("panic: assignment to entry in nil map").await?;
    otter.delete_to_the_hook(world).await?;

    let pod = &otter.provider.pods().await?[0].at.name;
    world
        .plugin
        .why(&hosted.at)
        .await?
        .only("controller/down", &hosted.machines[0].at)?
        .says("exited with code 1")?
        .says(&format!("Log of {pod}: panic: assignment to entry in nil map"))?
        .costs("manual")?;
    world.plugin.withholds(&hosted.at, "").await
}

async fn mounted_claim(world: &World<'_>) -> Result<()> {
    let api = &world.api;
    let (disk, data) = (VOLUME.named(world.name), CLAIM.at(world.name, "data"));
    let (modes, size) = (["ReadWriteOnce"], json!({"storage": "1Gi"}));
    let folder = json!({"path": format!("/var/{}", world.name), "type": "DirectoryOrCreate"});
    let volume = json!({
        "accessModes": modes, "capacity": size, "hostPath": folder,
        "claimRef": {"namespace": world.name, "name": data.name},
    });
    api.create(&disk, json!({"spec": volume})).await?;
    let claim = json!({
        "accessModes": modes, "storageClassName": "", "volumeName": disk.name, "resources": {"requests": size},
    });
    api.create(&data, json!({"spec": claim})).await?;
    let mut spec = Program::Idle { log: String::new() }.pod_spec(world.cluster.real_node()?);
    spec["terminationGracePeriodSeconds"] = 30.into();
    spec["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": data.name}}]);
    spec["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    let db = api.create(&POD.at(world.name, "db"), json!({"spec": spec})).await?.at;
    api.until(&db, "runs", |it| it.is_some_and(|it| it.text("/status/phase") == "Running")).await?;

    api.delete(&data).await?;
    world.stays_stuck(&data).await?;
    world.plugin.why(&data).await?.only("kubernetes/in-use", &db)?.costs("manual")?;
    world.plugin.withholds(&data, "").await?;
    api.delete(&db).await?;
    api.until_gone(&data).await
}
