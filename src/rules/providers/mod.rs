//! Cluster API's infrastructure providers.

mod agent;
pub mod aws;
pub mod azure;
mod finalizer;
mod stranded;

use crate::rules::support::Check;

pub static CHECKS: &[&Check] = &[
    &agent::hook::CHECK,
    &agent::machine::CHECK,
    &agent::cluster::CHECK,
    &aws::machine::CHECK,
    &aws::gone::CHECK,
    &aws::EVIDENCE,
    &azure::customer::CHECK,
    &azure::gone::CHECK,
    &azure::failure::CHECK,
    &azure::identity::CHECK,
    &stranded::CHECK,
    &finalizer::CHECK,
];
