//! Sorts the files of a dump into objects, logs and its time of capture.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use rayon::prelude::*;
use serde_json::Value;

use super::files::{self, Member, Visitor};
use super::found::Found;
use super::layout::{self, Layout};
use super::limits::{KEPT_BYTES, OBJECTS, TOTAL_BYTES};
use super::logs::{self, Logs};
use super::parse::{self, SavedFile};
use super::sections::Section;
use super::shelf::{Shelf, Spot};
use super::store::{ShelvedFile, Store, Stored};
use super::unread::{Opened, Unread};
use super::{clock, inner_archive, known_types, manifest, sections};
use crate::model::{Gap, GapReason, kinds};
use crate::source::Dump;
use crate::text;

const HOW_TO_SAVE: &str = "save one with `kubectl get TYPES -A -o yaml --show-managed-fields`";
const TAKE_LESS: &str = "name the part of it that matters";
/// Small files are skimmed together, and then forgotten, whenever they add up to this.
const BATCH: u64 = 4 << 20;
/// Up to this size, all of a dump is parsed, so that every flaw in it is named.
const SMALL: u64 = 1 << 20;
/// macOS adds a file that starts like this to an archive, for each file in it.
const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";

/// What `-f` names.
pub enum Saved {
    Dump(Box<Dump>),
    /// The document that `why --save` wrote, with its file's name.
    Recording(String, Value),
}

#[derive(Default)]
struct Loader {
    /// These should hold objects, and have yet to be skimmed.
    files: Vec<Unread>,
    waiting_bytes: u64,
    shelf: Shelf,
    objects: Store,
    logs: Logs,
    gaps: Vec<Gap>,
    recordings: Vec<(String, Value)>,
    /// The start and end of the collection that ended last.
    stamped: Option<(Timestamp, Timestamp)>,
    /// This counts all YAML and JSON, and `log_bytes` the logs that are on the shelf.
    data_bytes: u64,
    log_bytes: u64,
    /// This counts the text of the objects that stay in memory.
    kept_bytes: usize,
    /// Files with neither objects nor a log.
    passed_over: Vec<String>,
    /// These files are named like logs, and begin like objects.
    doubtful_logs: HashSet<String>,
    /// Objects that are filed under the name of a cluster.
    by_cluster: BTreeMap<String, Vec<Stored>>,
}

