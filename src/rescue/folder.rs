//! The folder of manifests. No file in it is ever overwritten.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;

use super::Rescue;
use super::manifests::Manifest;
use crate::model::{ObjectId, kinds};
use crate::{files, text};

/// `kubectl apply -f DIR` does not look into it.
const NOT_APPLIED: &str = "for-reference";

pub struct Folder {
    pub path: PathBuf,
    pub files: Vec<File>,
    /// The end of each file's name, which tells this target's from others in the folder.
    ending: String,
}

pub struct File {
    pub id: ObjectId,
    pub path: PathBuf,
    pub is_applied: bool,
    /// An earlier run saved it, before any of its own writes.
    pub is_earlier: bool,
    text: String,
}

impl Folder {
    /// Writes nothing yet.
    pub fn plan(path: &Path, rescue: &Rescue) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            bail!("{} is not a folder; name one with --to", path.display());
        }
        let brief = |uid: &str| files::name_from(&[&uid.chars().take(8).collect::<String>()]);
        let ending = format!("_{}.yaml", brief(&rescue.target.meta.uid));
        let file = |manifest: &Manifest| {
            let Manifest { id, uid, body, is_applied } = manifest;
            let name = files::name_from(&[
                rank(id),
                &id.namespace,
                &id.kind.name.to_lowercase(),
                &id.name,
                &brief(uid),
            ]);
            let path = if *is_applied { path.to_owned() } else { path.join(NOT_APPLIED) }
                .join(name + &ending);
            let is_earlier = path.symlink_metadata().is_ok();
            if is_earlier && !is_manifest_of(&path, id) {
                bail!(
                    "{} exists and is not the manifest of {id}; nothing was changed, so name another folder with --to",
                    path.display()
                );
            }
            Ok(File {
                id: id.clone(),
                path,
                is_applied: *is_applied,
                is_earlier,
                text: text::yaml(body)?,
            })
        };
        let mut files = rescue.manifests.iter().map(file).collect::<Result<Vec<_>>>()?;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { path: path.to_owned(), files, ending })
    }

    pub fn save(&self) -> Result<()> {
        let write = |file: &File| {
            files::create_private_folder(files::folder_of(&file.path))?;
            files::create(&file.path, file.text.as_bytes())
        };
        let saved = files::create_private_folder(&self.path)
            .and_then(|()| self.files.iter().filter(|it| !it.is_earlier).try_for_each(write));
        saved.map_err(|error| {
            anyhow!("cannot write in {}: {}; nothing in the cluster was changed, so name another folder with --to", self.path.display(), files::why_unwritable(&error))
        })
    }

    pub fn for_reference(&self) -> PathBuf {
        self.path.join(NOT_APPLIED)
    }

    /// Where the user is to save the Secrets of a namespace, so that they are applied in their turn.
    pub fn for_secrets(&self, namespace: &str) -> PathBuf {
        self.path.join(files::name_from(&[CONFIGURATION, namespace, "secrets"]) + &self.ending)
    }

    /// The manifests that are there: this target's, an earlier run's included, and the others.
    pub fn on_disk(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let entries = std::fs::read_dir(&self.path).into_iter().flatten().flatten();
        let manifests = entries.map(|it| it.path()).filter(|it| text::is_yaml_or_json(it));
        manifests.partition(|it| it.to_string_lossy().ends_with(&self.ending))
    }
}

const CONFIGURATION: &str = "2";

/// kubectl applies files by name, and a workload must find its claims, or it makes empty ones.
fn rank(id: &ObjectId) -> &'static str {
    let is_needed =
        ["ServiceAccount", "ConfigMap", "PersistentVolumeClaim", "Role", "RoleBinding", "Service"]
            .contains(&&*id.kind.name);
    match () {
        _ if id.kind == kinds::NAMESPACE || id.kind == kinds::CRD => "0",
        _ if id.namespace.is_empty() => "1",
        _ if is_needed => CONFIGURATION,
        _ => "3",
    }
}

fn is_manifest_of(path: &Path, id: &ObjectId) -> bool {
    #[derive(Deserialize)]
    struct Header {
        kind: String,
        metadata: Metadata,
    }
    #[derive(Deserialize)]
    struct Metadata {
        name: String,
    }
    let header = path
        .is_file()
        .then(|| serde_saphyr::from_str::<Header>(&text::read(path).ok()?).ok())
        .flatten();
    header.is_some_and(|it| it.kind == id.kind.name && it.metadata.name == id.name)
}
