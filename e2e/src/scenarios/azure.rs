//! Azure: a provider that cannot delete, and what Azure itself can prove.

use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::PLANTED;
use crate::api::condition;
use crate::fixtures::azure::{AzureHosted, READER, SUBSCRIPTION, group, network};
use crate::fixtures::hosted::NAME;
use crate::kinds::{AZURE_PRIVATE_LINK, SECRET};
use crate::standins::azure::mock::{Change, TENANT, Treatment};
use crate::standins::azure::provider::{self, CLUSTER_FINALIZER, MACHINE_FINALIZER};
use crate::world::World;

scenarios! {
    /// The resource group is gone, and the provider's identity with it.
    "azure-group-gone": Shared => group_gone,
    /// No answer but a definite one makes a remedy free.
    "azure-fail-safe": Shared => fail_safe,
    /// The group is there, but every resource of the machines is gone.
    "azure-resources-gone": Shared => resources_gone,
    /// Each failure gets its plain cause, the same on every run, and throttling gets no remedy.
    "azure-deletion-fails": Shared => deletion_fails,
    /// No condition tells of the missing Secret, and restoring it is enough.
    "azure-secret-missing": Shared => secret_missing,
    /// The customer's network and key are gone, in a sovereign cloud, with each kind of credential.
    "azure-customer-resources": Shared => customer_resources,
    /// An AzureCluster that cannot be deleted, and then the identity that it held.
    "azure-cluster": Shared => cluster,
    /// A private link's endpoint is already gone.
    "azure-private-link": Shared => private_link,
}

fn releases() -> [String; 2] {
    [0, 1].map(|number| format!("azuremachines/worker-{number} -finalizer {MACHINE_FINALIZER}"))
}

async fn denied(world: &World<'_>) -> Result<AzureHosted> {
    let otter = AzureHosted::self_managed(world).await?;
    otter.fail(world, Treatment::Denied, &otter.machines, "AuthorizationFailed").await?;
    Ok(otter)
}

/// Shows that only `--allow=orphan` would get any further.
async fn is_not_free(world: &World<'_>, otter: &AzureHosted, flags: &str) -> Result<()> {
    let run =
        world.plugin.abandon(&otter.hosted.at, &format!("{} {flags}", otter.credentials)).await?;
    run.exits(3)?.says("needs --allow=orphan")?.wrote_nothing().map(drop)
}

async fn group_gone(world: &World<'_>) -> Result<()> {
    let otter = denied(world).await?;
    let (target, plugin, flags) = (&otter.hosted.at, &world.plugin, &otter.credentials);
    otter.azure.change(Change::Delete(group("otter-managed"))).await?;
    plugin
        .why(target)
        .await?
        .only("azure/deletion-failed", &otter.machines[0])?
        .says("Add --azure-creds")?
        .costs("orphan")?;
    ensure!(otter.take_requests().await?.is_empty(), "Azure was called without credentials");

    // One machine's VM is in another group, which must be gone too.
    let moved = &provider::resources(&group("otter-moved"), "worker-1")[0];
    otter.azure.change(Change::Create(vec![group("otter-moved"), moved.clone()])).await?;
    world
        .api
        .patch(&otter.machines[1], json!({"spec": {"providerID": format!("azure://{moved}")}}))
        .await?;
    let report = plugin.why_with(target, flags).await?;
    report.blames("azure/group-gone", &otter.machines[0])?.costs("none")?;
    report.blames("azure/deletion-failed", &otter.machines[1])?.costs("orphan")?;

    otter.azure.change(Change::Delete(group("otter-moved"))).await?;
    otter.take_requests().await?;
    plugin.on("why", target, flags).await?.exits(3)?.says("ResourceGroupNotFound")?;
    let requests = otter.take_requests().await?;
    let times = |words: &str| requests.iter().filter(|it| it.contains(words)).count();
    ensure!(
        times("otter-managed") == 1 && times("POST") == 1 && times("DELETE") == 0,
        "{requests:#?}"
    );
    plugin.frees(target, flags).await?.wrote(&[&releases()])?;
    ensure!(plugin.receipt()?["leftovers"] == json!([]), "a free remedy left something behind");
    Ok(())
}

