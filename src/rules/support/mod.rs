//! What rules are built from: finding a controller, reading its state, and quoting evidence.

mod check;
pub mod controller;
mod controller_log;
pub mod controller_manager;
pub mod errors;
pub mod evidence;
pub mod failure;
pub mod liveness;
pub mod preflight;
pub mod references;
mod sameness;

pub use check::{Check, Kinds, Phase};
pub use sameness::Sameness;
