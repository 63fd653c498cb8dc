//! The Agent platform: a provider that died during teardown, and one that did not.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::api::{Object, eventually};
use crate::fixtures::agent::writes::{release_cluster, release_machine, unbind, unhook};
use crate::fixtures::agent::{AgentHosted, grant_agents, lent_to};
use crate::fixtures::hosted::until_machine_is;
use crate::kinds::REPLICA_SET;
use crate::standins::agent::{CLUSTER_FINALIZER, HOOK, MACHINE_FINALIZER};
use crate::standins::cluster_api::{Guest, PAUSED};
use crate::standins::hypershift::COMPONENT_FINALIZER;
use crate::world::World;

scenarios! {
    /// The provider is gone, and its hook holds the HostedCluster.
    "agent-deadlock": Shared => deadlock,
    /// The same where Cluster API is served as v1beta1.
    "agent-deadlock-v1beta1": V1beta1 => deadlock,
    /// Another owner's hook on the same Machine stays.
    "agent-second-hook": Shared => second_hook,
    /// A NodePool goes, and an Agent that another cluster has claimed is left alone.
    "agent-node-pool": Shared => node_pool,
    /// No host is unbound before its Node is drained.
    "agent-still-draining": Shared => still_draining,
    /// A live provider is denied its Agents, and no reboot helps.
    "agent-provider-denied": Shared => provider_denied,
    /// The provider's Deployment is deleting, and is gone once it can get no Pod.
    "agent-provider-deleted": Shared => provider_deleted,
    /// Someone removed the hook, and so deadlocked a live provider.
    "agent-hook-removed": Shared => hook_removed,
    /// Someone removed the hook of a provider that is down, and then gone.
    "agent-machines-left": Shared => machines_left,
    /// A provider that is crashing or scaled to zero is not gone.
    "agent-provider-down": Shared => provider_down,
    /// A fresh Lease, disabled machine management and a forbidden read each keep it from being gone.
    "agent-provider-doubtful": Dedicated => provider_doubtful,
    /// Only the AgentCluster is left, and holds the terminating namespace.
    "agent-cluster-left": Shared => cluster_left,
}

async fn deadlock(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    plugin.why(&hosted.at).await?.is("not-deleting")?;
    plugin
        .abandon(&hosted.at, "--allow=orphan")
        .await?
        .exits(1)?
        .says("never starts a deletion")?;
    otter.provider.uninstall().await?;
    otter.delete_to_the_hook(world).await?;

    // Hopeless, so stuck at any age.
    let report = plugin.why_with(&hosted.at, "").await?;
    let cause = report.only("capi/orphaned-hook", &hosted.machines[1].at)?;
    cause
        .says("capi-provider, does not exist")?
        .says(HOOK)?
        .says("--allow=orphan")?
        .costs("orphan")?;
    ensure!(cause.objects.len() == 2 && report.gaps.is_empty(), "{report:#?}");
    plugin
        .run(&format!("why hc otter -n {}", world.name))
        .await?
        .exits(3)?
        .says("└─ 2 Machines")?;
    plugin.why(&otter.agent_cluster).await?.only("capi/orphaned-hook", &hosted.machines[0].at)?;
    plugin
        .abandon(&otter.agent_cluster, "--allow=orphan")
        .await?
        .exits(1)?
        .says("queued behind")?;
    plugin
        .abandon(&hosted.at, "")
        .await?
        .exits(3)?
        .says("needs --allow=orphan")?
        .wrote_nothing()?;

    plugin.frees(&hosted.at, "--allow=orphan").await?.wrote(&[
        &[0, 1].map(unbind),
        &[0, 1].map(unhook),
        &[0, 1].map(release_machine),
        &[release_cluster()],
    ])?;
    otter.returned_its_hosts(world).await?;
    world.api.until_gone(&hosted.pool).await?;
    plugin.left_behind("host-1")?;
    let first = &plugin.receipt()?["steps"][0];
    ensure!(first["changed"][0]["old"] == "worker-0", "the receipt lacks the old value: {first}");
    plugin
        .abandon(&hosted.at, "--allow=orphan")
        .await?
        .exits(0)?
        .says("is gone")?
        .wrote_nothing()?;
    Ok(())
}

