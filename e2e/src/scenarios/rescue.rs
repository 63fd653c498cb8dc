//! Deletions that were a mistake, undone by `rescue` and `restore`.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::PLANTED;
use crate::api::eventually;
use crate::fixtures::database::{self, until_bound};
use crate::fixtures::held;
use crate::kinds::{CONFIG_MAP, CRD, JOB, POD, PV, PVC, Ref, SECRET, STATEFUL_SET, WIDGET};
use crate::plugin::Run;
use crate::standins::Program;
use crate::world::World;

scenarios! {
    /// A StatefulSet's claim was deleted. The new one is bound to the same volume.
    "rescue-claim": Shared => claim,
    /// A scale-down hands a claim to its Pod. The volume is kept, and a new claim is bound to it.
    "rescue-scaled-down": Shared => scaled_down,
    /// A StatefulSet has gone, and its claim is still terminating.
    "rescue-owner-gone": Shared => owner_gone,
    /// A deleted claim comes back on a real node, where the new Pod finds the old one's data.
    "node-rescue": Kubelet => same_data,
    /// After its namespace was deleted, a Pod opens its old file with the password from its restored Secret.
    "node-rescue-namespace": Kubelet => same_password,
    /// A namespace goes while the question stands. It comes back with its Secrets, and without its finished Job.
    "rescue-namespace": Shared => namespace,
    /// A namespace has gone before anybody noticed. Its claim is rebuilt from its volume.
    "rescue-afterwards": Shared => afterwards,
    /// A CRD comes back with the instance that it had yet to take.
    "rescue-crd": DedicatedSmall => crd,
}

const RETAIN: &str = "Set spec.persistentVolumeReclaimPolicy to Retain";
const POLICY: &str = "/spec/persistentVolumeReclaimPolicy";

async fn counting_starts(world: &World<'_>) -> Result<Ref> {
    database::stateful_set(world, Program::CountStarts { file: "/data/starts".into() }, |_| ())
        .await
}

/// Returns the arguments of the `restore` that the run printed.
fn printed_restore(run: &Run) -> Result<String> {
    let command = run.stdout.lines().find_map(|it| it.split_once("kubectl deprovision restore"));
    let folder = command.with_context(|| format!("no restore in:\n{run}"))?.1;
    Ok(format!("restore {}", folder.split('\x1b').next().unwrap_or_default().trim()))
}

fn files_below(folder: PathBuf) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    entries.flat_map(|path| if path.is_dir() { files_below(path) } else { vec![path] }).collect()
}

async fn until_logged(world: &World<'_>, pod: &Ref, words: &str) -> Result<()> {
    eventually(&format!("its Pod logs {words}"), async || {
        let log = world.plugin.kubectl(&format!("logs {} -n {}", pod.name, pod.namespace)).await;
        Ok(log.is_ok_and(|it| it.contains(words)))
    })
    .await
}

async fn delete_and_rescue(world: &World<'_>, pod: &Ref) -> Result<()> {
    let (api, plugin, data) = (&world.api, &world.plugin, PVC.at(world.name, "data-db-0"));
    plugin
        .on("rescue", &data, "--yes")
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

    let before = api.must_get(pod).await?;
    plugin.run("restore saved --dry-run=server").await?.exits(0)?.says("from 1 to 0")?;
    plugin.run("restore saved").await?.exits(3)?.says("Nothing was changed")?.wrote_nothing()?;
    // The second answer puts the reclaim policy back.
    let run = plugin.at_a_terminal("restore saved", async { Ok(()) }, &["yes", "yes"]).await?;
    run.exits(0)?.says("Bound to its old volume")?;
    ensure!(api.must_get(&PV.named(world.name)).await?.text(POLICY) == "Delete");
    until_bound(world, &data).await?;
    api.until(pod, "is new", |it| it.is_some_and(|it| it.uid() != before.uid())).await
}

async fn claim(world: &World<'_>) -> Result<()> {
    delete_and_rescue(world, &counting_starts(world).await?).await
}

