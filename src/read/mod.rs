//! How rules read: in batches, from any source, with every failure on record.

mod log;
mod merge;
mod reader;
mod save;
mod snapshot;

pub use log::ReadLog;
pub use reader::{Optional, Read, Reader, Shown};
#[cfg(test)]
pub use snapshot::Remote;
pub use snapshot::{Progress, Snapshot};
