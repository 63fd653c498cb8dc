//! What the reviewer of a saved plan saw: its steps, their cost, and what they leave and destroy.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::step::Planned;
use crate::diagnosis::{Cost, Leftover, Loss, StepId};

#[derive(Default)]
pub(super) struct Reviewed {
    pub steps: BTreeMap<StepId, ReviewedStep>,
    /// These are known by UID, since a nudge writes the time.
    pub nudged: BTreeSet<String>,
    pub losses: Vec<ReviewedLoss>,
}

pub(super) struct ReviewedStep {
    pub cost: Cost,
    pub controller_ran: bool,
    pub leftovers: Vec<Leftover>,
}

/// Data that is destroyed once the steps have let the deletion finish.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, schemars(rename = "Loss"))]
pub(super) struct ReviewedLoss {
    object: String,
    what: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    size: Option<String>,
    /// The object that stands for the data itself, such as a claim's volume.
    stored_in: String,
}

impl ReviewedLoss {
    pub fn new(loss: &Loss) -> Self {
        let stored_in = loss.setting().map_or(&loss.object, |setting| &setting.id).to_string();
        let (what, size) = (loss.what.clone(), loss.size.clone());
        Self { object: loss.object.to_string(), what, size, stored_in }
    }
}

impl Reviewed {
    pub fn permits(&self, planned: &Planned) -> bool {
        match self.steps.get(&planned.step.id()) {
            _ if planned.is_nudge() => self.nudged.contains(planned.uid()),
            Some(seen) => {
                [Cost::None, seen.cost].contains(&planned.cost)
                    && (seen.controller_ran || !planned.controller_runs)
                    && self.new_leftovers(planned).is_empty()
            }
            None => false,
        }
    }

    /// Returns what a reviewed step would now leave behind, beyond what its reviewer saw.
    pub fn new_leftovers<'a>(&self, planned: &'a Planned) -> Vec<&'a Leftover> {
        let Some(seen) = self.steps.get(&planned.step.id()) else { return Vec::new() };
        let is_new = |left: &&Leftover| seen.leftovers.iter().all(|known| known.id != left.id);
        planned.step.leftovers.iter().filter(is_new).collect()
    }

    pub fn has(&self, loss: &Loss) -> bool {
        let stored_in = ReviewedLoss::new(loss).stored_in;
        self.losses.iter().any(|seen| seen.stored_in == stored_in)
    }
}