async fn fail_safe(world: &World<'_>) -> Result<()> {
    use Treatment::*;
    let otter = denied(world).await?;
    // The group really is gone: only the answer is in doubt.
    otter.azure.change(Change::Delete(group("otter-managed"))).await?;
    for treatment in [
        ExpiredSecret,
        DeletedIdentity,
        EmptyToken,
        Denied,
        Throttled,
        ServerError,
        Hang,
        SubscriptionNotFound,
        ProxyNotFound,
        BareNotFound,
        ForbiddenGroupNotFound,
        Redirected,
    ] {
        otter.azure.change(Change::Treat(READER.to_owned(), treatment)).await?;
        is_not_free(world, &otter, if treatment == Hang { "--request-timeout=8s" } else { "" })
            .await?;
        let requests = otter.take_requests().await?;
        let tries = requests.iter().filter(|it| it.ends_with("otter-managed")).count();
        ensure!(
            tries <= 3 && (treatment != Throttled || tries > 1),
            "{treatment:?} was tried {tries} times"
        );
        ensure!(!requests.iter().any(|it| it.contains("elsewhere")), "a token followed a redirect");
    }
    world.plugin.why_with(&otter.hosted.at, &otter.credentials).await?.has_gap("proves nothing")?;
    world.plugin.set("AZURE_RESOURCE_MANAGER_ENDPOINT", "http://127.0.0.1:1");
    is_not_free(world, &otter, "").await
}

async fn resources_gone(world: &World<'_>) -> Result<()> {
    let otter = denied(world).await?;
    let mut last = Vec::new();
    for machine in &otter.machines {
        let mut resources = provider::resources(&group("otter-managed"), &machine.name);
        last.extend(resources.pop());
        for id in resources {
            otter.azure.change(Change::Delete(id)).await?;
        }
    }
    is_not_free(world, &otter, "").await?;
    for nic in last {
        otter.azure.change(Change::Delete(nic)).await?;
    }
    let report = world.plugin.why_with(&otter.hosted.at, &otter.credentials).await?;
    report.only("azure/resources-gone", &otter.machines[1])?.says("worker-1-nic")?.costs("none")?;
    world.plugin.frees(&otter.hosted.at, &otter.credentials).await?.wrote(&[&releases()]).map(drop)
}

async fn deletion_fails(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::self_managed(world).await?;
    let (target, plugin) = (&otter.hosted.at, &world.plugin);
    let earlier = condition(
        "NetworkInterfacesReady",
        "False",
        "Failed",
        "interfaces failed to create or update",
    );
    world.api.set_status(&otter.machines[1], json!({"conditions": [earlier]})).await?;
    world.api.patch(&otter.machines[0], json!({"spec": {"allocatePublicIP": true}})).await?;

    otter.fail(world, Treatment::Throttled, &otter.machines, "429").await?;
    plugin.why_with(target, "").await?.is("progressing")?.has_rules(&["azure/throttled"])?;
    plugin.withholds(target, "").await?;
    for (treatment, code, meaning) in [
        (Treatment::ExpiredSecret, "AADSTS7000222", "secret has expired"),
        (Treatment::DeletedIdentity, "AADSTS700016", "identity was deleted"),
        (Treatment::Locked, "ScopeLocked", "a lock forbids it"),
        (Treatment::Denied, "AuthorizationFailed", "no permission"),
    ] {
        otter.fail(world, treatment, &otter.machines, code).await?;
        for _ in 0..4 {
            let report = plugin.on("why", target, "-o json").await?.report()?;
            let cause = report
                .only("azure/deletion-failed", &otter.machines[1])?
                .says(meaning)?
                .says("self-managed")?;
            ensure!(cause.objects.len() == 2, "the answer flaps: {report:#?}");
        }
    }
    otter.provider.scale_to_zero().await?;
    plugin.why(target).await?.only("controller/down", &otter.machines[0])?;
    plugin.withholds(target, "").await?;
    otter.provider.repair().await?;
    crate::api::eventually("the provider is back", async || {
        Ok(plugin.why(target).await?.has_rules(&["azure/deletion-failed"]).is_ok())
    })
    .await?;

    let run = plugin.frees(target, "--allow=orphan").await?.wrote(&[&releases()])?;
    let receipt =
        run.stdout.lines().find_map(|line| line.strip_prefix("Receipt: ")).unwrap_or_default();
    let leftovers = async |flags: &str| plugin.run(&format!("leftovers {receipt} {flags}")).await;
    let vm = &provider::resources(&group("otter-managed"), "worker-0")[0];
    leftovers("")
        .await?
        .exits(0)?
        .says(&format!("az vm delete --yes --ids {vm}"))?
        .says("worker-1_OSDisk")?
        .says("pip-worker-0")?;
    leftovers(&otter.credentials).await?.exits(3)?.says("6 still exist")?;
    otter.azure.change(Change::Delete(group("otter-managed"))).await?;
    leftovers(&otter.credentials).await?.exits(0)?.says("7 are gone")?;
    otter.azure.change(Change::Treat(READER.to_owned(), Treatment::Denied)).await?;
    leftovers(&otter.credentials).await?.exits(4).map(drop)
}

