//! What keeps a VPC, a subnet, a security group or an endpoint service from being deleted.

use serde::{Deserialize, Serialize};

use super::api::{Api, Failure};
use super::ec2::{self, Item, Lookup, Tag};
use super::{Resource, Sort, elb, vpc};
use crate::text;

/// Each costs a request or three.
const MAX_LOOKED_UP: usize = 8;

/// Recordings store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    /// As in "instance i-0abc".
    pub what: String,
    /// What else tells a person which one it is.
    #[serde(default)]
    pub detail: String,
    /// The clusters that its tags name. `None` if those were not read.
    pub clusters: Option<Vec<String>>,
}

impl Holder {
    fn new(what: String, detail: &str, tags: Option<&[Tag]>) -> Self {
        let name =
            tags.into_iter().flatten().find(|tag| tag.key == "Name").map(|tag| tag.value.as_str());
        let parts: Vec<_> = name.into_iter().chain([detail]).filter(|it| !it.is_empty()).collect();
        let clusters =
            tags.map(|tags| tags.iter().filter_map(cluster_in).map(text::excerpt).collect());
        Self { what: text::excerpt(&what), detail: text::excerpt(&parts.join(", ")), clusters }
    }

    fn of(what: String, detail: &str, item: &Item) -> Self {
        Self::new(what, detail, Some(&item.tag_set.item))
    }
}

/// `shared` marks what a cluster merely uses.
fn cluster_in(Tag { key, value }: &Tag) -> Option<&str> {
    const IN_KEY: [&str; 2] =
        ["kubernetes.io/cluster/", "sigs.k8s.io/cluster-api-provider-aws/cluster/"];
    const IN_VALUE: [&str; 3] =
        ["elbv2.k8s.aws/cluster", "cluster.k8s.amazonaws.com/name", "openshiftClusterID"];
    let owner =
        IN_KEY.iter().find_map(|prefix| key.strip_prefix(prefix)).filter(|_| value == "owned");
    owner.or(IN_VALUE.contains(&key.as_str()).then_some(value))
}

pub async fn of(
    api: &Api,
    region: &str,
    Resource { sort, id }: &Resource,
) -> Result<Vec<Holder>, Failure> {
    let list = async |action, filter| ec2::filtered(api, region, action, filter, id).await;
    let filter = match sort {
        Sort::Vpc => "vpc-id",
        Sort::Subnet => "subnet-id",
        Sort::SecurityGroup => "group-id",
        _ => {
            let connections = list("DescribeVpcEndpointConnections", "service-id").await?;
            let blocks = |it: &&Item| {
                !["deleted", "failed", "expired"].contains(&it.state.to_lowercase().as_str())
            };
            let holder = |it: &Item| {
                Holder::new(
                    format!("VPC endpoint {}", it.vpc_endpoint_id),
                    &format!("in account {}", it.vpc_endpoint_owner),
                    None,
                )
            };
            return Ok(connections.iter().filter(blocks).map(holder).collect());
        }
    };
    let mut holders = Vec::<Holder>::new();
    for interface in list("DescribeNetworkInterfaces", filter).await? {
        let holder = behind(api, region, &interface, holders.len() < MAX_LOOKED_UP).await;
        if holders.iter().all(|known| known.what != holder.what) {
            holders.push(holder);
        }
    }
    if *sort == Sort::SecurityGroup {
        for (filter, rule) in [
            ("ip-permission.group-id", "an inbound"),
            ("egress.ip-permission.group-id", "an outbound"),
        ] {
            let groups = list("DescribeSecurityGroups", filter).await?;
            let others = groups.iter().filter(|it| it.group_id != *id);
            holders.extend(others.map(|it| {
                Holder::of(
                    format!("{rule} rule of security group {}", it.group_id),
                    &it.group_name,
                    it,
                )
            }));
        }
    }
    // While an interface is left, these wait for it too.
    if *sort == Sort::Vpc && holders.is_empty() {
        let has_no_interface =
            |sort| !matches!(sort, Sort::Instance | Sort::NatGateway | Sort::Vpc);
        let mut rest = vpc::contents(api, region, id, has_no_interface).await?;
        rest.retain(|(_, item)| !vpc::is_built_in(item));
        holders.extend(
            rest.iter().map(|(it, item)| Holder::of(it.to_string(), &item.group_name, item)),
        );
    }
    Ok(holders)
}

/// An interface goes with the instance or load balancer that it is for, and that has the tags.
async fn behind(api: &Api, region: &str, interface: &Item, may_look_up: bool) -> Holder {
    let Item { network_interface_id: id, description, .. } = interface;
    let through = &format!("through {id}");
    if let Some(instance) = Resource::of_id(&interface.attachment.instance_id) {
        let found =
            if may_look_up { ec2::look_up(api, region, &instance).await.ok() } else { None };
        let tags = if let Some(Lookup::Found(it)) = found { Some(it.tag_set.item) } else { None };
        return Holder::new(instance.to_string(), through, tags.as_deref());
    }
    // `ELB NAME`, or `ELB TYPE/NAME/ID`.
    if let Some(name) =
        description.strip_prefix("ELB ").map(|it| it.split('/').nth(1).unwrap_or(it))
    {
        let is_classic = !description.contains('/');
        let tags =
            if may_look_up { elb::tags(api, region, name, is_classic).await.ok() } else { None };
        return Holder::new(format!("load balancer {name}"), through, tags.as_deref());
    }
    let sort = Some(&interface.interface_type).filter(|it| *it != "interface");
    let detail = Some(description).filter(|it| !it.is_empty()).or(sort);
    Holder::of(format!("network interface {id}"), detail.map_or("", String::as_str), interface)
}
