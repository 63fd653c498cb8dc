//! A Cluster API management cluster without HyperShift.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::{Result, ensure};
use http::Method;
use serde_json::json;

use crate::api::{Object, condition};
use crate::fixtures::hosted::{Pool, machine_spec, member_of, until_machine_is, workers};
use crate::fixtures::{held, second_cluster};
use crate::kinds::{
    AZURE_MACHINE, AZURE_MACHINE_POOL, BUDGET, CLUSTER, KUBEADM_CONTROL_PLANE, MACHINE,
    MACHINE_POOL, NAMESPACE, NODE, POD,
};
use crate::standins::Workload;
use crate::standins::cluster_api::{
    self, BLOCKING_EXTENSION, CLUSTER_FINALIZER, Guest, MACHINE_FINALIZER, POOL_FINALIZER,
};
use crate::world::World;

scenarios! {
    /// One Machine meets a pre-drain hook, a slow Pod, a disruption budget and a volume in turn.
    "machine-drain": Shared => drain,
    /// The drain is followed to a disruption budget in a second real cluster, and is not skipped once that relents.
    "remote-guest": Shared => guest,
    /// A Cluster meets a runtime extension, a MachinePool, and its control plane's etcd hook in turn.
    "machine-kubeadm": Shared => kubeadm,
}

async fn cluster(world: &World<'_>) -> Result<(Object, Rc<Cell<Guest>>)> {
    let spec = json!({"controlPlaneRef": KUBEADM_CONTROL_PLANE.at(world.name, "main").as_reference(world.api.capi_version)});
    let cluster = json!({"metadata": {"finalizers": [CLUSTER_FINALIZER]}, "spec": spec});
    let cluster = world.api.create(&CLUSTER.at(world.name, "main"), cluster).await?;
    let (guest, namespace) = (Rc::new(Cell::new(Guest::default())), world.name);
    let seen = guest.clone();
    // Not where it usually is, so that it must be found by its label.
    world.api.ensure(&NAMESPACE.named("platform"), json!({})).await?;
    let labels = json!({"cluster.x-k8s.io/provider": "cluster-api"});
    let core =
        Workload { name: "capi", labels, lease: Some(("controller-leader-election-capi", 15)) };
    core.deploy(world, "platform", async move |api| {
        cluster_api::reconcile(api, namespace, &seen).await
    })
    .await?;
    Ok((cluster, guest))
}

async fn drain(world: &World<'_>) -> Result<()> {
    let ((cluster, guest), api, plugin) = (cluster(world).await?, &world.api, &world.plugin);
    let machines = workers(world, &cluster, &AZURE_MACHINE, Pool::of(2)).await?;
    let (first, second, hook) = (
        &machines[0].at,
        &machines[1].at,
        "pre-drain.delete.hook.machine.cluster.x-k8s.io/migrate",
    );
    guest.set(Guest::PodStopsSlowly);
    api.annotate(first, hook, Some("migrator")).await?;
    api.delete(first).await?;
    world.stays_stuck(first).await?;
    plugin.why(first).await?.only("capi/hook", first)?.says("pre-drain hook \"migrate\"")?;
    plugin.withholds(first, "").await?;

    api.annotate(first, hook, None).await?;
    until_machine_is(world, first, "DrainingNode").await?;
    plugin.why(first).await?.only("capi/drain", first)?.says("shop/db-0")?.costs("manual")?;
    plugin.withholds(first, "").await?;

    guest.set(Guest::BudgetBlocksEviction);
    api.until(first, "names the budget", |it| {
        it.is_some_and(|it| it.json["status"].to_string().contains("budget db"))
    })
    .await?;
    plugin
        .why(first)
        .await?
        .only("capi/drain", first)?
        .says("disruption budget db")?
        .costs("disrupt")?;
    let run = plugin.frees(first, "--allow=disrupt").await?;
    run.wrote(&[&[
        "machines/worker-0 +annotation machine.cluster.x-k8s.io/exclude-node-draining",
    ]])?;

    guest.set(Guest::VolumeStaysAttached);
    api.delete(second).await?;
    until_machine_is(world, second, "WaitingForVolumeDetach").await?;
    plugin
        .why(second)
        .await?
        .only("capi/volume-detach", second)?
        .says("exclude-wait-for-node-volume-detach")?
        .costs("manual")?;
    plugin.withholds(second, "").await
}

