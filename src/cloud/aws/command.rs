//! The `aws` commands that delete a resource. The plugin prints them, and never runs one.

use super::resource::is_plain;
use super::{Located, Resource, Sort};
use crate::text;

/// A tie to something else, which must be undone before AWS deletes either of the two.
#[derive(Clone, Debug)]
pub enum Tie {
    /// It has the IDs of a security group's rules.
    Inbound(Vec<String>),
    Outbound(Vec<String>),
    /// It has the ID of a subnet's association with a route table.
    RouteTable(String),
    /// It has the ID of the VPC that an internet gateway is attached to.
    Vpc(String),
}

/// Route 53 refuses a batch with no change, so this one also writes the SOA record as it is.
/// The zone's own NS record must stay, and is listed before any delegation.
const EMPTY_THE_ZONE: &str = "[ResourceRecordSets[?Type=='SOA'].{Action: 'UPSERT', ResourceRecordSet: @}, \
    [ResourceRecordSets[?Type!='SOA' && Type!='NS'], ResourceRecordSets[?Type=='NS'] | [1:]][]\
    .{Action: 'DELETE', ResourceRecordSet: @}][]";

impl Located {
    /// `None` for a load balancer that is known only by its DNS name.
    pub fn delete_command(&self, ties: &[Tie], profile: Option<&str>) -> Option<String> {
        let Resource { sort, id } = &self.resource;
        let aws = |words: &str, values: &[&str]| {
            let flags = ["--region", &self.place.region]
                .into_iter()
                .chain(profile.into_iter().flat_map(|it| ["--profile", it]));
            format!("aws {words} {}", text::command_line(values.iter().copied().chain(flags)))
        };
        let change_records = |zone: &str, changes: &str| {
            let list = aws("route53 list-resource-record-sets --hosted-zone-id", &[zone]);
            let change = aws("route53 change-resource-record-sets --hosted-zone-id", &[zone]);
            format!(
                "{change} --change-batch \"$({list} --output json --query \"{{Changes: {changes}}}\")\""
            )
        };
        let revoke = |direction: &str, rules: &[String]| {
            let rules = rules.iter().map(String::as_str);
            let values = Vec::from_iter([id, "--security-group-rule-ids"].into_iter().chain(rules));
            aws(&format!("ec2 revoke-security-group-{direction} --group-id"), &values)
        };
        let untie = ties.iter().map(|tie| match tie {
            Tie::Inbound(rules) => revoke("ingress", rules),
            Tie::Outbound(rules) => revoke("egress", rules),
            Tie::RouteTable(it) => aws("ec2 disassociate-route-table --association-id", &[it]),
            Tie::Vpc(vpc) => {
                aws("ec2 detach-internet-gateway --internet-gateway-id", &[id, "--vpc-id", vpc])
            }
        });
        // Where a deletion takes time, what comes next cannot be deleted until it has ended.
        let steps: &[&str] = match sort {
            Sort::DnsRecord => {
                let (zone, name) = id.split_once('/').filter(|_| is_plain(id))?;
                let is_it = format!("Type=='CNAME' && Name=='{}.'", name.replace('*', r"\052"));
                let changes = format!(
                    "ResourceRecordSets[?{is_it}].{{Action: 'DELETE', ResourceRecordSet: @}}"
                );
                return Some(change_records(zone, &changes));
            }
            Sort::ZoneRecords => return is_plain(id).then(|| change_records(id, EMPTY_THE_ZONE)),
            // A namesake in another cluster has the same tag, so a person must choose among them.
            Sort::Tagged => {
                let (key, value, _) = self.resource.tag()?;
                let list = "resourcegroupstaggingapi get-resources --tag-filters";
                return Some(aws(list, &[&format!("Key={key},Values={value}")]));
            }
            Sort::Instance => &[
                "ec2 terminate-instances --instance-ids",
                "ec2 wait instance-terminated --instance-ids",
            ],
            Sort::LoadBalancer if id.starts_with("arn:") => &[
                "elbv2 delete-load-balancer --load-balancer-arn",
                "elbv2 wait load-balancers-deleted --load-balancer-arns",
            ],
            Sort::LoadBalancer if id.contains('.') => &[],
            Sort::LoadBalancer => &["elb delete-load-balancer --load-balancer-name"],
            Sort::TargetGroup => &["elbv2 delete-target-group --target-group-arn"],
            Sort::Endpoint => &["ec2 delete-vpc-endpoints --vpc-endpoint-ids"],
            Sort::EndpointService => {
                &["ec2 delete-vpc-endpoint-service-configurations --service-ids"]
            }
            Sort::NatGateway => &[
                "ec2 delete-nat-gateway --nat-gateway-id",
                "ec2 wait nat-gateway-deleted --nat-gateway-ids",
            ],
            Sort::Address => &["ec2 release-address --allocation-id"],
            Sort::NetworkInterface => &["ec2 delete-network-interface --network-interface-id"],
            Sort::Volume => &["ec2 delete-volume --volume-id"],
            Sort::SecurityGroup => &["ec2 delete-security-group --group-id"],
            Sort::Subnet => &["ec2 delete-subnet --subnet-id"],
            Sort::RouteTable => &["ec2 delete-route-table --route-table-id"],
            Sort::InternetGateway => &["ec2 delete-internet-gateway --internet-gateway-id"],
            Sort::EgressOnlyGateway => {
                &["ec2 delete-egress-only-internet-gateway --egress-only-internet-gateway-id"]
            }
            Sort::CarrierGateway => &["ec2 delete-carrier-gateway --carrier-gateway-id"],
            Sort::Vpc => &["ec2 delete-vpc --vpc-id"],
            Sort::HostedZone => &["route53 delete-hosted-zone --id"],
            Sort::GroupRules | Sort::VpnGateway | Sort::NetworkAcl => &[],
        };
        let all = Vec::from_iter(untie.chain(steps.iter().map(|words| aws(words, &[id]))));
        (!all.is_empty()).then(|| all.join(" && "))
    }
}
