//! The region and the account that an object's AWS resources are in. No EC2 ID names either.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{AWS_CLUSTER, AWS_MACHINE, EKS_CONTROL_PLANE};
use crate::cloud::aws::{Located, Place, Resource, account_of, owner_tag, region_of};
use crate::model::{Kind, Obj, Object, kinds};
use crate::read::{Read, Reader};
use crate::rules::cluster_api::{self, ClusterSpec, INFRASTRUCTURE_GROUP};
use crate::rules::hosting;

static ROLE_IDENTITY: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AWSClusterRoleIdentity");

/// A hosted cluster's `spec.platform.aws`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Platform {
    region: String,
    roles_ref: Roles,
    #[serde(rename = "sharedVPC")]
    shared_vpc: Option<Box<Self>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Roles {
    #[serde(rename = "nodePoolManagementARN")]
    machines: String,
    #[serde(rename = "controlPlaneOperatorARN", alias = "controlPlaneARN")]
    control_plane: String,
    #[serde(rename = "ingressARN")]
    ingress: String,
}

/// Something in AWS that an AWSCluster lists.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Part {
    pub id: String,
    pub arn: Option<String>,
    #[serde(rename = "dnsName")]
    pub dns_name: Option<String>,
    tags: BTreeMap<String, String>,
}

impl Part {
    pub fn is_owned_by(&self, infrastructure: &Object) -> bool {
        self.tags
            .get(&owner_tag(cluster_name(infrastructure)))
            .is_some_and(|value| value == "owned")
    }
}

/// The provider's tag has the name of the Cluster that owns the object.
pub fn cluster_name(infrastructure: &Object) -> &str {
    let owners = &infrastructure.meta.owner_references;
    let owner = owners.iter().find(|owner| owner.kind() == cluster_api::CLUSTER);
    (owner.map(|owner| owner.name.as_str()))
        .or(infrastructure.label(cluster_api::CLUSTER_LABEL))
        .unwrap_or(infrastructure.name())
}

/// A VPC that it was given may be another account's, so a group that it made there is a better one.
fn witness(read: &Reader, cluster: &Object) -> Read<Option<Resource>> {
    let vpc: Part = read.view(cluster, "/spec/network/vpc")?;
    let groups: BTreeMap<String, Part> =
        read.view(cluster, "/status/networkStatus/securityGroups")?;
    let group =
        groups.into_values().find(|group| group.is_owned_by(cluster) && !vpc.is_owned_by(cluster));
    Ok(Resource::of_id(&group.unwrap_or(vpc).id))
}

fn new(region: &str, account: Option<String>, witness: Option<Resource>) -> Option<Place> {
    region_of(region).filter(|it| *it == region).map(|_| Place {
        region: region.to_owned(),
        account,
        witness,
        is_guessed: false,
    })
}

fn hosted_platform(read: &Reader, object: &Object) -> Read<Platform> {
    match hosting::is_hosted(read, object)? || object.id.kind.group == hosting::GROUP {
        true => match read.if_saved(|read| hosting::spec_carrier(read, object.namespace()))? {
            Some(carrier) => read.view(&carrier, "/spec/platform/aws"),
            None => Ok(Platform::default()),
        },
        false => Ok(Platform::default()),
    }
}

/// Of what the control-plane operator makes in the customer's account. A shared VPC spreads that over several.
pub fn of_control_plane(read: &Reader, object: &Object) -> Read<Option<Place>> {
    let Platform { region, roles_ref, shared_vpc } = hosted_platform(read, object)?;
    let account = account_of(&roles_ref.control_plane);
    let is_spread = shared_vpc.is_some_and(|it| {
        [&it.roles_ref.control_plane, &it.roles_ref.ingress]
            .iter()
            .any(|role| account_of(role) != account)
    });
    Ok(new(&region, account, None).filter(|_| !is_spread))
}

/// For an AWSCluster, or the control plane of an EKS cluster.
pub fn of_cluster(read: &Reader, cluster: &Object) -> Read<Option<Place>> {
    let text = |pointer| read.view::<String>(cluster, pointer);
    let identity = match text("/spec/identityRef/kind")? == ROLE_IDENTITY.name {
        true => {
            read.if_saved(|read| read.get(&ROLE_IDENTITY.id("", &text("/spec/identityRef/name")?)))?
        }
        false => None,
    };
    if identity.is_none() && text("/spec/identityRef/kind")? == ROLE_IDENTITY.name {
        // It may have named another account, so only the user can vouch for one.
        return Ok(new(
            &text("/spec/region")?,
            account_of(&text("/status/networkStatus/apiServerElb/arn")?),
            None,
        ));
    }
    let role = identity.map_or(Ok(String::new()), |it| read.view(&it, "/spec/roleARN"))?;
    let hosted = hosted_platform(read, cluster)?;
    let arns = [text("/status/networkStatus/apiServerElb/arn")?, role, hosted.roles_ref.machines];
    let mut accounts: Vec<_> = arns.iter().filter_map(|arn| account_of(arn)).collect();
    accounts.dedup();
    if accounts.len() > 1 {
        return Err(read
            .malformed(cluster, &format!("it names the AWS accounts {}", accounts.join(" and "))));
    }
    let region = Some(text("/spec/region")?).filter(|it| !it.is_empty()).unwrap_or(hosted.region);
    Ok(new(&region, accounts.pop(), witness(read, cluster)?))
}

