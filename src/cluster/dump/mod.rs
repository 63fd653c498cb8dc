//! Saved objects in place of a cluster. What a dump lacks is not known, never absent.

mod clock;
mod known_types;
mod parse;

use std::collections::BTreeMap;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use walkdir::WalkDir;

use super::{Gap, GapReason, ListQuery, Obj, ObjectId, Types};

const HOW_TO_SAVE: &str = "save one with `kubectl get TYPES -A -o yaml --show-managed-fields`";

pub struct Dump {
    pub types: Types,
    pub captured_at: Timestamp,
    /// Files and objects that could not be parsed.
    pub gaps: Vec<Gap>,
    objects: BTreeMap<ObjectId, Obj>,
}

#[derive(Default)]
struct Loader {
    objects: BTreeMap<ObjectId, Obj>,
    gaps: Vec<Gap>,
}

impl Dump {
    /// Reads files, folders and `-` for standard input.
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut loader = Loader::default();
        for path in paths {
            if path.is_dir() {
                loader.add_folder(path);
                continue;
            }
            let name = if path == Path::new("-") {
                "standard input".into()
            } else {
                path.to_string_lossy()
            };
            let bytes = read(path)
                .with_context(|| format!("cannot read {name}; check the path after -f"))?;
            loader
                .add(&name, &bytes)
                .map_err(|cause| anyhow!("{name} is not a dump: {cause}; {HOW_TO_SAVE}"))?;
        }
        if loader.objects.is_empty() {
            let cause = loader.gaps.first().map(|gap| format!(" ({}: {})", gap.what, gap.message));
            bail!(
                "the dump holds no Kubernetes objects{}; {HOW_TO_SAVE}",
                cause.unwrap_or_default()
            );
        }
        Ok(Self {
            types: known_types::of(loader.objects.values()),
            captured_at: clock::newest_happening(loader.objects.values()),
            gaps: loader.gaps,
            objects: loader.objects,
        })
    }

    pub(super) fn get(&self, id: &ObjectId) -> Result<Obj, Gap> {
        self.objects.get(id).cloned().ok_or_else(|| Gap::not_in_dump(id))
    }

    pub(super) fn list(&self, query: &ListQuery) -> Vec<Obj> {
        let in_scope = |id: &ObjectId| {
            id.kind == query.kind && (query.namespace.is_empty() || id.namespace == query.namespace)
        };
        (self.objects.range(query.kind.id(&query.namespace, "")..))
            .take_while(|(id, _)| in_scope(id))
            .filter(|(_, object)| query.filter.admits(object))
            .map(|(_, object)| object.clone())
            .collect()
    }
}

impl Loader {
    fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        for parsed in parse::objects(bytes)? {
            match parsed {
                Ok(object) => {
                    // Of two copies, one that is deleting is the later.
                    let known = self.objects.get(&object.id);
                    if object.is_deleting() || !known.is_some_and(|known| known.is_deleting()) {
                        self.objects.insert(object.id.clone(), Arc::new(object));
                    }
                }
                Err(cause) => self.gaps.push(Gap::new(GapReason::Malformed, name, &cause)),
            }
        }
        Ok(())
    }

    /// One broken file is a gap, not the end.
    fn add_folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let (name, added) = match entry {
                Ok(entry)
                    if entry.file_type().is_file()
                        && crate::text::is_yaml_or_json(entry.path()) =>
                {
                    let name = entry.path().display().to_string();
                    let bytes = std::fs::read(entry.path()).map_err(|error| error.to_string());
                    let added = bytes.and_then(|bytes| self.add(&name, &bytes));
                    (name, added)
                }
                Ok(_) => continue,
                Err(error) => (folder.display().to_string(), Err(error.to_string())),
            };
            if let Err(cause) = added {
                self.gaps.push(Gap::new(GapReason::Malformed, name, &cause));
            }
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if path != Path::new("-") {
        return Ok(std::fs::read(path)?);
    }
    if std::io::stdin().is_terminal() {
        bail!("nothing is piped in");
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
