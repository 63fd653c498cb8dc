//! The record of an abandon. Every later release must be able to read it.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::patch::{self, Field};
use super::step::{Planned, RESCUE, RESTORE};
use crate::diagnosis::{Cost, Diagnosis, Leftover, Origin, Step};
use crate::model::{Kind, Obj, Object, ObjectId};
use crate::text::duration::{between, brief};

/// The API server ends every write within this time, by default.
const LONGEST_REQUEST: Duration = Duration::from_secs(60);

/// In a receipt that has no `reason`, this message stands for `undone`.
const UNDONE_WITHOUT_A_REASON: &str =
    "the server accepted it, but admission or the schema undid it";

/// What `abandon` changed, and what that left behind.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub api_version: String,
    pub kind: String,
    /// The API server.
    pub server: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// Of several, the first.
    pub target: Identity,
    /// All of them, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Identity>,
    /// When the target's deletion was requested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleting_since: Option<Timestamp>,
    /// When every target was seen to be gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gone_at: Option<Timestamp>,
    /// In order, over every run against this target.
    pub steps: Vec<Entry>,
    /// Those of every step that took effect, or may have, unless a later step cleaned them.
    pub leftovers: Vec<Leftover>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub api_version: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    /// It is empty for an object that the step creates.
    pub uid: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub object: Identity,
    /// The UIDs of the targets that it was for. With none, it was for `target`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    pub summary: String,
    /// The rule's ID; `named` for `--finalizer` and `--hook`; `nudge` for a namespace; `rescue` for a write that keeps data; `restore` for that command.
    pub rule: String,
    /// What lay behind the cause, such as one controller.
    pub origin: String,
    /// The same, as an ID that no release rewords.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin_key: Option<String>,
    pub cost: Cost,
    /// Who ran it, as the API server knows them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// What justified it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    pub relied_on: Vec<Field>,
    pub changed: Vec<Field>,
    /// Of a deleted APIService, what `kubectl create` needs to make it again. Of a removed webhook,
    /// what `kubectl patch` needs to put it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manifest: Option<serde_json::Value>,
    /// By the server's clock.
    pub started_at: Timestamp,
    pub outcome: Outcome,
    /// Why it is not `done`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub leftovers: Vec<Leftover>,
    /// What an earlier step may have left behind, and this one put right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleaned: Vec<Leftover>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Sent, and the run ended before its reply was recorded.
    Pending,
    Done,
    /// Not made: the object had gone or changed.
    Skipped,
    /// Not made: the server refused it.
    Failed,
    /// Sent, with no way to tell whether it landed.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    AlreadyGone,
    /// A value that the step relied on had changed.
    Changed,
    Interrupted,
    /// By RBAC, admission or the schema.
    Refused,
    /// The server accepted it, but admission or the schema undid it.
    Undone,
    /// A timeout, throttling or a server error, so it is tried again.
    Transient,
    /// Its reply was lost. The change is there, but someone else may have made it.
    Unconfirmed,
}

impl Identity {
    pub fn id(&self) -> ObjectId {
        Kind::from_api_version(&self.api_version, &self.kind).id(&self.namespace, &self.name)
    }

    pub fn of(object: &Object) -> Self {
        Self {
            api_version: object.api_version(),
            kind: object.id.kind.to_string(),
            namespace: object.namespace().to_owned(),
            name: object.name().to_owned(),
            uid: object.meta.uid.clone(),
        }
    }
}

impl Entry {
    pub(super) fn pending(
        planned: &Planned,
        diagnosis: Option<&Diagnosis>,
        user: &str,
        now: Timestamp,
    ) -> Self {
        let node = diagnosis.map(|it| &it.graph.nodes[planned.node]);
        let cause = node.zip(planned.cause).map(|(node, place)| &node.causes[place]);
        let vouched = match (planned.vouched(), &planned.origin) {
            (Some(workload), _) => Some(format!("{user} vouched that {workload} is gone")),
            (None, Origin::Named(_)) => Some(format!("{user} named it")),
            (None, _) if planned.is_a_switch() => {
                Some(format!("{user} vouched that its controller would not finish"))
            }
            (None, _) => None,
        };
        let early = planned.early_by.map(|early| {
            format!(
                "{user} confirmed it, where an unattended run would have waited another {}",
                brief(early)
            )
        });
        let lasted = planned
            .premise
            .as_ref()
            .map(|premise| premise.describe(diagnosis.map_or(now, |it| it.now)));
        let found = cause.into_iter().flat_map(|it| [&it.summary].into_iter().chain(&it.evidence));
        let (relied_on, changed) = patch::fields(&planned.step);
        Self {
            object: Identity::of(&planned.step.object),
            targets: Vec::new(),
            summary: planned.step.describe(),
            rule: planned.rule.to_owned(),
            origin: planned.origin.to_string(),
            origin_key: Some(planned.origin.key()),
            manifest: patch::manifest(&planned.step),
            reason: None,
            cost: planned.cost,
            user: Some(user.to_owned()),
            evidence: found
                .chain(&planned.consequence)
                .cloned()
                .chain(lasted)
                .chain(vouched)
                .chain(early)
                .collect(),
            cleaned: planned.step.cleans.clone(),
            relied_on,
            changed,
            // Deletion timestamps, which this is compared with, are whole seconds.
            started_at: Timestamp::from_second(now.as_second()).unwrap_or(now),
            outcome: Outcome::Pending,
            message: None,
            leftovers: planned.step.leftovers.clone(),
        }
    }

    pub(super) fn has_origin(&self, origin: &Origin) -> bool {
        self.origin_key
            .as_ref()
            .map_or_else(|| self.origin == origin.to_string(), |key| *key == origin.key())
    }

