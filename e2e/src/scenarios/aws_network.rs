//! What the Cluster API AWS provider builds, orphaned and then deleted with the printed commands.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::kinds::AWS_CLUSTER;
use crate::standins::moto::{ACCOUNT, Moto};
use crate::world::World;

scenarios! {
    /// The printed commands delete a cluster's whole network, and nothing of a namesake's.
    "aws-network-own": Shared => own_vpc,
    /// In a VPC that it was given, only what the cluster made gets a command.
    "aws-network-lent": Shared => lent_vpc,
    /// An object that has not recorded its VPC's tags does not make that VPC pass for gone.
    "aws-network-unrecorded": Shared => unrecorded_tags,
}

const HOLD: &str = "awscluster.infrastructure.cluster.x-k8s.io";
const TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster";

/// It makes things as the provider does for one Cluster, each with that Cluster's tag.
struct Provider<'a> {
    moto: &'a Moto<'a>,
    cluster: &'a str,
}

impl Provider<'_> {
    fn tag(&self) -> String {
        format!("Key={TAG}/{},Value=owned", self.cluster)
    }

    fn tags(&self) -> Value {
        json!({format!("{TAG}/{}", self.cluster): "owned"})
    }

    async fn make(&self, sort: &str, command: &str, query: &str) -> Result<String> {
        let tags = format!("--tag-specifications 'ResourceType={sort},Tags=[{{{}}}]'", self.tag());
        self.moto.aws(&format!("ec2 {command} {tags}"), query).await
    }

    async fn create(&self, sort: &str, flags: &str, query: &str) -> Result<String> {
        self.make(sort, &format!("create-{sort} {flags}"), query).await
    }

    async fn vpc(&self) -> Result<String> {
        self.create("vpc", "--cidr-block 10.0.0.0/16", "Vpc.VpcId").await
    }

    async fn address(&self) -> Result<(String, String)> {
        let both = self.make("elastic-ip", "allocate-address", "[AllocationId,PublicIp]").await?;
        let (id, address) = both.split_once('\t').unwrap_or_default();
        Ok((id.to_owned(), address.to_owned()))
    }

    async fn group(&self, vpc: &str, role: &str) -> Result<String> {
        let flags =
            format!("--vpc-id {vpc} --group-name {}-{role} --description {role}", self.cluster);
        self.create("security-group", &flags, "GroupId").await
    }

    async fn allow(&self, group: &str, source: &str) -> Result<()> {
        let rule =
            format!("IpProtocol=tcp,FromPort=22,ToPort=22,UserIdGroupPairs=[{{GroupId={source}}}]");
        let allow = format!(
            "ec2 authorize-security-group-ingress --group-id {group} --ip-permissions '{rule}'"
        );
        self.moto.aws(&allow, "@").await.map(drop)
    }

    async fn instance(&self, subnet: &str, group: &str) -> Result<String> {
        let run = format!(
            "run-instances --image-id ami-12345678 --subnet-id {subnet} --security-group-ids {group}"
        );
        self.make("instance", &run, "Instances[0].InstanceId").await
    }

    /// Gives the subnet's entry in the spec, which has no tags. `target` is where its default route leads.
    async fn subnet(&self, vpc: &str, number: usize, target: &str) -> Result<Value> {
        let flags = format!("--vpc-id {vpc} --cidr-block 10.0.{number}.0/24");
        let subnet = self.create("subnet", &flags, "Subnet.SubnetId").await?;
        let table = self
            .create("route-table", &format!("--vpc-id {vpc}"), "RouteTable.RouteTableId")
            .await?;
        for command in [
            format!("associate-route-table --subnet-id {subnet}"),
            format!("create-route --destination-cidr-block 0.0.0.0/0 {target}"),
        ] {
            self.moto.aws(&format!("ec2 {command} --route-table-id {table}"), "@").await?;
        }
        Ok(
            json!({"id": format!("{}-subnet-{number}", self.cluster), "resourceID": subnet, "routeTableId": table}),
        )
    }

    /// Gives an AWSCluster that has a VPC, with a public and a private subnet in each zone.
    async fn network(&self, zones: usize) -> Result<Value> {
        let vpc = self.vpc().await?;
        let gateway =
            self.create("internet-gateway", "", "InternetGateway.InternetGatewayId").await?;
        let attach =
            format!("ec2 attach-internet-gateway --internet-gateway-id {gateway} --vpc-id {vpc}");
        self.moto.aws(&attach, "@").await?;
        let (mut subnets, mut addresses) = (Vec::new(), Vec::new());
        for zone in 0..zones {
            let mut public =
                self.subnet(&vpc, 2 * zone, &format!("--gateway-id {gateway}")).await?;
            let (allocation, address) = self.address().await?;
            let create = format!(
                "create-nat-gateway --subnet-id {} --allocation-id {allocation}",
                public["resourceID"]
            );
            let nat = self.make("natgateway", &create, "NatGateway.NatGatewayId").await?;
            let private =
                self.subnet(&vpc, 2 * zone + 1, &format!("--nat-gateway-id {nat}")).await?;
            public["natGatewayId"] = nat.into();
            subnets.extend([public, private]);
            addresses.push(address);
        }
        let vpc = json!({"id": vpc, "internetGatewayId": gateway, "tags": self.tags()});
        Ok(json!({
            "spec": {"region": "us-east-1", "network": {"vpc": vpc, "subnets": subnets}},
            "status": {"ready": true, "networkStatus": {"natGatewaysIPs": addresses}},
        }))
    }

    /// Adds the security groups, the bastion and both load balancers, which it makes in any VPC.
    async fn furnish(&self, cluster: &mut Value) -> Result<()> {
        let (vpc, subnet) = place(cluster);
        let (control_plane, node) =
            (self.group(vpc, "controlplane").await?, self.group(vpc, "node").await?);
        for (group, source) in [(&control_plane, &node), (&node, &control_plane), (&node, &node)] {
            self.allow(group, source).await?;
        }
        let bastion = self.instance(subnet, &node).await?;
        let (name, tags) =
            (format!("{}-apiserver", self.cluster), format!("--tags {}", self.tag()));
        let inside = format!("--subnets {subnet} --security-groups {control_plane} {tags}");
        let listener = "Protocol=TCP,LoadBalancerPort=6443,InstancePort=6443";
        let classic = format!(
            "elb create-load-balancer --load-balancer-name {name} --listeners {listener} {inside}"
        );
        let dns_name = self.moto.aws(&classic, "DNSName").await?;
        let second = format!("elbv2 create-load-balancer --name {name}-2 --type network {inside}");
        let arn = self.moto.aws(&second, "LoadBalancers[0].LoadBalancerArn").await?;
        let port = "--protocol TCP --port 6443";
        let targets =
            format!("elbv2 create-target-group --name {name} {port} --vpc-id {vpc} {tags}");
        let targets = self.moto.aws(&targets, "TargetGroups[0].TargetGroupArn").await?;
        let forward = format!("--default-actions Type=forward,TargetGroupArn={targets}");
        self.moto
            .aws(&format!("elbv2 create-listener --load-balancer-arn {arn} {port} {forward}"), "@")
            .await?;

        let group = |id| json!({"id": id, "name": id, "tags": self.tags()});
        cluster["status"]["bastion"] = json!({"id": bastion, "tags": self.tags()});
        let status = &mut cluster["status"]["networkStatus"];
        status["securityGroups"] =
            json!({"controlplane": group(&control_plane), "node": group(&node)});
        status["apiServerElb"] = json!({"name": name, "dnsName": dns_name, "tags": self.tags()});
        status["secondaryAPIServerELB"] = json!({"arn": arn, "tags": self.tags()});
        Ok(())
    }
}

