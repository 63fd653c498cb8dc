//! Sorts the files of a dump into objects, logs and its time of capture.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use serde_json::Value;

use super::files::{self, Member, Visitor};
use super::layout::{self, Layout};
use super::logs::{self, Logs};
use super::parse::{self, Found};
use super::{clock, known_types, manifest, sections};
use crate::model::{Gap, GapReason, Obj, Object, ObjectId};
use crate::source::Dump;
use crate::text;

const HOW_TO_SAVE: &str = "save one with `kubectl get TYPES -A -o yaml --show-managed-fields`";
const MAX_FILE: u64 = 1 << 30;
/// Of YAML and JSON. Logs do not count.
const MAX_BYTES: u64 = 16 << 30;

/// What `-f` names.
pub enum Saved {
    Dump(Box<Dump>),
    /// The document that `why --save` wrote, with its file's name.
    Recording(String, Value),
}

#[derive(Default)]
struct Loader {
    objects: BTreeMap<ObjectId, Obj>,
    logs: Logs,
    gaps: Vec<Gap>,
    recordings: Vec<(String, Value)>,
    newest: Option<Timestamp>,
    stamped: Option<Timestamp>,
    parsed_bytes: u64,
    /// Files with neither objects nor a log.
    passed_over: Vec<String>,
    /// Objects that are filed under the name of a cluster.
    by_cluster: BTreeMap<String, Vec<Object>>,
}

impl Saved {
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut loader = Loader::default();
        paths.iter().try_for_each(|path| files::visit(path, "-f", &mut loader))?;
        let notes = [loader.choose_a_cluster()?, layout::note_on(&mut loader.passed_over)];
        let Loader { objects, logs, mut gaps, mut recordings, newest, stamped, .. } = loader;
        if objects.is_empty()
            && recordings.len() == 1
            && let Some((name, document)) = recordings.pop()
        {
            return Ok(Self::Recording(name, document));
        }
        let apart = "it was written by `why --save`, and is read only by itself";
        gaps.extend(recordings.iter().map(|(name, _)| Gap::new(GapReason::Malformed, name, apart)));
        if objects.is_empty() {
            let cause = gaps.first().map(|gap| format!(" ({}: {})", gap.what, gap.message));
            bail!(
                "the dump holds no Kubernetes objects{}; {HOW_TO_SAVE}",
                cause.unwrap_or_default()
            );
        }
        let is_a_manifest = objects.values().all(|it| manifest::was_never_stored(it));
        let (types, captured_at) =
            (known_types::of(objects.values()), stamped.or(newest).unwrap_or_default());
        let is_dated =
            stamped.is_some() || objects.values().any(|it| clock::beats_at(it, captured_at));
        let saved_by = (!is_dated).then(Timestamp::now);
        Ok(Self::Dump(Box::new(Dump {
            types,
            captured_at,
            saved_by,
            gaps,
            notes: notes.into_iter().flatten().collect(),
            is_a_manifest,
            objects,
            logs,
        })))
    }
}

impl Visitor for Loader {
    fn file(&mut self, member: Member) -> Result<()> {
        let name = member.name.clone();
        let path = Path::new(&name);
        let base = path.file_name().unwrap_or_default();
        let added = if member.alone {
            match self.add_objects(member) {
                Err(cause) => bail!("{name} is not a dump: {cause}; {HOW_TO_SAVE}"),
                added => added,
            }
        } else if base.as_encoded_bytes().starts_with(b"._") {
            // What macOS adds to an archive for each file.
            Ok(())
        } else if sections::are_in(&text::decode(&member.head)) {
            self.add_objects(member)
        } else if logs::is_log(&name) {
            self.logs.add(member).map_err(|error| error.to_string())
        } else if let Some(time) =
            clock::stated_in(&base.to_string_lossy(), &text::decode(&member.head))
        {
            self.stamped = self.stamped.max(Some(time));
            Ok(())
        } else if text::is_yaml_or_json(path) || parse::looks_like_objects(&member.head) {
            self.add_objects(member)
        } else {
            self.passed_over.push(name.clone());
            Ok(())
        };
        match added {
            Err(_) if layout::is_command_output(&name) => self.passed_over.push(name),
            added => added.unwrap_or_else(|cause| self.broken(&name, &cause)),
        }
        if self.parsed_bytes > MAX_BYTES {
            bail!(
                "the dump holds over {} GiB of YAML and JSON; name the part of it that matters",
                MAX_BYTES >> 30
            );
        }
        Ok(())
    }

    fn broken(&mut self, name: &str, cause: &str) {
        self.gaps.push(Gap::new(GapReason::Malformed, name, cause));
    }
}

impl Loader {
    fn add_objects(&mut self, member: Member) -> Result<(), String> {
        let Member { name, alone, size, head: mut bytes, rest, .. } = member;
        let too_large = || format!("it is over {} GiB, so split it by namespace", MAX_FILE >> 30);
        if size > Some(MAX_FILE) {
            return Err(too_large());
        }
        if text::decode(&bytes).contains('\0') {
            return Err("it is not text".to_owned());
        }
        rest.take(MAX_FILE).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        self.parsed_bytes += bytes.len() as u64;
        if bytes.len() as u64 > MAX_FILE {
            return Err(too_large());
        }
        if let Some((sections, outside)) = Some(text::decode(&bytes))
            .filter(|it| sections::are_in(it))
            .map(|it| sections::split(&it))
        {
            let added = sections.into_iter().try_for_each(|it| self.logs.add_section(it));
            added.map_err(|error| error.to_string())?;
            bytes = outside.into_bytes();
        }
        let (layout, mut is_used) =
            (if alone { Layout::default() } else { Layout::of(&name) }, false);
        parse::each(&bytes, &layout, &mut |found| {
            if matches!(found, Found::Flaw(_)) && !alone && layout::is_command_output(&name) {
                return;
            }
            is_used = true;
            match (found, &layout.cluster) {
                (Found::Object(object), Some(cluster)) => {
                    self.by_cluster.entry(cluster.clone()).or_default().push(object.packed())
                }
                (Found::Object(object), None) => self.add_object(*object),
                (Found::Recording(document), _) => self.recordings.push((name.clone(), document)),
                (Found::Flaw(cause), _) => self.broken(&name, &cause),
            }
        })?;
        if !is_used && !layout::is_empty_list(&bytes) {
            self.passed_over.push(name);
        }
        Ok(())
    }

    /// The objects of several clusters must not be mixed. Cluster API's own are in `bootstrap`.
    fn choose_a_cluster(&mut self) -> Result<Option<String>> {
        let mut all = std::mem::take(&mut self.by_cluster);
        let only = if all.len() == 1 { all.pop_first() } else { None };
        let chosen = only.or_else(|| all.remove_entry("bootstrap"));
        let others = text::some_of(&Vec::from_iter(all.keys()), 4);
        let Some((name, objects)) = chosen else {
            ensure!(all.is_empty(), "the dump holds the clusters {others}; name the folder of one");
            return Ok(None);
        };
        objects.into_iter().for_each(|object| self.add_object(object));
        Ok((!all.is_empty())
            .then(|| format!("Only cluster {name} was read. For {others}, name its folder.")))
    }

    fn add_object(&mut self, object: Object) {
        self.newest = self.newest.max(clock::newest_in(&object));
        // Of two copies, one that is deleting is the later.
        if object.is_deleting() || !self.objects.get(&object.id).is_some_and(|it| it.is_deleting())
        {
            self.objects.insert(object.id.clone(), Arc::new(object.packed()));
        }
    }
}
