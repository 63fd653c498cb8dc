//! `--when-stuck`: watching, without a write, until a remedy is justified.

use std::time::Instant;

use anyhow::Result;

use super::{Abandon, Ending};
use crate::cli::args::DryRun;
use crate::cli::interrupt::Interrupt;
use crate::cli::watch::Watch;
use crate::cluster::Obj;
use crate::diagnosis::Diagnosis;
use crate::remedy::{Consent, Plan, Receipt};
use crate::text::duration;

/// `None` once a step may run, or `--timeout` after the target has become old enough for one.
pub async fn keep(
    abandon: &mut Abandon<'_>,
    target: &Obj,
    consent: &Consent,
    receipt: &Receipt,
    diagnosis: &mut Diagnosis,
) -> Result<Option<Ending>> {
    let (terminal, flags) = (abandon.session.terminal, abandon.flags);
    if !flags.yes && !abandon.will_ask() && flags.dry_run == DryRun::None {
        terminal.progress("Without --yes, this will only print a plan.");
    }
    let age = duration::between(target.deleting_since().unwrap_or(diagnosis.now), diagnosis.now);
    let patience = abandon.session.stuck_after.saturating_sub(age) + flags.timeout;
    let (started, interrupt, mut watch) =
        (Instant::now(), Interrupt::listen(), Watch::new(terminal));
    loop {
        if diagnosis.is_all_gone() {
            return Ok(Some(Ending::gone(target)));
        }
        let remaining = patience.saturating_sub(started.elapsed());
        let plan = Plan::new(diagnosis, consent, receipt);
        if remaining.is_zero() || plan.ready().any(|planned| !planned.is_nudge()) {
            return Ok(None);
        }
        watch.note(diagnosis);
        let next = async {
            watch.rest(&abandon.live, remaining).await;
            abandon.diagnose_again(&mut watch, target).await
        };
        match interrupt.or(next).await {
            Some(fresh) => *diagnosis = fresh?,
            None => return Ok(Some(Ending::interrupted())),
        }
    }
}
