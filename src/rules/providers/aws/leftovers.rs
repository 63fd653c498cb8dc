//! Says where in AWS each leftover is, so that `leftovers` can ask about it later.

use std::collections::BTreeMap;

use super::place::{self, Part};
use super::{AWS_CLUSTER, AWS_MACHINE, DNS_ZONE, ENDPOINT_SERVICE, guarded};
use crate::cloud::aws::{Located, Resource, Sort};
use crate::diagnosis::{Leftover, RuleContext};
use crate::model::Object;
use crate::read::{Reader, Shown};

pub fn locate(cx: &mut RuleContext) {
    let (read, object) = (cx.read, cx.object);
    cx.amend_leftovers(|leftover| {
        let is_clusters = object.is(&AWS_CLUSTER) && leftover.kind == "infrastructure";
        let Shown((located, parts)) = read.unreported(|read| {
            Shown((
                find(read, object, &leftover),
                is_clusters.then(|| parts_of(read, object)).flatten(),
            ))
        });
        // A group's load balancer may still serve its other Ingresses.
        let is_shared = object.meta.finalizers.iter().any(|it| it.starts_with("group.ingress."));
        let located = located.filter(|_| !is_shared);
        let stack = located.clone().zip(guarded::stack_tag(object)).map(|(balancer, resource)| {
            let note = "The command lists them. Delete those whose tag elbv2.k8s.aws/cluster names this cluster.";
            Leftover::new("target groups and security groups", &resource.id, note).in_aws(Located { resource, ..balancer })
        });
        let leftover = located.into_iter().fold(leftover, Leftover::in_aws);
        [leftover].into_iter().chain(stack).chain(parts.unwrap_or_default()).collect()
    });
}

fn find(read: &Reader, object: &Object, leftover: &Leftover) -> Option<Located> {
    let by_id = Located::parse(&leftover.id);
    let in_customers =
        |resource| Some(Located { place: place::of_control_plane(read, object).ok()??, resource });
    match (&object.id.kind, leftover.kind.as_str()) {
        (kind, "infrastructure") if *kind == AWS_MACHINE => {
            place::of_machine(read, object).unwrap_or(by_id)
        }
        (kind, "DNS zone") if *kind == DNS_ZONE => place::of_zone(read, object).ok()?,
        (kind, "DNS record") if *kind == ENDPOINT_SERVICE => in_customers(Resource::record(
            object.field("/status/dnsZoneID")?.as_str()?,
            &leftover.id,
        )?),
        (kind, _) if *kind == ENDPOINT_SERVICE => {
            by_id.or_else(|| in_customers(Resource::of_id(&leftover.id)?))
        }
        _ => by_id,
    }
}

/// Only what the provider tagged as its own: a VPC that it was given must never get a command to delete it.
fn parts_of(read: &Reader, cluster: &Object) -> Option<Vec<Leftover>> {
    let place = place::of_cluster(read, cluster).ok()??;
    let groups: BTreeMap<String, Part> =
        read.view(cluster, "/status/networkStatus/securityGroups").ok()?;
    let subnets: Vec<Part> = read.view(cluster, "/spec/network/subnets").ok()?;
    let [balancer, vpc] = ["/status/networkStatus/apiServerElb", "/spec/network/vpc"]
        .map(|at| read.view::<Part>(cluster, at).unwrap_or_default());
    let balancer = Some(balancer)
        .filter(Part::is_owned)
        .and_then(|it| Resource::new(Sort::LoadBalancer, &it.arn.unwrap_or(it.name)));
    let network = groups.into_values().chain(subnets).chain([vpc]).filter(Part::is_owned);
    let network = network.filter_map(|it| Resource::of_id(&it.resource_id.unwrap_or(it.id)));
    let leftover = |resource: Resource| {
        let leftover = Leftover::new(
            resource.sort.noun(),
            &resource.id,
            "The provider made it, and it stays.",
        );
        leftover.in_aws(Located { place: place.clone(), resource })
    };
    Some(balancer.into_iter().chain(network).map(leftover).collect())
}
