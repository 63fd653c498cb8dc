//! AWS resources and the places that they are in, from the IDs that Kubernetes objects hold.
//! Receipts and recordings store these types.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::text;

/// In an order in which they can be deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, schemars(rename = "AwsResourceType"))]
pub enum Sort {
    Instance,
    /// As `ZONE/NAME`. Always a CNAME.
    DnsRecord,
    Endpoint,
    EndpointService,
    /// By its ARN, its DNS name, or the name of a classic one.
    LoadBalancer,
    /// As `KEY:VALUE`. Whatever has that tag.
    Tagged,
    NatGateway,
    NetworkInterface,
    Volume,
    SecurityGroup,
    Subnet,
    RouteTable,
    Vpc,
    HostedZone,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AwsResource"))]
pub struct Resource {
    #[serde(rename = "type")]
    pub sort: Sort,
    pub id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Place {
    pub region: String,
    /// Absent where no object names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// Something in the same account and region, whose owner shows the account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Resource>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AwsLocation"))]
pub struct Located {
    #[serde(flatten)]
    pub place: Place,
    pub resource: Resource,
}

/// The longer of two prefixes comes first.
const PREFIXES: [(&str, Sort); 10] = [
    ("i-", Sort::Instance),
    ("vpce-svc-", Sort::EndpointService),
    ("vpce-", Sort::Endpoint),
    ("nat-", Sort::NatGateway),
    ("eni-", Sort::NetworkInterface),
    ("vol-", Sort::Volume),
    ("sg-", Sort::SecurityGroup),
    ("subnet-", Sort::Subnet),
    ("rtb-", Sort::RouteTable),
    ("vpc-", Sort::Vpc),
];

static REGION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("^[a-z]{2,4}(?:-[a-z]+){1,2}-[0-9]+")
        .expect("the pattern is fixed and covered by tests")
});

/// Of a zone or a region. It becomes part of a host's name, so nothing else may pass.
pub fn region_of(zone: &str) -> Option<&str> {
    REGION.find(zone).map(|found| found.as_str())
}

pub fn is_account(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn account_of(arn: &str) -> Option<String> {
    arn.strip_prefix("arn:")?.split(':').nth(3).filter(|it| is_account(it)).map(str::to_owned)
}

fn is_plain(id: &str) -> bool {
    !id.is_empty()
        && id.chars().all(|it| it.is_ascii_alphanumeric() || "-.:/*_".contains(it))
        && !id.starts_with(['-', '.', '/'])
}

impl Resource {
    pub fn new(sort: Sort, id: &str) -> Option<Self> {
        (is_plain(id) && !id.contains("..")).then(|| Self { sort, id: id.to_owned() })
    }

    /// An EC2 ID, such as `vpc-0abc`.
    pub fn of_id(id: &str) -> Option<Self> {
        let (rest, sort) =
            PREFIXES.iter().find_map(|(prefix, sort)| Some((id.strip_prefix(prefix)?, *sort)))?;
        Self::new(sort, id)
            .filter(|_| !rest.is_empty() && rest.bytes().all(|it| it.is_ascii_hexdigit()))
    }

    pub fn tagged(key: &str, value: &str) -> Option<Self> {
        Self::new(Sort::Tagged, &format!("{key}:{value}"))
    }

    pub fn zone(id: &str) -> Option<Self> {
        Self::new(Sort::HostedZone, id.trim_start_matches("/hostedzone/"))
            .filter(|it| !it.id.contains('/'))
    }

    pub fn record(zone: &str, name: &str) -> Option<Self> {
        Self::new(
            Sort::DnsRecord,
            &format!("{}/{}", Self::zone(zone)?.id, name.trim_end_matches('.')),
        )
    }
}

impl Located {
    /// From a form that has the region: an ARN, a `providerID`, an endpoint service's name, or a load balancer's.
    pub fn parse(text: &str) -> Option<Self> {
        let (zone, resource) = if let Some(path) = text.strip_prefix("aws://") {
            let (above, id) = path.rsplit_once('/')?;
            (above.rsplit('/').next()?, Resource::of_id(id)?)
        } else if let ["arn", partition, service, region, _, path] =
            text.splitn(6, ':').collect::<Vec<_>>()[..]
        {
            match (service, path.split('/').collect::<Vec<_>>().as_slice()) {
                ("ec2", [_, id]) => (region, Resource::of_id(id)?),
                ("elasticloadbalancing", ["loadbalancer", name]) => {
                    (region, Resource::new(Sort::LoadBalancer, name)?)
                }
                ("elasticloadbalancing", ["loadbalancer", ..]) => {
                    (region, Resource::new(Sort::LoadBalancer, text)?)
                }
                ("route53", ["hostedzone", id]) => {
                    (super::partition::named(partition)?.global_region, Resource::zone(id)?)
                }
                _ => return None,
            }
        } else if let [.., "amazonaws", "vpce", region, id] =
            text.split('.').collect::<Vec<_>>()[..]
        {
            (region, Resource::of_id(id)?)
        } else {
            let host = text.trim_end_matches(".cn").strip_suffix(".amazonaws.com")?;
            let ([_, region, "elb"] | [_, "elb", region]) = host.split('.').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            (region, Resource::new(Sort::LoadBalancer, text)?)
        };
        let place =
            Place { region: region_of(zone)?.to_owned(), account: account_of(text), witness: None };
        Some(Self { place, resource })
    }

    /// `None` for a load balancer that is known only by its DNS name.
    pub fn delete_command(&self, profile: Option<&str>) -> Option<String> {
        let Resource { sort, id } = &self.resource;
        let aws = |words: &str, id: &str| {
            let flags = ["--region", &self.place.region]
                .into_iter()
                .chain(profile.into_iter().flat_map(|it| ["--profile", it]));
            format!("aws {words} {}", text::command_line([id].into_iter().chain(flags)))
        };
        let words = match sort {
            Sort::Instance => {
                // What comes next cannot be deleted until it has gone.
                let [terminate, wait] = ["terminate-instances", "wait instance-terminated"]
                    .map(|verb| aws(&format!("ec2 {verb} --instance-ids"), id));
                return Some(format!("{terminate} && {wait}"));
            }
            Sort::DnsRecord => {
                let (zone, name) = id.split_once('/').filter(|_| is_plain(id))?;
                let is_it = format!("Type=='CNAME' && Name=='{}.'", name.replace('*', r"\052"));
                let query = format!(
                    "{{Changes: ResourceRecordSets[?{is_it}].{{Action: 'DELETE', ResourceRecordSet: @}}}}"
                );
                let batch = aws("route53 list-resource-record-sets --hosted-zone-id", zone);
                let change = aws("route53 change-resource-record-sets --hosted-zone-id", zone);
                return Some(format!(
                    "{change} --change-batch \"$({batch} --output json --query \"{query}\")\""
                ));
            }
            // A namesake in another cluster has the same tag, so a person must choose among them.
            Sort::Tagged => {
                let (key, value) = id.split_once(':')?;
                let list = "resourcegroupstaggingapi get-resources --tag-filters";
                return Some(aws(list, &format!("Key={key},Values={value}")));
            }
            Sort::LoadBalancer if id.starts_with("arn:") => {
                "elbv2 delete-load-balancer --load-balancer-arn"
            }
            Sort::LoadBalancer if id.contains('.') => return None,
            Sort::LoadBalancer => "elb delete-load-balancer --load-balancer-name",
            Sort::Endpoint => "ec2 delete-vpc-endpoints --vpc-endpoint-ids",
            Sort::EndpointService => "ec2 delete-vpc-endpoint-service-configurations --service-ids",
            Sort::NatGateway => "ec2 delete-nat-gateway --nat-gateway-id",
            Sort::NetworkInterface => "ec2 delete-network-interface --network-interface-id",
            Sort::Volume => "ec2 delete-volume --volume-id",
            Sort::SecurityGroup => "ec2 delete-security-group --group-id",
            Sort::Subnet => "ec2 delete-subnet --subnet-id",
            Sort::RouteTable => "ec2 delete-route-table --route-table-id",
            Sort::Vpc => "ec2 delete-vpc --vpc-id",
            Sort::HostedZone => "route53 delete-hosted-zone --id",
        };
        Some(aws(words, id))
    }
}

impl Sort {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Instance => "instance",
            Self::DnsRecord => "DNS record",
            Self::Endpoint => "VPC endpoint",
            Self::EndpointService => "endpoint service",
            Self::LoadBalancer => "load balancer",
            Self::Tagged => "what is tagged",
            Self::NatGateway => "NAT gateway",
            Self::NetworkInterface => "network interface",
            Self::Volume => "volume",
            Self::SecurityGroup => "security group",
            Self::Subnet => "subnet",
            Self::RouteTable => "route table",
            Self::Vpc => "VPC",
            Self::HostedZone => "hosted zone",
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.sort.noun(), self.id)
    }
}

