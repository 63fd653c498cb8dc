//! The Azure provider (CAPZ), and what Azure itself can prove.

pub mod customer;
pub mod failure;
pub mod gone;
pub mod identity;
mod inventory;
mod shared;

pub use inventory::{Inventory, account_in, leftover, leftovers};

use crate::model::Kind;
use crate::rules::cluster_api::INFRASTRUCTURE_GROUP;

pub static AZURE_MACHINE: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AzureMachine");
static AZURE_CLUSTER: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AzureCluster");
static IDENTITY: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AzureClusterIdentity");

const PROVIDER_SOURCE: &str = "https://github.com/kubernetes-sigs/cluster-api-provider-azure/blob/main/controllers/azuremachine_controller.go";

pub const WITH_CREDENTIALS: &str = "Add --azure-creds or --azure-cli to ask Azure whether its resource group or its \
    resources are already gone, in which case nothing is lost, and whether the network is still there.";
