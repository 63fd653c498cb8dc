//! `--backup`: each object's manifest, saved before its first write.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use indexmap::IndexMap;

use super::manifest;
use super::step::Planned;
use crate::diagnosis::Action;
use crate::files;
use crate::model::Object;
use crate::source::Live;

/// `kubectl apply -f DIR` passes over a file with this ending.
const SECRETS: &str = "secrets-not-saved.txt";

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
        steps: impl Iterator<Item = &Planned>,
    ) -> Result<()> {
        let mut objects = IndexMap::<_, (_, Vec<&str>)>::new();
        for planned in steps.filter(|planned| self.lacks(planned)) {
            let (_, secret) =
                objects.entry(planned.uid()).or_insert((&planned.step.object, Vec::new()));
            if let Action::Change { edits, .. } = &planned.step.action {
                secret.extend(edits.iter().filter(|it| it.secret).map(|it| it.pointer.as_str()));
            }
        }
        files::create_private_folder(&self.folder).map_err(|error| self.unwritable(&error))?;
        for (uid, (object, secret_fields)) in objects {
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
                self.keep(&whole, &secret_fields).map_err(|error| self.unwritable(&error))?;
            }
            self.done.insert(uid.to_owned());
        }
        Ok(())
    }

    fn keep(&mut self, object: &Object, secret_fields: &[&str]) -> io::Result<()> {
        let Some(manifest) = manifest::clean(object, secret_fields) else {
            return self.list(object);
        };
        let yaml = crate::text::yaml(&manifest).map_err(io::Error::other)?;
        // A namespace must be applied before what is in it, and kubectl goes by name.
        let first = if object.namespace().is_empty() { "0" } else { object.namespace() };
        let name = files::name_from(&[
            first,
            &object.id.kind.name.to_lowercase(),
            object.name(),
            &object.meta.uid,
        ]);
        let path = self.folder.join(name + ".yaml");
        match files::create(&path, yaml.as_bytes()) {
            // An earlier run saved it before any write.
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_file() => {}
            created => created?,
        }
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