async fn secret_missing(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::new(world, "AzurePublicCloud", true).await?;
    let secret = SECRET.at(&otter.hosted.inside, &provider::credentials(NAME));
    world.api.delete(&secret).await?;
    otter.fail(world, Treatment::Normal, &otter.machines, "Unable to fetch ClientSecret").await?;
    let report = world.plugin.why(&otter.hosted.at).await?;
    report
        .only("azure/deletion-failed", &otter.machines[0])?
        .says("Secret is missing")?
        .says("managed service")?;

    world.api.create(&secret, json!({})).await?;
    world.api.until_gone(&otter.hosted.cluster.at).await?;
    ensure!(
        !otter.azure.state().await?.existing.iter().any(|id| id.contains("worker-")),
        "the repair leaked resources"
    );
    Ok(())
}

async fn customer_resources(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::new(world, "AzureUSGovernmentCloud", false).await?;
    let (target, plugin) = (&otter.hosted.at, &world.plugin);
    let kms = condition("ValidAzureKMSConfig", "False", "AzureError", "the vault was purged");
    world.api.set_status(target, json!({"conditions": [kms]})).await?;
    otter.fail(world, Treatment::Denied, &otter.machines, "AuthorizationFailed").await?;
    plugin
        .why_with(target, &otter.credentials)
        .await?
        .has_rules(&["azure/deletion-failed", "azure/kms"])?
        .blames("azure/kms", target)?
        .says("purged")?;
    let scope = "POST https://management.core.usgovcloudapi.net//.default".to_owned();
    ensure!(otter.take_requests().await?.contains(&scope), "the token is for the wrong cloud");

    let reports = async |flags: &str, words: &str| {
        plugin
            .why_with(target, flags)
            .await?
            .blames("azure/customer-resource-missing", target)?
            .says(words)
            .map(drop)
    };
    otter.azure.change(Change::Delete(network("virtualNetworks/vnet/subnets/workers"))).await?;
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *'--tenant {TENANT}') echo '{{\"accessToken\": \"{}.{READER}\"}}';; esac\n",
        PLANTED
    );
    std::fs::set_permissions(
        plugin.file("bin/az", &script)?,
        std::fs::Permissions::from_mode(0o700),
    )?;
    plugin.set("PATH", &plugin.home().join("bin").to_string_lossy());
    reports("--azure-cli", "Its subnet is gone").await?;

    otter.azure.change(Change::Delete(network("networkSecurityGroups/nsg"))).await?;
    plugin.set("AZURE_CLIENT_ID", READER);
    plugin.set("AZURE_FEDERATED_TOKEN_FILE", &plugin.file("token", &format!("{}\n", PLANTED))?);
    reports("", "Its network security group is gone").await?;

    otter.azure.change(Change::Delete(group("otter-network"))).await?;
    plugin.set("AZURE_FEDERATED_TOKEN_FILE", "");
    plugin.set("AZURE_CLIENT_SECRET", PLANTED);
    reports("", "ResourceGroupNotFound").await?;
    // They hold nothing, so they keep no plan from being complete.
    plugin.abandon(target, "--allow=orphan --dry-run=client").await?.exits(0).map(drop)
}

