//! Open Cluster Management, and fleetconfig on top of it.

pub mod add_on;
mod drain;
pub mod hub;
pub mod managed_cluster;
mod never_joined;
mod placement;
mod reach;
pub mod spoke;
pub mod work;

use crate::cluster::Kind;
use crate::diagnosis::liveness::Installed;

const FLEETCONFIG_GROUP: &str = "fleetconfig.open-cluster-management.io";
static SPOKE: Kind = Kind::of(FLEETCONFIG_GROUP, "Spoke");
static MANAGED_CLUSTER: Kind = Kind::of("cluster.open-cluster-management.io", "ManagedCluster");
static WORK: Kind = Kind::of("work.open-cluster-management.io", "ManifestWork");
static ADD_ON: Kind = Kind::of("addon.open-cluster-management.io", "ManagedClusterAddOn");

/// On a Hub and on a Spoke.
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
static REGISTRATION: Installed = controller(
    "the hub's registration controller",
    "open-cluster-management-hub",
    "cluster-manager-registration-controller",
    Some("registration-controller-lock"),
);
