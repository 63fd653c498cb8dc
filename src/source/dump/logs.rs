//! Container logs. Each collector lays them out in its own way, but all put the Pod's name in the path.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::ops::Range;
use std::sync::OnceLock;

use super::files::Member;
use super::sections::{Section, TAIL_BYTES};
use super::shelf::{Hand, Shelf, Spot};
use crate::model::{Gap, GapReason, Log, LogQuery};
use crate::text;

#[derive(Default)]
pub struct Logs {
    files: Vec<LogFile>,
    /// This finds them by each name in their paths. It is made when a log is first asked for.
    by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

struct LogFile {
    path: String,
    /// It was a part of a file, and `path` is made up.
    is_a_section: bool,
    spot: Spot,
    /// The end of the log lies here. If that is not the start of the spot, it begins within a line.
    tail: Range<u64>,
}

impl LogFile {
    /// Returns its path without the endings, and whether it is of the run before the last restart.
    fn stem(&self) -> (&str, bool) {
        if self.is_a_section {
            return (&self.path, false);
        }
        // `oc` writes the insecure one where the kubelet's certificate fails.
        let path = [".log", ".txt", ".insecure", "_current"]
            .iter()
            .fold(self.path.as_str(), |path, end| path.strip_suffix(end).unwrap_or(path));
        let current = path.strip_suffix("previous").map(|it| it.trim_end_matches(['-', '_', '.']));
        (current.unwrap_or(path), current.is_some())
    }

    fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.stem().0.split(['/', '\\'])
    }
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
    /// An archive cannot be read twice, so the tail of each of its logs goes on the shelf. Returns the bytes put there.
    pub fn add(&mut self, member: Member, shelf: &Shelf) -> io::Result<u64> {
        let Member { name: path, on_disk, size, head: mut tail, rest, .. } = member;
        if let Some((file, size)) = on_disk.zip(size) {
            let (spot, tail) =
                (Spot::OnDisk(file.to_owned()), size.saturating_sub(TAIL_BYTES)..size);
            self.files.push(LogFile { path, is_a_section: false, spot, tail });
            return Ok(0);
        }
        let mut skipped = 0;
        while (&mut *rest).take(8 * TAIL_BYTES).read_to_end(&mut tail)? > 0 {
            skipped += tail.drain(..tail.len().saturating_sub(TAIL_BYTES as usize)).len();
        }
        let (spot, size) = shelf.put(whole_lines(&tail, skipped > 0))?;
        self.files.push(LogFile { path, is_a_section: false, spot, tail: 0..size });
        Ok(size)
    }

    pub fn add_section(&mut self, section: Section, shelf: &Shelf) -> io::Result<()> {
        let Section { namespace, pod, container, tail, .. } = section;
        let (path, (spot, size)) = (format!("{namespace}/{pod}/{container}"), shelf.put(&*tail)?);
        self.files.push(LogFile { path, is_a_section: true, spot, tail: 0..size });
        Ok(())
    }

    /// The files that are the log of none of these Pods.
    pub fn of_none<'a>(&self, pods: impl Iterator<Item = &'a str>) -> Vec<String> {
        let pods = HashSet::<&str>::from_iter(pods);
        let is_stray =
            |file: &&LogFile| !file.is_a_section && !file.names().rev().any(|it| pods.contains(it));
        self.files.iter().filter(is_stray).map(|file| file.path.clone()).collect()
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &LogFile> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<String, Vec<usize>>::new();
            for (index, file) in self.files.iter().enumerate() {
                file.names().for_each(|name| by_name.entry(name.into()).or_default().push(index));
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().map(|index| &self.files[*index])
    }

    fn find(&self, query: &LogQuery, neighbours: &Neighbours) -> Option<&LogFile> {
        let fit = |file: &LogFile| {
            let names = Vec::from_iter(file.names());
            let (above, below) =
                names.split_at(names.iter().rposition(|it| *it == query.pod.name)?);
            let has_namespace = above.contains(&&*query.pod.namespace);
            let has_container = below.contains(&&*query.container);
            // A path may leave either out, if nothing else could be meant.
            let is_its = (has_namespace || !neighbours.has_namesake)
                && (has_container
                    || !neighbours.containers.iter().any(|it| below.contains(&&**it)));
            (is_its && file.stem().1 == query.previous).then_some((
                !file.tail.is_empty(),
                has_container,
                has_namespace,
            ))
        };
        let fitting = self.named(&query.pod.name).filter_map(|file| Some((fit(file)?, file)));
        fitting.max_by_key(|(fit, _)| *fit).map(|(_, file)| file)
    }

    pub fn get(&self, query: &LogQuery, neighbours: &Neighbours) -> Result<Log, Gap> {
        let file = self.find(query, neighbours).ok_or_else(|| Gap::not_in_dump(query))?;
        let tail = (Hand::default().read(&file.spot, file.tail.clone()))
            .map_err(|error| Gap::new(GapReason::Malformed, query, &error.to_string()))?;
        let text = text::decode(whole_lines(&tail, file.tail.start > 0));
        let lines: Vec<_> = text.lines().map(without_timestamp).collect();
        Ok(Log::new(&lines.join("\n"), query.lines))
    }
}

/// Half a line could hold a secret without the words that mark it.
fn whole_lines(tail: &[u8], is_cut: bool) -> &[u8] {
    let first_end = memchr::memchr(b'\n', tail).map_or(tail.len(), |end| end + 1);
    &tail[if is_cut { first_end } else { 0 }..]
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
