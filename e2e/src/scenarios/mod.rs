//! Each scenario builds a state, shows that it stays stuck, and checks the diagnosis, the writes and the end.

use crate::backend::Needs;
use crate::scenario::Scenario;

/// Declares a module's `SCENARIOS`: a line about each, then `"name": Needs => function`.
macro_rules! scenarios {
    ($(#[doc = $about:literal] $name:literal: $needs:ident => $play:expr,)*) => {
        pub static SCENARIOS: &[super::Scenario] = &[$(super::Scenario {
            name: $name,
            about: $about,
            needs: super::Needs::$needs,
            play: |world| Box::pin($play(world)),
        }),*];
    };
}

mod access;
mod admission;
mod agent;
mod aws;
mod aws_network;
mod azure;
mod catalog;
mod certificates;
mod cluster_api;
mod comebacks;
mod consent;
mod control_plane_namespace;
mod credentials;
mod faults;
mod fleet;
mod hive;
mod hypershift;
mod jobs;
mod keeping;
mod machines;
mod manifests;
mod matching;
mod monitor;
mod namespaces;
mod ocm;
mod operators;
mod ownership;
mod pods;
mod preflight;
mod races;
mod real_node;
mod remote;
mod rescue;
mod reviewed;
mod rights;
mod shared_resources;
mod shells;
mod stages;
mod storage;
mod survey;
mod teardowns;
mod uninstalls;
mod waiting;

/// They start in this order, so the families with the longest scenarios come first.
pub fn all() -> Vec<&'static Scenario> {
    let families = [
        comebacks::SCENARIOS,
        stages::SCENARIOS,
        teardowns::SCENARIOS,
        uninstalls::SCENARIOS,
        shells::SCENARIOS,
        jobs::SCENARIOS,
        monitor::SCENARIOS,
        real_node::SCENARIOS,
        faults::SCENARIOS,
        catalog::SCENARIOS,
        agent::SCENARIOS,
        aws::SCENARIOS,
        aws_network::SCENARIOS,
        azure::SCENARIOS,
        remote::SCENARIOS,
        waiting::SCENARIOS,
        preflight::SCENARIOS,
        matching::SCENARIOS,
        manifests::SCENARIOS,
        rescue::SCENARIOS,
        keeping::SCENARIOS,
        control_plane_namespace::SCENARIOS,
        cluster_api::SCENARIOS,
        consent::SCENARIOS,
        credentials::SCENARIOS,
        certificates::SCENARIOS,
        namespaces::SCENARIOS,
        admission::SCENARIOS,
        pods::SCENARIOS,
        storage::SCENARIOS,
        ownership::SCENARIOS,
        operators::SCENARIOS,
        rights::SCENARIOS,
        shared_resources::SCENARIOS,
        hypershift::SCENARIOS,
        machines::SCENARIOS,
        hive::SCENARIOS,
        ocm::SCENARIOS,
        fleet::SCENARIOS,
        survey::SCENARIOS,
        races::SCENARIOS,
        access::SCENARIOS,
        reviewed::SCENARIOS,
    ];
    families.into_iter().flatten().collect()
}

#[test]
fn each_scenario_that_kind_leaves_out_exists_and_is_documented() {
    for (name, _) in crate::scenario::NOT_ON_KIND {
        assert!(all().iter().any(|it| it.name == *name), "no scenario is {name}");
        let page = include_str!("../../../docs/testing.md");
        assert!(page.contains(&format!("`{name}`")), "docs/testing.md does not name {name}");
    }
}
