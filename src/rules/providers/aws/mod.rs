//! The AWS provider (CAPA), and what AWS itself says about the things that finalizers guard.

pub mod credentials;
pub mod gone;
pub mod guarded;
mod leftovers;
pub mod machine;
mod network;
mod ownership;
pub mod place;
#[cfg(test)]
mod tests;

use crate::diagnosis::RuleContext;
use crate::model::Kind;
use crate::read::Read;
use crate::rules::cluster_api::INFRASTRUCTURE_GROUP;
use crate::rules::hosting;
use crate::rules::support::{Check, Kinds, Phase};

pub static AWS_MACHINE: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AWSMachine");
pub static AWS_CLUSTER: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AWSCluster");
static EKS_CONTROL_PLANE: Kind =
    Kind::of("controlplane.cluster.x-k8s.io", "AWSManagedControlPlane");
pub static ENDPOINT_SERVICE: Kind = Kind::of(hosting::GROUP, "AWSEndpointService");
static DNS_ZONE: Kind = Kind::of("hive.openshift.io", "DNSZone");
static INGRESS: Kind = Kind::of("networking.k8s.io", "Ingress");

pub static EVIDENCE: Check = Check { kinds: Kinds::Any, phase: Phase::Cloud, rules: &[], run };

fn run(cx: &mut RuleContext) -> Read<()> {
    leftovers::locate(cx);
    if cx.object.is_deleting() {
        let (read, object) = (cx.read, cx.object);
        cx.amend_causes(|cause| gone::add_what_exists(read, object, cause));
    }
    Ok(())
}
