//! How rules read: in batches, from any source, with every failure on record.

mod answers;
mod index;
mod log;
mod merge;
mod modes;
mod questions;
mod reader;
mod save;
mod snapshot;
mod ties;

pub use index::By;
pub use log::ReadLog;
pub use modes::{Optional, Shown};
pub use reader::{Read, Reader, Unread};
#[cfg(test)]
pub use snapshot::Remote;
pub use snapshot::{Progress, Snapshot};
