//! What rules are built from: checks and their phases, and the causes that a controller's state amounts to.

mod check;
pub mod controller;
pub mod controller_manager;
pub mod preflight;
mod sameness;

pub use check::{Check, Kinds, Phase};
pub use sameness::Sameness;
