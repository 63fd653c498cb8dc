//! Plan, consent, guarded writes and the receipt: the only code that changes a cluster.

mod consent;
mod executor;
mod patch;
mod plan;
mod receipt;
mod receipt_file;
mod removal_lock;
mod step;
mod wave;
mod write;

pub use consent::Consent;
pub use executor::{Activity, Ending, Executor, Host, Limits, Summary};
pub use plan::Plan;
pub use receipt::{Entry, Identity, Outcome, Reason, Receipt};
pub use receipt_file::ReceiptFile;
pub use step::Planned;
pub use wave::{DryRun, dry_run};
