//! The writes of `rescue` and `restore`, which no cause lies behind. They take the same gate and receipt as any other.

use std::time::Duration;

use anyhow::Result;

use super::receipt::{Entry, Outcome};
use super::receipt_file::ReceiptFile;
use super::step::{Planned, RESCUE, RESTORE};
use super::wave::{MAX_BATCH, Waves};
use super::write;
use crate::diagnosis::safety::{self, Basis, Clock};
use crate::diagnosis::{Action, Cost, Step, Withheld};
use crate::source::Live;
use crate::wait::Interrupt;

/// The gate has passed this step.
#[derive(Clone)]
pub struct Judged {
    pub step: Step,
    rule: &'static str,
    cost: Cost,
}

impl Judged {
    pub fn new(step: Step, basis: Basis) -> Result<Self, Withheld> {
        // None of these steps has to wait for anything to last.
        safety::judge(
            &step,
            basis,
            Clock { now: jiff::Timestamp::UNIX_EPOCH, stuck_after: Duration::ZERO },
        )?;
        let rule = if matches!(basis, Basis::Keeping(_)) { RESCUE } else { RESTORE };
        let cost =
            if matches!(step.action, Action::Delete { .. }) { Cost::Disrupt } else { Cost::None };
        Ok(Self { step, rule, cost })
    }

    pub fn disruptive(self) -> Self {
        Self { cost: Cost::Disrupt, ..self }
    }

    /// Returns why the server would refuse it, if it would.
    pub async fn refusal(&self, live: &Live) -> Option<String> {
        write::dry_run(live, &self.step)
            .await
            .ok()
            .filter(|it| it.outcome == Outcome::Failed)?
            .message
    }
}

pub struct Writer<'a> {
    pub file: &'a mut ReceiptFile,
    pub interrupt: &'a Interrupt,
    waves: Waves,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a mut ReceiptFile, interrupt: &'a Interrupt) -> Result<Self> {
        file.lock()?;
        Ok(Self { file, interrupt, waves: Waves::default() })
    }

    /// Returns an entry for each step. It fails if the receipt cannot be written, after which no write starts.
    pub async fn write(&mut self, live: &Live, steps: &[&Judged]) -> Result<Vec<Entry>> {
        let (target, mut entries) = (self.file.receipt.target.uid.clone(), Vec::new());
        for batch in steps.chunks(MAX_BATCH) {
            let plan =
                |it: &&Judged| Planned::by_itself(it.step.clone(), it.rule, it.cost, &target);
            let wave = Vec::from_iter(batch.iter().map(plan));
            let written =
                self.waves.run(live, None, &wave, self.file, || self.interrupt.happened()).await;
            written.disk_error.map_or(Ok(()), Err)?;
            entries.extend(written.entries);
        }
        Ok(entries)
    }
}
