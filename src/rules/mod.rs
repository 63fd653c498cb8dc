//! What each project's controllers wait for. Each file is one cause, or one kind's order of deletion.

mod catalog;
mod cluster_api;
mod controller;
mod hive;
mod hypershift;
mod kubernetes;
mod ocm;
mod order;
mod unexplained;

pub use catalog::{Catalog, Entry, Removal};

use crate::cluster::{Object, ObjectId, Read, Reader};
use crate::diagnosis::{Exam, Rule, Rulebook};

/// One look at an object, and the rules that it can report.
pub struct Check {
    rules: &'static [&'static Rule],
    /// Returns at once for an object that is none of its business.
    run: fn(&mut Exam) -> Read<()>,
}

/// In order: a hold belongs to the first check that claims it, and later checks see earlier waits.
static CHECKS: &[&Check] = &[
    &hypershift::grace_period::CHECK,
    &hypershift::hosted_cluster::CHECK,
    &hypershift::destroy_cli::CHECK,
    &cluster_api::azure::customer::CHECK,
    &hypershift::node_pool::CHECK,
    &hypershift::karpenter::CHECK,
    &hypershift::private_link::CHECK,
    &hypershift::control_plane::CHECK,
    &hypershift::component::CHECK,
    &cluster_api::cluster::CHECK,
    &cluster_api::groups::CHECK,
    &cluster_api::machine::CHECK,
    &cluster_api::drain::CHECK,
    &cluster_api::etcd_hook::CHECK,
    &cluster_api::agent::hook::CHECK,
    &cluster_api::hook::CHECK,
    &cluster_api::stranded::CHECK,
    &cluster_api::paused::CHECK,
    &cluster_api::core::CHECK,
    &cluster_api::agent::machine::CHECK,
    &cluster_api::agent::cluster::CHECK,
    &cluster_api::azure::gone::CHECK,
    &cluster_api::azure::failure::CHECK,
    &cluster_api::azure::identity::CHECK,
    &cluster_api::aws::CHECK,
    &cluster_api::infrastructure::CHECK,
    &hive::on_purpose::CHECK,
    &hive::deployment::CHECK,
    &hive::private_link::CHECK,
    &hive::uninstall::CHECK,
    &hive::dns_zone::CHECK,
    &hive::pool::CHECK,
    &ocm::hub::CHECK,
    &ocm::spoke::CHECK,
    &ocm::managed_cluster::CHECK,
    &ocm::add_on::CHECK,
    &ocm::work::CHECK,
    &kubernetes::namespace::CHECK,
    &kubernetes::api_service::CHECK,
    &kubernetes::conversion::CHECK,
    &kubernetes::pod::CHECK,
    &kubernetes::in_use::CHECK,
    &kubernetes::volume::CHECK,
    &kubernetes::load_balancer::CHECK,
    &kubernetes::crd::CHECK,
    &kubernetes::owner::CHECK,
    &kubernetes::cycle::CHECK,
    &kubernetes::unreleased::CHECK,
];

/// After the catalog has had every finalizer that is left.
static LAST_CHECKS: &[&Check] = &[
    &kubernetes::forced_namespace::CHECK,
    &kubernetes::admission::CHECK,
    &kubernetes::admission::ahead::CHECK,
    &order::CHECK,
    &unexplained::CHECK,
];

pub struct Registry {
    pub catalog: Catalog,
}

impl Rulebook for Registry {
    fn examine(&self, exam: &mut Exam) {
        // A check that could not read stops there, and the reader has recorded the gap.
        CHECKS.iter().for_each(|check| _ = (check.run)(exam));
        catalog::check::run(exam, &self.catalog);
        LAST_CHECKS.iter().for_each(|check| _ = (check.run)(exam));
    }

    fn containers(&self, read: &Reader, object: &Object) -> Read<Vec<ObjectId>> {
        let mut containers = hypershift::containers(read, object)?;
        containers.extend(cluster_api::cluster_id(object));
        Ok(containers)
    }
}

/// Every rule, by ID.
pub fn documented() -> Vec<&'static Rule> {
    let checked = CHECKS.iter().chain(LAST_CHECKS).flat_map(|check| check.rules);
    let mut rules: Vec<_> =
        checked.chain(controller::RULES).chain(catalog::check::RULES).copied().collect();
    rules.sort_by_key(|rule| rule.id);
    rules
}
