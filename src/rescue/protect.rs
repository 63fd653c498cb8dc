//! The writes of `rescue`, which only keep things, and the check that they came in time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use indexmap::IndexMap;

use crate::abandon::{Judged, Outcome, Reason, Writer};
use crate::diagnosis::safety::Basis;
use crate::diagnosis::taken::{Cleanups, Search, owners};
use crate::diagnosis::{Loss, Protection, Step, StepId};
use crate::model::{ObjectId, kinds};
use crate::read::{Reader, Snapshot};
use crate::rules::{self, Registry};
use crate::source::Live;

/// These pauses lie before the tries of a write that fails for a passing reason.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(2)];

pub fn late_warning<'a>(ids: impl IntoIterator<Item = &'a ObjectId>) -> String {
    let names =
        crate::text::in_words(&Vec::from_iter(ids.into_iter().map(ToString::to_string)), "and");
    format!(
        "The cleanup of {names} may have begun before it was protected, and may not stop. Check that the data is there."
    )
}

#[derive(Default)]
pub struct Protections {
    pub losses: Vec<Loss>,
    pub steps: Vec<Judged>,
    /// The cleanups of these objects cannot be under way unseen: their controllers are stopped, or they delete only other objects.
    are_in_time: HashSet<ObjectId>,
    done: IndexMap<StepId, Step>,
    failed: HashMap<StepId, String>,
    /// The data of these objects may have been on its way out before it was protected.
    pub too_late: BTreeSet<ObjectId>,
}

impl Protections {
    pub(super) fn plan(read: &Reader, losses: &[Loss], rules: &Registry) -> Self {
        let own_steps = Vec::from_iter(losses.iter().filter_map(|loss| Some((loss, loss.step()?))));
        let mut plan = Self { losses: losses.to_vec(), ..Self::default() };
        for (loss, step) in &own_steps {
            let (object, is_going) = (&step.object, owners::is_going(read, &step.object));
            let is_spared =
                own_steps.iter().any(|(_, it)| it.object.id != object.id && loss.is_spared_by(it));
            // An object that stays once the cascade is stopped keeps its settings, unless data is at stake.
            let is_needed = is_going || !step.removes_finalizer() && (loss.is_data || !is_spared);
            plan.steps
                .extend(Judged::new(step.clone(), Basis::Keeping(loss)).ok().filter(|_| is_needed));
            let is_stopped = || {
                let is_a_store = object.is(&kinds::PV) || object.is(&kinds::SNAPSHOT_CONTENT);
                !is_a_store
                    && step.skipped().is_some_and(|hold| rules.is_stopped(read, object, hold.key()))
            };
            let deletes_only_objects =
                !loss.is_data && !rules.inventories(read, object, Search::Data).is_empty();
            if deletes_only_objects || is_going && is_stopped() {
                plan.are_in_time.insert(loss.object.clone());
            }
        }
        // A volume can go within a second of its claim.
        plan.steps.sort_by_key(|it| !it.step.object.is(&kinds::PV));
        plan
    }

    pub fn done(&self) -> impl Iterator<Item = &Step> {
        self.done.values()
    }

    /// Returns each step in words, and why it failed.
    pub fn failures(&self) -> impl Iterator<Item = (String, &String)> {
        self.steps
            .iter()
            .filter_map(|it| Some((it.step.describe(), self.failed.get(&it.step.id())?)))
    }

    fn has_own_switch(&self, loss: &Loss) -> bool {
        loss.step().is_some_and(|step| self.done.contains_key(&step.id()))
    }

    /// The manifests that were saved keep a CRD's instances.
    fn keeps(&self, loss: &Loss) -> bool {
        matches!(loss.protection, Some(Protection::Save(_)))
            || self.has_own_switch(loss)
            || self.done().any(|step| loss.is_spared_by(step))
    }

    pub fn exposed(&self) -> impl Iterator<Item = &Loss> {
        self.losses.iter().filter(|loss| !self.keeps(loss))
    }

    /// Returns the sentence about the writes that may have come too late, if there are any.
    pub fn warning(&self) -> Option<String> {
        (!self.too_late.is_empty()).then(|| late_warning(&self.too_late))
    }

    /// Takes every step as made, unless the server is given and refuses its dry run.
    pub async fn pretend(&mut self, server: Option<&Live>) {
        for judged in &self.steps {
            match futures::future::OptionFuture::from(server.map(|live| judged.refusal(live)))
                .await
                .flatten()
            {
                Some(why) => _ = self.failed.insert(judged.step.id(), why),
                None => _ = self.done.insert(judged.step.id(), judged.step.clone()),
            }
        }
    }

    pub async fn make(&mut self, live: &Live, writer: &mut Writer<'_>) -> Result<()> {
        let mut open = Vec::from_iter(&self.steps);
        for pause in PAUSES {
            if open.is_empty() || writer.interrupt.happened() {
                break;
            }
            tokio::time::sleep(pause).await;
            let entries = writer.write(live, &open).await?;
            for (judged, entry) in std::mem::take(&mut open).into_iter().zip(entries) {
                let id = judged.step.id();
                // Only a reply confirms it: after a lost one, the object may have gone instead.
                if entry.outcome == Outcome::Done {
                    self.failed.remove(&id);
                    self.done.insert(id, judged.step.clone());
                    continue;
                }
                open.extend((entry.reason == Some(Reason::Transient)).then_some(judged));
                self.failed.insert(id, entry.message.unwrap_or_default());
            }
        }
        Ok(())
    }

    /// The snapshot must be newer than the writes. Each came in time only if its cleanup still cannot have begun.
    pub(super) async fn check(&mut self, snapshot: &Snapshot<'_>) {
        let was_in_time = |read: &Reader, loss: &Loss| {
            let guarded = loss
                .setting()
                .filter(|_| self.has_own_switch(loss))
                .map_or(&loss.object, |it| &it.id);
            let Ok(Some(object)) = read.get(guarded) else { return false };
            match self.has_own_switch(loss) {
                true if object.is(&kinds::PV) => {
                    rules::claim_of_volume(read, &object).is_ok_and(|it| !it.is_empty())
                }
                true => !object.is_deleting(),
                false => !owners::is_going(read, &object),
            }
        };
        let look = |read: &Reader| {
            let is_at_risk = |loss: &&Loss| {
                let is_saved = matches!(loss.protection, Some(Protection::Save(_)));
                let is_in_time =
                    self.are_in_time.contains(&loss.object) && self.has_own_switch(loss);
                self.keeps(loss) && !is_saved && !is_in_time
            };
            let late =
                self.losses.iter().filter(is_at_risk).filter(|loss| !was_in_time(read, loss));
            late.map(|loss| loss.object.clone()).collect()
        };
        self.too_late = snapshot.settle(look).await.0;
    }
}
