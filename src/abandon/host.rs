//! What the executor needs from the program around it.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::consent::Question;
use super::plan::Plan;
use super::receipt::Entry;
use super::step::Planned;
use crate::diagnosis::{Diagnosis, Query};
use crate::model::WorkloadName;
use crate::source::Live;

pub trait Host {
    async fn diagnose(
        &self,
        live: &Live,
        query: &Query,
        assumed_gone: BTreeSet<WorkloadName>,
    ) -> Result<Diagnosis>;

    fn show_plan(&self, live: &Live, diagnosis: &Diagnosis, plan: &Plan) -> Result<()>;

    /// The user has the whole plan before them.
    async fn ask(&self, diagnosis: &Diagnosis, question: &Question<'_>) -> Answer;

    /// Shows the activity until the result is dropped.
    fn busy(&self, activity: Activity) -> impl Sized;

    /// `wait` is the time until a step that only lacks time is ready.
    fn waiting_on(&self, diagnosis: &Diagnosis, wait: Option<Duration>);

    fn wrote(&self, wave: &[Planned], entries: &[Entry]);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Yes,
    /// Leave this cause, and go on to the next.
    Skip,
    Stop,
}

pub enum Activity<'a> {
    Writing(&'a [Planned]),
    /// With the time that is left.
    Waiting(Duration),
}
