//! The index of a folder of manifests, which tells `restore` what the manifests cannot. Every later release must be able to read it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::patch::Field;
use super::receipt::{Entry, Identity, Receipt};
use super::saved_plan::Cluster;
use super::step::RESCUE;
use super::stored;
use crate::files;

const KIND: &str = "Index";
/// `kubectl apply -f DIR` passes over a file with this ending.
pub const EXTENSION: &str = "index";
/// `kubectl apply -f DIR` and `restore` do not look into this subfolder.
pub const FOR_REFERENCE: &str = "for-reference";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    api_version: String,
    kind: String,
    pub cluster: Cluster,
    pub target: Identity,
    pub saved_at: Timestamp,
    pub manifests: Vec<Saved>,
    /// These are Secrets, or carry one. Their values are never in the folder.
    #[serde(default)]
    pub secrets: Vec<Identity>,
    #[serde(flatten)]
    pub kept: Kept,
    /// Each of these sentences tells of something that could not be saved.
    #[serde(default)]
    pub lacking: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    /// The manifest was made from this object.
    pub object: Identity,
    pub file: String,
    /// The object had gone, so the manifest is a guess at it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rebuilt: bool,
    /// It lay this far below the deleted object. The deepest come back first, so that their controllers find them and make no others.
    #[serde(default)]
    pub depth: usize,
    /// The object had these operators' finalizers, which its manifest lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub finalizers: Vec<String>,
}

/// This is what has been done to keep data.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Kept {
    pub switches: Vec<Switch>,
    /// The volumes and snapshot contents with these UIDs were seen to have `Retain` before any cleanup could begin.
    pub retained: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Switch {
    pub object: Identity,
    /// This is a JSON Pointer.
    pub path: String,
    pub old: Option<Value>,
    pub new: Value,
}

impl Kept {
    pub fn add(&mut self, other: Self) {
        let new =
            Vec::from_iter(other.switches.into_iter().filter(|it| !self.switches.contains(it)));
        self.switches.extend(new);
        self.retained.extend(other.retained);
    }

    pub fn add_from(&mut self, receipt: &Receipt) {
        let switch = |entry: &Entry| {
            let [Field { path, old, new }] = &entry.changed[..] else { return None };
            Some(Switch {
                object: entry.object.clone(),
                path: path.clone(),
                old: old.clone(),
                new: new.clone()?,
            })
        };
        let own = receipt.steps.iter().filter(|it| it.rule == RESCUE && it.may_have_landed());
        self.add(Self { switches: own.filter_map(switch).collect(), ..Self::default() });
    }
}

impl Index {
    /// Carries on the index that an earlier run wrote for the same target. Writes nothing yet.
    pub fn open(folder: &Path, cluster: Cluster, target: Identity, now: Timestamp) -> Result<Self> {
        let (api_version, kind) = (crate::API_VERSION.to_owned(), KIND.to_owned());
        let (manifests, secrets, kept, lacking) = Default::default();
        let fresh = Self {
            api_version,
            kind,
            cluster,
            target,
            saved_at: now,
            manifests,
            secrets,
            kept,
            lacking,
        };
        if fresh.path_in(folder).exists() { Self::read(&fresh.path_in(folder)) } else { Ok(fresh) }
    }

    pub fn read(path: &Path) -> Result<Self> {
        stored::read(path, KIND)
    }

    /// Returns every index in the folder, with the newest first. One that was emptied looks like any foreign file, so none is passed over.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let paths = paths
            .filter(|it| it.extension().is_some_and(|it| it == EXTENSION) && !files::is_hidden(it));
        let read = paths.map(|path| Self::read(&path)).collect::<Result<Vec<_>>>();
        let mut all =
            read.map_err(|error| anyhow!("{error:#}; mend it, or move it out of the folder"))?;
        all.sort_by(|a, b| (b.saved_at, &b.target.uid).cmp(&(a.saved_at, &a.target.uid)));
        Ok(all)
    }

    pub fn save(&self, folder: &Path) -> io::Result<()> {
        files::replace(&self.path_in(folder), &serde_json::to_vec_pretty(self)?)
    }

    /// No other target's index has this name.
    pub fn name(&self) -> String {
        files::name_from(&[&self.target.kind.to_lowercase(), &self.target.name, &self.target.uid])
    }

    fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.{EXTENSION}", self.name()))
    }
}
