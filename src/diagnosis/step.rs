//! One write, as data. Only `remedy` carries it out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Hold;
use crate::cluster::{Obj, pointer};
use crate::text;

#[derive(Clone, Debug)]
pub struct Step {
    /// As it was read. The write tests the values that it had.
    pub object: Obj,
    pub action: Action,
    pub leftovers: Vec<Leftover>,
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
    Delete {
        /// JSON Pointers to values that the receipt keeps, so that it can be made again.
        keep: Vec<String>,
    },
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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Leftover {
    pub kind: String,
    pub id: String,
    pub note: String,
    /// A command that removes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cleanup: Option<String>,
    /// Set where `id` is an Azure resource ID, which `leftovers` can ask about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub azure: Option<crate::azure::Account>,
}

impl Leftover {
    pub fn new(kind: &str, id: impl ToString, note: &str) -> Self {
        let [kind, id, note] = [kind, &id.to_string(), note].map(text::excerpt);
        Self { kind, id, note, cleanup: None, azure: None }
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

    pub fn delete(object: &Obj, keep: &[&str]) -> Self {
        Self::new(object, Action::Delete { keep: keep.iter().map(|it| (*it).to_owned()).collect() })
    }

    fn new(object: &Obj, action: Action) -> Self {
        Self { object: object.clone(), action, leftovers: Vec::new() }
    }

    pub fn leaving(mut self, leftovers: impl IntoIterator<Item = Leftover>) -> Self {
        self.leftovers.extend(leftovers);
        self
    }

    /// What it does, to be followed by the object's name.
    pub fn verb(&self) -> String {
        match &self.action {
            Action::Release(hold) => format!("Remove {hold} from"),
            Action::Change { verb, .. } => verb.clone(),
            Action::Delete { .. } => "Delete".to_owned(),
        }
    }

    pub fn describe(&self) -> String {
        text::printable(&format!("{} {}", self.verb(), self.object.id))
    }
}
