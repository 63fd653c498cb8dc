//! Tells when a diagnosis may be out of date, by watching what it read. No decision rests on a watch.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::{StreamExt, future, stream};
use jiff::Timestamp;
use tokio::time::{Instant, timeout, timeout_at};

use crate::diagnosis::Diagnosis;
use crate::model::{Object, ObjectId, kinds};
use crate::source::{Change, Journal, LeaseTerms, Live, Reading};
use crate::text::duration::between;

/// A connection carries at least 100 requests at once, and reads need their share.
const MAX_WATCHES: usize = 64;
/// Some proxies hold a reply back until it ends.
const TO_OPEN: Duration = Duration::from_secs(3);
/// Things come and go all the time beside the ones that matter.
const FOR_A_NEIGHBOUR: Duration = Duration::from_secs(2);

pub struct Trigger {
    readings: Vec<Reading>,
    /// What the diagnosis is about, or looked into.
    known: HashSet<ObjectId>,
    /// Those that were fresh, and when each lapses.
    leases: HashMap<ObjectId, (LeaseTerms, Instant)>,
}

/// The server, or something in between, does not let us watch.
pub struct CannotWatch;

impl Trigger {
    pub fn new(
        journal: &Journal,
        diagnosis: &Diagnosis,
        now: Timestamp,
    ) -> Result<Self, CannotWatch> {
        // Whatever a sweep finds that matters is read again whole. Events stay until the next diagnosis.
        let matters = |reading: &&Reading| {
            let kind = &reading.query.kind;
            *kind != kinds::EVENT
                && (!reading.query.metadata_only || kinds::WORKLOADS.contains(&kind))
        };
        let readings: Vec<_> = journal.readings.iter().filter(matters).cloned().collect();
        if readings.is_empty() || readings.len() > MAX_WATCHES {
            return Err(CannotWatch);
        }
        let chain = diagnosis.graph.nodes.iter().map(|node| &node.object.id);
        let mut known: HashSet<_> =
            chain.chain(diagnosis.targets.iter().map(|it| &it.id)).cloned().collect();
        let mut leases = HashMap::new();
        for reading in &readings {
            for object in
                reading.objects.iter().filter(|it| reading.is_by_name() || it.was_looked_into())
            {
                known.insert(object.id.clone());
                let fresh =
                    fresh_lease(object, diagnosis.now, now).filter(|_| !object.is_deleting());
                leases.extend(fresh.map(|it| (object.id.clone(), it)));
            }
        }
        Ok(Self { readings, known, leases })
    }

    pub fn watches(&self) -> u32 {
        self.readings.len() as u32
    }

    /// Returns at a change, and at `end` at the latest.
    pub async fn wait(mut self, live: &Live, mut end: Instant) -> Result<(), CannotWatch> {
        let (began, opening) = (Instant::now(), self.readings.iter().map(|it| live.watch(it)));
        let Ok(opened) = timeout_at(end, timeout(TO_OPEN, future::try_join_all(opening))).await
        else {
            return Ok(());
        };
        let mut changes = stream::select_all(opened.ok().and_then(Result::ok).ok_or(CannotWatch)?);
        loop {
            let due = self.leases.values().map(|(_, lapses)| *lapses).fold(end, Instant::min);
            let Ok(change) = timeout_at(due, changes.next()).await else { return Ok(()) };
            match change.and_then(Result::ok).ok_or(CannotWatch)? {
                Change::Modified(id, terms)
                    if self.leases.get(&id).is_some_and(|it| it.0 == terms) =>
                {
                    let lapses = Instant::now() + lifetime(&terms);
                    self.leases.insert(id, (terms, lapses));
                }
                Change::Modified(id, _) if !self.known.contains(&id) => {}
                Change::Added(id) | Change::Deleted(id) if !self.known.contains(&id) => {
                    end = end.min(began + FOR_A_NEIGHBOUR);
                }
                _ => return Ok(()),
            }
        }
    }
}

/// With the second that the server's clock is rounded to, at each end.
fn lifetime(terms: &LeaseTerms) -> Duration {
    Duration::from_secs(u64::from(terms.lease_duration_seconds.unwrap_or(15)) + 2)
}

fn fresh_lease(lease: &Object, seen: Timestamp, now: Timestamp) -> Option<(LeaseTerms, Instant)> {
    let terms: LeaseTerms = lease.is(&kinds::LEASE).then(|| lease.parse("/spec"))?.ok()?;
    let renewed =
        lease.parse::<Option<Timestamp>>("/spec/renewTime").ok()?.max(lease.spec_written())?;
    let left = |at| lifetime(&terms).saturating_sub(between(renewed, at));
    (!left(seen).is_zero()).then(|| (terms.clone(), Instant::now() + left(now)))
}
