//! What the runner knows about a scenario.

use anyhow::Result;
use futures::future::LocalBoxFuture;

use crate::backend::{Needs, Target};
use crate::world::World;

pub struct Scenario {
    pub name: &'static str,
    pub about: &'static str,
    pub(crate) needs: Needs,
    pub(crate) play: for<'a> fn(&'a World<'a>) -> LocalBoxFuture<'a, Result<()>>,
}

const IN_A_POD: &str = "the writes of a provider in a Pod cannot be held back";

/// Each with the reason.
pub(crate) const NOT_ON_KIND: &[(&str, &str)] = &[
    (
        "operator-states",
        "it binds a Deployment's Pod to a pretend Node, and the real scheduler gets there first",
    ),
    ("certificates-client", "only the local API server trusts its certificate"),
    ("credentials-certificate", "only the local API server trusts its certificate"),
    ("teardown-hosted", IN_A_POD),
    ("teardown-azure", IN_A_POD),
    ("stages-crashing-provider", IN_A_POD),
    ("stages-uninstalled-provider", IN_A_POD),
    ("stages-repair", IN_A_POD),
    ("wait-restart", "it kills the API server as a local process"),
    ("comeback-restart", "it kills the API server as a local process"),
];

impl Scenario {
    /// The reason, if it cannot.
    pub fn cannot_run_on(&self, target: Target) -> Option<&'static str> {
        match target {
            Target::Local => (self.needs == Needs::Kubelet).then_some("it needs a real kubelet"),
            Target::Kind => NOT_ON_KIND.iter().find(|it| it.0 == self.name).map(|it| it.1),
        }
    }
}
