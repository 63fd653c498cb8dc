//! Plan, consent, guarded writes and the receipt: the only code that changes a cluster.

mod backup;
mod consent;
mod executor;
mod host;
pub mod index;
pub mod manifest;
mod patch;
mod plan;
mod receipt;
mod receipt_file;
mod removal_lock;
mod reviewed;
mod saved_plan;
mod step;
mod stored;
mod summary;
mod wave;
mod write;
mod writer;

pub use backup::{Backup, SECRETS as UNSAVED_SECRETS};
pub use consent::Consent;
pub use executor::{Executor, Limits};
pub use host::{Activity, Host};
pub use plan::Plan;
pub use receipt::{Entry, Identity, Outcome, Reason, Receipt};
pub use receipt_file::ReceiptFile;
pub use saved_plan::{Cluster, SavedPlan};
pub use step::{Exclusion, Planned};
pub use summary::{Ending, Summary};
pub use wave::{DryRun, dry_run};
pub use writer::{Judged, Writer};
