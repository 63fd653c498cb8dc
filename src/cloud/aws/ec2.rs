//! EC2's `Describe` calls, whose replies are much alike.

use serde::Deserialize;

use super::api::{Api, EC2, Failure, MAX_PAGES, endless, garbled};
use super::{Resource, Sort};

#[derive(Deserialize)]
pub struct Set<T> {
    #[serde(default = "Vec::new")]
    pub item: Vec<T>,
}

impl<T> Default for Set<T> {
    fn default() -> Self {
        Self { item: Vec::new() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    reservation_set: Option<Set<Reservation>>,
    #[serde(
        rename = "vpcSet",
        alias = "subnetSet",
        alias = "securityGroupInfo",
        alias = "securityGroupRuleSet",
        alias = "vpcEndpointSet",
        alias = "serviceConfigurationSet",
        alias = "vpcEndpointConnectionSet",
        alias = "networkInterfaceSet",
        alias = "natGatewaySet",
        alias = "addressesSet",
        alias = "routeTableSet",
        alias = "internetGatewaySet",
        alias = "egressOnlyInternetGatewaySet",
        alias = "carrierGatewaySet",
        alias = "vpnGatewaySet",
        alias = "networkAclSet",
        alias = "volumeSet"
    )]
    others: Option<Set<Item>>,
    next_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reservation {
    #[serde(default)]
    owner_id: String,
    instances_set: Set<Item>,
}

/// The fields that any type has and that are needed here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub owner_id: String,
    #[serde(alias = "serviceState", alias = "vpcEndpointState")]
    pub state: String,
    pub tag_set: Set<Tag>,
    pub network_interface_id: String,
    pub interface_type: String,
    pub description: String,
    pub attachment: Attachment,
    pub group_id: String,
    pub group_name: String,
    pub subnet_id: String,
    pub vpc_endpoint_id: String,
    pub vpc_endpoint_owner: String,
    pub vpc_id: String,
    pub instance_id: String,
    pub nat_gateway_id: String,
    pub route_table_id: String,
    #[serde(
        rename = "internetGatewayId",
        alias = "egressOnlyInternetGatewayId",
        alias = "carrierGatewayId",
        alias = "vpnGatewayId"
    )]
    pub gateway_id: String,
    pub network_acl_id: String,
    pub allocation_id: String,
    pub public_ip: String,
    pub security_group_rule_id: String,
    pub is_egress: bool,
    pub referenced_group_info: Attachment,
    #[serde(alias = "attachments")]
    pub attachment_set: Set<Attachment>,
    pub association_set: Set<Attachment>,
    pub default: bool,
    instance_state: Named,
}

impl Item {
    pub fn has_ended(&self) -> bool {
        ["terminated", "deleted"].iter().any(|it| self.state.eq_ignore_ascii_case(it))
    }
}

/// It ties an item to something else, and has the fields of any such tie.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Attachment {
    pub instance_id: String,
    pub vpc_id: String,
    pub subnet_id: String,
    pub group_id: String,
    pub route_table_association_id: String,
    pub state: String,
    pub main: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Tag {
    #[serde(alias = "Key")]
    pub key: String,
    #[serde(alias = "Value")]
    pub value: String,
}

