//! The file of `--save-plan` and `--plan`. Every later release must be able to read it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::consent::Consent;
use super::receipt::{Entry, Identity};
use super::reviewed::{Reviewed, ReviewedLoss, ReviewedStep};
use super::step::{NAMED, NUDGE, Planned};
use super::stored;
use crate::diagnosis::{
    Cost, Diagnosis, Effect, Hold, Leftover, Loss, Query, Readiness, Request, StepId, Switches,
    Thing,
};
use crate::files;
use crate::model::{Obj, WorkloadName};
use crate::source::Live;

const KIND: &str = "Plan";

/// Steps for someone to review. `abandon --plan` runs those that are still justified, and no other.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, schemars(title = "Plan"))]
pub struct SavedPlan {
    api_version: String,
    kind: String,
    pub cluster: Cluster,
    /// By the server's clock.
    planned_at: Timestamp,
    /// `--plan` uses it, unless it is given a `--stuck-after` of its own.
    pub stuck_after: String,
    pub targets: Vec<Identity>,
    /// It was made with `--left-by`, so its webhook configurations and APIServices need not be deleting.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    left_by_a_project: bool,
    /// The controllers that the author vouched will not come back.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub assume_gone: BTreeSet<WorkloadName>,
    /// The text of each rule file that its author had. `--plan` uses these after any of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rule_files: Vec<String>,
    /// Those that were allowed, including any that were too young.
    steps: Vec<SavedStep>,
    /// `--plan` refuses the steps of a target whose deletion would destroy anything else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    destroys: Vec<ReviewedLoss>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cluster {
    /// The API server.
    pub server: String,
    /// Of the namespace kube-system. Where both sides can read it, it counts in place of the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    uid: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct SavedStep {
    summary: String,
    object: Identity,
    effect: Effect,
    /// As in a receipt.
    rule: String,
    cost: Cost,
    /// It removes a named hold from under a controller that runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    controller_running: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    leftovers: Vec<Leftover>,
}

impl Cluster {
    pub async fn of(live: &Live) -> Self {
        Self { server: live.api.server.clone(), uid: live.identity().await }
    }

    /// Returns `None` where only the address is the same, since one proxy may serve many clusters.
    pub fn is(&self, other: &Self) -> Option<bool> {
        match (&self.uid, &other.uid) {
            (Some(own), Some(other)) => Some(own == other),
            _ => (self.server != other.server).then_some(false),
        }
    }
}

impl SavedStep {
    fn new(planned: &Planned) -> Self {
        Self {
            summary: planned.step.describe(),
            object: Identity::of(&planned.step.object),
            effect: planned.step.id().effect,
            rule: planned.rule.to_owned(),
            cost: planned.cost,
            controller_running: planned.controller_runs,
            leftovers: planned.step.leftovers.clone(),
        }
    }

    fn id(&self) -> StepId {
        StepId { uid: self.object.uid.clone(), effect: self.effect.clone() }
    }
}

