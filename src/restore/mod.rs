//! Brings back what `rescue` or `--backup` saved, and checks it.
//!
//! Every round plans afresh from the folder and the cluster alone, so a run that was killed needs no memory to go on.

mod callers;
mod claims;
mod folder;
mod plan;
mod run;
mod settings;
mod users;

pub use folder::Folder;
pub use plan::{Plan, Stage};
pub use run::{Ending, Restore};
