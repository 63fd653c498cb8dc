//! AWS, whose provider only logs when its credentials fail.

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::condition;
use crate::fixtures::hosted::{Hosted, Platform, member_of};
use crate::kinds::{AWS_CLUSTER, AWS_ENDPOINT, AWS_MACHINE, DNS_ZONE, Ref};
use crate::standins::hypershift;
use crate::standins::moto::{ACCOUNT, Moto, OWN};
use crate::world::World;

scenarios! {
    /// Invalid credentials hold a machine and an endpoint service. Unknown is not invalid.
    "aws-invalid-credentials": Shared => invalid_credentials,
    /// The provider reports that it cannot terminate the instance.
    "aws-deletion-fails": Shared => deletion_fails,
    /// The wrong account says "not found" of a running instance, and nothing is written. The right one frees it once it has gone.
    "aws-instance-gone": Shared => instance_gone,
    /// A stranger's instance holds a VPC. What is abandoned is then deleted with the printed commands.
    "aws-vpc-held": Shared => vpc_held,
    /// A private link's endpoint and DNS records, left behind and then found gone.
    "aws-private-link": Shared => private_link,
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

async fn instance_gone(world: &World<'_>) -> Result<()> {
    let (moto, plugin) = (Moto::start(world).await?, &world.plugin);
    let (hosted, machine) = hosted(world).await?;
    let instance = moto.instance("").await?;
    world
        .api
        .patch(&machine, json!({"spec": {"providerID": format!("aws:///us-east-1a/{instance}")}}))
        .await?;
    world.api.delete(&hosted.pool).await?;
    world.stays_stuck(&machine).await?;
    let why = async |flags: &str| {
        plugin.why_with(&hosted.pool, &format!("--stuck-after=0s {flags}")).await
    };

    // Not even vouching for that account outweighs the one that the HostedCluster names.
    for flags in ["--aws", "--aws --aws-account=123456789012"] {
        why(flags)
            .await?
            .has_gap(&format!("this is in {ACCOUNT}"))?
            .only("controller/running", &machine)?;
        plugin.withholds(&hosted.pool, flags).await?;
    }
    why(OWN)
        .await?
        .only("controller/running", &machine)?
        .says(&format!("{instance} still exists"))?;
    plugin.withholds(&hosted.pool, OWN).await?;

    moto.aws(&format!("ec2 terminate-instances --instance-ids {instance}"), "@").await?;
    plugin.withholds(&hosted.pool, "").await?;
    why(OWN).await?.only("aws/resources-gone", &machine)?.says("terminated")?.costs("none")?;
    plugin
        .frees(&hosted.pool, OWN)
        .await?
        .wrote(&[&[format!("awsmachines/worker-0 -finalizer {FINALIZER}")]])
        .map(drop)
}

async fn vpc_held(world: &World<'_>) -> Result<()> {
    const HOLD: &str = "awscluster.infrastructure.cluster.x-k8s.io";
    const OWNED: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/marten";
    let (moto, plugin) = (Moto::start(world).await?, &world.plugin);
    let vpc = moto.aws("ec2 create-vpc --cidr-block 10.0.0.0/16", "Vpc.VpcId").await?;
    let subnet = moto
        .aws(
            &format!("ec2 create-subnet --vpc-id {vpc} --cidr-block 10.0.1.0/24"),
            "Subnet.SubnetId",
        )
        .await?;
    let stranger = moto.instance(&format!("--subnet-id {subnet}")).await?;
    let tagged = format!(
        "--subnet-id {subnet} --tag-specifications 'ResourceType=instance,Tags=[{{Key={OWNED},Value=owned}}]'"
    );
    let own = moto.instance(&tagged).await?;
    let error = format!(
        "failed to delete vpc: DependencyViolation: The vpc '{vpc}' has dependencies and cannot be deleted."
    );
    let cluster = json!({
        "metadata": {"finalizers": [HOLD], "labels": {"cluster.x-k8s.io/cluster-name": "marten"}},
        "spec": {"region": "us-east-1", "network": {
            "vpc": {"id": vpc, "tags": {OWNED: "owned"}},
            "subnets": [{"id": subnet, "tags": {OWNED: "owned"}}, {"id": "subnet-0123", "tags": {OWNED: "shared"}}],
        }},
    });
    let cluster = world.api.create(&AWS_CLUSTER.at(world.name, "marten"), cluster).await?.at;
    world.api.delete(&cluster).await?;
    world.api.set_status(&cluster, json!({"ready": false, "conditions": [condition("VpcReady", "False", "DeletingFailed", &error)]})).await?;
    world.stays_stuck(&cluster).await?;

    plugin.on("why", &cluster, "").await?.says("--aws # name what is in the VPC")?;
    plugin.why_with(&cluster, "--aws").await?.has_gap("nothing shows that to be its account")?;
    let report = plugin.why_with(&cluster, OWN).await?;
    let cause = &report.causes[0];
    cause.says(&format!(
        "AWS will not delete VPC {vpc}: it is held by instance {stranger} and 1 other"
    ))?;
    cause.says("no tag ties it to a cluster")?.says("it belongs to this cluster")?;

    plugin.abandon(&cluster, &format!("--finalizer={HOLD}")).await?.exits(0)?;
    moto.aws(&format!("ec2 terminate-instances --instance-ids {stranger} {own}"), "@").await?;
    plugin.run("leftovers .local/state/kubectl-deprovision --aws").await?.exits(4)?;
    // With the VPC goes the only sign of the account.
    moto.clean_up(2, &format!("--aws-account={ACCOUNT}")).await
}

async fn private_link(world: &World<'_>) -> Result<()> {
    let (moto, api, plugin) = (Moto::start(world).await?, &world.api, &world.plugin);
    let (hosted, _) = hosted(world).await?;
    let vpc = moto.aws("ec2 create-vpc --cidr-block 10.0.0.0/16", "Vpc.VpcId").await?;
    let subnet = format!("ec2 create-subnet --vpc-id {vpc} --cidr-block 10.0.1.0/24");
    let subnet = moto.aws(&subnet, "Subnet.SubnetId").await?;
    let endpoint = format!(
        "ec2 create-vpc-endpoint --vpc-id {vpc} --subnet-ids {subnet} --vpc-endpoint-type Interface --service-name com.amazonaws.us-east-1.s3"
    );
    let endpoint = moto.aws(&endpoint, "VpcEndpoint.VpcEndpointId").await?;
    let zone = moto
        .aws(
            "route53 create-hosted-zone --name otter.example.com --caller-reference 1",
            "HostedZone.Id",
        )
        .await?;
    let (zone, names) = (
        zone.trim_start_matches("/hostedzone/"),
        ["api.otter.example.com", "*.apps.otter.example.com"],
    );
    let changes = names.map(|name| json!({"Action": "CREATE", "ResourceRecordSet": {
        "Name": name.replace('*', r"\052"), "Type": "CNAME", "TTL": 60, "ResourceRecords": [{"Value": "example.com"}],
    }}));
    moto.aws(
        &format!(
            "route53 change-resource-record-sets --hosted-zone-id {zone} --change-batch '{}'",
            json!({"Changes": changes})
        ),
        "@",
    )
    .await?;
    let deleted = async |at: Ref, body: Value| {
        api.create(&at, body).await?;
        api.delete(&at).await?;
        world.stays_stuck(&at).await.map(|()| at)
    };
    let link = json!({
        "metadata": {"finalizers": [ENDPOINT_FINALIZER]}, "spec": {"networkLoadBalancerName": "otter"},
        "status": {"endpointID": endpoint, "dnsZoneID": zone, "dnsNames": names},
    });
    let first = deleted(AWS_ENDPOINT.at(&hosted.inside, "first"), link.clone()).await?;
    plugin.withholds(&first, OWN).await?;
    plugin.abandon(&first, &format!("--finalizer={ENDPOINT_FINALIZER}")).await?.exits(0)?;
    moto.clean_up(3, "").await?;
    let second = deleted(AWS_ENDPOINT.at(&hosted.inside, "second"), link).await?;
    plugin
        .why_with(&second, "--stuck-after=0s --aws-profile=own")
        .await?
        .only("aws/resources-gone", &second)?
        .says("not in its zone")?;

    // No object names this zone's account.
    let body = json!({
        "metadata": {"finalizers": ["hive.openshift.io/dnszone"]},
        "spec": {"zone": "otter.example.com"}, "status": {"aws": {"zoneID": format!("/hostedzone/{zone}")}},
    });
    let (held, vouched) = (
        deleted(DNS_ZONE.at(world.name, "otter"), body).await?,
        format!("{OWN} --aws-account={ACCOUNT}"),
    );
    plugin.abandon(&held, &format!("{vouched} --timeout=1s")).await?.exits(3)?.wrote_nothing()?;
    moto.aws(&format!("route53 delete-hosted-zone --id {zone}"), "@").await?;
    plugin.abandon(&held, &format!("{OWN} --timeout=1s")).await?.exits(3)?.wrote_nothing()?;
    plugin
        .frees(&held, &vouched)
        .await?
        .wrote(&[&["dnszones/otter -finalizer hive.openshift.io/dnszone"]])
        .map(drop)
}
