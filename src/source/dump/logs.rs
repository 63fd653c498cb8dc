//! Container logs, as `oc adm inspect` and must-gather lay them out.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::files::Member;
use crate::model::{Gap, GapReason, Log, LogQuery, ObjectId, kinds};

const TAIL_BYTES: u64 = 128 << 10;

/// The Pod, its container, and whether it is the run before the last restart.
type Key = (ObjectId, String, bool);

#[derive(Default)]
pub struct Logs(HashMap<Key, Stored>);

enum Stored {
    OnDisk(PathBuf),
    /// An archive cannot be read twice, so the tail of each of its logs is kept.
    Deflated(Vec<u8>),
}

/// `namespaces/NAMESPACE/pods/POD/CONTAINER/CONTAINER/logs/current.log`.
pub fn key_of(name: &str) -> Option<Key> {
    let parts: Vec<_> = name.split(['/', '\\']).collect();
    let [.., namespace, "pods", pod, _, container, "logs", file] = parts[..] else { return None };
    // `oc` writes the insecure one where the kubelet's certificate fails.
    let run = file.strip_suffix(".insecure.log").or(file.strip_suffix(".log"))?;
    let previous = ["current", "previous"].iter().position(|known| *known == run)? == 1;
    Some((kinds::POD.id(namespace, pod), container.to_owned(), previous))
}

impl Logs {
    pub fn add(&mut self, key: Key, member: Member) -> io::Result<()> {
        if member.size == Some(0) && self.0.contains_key(&key) {
            return Ok(());
        }
        let stored = match member.on_disk {
            Some(path) => Stored::OnDisk(path.to_owned()),
            None => {
                let skipped = member.size.unwrap_or(0).saturating_sub(TAIL_BYTES);
                let mut whole = member.head.chain(member.rest);
                io::copy(&mut whole.by_ref().take(skipped), &mut io::sink())?;
                let mut deflated = DeflateEncoder::new(Vec::new(), Compression::fast());
                deflated.write_all(&whole_lines(whole, skipped)?)?;
                Stored::Deflated(deflated.finish()?)
            }
        };
        self.0.insert(key, stored);
        Ok(())
    }

    pub fn get(&self, query: &LogQuery) -> Result<Log, Gap> {
        let stored = self.0.get(&(query.pod.clone(), query.container.clone(), query.previous));
        let tail = match stored.ok_or_else(|| Gap::not_in_dump(query))? {
            Stored::Deflated(bytes) => whole_lines(DeflateDecoder::new(&bytes[..]), 0),
            Stored::OnDisk(path) => File::open(path).and_then(|mut file| {
                let skipped = file.metadata()?.len().saturating_sub(TAIL_BYTES);
                file.seek(SeekFrom::Start(skipped))?;
                whole_lines(file, skipped)
            }),
        };
        let tail =
            tail.map_err(|error| Gap::new(GapReason::Malformed, query, &error.to_string()))?;
        let text = String::from_utf8_lossy(&tail);
        let lines: Vec<_> = text.lines().map(without_timestamp).collect();
        Ok(Log::new(&lines.join("\n"), query.lines))
    }
}

/// Half a line could hold a secret without the words that mark it.
fn whole_lines(tail: impl Read, skipped: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    tail.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let cut = bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| end + 1);
    Ok(bytes.split_off(if skipped > 0 { cut } else { 0 }))
}

/// `oc` has the kubelet put one before each line.
fn without_timestamp(line: &str) -> &str {
    let stamped =
        line.split_once(' ').filter(|(first, _)| first.parse::<jiff::Timestamp>().is_ok());
    stamped.map_or(line, |(_, rest)| rest)
}
