//! What an AWSCluster lists as its own. `leftovers --aws` starts from that, and finds the rest.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::place::{self, Part};
use crate::cloud::aws::{Cluster, Located, Resource, Sort};
use crate::diagnosis::Leftover;
use crate::model::Object;
use crate::read::{Read, Reader};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subnet {
    /// It is only a name where the provider made the subnet.
    id: String,
    #[serde(rename = "resourceID")]
    resource_id: Option<String>,
    route_table_id: String,
    nat_gateway_id: String,
}

const GATEWAYS: [(Sort, &str); 3] = [
    (Sort::InternetGateway, "/spec/network/vpc/internetGatewayId"),
    (Sort::EgressOnlyGateway, "/spec/network/vpc/ipv6/egressOnlyInternetGatewayId"),
    (Sort::CarrierGateway, "/spec/network/vpc/carrierGatewayId"),
];

/// `whole` stands for all of the object's infrastructure. None of these has a command, because
/// the object lacks the tags of most parts, and some that must go first are not in it at all.
pub fn leftovers(read: &Reader, object: &Object, whole: Leftover) -> Option<Vec<Leftover>> {
    if object.annotation("cluster.x-k8s.io/managed-by").is_some() {
        return None;
    }
    let place = place::of_cluster(read, object).ok()??;
    let vpc = Resource::of_id(&read.view::<String>(object, "/spec/network/vpc/id").ok()?)?.id;
    let cluster = Cluster { place, name: place::cluster_name(object).to_owned(), vpc };
    let part = |resource: Resource| {
        let mut leftover = Leftover::new(resource.sort.noun(), &resource.id, "It stays.");
        leftover.location.aws = Some(Located { place: cluster.place.clone(), resource });
        leftover
    };
    let parts = named(read, object).ok()?.into_iter().map(part);
    let mut all = Vec::from_iter([whole].into_iter().chain(parts));
    all.iter_mut().for_each(|it| it.location.aws_cluster = Some(cluster.clone()));
    let bucket: Option<String> = read.view(object, "/spec/s3Bucket/name").ok()?;
    let note = "It holds bootstrap data, and stays. Other clusters may use it too.";
    all.extend(bucket.map(|name| Leftover::new("S3 bucket", name, note)));
    Some(all)
}

/// The provider deletes only what has this very cluster's tag. A lent VPC or group may have another's.
fn named(read: &Reader, object: &Object) -> Read<BTreeSet<Resource>> {
    let own = |at| read.view::<Part>(object, at).map(|it| it.is_owned_by(object).then_some(it));
    let mut all = Vec::new();
    for at in ["/status/networkStatus/apiServerElb", "/status/networkStatus/secondaryAPIServerELB"]
    {
        // Once a classic load balancer has gone, another can take its name but not its DNS name.
        let id = own(at)?.and_then(|it| it.arn.or(it.dns_name));
        all.push(id.and_then(|id| Resource::new(Sort::LoadBalancer, &id)));
    }
    all.push(own("/status/bastion")?.and_then(|it| Resource::of_id(&it.id)));
    let groups: BTreeMap<String, Part> =
        read.view(object, "/status/networkStatus/securityGroups")?;
    all.extend(
        groups.values().filter(|it| it.is_owned_by(object)).map(|it| Resource::of_id(&it.id)),
    );
    // The object also lists the network of a VPC that it was lent, and none of that is its own.
    if let Some(vpc) = own("/spec/network/vpc")? {
        all.push(Resource::of_id(&vpc.id));
        for subnet in read.view::<Vec<Subnet>>(object, "/spec/network/subnets")? {
            let id = subnet.resource_id.unwrap_or(subnet.id);
            all.extend(
                [id, subnet.route_table_id, subnet.nat_gateway_id].map(|id| Resource::of_id(&id)),
            );
        }
        for (sort, at) in GATEWAYS {
            all.push(Resource::new(sort, &read.view::<String>(object, at)?));
        }
        let addresses: Vec<String> = read.view(object, "/status/networkStatus/natGatewaysIPs")?;
        all.extend(addresses.iter().map(|it| Resource::new(Sort::Address, it)));
    }
    Ok(all.into_iter().flatten().collect())
}