/// Gives the cluster's VPC and its first subnet.
fn place(cluster: &Value) -> (&str, &str) {
    let text = |at| cluster.pointer(at).and_then(Value::as_str).unwrap_or_default();
    (text("/spec/network/vpc/id"), text("/spec/network/subnets/0/resourceID"))
}

/// Gives the ID of all that the account has, as the `aws` command lists it.
async fn inventory(moto: &Moto<'_>) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for (command, query) in [
        ("ec2 describe-vpcs", "Vpcs[].VpcId"),
        ("ec2 describe-subnets", "Subnets[].SubnetId"),
        (
            "ec2 describe-route-tables",
            "RouteTables[].[RouteTableId, Associations[].RouteTableAssociationId][]",
        ),
        (
            "ec2 describe-internet-gateways",
            "InternetGateways[].[InternetGatewayId, Attachments[].VpcId][]",
        ),
        (
            "ec2 describe-egress-only-internet-gateways",
            "EgressOnlyInternetGateways[].EgressOnlyInternetGatewayId",
        ),
        ("ec2 describe-nat-gateways", "NatGateways[?State!=`deleted`].NatGatewayId"),
        ("ec2 describe-addresses", "Addresses[].AllocationId"),
        ("ec2 describe-vpc-endpoints", "VpcEndpoints[?State!=`deleted`].VpcEndpointId"),
        (
            "ec2 describe-security-groups",
            "SecurityGroups[].[GroupId, IpPermissions[].UserIdGroupPairs[].GroupId][]",
        ),
        (
            "ec2 describe-instances",
            "Reservations[].Instances[?State.Name!=`terminated`].InstanceId",
        ),
        ("elb describe-load-balancers", "LoadBalancerDescriptions[].LoadBalancerName"),
        ("elbv2 describe-load-balancers", "LoadBalancers[].LoadBalancerArn"),
        ("elbv2 describe-target-groups", "TargetGroups[].TargetGroupArn"),
    ] {
        all.extend(moto.aws(command, query).await?.split_whitespace().map(str::to_owned));
    }
    all.sort();
    Ok(all)
}

