//! Names what holds a VPC, a subnet or a security group that will not go. AWS's own error never does.

use indexmap::IndexSet;

use crate::cloud::aws::{About, Holder, Located, Place, Resource, Sort};
use crate::cloud::{Finding, Provider, Question};
use crate::diagnosis::{Cause, Further};
use crate::model::Object;
use crate::read::{Reader, Shown};
use crate::rules::cluster_api::CLUSTER_LABEL;
use crate::rules::providers::aws::{AWS_CLUSTER, ENDPOINT_SERVICE, guarded, place};
use crate::text;

const MAX_ASKED: usize = 6;

/// Returns the resources that the refusals name, each with its place if an ARN gave that. A subnet comes before its VPC.
fn blocked(object: &Object, cause: &Cause) -> Vec<(Resource, Option<Place>)> {
    let refusals = &cause.refusals;
    let words = refusals
        .iter()
        .flat_map(|line| line.split(|it: char| !it.is_ascii_alphanumeric() && !"-:/".contains(it)));
    let parse = |word: &str| match Located::parse(word.trim_end_matches(':')) {
        Some(Located { place, resource }) => Some((resource, Some(place))),
        None => Some((Resource::of_id(word.trim_end_matches(':'))?, None)),
    };
    let mut named: Vec<_> = words.filter_map(parse).collect();
    named.retain(|(it, _)| match it.sort {
        Sort::Vpc | Sort::Subnet | Sort::SecurityGroup => true,
        // HyperShift's is in another account than the rest of its cluster, and is added later.
        Sort::EndpointService => !object.is(&ENDPOINT_SERVICE),
        _ => false,
    });
    if named.is_empty() && !refusals.is_empty() && object.is(&AWS_CLUSTER) {
        let vpc = object.field("/spec/network/vpc/id").and_then(|it| Resource::of_id(it.as_str()?));
        named.extend(vpc.map(|it| (it, None)));
    }
    named.sort_by_key(|(resource, place)| (resource.clone(), place.is_none()));
    named.dedup_by(|a, b| a.0 == b.0);
    named
}

/// Returns the names by which tags mark this cluster's resources.
fn own_names(object: &Object) -> Vec<&str> {
    let fields = [
        "/spec/clusterMetadata/infraID",
        "/spec/clusterMetadata/clusterID",
        "/spec/infraID",
        "/spec/eksClusterName",
    ];
    let in_fields = fields.iter().filter_map(|at| object.field(at)?.as_str());
    let owner = object
        .meta
        .owner_references
        .iter()
        .find(|it| it.kind == "Cluster")
        .map(|it| it.name.as_str());
    in_fields.chain(object.label(CLUSTER_LABEL)).chain(owner).collect()
}

fn describe(holder: &Holder, held: &Resource, own: &[&str]) -> String {
    let belongs = match holder.clusters.as_deref() {
        None => String::new(),
        Some([]) => "; no tag ties it to a cluster".to_owned(),
        Some(all) if all.iter().any(|it| own.contains(&it.as_str())) => {
            "; it belongs to this cluster".to_owned()
        }
        Some([first, ..]) if own.is_empty() => format!("; it is tagged for cluster {first}"),
        Some([first, ..]) => format!("; it belongs to another cluster, {first}"),
    };
    let detail =
        if holder.detail.is_empty() { String::new() } else { format!(" ({})", holder.detail) };
    format!("{} is held by {}{detail}{belongs}", held.id, holder.what)
}

pub fn add(read: &Reader, object: &Object, cause: Cause) -> Cause {
    let mut blocked = blocked(object, &cause);
    if !read.has_cloud(Provider::Aws) {
        let purpose = match blocked.first().map(|(it, _)| it.sort) {
            Some(Sort::Vpc) => "name what is in the VPC",
            Some(_) => "name what holds it",
            None => return cause,
        };
        return cause.seen_better_with(Further::Aws(purpose));
    }
    let ask = |read: &Reader| {
        if let Some(hold) = cause.hold.as_ref().filter(|_| object.is(&ENDPOINT_SERVICE))
            && let Ok(Some(guarded)) = guarded::by(read, object, hold.key())
            && let [About::Existence(service @ Resource { sort: Sort::EndpointService, .. })] =
                &guarded.things[..]
        {
            blocked.push((service.clone(), Some(guarded.place.clone())));
        }
        let ask_one = |(resource, place): (Resource, Option<Place>)| {
            let place = place.or_else(|| place::of_any(read, object).ok()?)?;
            Some((
                read.cloud(&Question::Aws(place, About::Holders(resource.clone()))).ok()?,
                resource,
            ))
        };
        blocked.into_iter().take(MAX_ASKED).filter_map(ask_one).collect::<Vec<_>>()
    };
    let (answers, own) = (read.optional(|read| Shown(ask(read))).0, own_names(object));
    let (mut facts, mut named) = (Vec::new(), IndexSet::new());
    let is_own =
        |it: &Holder| it.clusters.iter().flatten().any(|name| own.contains(&name.as_str()));
    let mut holders = Vec::new();
    for (finding, resource) in &answers {
        match finding {
            Finding::HeldBy(all) if !all.is_empty() => {
                holders.extend(all.iter().map(|it| (it, resource)))
            }
            _ if resource.sort == Sort::EndpointService => {}
            Finding::Gone(_) => facts.push(format!("AWS says that {resource} has gone since")),
            _ => facts.push(format!(
                "AWS shows this account no interface, rule, subnet, route table or gateway that holds {resource}"
            )),
        }
    }
    holders.retain(|(holder, _)| named.insert(&holder.what));
    // The controller deletes what is its own, so a stranger is the likelier cause.
    holders.sort_by_key(|(holder, _)| is_own(holder));
    let Some((first, held)) = holders.first() else {
        return facts.into_iter().fold(cause, Cause::fact_first);
    };
    let more = if holders.len() > 1 {
        format!(" and {}", text::count(holders.len() - 1, "other"))
    } else {
        String::new()
    };
    let summary = format!("AWS will not delete {held}: it is held by {}{more}", first.what);
    let fix = match is_own(first) {
        true => "Delete what holds it, which this cluster made; the controller keeps trying.",
        false => {
            "Find out who uses what holds it, and have that moved or deleted; the controller keeps trying."
        }
    };
    let mut cause = cause.retitled(&held.id, summary);
    cause.advice.retain(|it| it.kubectl.is_some());
    let lines = holders.iter().map(|(holder, held)| describe(holder, held, &own)).chain(facts);
    lines.collect::<Vec<_>>().into_iter().rev().fold(cause, Cause::fact_first).fix_first(fix)
}
