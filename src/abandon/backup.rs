//! `--backup`: each object's manifest, saved before its first write.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use indexmap::IndexMap;

use super::index::{FOR_REFERENCE, Index, Saved};
use super::manifest;
use super::receipt::Identity;
use super::saved_plan::Cluster;
use super::step::Planned;
use crate::diagnosis::{Action, Edit, Hold, Step};
use crate::files;
use crate::model::{Object, kinds};
use crate::source::Live;

/// `kubectl apply -f DIR` passes over a file with this ending.
pub const SECRETS: &str = "secrets-not-saved.txt";

pub struct Backup {
    pub folder: PathBuf,
    /// By UID: those that are saved or listed.
    done: HashSet<String>,
    pub saved: usize,
    /// The Secrets, and the objects that carry one.
    pub listed: Vec<String>,
}

impl Backup {
    /// Writes nothing yet.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), done: HashSet::new(), saved: 0, listed: Vec::new() }
    }

    pub(super) fn lacks(&self, planned: &Planned) -> bool {
        !self.done.contains(planned.uid())
    }

    pub(super) async fn save(
        &mut self,
        live: &Live,
        target: &Identity,
        steps: impl Iterator<Item = &Planned>,
    ) -> Result<()> {
        let mut objects = IndexMap::<_, Vec<&Step>>::new();
        for planned in steps.filter(|planned| self.lacks(planned)) {
            objects.entry(planned.uid()).or_default().push(&planned.step);
        }
        files::create_private_folder(&self.folder).map_err(|error| self.unwritable(&error))?;
        let (cluster, target) = (Cluster::of(live).await, target.clone());
        let mut index = Index::open(&self.folder, cluster, target, live.api.now())?;
        for (uid, steps) in objects {
            let object = &steps[0].object;
            let whole = match object.partial {
                false => Some(object.clone()),
                true => live.get(&object.id).await.map_err(|gap| {
                    anyhow!(
                        "cannot read {} to back it up: {}; fix that, or drop --backup",
                        object.id,
                        gap.message
                    )
                })?,
            };
            if let Some(whole) = whole {
                self.keep(&whole, &steps, &mut index).map_err(|error| self.unwritable(&error))?;
            }
            self.done.insert(uid.to_owned());
        }
        index.save(&self.folder).map_err(|error| self.unwritable(&error))
    }

    fn keep(&mut self, object: &Object, steps: &[&Step], index: &mut Index) -> io::Result<()> {
        if manifest::is_private(object) {
            index.secrets.push(Identity::of(object));
            return self.list(object);
        }
        let (mut left_out, mut is_dead) = (Vec::new(), false);
        for step in steps {
            match &step.action {
                Action::Change { edits, .. } => left_out
                    .extend(edits.iter().filter(|it| it.secret).map(|it| it.pointer.clone())),
                Action::Release(Hold::Hook(key)) => left_out.push(Edit::annotation(key)),
                Action::RemoveWebhook(_) => is_dead = true,
                _ => is_dead |= object.is(&kinds::API_SERVICE),
            }
        }
        let manifest =
            manifest::clean(object, None, &Vec::from_iter(left_out.iter().map(String::as_str)));
        let yaml = crate::text::yaml(&manifest).map_err(io::Error::other)?;
        // A namespace must be applied before what is in it, and kubectl goes by name.
        let first = if object.namespace().is_empty() { "0" } else { object.namespace() };
        let kind = object.id.kind.name.to_lowercase();
        let file = files::name_from(&[first, &kind, object.name(), &object.meta.uid]) + ".yaml";
        let is_applied = !is_dead && !manifest::has_finished(object);
        let folder = if is_applied { self.folder.clone() } else { self.folder.join(FOR_REFERENCE) };
        files::create_private_folder(&folder)?;
        let path = folder.join(&file);
        match files::create(&path, yaml.as_bytes()) {
            // An earlier run saved it before any write.
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_file() => {}
            created => created?,
        }
        let policy = object.peek("/spec/persistentVolumeReclaimPolicy");
        index
            .kept
            .retained
            .extend(policy.filter(|it| *it == "Retain").map(|_| object.meta.uid.clone()));
        let finalizers = object.operators_finalizers().map(str::to_owned).collect();
        let saved =
            Saved { object: Identity::of(object), file, rebuilt: false, depth: 0, finalizers };
        index.manifests.extend(is_applied.then_some(saved));
        self.saved += 1;
        Ok(())
    }

    fn list(&mut self, object: &Object) -> io::Result<()> {
        let (path, line) =
            (self.folder.join(SECRETS), crate::text::printable(&object.id.to_string()));
        let earlier = if path.exists() { crate::text::read(&path)? } else { String::new() };
        if !earlier.lines().any(|it| it == line) {
            files::replace(&path, format!("{earlier}{line}\n").as_bytes())?;
        }
        self.listed.push(line);
        Ok(())
    }

    fn unwritable(&self, error: &io::Error) -> anyhow::Error {
        anyhow!(
            "cannot write the backup in {}: {}; no write is made without it, so name another folder with --backup",
            self.folder.display(),
            files::why_unwritable(error)
        )
    }
}
