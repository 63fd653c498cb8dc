//! Each scenario builds a state, shows that it stays stuck, and checks the diagnosis, the writes and the end.

use anyhow::Result;
use futures::future::LocalBoxFuture;

use crate::kinds::Kind;
use crate::world::World;

pub struct Scenario {
    pub name: &'static str,
    pub about: &'static str,
    pub(crate) needs: Needs,
    pub(crate) play: for<'a> fn(&'a World<'a>) -> LocalBoxFuture<'a, Result<()>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Needs {
    /// It keeps to its own namespaces.
    Shared,
    /// It breaks something for the whole cluster, and needs only the example kinds.
    DedicatedSmall,
    /// The same, with every kind.
    Dedicated,
    /// A cluster of its own that serves Cluster API as v1beta1.
    V1beta1,
    /// As `Shared`, but only on kind.
    Kubelet,
}

impl Needs {
    pub fn capi_version(self) -> &'static str {
        if self == Self::V1beta1 { "v1beta1" } else { "v1beta2" }
    }

    pub fn includes(self, kind: &Kind) -> bool {
        self != Self::DedicatedSmall || kind.group.ends_with("example.com")
    }
}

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
mod azure;
mod catalog;
mod cluster_api;
mod consent;
mod control_plane_namespace;
mod faults;
mod hive;
mod hypershift;
mod machines;
mod namespaces;
mod ocm;
mod operators;
mod ownership;
mod pods;
mod preflight;
mod races;
mod real_node;
mod rights;
mod storage;
mod survey;
mod waiting;

pub fn all() -> Vec<&'static Scenario> {
    let families = [
        agent::SCENARIOS,
        control_plane_namespace::SCENARIOS,
        cluster_api::SCENARIOS,
        consent::SCENARIOS,
        access::SCENARIOS,
        namespaces::SCENARIOS,
        admission::SCENARIOS,
        pods::SCENARIOS,
        storage::SCENARIOS,
        ownership::SCENARIOS,
        operators::SCENARIOS,
        catalog::SCENARIOS,
        rights::SCENARIOS,
        azure::SCENARIOS,
        aws::SCENARIOS,
        hypershift::SCENARIOS,
        machines::SCENARIOS,
        hive::SCENARIOS,
        ocm::SCENARIOS,
        survey::SCENARIOS,
        waiting::SCENARIOS,
        preflight::SCENARIOS,
        faults::SCENARIOS,
        races::SCENARIOS,
        real_node::SCENARIOS,
    ];
    families.into_iter().flatten().collect()
}
