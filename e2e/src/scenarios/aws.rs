//! AWS, whose provider only logs when its credentials fail.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::api::{condition, eventually};
use crate::fixtures::hosted::{Hosted, Platform, member_of};
use crate::kinds::{AWS_CLUSTER, AWS_ENDPOINT, AWS_MACHINE, DNS_ZONE, EVENT, MACHINE, Ref};
use crate::standins::aws::{self, Ec2, FINALIZER, Instance};
use crate::standins::hypershift;
use crate::standins::moto::{ACCOUNT, Moto, OWN};
use crate::world::World;

scenarios! {
    /// Invalid credentials hold a machine and an endpoint service. Unknown is not invalid.
    "aws-invalid-credentials": Shared => invalid_credentials,
    /// The provider terminates one instance. For the other it is throttled, and then refused.
    "aws-deletion-fails": Shared => deletion_fails,
    /// The wrong account says "not found" of a running instance, and nothing is written. The right one frees it once it has gone.
    "aws-instance-gone": Shared => instance_gone,
    /// A stranger's instance holds a VPC. What is abandoned is then deleted with the printed commands.
    "aws-vpc-held": Shared => vpc_held,
    /// A hosted zone with records and a delegation, and one with none, are deleted with the printed commands.
    "aws-zone-left": Shared => zone_left,
    /// A private link's endpoint and DNS records, left behind and then found gone.
    "aws-private-link": Shared => private_link,
}

const ENDPOINT_FINALIZER: &str = "hypershift.openshift.io/control-plane-operator-finalizer";

/// It has an AWSMachine for each instance. At first, EC2 refuses its provider's credentials.
async fn hosted<const N: usize>(
    world: &World<'_>,
    instances: [&str; N],
) -> Result<(Hosted, [Ref; N], Ec2)> {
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
        Platform { spec, cluster_kind: &AWS_CLUSTER, machine_kind: &AWS_MACHINE, machines: N },
    )
    .await?;
    let ec2 = Ec2::start(world).await?;
    let machines = std::array::from_fn(|index| {
        AWS_MACHINE.at(&hosted.inside, &hosted.machines[index].at.name)
    });
    for ((at, owner), id) in machines.iter().zip(&hosted.machines).zip(instances) {
        let spec =
            json!({"instanceType": "m6i.large", "providerID": format!("aws:///us-east-1a/{id}")});
        world
            .api
            .create(at, json!({"metadata": member_of(owner, Some(FINALIZER)), "spec": spec}))
            .await?;
        ec2.set(id, Instance::Unreachable);
    }
    world
        .api
        .create(
            &AWS_CLUSTER.at(&hosted.inside, "otter"),
            json!({"metadata": member_of(&hosted.cluster, None), "spec": {}}),
        )
        .await?;
    let (inside, cloud) = (hosted.inside.clone(), ec2.clone());
    hypershift::provider_workload(aws::LEASE)
        .deploy(world, &hosted.inside, async move |api| aws::reconcile(api, &inside, &cloud).await)
        .await?;
    Ok((hosted, machines, ec2))
}

async fn invalid_credentials(world: &World<'_>) -> Result<()> {
    let (hosted, [machine], _) = hosted(world, ["i-0abc"]).await?;
    let (api, plugin) = (&world.api, &world.plugin);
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
    let (hosted, [kept, freed], ec2) = hosted(world, ["i-0abc", "i-0def"]).await?;
    let (api, plugin) = (&world.api, &world.plugin);
    // Events are stamped in whole seconds, and of two errors in one second the passing one counts.
    let until_the_latest_error_is = async |code: &str| {
        eventually(&format!("the provider reports {code}"), async || {
            let mut events = api.list(&EVENT, &hosted.inside).await?;
            events.retain(|it| it.text("/involvedObject/name") == kept.name);
            let latest = |has_code: bool| {
                let alike =
                    events.iter().filter(|it| it.text("/message").contains(code) == has_code);
                alike.map(|it| it.text("/lastTimestamp")).max()
            };
            Ok(latest(true) > latest(false))
        })
        .await
    };
    ec2.set("i-0abc", Instance::Throttled);
    ec2.set("i-0def", Instance::Running);
    api.delete(&hosted.pool).await?;
    api.until_gone(&MACHINE.at(&hosted.inside, &freed.name)).await?;
    ensure!(ec2.get("i-0def") == Some(Instance::Terminated), "{freed} went before its instance");
    until_the_latest_error_is("RequestLimitExceeded").await?;
    world.stays_stuck(&kept).await?;
    plugin
        .why(&hosted.pool)
        .await?
        .only("aws/deletion-failed", &kept)?
        .says("throttling")?
        .costs("manual")?;
    plugin.withholds(&hosted.pool, "").await?;

    ec2.set("i-0abc", Instance::Protected);
    until_the_latest_error_is("OperationNotPermitted").await?;
    plugin
        .frees(&hosted.pool, "--allow=orphan")
        .await?
        .wrote(&[&[format!("awsmachines/worker-0 -finalizer {FINALIZER}")]])?;
    plugin.left_behind("i-0abc")
}

