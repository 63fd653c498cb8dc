//! EC2's `Describe` calls, whose replies are much alike.

use serde::Deserialize;

use super::api::{Api, EC2, Failure, garbled};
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
struct Reply {
    #[serde(
        rename = "reservationSet",
        alias = "vpcSet",
        alias = "subnetSet",
        alias = "securityGroupInfo",
        alias = "vpcEndpointSet",
        alias = "serviceConfigurationSet",
        alias = "vpcEndpointConnectionSet",
        alias = "networkInterfaceSet",
        alias = "natGatewaySet",
        alias = "routeTableSet",
        alias = "volumeSet"
    )]
    found: Set<Item>,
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
    instances_set: Set<Instance>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Attachment {
    pub instance_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Instance {
    instance_state: Named,
    tag_set: Set<Tag>,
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
        Sort::LoadBalancer | Sort::HostedZone | Sort::DnsRecord | Sort::Tagged => return None,
    })
}

async fn describe(
    api: &Api,
    region: &str,
    action: &str,
    parameters: &[(&str, &str)],
) -> Result<Vec<Item>, Failure> {
    // What an AWS service manages can be hidden otherwise.
    let may_hide =
        ["DescribeInstances", "DescribeNetworkInterfaces", "DescribeVolumes"].contains(&action);
    let all: Vec<_> = parameters
        .iter()
        .copied()
        .chain(may_hide.then_some(("IncludeManagedResources", "true")))
        .collect();
    Ok(api.query::<Reply>(&EC2, region, action, &all).await?.found.item)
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
    let mut item = match describe(api, region, action, &[(parameter, &resource.id)]).await {
        Ok(mut items) => items.pop().ok_or(Failure::NoAnswer(
            "AWS answered with an empty list, which proves nothing".to_owned(),
        ))?,
        Err(failure) => return failure.says(not_found).map(Lookup::Gone).ok_or(failure),
    };
    if let Some(instance) = item.instances_set.item.pop() {
        (item.state, item.tag_set) = (instance.instance_state.name, instance.tag_set);
    }
    let has_ended = ["terminated", "deleted"].iter().any(|it| item.state.eq_ignore_ascii_case(it));
    Ok(if has_ended { Lookup::Gone(item.state) } else { Lookup::Found(Box::new(item)) })
}