async fn second_hook(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    let (held, backup) =
        (&hosted.machines[0].at, "pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup");
    world.api.annotate(held, backup, Some("backup-operator")).await?;
    otter.provider.uninstall().await?;
    otter.delete_to_the_hook(world).await?;

    let report = plugin.why(&hosted.at).await?;
    report
        .has_rules(&["capi/orphaned-hook", "capi/hook"])?
        .blames("capi/hook", held)?
        .says("backup-operator")?
        .costs("manual")?;
    plugin
        .abandon(&hosted.at, "--allow=orphan --dry-run=client")
        .await?
        .exits(3)?
        .says("The plan does nothing about this")?;
    let only_the_hook = format!("Waiting: Machine {}/worker-0 (capi/hook)\n", hosted.inside);
    let run = plugin.abandon_until(&hosted.at, "--allow=orphan", &only_the_hook).await?.exits(3)?;
    run.wrote(&[&[0, 1].map(unbind), &[0, 1].map(unhook), &[release_machine(1)]])?;
    ensure!(
        world.api.must_get(held).await?.annotation(backup).is_some(),
        "the other hook came off"
    );

    plugin.abandon(&hosted.at, "--hook=bakcup").await?.exits(1)?.says("they have backup")?;
    let run = plugin.abandon(&hosted.at, "--allow=orphan --hook=backup").await?.exits(0)?;
    run.wrote(&[
        &[format!("machines/worker-0 -annotation {backup}")],
        &[release_machine(0)],
        &[release_cluster()],
    ])?;
    Ok(())
}

async fn node_pool(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let hosted = &otter.hosted;
    otter.provider.uninstall().await?;
    let mut claim = lent_to("elsewhere", "worker-1");
    claim["status"].take();
    world.api.patch(&otter.agents[1], claim).await?;
    world.api.delete(&hosted.pool).await?;
    hosted.until_machines_are(world, "WaitingForPreTerminateHook").await?;
    world.stays_stuck(&hosted.pool).await?;

    world.plugin.why(&hosted.pool).await?.only("capi/orphaned-hook", &hosted.machines[0].at)?;
    let run = world.plugin.frees(&hosted.pool, "--allow=orphan").await?;
    let writes = run.writes();
    let place = |write: String| writes.iter().position(|made| *made == write);
    ensure!(
        writes.len() == 5 && place(unbind(1)).is_none(),
        "only our own Agent is unbound: {writes:#?}"
    );
    ensure!(
        place(unbind(0)).is_some() && place(unbind(0)) < place(unhook(0)),
        "the hook goes after it: {writes:#?}"
    );
    world.plugin.why(&hosted.at).await?.is("not-deleting")?;
    Ok(())
}

async fn still_draining(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let machine = &otter.hosted.machines[0].at;
    otter.hosted.guest.set(Guest::BudgetBlocksEviction);
    otter.provider.uninstall().await?;
    world.api.delete(machine).await?;
    until_machine_is(world, machine, "DrainingNode").await?;
    world.stays_stuck(machine).await?;

    world
        .plugin
        .on("why", machine, "")
        .await?
        .exits(0)?
        .says("shop/db-0")?
        .says("After that, it will wait for")?;
    world.plugin.abandon(machine, "--allow=orphan").await?.exits(3)?.wrote_nothing()?;
    Ok(())
}

async fn provider_denied(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    let rights = crate::standins::agent::rights(&otter.agents[0].namespace, &hosted.inside);
    world.api.delete(&rights).await?;
    otter.delete_to_the_hook(world).await?;
    reboot_hosts(world, &otter).await?;
    world.stays_stuck(&hosted.at).await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("agent/not-unbinding", &hosted.machines[0].at)?
        .says("which gives it that right, does not exist")?;
    plugin.withholds(&hosted.at, "").await?;

    grant_agents(world, &rights).await?;
    eventually("the provider finishes by itself", async || {
        reboot_hosts(world, &otter).await?;
        Ok(world.api.get(&hosted.at).await?.is_none())
    })
    .await
}