async fn instance_gone(world: &World<'_>) -> Result<()> {
    let (moto, plugin) = (Moto::start(world).await?, &world.plugin);
    let instance = moto.instance("").await?;
    let (hosted, [machine], _) = hosted(world, [&instance]).await?;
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
    let tag = |sort| {
        format!("--tag-specifications 'ResourceType={sort},Tags=[{{Key={OWNED},Value=owned}}]'")
    };
    let vpc = format!("ec2 create-vpc --cidr-block 10.0.0.0/16 {}", tag("vpc"));
    let vpc = moto.aws(&vpc, "Vpc.VpcId").await?;
    let subnet = moto
        .aws(
            &format!("ec2 create-subnet --vpc-id {vpc} --cidr-block 10.0.1.0/24 {}", tag("subnet")),
            "Subnet.SubnetId",
        )
        .await?;
    let stranger = moto.instance(&format!("--subnet-id {subnet}")).await?;
    let own = moto.instance(&format!("--subnet-id {subnet} {}", tag("instance"))).await?;
    let error = format!(
        "failed to delete vpc: DependencyViolation: The vpc '{vpc}' has dependencies and cannot be deleted."
    );
    let cluster = json!({
        "metadata": {"finalizers": [HOLD], "labels": {"cluster.x-k8s.io/cluster-name": "marten"}},
        "spec": {"region": "us-east-1", "network": {
            "vpc": {"id": vpc, "tags": {OWNED: "owned"}},
            "subnets": [{"id": subnet}],
        }},
    });
    let cluster = world.api.create(&AWS_CLUSTER.at(world.name, "marten"), cluster).await?.at;
    world.api.delete(&cluster).await?;
    world.api.set_status(&cluster, json!({"ready": false, "conditions": [condition("VpcReady", "False", "DeletingFailed", &error)]})).await?;
    world.stays_stuck(&cluster).await?;

    plugin
        .on("why", &cluster, "")
        .await?
        .says("To name what is in the VPC: kubectl deprovision why")?;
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
    let (hosted, [], _) = hosted(world, []).await?;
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

async fn zone_left(world: &World<'_>) -> Result<()> {
    const HOLD: &str = "hive.openshift.io/dnszone";
    let (moto, plugin) = (Moto::start(world).await?, &world.plugin);
    let records = [
        ("A", "api", "192.0.2.1"),
        ("CNAME", r"\052.apps", "example.com"),
        ("NS", "a", "ns.example.com"),
    ];
    for (name, records) in [("full", &records[..]), ("empty", &[])] {
        let create = format!(
            "route53 create-hosted-zone --name {name}.example.com --caller-reference {name}"
        );
        let zone = moto.aws(&create, "HostedZone.Id").await?;
        for (sort, host, value) in records {
            let batch = json!({"Changes": [{"Action": "CREATE", "ResourceRecordSet": {
                "Name": format!("{host}.{name}.example.com"), "Type": sort, "TTL": 60, "ResourceRecords": [{"Value": value}],
            }}]});
            let change = "route53 change-resource-record-sets --hosted-zone-id";
            moto.aws(&format!("{change} {zone} --change-batch '{batch}'"), "@").await?;
        }
        let body = json!({
            "metadata": {"finalizers": [HOLD]}, "spec": {"zone": format!("{name}.example.com")}, "status": {"aws": {"zoneID": zone}},
        });
        let held = world.api.create(&DNS_ZONE.at(world.name, name), body).await?.at;
        world.api.delete(&held).await?;
        world.stays_stuck(&held).await?;
        plugin.abandon(&held, &format!("--finalizer={HOLD}")).await?.exits(0)?;
    }
    let vouched = format!("--aws-account={ACCOUNT}");
    let asked = moto.commands(&vouched).await?;
    ensure!(asked.len() == 3, "only one zone needs emptying: {asked:#?}");

    // Until AWS is asked, nothing says which zone is empty, so the command must work for both.
    let unasked = plugin.run("leftovers .local/state/kubectl-deprovision").await?.exits(0)?;
    for line in unasked.stdout.lines().map(str::trim).filter(|it| it.starts_with("aws ")) {
        // Route 53 refuses to delete a zone that has a delegation, or to delete its own NS record. moto does neither.
        if let Some(rest) = line.strip_prefix("aws route53 delete-hosted-zone --id ") {
            let list = format!("route53 list-resource-record-sets --hosted-zone-id {rest}");
            let left = moto.aws(&list, "sort(ResourceRecordSets[].Type)").await?;
            ensure!(left == "NS\tSOA", "the zone has {left}");
        }
        moto.paste(&format!("export AWS_PROFILE=own; {line}")).await?;
    }
    moto.leftovers(&vouched).await?.exits(0).map(drop)
}