#[test]
fn each_form_gives_its_region_account_and_resource() {
    let parsed = |text| {
        let Located { place, resource } = Located::parse(text)?;
        Some(
            format!("{resource} in {} {}", place.region, place.account.unwrap_or_default())
                .trim()
                .to_owned(),
        )
    };
    for (text, expected) in [
        ("aws:///us-west-2-lax-1a/i-0abc", "instance i-0abc in us-west-2"),
        (
            "arn:aws-us-gov:ec2:us-gov-west-1:111122223333:subnet/subnet-1",
            "subnet subnet-1 in us-gov-west-1 111122223333",
        ),
        (
            "arn:aws:elasticloadbalancing:eu-west-1:111122223333:loadbalancer/old",
            "load balancer old in eu-west-1 111122223333",
        ),
        ("arn:aws-cn:route53:::hostedzone/Z1", "hosted zone Z1 in cn-northwest-1"),
        ("com.amazonaws.vpce.us-east-1.vpce-svc-0a", "endpoint service vpce-svc-0a in us-east-1"),
        (
            "a1-9.elb.us-east-2.amazonaws.com",
            "load balancer a1-9.elb.us-east-2.amazonaws.com in us-east-2",
        ),
    ] {
        assert_eq!(parsed(text).as_deref(), Some(expected));
    }
    for text in
        ["aws:///example.com/i-0abc", "aws:///us-east-1a/i-$(x)", "vpc-1", "arn:aws:s3:::bucket"]
    {
        assert_eq!(parsed(text), None, "{text}");
    }
}
