//! A finalizer's own cloud resources are gone, but it is the last that would have deleted a shared one.

use anyhow::Result;
use serde_json::json;

use crate::fixtures::azure::{AzureHosted, group};
use crate::kinds::SERVICE;
use crate::standins::azure::mock::{Change, Treatment};
use crate::standins::azure::provider;
use crate::standins::moto::{ACCOUNT, Moto, OWN};
use crate::world::World;

scenarios! {
    /// The machines are gone from Azure, and their availability set is not.
    "azure-availability-set": Shared => availability_set,
    /// The last load balancer is gone from AWS, and the controller's backend security group is not.
    "aws-backend-group": Shared => backend_group,
}

async fn availability_set(world: &World<'_>) -> Result<()> {
    let (otter, plugin) = (AzureHosted::self_managed(world).await?, &world.plugin);
    let managed = group("otter-managed");
    let cluster = &otter.hosted.cluster.at.name;
    let set =
        format!("{managed}/providers/Microsoft.Compute/availabilitySets/{cluster}_workers-as");
    otter.azure.change(Change::Create(vec![set.clone()])).await?;
    for machine in &otter.machines {
        let labels = json!({"cluster.x-k8s.io/deployment-name": "workers"});
        world.api.patch(machine, json!({"metadata": {"labels": labels}})).await?;
    }
    otter.fail(world, Treatment::Denied, &otter.machines, "AuthorizationFailed").await?;
    for id in otter.machines.iter().flat_map(|machine| provider::resources(&managed, &machine.name))
    {
        otter.azure.change(Change::Delete(id)).await?;
    }
    let report = plugin.why_with(&otter.hosted.at, &otter.credentials).await?;
    report.only("azure/resources-gone", &otter.machines[1])?.costs("orphan")?;
    plugin.frees(&otter.hosted.at, &format!("--allow=orphan {}", otter.credentials)).await?;
    let left = format!("leftovers .local/state/kubectl-deprovision {}", otter.credentials);
    plugin.run(&left).await?.exits(3)?.says("_workers-as")?.says("No command is given").map(drop)
}

async fn backend_group(world: &World<'_>) -> Result<()> {
    let (moto, plugin) = (Moto::start(world).await?, &world.plugin);
    let tags = "'ResourceType=security-group,Tags=[{Key=elbv2.k8s.aws/resource,Value=backend-sg}]'";
    let create = "ec2 create-security-group --group-name k8s-traffic --description shared";
    moto.aws(&format!("{create} --tag-specifications {tags}"), "GroupId").await?;
    let service = json!({
        "metadata": {"finalizers": ["service.k8s.aws/resources"]},
        "spec": {"type": "LoadBalancer", "loadBalancerClass": "service.k8s.aws/nlb", "ports": [{"port": 80}]},
    });
    let service = world.api.create(&SERVICE.at(world.name, "front"), service).await?.at;
    let address = json!({"hostname": "front-1.elb.us-east-1.amazonaws.com"});
    world.api.set_status(&service, json!({"loadBalancer": {"ingress": [address]}})).await?;
    world.api.delete(&service).await?;

    let flags = format!("{OWN} --aws-account={ACCOUNT}");
    let at_once = format!("{flags} --stuck-after=0s");
    plugin
        .why_with(&service, &at_once)
        .await?
        .only("aws/resources-gone", &service)?
        .costs("orphan")?;
    plugin.frees(&service, &format!("--allow=orphan {flags}")).await?;
    let left = plugin.run(&format!("leftovers .local/state/kubectl-deprovision {flags}")).await?;
    left.exits(3)?.says("Key=elbv2.k8s.aws/resource,Values=backend-sg").map(drop)
}
