//! Load balancers. Classic ones and the later kinds have an API each.

use serde::Deserialize;

use super::api::{Api, ELB, ELB_V2, Failure, Service};
use super::ec2::Tag;

const MAX_PAGES: usize = 50;

#[derive(Deserialize)]
struct Members<T> {
    #[serde(default = "Vec::new")]
    member: Vec<T>,
}

#[derive(Deserialize)]
struct Reply<T> {
    #[serde(rename = "DescribeLoadBalancersResult", alias = "DescribeTagsResult")]
    result: Page<T>,
}

#[derive(Deserialize)]
struct Page<T> {
    #[serde(
        rename = "LoadBalancers",
        alias = "LoadBalancerDescriptions",
        alias = "TagDescriptions"
    )]
    found: Members<T>,
    #[serde(rename = "NextMarker")]
    next: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Balancer {
    load_balancer_arn: Option<String>,
    load_balancer_name: String,
    #[serde(rename = "DNSName")]
    dns_name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Tagged {
    tags: Members<Tag>,
}

/// Finds it by an ARN, a DNS name, or the name of a classic one, and gives the ID that deletes it.
/// A later kind can have a classic one's name, so a bare name is never looked for among those.
pub async fn find(api: &Api, region: &str, id: &str) -> Result<Option<String>, Failure> {
    let services: &[_] = match id {
        _ if id.starts_with("arn:") => &[&ELB_V2],
        _ if id.contains('.') => &[&ELB_V2, &ELB],
        _ => &[&ELB],
    };
    find_in(api, region, services, id).await
}

/// A DNS name loses the case of the name in it, so all are listed.
async fn find_in(
    api: &Api,
    region: &str,
    services: &[&Service],
    id: &str,
) -> Result<Option<String>, Failure> {
    let is_it = |it: &Balancer| {
        it.dns_name.eq_ignore_ascii_case(id)
            || it.load_balancer_name == id
            || it.load_balancer_arn.as_deref() == Some(id)
    };
    for service in services {
        if let Some(found) = list(api, region, service).await?.into_iter().find(is_it) {
            return Ok(Some(found.load_balancer_arn.unwrap_or(found.load_balancer_name)));
        }
    }
    Ok(None)
}

async fn list(api: &Api, region: &str, service: &Service) -> Result<Vec<Balancer>, Failure> {
    let (mut all, mut marker) = (Vec::new(), None::<String>);
    for _ in 0..MAX_PAGES {
        let parameters = Vec::from_iter(marker.as_deref().map(|it| ("Marker", it)));
        let page = api
            .query::<Reply<Balancer>>(service, region, "DescribeLoadBalancers", &parameters)
            .await?
            .result;
        all.extend(page.found.member);
        marker = page.next.filter(|it| !it.is_empty());
        if marker.is_none() {
            return Ok(all);
        }
    }
    Err(Failure::NoAnswer("AWS's list of load balancers did not end".to_owned()))
}

pub async fn tags(
    api: &Api,
    region: &str,
    name: &str,
    is_classic: bool,
) -> Result<Vec<Tag>, Failure> {
    let (service, parameter) = match is_classic {
        true => (&ELB, "LoadBalancerNames.member.1"),
        false => (&ELB_V2, "ResourceArns.member.1"),
    };
    let Some(id) = find_in(api, region, &[service], name).await? else { return Ok(Vec::new()) };
    let reply: Reply<Tagged> =
        api.query(service, region, "DescribeTags", &[(parameter, &id)]).await?;
    Ok(reply.result.found.member.into_iter().flat_map(|it| it.tags.member).collect())
}