    /// Records what came of the write. One that was not made leaves nothing behind.
    pub(super) fn end(
        &mut self,
        outcome: Outcome,
        reason: Option<Reason>,
        message: Option<String>,
    ) {
        (self.outcome, self.reason, self.message) = (outcome, reason, message);
        if !self.may_have_landed() {
            self.leftovers.clear();
        }
    }

    fn is_of(&self, step: &Step) -> bool {
        let effect = |fields: &[Field]| {
            fields.iter().map(|it| (it.path.clone(), it.new.clone())).collect::<Vec<_>>()
        };
        self.object.uid == step.object.meta.uid
            && effect(&self.changed) == effect(&patch::fields(step).1)
    }

    pub fn took_effect(&self) -> bool {
        self.outcome == Outcome::Done || self.reason == Some(Reason::Unconfirmed)
    }

    pub(super) fn may_have_landed(&self) -> bool {
        !matches!(self.outcome, Outcome::Skipped | Outcome::Failed)
    }
}

impl Receipt {
    pub(super) const KIND: &str = "Receipt";

    pub fn new(server: &str, context: Option<String>, target: &Obj, others: &[Obj]) -> Self {
        let all = [target].into_iter().chain(others).filter(|_| !others.is_empty());
        Self {
            targets: all.map(|it| Identity::of(it)).collect(),
            deleting_since: target.deleting_since(),
            ..Self::about(server, context, Identity::of(target))
        }
    }

    pub fn about(server: &str, context: Option<String>, target: Identity) -> Self {
        Self {
            targets: Vec::new(),
            api_version: crate::API_VERSION.to_owned(),
            kind: Self::KIND.to_owned(),
            server: server.to_owned(),
            context,
            target,
            deleting_since: None,
            gone_at: None,
            steps: Vec::new(),
            leftovers: Vec::new(),
        }
    }

    pub fn all_targets(&self) -> &[Identity] {
        if self.targets.is_empty() { std::slice::from_ref(&self.target) } else { &self.targets }
    }

    /// The earlier receipt, carried on for this one's targets. `None` if they have none in common.
    pub(super) fn carrying_on(&self, mut earlier: Self) -> Option<Self> {
        let mut all: indexmap::IndexSet<_> =
            earlier.all_targets().iter().map(|it| it.uid.clone()).collect();
        let new: Vec<_> =
            self.all_targets().iter().filter(|it| all.insert(it.uid.clone())).cloned().collect();
        if new.len() == self.all_targets().len() {
            return None;
        }
        if !new.is_empty() {
            earlier.targets = [earlier.all_targets(), &new].concat();
        }
        if earlier.target.uid == self.target.uid {
            earlier.deleting_since = self.deleting_since.or(earlier.deleting_since);
        }
        Some(earlier)
    }

    pub fn has_changes(&self) -> bool {
        self.abandoning().next().is_some()
    }

    /// A rescue and a restore share the receipt, but must not make a later step count as under way.
    fn abandoning(&self) -> impl Iterator<Item = &Entry> {
        self.steps
            .iter()
            .filter(|it| it.may_have_landed() && ![RESCUE, RESTORE].contains(&&*it.rule))
    }

    /// Fills in what an earlier release did not write.
    pub(super) fn migrate(mut self) -> Self {
        for entry in &mut self.steps {
            if entry.message.as_deref() == Some(UNDONE_WITHOUT_A_REASON) {
                entry.reason.get_or_insert(Reason::Undone);
            }
        }
        self
    }

    pub(super) fn was_undone(&self, step: &Step) -> bool {
        self.steps.iter().any(|entry| entry.reason == Some(Reason::Undone) && entry.is_of(step))
    }

    /// Marks each write in doubt as failed, if it can no longer be under way and the plan still
    /// calls for it. Returns whether there was one.
    pub(super) fn settle(&mut self, plan: &[Planned], now: Timestamp) -> bool {
        let mut has_changed = false;
        for entry in self.steps.iter_mut().filter(|it| it.may_have_landed() && !it.took_effect()) {
            if between(entry.started_at, now) > LONGEST_REQUEST
                && plan.iter().any(|planned| entry.is_of(&planned.step))
            {
                let message = "a later read showed that it had not landed".to_owned();
                entry.end(Outcome::Failed, Some(Reason::Transient), Some(message));
                has_changed = true;
            }
        }
        has_changed
    }

    pub(super) fn changes_by_target(&self) -> HashMap<&str, Vec<&Entry>> {
        let mut changes = HashMap::<_, Vec<_>>::new();
        for entry in self.abandoning() {
            let only = entry.targets.is_empty().then_some(&self.target.uid);
            for target in entry.targets.iter().chain(only) {
                changes.entry(target.as_str()).or_default().push(entry);
            }
        }
        changes
    }

    pub(super) fn gather_leftovers(&mut self) {
        let mut left: Vec<&Leftover> = Vec::new();
        for entry in self.steps.iter().filter(|entry| entry.may_have_landed()) {
            for cleaned in entry.cleaned.iter().filter(|_| entry.took_effect()) {
                left.retain(|it| (&it.kind, &it.id) != (&cleaned.kind, &cleaned.id));
            }
            left.extend(&entry.leftovers);
        }
        let landed = self.steps.iter().filter(|entry| entry.took_effect());
        let certain: BTreeSet<_> = landed.flat_map(|entry| &entry.leftovers).collect();
        let mut left = Leftover::distinct(left.into_iter());
        for leftover in left.iter_mut().filter(|leftover| !certain.contains(&**leftover)) {
            leftover.note = format!(
                "This is so only if a write landed whose reply was lost: {}",
                leftover.note
            );
        }
        self.leftovers = left;
    }
}
