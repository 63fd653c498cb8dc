//! Hive: cluster deployments, their deprovisions, DNS zones, claims and pools.

mod blocked;
mod credentials;
mod deployment;
mod deprovision;
mod dns_zone;
pub mod keep;
mod namespace;
mod paused;
mod pool;
mod private_link;
mod switch;
mod uninstall;
mod uninstall_log;

use serde::Deserialize;

use crate::controller::{Controller, Place, Spec};
use crate::model::{Kind, Object};
use crate::read::{Read, Reader};
use crate::rules::support::Check;

pub static CHECKS: &[&Check] = &[
    &uninstall::CHECK,
    &paused::CHECK,
    &deployment::CHECK,
    &namespace::CHECK,
    &dns_zone::CHECK,
    &pool::CHECK,
    &private_link::CHECK,
];

const GROUP: &str = "hive.openshift.io";
static CLUSTER_DEPLOYMENT: Kind = Kind::of(GROUP, "ClusterDeployment");
static DEPROVISION: Kind = Kind::of(GROUP, "ClusterDeprovision");
static DNS_ZONE: Kind = Kind::of(GROUP, "DNSZone");
static CONFIG: Kind = Kind::of(GROUP, "HiveConfig");

const FINALIZER: &str = "hive.openshift.io/deprovision";
const DEPLOYMENT_LABEL: &str = "hive.openshift.io/cluster-deployment-name";

const TROUBLESHOOTING: &str =
    "https://github.com/openshift/hive/blob/master/docs/troubleshooting.md";
const DEPLOYMENT_SOURCE: &str = "https://github.com/openshift/hive/blob/master/pkg/controller/clusterdeployment/clusterdeployment_controller.go";

static CONTROLLERS: Spec = Spec {
    title: Some("Hive"),
    finalizers: &["hive.openshift.io/*"],
    place: Place::Usually(USUAL_NAMESPACE),
    workloads: &["hive-controllers"],
    labels: &[("hive.openshift.io/component", "hive-controllers")],
    leases: &["hive-controllers-leader"],
    siblings: &["hive-clustersync", "hive-machinepool", "hiveadmission"],
    is_external: false,
};
const USUAL_NAMESPACE: &str = "hive";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    target_namespace: String,
    maintenance_mode: bool,
    deprovisions_disabled: bool,
}

/// Its defaults where there is none.
fn config(read: &Reader) -> Read<Config> {
    read.if_saved(|read| {
        read.get(&CONFIG.id("", "hive"))?.map_or(Ok(Config::default()), |it| read.spec(&it))
    })
}

/// Hive's operator acts on an edit only a while later.
fn config_change(read: &Reader) -> Option<crate::references::Change> {
    crate::references::Change::last_of(
        &*read.if_saved(|read| read.get(&CONFIG.id("", "hive"))).ok()??,
    )
}

/// A HiveConfig shows that Hive's operator has installed it in this cluster, and says where.
fn controllers(read: &Reader, object: &Object) -> Controller {
    let is_configured =
        read.if_saved(|read| read.get(&CONFIG.id("", "hive"))).is_ok_and(|found| found.is_some());
    let stated = config(read).map(|config| config.target_namespace).unwrap_or_default();
    let namespace = if stated.is_empty() { USUAL_NAMESPACE } else { &stated };
    let place = if is_configured { Place::Stated(namespace) } else { CONTROLLERS.place };
    CONTROLLERS.at(place).find(read, object)
}

fn is_set(object: &Object, annotation: &str) -> bool {
    object.annotation(annotation).is_some_and(crate::text::is_true_in_go)
}