/// Has the StatefulSet's Pod take its time to stop, and sets when its claim is deleted.
async fn slow_to_stop(world: &World<'_>, spec: Value) -> Result<Ref> {
    let pod = counting_starts(world).await?;
    world.api.patch(&pod, json!({"metadata": {"finalizers": [held::FINALIZER]}})).await?;
    world.api.patch(&STATEFUL_SET.at(world.name, "db"), json!({"spec": spec})).await.map(|()| pod)
}

async fn scaled_down(world: &World<'_>) -> Result<()> {
    let (api, plugin, data) = (&world.api, &world.plugin, PVC.at(world.name, "data-db-0"));
    let spec =
        json!({"replicas": 0, "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}});
    let pod = slow_to_stop(world, spec).await?;
    api.until_deleting(&pod).await?;
    let owner = api.must_get(&pod).await?;
    api.until(&data, "belongs to its Pod", |found| found.is_some_and(|it| it.is_owned_by(&owner)))
        .await?;

    for target in [&pod, &data] {
        plugin.on("why", target, "").await?.says("(1Gi)")?;
    }
    let run =
        plugin.on("rescue", &data, "--yes").await?.exits(4)?.says(RETAIN)?.says(held::FINALIZER)?;
    let restore = printed_restore(&run)?;
    plugin
        .run(&format!("{restore} --yes --timeout=1s"))
        .await?
        .exits(3)?
        .says("The time ran out")?
        .wrote_nothing()?;
    held::finish(world, &pod).await?;
    plugin.run(&format!("{restore} --yes")).await?.exits(0)?.says("--replicas=1")?;
    until_bound(world, &data).await
}

async fn owner_gone(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let (set, data) = (STATEFUL_SET.at(world.name, "db"), PVC.at(world.name, "data-db-0"));
    let pod = slow_to_stop(
        world,
        json!({"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}),
    )
    .await?;
    let owner = api.must_get(&set).await?;
    api.until(&data, "belongs to its set", |found| found.is_some_and(|it| it.is_owned_by(&owner)))
        .await?;
    api.delete(&set).await?;
    api.until_deleting(&data).await?;

    plugin
        .on("rescue", &set, "--to saved --yes")
        .await?
        .exits(3)?
        .says(RETAIN)?
        .says("db has gone already")?;
    held::finish(world, &pod).await?;
    plugin.run("restore saved --yes").await?.exits(0)?;
    until_bound(world, &data).await
}

async fn same_data(world: &World<'_>) -> Result<()> {
    let pod = counting_starts(world).await?;
    until_logged(world, &pod, "start 1").await?;
    delete_and_rescue(world, &pod).await?;
    until_logged(world, &pod, "start 2").await
}

async fn same_password(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    api.create(&SECRET.at(world.name, "login"), json!({"stringData": {"PASSWORD": PLANTED}}))
        .await?;
    let with_password = |pod: &mut Value| {
        pod["containers"][0]["envFrom"] = json!([{"secretRef": {"name": "login"}}])
    };
    let pod = database::stateful_set(
        world,
        Program::Database { file: "/data/orders".into() },
        with_password,
    )
    .await?;
    until_logged(world, &pod, "wrote a new file").await?;

    api.delete(&namespace).await?;
    let run = plugin.on("rescue", &namespace, "--yes").await?.exits(0)?;
    plugin
        .run(&format!("{} --yes", printed_restore(&run)?))
        .await?
        .exits(0)?
        .says("has its old content")?;
    until_logged(world, &pod, "opened the old file").await
}

async fn namespace(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    let data = database::claim(world).await?;
    let content = json!({"make": "\tall:\n", "on": "no", "large": "x".repeat(300_000)});
    let settings =
        api.create(&CONFIG_MAP.at(world.name, "settings"), json!({"data": content})).await?;
    let mut before = Vec::new();
    for (name, owners) in
        [("first", json!([])), ("owned", settings.as_owner()), ("third", json!([]))]
    {
        let secret = json!({"metadata": {"ownerReferences": owners}, "stringData": {"key": format!("{PLANTED}{name}")}});
        before.push(api.create(&SECRET.at(world.name, name), secret).await?);
    }
    let mut template = held::pod(None, 0);
    template["spec"]["restartPolicy"] = "Never".into();
    let seed = JOB.at(world.name, "seed");
    api.create(&seed, json!({"spec": {"completions": 0, "template": template}})).await?;
    api.until(&seed, "is complete", |it| {
        it.is_some_and(|it| !it.text("/status/completionTime").is_empty())
    })
    .await?;

    let declined = held::create(world, &SECRET.at(world.name, "declined"), json!({})).await?.at;
    api.delete(&declined).await?;
    plugin.on("rescue", &declined, "--no-secrets").await?.exits(3)?.says("/declined")?;
    held::finish(world, &declined).await?;
    let private = || files_below(plugin.home().join(".local/share"));
    ensure!(private().is_empty(), "it saved a Secret under --no-secrets");
    api.delete(&namespace).await?;
    let arguments = format!("rescue namespace/{} --to saved", world.name);
    let run = plugin.at_a_terminal(&arguments, api.until_gone(&namespace), &["yes"]).await?;
    ensure!(run.code != Some(0) && private().len() == 3, "{run}");
    run.says("may have begun")?;
    for file in [files_below(plugin.home().join("saved")), private()].concat() {
        ensure!(file.metadata()?.permissions().mode() & 0o777 == 0o600, "others can read {file:?}");
        let is_secret = std::fs::read_to_string(&file)?.contains("\"data\":{\"key\"")
            || std::fs::read_to_string(&file)?.contains("kind: Secret");
        ensure!(is_secret == private().contains(&file), "{file:?} is in the wrong folder");
    }

    let mut killed = plugin.spawn("restore saved --yes")?;
    api.until(&namespace, "is made again", |it| it.is_some()).await?;
    killed.kill().await?;
    plugin
        .run("restore saved --yes")
        .await?
        .exits(0)?
        .says(r#"{"persistentVolumeReclaimPolicy":"Delete"}"#)?;
    until_bound(world, &data).await?;
    for before in before.iter().chain([&settings]) {
        ensure!(
            api.must_get(&before.at).await?.json["data"] == before.json["data"],
            "{} did not come back whole",
            before.at
        );
    }
    ensure!(
        api.get(&seed).await?.is_none() && api.list(&POD, world.name).await?.is_empty(),
        "the Job ran again"
    );
    ensure!(private().is_empty(), "the private copies are still there");
    plugin.run("restore saved --yes").await?.exits(0)?.wrote_nothing().map(drop)
}

async fn afterwards(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    let data = database::claim(world).await?;
    api.delete(&namespace).await?;
    api.until_gone(&namespace).await?;

    plugin
        .on("rescue", &namespace, "--to saved --yes")
        .await?
        .exits(3)?
        .says(RETAIN)?
        .says("Only its volumes are left")?;
    plugin.run("restore saved --yes").await?.exits(0)?.says("Bound to its old volume")?;
    until_bound(world, &data).await
}

async fn crd(world: &World<'_>) -> Result<()> {
    let (api, plugin, crd) = (&world.api, &world.plugin, CRD.named(&WIDGET.qualified()));
    let widget =
        held::create(world, &WIDGET.at(world.name, "blue"), json!({"spec": {"size": 3}})).await?.at;
    api.delete(&crd).await?;
    api.until_deleting(&widget).await?;
    plugin.on("why", &crd, "").await?.says(&format!("1 Widget ({}/blue)", world.name))?;

    plugin
        .on("rescue", &widget, "--to saved --yes")
        .await?
        .exits(3)?
        .says("that had no finalizer")?
        .wrote_nothing()?;
    held::finish(world, &widget).await?;
    api.until_gone(&crd).await?;
    plugin.run("restore saved --yes").await?.exits(0)?;
    let after = api.must_get(&widget).await?;
    ensure!(
        after.items("/metadata/finalizers").is_empty() && after.json["spec"]["size"] == 3,
        "{}",
        after.json
    );
    Ok(())
}
