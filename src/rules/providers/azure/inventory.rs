//! What an AzureMachine or an AzureCluster has in Azure, as the Kubernetes objects tell it.

use serde::Deserialize;

use super::{AZURE_CLUSTER, AZURE_MACHINE, IDENTITY, shared};
use crate::cloud::{Account, Location, azure};
use crate::diagnosis::Leftover;
use crate::model::{Obj, Opaque};
use crate::read::{Read, Reader};
use crate::references::Reference;
use crate::rules::cluster_api::{self, cluster_of, infrastructure};
use crate::rules::hosting;

const BILLED: &str = "It stays, and may still be billed.";

/// Each entry is a resource type in lower case, what to call it, and what to say of it.
const TYPES: [(&str, &str, &str); 6] = [
    ("/virtualmachines/", "Azure VM", BILLED),
    ("/networkinterfaces/", "Azure NIC", BILLED),
    ("/disks/", "Azure disk", BILLED),
    (
        "/publicipaddresses/",
        "Azure public IP",
        "It stays, and may still be billed. It is the cluster's own only if a tag on it says so.",
    ),
    (
        "/availabilitysets/",
        "Azure availability set",
        "It stays, if there is one. The provider would have deleted it with its last VM.",
    ),
    ("/inboundnatrules/", "Azure NAT rule", "It may stay in the API server's load balancer."),
];

/// Each entry is a resource type in lower case, and a condition whose reason `Deleted` shows it to be gone.
/// Each try resets `VMRunning`, but the provider deletes the disks only after the VM.
const DELETED_WITH: [(&str, &str); 7] = [
    ("/virtualmachines/", "VMRunning"),
    ("/virtualmachines/", "DisksReady"),
    ("/disks/", "DisksReady"),
    ("/availabilitysets/", "AvailabilitySetReady"),
    ("/networkinterfaces/", "NetworkInterfacesReady"),
    ("/inboundnatrules/", "InboundNATRulesReady"),
    ("/publicipaddresses/", "PublicIPsReady"),
];

