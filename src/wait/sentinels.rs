//! Tells when a diagnosis may be out of date where nothing can be watched, by reading one object a second.
//! No decision rests on these reads.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::diagnosis::Diagnosis;
use crate::model::{Obj, ObjectId};
use crate::source::Live;

const PAUSE_PER_REQUEST: Duration = Duration::from_secs(1);
/// Once this many targets have gone, all probably have.
const SAMPLE: usize = 4;

pub struct Sentinels {
    /// Only the last is read, since the wait goes on while any one of them is there.
    targets: Vec<Obj>,
    /// The other objects at which a chain stops. They are read in turn, between reads of a target.
    holders: Vec<Obj>,
    turn: usize,
    due: Instant,
}

#[derive(PartialEq)]
pub enum Sign {
    Unchanged,
    Changed,
    TargetsGone,
}

impl Sentinels {
    pub fn new(diagnosis: &Diagnosis) -> Self {
        let present = Vec::from_iter(diagnosis.targets.iter().filter_map(|it| it.object()));
        let step = present.len().div_ceil(SAMPLE).max(1);
        let mut targets = Vec::from_iter(present.into_iter().rev().step_by(step).cloned());
        targets.reverse();
        let read: Option<&ObjectId> = targets.last().map(|it| &it.id);
        let holders = (diagnosis.graph.nodes.iter())
            .filter(|node| node.current_causes().next().is_some() && Some(&node.object.id) != read)
            .map(|node| node.object.clone())
            .collect();
        Self { targets, holders, turn: 0, due: Instant::now() + PAUSE_PER_REQUEST }
    }

    /// Waits until the next read is due, and makes it.
    pub async fn next(&mut self, live: &Live) -> Sign {
        sleep(self.due.saturating_duration_since(Instant::now())).await;
        let sent = live.api.requests();
        self.turn += 1;
        let holder = (self.turn / 2).checked_rem(self.holders.len());
        let sign = match holder.filter(|_| self.turn.is_multiple_of(2)) {
            Some(index) => compare(live, &self.holders[index]).await.unwrap_or(Sign::Changed),
            None => self.of_targets(live).await,
        };
        self.due = Instant::now() + PAUSE_PER_REQUEST * (live.api.requests() - sent).max(1);
        sign
    }

    async fn of_targets(&mut self, live: &Live) -> Sign {
        let mut sign = Sign::Unchanged;
        while let Some(target) = self.targets.last() {
            match compare(live, target).await {
                Some(found) if sign == Sign::Unchanged => return found,
                Some(_) => return Sign::Changed,
                None => (_, sign) = (self.targets.pop(), Sign::TargetsGone),
            }
        }
        sign
    }
}

/// Returns `None` if the object has gone. A read that fails counts as a change.
async fn compare(live: &Live, seen: &Obj) -> Option<Sign> {
    let Ok(found) = live.get(&seen.id).await else { return Some(Sign::Changed) };
    let found = found.filter(|it| it.meta.uid == seen.meta.uid)?;
    let is_the_same = found.meta.resource_version == seen.meta.resource_version;
    Some(if is_the_same { Sign::Unchanged } else { Sign::Changed })
}