async fn provider_deleted(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, api, plugin) = (&otter.hosted, &world.api, &world.plugin);
    otter.provider.crash("out of memory").await?;
    api.patch(&otter.provider.at, json!({"metadata": {"finalizers": [COMPONENT_FINALIZER]}}))
        .await?;
    api.delete(&otter.provider.at).await?;
    otter.delete_to_the_hook(world).await?;
    plugin.withholds(&hosted.at, "").await?;

    let deployment = api.must_get(&otter.provider.at).await?;
    let sets = api.list(&REPLICA_SET, &hosted.inside).await?;
    api.delete_all(sets.into_iter().filter(|set| set.is_owned_by(&deployment))).await?;
    otter.provider.until_stopped().await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("capi/orphaned-hook", &hosted.machines[0].at)?
        .says("can get no Pod")?;
    plugin.frees(&hosted.at, "--allow=orphan").await?;
    otter.returned_its_hosts(world).await
}

async fn reboot_hosts(world: &World<'_>, otter: &AgentHosted) -> Result<()> {
    for agent in &otter.agents {
        world.api.set_status(agent, json!({"debugInfo": {"state": "known-unbound"}})).await?;
    }
    Ok(())
}

async fn hook_removed(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    otter.delete_to_the_hook(world).await?;
    let is_reclaiming = |it: &Object| it.text("/status/debugInfo/state") == "reclaiming";
    for agent in &otter.agents {
        world.api.until(agent, "is reclaiming", |it| it.is_some_and(is_reclaiming)).await?;
    }
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    for machine in &hosted.machines {
        world.api.annotate(&machine.at, HOOK, None).await?;
    }
    hosted.until_machines_are(world, "WaitingForInfrastructureDeletion").await?;
    reboot_hosts(world, &otter).await?;
    world.stays_stuck(&hosted.at).await?;

    plugin
        .why(&hosted.at)
        .await?
        .only("agent/hook-removed", &otter.agent_machines[0])?
        .says(MACHINE_FINALIZER)?;
    // The live provider releases the AgentCluster itself.
    plugin.frees(&hosted.at, "--allow=orphan").await?.wrote(&[&[0, 1].map(release_machine)])?;
    Ok(())
}

async fn machines_left(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, plugin, held) = (&otter.hosted, &world.plugin, &otter.agent_machines[0]);
    otter.provider.scale_to_zero().await?;
    otter.delete_to_the_hook(world).await?;
    for machine in &hosted.machines {
        world.api.annotate(&machine.at, HOOK, None).await?;
    }
    hosted.until_machines_are(world, "WaitingForInfrastructureDeletion").await?;
    world.stays_stuck(&hosted.at).await?;
    plugin.why(&hosted.at).await?.only("controller/down", held)?.costs("manual")?;
    plugin.withholds(&hosted.at, "").await?;

    otter.provider.uninstall().await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("agent/orphaned-machine", held)?
        .says(MACHINE_FINALIZER)?
        .costs("orphan")?;
    plugin.frees(&hosted.at, "--allow=orphan").await?.wrote(&[
        &[0, 1].map(unbind),
        &[0, 1].map(release_machine),
        &[release_cluster()],
    ])?;
    otter.returned_its_hosts(world).await
}

async fn provider_down(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    let machine = &hosted.machines[0].at;
    otter.provider.crash("no kind Agent is registered").await?;
    otter.delete_to_the_hook(world).await?;
    let report = plugin.why(&hosted.at).await?;
    report
        .only("controller/down", machine)?
        .says("CrashLoopBackOff")?
        .says("no kind Agent is registered")?
        .costs("manual")?;
    plugin.withholds(&hosted.at, "").await?;

    otter.provider.scale_to_zero().await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("controller/down", machine)?
        .says("scaled to zero")?
        .says("--replicas=1")?;
    plugin.withholds(&hosted.at, "").await?;

    // A named hold waits until the deletion reaches it, and only what is named is done.
    plugin
        .abandon(&hosted.at, &format!("--finalizer={CLUSTER_FINALIZER}"))
        .await?
        .exits(3)?
        .says("when its turn comes")?
        .wrote_nothing()?;
    plugin
        .abandon(machine, "--hook=agentmachine")
        .await?
        .exits(3)?
        .says("fixing the provider no longer finishes the job")?
        .wrote(&[&[unhook(0)]])?;
    plugin
        .frees(machine, &format!("--finalizer={MACHINE_FINALIZER}"))
        .await?
        .wrote(&[&[release_machine(0)]])?;
    plugin.left_behind("host-0")?;

    otter.provider.repair().await?;
    eventually("the provider finishes by itself", async || {
        world
            .api
            .set_status(&otter.agents[1], json!({"debugInfo": {"state": "known-unbound"}}))
            .await?;
        Ok(world.api.get(&hosted.at).await?.is_none())
    })
    .await
}

