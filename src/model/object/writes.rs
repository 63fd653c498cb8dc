//! Who wrote what to an object, and when. The server stamps these, so no client's clock can skew them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Object;
use crate::model::family_of;

/// A field manager's latest write. Recordings store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub manager: String,
    pub time: Timestamp,
    /// The manager owns fields there.
    spec: bool,
    status: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ManagedFields {
    pub manager: String,
    time: Option<Timestamp>,
    #[serde(rename = "fieldsV1")]
    fields: Value,
}

impl ManagedFields {
    pub fn write(&self) -> Option<Write> {
        let [spec, status] = ["f:spec", "f:status"].map(|part| self.fields.get(part).is_some());
        Some(Write { manager: self.manager.clone(), time: self.time?, spec, status })
    }
}

pub(super) fn managers_by_key(managed: &[ManagedFields]) -> BTreeMap<String, String> {
    let mut managers = BTreeMap::new();
    for entry in managed {
        let keys = |field| {
            let set = entry.fields["f:metadata"].get(field).and_then(Value::as_object);
            set.into_iter().flat_map(|set| set.keys())
        };
        let finalizers =
            keys("f:finalizers").filter_map(|key| key.strip_prefix("v:\"")?.strip_suffix('"'));
        let annotations = keys("f:annotations").filter_map(|key| key.strip_prefix("f:"));
        for key in finalizers.chain(annotations) {
            managers.entry(key.to_owned()).or_insert_with(|| entry.manager.clone());
        }
    }
    managers
}

impl Object {
    /// The field manager that added this finalizer or annotation.
    pub fn manager_of(&self, key: &str) -> Option<&str> {
        self.managers.get(key).map(String::as_str)
    }

    /// It applied the object, and keeps no status. So it may have merely copied a finalizer from a manifest.
    pub fn was_applied_by(&self, manager: &str) -> bool {
        let own = || self.writes.iter().filter(|write| write.manager == manager);
        own().any(|write| write.spec) && !own().any(|write| write.status)
    }

    /// The last field manager to write its status, and no spec.
    pub fn status_writer(&self) -> Option<&str> {
        Some(&self.latest(|write| write.status && !write.spec)?.manager)
    }

    /// Every field manager that has written to it.
    pub fn writers(&self) -> &[String] {
        &self.writers
    }

    fn latest(&self, keep: impl Fn(&Write) -> bool) -> Option<&Write> {
        self.writes.iter().filter(|write| keep(write)).max_by_key(|write| write.time)
    }

    pub fn last_write(&self) -> Option<Timestamp> {
        Some(self.latest(|_| true)?.time)
    }

    /// A manager that also owns status is left out: it may have changed only that.
    pub fn spec_written(&self) -> Option<Timestamp> {
        Some(self.latest(|write| write.spec && !write.status)?.time)
    }

    /// Returns when an annotation of its own project was last written, by anyone but its controller. Those are settings too.
    pub fn annotations_written(&self) -> Option<Timestamp> {
        let is_controller = |manager: &str| {
            self.meta.finalizers.iter().any(|name| self.manager_of(name) == Some(manager))
                || self.writes.iter().any(|write| write.status && write.manager == manager)
        };
        let settings = self.managers.iter().filter(|(key, manager)| {
            let domain = key.split_once('/').map(|(domain, _)| family_of(domain));
            domain == Some(self.id.kind.family()) && !is_controller(manager)
        });
        settings.filter_map(|(key, _)| self.annotated_since(key)).max()
    }

    pub fn status_written(&self) -> Option<Timestamp> {
        Some(self.latest(|write| write.status)?.time)
    }

    /// Returns when it was made or last written.
    pub fn last_change(&self) -> Option<Timestamp> {
        self.last_write().max(self.meta.creation_timestamp)
    }

    /// The annotation has been there since this time, or for longer.
    pub fn annotated_since(&self, key: &str) -> Option<Timestamp> {
        let manager = self.manager_of(key)?;
        Some(self.latest(|write| write.manager == manager)?.time)
    }

    /// Returns the writes of a status or of this finalizer. One that applies a manifest only copies a finalizer.
    pub fn writes_for(&self, finalizer: &str) -> impl Iterator<Item = &Write> {
        let adds_it = move |write: &Write| {
            self.manager_of(finalizer) == Some(&write.manager)
                && !write.spec
                && Some(write.time) > self.meta.creation_timestamp
        };
        self.writes.iter().filter(move |write| write.status || adds_it(write))
    }

    /// Returns the latest write since its deletion that may be by this finalizer's controller.
    pub fn write_for(&self, finalizer: &str) -> Option<&Write> {
        let is_own = |write: &Write| self.manager_of(finalizer) == Some(&write.manager);
        // Kubernetes writes the status of its own kinds.
        let is_anothers = |write: &Write| {
            self.id.kind.is_built_in()
                || self.meta.finalizers.iter().any(|it| self.manager_of(it) == Some(&write.manager))
        };
        let since = self.deleting_since()?;
        self.latest(|it| it.time > since && (is_own(it) || (it.status && !is_anothers(it))))
    }
}
