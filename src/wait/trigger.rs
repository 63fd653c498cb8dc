//! Tells when a diagnosis may be out of date, by watching what it read. No decision rests on a watch.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::{StreamExt, future, stream};
use jiff::Timestamp;
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use crate::diagnosis::Diagnosis;
use crate::model::{Filter, Object, ObjectId, kinds};
use crate::source::{Change, Changes, Journal, LeaseTerms, Live, Reading};
use crate::text::duration::between;

/// A connection carries at least 100 requests at once, and reads need their share.
const MAX_WATCHES: usize = 64;
/// Some proxies hold a reply back until it ends.
const TO_OPEN: Duration = Duration::from_secs(3);
/// Things come and go all the time beside the ones that matter.
const FOR_A_NEIGHBOUR: Duration = Duration::from_secs(2);

pub struct Trigger {
    readings: Vec<Reading>,
    /// The lists in which a scan looked for deletions. In these, only one that begins matters.
    sweeps: Vec<Reading>,
    /// What the diagnosis is about, or looked into.
    known: HashSet<ObjectId>,
    /// Those that were fresh, and when each lapses.
    leases: HashMap<ObjectId, (LeaseTerms, Instant)>,
}

/// The server, or something in between, does not let us watch.
pub struct CannotWatch;

impl Trigger {
    pub fn new(journal: &Journal, diagnosis: &Diagnosis, now: Timestamp) -> Self {
        // Whatever a sweep finds that matters is read again whole. Events stay until the next diagnosis.
        let matters = |reading: &&Reading| {
            let kind = &reading.query.kind;
            *kind != kinds::EVENT
                && (!reading.query.metadata_only || kinds::WORKLOADS.contains(&kind))
        };
        let is_a_sweep = |reading: &&Reading| {
            diagnosis.coverage.is_some() && matches!(reading.query.filter, Filter::Deleting(_))
        };
        let (mut sweeps, others): (Vec<_>, Vec<_>) = journal.readings.iter().partition(is_a_sweep);
        let readings: Vec<_> = others.into_iter().filter(matters).cloned().collect();
        // Events and Leases change all the time. Of the rest, the types that are in use come first.
        sweeps.retain(|it| ![&kinds::EVENT, &kinds::LEASE].contains(&&it.query.kind));
        sweeps.sort_by_key(|it| Reverse((!it.objects.is_empty(), it.is_occupied)));
        let room = MAX_WATCHES.saturating_sub(readings.len());
        let sweeps = sweeps.into_iter().take(room).cloned().collect();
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
        Self { readings, sweeps, known, leases }
    }

    pub fn watches(&self) -> u32 {
        match self.readings.len() {
            ..=MAX_WATCHES => (self.readings.len() + self.sweeps.len()) as u32,
            _ => 1,
        }
    }

    /// Returns at a change, but not before `earliest`, and at `end` at the latest.
    /// Where there is too much to watch, anything may have changed by `earliest`.
    pub async fn wait(
        mut self,
        live: &Live,
        earliest: Instant,
        mut end: Instant,
    ) -> Result<(), CannotWatch> {
        sleep_until(earliest).await;
        let began = Instant::now();
        let Ok(opened) = timeout_at(end, timeout(TO_OPEN, self.open(live))).await else {
            return Ok(());
        };
        let mut changes = stream::select_all(opened.map_err(|_| CannotWatch)??);
        loop {
            let due = self.leases.values().map(|(_, lapses)| *lapses).fold(end, Instant::min);
            let Ok(change) = timeout_at(due, changes.next()).await else { return Ok(()) };
            // A watch that breaks after it has worked can be opened again.
            let broken = (began.elapsed() > TO_OPEN).then_some(Change::Unknown);
            match change.and_then(Result::ok).or(broken).ok_or(CannotWatch)? {
                Change::Modified(id, terms) | Change::Deleting(id, terms)
                    if self.leases.get(&id).is_some_and(|it| it.0 == terms) =>
                {
                    let lapses = Instant::now() + lifetime(&terms);
                    self.leases.insert(id, (terms, lapses));
                }
                Change::Modified(id, _) | Change::Deleting(id, _) if !self.known.contains(&id) => {}
                Change::Added(id) | Change::Deleted(id) if !self.known.contains(&id) => {
                    end = end.min(began + FOR_A_NEIGHBOUR);
                }
                _ => return Ok(()),
            }
        }
    }

    /// One watch is tried by itself, so that a refusal costs little.
    async fn open(&self, live: &Live) -> Result<Vec<Changes>, CannotWatch> {
        let watch = async |reading| live.watch(reading).await.map_err(|_| CannotWatch);
        let (first, others) = self.readings.split_first().ok_or(CannotWatch)?;
        let first = watch(first).await?;
        if self.readings.len() > MAX_WATCHES {
            return Ok(vec![stream::iter([Ok(Change::Unknown)]).boxed_local()]);
        }
        let sweep = async |sweep| watch(sweep).await.map(|changes| new_deletions(changes, sweep));
        let (others, sweeps) = futures::join!(
            future::try_join_all(others.iter().map(watch)),
            future::join_all(self.sweeps.iter().map(sweep))
        );
        Ok([first].into_iter().chain(others?).chain(sweeps.into_iter().flatten()).collect())
    }
}

/// Shows an object that has begun deleting as a new neighbour. A type that cannot be watched shows nothing.
fn new_deletions(changes: Changes, sweep: &Reading) -> Changes {
    let found: HashSet<_> = sweep.objects.iter().map(|it| it.id.clone()).collect();
    let changes = changes.take_while(|it| future::ready(it.is_ok()));
    let news = changes.filter_map(move |change| {
        future::ready(match change {
            Ok(Change::Deleting(id, _)) if !found.contains(&id) => Some(Ok(Change::Added(id))),
            Ok(Change::Deleted(id)) if found.contains(&id) => Some(Ok(Change::Deleted(id))),
            _ => None,
        })
    });
    news.boxed_local()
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
