//! Finds all that a Cluster API cluster has left in AWS. Its AWSCluster names only some of it.
//!
//! The provider's tag has only the Cluster's name, which another cluster in the account may have too.
//! So a part is the cluster's own only if it has that tag now, and something else ties it to this very cluster.

use serde::{Deserialize, Serialize};

use super::api::{Api, Failure};
use super::ec2::{self, Item, Tag};
use super::{Place, Resource, Sort, Tie, elb, vpc};

/// A cluster of the Cluster API AWS provider.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AwsCluster"))]
pub struct Cluster {
    #[serde(flatten)]
    pub place: Place,
    /// Its tags have this name.
    pub name: String,
    /// The ID of the VPC that it made or was given.
    pub vpc: String,
}

/// It exists, and either has the cluster's tag or was named by its object.
pub struct Part {
    pub resource: Resource,
    /// The object may know it by this DNS name or address.
    pub alias: String,
    pub is_own: bool,
    pub ties: Vec<Tie>,
}

impl Part {
    pub fn is(&self, Resource { sort, id }: &Resource) -> bool {
        self.resource.sort == *sort
            && (self.resource.id == *id || self.alias.eq_ignore_ascii_case(id))
    }
}

struct Search<'a> {
    cluster: &'a Cluster,
    named: &'a [Resource],
    found: Vec<Part>,
}

impl Search<'_> {
    /// The second tag is on what the cloud controller made for the cluster, which the provider deletes too.
    fn has_tag(&self, tags: &[Tag]) -> bool {
        let name = &self.cluster.name;
        let keys = [owner_tag(name), format!("kubernetes.io/cluster/{name}")];
        tags.iter().any(|tag| keys.contains(&tag.key) && tag.value == "owned")
    }

    fn owns(&self, id: &str) -> bool {
        self.found.iter().any(|it| it.is_own && it.resource.id == id)
    }

    /// `is_tied` says that it is in or on something of the cluster's own.
    fn weigh(&mut self, resource: Resource, alias: &str, has_tag: bool, is_tied: bool) {
        let part = Part { resource, alias: alias.to_owned(), is_own: false, ties: Vec::new() };
        let is_named = self.named.iter().any(|it| part.is(it));
        if has_tag || is_named {
            self.found.push(Part { is_own: has_tag && (is_named || is_tied), ..part });
        }
    }
}

/// The provider puts this key, with the value `owned`, on what it makes for the Cluster of that name.
pub fn owner_tag(cluster: &str) -> String {
    format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{cluster}")
}

/// `named` is what the cluster's object listed as its own.
pub async fn parts(api: &Api, cluster: &Cluster, named: &[Resource]) -> Result<Vec<Part>, Failure> {
    let (region, vpc) = (&cluster.place.region, &cluster.vpc);
    let mut search = Search { cluster, named, found: Vec::new() };
    let contents = vpc::contents(api, region, vpc, |_| true).await?;
    let is_the_providers = |tag: &Tag| tag.key == owner_tag(&cluster.name) && tag.value == "owned";
    let managed = contents
        .iter()
        .find(|(it, item)| it.sort == Sort::Vpc && item.tag_set.item.iter().any(is_the_providers));
    let owns_vpc = managed.is_some_and(|(it, _)| named.contains(it));
    for (resource, item) in &contents {
        // The provider deletes none of the network of a VPC that it was given, whatever the tags say.
        let may_delete =
            managed.is_some() || matches!(resource.sort, Sort::Instance | Sort::SecurityGroup);
        let has_tag = may_delete && !vpc::is_built_in(item) && search.has_tag(&item.tag_set.item);
        search.weigh(resource.clone(), "", has_tag, owns_vpc);
    }
    // A gateway that was detached and not yet deleted is in no VPC.
    for gateway in ec2::describe(api, region, "DescribeInternetGateways", &[]).await? {
        let has_tag =
            gateway.attachment_set.item.is_empty() && search.has_tag(&gateway.tag_set.item);
        let resource = Resource { sort: Sort::InternetGateway, id: gateway.gateway_id };
        if contents.iter().all(|(it, _)| *it != resource) {
            search.weigh(resource, "", has_tag, false);
        }
    }
    for (resource, item, tags) in elb::in_vpc(api, region, vpc).await? {
        let serves_it = item.load_balancer_arns.member.iter().any(|arn| search.owns(arn));
        search.weigh(resource, &item.dns_name, search.has_tag(&tags), owns_vpc || serves_it);
    }
    // An address is in no VPC. One that is in use in another is no longer this cluster's, if it ever was.
    let interfaces = ec2::filtered(api, region, "DescribeNetworkInterfaces", "vpc-id", vpc).await?;
    for address in ec2::describe(api, region, "DescribeAddresses", &[]).await? {
        let interface = &address.network_interface_id;
        let is_here = interfaces.iter().any(|it| it.network_interface_id == *interface);
        let has_tag = search.has_tag(&address.tag_set.item) && (is_here || interface.is_empty());
        let resource = Resource { sort: Sort::Address, id: address.allocation_id };
        search.weigh(resource, &address.public_ip, has_tag, owns_vpc && is_here);
    }
    let rules = rules_between_groups(api, &search).await?;
    for part in &mut search.found {
        part.ties = ties(&part.resource, vpc, &contents);
    }
    Ok(search.found.into_iter().chain(rules).collect())
}

fn ties(resource: &Resource, vpc: &str, contents: &[(Resource, Item)]) -> Vec<Tie> {
    match resource.sort {
        Sort::InternetGateway if contents.iter().any(|(it, _)| it == resource) => {
            vec![Tie::Vpc(vpc.to_owned())]
        }
        Sort::Subnet => (contents.iter().filter(|(it, _)| it.sort == Sort::RouteTable))
            .flat_map(|(_, table)| &table.association_set.item)
            .filter(|it| it.subnet_id == resource.id)
            .map(|it| Tie::RouteTable(it.route_table_association_id.clone()))
            .collect(),
        _ => Vec::new(),
    }
}

/// A group cannot be deleted while another's rule refers to it, and the provider's refer to each other.
async fn rules_between_groups(api: &Api, search: &Search<'_>) -> Result<Vec<Part>, Failure> {
    let (region, mut all) = (&search.cluster.place.region, Vec::new());
    let groups =
        search.found.iter().filter(|it| it.is_own && it.resource.sort == Sort::SecurityGroup);
    for id in groups.map(|it| &it.resource.id) {
        let mut rules =
            ec2::filtered(api, region, "DescribeSecurityGroupRules", "group-id", id).await?;
        rules.retain(|rule| {
            let other = &rule.referenced_group_info.group_id;
            other != id && search.owns(other)
        });
        let ids = |is_egress| {
            let rules = rules.iter().filter(|it| it.is_egress == is_egress);
            Some(Vec::from_iter(rules.map(|it| it.security_group_rule_id.clone())))
                .filter(|it| !it.is_empty())
        };
        let ties = Vec::from_iter(
            ids(false).map(Tie::Inbound).into_iter().chain(ids(true).map(Tie::Outbound)),
        );
        if !ties.is_empty() {
            let resource = Resource { sort: Sort::GroupRules, id: id.clone() };
            all.push(Part { resource, alias: String::new(), is_own: true, ties });
        }
    }
    Ok(all)
}
