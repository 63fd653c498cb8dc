//! The AWS provider (CAPA).

pub mod credentials;
pub mod machine;

use crate::model::Kind;
use crate::rules::cluster_api::INFRASTRUCTURE_GROUP;

pub static AWS_MACHINE: Kind = Kind::of(INFRASTRUCTURE_GROUP, "AWSMachine");