async fn guest(world: &World<'_>) -> Result<()> {
    let ((cluster, standin), api, plugin) = (cluster(world).await?, &world.api, &world.plugin);
    // Other scenarios have a Cluster of this name too, and only this one is proved.
    let guest = second_cluster::start(world, "admin@main", &[]).await?;
    let machine = &workers(world, &cluster, &AZURE_MACHINE, Pool::of(1)).await?[0].at;
    api.patch(machine, json!({"spec": {"providerID": "metal://7"}})).await?;
    standin.set(Guest::BudgetBlocksEviction);
    api.delete(machine).await?;
    until_machine_is(world, machine, "DrainingNode").await?;
    let (there, node, remote) =
        (&guest.api, NODE.named("node-worker-0"), "--remote=main=admin@main");
    plugin.on("why", machine, "").await?.says(remote)?;
    there.create(&node, json!({"spec": {"providerID": "metal://8"}})).await?;
    plugin.on("why", machine, remote).await?.exits(1)?.says("is metal://8, and not metal://7")?;
    there.delete(&node).await?;
    there.create(&node, json!({"spec": {"providerID": "metal://7"}})).await?;

    let mut pod = held::pod(Some(&node.name), 30);
    pod["metadata"] = json!({"labels": {"app": "db"}});
    let pod = there.create(&POD.at("default", "db-0"), pod).await?.at;
    there
        .set_status(
            &pod,
            json!({"phase": "Running", "conditions": [condition("Ready", "True", "", "")]}),
        )
        .await?;
    let budget = json!({"spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}}});
    let budget = there.create(&BUDGET.at("default", "db"), budget).await?.at;
    let counts = async |field: &str| {
        there.until(&budget, field, |it| it.is_some_and(|it| it.json["status"][field] == 1)).await
    };
    counts("currentHealthy").await?;
    let report = plugin.why_with(machine, &format!("--stuck-after=0s {remote}")).await?;
    report
        .only("capi/drain", &budget)?
        .says("default/db on main allows no eviction")?
        .costs("disrupt")?;

    // The Pod is no longer ready. A dry run of its eviction shows what each budget makes of that.
    let mut spare = held::pod(Some("another"), 30);
    spare["metadata"] = json!({"labels": {"app": "db"}});
    let spare = there.create(&POD.at("default", "db-1"), spare).await?.at;
    for (pod, ready) in [(&spare, "True"), (&pod, "False")] {
        let status = json!({"phase": "Running", "conditions": [condition("Ready", ready, "", "")]});
        there.set_status(pod, status).await?;
    }
    for (needed, policy, is_evicted) in
        [(2, "IfHealthyBudget", false), (2, "AlwaysAllow", true), (1, "IfHealthyBudget", true)]
    {
        let spec = json!({"minAvailable": needed, "unhealthyPodEvictionPolicy": policy});
        there.patch(&budget, json!({"spec": spec})).await?;
        let is_counted = |it: &Object| {
            let status = &it.json["status"];
            status["observedGeneration"] == it.json["metadata"]["generation"]
                && status["expectedPods"] == 2
                && status["currentHealthy"] == 1
        };
        there.until(&budget, "is counted", |it| it.is_some_and(is_counted)).await?;
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}});
        let path = format!("{}/eviction?dryRun=All", there.path(&pod));
        let reply = there.call(Method::POST, &path, Some(&eviction)).await;
        ensure!(reply.is_ok() == is_evicted, "the server differs for {spec}: {reply:?}");
        let report = plugin.why_with(machine, &format!("--stuck-after=0s {remote}")).await?;
        ensure!(
            report.blames("capi/drain", &budget).is_err() == is_evicted,
            "the plugin differs for {spec}"
        );
    }

    there.patch(&budget, json!({"spec": {"minAvailable": 0}})).await?;
    counts("disruptionsAllowed").await?;
    plugin.withholds(machine, remote).await?;
    second_cluster::was_only_read(&guest)?;
    guest.stop().await;
    Ok(())
}

