//! All that a finalizer guards in AWS, where the object names it.

use k8s_openapi::api::core::v1::LoadBalancerIngress;
use serde_json::Value;

use super::{AWS_MACHINE, DNS_ZONE, ENDPOINT_SERVICE, INGRESS, place};
use crate::cloud::aws::{About, Located, Place, Resource};
use crate::model::{Kind, Obj, Object, kinds};
use crate::read::{Read, Reader, Unread};

static TARGET_GROUP_BINDING: Kind = Kind::of("elbv2.k8s.aws", "TargetGroupBinding");

pub struct Guarded {
    pub place: Place,
    /// The most telling first.
    pub things: Vec<About>,
    /// Something more, which cannot be asked about.
    pub also: Option<&'static str>,
}

impl From<Located> for Guarded {
    fn from(Located { place, resource }: Located) -> Self {
        Self { place, things: vec![About::Existence(resource)], also: None }
    }
}

type Inventory = fn(&Reader, &Object) -> Read<Option<Guarded>>;

static FINALIZERS: [(&Kind, &str, Inventory); 7] = [
    (&AWS_MACHINE, "awsmachine.infrastructure.cluster.x-k8s.io", machine),
    (&ENDPOINT_SERVICE, "hypershift.openshift.io/hypershift-operator-finalizer", endpoint_service),
    (&ENDPOINT_SERVICE, "hypershift.openshift.io/control-plane-operator-finalizer", endpoint),
    (&DNS_ZONE, "hive.openshift.io/dnszone", |read, zone| {
        Ok(place::of_zone(read, zone)?.map(Guarded::from))
    }),
    (&INGRESS, "ingress.k8s.aws/resources", |read, it| stack(read, it, "ingress.k8s.aws/stack")),
    (&kinds::SERVICE, "service.k8s.aws/resources", |read, it| {
        stack(read, it, "service.k8s.aws/stack")
    }),
    (&kinds::SERVICE, "service.kubernetes.io/load-balancer-cleanup", |read, service| {
        let also = Some("its security group and its rules in the Nodes' groups");
        Ok(load_balancer(read, service)?.map(|it| Guarded { also, ..it }))
    }),
];

pub fn by(read: &Reader, object: &Object, finalizer: &str) -> Read<Option<Guarded>> {
    let known = FINALIZERS.iter().find(|(kind, name, _)| object.is(kind) && *name == finalizer);
    known.map_or(Ok(None), |(.., inventory)| inventory(read, object))
}

pub fn is_known(object: &Object, finalizer: &str) -> bool {
    FINALIZERS.iter().any(|(kind, name, _)| object.is(kind) && *name == finalizer)
}

/// The tag that the Load Balancer Controller has put on all that it made for the object.
pub fn stack_tag(read: &Reader, object: &Object) -> Read<Option<Resource>> {
    let Some(prefix) = stack_prefix(object) else { return Ok(None) };
    tagged(read, &format!("{prefix}.k8s.aws/stack"), &object.id.short())
}

fn stack_prefix(object: &Object) -> Option<&'static str> {
    let has = |it: &&str| object.has_finalizer(&format!("{it}.k8s.aws/resources"));
    ["ingress", "service"].into_iter().find(has)
}

/// Other clusters use the same tags, and the controller tells its own by its `--cluster-name`.
/// Unless all of its copies are seen to have the same name, every cluster's resources count.
fn tagged(read: &Reader, key: &str, value: &str) -> Read<Option<Resource>> {
    const ARGUMENTS: &str = "/spec/template/spec/containers/0/args";
    let is_it = |it: &Object| it.name().ends_with("aws-load-balancer-controller");
    let copies = read.if_saved(|read| read.list(&kinds::DEPLOYMENT.everywhere(), is_it))?;
    let name = |copy: &Obj| {
        let name_in = |it: &Value| Some(it.as_str()?.strip_prefix("--cluster-name=")?.to_owned());
        let index =
            copy.peek(ARGUMENTS)?.as_array()?.iter().rposition(|it| name_in(it).is_some())?;
        name_in(copy.field(&format!("{ARGUMENTS}/{index}"))?)
    };
    let mut names = Vec::from_iter(copies.iter().map(name));
    names.dedup();
    let cluster = if let [only] = &names[..] { only.as_deref() } else { None };
    Ok(Resource::tagged(key, value, cluster).or(Resource::tagged(key, value, None)))
}