async fn orphan(world: &World<'_>, mut cluster: Value) -> Result<()> {
    cluster["metadata"] =
        json!({"finalizers": [HOLD], "labels": {"cluster.x-k8s.io/cluster-name": "heron"}});
    let at = world.api.create(&AWS_CLUSTER.at(world.name, "heron"), cluster).await?.at;
    world.api.delete(&at).await?;
    world.stays_stuck(&at).await?;
    world.plugin.abandon(&at, &format!("--finalizer={HOLD}")).await?.exits(0).map(drop)
}

/// Orphans the cluster and pastes the commands, after which the account must have just what it had `before`.
async fn orphan_and_clean_up(
    world: &World<'_>,
    moto: &Moto<'_>,
    cluster: Value,
    before: &[String],
) -> Result<()> {
    orphan(world, cluster).await?;
    for line in moto.commands(&format!("--aws-account={ACCOUNT}")).await? {
        // AWS refuses to delete a group that another's rule refers to. moto does not.
        if let Some(rest) = line.strip_prefix("aws ec2 delete-security-group --group-id ") {
            let id = rest.split(' ').next().unwrap_or_default();
            let list = format!(
                "ec2 describe-security-groups --filters Name=ip-permission.group-id,Values={id}"
            );
            let referrers = moto.aws(&list, "SecurityGroups[].GroupId").await?;
            ensure!(referrers.split_whitespace().all(|it| it == id), "{referrers} refer to {id}");
        }
        moto.paste(&line).await?;
    }
    let after = inventory(moto).await?;
    ensure!(after == before, "the account had {before:?}, and now has {after:?}");
    Ok(())
}

async fn own_vpc(world: &World<'_>) -> Result<()> {
    let moto = &Moto::start(world).await?;
    let heron = Provider { moto, cluster: "heron" };
    // A Cluster of the same name in another namespace has the same tag.
    let namesake = heron.network(1).await?;
    heron.group(place(&namesake).0, "node").await?;
    let before = inventory(moto).await?;

    let mut cluster = heron.network(2).await?;
    heron.furnish(&mut cluster).await?;
    // The object names neither of these.
    let vpc = format!("--vpc-id {}", place(&cluster).0);
    let service = "--vpc-endpoint-type Gateway --service-name com.amazonaws.us-east-1.s3";
    heron.create("vpc-endpoint", &format!("{vpc} {service}"), "@").await?;
    heron.create("egress-only-internet-gateway", &vpc, "@").await?;
    orphan_and_clean_up(world, moto, cluster, &before).await?;
    moto.leftovers(&format!("--aws-account={ACCOUNT}")).await?.exits(0).map(drop)
}

async fn lent_vpc(world: &World<'_>) -> Result<()> {
    let moto = &Moto::start(world).await?;
    let [heron, lender] = ["heron", "management"].map(|cluster| Provider { moto, cluster });
    // The provider copies the lender's network into the object, and an overriding group with its tags.
    let mut cluster = lender.network(1).await?;
    lender.furnish(&mut cluster).await?;
    let lent_group = cluster["status"]["networkStatus"]["securityGroups"]["node"].clone();
    // These have the cluster's tag, but may be a namesake's, or are part of the lender's network.
    let (vpc, subnet) = place(&cluster);
    let namesakes = [heron.group(vpc, "elsewhere").await?, heron.address().await?.0];
    moto.aws(&format!("ec2 create-tags --resources {subnet} --tags {}", heron.tag()), "@").await?;
    let before = inventory(moto).await?;

    heron.furnish(&mut cluster).await?;
    cluster["status"]["networkStatus"]["securityGroups"]["lb"] = lent_group;
    orphan_and_clean_up(world, moto, cluster, &before).await?;
    let left = moto.leftovers(&format!("--aws-account={ACCOUNT}")).await?.exits(3)?;
    ensure!(!left.stdout.contains("aws ec2"), "a command is left in:\n{left}");
    left.says("2 still exist")?.says(&namesakes[0])?.says(&namesakes[1]).map(drop)
}

async fn unrecorded_tags(world: &World<'_>) -> Result<()> {
    let moto = &Moto::start(world).await?;
    let mut cluster = Provider { moto, cluster: "heron" }.network(1).await?;
    let vpc = place(&cluster).0.to_owned();
    cluster["spec"]["network"]["vpc"] = json!({"id": vpc});
    orphan(world, cluster).await?;
    let left = moto.leftovers(&format!("--aws-account={ACCOUNT}")).await?.exits(3)?;
    ensure!(!left.stdout.contains("delete-vpc"), "a VPC that is not proved has a command:\n{left}");
    left.says(&vpc).map(drop)
}
