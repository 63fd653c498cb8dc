//! The format of rule files. Every later release must be able to read it.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::advice::Advice;
use super::inventory::Inventory;
use super::path::{FieldPath, Template, names_kind};
use super::state::{Conditions, Expected, Fields};
use crate::model::Kind;
use crate::text;

const KIND: &str = "Catalog";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    api_version: Option<Spanned<String>>,
    kind: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct File {
    #[serde(rename = "apiVersion")]
    _api_version: String,
    #[serde(rename = "kind")]
    _kind: String,
    finalizers: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Entry {
    /// Patterns, in which `*` stands for any text.
    pub names: Vec<String>,
    /// Patterns for `Kind` or `Kind.group`. None means every kind.
    #[serde(default)]
    pub kinds: Vec<String>,
    #[serde(default)]
    pub controller: Controller,
    pub guards: String,
    pub if_forced: String,
    #[serde(default)]
    pub removal: Removal,
    #[serde(default, deserialize_with = "super::advice::text_or_list")]
    pub advice: Vec<Advice>,
    #[serde(default)]
    pub pauses: Vec<Pause>,
    /// Fields that name what it waits for.
    #[serde(default)]
    pub references: Vec<Reference>,
    #[serde(default)]
    pub waits_for: Vec<Wait>,
    /// How the controller reports that the deletion fails.
    #[serde(default)]
    pub failure: Failure,
    /// In order of preference.
    #[serde(default)]
    pub switches: Vec<Switch>,
    pub destroys: Option<Destroys>,
    /// The finalizer belongs to a framework, or runs its user's own steps, so it may destroy anything.
    #[serde(default)]
    pub cleanup_unknown: bool,
    /// Fields that identify what is left behind.
    #[serde(default)]
    pub record: Vec<FieldPath>,
    pub link: Option<String>,
    /// No example has tested it, so a kind that is not served may be misspelt.
    #[serde(skip)]
    pub is_from_a_rule_file: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Controller {
    pub name: Option<String>,
    #[serde(default)]
    pub workloads: Vec<String>,
    /// Where it runs for certain. Without it, the cluster is searched.
    pub namespace: Option<Template>,
    #[serde(default)]
    pub leases: Vec<String>,
    /// These workloads may update its objects too, and never do its cleanup.
    #[serde(default)]
    pub siblings: Vec<String>,
    /// It may run where the cluster cannot show it, so it is never known to be gone.
    #[serde(default)]
    pub external: bool,
    /// Each namespace has its own copy.
    #[serde(default)]
    pub local: bool,
    /// Its workload belongs to whatever owns the object's CRD.
    #[serde(default)]
    pub from_crd_owner: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Pause {
    pub field: FieldPath,
    pub value: Expected,
    /// With any of these, it no longer holds.
    #[serde(default)]
    pub unless: Fields,
    /// It no longer holds if this field has a time that is not before the deletion.
    pub unless_since_deletion: Option<FieldPath>,
    /// What it is, as the subject of a sentence. By default, the field.
    pub name: Option<String>,
    /// How to lift it. By default, by removing the field.
    pub fix: Option<String>,
    /// This change lifts it.
    pub switch: Option<Switch>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Reference {
    pub field: FieldPath,
    /// `Kind.group`, for a field that holds only a name.
    pub kind: Option<String>,
    /// It waits for that to go, without deleting it.
    #[serde(default)]
    pub even_if_not_deleting: bool,
    /// Only an object with these fields waits.
    #[serde(default, rename = "where")]
    pub matching: Fields,
}

/// What `abandon` may do once the controller is certainly gone.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Removal {
    /// Remove it at cost `orphan`.
    Orphan,
    /// Remove it only when it is named.
    #[default]
    Named,
    /// It protects data, so removing it is never suggested.
    Manual,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Wait {
    /// `Kind.group`, or `Kind` for the core group. With `*`, it is every other kind that fits.
    pub kind: String,
    /// The object's own by default; `*` for all.
    pub namespace: Option<Template>,
    pub name: Option<Template>,
    /// Fields of the awaited objects, and the values that they must have.
    #[serde(default, rename = "where")]
    pub matching: BTreeMap<FieldPath, Template>,
    /// Only those that the object owns.
    #[serde(default)]
    pub owned: bool,
    /// It waits for every one in the namespace.
    #[serde(default)]
    pub all: bool,
    /// It does not wait for those with any of these conditions.
    #[serde(default)]
    pub unless_conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Failure {
    #[serde(default)]
    pub conditions: Vec<FailingCondition>,
    /// Patterns for the reason or the message of a Warning Event since the deletion began.
    #[serde(default)]
    pub events: Vec<String>,
    /// Patterns for the keys of annotations that hold an error, and for their values.
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
    /// Patterns for the message of a condition or an Event that is no failure.
    #[serde(default)]
    pub except_messages: Vec<String>,
    /// The controller takes credentials from these Secrets, although the object's spec does not name them.
    #[serde(default)]
    pub secrets: Vec<Template>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FailingCondition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    /// None means every reason.
    #[serde(default)]
    pub reasons: Vec<String>,
    #[serde(default)]
    pub except_reasons: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Switch {
    pub field: FieldPath,
    pub value: Option<Value>,
    /// In place of `value`: it takes the value of this field.
    pub value_from: Option<FieldPath>,
    /// In place of `value`: the field is removed.
    #[serde(default)]
    pub remove: bool,
    /// Patterns for the errors that it gets round. None means every error.
    #[serde(default)]
    pub errors: Vec<String>,
    /// What it leaves behind, if that is less than forcing does.
    pub leaves: Option<String>,
    /// The cleanup that the switch lets go on destroys this.
    pub destroys: Option<String>,
    /// The switch does this to something alive, as in "evicts its Workloads".
    pub disrupts: Option<String>,
    /// It helps only an object with all of these fields and conditions.
    #[serde(default, rename = "where")]
    pub matching: Fields,
    #[serde(default)]
    pub conditions: Conditions,
    /// The controller would ignore it with any of these exact values, or any of these conditions.
    #[serde(default)]
    pub unless: BTreeMap<FieldPath, String>,
    #[serde(default)]
    pub unless_conditions: Conditions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Destroys {
    /// As in "the Kafka topic, with its messages".
    pub what: String,
    /// Patterns for the kinds for which that is data. By default, all.
    pub data_kinds: Option<Vec<String>>,
    /// These kinds are known to hold no data.
    #[serde(default)]
    pub no_data_kinds: Vec<String>,
    /// The first that applies is used. Where there are some and none applies, nothing is destroyed.
    #[serde(default)]
    pub keep: Vec<Keep>,
    /// Removing the finalizer is the project's documented way to keep all of it.
    #[serde(default)]
    pub keep_by_removal: bool,
    /// The cleanup is skipped for an object with these fields, if it goes only because its CRD does.
    pub kept_when_crd_goes: Option<Fields>,
    /// The cleanup deletes these other objects.
    pub inventory: Option<Inventory>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keep {
    pub field: FieldPath,
    pub value: Value,
    /// Fields, and patterns that their values must all match.
    #[serde(default, rename = "where")]
    pub matching: Fields,
    /// The same, where none may match.
    #[serde(default)]
    pub unless: Fields,
}

fn documents<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let message = message.split(" at line ").next().unwrap_or_default();
        format!("{}: {}", error.location().map_or(1, |at| at.line()), text::excerpt(message))
    })
}

/// A mistake comes back as `LINE: what is wrong`.
pub fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let start =
        format!("a rule file starts with `apiVersion: {}` and `kind: {KIND}`", crate::API_VERSION);
    // The version first, so that a later release's file is not blamed for its new keys.
    let headers: Vec<Header> = documents(text).map_err(|mistake| format!("{mistake}; {start}"))?;
    for header in &headers {
        match &header.api_version {
            Some(version) if version.value != crate::API_VERSION => {
                return Err(format!(
                    "{}: this release cannot read {:?}; {start}",
                    version.referenced.line(),
                    version.value
                ));
            }
            Some(_) if header.kind.as_deref() == Some(KIND) => {}
            _ => return Err(format!("1: {start}")),
        }
    }
    Ok(entries(text)?
        .into_iter()
        .map(|entry| Entry { is_from_a_rule_file: true, ..entry })
        .collect())
}

/// Reads a rule file that is known to be in this release's format.
pub fn entries(text: &str) -> Result<Vec<Entry>, String> {
    let files: Vec<File> = documents(text)?;
    let checked = |entry: Spanned<Entry>| match entry.value.mistake() {
        Some(mistake) => Err(format!("{}: {mistake}", entry.referenced.line())),
        None => Ok(entry.value),
    };
    files.into_iter().flat_map(|file| file.finalizers).map(checked).collect()
}

impl Failure {
    pub fn is_known(&self) -> bool {
        !self.conditions.is_empty() || !self.events.is_empty() || !self.annotations.is_empty()
    }
}

impl Entry {
    /// Returns its switches, and then those that lift a pause.
    pub fn every_switch(&self) -> impl Iterator<Item = &Switch> {
        self.switches.iter().chain(self.pauses.iter().flat_map(|pause| &pause.switch))
    }

    pub fn is_named(&self, finalizer: &str) -> bool {
        self.names.iter().any(|pattern| text::matches(pattern, finalizer))
    }

    pub(super) fn covers(&self, kind: &Kind) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|pattern| names_kind(pattern, kind))
    }

    /// A warning about the first of `kinds` that is misspelt, or that fails `is_served`.
    pub(super) fn unmatchable(&self, is_served: impl Fn(&str) -> bool) -> Option<String> {
        let is_a_kind = |it: &str| {
            !it.starts_with(|first: char| first.is_lowercase()) && !it.contains(['/', ' '])
        };
        let wrong = self.kinds.iter().find(|it| !is_a_kind(it) || !is_served(it))?;
        Some(format!(
            "in the rule file's entry for {}, `kinds` has {wrong:?}, which matches no kind; write Kind or Kind.group",
            self.names[0]
        ))
    }

    fn mistake(&self) -> Option<&'static str> {
        let Controller { namespace, workloads, leases, .. } = &self.controller;
        let is_exact = workloads.len() == 1
            && leases.len() <= 1
            && !workloads.iter().chain(leases).any(|it| it.contains('*'));
        let is_unsound = |switch: &Switch| {
            let ways = [switch.value.is_some(), switch.value_from.is_some(), switch.remove];
            !switch.field.is_switchable() || ways.iter().filter(|is_given| **is_given).count() != 1
        };
        let is_unbounded = |wait: &Wait| {
            wait.name.is_none() && wait.matching.is_empty() && !wait.owned && !wait.all
        };
        if self.names.is_empty() || self.names.iter().any(|name| name.trim_matches('*').is_empty())
        {
            Some("`names` must list at least one finalizer, and `*` alone is too wide")
        } else if namespace.is_some() && !is_exact {
            Some(
                "with `controller.namespace`, give exactly one of `workloads` and at most one of `leases`, without `*`",
            )
        } else if self.every_switch().any(is_unsound) {
            Some(
                "a switch needs one of `value`, `valueFrom` and `remove`, and a `field` under spec, metadata.annotations or metadata.labels",
            )
        } else if self
            .destroys
            .iter()
            .flat_map(|it| &it.keep)
            .any(|it| !it.field.is_switchable() || it.value.is_null())
        {
            Some(
                "each of `keep` needs a `value`, and a `field` under spec, metadata.annotations or metadata.labels",
            )
        } else if self.waits_for.iter().any(is_unbounded) {
            Some("each of `waitsFor` needs `name`, `where`, `owned` or `all`")
        } else {
            None
        }
    }
}
