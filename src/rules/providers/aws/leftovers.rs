//! Says where in AWS each leftover is, so that `leftovers` can ask about it later.

use std::collections::BTreeMap;

use super::place::{self, Part};
use super::{AWS_CLUSTER, AWS_MACHINE, DNS_ZONE, ENDPOINT_SERVICE, guarded, ownership};
use crate::cloud::aws::{Located, Resource, Sort};
use crate::diagnosis::{Leftover, RuleContext};
use crate::model::Object;
use crate::read::{Reader, Shown};

pub fn locate(cx: &mut RuleContext) {
    let (read, object) = (cx.read, cx.object);
    cx.amend_leftovers(|leftover| read.unreported(|read| Shown(located(read, object, leftover))).0);
}

/// Gives the leftover with its place in AWS, and whatever stays there with it.
pub(super) fn located(read: &Reader, object: &Object, leftover: Leftover) -> Vec<Leftover> {
    if object.is(&AWS_CLUSTER) && leftover.kind == Leftover::INFRASTRUCTURE {
        return [leftover].into_iter().chain(parts_of(read, object).unwrap_or_default()).collect();
    }
    // A group's load balancer may still serve its other Ingresses.
    let is_shared = object.meta.finalizers.iter().any(|name| name.starts_with("group.ingress."));
    let Some(found) = find(read, object, &leftover).filter(|_| !is_shared) else {
        return vec![leftover];
    };
    let is_owned = ownership::deletes_what_it_names(read, object).unwrap_or(false);
    let mut all = vec![placed(leftover, found.clone(), is_owned)];
    if let Some(resource) = guarded::stack_tag(object) {
        let stack = Leftover::new("target groups and security groups", &resource.id, CHOOSE);
        all.push(placed(stack, Located { resource, place: found.place.clone() }, is_owned));
        let backend = guarded::backend_group(read, object).unwrap_or_default();
        all.extend(backend.map(|resource| backend_group(Located { resource, ..found })));
    }
    all
}

const CHOOSE: &str =
    "The command lists them. Delete those whose tag elbv2.k8s.aws/cluster names this cluster.";

pub fn backend_group(located: Located) -> Leftover {
    let note = "The controller would have deleted it with its last load balancer. The command lists \
        that of every cluster; this cluster's is named by the tag elbv2.k8s.aws/cluster.";
    placed(
        Leftover::new("shared backend security group", &located.resource.id, note),
        located,
        true,
    )
}

fn placed(leftover: Leftover, located: Located, is_owned: bool) -> Leftover {
    let mut leftover = leftover.in_aws(located);
    leftover.cleanup.take_if(|_| !is_owned);
    leftover.location.owned = Some(is_owned);
    leftover
}

fn find(read: &Reader, object: &Object, leftover: &Leftover) -> Option<Located> {
    let by_id = Located::parse(&leftover.id);
    let in_customers =
        |resource| Some(Located { place: place::of_control_plane(read, object).ok()??, resource });
    match (&object.id.kind, leftover.kind.as_str()) {
        (kind, Leftover::INFRASTRUCTURE) if *kind == AWS_MACHINE => {
            place::of_machine(read, object).unwrap_or(by_id)
        }
        (kind, Leftover::DNS_ZONE) if *kind == DNS_ZONE => place::of_zone(read, object).ok()?,
        (kind, Leftover::DNS_RECORD) if *kind == ENDPOINT_SERVICE => in_customers(
            Resource::record(object.field("/status/dnsZoneID")?.as_str()?, &leftover.id)?,
        ),
        (kind, _) if *kind == ENDPOINT_SERVICE => {
            by_id.or_else(|| in_customers(Resource::of_id(&leftover.id)?))
        }
        _ => by_id,
    }
}

/// The provider deletes only what has this very cluster's tag. A lent VPC or group may have another's.
fn parts_of(read: &Reader, cluster: &Object) -> Option<Vec<Leftover>> {
    if cluster.annotation("cluster.x-k8s.io/managed-by").is_some() {
        return None;
    }
    let place = place::of_cluster(read, cluster).ok()??;
    let groups: BTreeMap<String, Part> =
        read.view(cluster, "/status/networkStatus/securityGroups").ok()?;
    let subnets: Vec<Part> = read.view(cluster, "/spec/network/subnets").ok()?;
    let [balancer, vpc] = ["/status/networkStatus/apiServerElb", "/spec/network/vpc"]
        .map(|at| read.view::<Part>(cluster, at).unwrap_or_default());
    let is_own = |part: &Part| part.is_owned_by(cluster);
    // Once a classic load balancer has gone, another can take its name but not its DNS name.
    let balancer =
        Some(balancer).filter(is_own).and_then(|Part { arn, dns_name, name, .. }| {
            let resource = Resource::new(
                Sort::LoadBalancer,
                arn.as_ref().or(dns_name.as_ref()).unwrap_or(&name),
            )?;
            Some((arn.unwrap_or(name), resource))
        });
    // The provider deletes no subnet of a VPC that it was lent, whatever the subnet's tags are.
    let subnets = if is_own(&vpc) { subnets } else { Vec::new() };
    let network = groups.into_values().chain(subnets).chain([vpc]).filter(is_own);
    let network = network.filter_map(|part| Resource::of_id(&part.resource_id.unwrap_or(part.id)));
    let named = balancer.into_iter().chain(network.map(|resource| (resource.id.clone(), resource)));
    let leftover = |(id, resource): (String, Resource)| {
        let leftover =
            Leftover::new(resource.sort.noun(), id, "The provider made it, and it stays.");
        placed(leftover, Located { place: place.clone(), resource }, true)
    };
    Some(named.map(leftover).collect())
}