/// An AWSMachine's instance. `None` if it has no ID yet, or if its objects disagree.
pub fn of_machine(read: &Reader, machine: &Object) -> Read<Option<Located>> {
    let provider_id: String = read.view(machine, "/spec/providerID")?;
    let Some(resource) = provider_id.rsplit('/').next().and_then(Resource::of_id) else {
        return Ok(None);
    };
    let recorded: Option<String> = read.view(machine, "/spec/instanceID")?;
    let own = Located::parse(&provider_id).map(|it| it.place);
    let place = match infrastructure_of(read, machine)? {
        Some(cluster) => of_cluster(read, &cluster)?,
        None => None,
    };
    let hosted = hosted_platform(read, machine)?;
    let place =
        place.or(new(&hosted.region, account_of(&hosted.roles_ref.machines), None)).or(own.clone());
    let agrees = |it: &Place| {
        own.is_none_or(|own| own.region == it.region) && recorded.is_none_or(|id| id == resource.id)
    };
    Ok(place.filter(agrees).map(|place| Located { place, resource }))
}

fn infrastructure_of(read: &Reader, machine: &Object) -> Read<Option<Obj>> {
    let Some(cluster) = cluster_api::cluster_of(read, machine)? else { return Ok(None) };
    let spec: ClusterSpec = read.spec(&cluster)?;
    for reference in [spec.infrastructure_ref, spec.control_plane_ref] {
        if let Some(id) = reference
            .id(read, &cluster)?
            .filter(|it| it.kind == AWS_CLUSTER || it.kind == EKS_CONTROL_PLANE)
        {
            return read.if_saved(|read| read.get(&id));
        }
    }
    Ok(None)
}

/// This cluster's own account, as one of its Nodes shows it.
pub fn of_nodes(read: &Reader) -> Read<Option<Place>> {
    let found = read.shared("the place of the Nodes in AWS", |read| {
        let nodes = read.list(&kinds::NODE.everywhere(), |it| !it.is_deleting())?;
        let is_ready = |node: &&Obj| node.condition("Ready").is_some_and(|it| it.is_true());
        let instance = |node: &Obj| Located::parse(node.field("/spec/providerID")?.as_str()?);
        let instance = nodes.iter().filter(is_ready).find_map(instance);
        Ok(instance.map(|it| Place { witness: Some(it.resource), ..it.place }))
    });
    Read::clone(&found)
}

/// With a Node as its witness, if it is in their region.
pub fn in_own_account(read: &Reader, located: Located) -> Read<Located> {
    let own = of_nodes(read)?.filter(|it| it.region == located.place.region);
    Ok(Located { place: own.unwrap_or(located.place), ..located })
}

/// For an ID that an error names.
pub fn of_any(read: &Reader, object: &Object) -> Read<Option<Place>> {
    match &object.id.kind {
        kind if *kind == AWS_CLUSTER || *kind == EKS_CONTROL_PLANE => of_cluster(read, object),
        kind if *kind == AWS_MACHINE => Ok(of_machine(read, object)?.map(|it| it.place)),
        kind if kind.group == hosting::GROUP => of_control_plane(read, object),
        _ => {
            let stated = ["/spec/forProvider/region", "/status/ackResourceMetadata/region"];
            match stated.iter().find_map(|at| object.field(at)?.as_str()) {
                Some(region) => Ok(new(region, None, None)),
                // Its controller may work in any account and region, so the Nodes' region is a guess.
                None => {
                    Ok(of_nodes(read)?.map(|it| Place { witness: None, is_guessed: true, ..it }))
                }
            }
        }
    }
}

/// A Hive DNSZone's hosted zone.
pub fn of_zone(read: &Reader, zone: &Object) -> Read<Option<Located>> {
    let text = |pointer| read.view::<String>(zone, pointer);
    let role = text("/spec/aws/credentialsAssumeRole/roleARN")?;
    // The region only chooses the partition.
    let region = Some(text("/spec/aws/region")?).filter(|it| !it.is_empty());
    let place = new(region.as_deref().unwrap_or("us-east-1"), account_of(&role), None);
    Ok(place
        .zip(Resource::zone(&text("/status/aws/zoneID")?))
        .map(|(place, resource)| Located { place, resource }))
}
