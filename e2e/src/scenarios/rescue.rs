//! Deletions that were a mistake, undone by pasting what `rescue` prints.

use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::api::eventually;
use crate::fixtures::held;
use crate::kinds::{CONFIG_MAP, CRD, NODE, POD, PV, PVC, Ref, SECRET, STATEFUL_SET, WIDGET};
use crate::standins::Program;
use crate::world::World;

scenarios! {
    /// A StatefulSet's claim was deleted. The new one is bound to the same volume.
    "rescue-claim": Shared => claim,
    /// A scale-down hands a claim to its Pod. The volume is kept, and a new claim is bound to it.
    "rescue-scaled-down": Shared => scaled_down,
    /// A deleted claim comes back on a real node, where the new Pod finds the old one's data.
    "node-rescue": Kubelet => same_data,
    /// A namespace comes back with its Secret, and with a volume whose claim had gone already.
    "rescue-namespace": Shared => namespace,
    /// A CRD comes back with the instance that it had yet to take.
    "rescue-crd": DedicatedSmall => crd,
}

const RETAIN: &str = "Set spec.persistentVolumeReclaimPolicy to Retain";

/// One that is deleted with its claim.
async fn volume(world: &World<'_>, claim: &Ref) -> Result<Ref> {
    let spec = json!({
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "persistentVolumeReclaimPolicy": "Delete",
        "hostPath": {"path": format!("/var/{}", world.name), "type": "DirectoryOrCreate"},
        "claimRef": {"namespace": claim.namespace, "name": claim.name},
    });
    Ok(world.api.create(&PV.named(world.name), json!({"spec": spec})).await?.at)
}

fn claim_spec() -> serde_json::Value {
    json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}})
}

async fn until_bound(world: &World<'_>, claim: &Ref) -> Result<()> {
    let is_bound = |it: &crate::api::Object| {
        !it.is_deleting()
            && it.text("/status/phase") == "Bound"
            && it.text("/spec/volumeName") == world.name
    };
    world.api.until(claim, "is bound to the volume", |it| it.is_some_and(is_bound)).await
}

