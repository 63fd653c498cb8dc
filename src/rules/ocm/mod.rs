//! Open Cluster Management, and fleetconfig on top of it.

mod add_on;
mod agent;
mod applied_work;
mod cluster_manager;
mod drain;
mod hook_job;
mod hub;
pub mod identity;
mod managed_cluster;
mod never_joined;
mod placement;
mod put_back;
mod reach;
mod spoke;
mod work;

use crate::model::Kind;
use crate::rules::support::Check;
use crate::rules::support::liveness::Installed;

pub static CHECKS: &[&Check] = &[
    &hub::CHECK,
    &spoke::CHECK,
    &managed_cluster::CHECK,
    &add_on::CHECK,
    &work::CHECK,
    &put_back::CHECK,
    &applied_work::CHECK,
    &cluster_manager::CHECK,
];

const FLEETCONFIG_GROUP: &str = "fleetconfig.open-cluster-management.io";
static SPOKE: Kind = Kind::of(FLEETCONFIG_GROUP, "Spoke");
static MANAGED_CLUSTER: Kind = Kind::of("cluster.open-cluster-management.io", "ManagedCluster");
static WORK: Kind = Kind::of("work.open-cluster-management.io", "ManifestWork");
static REPLICA_SET: Kind = Kind::of("work.open-cluster-management.io", "ManifestWorkReplicaSet");
static APPLIED_WORK: Kind = Kind::of("work.open-cluster-management.io", "AppliedManifestWork");
static KLUSTERLET: Kind = Kind::of("operator.open-cluster-management.io", "Klusterlet");
static ADD_ON: Kind = Kind::of("addon.open-cluster-management.io", "ManagedClusterAddOn");

/// On a Hub and on a Spoke.
const WORK_FINALIZER: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
const HUB_CLEANUP: &str = "fleetconfig.open-cluster-management.io/hub-cleanup";
const PREFLIGHT: &str = "fleetconfig.open-cluster-management.io/hub-cleanup-preflight";
const SPOKE_CLEANUP: &str = "fleetconfig.open-cluster-management.io/spoke-cleanup";

const DRAIN_PROPOSAL: &str = "https://github.com/open-cluster-management-io/lab/pull/76";
const WORK_SOURCE: &str =
    "https://github.com/open-cluster-management-io/ocm/tree/main/pkg/work/spoke/controllers";

const fn controller(
    title: &'static str,
    namespace: &'static str,
    deployment: &'static str,
    lease: Option<&'static str>,
) -> Installed {
    Installed { title, namespace, deployment, label: None, lease, always_so_named: false }
}

static FLEETCONFIG: Installed = controller(
    "the fleetconfig controller",
    "fleetconfig-system",
    "fleetconfig-controller-manager",
    None,
);
static ADD_ON_MANAGER: Installed = controller(
    "the hub's add-on manager",
    "open-cluster-management-hub",
    "cluster-manager-addon-manager-controller",
    None,
);

static REGISTRATION: Installed = controller(
    "the hub's registration controller",
    "open-cluster-management-hub",
    "cluster-manager-registration-controller",
    Some("registration-controller-lock"),
);