async fn provider_doubtful(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::deadlocked(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    let machine = &hosted.machines[0].at;

    let everything_but = async |hidden: &str| {
        let groups = [
            "",
            "apps",
            "coordination.k8s.io",
            "agent-install.openshift.io",
            "hypershift.openshift.io",
        ];
        let groups = groups
            .into_iter()
            .chain(["cluster.x-k8s.io", "capi-provider.agent-install.openshift.io"]);
        let groups: Vec<_> = groups.filter(|group| *group != hidden).collect();
        world.user_with(json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["*"]}])).await
    };
    // A lapsed Lease shows that it is not working, but not that it is gone.
    for (group, permission, rule) in [
        ("apps", "deployments.apps", "controller/down"),
        ("", "pods", "controller/down"),
        ("coordination.k8s.io", "leases", "controller/not-found"),
    ] {
        let user = everything_but(group).await?;
        let report = plugin.why_with(&hosted.at, &format!("--stuck-after=0s {user}")).await?;
        report.has_gap(permission)?.only(rule, machine)?.says(HOOK)?;
        plugin.withholds(&hosted.at, &user).await?;
    }
    let user = everything_but("agent-install.openshift.io").await?;
    plugin
        .why_with(&hosted.at, &user)
        .await?
        .has_gap("agents")?
        .only("capi/orphaned-hook", machine)?
        .costs("manual")?;
    plugin.withholds(&hosted.at, &user).await?;
    let user = everything_but("cluster.x-k8s.io").await?;
    plugin
        .why_with(&hosted.at, &format!("--stuck-after=0s {user}"))
        .await?
        .only("chain/unreadable", &hosted.at)?;
    plugin.withholds(&hosted.at, &user).await?;

    let elsewhere = "hypershift.openshift.io/disable-machine-management";
    world.api.annotate(&hosted.control_plane, elsewhere, Some("")).await?;
    plugin.why(&hosted.at).await?.only("controller/not-found", machine)?.says(elsewhere)?;
    plugin.withholds(&hosted.at, "").await?;
    world.api.annotate(&hosted.control_plane, elsewhere, None).await?;

    let lease = crate::kinds::LEASE.at(&hosted.inside, crate::standins::agent::LEASE);
    world.api.patch(&lease, json!({"spec": {"leaseDurationSeconds": 3600}})).await?;
    plugin.why(&hosted.at).await?.only("agent/not-unbinding", machine)?.says("is fresh")?;
    plugin.withholds(&hosted.at, "").await
}

async fn cluster_left(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::deadlocked(world).await?;
    let (hosted, plugin, api) = (&otter.hosted, &world.plugin, &world.api);
    // An earlier cleanup forced everything but the AgentCluster, and unbound nothing.
    for (machine, agent_machine) in hosted.machines.iter().zip(&otter.agent_machines) {
        api.patch(agent_machine, json!({"metadata": {"finalizers": null}})).await?;
        api.annotate(&machine.at, HOOK, None).await?;
    }
    api.until_deleting(&otter.agent_cluster).await?;
    api.patch(&hosted.cluster.at, json!({"metadata": {"finalizers": null}})).await?;
    api.until_deleting(&hosted.namespace()).await?;
    api.until_gone(&hosted.core.at).await?;
    world.stays_stuck(&hosted.at).await?;

    api.annotate(&otter.agent_cluster, PAUSED, Some("true")).await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("agent/orphaned-cluster", &otter.agent_cluster)?
        .says("paused")?
        .costs("manual")?;
    plugin.withholds(&hosted.at, "").await?;
    api.annotate(&otter.agent_cluster, PAUSED, None).await?;

    plugin
        .why(&hosted.namespace())
        .await?
        .only("agent/orphaned-cluster", &otter.agent_cluster)?
        .costs("orphan")?;
    plugin
        .frees(&hosted.at, "--allow=orphan")
        .await?
        .wrote(&[&[0, 1].map(unbind), &[release_cluster()]])?
        .nudged()?;
    otter.returned_its_hosts(world).await
}
