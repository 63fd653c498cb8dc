//! Reads a folder that `rescue` or `--backup` wrote. One from release 0.1.0 has no index, and its files' names stand in for that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, bail};
use regex::Regex;
use serde_json::{Value, json};

use crate::abandon::index::{Index, Kept};
use crate::abandon::{Cluster, Identity, Receipt, ReceiptFile, UNSAVED_SECRETS, manifest};
use crate::diagnosis::Manifest;
use crate::model::{Kind, Obj, Object, ObjectId, kinds, split_api_version};
use crate::read::{Reader, Snapshot};
use crate::rescue::secrets;
use crate::source::Live;
use crate::{files, text};

/// A rescued file's name ends in the first digits of its object's UID and of its target's, and a backup's in its object's UID.
static OWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let rescued = r"^\d_.*_(?:(?<start>[0-9a-f]{8})|secrets)_(?<target>[0-9a-f]{8})";
    Regex::new(&format!(
        r"(?:{rescued}|_(?<uid>[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}))\.yaml$"
    ))
    .expect("the pattern is fixed and covered by tests")
});

pub struct Item {
    /// It has what the manifest has, apart from a Secret's values.
    pub object: Obj,
    pub manifest: Manifest,
    /// The UID of the object that was saved begins with this. It is empty where that is not known.
    old_uid: String,
    pub path: PathBuf,
    /// It lay this far below the deleted object.
    pub depth: usize,
}

#[derive(Default)]
pub struct Folder {
    pub path: PathBuf,
    pub items: BTreeMap<ObjectId, Item>,
    indexes: Vec<Index>,
    /// The receipts of the runs that wrote a folder with no index name these API servers.
    servers: BTreeSet<String>,
    /// These are the beginnings of the targets' UIDs in the names of rescued files that no index lists.
    unindexed_targets: BTreeSet<String>,
    pub kept: Kept,
    /// These Secrets were named, and this user has no copy of them.
    pub unsaved: BTreeSet<ObjectId>,
    /// These files are in the user's private folder.
    pub private: Vec<PathBuf>,
    /// Each of these sentences tells of something that the rescue could not save.
    pub lacking: BTreeSet<String>,
    /// The old objects had these finalizers, and the new ones do not get them.
    pub finalizers: BTreeSet<String>,
    /// Someone else has put these manifests here.
    pub foreign: Vec<String>,
}

impl Item {
    /// Tells whether this is the very object that was saved, and no later one of its name.
    pub fn was_made_from(&self, live: &Object) -> bool {
        self.is_of(&live.meta.uid)
    }

    fn is_of(&self, uid: &str) -> bool {
        !self.old_uid.is_empty() && uid.starts_with(&self.old_uid)
    }
}