/// The Load Balancer Controller deletes its shared backend security group with the last object that
/// uses it. This gives the group's tag if no other user is staying.
pub fn backend_group(read: &Reader, object: &Object) -> Read<Option<Resource>> {
    if stack_prefix(object).is_none() {
        return Ok(None);
    }
    let is_the_controllers = |name: &String| {
        ["ingress.k8s.aws/resources", "service.k8s.aws/resources"].contains(&name.as_str())
            || name.starts_with("group.ingress.k8s.aws/")
    };
    let stays = |other: &Object| {
        other.id != object.id
            && !other.is_deleting()
            && other.meta.finalizers.iter().any(is_the_controllers)
    };
    let [ingresses, services] =
        [&INGRESS, &kinds::SERVICE].map(|kind| read.list(&kind.everywhere().metadata(), stays));
    let is_last = ingresses?.is_empty() && services?.is_empty();
    Ok(tagged(read, "elbv2.k8s.aws/resource", "backend-sg")?.filter(|_| is_last))
}

/// Without reading anything else: AWS might have something to say about it.
pub fn may_be_asked(object: &Object, finalizer: &str) -> bool {
    let ids = [
        "/spec/providerID",
        "/status/endpointServiceName",
        "/status/endpointID",
        "/status/aws/zoneID",
    ];
    is_known(object, finalizer)
        && (ids.iter().any(|at| object.field(at).is_some()) || address(object).is_some())
}

fn machine(read: &Reader, machine: &Object) -> Read<Option<Guarded>> {
    let has = |at| {
        machine
            .field(at)
            .is_some_and(|it| *it != "" && it.as_array().is_none_or(|it| !it.is_empty()))
    };
    let is_in_a_bucket = has("/spec/ignition/version")
        && machine.field("/spec/ignition/storageType").is_none_or(|it| it != "UnencryptedUserData");
    let others = [
        (has("/spec/cloudInit/secretPrefix"), "its bootstrap data in a secret store"),
        (is_in_a_bucket, "its Ignition data in S3"),
        (has("/spec/elasticIpPool"), "an elastic IP"),
        (has("/spec/dynamicHostAllocation"), "a dedicated host"),
        (has("/spec/networkInterfaces"), "its groups on network interfaces that stay"),
    ];
    let also = others.iter().find(|(has_it, _)| *has_it).map(|(_, what)| *what);
    Ok(place::of_machine(read, machine)?.map(|it| Guarded { also, ..it.into() }))
}

/// It is in the management cluster's account.
fn endpoint_service(read: &Reader, link: &Object) -> Read<Option<Guarded>> {
    let service = Located::parse(&read.view::<String>(link, "/status/endpointServiceName")?);
    service.map(|it| place::in_own_account(read, it).map(Guarded::from)).transpose()
}

fn endpoint(read: &Reader, link: &Object) -> Read<Option<Guarded>> {
    let text = |field| read.view::<String>(link, &format!("/status/{field}"));
    let (group, zone) = (text("securityGroupID")?, text("dnsZoneID")?);
    let names: Vec<String> = read.view(link, "/status/dnsNames")?;
    let named = [Resource::of_id(&text("endpointID")?)]
        .into_iter()
        .chain((!group.is_empty()).then(|| Resource::of_id(&group)))
        .chain(names.iter().map(|name| Resource::record(&zone, name)));
    let things: Option<Vec<_>> = named.map(|it| it.map(About::Existence)).collect();
    Ok(place::of_control_plane(read, link)?.zip(things).map(|(place, things)| Guarded {
        place,
        things,
        also: None,
    }))
}

fn address(object: &Object) -> Option<Located> {
    let addresses: Vec<LoadBalancerIngress> = object.parse("/status/loadBalancer/ingress").ok()?;
    let [only] = &addresses[..] else { return None };
    Located::parse(only.hostname.as_ref()?)
}

fn load_balancer(read: &Reader, object: &Object) -> Read<Option<Guarded>> {
    let address = address(object).filter(|_| object.is_deleting());
    address.map(|it| place::in_own_account(read, it).map(Guarded::from)).transpose()
}

/// Target groups and security groups can outlive their load balancer, and have the same tag.
fn stack(read: &Reader, object: &Object, tag: &'static str) -> Read<Option<Guarded>> {
    let Some(mut guarded) = load_balancer(read, object)? else { return Ok(None) };
    let Some(tagged) = tagged(read, tag, &object.id.short())? else { return Ok(None) };
    guarded.things.push(About::Existence(tagged));
    let is_its = |it: &Object| it.label(&format!("{tag}-name")) == Some(object.name());
    let bindings = match read
        .list_complete(&TARGET_GROUP_BINDING.within(object.namespace()).metadata(), is_its)
    {
        Ok(bindings) => (!bindings.is_empty()).then_some("its TargetGroupBindings"),
        Err(Unread::NotSaved) => Some("any TargetGroupBindings, which the dump may lack"),
        Err(unread) => return Err(unread),
    };
    Ok(Some(Guarded { also: bindings, ..guarded }))
}