pub struct Inventory {
    pub account: Account,
    /// Every resource group that may hold its resources.
    pub groups: Vec<String>,
    /// Of a machine, in the order in which they must be deleted.
    pub resources: Vec<String>,
    /// The provider deletes a machine's availability set with its last VM. This is set if no other machine stays in it.
    pub availability_set: Option<String>,
    /// A control-plane machine has this rule in the cluster's load balancer.
    pub nat_rule: Option<String>,
    /// This is the VM of the machine's `providerID`.
    known_vm: Option<String>,
    /// Azure may still be creating something, so that its absence proves nothing.
    pub is_creating: bool,
    /// Azure has accepted a delete, which is still running.
    pub is_deleting: bool,
    pub azure_cluster: Option<Obj>,
    has_managed_identities: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Platform {
    cloud: String,
    #[serde(rename = "tenantID")]
    tenant_id: String,
    azure_authentication_config: Authentication,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Authentication {
    managed_identities: Option<Opaque>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClusterSpec {
    #[serde(rename = "subscriptionID")]
    subscription_id: String,
    resource_group: String,
    azure_environment: String,
    identity_ref: Reference,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MachineSpec {
    #[serde(rename = "providerID")]
    provider_id: String,
    network_interfaces: Vec<Opaque>,
    os_disk: OsDisk,
    data_disks: Vec<DataDisk>,
    #[serde(rename = "allocatePublicIP")]
    allocate_public_ip: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DataDisk {
    name_suffix: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OsDisk {
    os_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Network {
    vnet: VirtualNetwork,
    #[serde(rename = "privateDNSZoneResourceGroup")]
    dns_zone_group: String,
}

/// The cluster's own, or one that it is peered with.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VirtualNetwork {
    resource_group: String,
    peerings: Vec<VirtualNetwork>,
}

#[derive(Deserialize)]
struct Operation {
    #[serde(rename = "type")]
    method: String,
}

/// The hosted cluster's own word, since HyperShift does not put the cloud on the AzureCluster.
fn hosted_platform(read: &Reader, namespace: &str) -> Read<Platform> {
    hosting::spec_carrier(read, namespace)?
        .map_or(Ok(Platform::default()), |it| read.view(&it, "/spec/platform/azure"))
}

/// For objects in a control-plane namespace.
pub fn account_in(read: &Reader, namespace: &str) -> Read<Account> {
    hosted_platform(read, namespace)
        .map(|platform| Account { cloud: platform.cloud, tenant: platform.tenant_id })
}

/// Each resource by its ID where the objects tell them, and otherwise in general terms.
pub fn leftovers(read: &Reader, object: &Obj) -> Read<Vec<Leftover>> {
    let mut by_id =
        Inventory::of(read, object)?.map(|inventory| inventory.leftovers()).unwrap_or_default();
    if by_id.is_empty() {
        return infrastructure::leftovers(read, object);
    }
    for (part, condition) in DELETED_WITH {
        if object.condition(condition).is_some_and(|condition| condition.reason == "Deleted") {
            by_id.retain(|leftover| !leftover.id.to_lowercase().contains(part));
        }
    }
    Ok(by_id)
}

impl Inventory {
    /// `None` for any other kind.
    pub fn of(read: &Reader, object: &Obj) -> Read<Option<Self>> {
        let azure_cluster = match &object.id.kind {
            kind if *kind == AZURE_CLUSTER => Some(object.clone()),
            kind if *kind != AZURE_MACHINE => return Ok(None),
            _ => match cluster_of(read, object)? {
                Some(cluster) => read.if_saved(|read| {
                    read.spec::<cluster_api::ClusterSpec>(&cluster)?
                        .infrastructure_ref
                        .follow(read, &cluster)
                })?,
                None => None,
            },
        };
        let spec: ClusterSpec =
            azure_cluster.as_ref().map_or(Ok(ClusterSpec::default()), |it| read.spec(it))?;
        let platform = match hosting::is_hosted(read, object)? {
            true => read.if_saved(|read| hosted_platform(read, object.namespace()))?,
            false => Platform::default(),
        };
        let tenant = match platform.tenant_id {
            named if !named.is_empty() || spec.identity_ref.name.is_empty() => named,
            _ => {
                let Reference { name, namespace, .. } = &spec.identity_ref;
                let id = IDENTITY
                    .id(if namespace.is_empty() { object.namespace() } else { namespace }, name);
                let identity = read.if_saved(|read| read.get(&id)).unwrap_or_default();
                identity
                    .map_or(Ok(String::new()), |identity| read.view(&identity, "/spec/tenantID"))?
            }
        };
        let cloud = if platform.cloud.is_empty() { spec.azure_environment } else { platform.cloud };
        let operations: Vec<Operation> = read.view(object, "/status/longRunningOperationStates")?;
        let mut inventory = Self {
            account: Account { cloud, tenant },
            groups: Vec::new(),
            resources: Vec::new(),
            availability_set: None,
            nat_rule: None,
            known_vm: None,
            is_creating: operations.iter().any(|operation| operation.method != "DELETE"),
            is_deleting: operations.iter().any(|operation| operation.method == "DELETE"),
            azure_cluster,
            has_managed_identities: platform
                .azure_authentication_config
                .managed_identities
                .is_some(),
        };
        let in_subscription =
            |group: &str| format!("/subscriptions/{}/resourceGroups/{group}", spec.subscription_id);
        if object.is(&AZURE_MACHINE) {
            let group = in_subscription(&spec.resource_group);
            let vm = inventory.add_machine(object.name(), &read.spec(object)?, &group);
            if let Some(cluster) = &inventory.azure_cluster
                && azure::group_of(&group).is_some()
            {
                let id = |part| format!("{group}/providers/Microsoft.{part}");
                inventory.availability_set =
                    shared::availability_set(read, object, cluster)?.map(id);
                inventory.nat_rule = shared::nat_rule(read, object, cluster, &vm)?.map(id);
            }
        } else {
            let Network { vnet, dns_zone_group } = read.view(object, "/spec/networkSpec")?;
            let peered = vnet.peerings.iter().map(|peer| &peer.resource_group);
            for group in [&spec.resource_group, &vnet.resource_group, &dns_zone_group]
                .into_iter()
                .chain(peered)
            {
                inventory.add_group(&in_subscription(group));
            }
        }
        Ok(Some(inventory))
    }

    fn add_group(&mut self, id: &str) {
        if let Some(group) = azure::group_of(id)
            .filter(|new| !self.groups.iter().any(|it| it.eq_ignore_ascii_case(new)))
        {
            self.groups.push(group.to_owned());
        }
    }

    /// The provider finds these by the same names when it deletes them. This returns the name of the VM.
    fn add_machine(&mut self, name: &str, spec: &MachineSpec, cluster_group: &str) -> String {
        let known_vm =
            spec.provider_id.strip_prefix("azure://").filter(|id| azure::group_of(id).is_some());
        self.add_group(cluster_group);
        self.add_group(known_vm.unwrap_or_default());
        let derived = vm_name(name, spec);
        let vm = known_vm.and_then(|id| id.rsplit('/').next()).unwrap_or(&derived);
        let mut parts = vec![format!("Compute/virtualMachines/{vm}")];
        match spec.network_interfaces.len() {
            0 | 1 => parts.push(format!("Network/networkInterfaces/{vm}-nic")),
            several => parts.extend(
                (0..several).map(|index| format!("Network/networkInterfaces/{vm}-nic-{index}")),
            ),
        }
        parts.push(format!("Compute/disks/{vm}_OSDisk"));
        parts.extend(
            spec.data_disks.iter().map(|disk| format!("Compute/disks/{vm}_{}", disk.name_suffix)),
        );
        parts
            .extend(spec.allocate_public_ip.then(|| format!("Network/publicIPAddresses/pip-{vm}")));
        for part in parts {
            self.resources.extend(
                self.groups.iter().map(|group| format!("{group}/providers/Microsoft.{part}")),
            );
        }
        self.known_vm = known_vm.map(str::to_owned);
        vm.to_owned()
    }

    pub fn sweeper(&self) -> &'static str {
        match self.has_managed_identities {
            true => {
                "This cluster has managed identities, so its managed service is expected to sweep them."
            }
            false => {
                "This cluster is self-managed, so nothing sweeps them: the receipt has the az commands."
            }
        }
    }

    /// Empty where the objects do not say where its resources are.
    fn leftovers(&self) -> Vec<Leftover> {
        let ids = if self.resources.is_empty() { &self.groups } else { &self.resources };
        // Where the objects disagree on the group, a name in either may be another machine's.
        let is_placed = |id: &str| {
            self.groups.len() == 1
                || self.known_vm.as_ref().is_some_and(|vm| vm.eq_ignore_ascii_case(id))
        };
        let all = ids.iter().chain(&self.availability_set).chain(&self.nat_rule);
        all.map(|id| described(&self.account, id, is_placed(id))).collect()
    }
}

/// Windows allows 15 characters, so the provider keeps the first 9 and the last 5.
fn vm_name(name: &str, spec: &MachineSpec) -> String {
    if spec.os_disk.os_type != "Windows" || name.len() <= 15 || !name.is_ascii() {
        return name.to_owned();
    }
    let (start, end) = (&name[..9], &name[name.len() - 5..]);
    format!("{}-{end}", start.strip_suffix('-').unwrap_or(start))
}

/// The ID must be one that the object itself gives.
pub fn leftover(account: &Account, id: &str) -> Leftover {
    described(account, id, true)
}

fn described(account: &Account, id: &str, is_the_objects: bool) -> Leftover {
    let (kind, note) = match TYPES.iter().find(|(part, ..)| id.to_lowercase().contains(part)) {
        _ if azure::group_of(id) == Some(id) => {
            ("Azure resource group", "What the provider made in it stays.")
        }
        Some((_, kind, note)) => (*kind, *note),
        None => ("Azure resource", BILLED),
    };
    let cleanup = azure::delete_command(id).filter(|_| is_the_objects);
    Leftover {
        location: Location {
            azure: Some(account.clone()),
            owned: Some(cleanup.is_some()),
            ..Location::default()
        },
        cleanup,
        ..Leftover::new(kind, id, note)
    }
}
