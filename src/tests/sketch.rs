//! An object as a fixture writes it: a merge patch, with short forms for what every fixture needs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use jiff::Timestamp;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::text;

/// By `KIND NAME` or `KIND NAMESPACE/NAME`. `null` removes the object.
pub type Sketches = IndexMap<String, Option<Sketch>>;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Sketch {
    /// For how long, or `no`.
    deleting: Option<String>,
    finalizers: Option<Vec<String>>,
    labels: Option<Value>,
    annotations: Option<Value>,
    /// As `KIND NAME`. Each blocks its owner's deletion.
    pub owners: Option<Vec<String>>,
    /// By type, as `STATUS [REASON] [for DURATION][: MESSAGE]`. `null` removes one.
    conditions: BTreeMap<String, Option<String>>,
    /// By `spec` or `status`: how long ago the server recorded a write there.
    written: BTreeMap<String, String>,
    metadata: Option<Value>,
    spec: Option<Value>,
    status: Option<Value>,
    /// Any others at the top of the manifest.
    fields: Option<Value>,
    /// Gives a workload the spec, status and Pod that go with this state.
    pub state: Option<WorkloadState>,
    /// Warning Events about it, as `REASON for DURATION: MESSAGE`, where the duration is their age.
    pub warnings: Option<Vec<String>>,
    /// Of a Pod, or of a workload's Pod.
    pub log: Option<String>,
    pub server: Option<Behaviour>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkloadState {
    Running,
    Crashing,
    ScaledToZero,
}

/// How the API server treats the object.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Behaviour {
    /// Admission's answer to any update.
    pub refuses: Option<String>,
    /// Admission's answer to a delete.
    pub refuses_deletes: Option<String>,
    /// Admission's answer to a delete of its collection, where that differs.
    pub refuses_collection: Option<String>,
    /// A webhook with side effects covers it.
    pub refuses_dry_runs: bool,
    /// JSON Pointers at which an update has no effect, as under a mutating webhook or an older schema.
    pub ignores: Vec<String>,
    /// On a CRD: the error for a read in any version but the stored one.
    pub conversion_fails: Option<String>,
}

pub struct Report {
    pub status: String,
    pub reason: String,
    pub message: String,
    pub time: Value,
}

static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(True|False|Unknown)? ?(.*?) ?(?:\bfor (\d\w+))?(?:: (.*))?$").unwrap()
});

impl Report {
    pub fn parse(written: &str, now: Timestamp) -> Self {
        let parts = REPORT.captures(written).unwrap();
        let part = |index| parts.get(index).map(|part| part.as_str().to_owned());
        let time = ago(&part(3).unwrap_or("30m".to_owned()), now);
        let [status, reason, message] = [1, 2, 4].map(|index| part(index).unwrap_or_default());
        Self { status, reason, message, time }
    }
}

pub fn ago(duration: &str, now: Timestamp) -> Value {
    json!(now - text::duration::parse(duration).unwrap())
}

impl Sketch {
    pub fn draw_on(&self, manifest: &mut Value, now: Timestamp) {
        let deleting =
            self.deleting.as_ref().map(|age| if age == "no" { Value::Null } else { ago(age, now) });
        for (path, value) in [
            (&["metadata", "deletionTimestamp"][..], deleting),
            (&["metadata", "finalizers"], self.finalizers.as_ref().map(|names| json!(names))),
            (&["metadata", "labels"], self.labels.clone()),
            (&["metadata", "annotations"], self.annotations.clone()),
            (&["metadata"], self.metadata.clone()),
            (&["spec"], self.spec.clone()),
            (&["status"], self.status.clone()),
            (&[], self.fields.clone()),
        ] {
            let Some(mut value) = value else { continue };
            resolve_times(&mut value, now);
            json_patch::merge(
                manifest,
                &path.iter().rev().fold(value, |inner, key| json!({*key: inner})),
            );
        }
        if !self.written.is_empty() {
            let entries = self.written.iter().map(|(part, age)| {
                json!({"manager": "writer", "time": ago(age, now), "fieldsV1": {format!("f:{part}"): {}}})
            });
            manifest["metadata"]["managedFields"] = entries.collect();
        }
        for (name, written) in &self.conditions {
            let mut all = manifest["status"]["conditions"].as_array().cloned().unwrap_or_default();
            all.retain(|condition| condition["type"] != **name);
            all.extend(written.as_ref().map(|written| {
                let Report { status, reason, message, time } = Report::parse(written, now);
                assert!(!status.is_empty(), "{written:?} starts with no status");
                json!({"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": time})
            }));
            manifest["status"]["conditions"] = all.into();
        }
    }
}

/// Turns `5m ago` and `5m ahead` into timestamps.
fn resolve_times(value: &mut Value, now: Timestamp) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| resolve_times(field, now)),
        Value::Array(items) => items.iter_mut().for_each(|item| resolve_times(item, now)),
        Value::String(written) => match written.split_once(' ') {
            Some((duration, "ago")) => *value = ago(duration, now),
            Some((duration, "ahead")) => {
                *value = json!(now + text::duration::parse(duration).unwrap())
            }
            _ => {}
        },
        _ => {}
    }
}
