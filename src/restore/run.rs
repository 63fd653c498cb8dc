//! Takes the next steps, plans again, and repeats until all is back or nothing more can be done.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::time::Instant;

use super::folder::Folder;
use super::plan::{Plan, Stage};
use crate::abandon::{Entry, Judged, Reason, Writer};
use crate::client::MAX_IN_FLIGHT;
use crate::diagnosis::{Step, StepId};
use crate::messages;
use crate::model::{Obj, ObjectId, kinds};
use crate::read::Snapshot;
use crate::rescue::{late_warning, secrets};
use crate::rules::Registry;
use crate::source::{Live, Source};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A new namespace takes a moment to get its account and its quota, and a new CRD to be served. So every refusal gets this long to pass.
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// Nothing is left that this run could do or wait for.
    Finished,
    TimedOut,
    Interrupted,
    /// Another Pod would have to be stopped than those that the user was shown.
    NeedsConsent,
}

struct Failure {
    step: Step,
    message: String,
    since: Instant,
    /// It may pass at any time, as when a webhook's server is still starting.
    may_pass: bool,
}

pub struct Restore<'a> {
    pub folder: Folder,
    rules: &'a Registry,
    /// This is always the latest.
    pub plan: Plan,
    pub done: Vec<Step>,
    failures: HashMap<StepId, Failure>,
    /// These Secrets and ConfigMaps have their old content.
    pub checked: BTreeSet<ObjectId>,
    pub new_tokens: Vec<ObjectId>,
    /// These exist with other content, or could not be read. Each has a sentence that says which.
    pub differing: BTreeMap<ObjectId, String>,
}

impl<'a> Restore<'a> {
    pub async fn new(folder: Folder, live: &Live, rules: &'a Registry) -> Self {
        let (plan, done, failures, checked, new_tokens, differing) = Default::default();
        let mut restore =
            Self { folder, rules, plan, done, failures, checked, new_tokens, differing };
        restore.look(live).await;
        restore
    }

    pub async fn look(&mut self, live: &Live) {
        let stalled = self.failures.values().filter(|it| it.since.elapsed() >= PATIENCE);
        let failed = BTreeSet::from_iter(stalled.map(|it| it.step.object.id.clone()));
        let snapshot = Snapshot::new(Source::Live(live), Vec::new());
        let (plan, gaps) =
            snapshot.settle(|read| Plan::new(read, &self.folder, &failed, self.rules)).await;
        self.plan = Plan { gaps: gaps.into_iter().collect(), ..plan };
        let planned = HashSet::<_>::from_iter(
            self.plan
                .steps
                .iter()
                .map(|(_, it)| it)
                .chain(&self.plan.put_back)
                .map(|it| it.step.id()),
        );
        self.failures.retain(|id, _| planned.contains(id));
        self.folder.kept.retained.extend(self.plan.retained.iter().cloned());
        self.folder.lacking.extend(self.plan.late.iter().map(|volume| late_warning([volume])));
        live.journal.take();
    }

    /// Returns each step that the server refuses, in words, and why.
    pub fn failures(&self) -> BTreeMap<String, &str> {
        self.failures.values().map(|it| (it.step.describe(), it.message.as_str())).collect()
    }

    /// Tries the steps that need no earlier one as dry runs, and returns how many others there are.
    pub async fn try_as_dry_run(&mut self, live: &Live) -> usize {
        let next = Vec::from_iter(self.plan.next(|_| false).into_iter().cloned());
        for judged in &next {
            if let Some(message) = judged.refusal(live).await {
                let failure = Failure {
                    step: judged.step.clone(),
                    message,
                    since: Instant::now(),
                    may_pass: false,
                };
                self.failures.insert(judged.step.id(), failure);
            }
        }
        self.plan.steps.len() - next.len()
    }

