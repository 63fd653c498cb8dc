//! What a VPC contains, or has attached to it.

use super::api::{Api, Failure};
use super::ec2::{self, Item};
use super::{Resource, Sort};

/// A type, the action that lists it, the filter for a VPC, and the field with its ID.
type Listing = (Sort, &'static str, Option<&'static str>, fn(&Item) -> &String);

const IN: Option<&str> = Some("vpc-id");
const ATTACHED: Option<&str> = Some("attachment.vpc-id");

const LISTINGS: [Listing; 12] = [
    (Sort::Instance, "DescribeInstances", IN, |it| &it.instance_id),
    (Sort::NatGateway, "DescribeNatGateways", IN, |it| &it.nat_gateway_id),
    (Sort::SecurityGroup, "DescribeSecurityGroups", IN, |it| &it.group_id),
    (Sort::Endpoint, "DescribeVpcEndpoints", IN, |it| &it.vpc_endpoint_id),
    (Sort::Subnet, "DescribeSubnets", IN, |it| &it.subnet_id),
    (Sort::RouteTable, "DescribeRouteTables", IN, |it| &it.route_table_id),
    (Sort::InternetGateway, "DescribeInternetGateways", ATTACHED, |it| &it.gateway_id),
    (Sort::EgressOnlyGateway, "DescribeEgressOnlyInternetGateways", None, |it| &it.gateway_id),
    (Sort::CarrierGateway, "DescribeCarrierGateways", IN, |it| &it.gateway_id),
    (Sort::VpnGateway, "DescribeVpnGateways", ATTACHED, |it| &it.gateway_id),
    (Sort::NetworkAcl, "DescribeNetworkAcls", IN, |it| &it.network_acl_id),
    (Sort::Vpc, "DescribeVpcs", IN, |it| &it.vpc_id),
];

/// Gives those of the wanted types. The VPC itself is among them.
pub async fn contents(
    api: &Api,
    region: &str,
    vpc: &str,
    is_wanted: impl Fn(Sort) -> bool,
) -> Result<Vec<(Resource, Item)>, Failure> {
    let mut all = Vec::new();
    for (sort, action, filter, id) in LISTINGS.into_iter().filter(|it| is_wanted(it.0)) {
        let filter = filter.map(|name| [("Filter.1.Name", name), ("Filter.1.Value.1", vpc)]);
        // The instances of a large VPC do not fit in one reply.
        let page = (sort == Sort::Instance).then_some(("MaxResults", "200"));
        let parameters = Vec::from_iter(filter.into_iter().flatten().chain(page));
        let items = match ec2::describe(api, region, action, &parameters).await {
            Err(failure) if sort == Sort::CarrierGateway && is_not_offered(&failure) => Vec::new(),
            answer => answer?,
        };
        let items = items.into_iter().filter(|it| is_in(it, vpc) && !it.has_ended());
        all.extend(items.map(|it| (Resource { sort, id: id(&it).clone() }, it)));
    }
    Ok(all)
}

/// EC2 answers so in a region that lacks a feature.
fn is_not_offered(failure: &Failure) -> bool {
    failure.says(&["UnsupportedOperation", "InvalidAction"]).is_some()
}

fn is_in(item: &Item, vpc: &str) -> bool {
    let mut attachments = item.attachment_set.item.iter();
    item.vpc_id == vpc || attachments.any(|it| it.vpc_id == vpc && it.state != "detached")
}

/// A VPC is made with a security group, a network ACL and a route table, which go only when it does.
pub fn is_built_in(item: &Item) -> bool {
    item.group_name == "default"
        || item.default
        || item.association_set.item.iter().any(|it| it.main)
}
