//! Says where in AWS each leftover is, so that `leftovers` can ask about it later.

use super::{
    AWS_CLUSTER, AWS_MACHINE, DNS_ZONE, ENDPOINT_SERVICE, guarded, network, ownership, place,
};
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
        return network::leftovers(read, object, leftover.clone()).unwrap_or(vec![leftover]);
    }
    // A group's load balancer may still serve its other Ingresses.
    let is_shared = object.meta.finalizers.iter().any(|name| name.starts_with("group.ingress."));
    let Some(found) = find(read, object, &leftover).filter(|_| !is_shared) else {
        return vec![leftover];
    };
    let is_owned = ownership::deletes_what_it_names(read, object).unwrap_or(false);
    let mut all = vec![placed(leftover, found.clone(), is_owned)];
    // Hive empties a zone before it deletes it, and Route 53 deletes no zone that has records.
    if object.is(&DNS_ZONE) {
        let resource = Resource { sort: Sort::ZoneRecords, ..found.resource.clone() };
        let note = "The command deletes every record in the zone, as Hive would have, whoever put it there.";
        let records = Leftover::new(resource.sort.noun(), &resource.id, note);
        all.insert(0, placed(records, Located { resource, place: found.place.clone() }, is_owned));
    }
    if let Ok(Some(resource)) = guarded::stack_tag(read, object) {
        let stack = Leftover::new("target groups and security groups", resource.label(), CHOOSE);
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
        Leftover::new("shared backend security group", located.resource.label(), note),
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
