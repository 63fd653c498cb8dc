//! Open Cluster Management, and fleetconfig on top of it.

mod add_on;
mod agent;
mod applied_work;
mod cluster_manager;
mod drain;
mod hook_job;
mod hub;
pub mod identity;
mod klusterlet;
mod lost;
mod managed_cluster;
mod never_joined;
mod placement;
mod put_back;
mod reach;
mod registration;
mod requests;
mod spoke;
mod work;

use crate::controller::{Place, Spec};
use crate::model::Kind;
use crate::rules::support::Check;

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
static ROLE_BINDING: Kind = Kind::of("rbac.authorization.k8s.io", "RoleBinding");

const WORK_FINALIZER: &str = "cluster.open-cluster-management.io/manifest-work-cleanup";
/// This is on a Hub and on a Spoke.
const HUB_CLEANUP: &str = "fleetconfig.open-cluster-management.io/hub-cleanup";
const PREFLIGHT: &str = "fleetconfig.open-cluster-management.io/hub-cleanup-preflight";
const SPOKE_CLEANUP: &str = "fleetconfig.open-cluster-management.io/spoke-cleanup";

const DRAIN_PROPOSAL: &str = "https://github.com/open-cluster-management-io/lab/pull/76";
const WORK_SOURCE: &str =
    "https://github.com/open-cluster-management-io/ocm/tree/main/pkg/work/spoke/controllers";

static FLEETCONFIG: Spec = Spec {
    title: Some("the fleetconfig controller"),
    finalizers: &[HUB_CLEANUP, PREFLIGHT],
    place: Place::Usually("fleetconfig-system"),
    workloads: &["fleetconfig-controller-manager"],
    ..Spec::UNKNOWN
};

/// The hub's controllers share its namespace, and several may update each kind.
const ON_THE_HUB: Spec = Spec {
    place: Place::Usually("open-cluster-management-hub"),
    siblings: &["cluster-manager-*", "fleetconfig-*"],
    ..Spec::UNKNOWN
};

static ADD_ON_MANAGER: Spec = Spec {
    title: Some("the hub's add-on manager"),
    finalizers: &["*/*addon-pre-delete"],
    workloads: &["cluster-manager-addon-manager-controller"],
    ..ON_THE_HUB
};

static REGISTRATION: Spec = Spec {
    title: Some("the hub's registration controller"),
    finalizers: &["cluster.open-cluster-management.io/*cleanup"],
    workloads: &["cluster-manager-registration-controller"],
    leases: &["registration-controller-lock"],
    ..ON_THE_HUB
};