/// Returns its Pod.
async fn database(world: &World<'_>) -> Result<Ref> {
    let mut pod = match &world.cluster.node {
        Some(node) => Program::CountStarts { file: "/data/starts".into() }.pod_spec(node),
        None => {
            world.api.create(&NODE.named(world.name), json!({})).await?;
            held::pod(Some(world.name), 0)["spec"].take()
        }
    };
    pod["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    let labels = json!({"app": "db"});
    let spec = json!({
        "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim_spec()}],
    });
    volume(world, &PVC.at(world.name, "data-db-0")).await?;
    world.api.create(&STATEFUL_SET.at(world.name, "db"), json!({"spec": spec})).await?;
    until_bound(world, &PVC.at(world.name, "data-db-0")).await?;
    Ok(POD.at(world.name, "db-0"))
}

async fn delete_and_rescue(world: &World<'_>, pod: &Ref) -> Result<()> {
    let (api, plugin, data) = (&world.api, &world.plugin, PVC.at(world.name, "data-db-0"));
    api.until(pod, "has a Node", |it| it.is_some_and(|it| !it.text("/spec/nodeName").is_empty()))
        .await?;
    plugin
        .on("rescue", &data, "--to saved --yes")
        .await?
        .exits(1)?
        .says("is not deleting")?
        .wrote_nothing()?;
    plugin.on("why", &data, "--fail-on-warning").await?.exits(3)?.says("would destroy data")?;
    api.delete(&data).await?;
    world.stays_stuck(&data).await?;

    plugin.why(&data).await?.only("kubernetes/in-use", pod)?;
    let why = plugin.on("why", &data, "").await?.says("(1Gi)")?.says("destroys the data")?;
    let places = why.stdout.find("Retain").zip(why.stdout.find("kubectl delete pod"));
    ensure!(
        places.is_some_and(|(keep, free)| keep < free),
        "the Pod's deletion comes first:\n{why}"
    );

    plugin
        .on("rescue", &data, "--to saved --yes --dry-run=server")
        .await?
        .exits(0)?
        .says(RETAIN)?;
    ensure!(!plugin.home().join("saved").exists(), "a dry run saved something");
    plugin
        .on("rescue", &data, "--to saved")
        .await?
        .exits(3)?
        .says("Not protected")?
        .wrote_nothing()?;
    let run = plugin
        .on("rescue", &data, "--to saved --yes")
        .await?
        .exits(0)?
        .says("cannot be cancelled")?;
    ensure!(run.writes().len() == 1 && api.must_get(&data).await?.is_deleting(), "{run}");
    for file in std::fs::read_dir(plugin.home().join("saved"))? {
        ensure!(
            file?.metadata()?.permissions().mode() & 0o777 == 0o600,
            "others can read a manifest"
        );
    }

    let before = api.must_get(pod).await?;
    plugin.paste(&run, |_| true).await?;
    until_bound(world, &data).await?;
    api.until(pod, "is new", |it| it.is_some_and(|it| it.uid() != before.uid())).await
}

async fn claim(world: &World<'_>) -> Result<()> {
    delete_and_rescue(world, &database(world).await?).await
}

async fn scaled_down(world: &World<'_>) -> Result<()> {
    let (api, plugin, pod) = (&world.api, &world.plugin, database(world).await?);
    let (set, data) = (STATEFUL_SET.at(world.name, "db"), PVC.at(world.name, "data-db-0"));
    api.until(&pod, "exists", |found| found.is_some()).await?;
    // The finalizer makes the Pod slow to stop.
    api.patch(&pod, json!({"metadata": {"finalizers": [held::FINALIZER]}})).await?;
    let policy = json!({"whenScaled": "Delete"});
    let spec = json!({"replicas": 0, "persistentVolumeClaimRetentionPolicy": policy});
    api.patch(&set, json!({"spec": spec})).await?;
    api.until_deleting(&pod).await?;
    let owner = api.must_get(&pod).await?;
    api.until(&data, "belongs to its Pod", |found| {
        found.is_some_and(|claim| claim.is_owned_by(&owner))
    })
    .await?;

    for target in [&pod, &data] {
        plugin.on("why", target, "").await?.says("(1Gi)")?;
    }
    plugin.on("rescue", &data, "--to saved").await?.exits(3)?.says("Not protected")?;
    let run = plugin.on("rescue", &data, "--to saved --yes").await?.exits(0)?.says(RETAIN)?;
    held::finish(world, &pod).await?;
    plugin.paste(&run, |_| true).await?;
    until_bound(world, &data).await
}

async fn same_data(world: &World<'_>) -> Result<()> {
    let pod = database(world).await?;
    let logs = async |words: &str| {
        eventually(&format!("its Pod logs {words}"), async || {
            let log =
                world.plugin.kubectl(&format!("logs {} -n {}", pod.name, pod.namespace)).await;
            Ok(log.is_ok_and(|it| it.contains(words)))
        })
        .await
    };
    logs("start 1").await?;
    delete_and_rescue(world, &pod).await?;
    logs("start 2").await
}

async fn namespace(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    let data = PVC.at(world.name, "data");
    volume(world, &data).await?;
    api.create(&data, json!({"spec": claim_spec()})).await?;
    until_bound(world, &data).await?;
    let settings = held::create(
        world,
        &CONFIG_MAP.at(world.name, "settings"),
        json!({"data": {"make": "\tall:\n"}}),
    )
    .await?;
    let login = json!({"metadata": {"ownerReferences": settings.as_owner()}, "stringData": {"key": crate::PLANTED}});
    let login = held::create(world, &SECRET.at(world.name, "login"), login).await?;
    api.delete(&namespace).await?;
    api.until_gone(&data).await?;
    held::until_namespace_waits_for(world, &namespace, held::FINALIZER).await?;

    let run = plugin.on("rescue", &namespace, "--to saved --yes").await?.exits(0)?.says(RETAIN)?;
    let saved = std::fs::read_dir(plugin.home().join("saved"))?
        .flatten()
        .flat_map(|it| std::fs::read_to_string(it.path()));
    ensure!(!String::from_iter(saved).contains("kind: Secret"), "it saved a Secret");
    plugin.paste(&run, |it| it.contains("umask")).await?;
    for object in [&settings, &login] {
        held::finish(world, &object.at).await?;
    }
    plugin.paste(&run, |it| !it.contains("umask")).await?;

    until_bound(world, &data).await?;
    for before in [settings, login] {
        let after = api.must_get(&before.at).await?;
        let is_whole = !after.is_deleting() && after.json["data"] == before.json["data"];
        ensure!(
            is_whole && after.items("/metadata/ownerReferences").is_empty(),
            "{} did not come back whole",
            before.at
        );
    }
    Ok(())
}

async fn crd(world: &World<'_>) -> Result<()> {
    let (api, plugin, crd) = (&world.api, &world.plugin, CRD.named(&WIDGET.qualified()));
    let widget =
        held::create(world, &WIDGET.at(world.name, "blue"), json!({"spec": {"size": 3}})).await?.at;
    api.delete(&crd).await?;
    api.until_deleting(&widget).await?;
    plugin.on("why", &crd, "").await?.says(&format!("1 Widget ({}/blue)", world.name))?;

    let run =
        plugin.on("rescue", &crd, "--to saved,today --yes").await?.exits(0)?.wrote_nothing()?;
    held::finish(world, &widget).await?;
    plugin.paste(&run, |_| true).await?;
    let after = api.must_get(&widget).await?;
    ensure!(!after.is_deleting() && after.json["spec"]["size"] == 3, "{}", after.json);
    Ok(())
}
