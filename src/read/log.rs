//! What a piece of work could not see.

use crate::model::Gap;

#[derive(Clone, Default)]
pub struct ReadLog {
    pub gaps: Vec<Gap>,
    /// A read that conclusions rest on has failed, so no write may follow from them.
    pub incomplete: bool,
    /// One of those failures may pass when the read is tried again.
    pub transient: bool,
    /// The API server has throttled a request or failed at it, optional or not.
    pub was_turned_away: bool,
    /// An optional read has failed, so a remedy may be missing.
    pub degraded: bool,
    /// A request has failed, optional or not, so nobody is asked to vouch for what it may hide.
    pub has_failed: bool,
    /// Something has yet to be fetched, so the work will be done again.
    pub pending: bool,
    /// Some of that is more than optional, and may show that the object waits for another.
    pub lacks_facts: bool,
}

impl ReadLog {
    pub(super) fn merge(&mut self, other: Self) {
        self.gaps.extend(other.gaps);
        self.incomplete |= other.incomplete;
        self.transient |= other.transient;
        self.was_turned_away |= other.was_turned_away;
        self.degraded |= other.degraded;
        self.has_failed |= other.has_failed;
        self.pending |= other.pending;
        self.lacks_facts |= other.lacks_facts;
    }
}
