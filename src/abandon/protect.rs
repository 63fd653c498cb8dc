//! The writes of `rescue`, which only set a field that keeps something.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;

use super::receipt::{Outcome, Reason};
use super::receipt_file::ReceiptFile;
use super::step::{Planned, RESCUE};
use super::wave::{MAX_BATCH, Waves};
use super::write;
use crate::diagnosis::safety::{self, Basis, Clock};
use crate::diagnosis::{Cost, Diagnosis, Loss, Origin, Protection, Readiness, StepId};
use crate::model::Obj;
use crate::source::Live;

/// Between the tries of a write that failed for a passing reason.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(2)];

pub struct Protections {
    planned: Vec<Planned>,
    done: HashSet<StepId>,
    failed: HashMap<StepId, String>,
}

fn id_of(loss: &Loss) -> Option<StepId> {
    Some(loss.setting()?.step()?.id())
}

impl Protections {
    pub fn new(losses: &[Loss], target: &Obj, clock: Clock) -> Self {
        let plan = |loss: &Loss| {
            let step = loss.setting()?.step()?;
            safety::judge(&step, Basis::Harmless, clock).ok()?;
            Some(Planned {
                step,
                rule: RESCUE,
                origin: Origin::Object(loss.object.clone()),
                doubt: None,
                cost: Cost::None,
                readiness: Readiness::Now,
                excluded: None,
                has_fallback: false,
                controller_runs: false,
                premise: None,
                early_by: None,
                targets: [target.meta.uid.clone()].into(),
                node: 0,
                cause: None,
            })
        };
        Self {
            planned: losses.iter().filter_map(plan).collect(),
            done: HashSet::new(),
            failed: HashMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.planned.is_empty()
    }

    pub fn done(&self) -> impl Iterator<Item = &crate::diagnosis::Step> {
        self.planned.iter().map(|it| &it.step).filter(|it| self.done.contains(&it.id()))
    }

    /// The manifests that were saved keep a CRD's instances.
    pub fn keeps(&self, loss: &Loss) -> bool {
        matches!(loss.protection, Some(Protection::Save(_)))
            || id_of(loss).is_some_and(|it| self.done.contains(&it))
    }

    pub fn would_keep(&self, loss: &Loss) -> bool {
        id_of(loss).is_some_and(|it| !self.failed.contains_key(&it))
    }

    /// Each step in words, and why it failed.
    pub fn failures(&self) -> impl Iterator<Item = (String, &String)> {
        self.planned
            .iter()
            .filter_map(|it| Some((it.step.describe(), self.failed.get(&it.step.id())?)))
    }

    pub async fn try_as_dry_run(&mut self, live: &Live) {
        for planned in &self.planned {
            let refusal = write::dry_run(live, &planned.step).await.ok().and_then(|it| it.message);
            self.failed.extend(refusal.map(|why| (planned.step.id(), why)));
        }
    }

    /// `Err` if the receipt cannot be written, after which no write starts.
    pub async fn make(
        &mut self,
        live: &Live,
        diagnosis: &Diagnosis,
        file: &mut ReceiptFile,
        stop: impl Fn() -> bool,
    ) -> Result<()> {
        let (mut waves, mut open) = (Waves::default(), self.planned.clone());
        for pause in PAUSES {
            if open.is_empty() || stop() {
                break;
            }
            tokio::time::sleep(pause).await;
            for batch in std::mem::take(&mut open).chunks(MAX_BATCH) {
                let written = waves.run(live, diagnosis, batch, file, &stop).await;
                for (planned, entry) in batch.iter().zip(written.entries) {
                    let id = planned.step.id();
                    // Only a reply confirms it: after a lost one, the object may have gone instead.
                    if entry.outcome == Outcome::Done {
                        self.failed.remove(&id);
                        self.done.insert(id);
                        continue;
                    }
                    open.extend((entry.reason == Some(Reason::Transient)).then(|| planned.clone()));
                    self.failed.insert(id, entry.message.unwrap_or_default());
                }
                written.disk_error.map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }
}