async fn cluster(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::self_managed(world).await?;
    let (api, plugin, hashed) = (&world.api, &world.plugin, format!("{CLUSTER_FINALIZER}/5f1c9a"));
    for machine in &otter.machines {
        api.patch(machine, json!({"metadata": {"finalizers": null}})).await?;
    }
    api.patch(&otter.azure_cluster, json!({"metadata": {"finalizers": [CLUSTER_FINALIZER]}}))
        .await?;
    api.patch(&otter.identity, json!({"metadata": {"finalizers": [hashed]}})).await?;
    api.delete(&otter.identity).await?;
    plugin
        .why(&otter.identity)
        .await?
        .only("azure/identity-held", &otter.azure_cluster)?
        .costs("manual")?;
    plugin.withholds(&otter.identity, "").await?;

    otter
        .fail(world, Treatment::Locked, std::slice::from_ref(&otter.azure_cluster), "ScopeLocked")
        .await?;
    plugin
        .why(&otter.hosted.at)
        .await?
        .only("azure/deletion-failed", &otter.azure_cluster)?
        .says("a lock forbids it")?;
    let run = plugin.frees(&otter.hosted.at, "--allow=orphan").await?;
    run.wrote(&[
        &[format!("azureclusters/otter -finalizer {CLUSTER_FINALIZER}")],
        &[format!("azureclusteridentities/otter -finalizer {hashed}")],
    ])?;
    plugin.left_behind("otter-managed")
}

async fn private_link(world: &World<'_>) -> Result<()> {
    let otter = AzureHosted::self_managed(world).await?;
    let (link, plugin) =
        (AZURE_PRIVATE_LINK.at(&otter.hosted.inside, "private-router"), &world.plugin);
    let (endpoint, zone, finalizer) = (
        network("privateEndpoints/otter"),
        network("privateDnsZones/otter.local"),
        "hypershift.openshift.io/azure-private-link-service",
    );
    otter.azure.change(Change::Create(vec![endpoint.clone(), zone.clone()])).await?;
    let spec = json!({
        "location": "westeurope", "subscriptionID": SUBSCRIPTION, "resourceGroupName": "otter-network",
        "guestVNetID": network("virtualNetworks/vnet"), "guestSubnetID": network("virtualNetworks/vnet/subnets/workers"),
    });
    let status = json!({"privateEndpointID": endpoint, "privateDNSZoneID": zone});
    world
        .api
        .create(
            &link,
            json!({"metadata": {"finalizers": [finalizer]}, "spec": spec, "status": status}),
        )
        .await?;
    world.api.delete(&link).await?;
    world.stays_stuck(&link).await?;

    otter.azure.change(Change::Delete(endpoint)).await?;
    let flags = format!("--stuck-after=0s {}", otter.credentials);
    plugin
        .why_with(&link, &flags)
        .await?
        .only("controller/running", &link)?
        .says("control-plane operator")?;
    plugin.withholds(&link, &otter.credentials).await?;
    otter.azure.change(Change::Delete(zone)).await?;
    plugin.why_with(&link, &flags).await?.only("azure/resources-gone", &link)?.costs("none")?;
    plugin
        .frees(&link, &otter.credentials)
        .await?
        .wrote(&[&[format!("azureprivatelinkservices/private-router -finalizer {finalizer}")]])
        .map(drop)
}