impl Folder {
    pub fn read(path: &Path, private: Option<&Path>, receipts: Option<&Path>) -> Result<Self> {
        let entries = std::fs::read_dir(path).with_context(|| {
            format!("cannot read the folder {}; name the one that rescue printed", path.display())
        })?;
        let names = entries.flatten().map(|it| it.file_name().to_string_lossy().into_owned());
        let mut names =
            BTreeSet::from_iter(names.filter(|it| {
                text::is_yaml_or_json(Path::new(it)) && !files::is_hidden(Path::new(it))
            }));
        let (mut folder, indexes) =
            (Self { path: path.to_owned(), ..Self::default() }, Index::all_in(path)?);

        // The first manifest of an object counts, so the newest come first and the guesses last.
        let mut listed = Vec::from_iter(indexes.iter().flat_map(|it| &it.manifests));
        listed.sort_by_key(|saved| saved.rebuilt);
        for saved in listed.into_iter().filter(|saved| names.remove(&saved.file)) {
            folder.add_file(&path.join(&saved.file), &saved.object.uid)?;
            folder.items.entry(saved.object.id()).and_modify(|item| item.depth = saved.depth);
            folder.finalizers.extend(saved.finalizers.iter().cloned());
        }
        for index in &indexes {
            for secret in &index.secrets {
                match private
                    .map(|home| secrets::path(home, index, secret))
                    .filter(|it| it.exists())
                {
                    Some(file) => {
                        folder.add_file(&file, &secret.uid)?;
                        folder.private.push(file);
                    }
                    None => _ = folder.unsaved.insert(secret.id()),
                }
            }
            folder.kept.add(index.kept.clone());
            folder.lacking.extend(index.lacking.iter().cloned());
        }
        folder.indexes = indexes;
        for name in names {
            folder.add_unlisted(name)?;
        }
        if !folder.unindexed_targets.is_empty()
            && folder.items.keys().all(|id| id.kind != kinds::SECRET)
        {
            folder.lacking.insert("Release 0.1.0 saved no Secret, so any that the deletion took are not in the folder.".to_owned());
        }
        let listed = text::read(&path.join(UNSAVED_SECRETS)).unwrap_or_default();
        let named =
            listed.lines().filter_map(|line| line.trim().strip_prefix("Secret ")?.split_once('/'));
        folder.unsaved.extend(named.map(|(namespace, name)| kinds::SECRET.id(namespace, name)));
        folder.unsaved.retain(|id| !folder.items.contains_key(id));
        if folder.items.is_empty() && folder.indexes.is_empty() && folder.unsaved.is_empty() {
            bail!(
                "{} holds nothing that rescue or abandon --backup wrote; name the folder that it printed",
                path.display()
            );
        }
        // A damaged receipt of some other run must not stop a restore.
        let files = receipts.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        files
            .filter_map(|it| ReceiptFile::read(&it.path()).ok())
            .for_each(|receipt| folder.learn(&receipt));
        Ok(folder)
    }

