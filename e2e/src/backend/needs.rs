//! The sort of cluster that a scenario needs.

use crate::kinds::Kind;

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// It keeps to its own namespaces.
    Shared,
    /// It has a cluster to itself while it runs, and needs only the example kinds.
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
