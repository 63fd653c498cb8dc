//! What a cluster's ManifestWorks show of its work agent, which is another program than the one with the Lease.
//!
//! A live agent takes up a new work, and acknowledges a deleted one, within seconds. It goes on doing
//! so after the hub has stopped the cluster's Lease.

use std::time::Duration;

use jiff::Timestamp;

use super::WORK_FINALIZER;
use crate::model::{Obj, Object, ObjectId};
use crate::read::Reader;
use crate::text::duration::{between, brief};

/// A request that is younger than this may be on its way to a live agent.
const TIME_TO_ANSWER: Duration = Duration::from_secs(60);

pub struct Requests {
    /// An agent has taken up one of the works, at any time.
    pub has_been_served: bool,
    /// An agent has acknowledged the deletion of one of the works.
    pub has_acknowledged: bool,
    pub last_write: Option<Moment>,
    /// This is the oldest request whose answer is late, and after which the agent has written nothing.
    pub unanswered: Option<Moment>,
    /// A request has no answer yet, and none is late.
    pub is_awaiting_an_answer: bool,
}

/// Something happened to this work at this time.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub time: Timestamp,
    work: ObjectId,
    is_deleting: bool,
}

impl Moment {
    fn of(work: &Object, time: Option<Timestamp>) -> Option<Self> {
        Some(Self { time: time?, work: work.id.clone(), is_deleting: work.is_deleting() })
    }

    pub fn as_write(&self, now: Timestamp) -> String {
        let age = brief(between(self.time, now));
        format!("The spoke's work agent last wrote {age} ago, to {}", self.work)
    }

    pub fn as_request(&self, now: Timestamp) -> String {
        let (request, answer) = if self.is_deleting {
            ("deleted", "acknowledged that")
        } else {
            ("made", "taken it up")
        };
        let age = brief(between(self.time, now));
        format!("{} was {request} {age} ago, and no agent has {answer}", self.work)
    }
}

/// An agent before OCM 1.1 sets no condition `Deleting`, but it reports on the generation that the deletion began.
pub fn is_acknowledged(work: &Object) -> bool {
    let is_current = |generation: Option<i64>| {
        work.meta.generation.is_some() && generation >= work.meta.generation
    };
    let conditions = work.conditions();
    work.is_deleting()
        && (work.status_written() > work.deleting_since()
            || conditions.iter().any(|condition| {
                condition.name == "Deleting" && condition.is_true()
                    || is_current(condition.observed_generation)
            }))
}

/// Only the agent adds its finalizer and writes a status.
fn is_taken_up(work: &Object) -> bool {
    work.has_finalizer(WORK_FINALIZER)
        || work.field("/status/resourceStatus/manifests/0/resourceMeta/kind").is_some()
}

fn last_write(work: &Object) -> Option<Timestamp> {
    let acknowledged = work.condition("Deleting").filter(|condition| condition.is_true());
    let bounds = [
        work.status_written(),
        acknowledged.and_then(|condition| condition.last_transition_time),
        work.meta.creation_timestamp.filter(|_| is_taken_up(work)),
        work.deleting_since().filter(|_| is_acknowledged(work)),
    ];
    bounds.into_iter().flatten().max()
}

fn unanswered_since(work: &Object) -> Option<Timestamp> {
    match work.deleting_since() {
        None => work.meta.creation_timestamp.filter(|_| !is_taken_up(work)),
        deleted => deleted.filter(|_| work.has_finalizer(WORK_FINALIZER) && !is_acknowledged(work)),
    }
}

impl Requests {
    pub fn among(read: &Reader, works: &[Obj]) -> Self {
        let last_write = works.iter().filter_map(|work| Moment::of(work, last_write(work))).max();
        let unanswered = works.iter().filter_map(|work| Moment::of(work, unanswered_since(work)));
        let is_last =
            |request: &Moment| last_write.as_ref().is_none_or(|write| write.time <= request.time);
        let is_late = |request: &Moment| {
            between(request.time, read.now()) >= TIME_TO_ANSWER
                || read.is_overdue(Some(request.time))
        };
        let (late, young): (Vec<_>, Vec<_>) = unanswered.filter(is_last).partition(is_late);
        Self {
            is_awaiting_an_answer: late.is_empty() && !young.is_empty(),
            has_been_served: works.iter().any(|work| is_taken_up(work)),
            has_acknowledged: works.iter().any(|work| is_acknowledged(work)),
            unanswered: late.into_iter().min(),
            last_write,
        }
    }
}
