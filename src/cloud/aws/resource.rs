//! AWS resources and the places that they are in, from the IDs that Kubernetes objects hold.
//! Receipts and recordings store these types.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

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
    TargetGroup,
    /// As `KEY:VALUE`, or `KEY:VALUE:CLUSTER`. Whatever has that tag, and is not another cluster's.
    Tagged,
    NatGateway,
    /// An elastic IP, by its allocation or by the address itself.
    Address,
    NetworkInterface,
    Volume,
    /// By its group's ID. The rules of that group that refer to the cluster's other groups.
    GroupRules,
    SecurityGroup,
    Subnet,
    RouteTable,
    InternetGateway,
    EgressOnlyGateway,
    CarrierGateway,
    VpnGateway,
    NetworkAcl,
    Vpc,
    /// By its zone's ID. All records but the two that a zone is made with.
    ZoneRecords,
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
    /// No object names the region, so what is not found there may be in another.
    #[serde(skip)]
    pub is_guessed: bool,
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

pub(super) fn is_plain(id: &str) -> bool {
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

    pub fn tagged(key: &str, value: &str, cluster: Option<&str>) -> Option<Self> {
        Self::new(Sort::Tagged, &Vec::from_iter([key, value].into_iter().chain(cluster)).join(":"))
    }

    /// Gives the key, the value and the cluster of a `Tagged` one.
    pub(super) fn tag(&self) -> Option<(&str, &str, Option<&str>)> {
        let mut words = self.id.splitn(3, ':');
        Some((words.next()?, words.next()?, words.next()))
    }

    /// Gives its ID as people know it, which for a tag lacks the cluster.
    pub fn label(&self) -> String {
        let tag = self.tag().filter(|_| self.sort == Sort::Tagged);
        tag.map_or_else(|| self.id.clone(), |(key, value, _)| format!("{key}:{value}"))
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
                ("elasticloadbalancing", ["targetgroup", ..]) => {
                    (region, Resource::new(Sort::TargetGroup, text)?)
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
        let place = Place {
            region: region_of(zone)?.to_owned(),
            account: account_of(text),
            ..Place::default()
        };
        Some(Self { place, resource })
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
            Self::TargetGroup => "target group",
            Self::Address => "elastic IP",
            Self::GroupRules => "rules of security group",
            Self::InternetGateway => "internet gateway",
            Self::EgressOnlyGateway => "egress-only gateway",
            Self::CarrierGateway => "carrier gateway",
            Self::VpnGateway => "VPN gateway",
            Self::NetworkAcl => "network ACL",
            Self::ZoneRecords => "records of hosted zone",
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
        write!(out, "{} {}", self.sort.noun(), self.label())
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
