//! What one run planned and did, and how it ended.

use std::collections::HashSet;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::plan::Plan;
use super::receipt::{Entry, Outcome, Reason};
use super::step::{NUDGE, Planned};
use crate::diagnosis::{Leftover, Step, StepId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Gone,
    Interrupted,
    Declined {
        has_started: bool,
    },
    TimedOut,
    /// What is left needs more than this run may do.
    DeadEnd,
    /// The run would write to this many objects, which is more than `--max-objects`.
    TooMany(usize),
    /// The receipt could not be written. `Summary::disk_error` says why.
    NoReceipt,
    /// The same for a backup.
    NoBackup,
}

#[derive(Default)]
pub struct Summary {
    pub dry_run: bool,
    pub plan: Vec<Planned>,
    pub planned_at: jiff::Timestamp,
    /// Of that plan.
    pub losses: Vec<crate::diagnosis::Loss>,
    pub steps: Vec<Entry>,
    /// Each step that has not worked, in words, and why.
    pub failures: IndexMap<StepId, (String, String)>,
    pub leftovers: Vec<Leftover>,
    /// Why a target's deletion will not last, or has not.
    pub comes_back: Option<String>,
    /// Named objects and reviewed steps that the run left alone, each with why.
    pub passed_over: Vec<String>,
    pub receipt: Option<PathBuf>,
    pub disk_error: Option<anyhow::Error>,
}

impl Summary {
    pub fn fail(&mut self, step: &Step, why: String) {
        self.failures.insert(step.id(), (step.describe(), why));
    }

    pub(super) fn record(&mut self, planned: &Planned, entry: Entry) {
        let falls_back = entry.reason == Some(Reason::Undone) && planned.has_fallback;
        if entry.took_effect() {
            self.failures.shift_remove(&planned.step.id());
        } else if entry.outcome != Outcome::Skipped && !falls_back && !planned.is_nudge() {
            self.fail(&planned.step, entry.message.clone().unwrap_or_default());
        }
        self.steps.push(entry);
    }

    /// How many objects the first plan changes.
    pub fn planned_objects(&self) -> usize {
        let steps = self.plan.iter().filter(|it| it.is_granted() && !it.is_nudge());
        steps.map(Planned::uid).collect::<HashSet<_>>().len()
    }

    /// How many objects the run will have written to after this plan, if that is above the limit.
    pub fn excess(&self, plan: &Plan, limit: Option<usize>) -> Option<usize> {
        let limit = limit?;
        let written = self.steps.iter().filter(|it| it.rule != NUDGE && it.may_have_landed());
        let planned = plan.granted().filter(|it| !it.is_nudge()).map(Planned::uid);
        let objects: HashSet<_> = written.map(|it| it.object.uid.as_str()).chain(planned).collect();
        (objects.len() > limit).then_some(objects.len())
    }
}
