//! One write, as data. Only `abandon` carries it out.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Hold;
use crate::model::{Obj, pointer};
use crate::text;

#[derive(Clone, Debug)]
pub struct Step {
    /// As it was read. The write tests the values that it had.
    pub object: Obj,
    pub action: Action,
    pub leftovers: Vec<Leftover>,
    /// What an earlier step may have left behind, and this one puts right.
    pub cleans: Vec<Leftover>,
    /// The change has the controller of this hold let go without cleaning up.
    pub skips: Option<Hold>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Release(Hold),
    Change {
        /// Reads well before the object's name, as "Unbind" does.
        verb: String,
        /// JSON Pointers to values that justify the change.
        relies_on: Vec<String>,
        edits: Vec<Edit>,
    },
    /// Takes the entry of this name out of a configuration's `webhooks`.
    RemoveWebhook(String),
    Delete {
        /// The receipt keeps its manifest, so that it can be made again.
        keep_manifest: bool,
    },
    /// The server refuses it if the name is taken, so it overwrites nothing.
    Create(Manifest),
}

/// It may hold a Secret's values, so it is never shown or recorded.
#[derive(Clone)]
pub struct Manifest(pub std::sync::Arc<Value>);

impl std::fmt::Debug for Manifest {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Manifest")
    }
}

/// The object's UID and what is done to it: the same for the same step in every diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepId {
    pub uid: String,
    pub effect: Effect,
}

/// What a step does. A saved plan has it, so every later release must be able to read it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Effect {
    RemoveFinalizer {
        name: String,
    },
    RemoveHook {
        name: String,
    },
    RemoveWebhook {
        name: String,
    },
    Edit {
        /// By JSON Pointer: the new value as JSON text, or null to remove the field.
        fields: std::collections::BTreeMap<String, Option<String>>,
    },
    Delete,
    /// The object has no UID yet, so this has its path. No saved plan creates anything.
    #[serde(skip)]
    Create(String),
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub pointer: String,
    /// `None` removes the field.
    pub value: Option<Value>,
    /// The old value may be a credential: it is neither tested nor recorded.
    pub secret: bool,
}

/// Something that stays behind, with what is needed to find it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Leftover {
    pub kind: String,
    pub id: String,
    pub note: String,
    /// A command that removes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cleanup: Option<String>,
    #[serde(flatten)]
    pub location: crate::cloud::Location,
}

impl Leftover {
    /// Rules tell these kinds of leftover from the rest, and receipts store them.
    pub const INFRASTRUCTURE: &str = "infrastructure";
    pub const DNS_ZONE: &str = "DNS zone";
    pub const DNS_RECORD: &str = "DNS record";

    pub fn new(kind: &str, id: impl ToString, note: &str) -> Self {
        let [kind, note] = [kind, note].map(text::excerpt);
        let id = text::printable(&text::redact_identifier(&id.to_string()));
        Self { kind, id, note, cleanup: None, location: <_>::default() }
    }

    /// With the command that deletes it.
    pub fn in_aws(mut self, located: crate::cloud::aws::Located) -> Self {
        (self.cleanup, self.location.aws) = (located.delete_command(&[], None), Some(located));
        self
    }

    /// Where nothing says what the hold was for.
    pub fn of_skipped_cleanup(object: &Obj, hold: &Hold) -> Self {
        Self::new("cleanup", &object.id, &format!("Whatever {hold} guarded was not cleaned up."))
    }

    /// Its ID is that of the object whose cleanup was skipped, and not that of what is left.
    pub fn is_named_by_its_source(&self) -> bool {
        self.kind == "cleanup" || self.id.starts_with(&format!("{} ", self.kind))
    }

    /// Each once, in the order in which they should be removed.
    pub fn distinct<'a>(all: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut seen = std::collections::BTreeSet::new();
        all.filter(|leftover| seen.insert(*leftover)).cloned().collect()
    }
}

impl Edit {
    pub fn set(pointer: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { pointer: pointer.into(), value: Some(value.into()), secret: false }
    }

