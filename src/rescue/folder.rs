//! The folder of manifests. No manifest in it is ever overwritten.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use rayon::prelude::*;
use serde::Deserialize;

use super::manifests::Manifest;
use super::needs::Stage;
use crate::abandon::index::{FOR_REFERENCE, Index, Saved};
use crate::abandon::{Cluster, Identity};
use crate::model::{Object, ObjectId};
use crate::source::Live;
use crate::{files, text};

pub struct Folder {
    pub path: PathBuf,
    pub index: Index,
    pub applied: BTreeSet<ObjectId>,
    pub for_reference: BTreeSet<ObjectId>,
    /// An earlier run saved these, before any of its own writes.
    pub earlier: BTreeSet<ObjectId>,
    /// The rescues of other targets have saved these objects here.
    others: Vec<Identity>,
    /// These were saved here when an earlier object of the target's name was deleted.
    of_namesakes: Vec<ObjectId>,
    is_dry: bool,
}

fn brief(uid: &str) -> String {
    files::name_from(&[&uid.chars().take(8).collect::<String>()])
}

impl Folder {
    /// Each deletion gets a folder of its own, and a second run finds the first one's.
    pub fn default_path(target: &ObjectId, anchor: &Object) -> Result<PathBuf> {
        let state = files::state_folder().ok_or_else(|| {
            anyhow!("there is no home folder to save in; name a folder with --to")
        })?;
        let name = files::name_from(&[
            &target.kind.name.to_lowercase(),
            &target.name,
            &brief(&anchor.meta.uid),
        ]);
        Ok(state.join("rescued").join(name))
    }

    /// Writes nothing yet.
    pub fn open(
        path: PathBuf,
        live: &Live,
        cluster: Cluster,
        anchor: &Object,
        is_dry: bool,
    ) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            bail!("{} is not a folder; name one with --to", path.display());
        }
        let index = Index::open(&path, cluster, Identity::of(anchor), live.api.now())?;
        let others = Vec::from_iter(
            Index::all_in(&path)?.into_iter().filter(|it| it.target != index.target),
        );
        if others.iter().any(|other| other.cluster.is(&index.cluster) == Some(false)) {
            bail!(
                "{} holds what was saved from another cluster; name another folder with --to",
                path.display()
            );
        }
        let namesakes = others.iter().filter(|other| other.target.id() == index.target.id());
        let of_namesakes =
            namesakes.flat_map(|it| &it.manifests).map(|it| it.object.id()).collect();
        let others = others
            .into_iter()
            .flat_map(|it| it.manifests)
            .filter(|it| !it.rebuilt)
            .map(|it| it.object)
            .collect();
        let (applied, for_reference, earlier) = Default::default();
        Ok(Self { path, index, applied, for_reference, earlier, others, of_namesakes, is_dry })
    }

    /// Returns what only the rescue of an earlier deletion has saved here.
    pub fn left_over(&self) -> BTreeSet<&ObjectId> {
        self.of_namesakes.iter().filter(|id| !self.applied.contains(id)).collect()
    }

    pub fn add(
        &mut self,
        manifests: &[Manifest],
        depth_of: impl Fn(&Object) -> usize,
    ) -> Result<()> {
        let mut new = Vec::new();
        let listed = BTreeSet::from_iter(self.index.manifests.iter().map(|it| it.file.clone()));
        for manifest in manifests {
            let Manifest { id, source, is_applied, is_rebuilt, .. } = manifest;
            if self.for_reference.contains(id) || self.applied.contains(id) {
                continue;
            }
            if *is_applied { &mut self.applied } else { &mut self.for_reference }
                .insert(id.clone());
            let rank = (Stage::of(source) as u8).to_string();
            let (kind, uids) = (
                id.kind.name.to_lowercase(),
                [&source.meta.uid, &self.index.target.uid].map(|it| brief(it)),
            );
            let file =
                files::name_from(&[&rank, &id.namespace, &kind, &id.name, &uids[0], &uids[1]])
                    + ".yaml";
            let path = if *is_applied { self.path.clone() } else { self.path.join(FOR_REFERENCE) }
                .join(&file);
            let exists = path.symlink_metadata().is_ok();
            if exists && !is_manifest_of(&path, id) {
                bail!(
                    "{} exists and is not the manifest of {id}; nothing was changed, so name another folder with --to",
                    path.display()
                );
            }
            let object = Identity::of(source);
            let is_the_same =
                |other: &Identity| *other == object || object.uid.is_empty() && other.id() == *id;
            let is_anothers = self.others.iter().any(is_the_same);
            if exists || is_anothers {
                self.earlier.insert(id.clone());
            } else {
                new.push((path, text::yaml(&manifest.body)?));
            }
            if *is_applied && !is_anothers && !listed.contains(&file) {
                let finalizers = source.operators_finalizers().map(str::to_owned).collect();
                self.index.manifests.push(Saved {
                    object,
                    file,
                    rebuilt: *is_rebuilt,
                    depth: depth_of(source),
                    finalizers,
                });
            }
        }
        let write = |(path, yaml): &(PathBuf, String)| {
            files::create_private_folder(files::folder_of(path))?;
            files::create(path, yaml.as_bytes())
        };
        let saved = new
            .par_iter()
            .filter(|_| !self.is_dry)
            .try_for_each(write)
            .and_then(|()| self.save_index());
        saved.map_err(|error| {
            anyhow!("cannot write in {}: {}; nothing in the cluster was changed, so name another folder with --to", self.path.display(), files::why_unwritable(&error))
        })
    }

    pub fn save_index(&self) -> std::io::Result<()> {
        if self.is_dry {
            return Ok(());
        }
        files::create_private_folder(&self.path)?;
        self.index.save(&self.path)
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