    /// Only the workloads, Pods and claims in the present plan may be stopped or deleted.
    pub async fn run(
        &mut self,
        live: &mut Live,
        writer: &mut Writer<'_>,
        timeout: Duration,
        waiting: impl Fn(&Plan),
    ) -> Result<Ending> {
        let stops = |plan: &Plan| {
            HashSet::<_>::from_iter(
                plan.steps
                    .iter()
                    .filter(|(stage, _)| *stage == Stage::Stop)
                    .map(|(_, it)| it.step.object.meta.uid.clone()),
            )
        };
        let (shown, end, mut pause) = (stops(&self.plan), Instant::now() + timeout, FIRST_PAUSE);
        // The cluster may have changed while the question stood.
        self.look(live).await;
        let mut made = HashSet::new();
        loop {
            if writer.interrupt.happened() {
                return Ok(Ending::Interrupted);
            }
            if !stops(&self.plan).is_subset(&shown) {
                return Ok(Ending::NeedsConsent);
            }
            let stalled = |it: &Judged| {
                self.failures.get(&it.step.id()).filter(|it| it.since.elapsed() >= PATIENCE)
            };
            let mut next = self.plan.next(|it| stalled(it).is_some());
            if next.is_empty() {
                next = self.plan.next(|it| stalled(it).is_some_and(|failure| !failure.may_pass));
            }
            let is_barred = !self.plan.irreplaceable.is_empty()
                || self
                    .plan
                    .steps
                    .iter()
                    .any(|(stage, it)| *stage <= Stage::Stop && stalled(it).is_some())
                || self
                    .plan
                    .awaited
                    .iter()
                    .any(|id| self.plan.blocked.contains_key(id) && id.kind != kinds::PVC);
            let is_waiting = !self.plan.awaited.is_empty()
                || !self.plan.pending.is_empty() && self.failures.is_empty()
                || self.plan.gaps.iter().any(|gap| gap.was_turned_away());
            if next.is_empty() && (!is_waiting || is_barred) {
                return Ok(Ending::Finished);
            }
            let next = Vec::from_iter(next.into_iter().cloned());
            let landed = self.write(live, writer, &next).await?;
            // A step that lands and is then called for again is no progress, since something undoes it.
            if landed.into_iter().filter(|id| made.insert(id.clone())).count() > 0 {
                pause = FIRST_PAUSE;
            } else if Instant::now() >= end {
                return Ok(Ending::TimedOut);
            } else {
                waiting(&self.plan);
                writer.interrupt.or(tokio::time::sleep(pause)).await;
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
            // A new CRD's group is at first missing from discovery, or listed as one that does not answer.
            let is_unserved = |id: &ObjectId| {
                live.types.get(&id.kind).is_none() || live.types.is_stale(&id.kind.group)
            };
            if self.folder.items.keys().any(is_unserved) {
                // A failure here shows as that of the next read or step.
                let _ = live.discover().await;
            }
            self.look(live).await;
        }
    }

    /// Returns the steps that landed.
    pub async fn write(
        &mut self,
        live: &Live,
        writer: &mut Writer<'_>,
        steps: &[Judged],
    ) -> Result<Vec<StepId>> {
        let (entries, mut landed) = (writer.write(live, &Vec::from_iter(steps)).await?, Vec::new());
        for (Judged { step, .. }, entry) in steps.iter().zip(entries) {
            if entry.took_effect() {
                self.failures.remove(&step.id());
                self.done.push(step.clone());
                landed.push(step.id());
                continue;
            }
            let since = self.failures.get(&step.id()).map_or_else(Instant::now, |it| it.since);
            let failure = Failure {
                step: step.clone(),
                since,
                may_pass: may_pass(&entry),
                message: entry.message.unwrap_or_default(),
            };
            self.failures.insert(step.id(), failure);
        }
        self.folder.kept.add_from(&writer.file.receipt);
        Ok(landed)
    }

    /// Compares each Secret and ConfigMap that exists with its manifest. One that was never deleted may have changed since.
    pub async fn check(&mut self, live: &Live) {
        let content =
            |it: Option<&Value>| it.and_then(Value::as_object).cloned().unwrap_or_default();
        let compare = async |there: &Obj| {
            let saved = &self.folder.items[&there.id];
            let is_same = if saved.was_made_from(there) {
                Ok(true)
            } else if there.is(&kinds::SECRET) {
                let wanted = saved.manifest.0.get("data");
                let read = live.secret(&there.id).await;
                read.map(|it| {
                    it.is_some_and(|(_, values)| content(wanted) == content(Some(&values)))
                })
            } else {
                Ok(["/data", "/binaryData"]
                    .iter()
                    .all(|it| content(there.peek(it)) == content(saved.object.peek(it))))
            };
            (there.id.clone(), is_same, saved.path.display().to_string())
        };
        let compared =
            self.plan.there.iter().filter(|it| it.is(&kinds::SECRET) || it.is(&kinds::CONFIG_MAP));
        // Kubernetes fills in a token Secret, and the old token named an account that has gone.
        let is_a_new_token = |it: &&Obj| {
            let saved = &self.folder.items[&it.id];
            saved.manifest.0["type"] == "kubernetes.io/service-account-token"
                && !saved.was_made_from(it)
        };
        let (tokens, compared): (Vec<_>, Vec<_>) = compared.partition(is_a_new_token);
        self.new_tokens = tokens.into_iter().map(|it| it.id.clone()).collect();
        let results: Vec<_> =
            stream::iter(compared).map(compare).buffered(MAX_IN_FLIGHT).collect().await;
        for (id, is_same, path) in results {
            match is_same {
                Ok(true) => _ = self.checked.insert(id),
                Ok(false) => {
                    let sentence = format!(
                        "{id} exists with other content, and is left as it is. To have the old content, delete that object from the cluster and run restore again. The old content is in {path}."
                    );
                    self.differing.insert(id, sentence);
                }
                Err(gap) => _ = self.plan.gaps.insert(gap),
            }
        }
    }

    /// Tells whether all that is known stands in the way of nothing. Steps and waits may remain.
    pub fn is_unhindered(&self) -> bool {
        self.plan.blocked.is_empty()
            && self.plan.irreplaceable.is_empty()
            && self.failures.is_empty()
            && self.differing.is_empty()
            && self.plan.gaps.is_empty()
    }

    pub fn is_whole(&self) -> bool {
        let Plan { steps, awaited, pending, .. } = &self.plan;
        self.is_unhindered() && steps.is_empty() && awaited.is_empty() && pending.is_empty()
    }

    /// Removes the private copies once all is back. Those that remain stay listed in the folder.
    pub fn remove_secrets(&mut self) -> usize {
        let (before, is_whole) = (self.folder.private.len(), self.is_whole());
        self.folder.private.retain(|path| !is_whole || secrets::remove(path).is_err());
        before - self.folder.private.len()
    }
}

fn may_pass(entry: &Entry) -> bool {
    entry.reason == Some(Reason::Transient)
        || entry.message.as_deref().is_some_and(messages::is_webhook_down)
}