impl Saved {
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut loader = Loader::default();
        paths.iter().try_for_each(|path| files::visit(path, "-f", &mut loader))?;
        loader.parse_files()?;
        let chosen = loader.choose_a_cluster()?;
        let pods = loader.objects.within(&kinds::POD, "").map(|it| it.id().name.as_str());
        for name in loader.logs.of_none(pods) {
            match loader.doubtful_logs.contains(&name) {
                true => loader.broken(&name, "it may hold objects; name it with a -f of its own"),
                false => loader.passed_over.push(name),
            }
        }
        let notes = [chosen, layout::note_on(&mut loader.passed_over)];
        let Loader { objects, logs, mut gaps, mut recordings, stamped, .. } = loader;
        let is_empty = objects.all().next().is_none();
        if is_empty
            && recordings.len() == 1
            && let Some((name, mut document)) = recordings.pop()
        {
            if let Some(Value::Array(flaws)) = document.pointer_mut("/reads/flaws") {
                flaws.extend(gaps.iter().map(|gap| serde_json::json!(gap)));
            }
            return Ok(Self::Recording(name, document));
        }
        let apart = "it was written by `why --save`, and is read only by itself";
        gaps.extend(recordings.iter().map(|(name, _)| Gap::new(GapReason::Malformed, name, apart)));
        if is_empty {
            let cause = gaps.first().map(|gap| format!(" ({}: {})", gap.what, gap.message));
            bail!(
                "the dump holds no Kubernetes objects{}; {HOW_TO_SAVE}",
                cause.unwrap_or_default()
            );
        }
        // A sample has to do, since each object that is looked at is parsed and stays in memory.
        let is_a_manifest = !objects.all().any(Stored::is_deleting)
            && (objects.all().step_by(1 + objects.count() / 100))
                .all(|it| it.object().is_ok_and(|it| manifest::was_never_stored(&it)));
        let types = known_types::of(&objects);
        let captured_at =
            stamped.map(|(_, end)| end).or_else(|| clock::newest(&objects)).unwrap_or_default();
        let is_dated = stamped.is_some() || clock::beats_at(&objects, captured_at);
        let saved_by = (!is_dated).then(Timestamp::now);
        Ok(Self::Dump(Box::new(Dump {
            types,
            captured_at,
            began_at: stamped.map(|(start, _)| start).filter(|it| *it < captured_at),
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
        let alone = member.alone;
        let added = if alone {
            self.add_file(member)
        } else if member.head.starts_with(APPLE_DOUBLE) {
            Ok(())
        } else if inner_archive::is_one(&member) {
            inner_archive::check(member).map(|()| self.passed_over.push(name.clone()))
        } else if sections::are_in(&text::decode(&member.head)) {
            self.add_file(member)
        } else if logs::is_log(&name) {
            if parse::begins_like_objects(&member.head) {
                self.doubtful_logs.insert(name.clone());
            }
            let added = self.logs.add(member, &self.shelf);
            added.map(|size| self.log_bytes += size).map_err(|error| error.to_string())
        } else if let Some(span) =
            clock::span_in(&base.to_string_lossy(), &text::decode(&member.head))
        {
            self.stamped = self
                .stamped
                .into_iter()
                .chain([span])
                .max_by_key(|(start, end)| (*end, Reverse(*start)));
            Ok(())
        } else if text::is_yaml_or_json(path)
            || parse::looks_like_objects(&member.head)
            || holds_only_errors(&member.head)
        {
            self.add_file(member)
        } else {
            self.passed_over.push(name.clone());
            Ok(())
        };
        added.or_else(|cause| self.refuse(name, alone, &cause))?;
        ensure!(
            self.data_bytes + self.log_bytes <= TOTAL_BYTES,
            "the dump holds over {} GiB of YAML and JSON; {TAKE_LESS}",
            TOTAL_BYTES >> 30
        );
        if self.waiting_bytes > BATCH && !self.is_deferring() {
            self.parse_files()?;
        }
        Ok(())
    }

    fn broken(&mut self, name: &str, cause: &str) {
        self.gaps.push(Gap::new(GapReason::Malformed, name, cause));
    }

    fn link(&mut self, name: &str) {
        match logs::is_log(name) {
            true => self.passed_over.push(name.to_owned()),
            false => self.broken(name, files::LINK),
        }
    }
}

/// A command that failed left this in place of its objects.
fn holds_only_errors(head: &[u8]) -> bool {
    let text = text::decode(head);
    // A program's own log has lines from klog too, so those tell nothing here.
    text::errors_in(&text).iter().any(|line| text::klog_level(line).is_none())
        && text::saved(head).trim().is_empty()
}

impl Loader {
    /// Large files wait until all are counted, so that too many are refused at once. Later files keep their turn.
    fn is_deferring(&self) -> bool {
        self.files.last().is_some_and(|file| !file.is_in_memory())
    }

    fn add_file(&mut self, member: Member) -> Result<(), String> {
        let room = if self.is_deferring() { 0 } else { BATCH };
        let file = Unread::new(member, room, &self.shelf).map_err(|error| error.to_string())?;
        self.data_bytes += file.size;
        self.waiting_bytes += file.size;
        self.files.push(file);
        Ok(())
    }

    /// A broken file is an error if it was named by itself, and else a gap.
    fn refuse(&mut self, name: String, alone: bool, cause: &str) -> Result<()> {
        ensure!(!alone, "{name} is not a dump: {cause}; {HOW_TO_SAVE}");
        match layout::is_command_output(&name) {
            true => self.passed_over.push(name),
            false => self.broken(&name, cause),
        }
        Ok(())
    }

    fn parse_files(&mut self) -> Result<()> {
        let mut files = std::mem::take(&mut self.files).into_iter().peekable();
        while files.peek().is_some() {
            let mut bytes = 0;
            let next = || files.next_if(|_| bytes <= BATCH).inspect(|file| bytes += file.size);
            self.parse_batch(std::iter::from_fn(next).collect())?;
        }
        self.waiting_bytes = 0;
        Ok(())
    }

    fn parse_batch(&mut self, files: Vec<Unread>) -> Result<()> {
        let is_small = self.data_bytes <= SMALL;
        let parse = |file: Unread| {
            let named = (file.name.clone(), file.alone);
            let parsed = file.open().map_err(|error| error.to_string()).map(|opened| {
                let found = if is_small { opened.file.parse_whole() } else { opened.file.skim() };
                (opened, found)
            });
            (named, parsed)
        };
        for ((name, alone), parsed) in files.into_par_iter().map(parse).collect::<Vec<_>>() {
            let added = parsed.and_then(|(Opened { file, sections, spot }, found)| {
                self.add_sections(&name, sections)?;
                self.add_found(&file, spot, found?)
            });
            added.or_else(|cause| self.refuse(name, alone, &cause))?;
        }
        let objects = self.objects.count() + self.by_cluster.values().map(Vec::len).sum::<usize>();
        ensure!(objects <= OBJECTS, "the dump holds over {OBJECTS} objects; {TAKE_LESS}");
        ensure!(
            self.kept_bytes <= KEPT_BYTES,
            "over {} MiB of the dump is deleting, or cannot be split into objects; {TAKE_LESS}",
            KEPT_BYTES >> 20
        );
        Ok(())
    }

    fn add_sections(&mut self, name: &str, sections: Vec<Section>) -> Result<(), String> {
        if let Some(Section { namespace, pod, .. }) = sections.iter().find(|it| !it.is_closed) {
            self.broken(
                name,
                &format!(
                    "the log of {namespace}/{pod} has no end, so objects after it are missing"
                ),
            );
        }
        sections
            .into_iter()
            .try_for_each(|it| self.logs.add_section(it, &self.shelf))
            .map_err(|error| error.to_string())
    }

    /// `spot` is where the file's text can be read again, if it has such a place yet.
    fn add_found(
        &mut self,
        file: &SavedFile,
        spot: Option<Spot>,
        found: Vec<Found>,
    ) -> Result<(), String> {
        let SavedFile { name, text, layout, errors, .. } = file;
        let has_objects = found.iter().any(Found::is_an_object);
        if !has_objects && layout.is_among_others && layout::is_command_output(name) {
            self.passed_over.push(name.clone());
            return Ok(());
        }
        let skimmed_bytes: usize = found.iter().map(Found::skimmed_bytes).sum();
        if found.iter().any(|found| matches!(found, Found::Object(_))) {
            self.kept_bytes += text.len() - skimmed_bytes;
        }
        let spot = match spot {
            Some(spot) => spot,
            None => {
                let needed = if skimmed_bytes > 0 { text.as_bytes() } else { &[] };
                self.shelf.put(needed).map_err(|error| error.to_string())?.0
            }
        };
        let shelved = Arc::new(ShelvedFile { name: name.clone(), layout: layout.clone(), spot });
        let known_gaps = self.gaps.len();
        let (doubts, stray) = (file.unsettled_doubts(&found), file.stray_line(&found));
        errors.iter().chain(&doubts).chain(&stray).for_each(|it| self.broken(name, it));
        // In a bundle, only a file without any objects may be a collector's own.
        let is_meant = has_objects || !layout.is_among_others;
        if is_meant && found.iter().any(|found| matches!(found, Found::Other)) {
            self.broken(name, "a part of it is not a Kubernetes object");
        } else if text.is_empty() && errors.is_empty() {
            self.broken(name, "it is empty, so the command that wrote it may have failed");
        }
        for found in found {
            match found {
                Found::Object(object) => self.add_object(layout, Stored::Parsed(object)),
                Found::Skimmed(head, range) => {
                    self.add_object(layout, Stored::skimmed(&shelved, head, range))
                }
                Found::Recording(document) => self.recordings.push((name.clone(), document)),
                Found::Flaw(cause) => self.broken(name, &cause),
                Found::StrayKey(_) | Found::Other => {}
            }
        }
        if !has_objects && self.gaps.len() == known_gaps && !layout::is_empty_list(text) {
            self.passed_over.push(name.clone());
        }
        Ok(())
    }

    fn add_object(&mut self, layout: &Layout, object: Stored) {
        match &layout.cluster {
            Some(cluster) => self.by_cluster.entry(cluster.clone()).or_default().push(object),
            None => self.objects.add(object),
        }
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
        objects.into_iter().for_each(|object| self.objects.add(object));
        for (other, _) in all.iter().filter(|(_, objects)| objects.iter().any(Stored::is_deleting))
        {
            self.broken(
                &format!("cluster {other}"),
                "something is deleting there; name its folder",
            );
        }
        Ok((!all.is_empty())
            .then(|| format!("Only cluster {name} was read. For {others}, name its folder.")))
    }
}
