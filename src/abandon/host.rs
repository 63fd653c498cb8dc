//! What the executor needs from the program around it.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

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

    /// Returns whether the user, who has the whole plan before them, agrees to it.
    async fn ask(&self, diagnosis: &Diagnosis, plan: &Plan) -> bool;

    /// Shows the activity until the result is dropped.
    fn busy(&self, activity: Activity) -> impl Sized;

    /// `wait` is the time until a step that only lacks time is ready.
    fn waiting_on(&self, diagnosis: &Diagnosis, wait: Option<Duration>);

    fn wrote(&self, wave: &[Planned], entries: &[Entry]);
}

pub enum Activity<'a> {
    Writing(&'a [Planned]),
    /// With the time that is left.
    Waiting(Duration),
}