    pub fn remove(pointer: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), value: None, secret: false }
    }

    /// These fields decide when an object goes.
    pub const HOLDS: [&str; 3] =
        ["/metadata/finalizers", "/metadata/ownerReferences", "/spec/finalizers"];

    /// Otherwise it can neither release an object nor hand it to the garbage collector.
    pub fn touches_a_hold(&self) -> bool {
        Self::HOLDS.iter().any(|field| self.pointer.starts_with(field))
    }

    pub fn merge_patch(&self) -> Value {
        let pointer = json_patch::jsonptr::Pointer::parse(&self.pointer);
        let keys = pointer.iter().flat_map(|it| it.tokens()).collect::<Vec<_>>();
        let value = self.value.clone().unwrap_or_default();
        keys.iter().rev().fold(value, |inner, key| serde_json::json!({key.decoded(): inner}))
    }

    pub fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    pub fn annotation(key: &str) -> String {
        pointer(["metadata", "annotations", key])
    }

    pub fn label(key: &str) -> String {
        pointer(["metadata", "labels", key])
    }
}

impl Step {
    pub fn release(object: &Obj, hold: Hold) -> Self {
        Self::new(object, Action::Release(hold))
    }

    pub fn change(object: &Obj, verb: &str, relies_on: &[&str], edits: Vec<Edit>) -> Self {
        let relies_on = relies_on.iter().map(|pointer| (*pointer).to_owned()).collect();
        Self::new(object, Action::Change { verb: text::printable(verb), relies_on, edits })
    }

    pub fn remove_webhook(configuration: &Obj, name: &str) -> Self {
        Self::new(configuration, Action::RemoveWebhook(name.to_owned()))
    }

    pub fn delete(object: &Obj) -> Self {
        Self::new(object, Action::Delete { keep_manifest: false })
    }

    pub fn delete_keeping_manifest(object: &Obj) -> Self {
        Self::new(object, Action::Delete { keep_manifest: true })
    }

    pub fn create(object: &Obj, manifest: &Manifest) -> Self {
        Self::new(object, Action::Create(manifest.clone()))
    }

    pub fn id(&self) -> StepId {
        let new_value =
            |edit: &Edit| (edit.pointer.clone(), edit.value.as_ref().map(Value::to_string));
        let effect = match &self.action {
            Action::Release(Hold::Finalizer(name)) => {
                Effect::RemoveFinalizer { name: name.clone() }
            }
            Action::Release(Hold::Hook(name)) => Effect::RemoveHook { name: name.clone() },
            Action::RemoveWebhook(name) => Effect::RemoveWebhook { name: name.clone() },
            Action::Change { edits, .. } => {
                Effect::Edit { fields: edits.iter().map(new_value).collect() }
            }
            Action::Delete { .. } => Effect::Delete,
            Action::Create(_) => Effect::Create(self.object.id.path()),
        };
        StepId { uid: self.object.meta.uid.clone(), effect }
    }

    pub fn removes_finalizer(&self) -> bool {
        matches!(self.action, Action::Release(Hold::Finalizer(_)))
    }

    fn new(object: &Obj, action: Action) -> Self {
        Self {
            object: object.clone(),
            action,
            leftovers: Vec::new(),
            cleans: Vec::new(),
            skips: None,
        }
    }

    pub fn leaving(mut self, leftovers: impl IntoIterator<Item = Leftover>) -> Self {
        self.leftovers.extend(leftovers);
        self
    }

    pub fn skipping(self, hold: Option<&Hold>) -> Self {
        Self { skips: hold.cloned(), ..self }
    }

    /// Returns the hold whose cleanup is not done because of this step.
    pub fn skipped(&self) -> Option<&Hold> {
        match &self.action {
            Action::Release(hold) => Some(hold),
            _ => self.skips.as_ref(),
        }
    }

    pub fn cleaning(mut self, leftovers: impl IntoIterator<Item = Leftover>) -> Self {
        self.cleans.extend(leftovers);
        self
    }

    /// What it does, to be followed by the object's name.
    pub fn verb(&self) -> String {
        match &self.action {
            Action::Release(hold) => format!("Remove {hold} from"),
            Action::Change { verb, .. } => verb.clone(),
            Action::RemoveWebhook(name) => format!("Remove webhook {name} from"),
            Action::Delete { .. } => "Delete".to_owned(),
            Action::Create(_) => "Create".to_owned(),
        }
    }

    pub fn describe(&self) -> String {
        text::printable(&format!("{} {}", self.verb(), self.object.id))
    }
}