async fn kubeadm(world: &World<'_>) -> Result<()> {
    const HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup";
    let ((cluster, _), api, plugin) = (cluster(world).await?, &world.api, &world.plugin);
    let template = AZURE_MACHINE.at(world.name, "template").as_reference(api.capi_version);
    let control_plane = json!({
        "metadata": member_of(&cluster, Some("kubeadm.controlplane.cluster.x-k8s.io")),
        "spec": {"version": "v1.34.0", "machineTemplate": {"spec": {"infrastructureRef": template}}},
    });
    let control_plane =
        api.create(&KUBEADM_CONTROL_PLANE.at(world.name, "main"), control_plane).await?;
    let mut metadata = member_of(&control_plane, Some(MACHINE_FINALIZER));
    metadata["labels"]["cluster.x-k8s.io/control-plane"] = "".into();
    metadata["annotations"] = json!({HOOK: ""});
    let spec = machine_spec(world, &cluster, &AZURE_MACHINE.at(world.name, "etcd-0"));
    let machine = api
        .create(&MACHINE.at(world.name, "etcd-0"), json!({"metadata": metadata, "spec": spec}))
        .await?
        .at;
    let scale_set = AZURE_MACHINE_POOL.at(world.name, "pool");
    let spec = json!({"clusterName": "main", "template": {"spec": machine_spec(world, &cluster, &scale_set)}});
    let pool = api
        .create(
            &MACHINE_POOL.at(world.name, "pool"),
            json!({"metadata": member_of(&cluster, Some(POOL_FINALIZER)), "spec": spec}),
        )
        .await?;
    let scale_set =
        api.create(&scale_set, json!({"metadata": member_of(&pool, Some(POOL_FINALIZER))})).await?;

    api.annotate(&cluster.at, BLOCKING_EXTENSION, Some("backup")).await?;
    api.delete(&cluster.at).await?;
    world.stays_stuck(&cluster.at).await?;
    plugin.why(&cluster.at).await?.only("capi/before-delete-hook", &cluster.at)?.says("backup")?;

    api.annotate(&cluster.at, BLOCKING_EXTENSION, None).await?;
    world.stays_stuck(&scale_set.at).await?;
    // The string is Cluster API's own, but on this kind it is the provider's.
    plugin
        .why(&cluster.at)
        .await?
        .only("controller/not-found", &scale_set.at)?
        .says("the Azure provider")?;
    plugin.withholds(&cluster.at, "").await?;

    // The control plane's controller deletes its Machine, and is then uninstalled.
    api.release(&scale_set, POOL_FINALIZER).await?;
    api.until_deleting(&control_plane.at).await?;
    let labels = json!({"cluster.x-k8s.io/provider": "control-plane-kubeadm"});
    let controller = Workload {
        name: "kubeadm",
        labels,
        lease: Some(("kubeadm-control-plane-manager-leader-election-capi", 15)),
    };
    let doomed = machine.clone();
    let controller =
        controller.deploy(world, world.name, async move |api| api.delete(&doomed).await).await?;
    until_machine_is(world, &machine, "WaitingForPreTerminateHook").await?;
    controller.uninstall().await?;
    let report = plugin.why(&cluster.at).await?;
    let cause = report.blames("capi/kcp-cleanup", &machine)?.says("is gone")?.costs("manual")?;
    ensure!(cause.says("--hook").is_err(), "the etcd hook is offered: {cause:#?}");
    plugin.withholds(&cluster.at, "").await
}
