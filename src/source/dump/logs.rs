//! Container logs. Each collector lays them out in its own way, but all put the Pod's name in the path.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::files::Member;
use super::sections::{Section, TAIL_BYTES};
use crate::model::{Gap, GapReason, Log, LogQuery};
use crate::text;

#[derive(Default)]
pub struct Logs {
    files: Vec<LogFile>,
    /// By each name in their paths.
    by_name: HashMap<String, Vec<usize>>,
}

struct LogFile {
    /// Unless it was a part of a file.
    path: Option<String>,
    /// Its folders, then its own name without the endings.
    names: Vec<String>,
    /// Of the run before the last restart.
    previous: bool,
    is_empty: bool,
    stored: Stored,
}

enum Stored {
    OnDisk(PathBuf),
    /// An archive cannot be read twice, so the tail of each of its logs is kept.
    Deflated(Vec<u8>),
}

/// What else a path could be about.
pub struct Neighbours {
    /// The Pod's other containers.
    pub containers: Vec<String>,
    /// Another namespace has a Pod of this name.
    pub has_namesake: bool,
}

pub fn is_log(name: &str) -> bool {
    name.ends_with(".log") || name.ends_with("logs.txt")
}

impl Logs {
    pub fn add(&mut self, member: Member) -> io::Result<()> {
        let stored = match member.on_disk {
            Some(path) => Stored::OnDisk(path.to_owned()),
            None => {
                let (mut tail, mut skipped) = (member.head, 0);
                while (&mut *member.rest).take(8 * TAIL_BYTES).read_to_end(&mut tail)? > 0 {
                    skipped += tail.drain(..tail.len().saturating_sub(TAIL_BYTES as usize)).len();
                }
                deflated(&whole_lines(&tail[..], skipped as u64)?)?
            }
        };
        // `oc` writes the insecure one where the kubelet's certificate fails.
        let path = [".log", ".txt", ".insecure", "_current"]
            .iter()
            .fold(member.name.as_str(), |path, end| path.strip_suffix(end).unwrap_or(path));
        let current = path.strip_suffix("previous").map(|it| it.trim_end_matches(['-', '_', '.']));
        self.insert(LogFile {
            path: Some(member.name.clone()),
            names: current.unwrap_or(path).split(['/', '\\']).map(str::to_owned).collect(),
            previous: current.is_some(),
            is_empty: member.size == Some(0),
            stored,
        });
        Ok(())
    }

    pub fn add_section(&mut self, section: Section) -> io::Result<()> {
        let Section { namespace, pod, container, tail, .. } = section;
        self.insert(LogFile {
            path: None,
            names: vec![namespace, pod, container],
            previous: false,
            is_empty: tail.is_empty(),
            stored: deflated(&tail)?,
        });
        Ok(())
    }

    /// The files that are the log of none of these Pods.
    pub fn of_none<'a>(&self, pods: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut paths = Vec::from_iter(self.files.iter().map(|it| it.path.as_ref()));
        for files in HashSet::<&str>::from_iter(pods).iter().filter_map(|it| self.by_name.get(*it))
        {
            files.iter().for_each(|index| paths[*index] = None);
        }
        paths.into_iter().flatten().cloned().collect()
    }

    fn insert(&mut self, file: LogFile) {
        for name in &file.names {
            self.by_name.entry(name.clone()).or_default().push(self.files.len());
        }
        self.files.push(file);
    }

    fn find(&self, query: &LogQuery, neighbours: &Neighbours) -> Option<&LogFile> {
        let fit = |file: &LogFile| {
            let at = file.names.iter().rposition(|it| *it == query.pod.name)?;
            let (above, below) = (&file.names[..at], &file.names[at..]);
            let has_namespace = above.contains(&query.pod.namespace);
            let has_container = below.contains(&query.container);
            // A path may leave either out, if nothing else could be meant.
            let is_its = (has_namespace || !neighbours.has_namesake)
                && (has_container || !neighbours.containers.iter().any(|it| below.contains(it)));
            (is_its && file.previous == query.previous).then_some((
                !file.is_empty,
                has_container,
                has_namespace,
            ))
        };
        let named = self.by_name.get(&query.pod.name)?.iter().map(|index| &self.files[*index]);
        let fitting = named.filter_map(|file| Some((fit(file)?, file)));
        fitting.max_by_key(|(fit, _)| *fit).map(|(_, file)| file)
    }

    pub fn get(&self, query: &LogQuery, neighbours: &Neighbours) -> Result<Log, Gap> {
        let file = self.find(query, neighbours).ok_or_else(|| Gap::not_in_dump(query))?;
        let tail = match &file.stored {
            Stored::Deflated(bytes) => whole_lines(DeflateDecoder::new(&bytes[..]), 0),
            Stored::OnDisk(path) => File::open(path).and_then(|mut file| {
                let skipped = file.metadata()?.len().saturating_sub(TAIL_BYTES);
                file.seek(SeekFrom::Start(skipped))?;
                whole_lines(file, skipped)
            }),
        };
        let tail =
            tail.map_err(|error| Gap::new(GapReason::Malformed, query, &error.to_string()))?;
        let text = text::decode(&tail);
        let lines: Vec<_> = text.lines().map(without_timestamp).collect();
        Ok(Log::new(&lines.join("\n"), query.lines))
    }
}

fn deflated(bytes: &[u8]) -> io::Result<Stored> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    encoder.finish().map(Stored::Deflated)
}

/// Half a line could hold a secret without the words that mark it.
fn whole_lines(tail: impl Read, skipped: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    tail.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let cut = bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| end + 1);
    Ok(bytes.split_off(if skipped > 0 { cut } else { 0 }))
}

/// `oc` has the kubelet put one before each line. Before a level, it is the only time that the line has.
fn without_timestamp(line: &str) -> &str {
    let stamped =
        line.split_once(' ').filter(|(first, _)| first.parse::<jiff::Timestamp>().is_ok());
    let is_level = |rest: &str| {
        ["ERROR", "WARN", "INFO"]
            .iter()
            .any(|it| rest.trim_start_matches([' ', '[']).starts_with(it))
    };
    stamped.filter(|(_, rest)| !is_level(rest)).map_or(line, |(_, rest)| rest)
}
