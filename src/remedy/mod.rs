//! Plan, consent, guarded writes and the receipt: the only code that changes a cluster.

mod consent;
mod patch;
mod plan;
mod receipt;
mod receipt_file;
mod wave;
mod write;

pub use consent::Consent;
pub use plan::{Plan, Planned, Readiness};
pub use receipt::{Entry, Identity, Outcome, Receipt};
pub use receipt_file::ReceiptFile;
pub use wave::{Waves, rehearse};

/// What one run planned and did.
#[derive(Default)]
pub struct Summary {
    pub dry_run: bool,
    pub plan: Vec<Planned>,
    pub steps: Vec<Entry>,
    /// Each step that did not work, and why.
    pub failures: Vec<(String, String)>,
    pub leftovers: Vec<crate::diagnosis::Leftover>,
    pub receipt: Option<std::path::PathBuf>,
}
