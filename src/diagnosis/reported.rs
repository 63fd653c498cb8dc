//! What a cause says about its controller: who it is, and the error that it reports.

use jiff::Timestamp;
use serde::Serialize;

use crate::model::{Obj, ObjectId, WorkloadName};

/// These are the controller's own words.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReportedError {
    pub message: String,
    /// It tells what the controller waits for, and of no failure.
    #[serde(rename = "wait")]
    pub is_wait: bool,
    /// Such as `condition Ready`, `an Event` and `the log`.
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_seen: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct ReportedController {
    /// This is its name as it reads in a sentence.
    pub name: String,
    pub state: ControllerState,
    pub workload: Option<ObjectId>,
    /// It is set only where the controller had to be searched for.
    pub confidence: Option<Confidence>,
    /// It may run at this moment, but has not outlasted its last run.
    pub is_in_a_crash_loop: bool,
    /// `--assume-gone` could call it this. It is set only if the name is more than a guess, and the controller is not seen to work.
    pub vouchable_as: Option<WorkloadName>,
    /// The user has vouched by this name that it is gone.
    pub assumed_gone: Option<WorkloadName>,
}

impl ReportedController {
    /// This is for one that has no workload in this cluster.
    pub fn named(name: String, state: ControllerState) -> Self {
        let (workload, confidence, is_in_a_crash_loop, vouchable_as, assumed_gone) =
            Default::default();
        Self { name, state, workload, confidence, is_in_a_crash_loop, vouchable_as, assumed_gone }
    }

    /// Returns its name as it begins a sentence. A guess is worded as one.
    pub fn as_subject(&self) -> String {
        match self.workload.as_ref().filter(|_| self.confidence == Some(Confidence::Guess)) {
            Some(id) => format!("Its controller, which may be {id},"),
            None => crate::text::as_subject(&self.name),
        }
    }

    /// Only this outweighs the user's word that it is gone.
    pub fn has_come_back(&self) -> bool {
        self.state <= ControllerState::Starting && !self.is_in_a_crash_loop
    }
}

/// From the most alive to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ControllerState {
    Running,
    /// Its Pods exist or are wanted, and show no error yet.
    Starting,
    Crashing,
    ScaledToZero,
    /// Its Lease has lapsed, and nothing shows why.
    Silent,
    NotKnown,
    /// Its workload is shown not to exist, or has no Pod and can get none.
    Gone,
}

/// That the right controller was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Guess,
    Likely,
    /// Enough for a write to rest on.
    Certain,
}

/// A cause that says only that its controller has not finished. The real one may lie further down.
#[derive(Clone, Debug, Default)]
pub struct Inconclusive {
    /// This is all that the controller says about the object.
    pub statements: Vec<String>,
    pub reports: Reports,
    /// The controller was not found. That explains the wait, so the search for other reasons stays narrow.
    pub is_missing: bool,
    /// A rule knows all that this controller waits for, so no other wait is guessed.
    pub are_waits_known: bool,
    /// Its failure is a state of the object that does not speak of deleting, and so may not be what holds it.
    pub may_be_unrelated: bool,
    /// A reason for the wait has been found, so no weaker one is sought.
    pub is_explained: bool,
    /// These run the controller.
    pub pods: Vec<Obj>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reports {
    #[default]
    Nothing,
    AWait,
    /// Something cannot go while it has users.
    InUse,
    /// It reports an error that no wait would explain.
    AFailure,
}
