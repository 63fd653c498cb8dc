//! Load balancers. Classic ones and the later kinds have an API each.

use serde::Deserialize;

use super::api::{Api, ELB, ELB_V2, Failure, MAX_PAGES, Service, endless};
use super::ec2::Tag;
use super::{Resource, Sort};

const BALANCERS: &str = "DescribeLoadBalancers";
const TARGET_GROUPS: &str = "DescribeTargetGroups";

#[derive(Default, Deserialize)]
pub struct Members<T> {
    #[serde(default = "Vec::new")]
    pub member: Vec<T>,
}

#[derive(Deserialize)]
struct Reply<T> {
    #[serde(
        rename = "DescribeLoadBalancersResult",
        alias = "DescribeTargetGroupsResult",
        alias = "DescribeTagsResult"
    )]
    result: Page<T>,
}

#[derive(Deserialize)]
struct Page<T> {
    #[serde(
        rename = "LoadBalancers",
        alias = "LoadBalancerDescriptions",
        alias = "TargetGroups",
        alias = "TagDescriptions"
    )]
    found: Members<T>,
    #[serde(rename = "NextMarker")]
    next: Option<String>,
}

/// A load balancer or a target group.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Item {
    #[serde(rename = "LoadBalancerArn", alias = "TargetGroupArn")]
    arn: Option<String>,
    load_balancer_name: String,
    #[serde(rename = "DNSName")]
    pub dns_name: String,
    #[serde(alias = "VPCId")]
    vpc_id: String,
    /// These use the target group.
    pub load_balancer_arns: Members<String>,
}

impl Item {
    /// It is the ID that deletes it.
    fn id(&self) -> String {
        self.arn.as_ref().unwrap_or(&self.load_balancer_name).clone()
    }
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
    let is_it = |it: &Item| {
        it.dns_name.eq_ignore_ascii_case(id)
            || it.load_balancer_name == id
            || it.arn.as_deref() == Some(id)
    };
    for service in services {
        if let Some(found) = list(api, region, service, BALANCERS).await?.into_iter().find(is_it) {
            return Ok(Some(found.id()));
        }
    }
    Ok(None)
}

pub async fn has_target_group(api: &Api, region: &str, arn: &str) -> Result<bool, Failure> {
    Ok(list(api, region, &ELB_V2, TARGET_GROUPS).await?.iter().any(|it| it.id() == arn))
}

/// Gives the load balancers of a VPC and then its target groups, each with its tags.
pub async fn in_vpc(
    api: &Api,
    region: &str,
    vpc: &str,
) -> Result<Vec<(Resource, Item, Vec<Tag>)>, Failure> {
    let mut all = Vec::new();
    for (sort, service, action) in [
        (Sort::LoadBalancer, &ELB, BALANCERS),
        (Sort::LoadBalancer, &ELB_V2, BALANCERS),
        (Sort::TargetGroup, &ELB_V2, TARGET_GROUPS),
    ] {
        for item in list(api, region, service, action).await? {
            if item.vpc_id == vpc {
                let tags = tags_of(api, region, &item.id()).await?;
                all.push((Resource { sort, id: item.id() }, item, tags));
            }
        }
    }
    Ok(all)
}

async fn list(
    api: &Api,
    region: &str,
    service: &Service,
    action: &str,
) -> Result<Vec<Item>, Failure> {
    let (mut all, mut marker) = (Vec::new(), None::<String>);
    for _ in 0..MAX_PAGES {
        let parameters = Vec::from_iter(marker.as_deref().map(|it| ("Marker", it)));
        let page = api.query::<Reply<Item>>(service, region, action, &parameters).await?.result;
        all.extend(page.found.member);
        marker = page.next.filter(|it| !it.is_empty());
        if marker.is_none() {
            return Ok(all);
        }
    }
    Err(endless())
}

pub async fn tags(
    api: &Api,
    region: &str,
    name: &str,
    is_classic: bool,
) -> Result<Vec<Tag>, Failure> {
    match find_in(api, region, &[if is_classic { &ELB } else { &ELB_V2 }], name).await? {
        Some(id) => tags_of(api, region, &id).await,
        None => Ok(Vec::new()),
    }
}

async fn tags_of(api: &Api, region: &str, id: &str) -> Result<Vec<Tag>, Failure> {
    let (service, parameter) = match id.starts_with("arn:") {
        true => (&ELB_V2, "ResourceArns.member.1"),
        false => (&ELB, "LoadBalancerNames.member.1"),
    };
    let reply: Reply<Tagged> =
        api.query(service, region, "DescribeTags", &[(parameter, id)]).await?;
    Ok(reply.result.found.member.into_iter().flat_map(|it| it.tags.member).collect())
}