/// The action, the parameter for an ID, and the codes that mean "not found".
fn call(sort: Sort) -> Option<(&'static str, &'static str, &'static [&'static str])> {
    Some(match sort {
        Sort::Instance => ("DescribeInstances", "InstanceId.1", &["InvalidInstanceID.NotFound"]),
        Sort::Vpc => ("DescribeVpcs", "VpcId.1", &["InvalidVpcID.NotFound"]),
        Sort::Subnet => ("DescribeSubnets", "SubnetId.1", &["InvalidSubnetID.NotFound"]),
        Sort::SecurityGroup => ("DescribeSecurityGroups", "GroupId.1", &["InvalidGroup.NotFound"]),
        Sort::Endpoint => {
            ("DescribeVpcEndpoints", "VpcEndpointId.1", &["InvalidVpcEndpointId.NotFound"])
        }
        Sort::EndpointService => (
            "DescribeVpcEndpointServiceConfigurations",
            "ServiceId.1",
            &["InvalidVpcEndpointServiceId.NotFound", "InvalidVpcEndpointService.NotFound"],
        ),
        Sort::NetworkInterface => (
            "DescribeNetworkInterfaces",
            "NetworkInterfaceId.1",
            &["InvalidNetworkInterfaceID.NotFound"],
        ),
        Sort::NatGateway => (
            "DescribeNatGateways",
            "NatGatewayId.1",
            &["InvalidNatGatewayID.NotFound", "NatGatewayNotFound"],
        ),
        Sort::RouteTable => {
            ("DescribeRouteTables", "RouteTableId.1", &["InvalidRouteTableID.NotFound"])
        }
        Sort::Volume => ("DescribeVolumes", "VolumeId.1", &["InvalidVolume.NotFound"]),
        _ => return None,
    })
}

/// Gives every page.
pub async fn describe(
    api: &Api,
    region: &str,
    action: &str,
    parameters: &[(&str, &str)],
) -> Result<Vec<Item>, Failure> {
    // What an AWS service manages can be hidden otherwise.
    let may_hide =
        ["DescribeInstances", "DescribeNetworkInterfaces", "DescribeVolumes"].contains(&action);
    let (mut all, mut token) = (Vec::new(), None::<String>);
    for _ in 0..MAX_PAGES {
        let parameters = (parameters.iter().copied())
            .chain(may_hide.then_some(("IncludeManagedResources", "true")))
            .chain(token.as_deref().map(|it| ("NextToken", it)));
        let reply: Reply = api.query(&EC2, region, action, &Vec::from_iter(parameters)).await?;
        all.extend(match action {
            "DescribeInstances" => instances(reply.reservation_set.ok_or_else(garbled)?),
            _ => reply.others.ok_or_else(garbled)?.item,
        });
        token = reply.next_token.filter(|it| !it.is_empty());
        if token.is_none() {
            return Ok(all);
        }
    }
    Err(endless())
}

fn instances(reservations: Set<Reservation>) -> Vec<Item> {
    let each = reservations.item.into_iter().flat_map(|Reservation { owner_id, instances_set }| {
        instances_set.item.into_iter().map(move |it| Item {
            owner_id: owner_id.clone(),
            state: it.instance_state.name.clone(),
            ..it
        })
    });
    each.collect()
}

pub async fn filtered(
    api: &Api,
    region: &str,
    action: &str,
    filter: &str,
    value: &str,
) -> Result<Vec<Item>, Failure> {
    describe(api, region, action, &[("Filter.1.Name", filter), ("Filter.1.Value.1", value)]).await
}

pub enum Lookup {
    Found(Box<Item>),
    /// With the error code or the state that shows it.
    Gone(String),
}

pub async fn look_up(api: &Api, region: &str, resource: &Resource) -> Result<Lookup, Failure> {
    let (action, parameter, not_found) = call(resource.sort).ok_or_else(garbled)?;
    match describe(api, region, action, &[(parameter, &resource.id)]).await.map(|mut it| it.pop()) {
        Ok(Some(item)) if item.has_ended() => Ok(Lookup::Gone(item.state)),
        Ok(Some(item)) => Ok(Lookup::Found(Box::new(item))),
        // EC2 answers so from about an hour after an instance was terminated.
        Ok(None) if resource.sort == Sort::Instance => {
            Ok(Lookup::Gone("no longer listed".to_owned()))
        }
        Ok(None) => Err(Failure::NoAnswer(
            "AWS answered with an empty list, which proves nothing".to_owned(),
        )),
        Err(failure) => failure.says(not_found).map(Lookup::Gone).ok_or(failure),
    }
}