    fn add_unlisted(&mut self, name: String) -> Result<()> {
        let Some(parts) = OWN_NAME.captures(&name) else {
            self.foreign.push(name);
            return Ok(());
        };
        let uid = parts.name("start").or(parts.name("uid")).map_or("", |it| it.as_str());
        self.unindexed_targets.extend(parts.name("target").map(|it| it.as_str().to_owned()));
        let path = self.path.join(&name);
        self.add_file(&path, uid)?;
        // A backup has a volume's policy as it was, and a rescue has written Retain whatever it was.
        let is_retained =
            |item: &Item| item.manifest.0["spec"]["persistentVolumeReclaimPolicy"] == "Retain";
        if parts.name("uid").is_some()
            && self.items.values().any(|it| it.path == path && is_retained(it))
        {
            self.kept.retained.insert(uid.to_owned());
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, old_uid: &str) -> Result<()> {
        let damaged = |why: String| {
            anyhow!("{} is damaged: {why}; mend it, or move it out of the folder", path.display())
        };
        let text = text::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let options =
            serde_saphyr::options! { strict_booleans: true, with_snippet: false, budget: None };
        // The parser's own message may quote a Secret's value.
        let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(&text, options)
            .map_err(|error| {
                damaged(format!(
                    "it is not YAML at line {}",
                    error.location().map_or(1, |at| at.line())
                ))
            })?;
        let listed = |document: Value| {
            document["items"]
                .as_array()
                .filter(|_| document["kind"] == "List")
                .cloned()
                .unwrap_or_else(|| vec![document])
        };
        let documents =
            Vec::from_iter(documents.into_iter().filter(|it| !it.is_null()).flat_map(listed));
        if documents.is_empty() {
            return Err(damaged("it is empty".to_owned()));
        }
        for document in &documents {
            let (item, finalizers) = Self::parse(document, path, old_uid).map_err(damaged)?;
            self.finalizers.extend(finalizers);
            self.items.entry(item.object.id.clone()).or_insert(item);
        }
        Ok(())
    }

    fn parse(document: &Value, path: &Path, old_uid: &str) -> Result<(Item, Vec<String>), String> {
        let (Some(api_version), Some(kind)) =
            (document["apiVersion"].as_str(), document["kind"].as_str())
        else {
            return Err("it has no apiVersion or no kind".to_owned());
        };
        let (kind, version) =
            (Kind::from_api_version(api_version, kind), split_api_version(api_version).1);
        let saved = Object::new(kind.clone(), version, document.clone(), false)?;
        let mut body =
            manifest::clean(&saved, document.get("data").filter(|_| saved.is(&kinds::SECRET)), &[]);
        if let Some(values) = document.get("stringData").filter(|_| saved.is(&kinds::SECRET)) {
            body["stringData"] = values.clone();
        }
        let object = Arc::new(Object::new(kind, version, body.clone(), false)?);
        let item = Item {
            object,
            manifest: Manifest(body.into()),
            old_uid: old_uid.to_owned(),
            path: path.to_owned(),
            depth: 0,
        };
        Ok((item, saved.operators_finalizers().map(str::to_owned).collect()))
    }

    /// Takes from a receipt what was done to keep this folder's data.
    pub fn learn(&mut self, receipt: &Receipt) {
        let is_saved =
            |it: &Identity| self.items.get(&it.id()).is_some_and(|item| item.is_of(&it.uid));
        let is_a_target = |it: &Identity| {
            self.indexes.iter().any(|index| index.target == *it)
                || self.unindexed_targets.iter().any(|start| it.uid.starts_with(start))
        };
        if is_a_target(&receipt.target) || receipt.steps.iter().any(|entry| is_saved(&entry.object))
        {
            self.kept.add_from(receipt);
            self.servers.insert(receipt.server.clone());
        }
    }

    /// Tells whether the data of this volume or snapshot content is known to outlast its object.
    pub fn has_retained(&self, item: &Item) -> bool {
        self.kept.retained.iter().any(|uid| item.is_of(uid))
    }

    /// The receipt is about this object.
    pub fn target(&self) -> Identity {
        let first = || {
            let item = self.items.values().min_by_key(|it| &it.path)?;
            Some(Identity { uid: item.old_uid.clone(), ..Identity::of(&item.object) })
        };
        let nothing = || Identity {
            api_version: "v1".to_owned(),
            kind: "Secret".to_owned(),
            namespace: String::new(),
            name: String::new(),
            uid: String::new(),
        };
        self.indexes.first().map(|it| it.target.clone()).or_else(first).unwrap_or_else(nothing)
    }

    /// Fails for another cluster. Returns whether this one is shown to be the right one.
    pub async fn check_cluster(&self, live: &Live, snapshot: &Snapshot<'_>) -> Result<bool> {
        let (here, shown) = (Cluster::of(live).await, self.path.display());
        let refuse = |server: &str| {
            anyhow!(
                "{shown} was saved from another cluster, at {server}; nothing was changed, so choose that one with --context"
            )
        };
        if let Some(other) = self.indexes.iter().find(|it| it.cluster.is(&here) == Some(false)) {
            return Err(refuse(&other.cluster.server));
        }
        if self.indexes.iter().any(|it| it.cluster.is(&here) == Some(true)) {
            return Ok(true);
        }
        let look = |read: &Reader| {
            let found = self.items.values().map(|item| (item, read.get(&item.object.id)));
            Vec::from_iter(found.filter_map(|(item, live)| Some((item, live.ok()?))))
        };
        let (found, _) = snapshot.settle(look).await;
        if found.iter().any(|(item, live)| live.iter().any(|it| item.was_made_from(it))) {
            return Ok(true);
        }
        if self.servers.contains(&here.server) || !self.indexes.is_empty() {
            return Ok(false);
        }
        // The volumes of a rescue outlast its deletion.
        let has_volumes = found.iter().any(|(item, _)| item.object.is(&kinds::PV));
        match self.servers.first() {
            Some(server) => Err(refuse(server)),
            None if has_volumes && !self.unindexed_targets.is_empty() => bail!(
                "none of the volumes in {shown} is in this cluster, so it seems to be from another; nothing was changed, so check --context, or move their manifests out of the folder"
            ),
            None => Ok(false),
        }
    }

    /// Adds a bare Namespace for objects whose own is not in the folder.
    pub(super) fn namespace(name: &str) -> Option<Item> {
        let document = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        Some(Self::parse(&document, Path::new(""), "").ok()?.0)
    }
}