impl SavedPlan {
    pub fn new(
        cluster: Cluster,
        diagnosis: &Diagnosis,
        targets: &[Obj],
        consent: &Consent,
        steps: &[Planned],
        losses: &[Loss],
    ) -> Self {
        let allowed = steps.iter().filter(|planned| planned.readiness != Readiness::NotAllowed);
        Self {
            api_version: crate::API_VERSION.to_owned(),
            kind: KIND.to_owned(),
            cluster,
            planned_at: diagnosis.now,
            stuck_after: crate::text::duration::exact(diagnosis.stuck_after),
            targets: targets.iter().map(|it| Identity::of(it)).collect(),
            left_by_a_project: consent.only.is_some(),
            assume_gone: consent.assumed_gone.clone(),
            rule_files: Vec::new(),
            steps: allowed.map(SavedStep::new).collect(),
            destroys: losses.iter().map(ReviewedLoss::new).collect(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        stored::read(path, KIND).map_err(|error| anyhow!("{error:#}; make a plan with --save-plan"))
    }

    /// It replaces only an earlier plan.
    pub fn write(&self, path: &Path) -> Result<()> {
        // Saving replaces the file, and must not replace a link to it.
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_other = |found: std::fs::Metadata| {
            !found.is_file() || found.len() > 0 && Self::read(path).is_err()
        };
        if real.metadata().is_ok_and(is_other) {
            bail!(
                "{} is not a plan, so it is left as it is; give --save-plan another file",
                path.display()
            );
        }
        files::replace(&real, (serde_json::to_string_pretty(self)? + "\n").as_bytes()).map_err(
            |error| {
                let cause = files::why_unwritable(&error);
                anyhow!("cannot write {}: {cause}; give --save-plan another file", path.display())
            },
        )
    }

    /// Its very targets: another object of the same name does not count.
    pub fn query(&self) -> Query {
        let request = |target: &Identity| Request {
            type_name: format!("{}.{}", target.kind, target.id().kind.group),
            name: target.name.clone(),
            namespace: Some(target.namespace.clone()),
            uid: Some(target.uid.clone()),
        };
        let requests = self.targets.iter().map(request).collect();
        match self.things() {
            Some(things) => Query::LeftBy(requests, things),
            None => Query::Objects(requests),
        }
    }

    /// Returns the things of one project that its steps remove, if it is for those.
    fn things(&self) -> Option<BTreeSet<Thing>> {
        let removed = |SavedStep { object, effect, .. }: &SavedStep| {
            let id = object.id();
            match effect.clone() {
                Effect::RemoveFinalizer { name } => Some(Thing::Finalizer(name, id.kind)),
                Effect::RemoveWebhook { name } => Some(Thing::Webhook(name, id)),
                Effect::Delete => Some(Thing::ApiService(id)),
                Effect::RemoveHook { .. } | Effect::Edit { .. } | Effect::Create(_) => None,
            }
        };
        self.left_by_a_project.then(|| self.steps.iter().filter_map(removed).collect())
    }

    pub fn costs(&self) -> BTreeSet<Cost> {
        self.steps.iter().flat_map(|step| step.cost.all(!self.destroys.is_empty())).collect()
    }

    /// Narrows the consent to its steps, and names again the holds that its author named.
    pub fn bind(&self, consent: &mut Consent) {
        let mut reviewed = Reviewed { losses: self.destroys.clone(), ..Reviewed::default() };
        for step in &self.steps {
            if step.rule == NUDGE {
                reviewed.nudged.insert(step.object.uid.clone());
                continue;
            }
            let SavedStep { cost, controller_running: controller_ran, .. } = *step;
            let seen = ReviewedStep { cost, controller_ran, leftovers: step.leftovers.clone() };
            reviewed.steps.insert(step.id(), seen);
            consent.switched.extend((step.rule == Switches::RULE).then(|| step.id()));
            let hold = match &step.effect {
                Effect::RemoveFinalizer { name } => Hold::Finalizer(name.clone()),
                Effect::RemoveHook { name } => Hold::Hook(name.clone()),
                _ => continue,
            };
            if step.rule == NAMED && consent.allows(step.cost) {
                consent.named.insert((step.object.uid.clone(), hold));
            }
        }
        (consent.reviewed, consent.only) = (Some(reviewed), self.things());
    }

    /// Its steps that have not been made, and that the fresh plan does not call for.
    pub fn no_longer_called_for(
        &self,
        fresh: &[Planned],
        made: &[Entry],
        is_narrowed: bool,
    ) -> Vec<String> {
        let fresh: BTreeSet<_> = fresh.iter().map(|it| it.step.id()).collect();
        let made = made.iter().filter(|entry| entry.took_effect());
        let made: BTreeSet<_> = made.map(|entry| (&entry.object.uid, &entry.summary)).collect();
        let is_left = |it: &&SavedStep| {
            it.rule != NUDGE
                && !fresh.contains(&it.id())
                && !made.contains(&(&it.object.uid, &it.summary))
        };
        let why = |step: &SavedStep| {
            let among = if is_narrowed { " among the targets that you chose" } else { "" };
            format!("{}: it is in the plan, but nothing justifies it now{among}", step.summary)
        };
        self.steps.iter().filter(is_left).map(why).collect()
    }
}
