//! AWS, whose provider only logs when its credentials fail.

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::condition;
use crate::fixtures::hosted::{Hosted, Platform, member_of};
use crate::kinds::{AWS_CLUSTER, AWS_ENDPOINT, AWS_MACHINE, Ref};
use crate::standins::hypershift;
use crate::world::World;

scenarios! {
    /// Invalid credentials hold a machine and an endpoint service. Unknown is not invalid.
    "aws-invalid-credentials": Shared => invalid_credentials,
    /// The provider reports that it cannot terminate the instance.
    "aws-deletion-fails": Shared => deletion_fails,
}

const FINALIZER: &str = "awsmachine.infrastructure.cluster.x-k8s.io";
const ENDPOINT_FINALIZER: &str = "hypershift.openshift.io/control-plane-operator-finalizer";

/// Its provider runs, and gets nowhere.
async fn hosted(world: &World<'_>) -> Result<(Hosted, Ref)> {
    let roles = [
        "ingressARN",
        "imageRegistryARN",
        "storageARN",
        "networkARN",
        "kubeCloudControllerARN",
        "nodePoolManagementARN",
        "controlPlaneOperatorARN",
    ];
    let roles: Value =
        roles.iter().map(|role| (*role, "arn:aws:iam::111122223333:role/otter")).collect();
    let spec = json!({"type": "AWS", "aws": {"region": "us-east-1", "rolesRef": roles}});
    let hosted = Hosted::new(
        world,
        Platform { spec, cluster_kind: &AWS_CLUSTER, machine_kind: &AWS_MACHINE, machines: 1 },
    )
    .await?;
    let machine = json!({
        "metadata": member_of(&hosted.machines[0], Some(FINALIZER)),
        "spec": {"instanceType": "m6i.large", "providerID": "aws:///us-east-1a/i-0abc"},
    });
    let machine = world.api.create(&AWS_MACHINE.at(&hosted.inside, "worker-0"), machine).await?.at;
    world
        .api
        .create(
            &AWS_CLUSTER.at(&hosted.inside, "otter"),
            json!({"metadata": member_of(&hosted.cluster, None), "spec": {}}),
        )
        .await?;
    hypershift::provider_workload("controller-leader-elect-capa")
        .deploy(world, &hosted.inside, async |_| Ok(()))
        .await?;
    Ok((hosted, machine))
}

async fn invalid_credentials(world: &World<'_>) -> Result<()> {
    let ((hosted, machine), api, plugin) = (hosted(world).await?, &world.api, &world.plugin);
    let endpoint = json!({
        "metadata": {"finalizers": [ENDPOINT_FINALIZER]}, "spec": {"networkLoadBalancerName": "otter"}, "status": {"endpointID": "vpce-0def"},
    });
    api.create(&AWS_ENDPOINT.at(&hosted.inside, "private-router"), endpoint).await?;
    let identity = async |status: &str| {
        let conditions = [
            condition("ValidOIDCConfiguration", "True", "AsExpected", ""),
            condition("ValidAWSIdentityProvider", status, "WebIdentityErr", ""),
        ];
        api.set_status(&hosted.at, json!({"conditions": conditions})).await
    };
    identity("Unknown").await?;
    api.delete(&hosted.at).await?;
    world.stays_stuck(&machine).await?;
    plugin.why(&hosted.at).await?.only("controller/running", &machine)?;
    plugin.withholds(&hosted.at, "").await?;

    identity("False").await?;
    plugin
        .why(&hosted.at)
        .await?
        .only("aws/invalid-credentials", &machine)?
        .says("ValidAWSIdentityProvider=False")?;
    plugin.frees(&hosted.at, "--allow=orphan").await?.wrote(&[
        &[format!("awsmachines/worker-0 -finalizer {FINALIZER}")],
        &[format!("awsendpointservices/private-router -finalizer {ENDPOINT_FINALIZER}")],
    ])?;
    plugin.left_behind("i-0abc")?;
    plugin.left_behind("vpce-0def")
}

async fn deletion_fails(world: &World<'_>) -> Result<()> {
    let ((hosted, machine), plugin) = (hosted(world).await?, &world.plugin);
    world.api.delete(&hosted.pool).await?;
    world.stays_stuck(&machine).await?;
    let fails = async |error: &str| {
        world.api.set_status(&machine, json!({"conditions": [condition("InstanceReady", "False", "DeletingFailed", error)]})).await
    };
    fails("RequestLimitExceeded").await?;
    plugin
        .why(&hosted.pool)
        .await?
        .only("aws/deletion-failed", &machine)?
        .says("throttling")?
        .costs("manual")?;
    plugin.withholds(&hosted.pool, "").await?;
    fails("OperationNotPermitted: the instance has termination protection").await?;
    plugin
        .frees(&hosted.pool, "--allow=orphan")
        .await?
        .wrote(&[&[format!("awsmachines/worker-0 -finalizer {FINALIZER}")]])
        .map(drop)
}
