//! The file of `why --save`: the question and its reads. Every later release must be able to read it.

use std::fs::{File, OpenOptions};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::remotes::{Access, Remote};
use crate::diagnosis::{Diagnosis, Query};
use crate::files;
use crate::model::{Gap, Kind, ObjectId};
use crate::read::Snapshot;
use crate::source::{Reads, Recording};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    api_version: String,
    kind: String,
    /// The release that wrote it. A later one may ask for more than it holds.
    written_by: String,
    asked: SavedQuery,
    reads: Reads,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    remotes: Vec<SavedRemote>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedRemote {
    name: String,
    /// Each as its group, kind, namespace and name.
    stands_for: Vec<[String; 4]>,
    connection_flags: Vec<String>,
    flag: String,
    reads: Reads,
}

impl SavedRemote {
    fn new(remote: &Remote, reads: Reads) -> Self {
        let parts = |id: &ObjectId| {
            [&*id.kind.group, &id.kind.name, &id.namespace, &id.name].map(str::to_owned)
        };
        Self {
            name: remote.name.clone(),
            stands_for: remote.stands_for.iter().map(parts).collect(),
            connection_flags: remote.connection.clone(),
            flag: remote.flag.clone(),
            reads,
        }
    }

    fn open(self) -> Result<Remote, String> {
        let id = |[group, kind, namespace, name]: &[String; 4]| {
            Kind::new(group, kind).id(namespace, name)
        };
        Ok(Remote {
            stands_for: self.stands_for.iter().map(id).collect(),
            access: Access::Recording(Box::new(Recording::new(self.reads)?)),
            name: self.name,
            connection: self.connection_flags,
            flag: self.flag,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedQuery {
    pub question: Query,
    pub stuck_after: String,
    pub rule_files: Vec<String>,
    /// For the commands that are printed.
    pub connection_flags: Vec<String>,
    pub flags: Vec<String>,
    /// The other clusters that were named, and did not answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreached: Vec<Gap>,
}

pub fn open(name: &str, document: Value) -> Result<(SavedQuery, Recording, Vec<Remote>)> {
    if document["apiVersion"] != crate::API_VERSION {
        bail!("{name} is a {} recording, which needs a later release", document["apiVersion"]);
    }
    let damaged =
        |cause: String| anyhow!("the recording {name} is damaged ({cause}); save it again");
    let Document { asked, reads, remotes, .. } =
        serde_json::from_value(document).map_err(|it| damaged(it.to_string()))?;
    let remotes = remotes.into_iter().map(SavedRemote::open).collect::<Result<_, _>>();
    Ok((asked, Recording::new(reads).map_err(damaged)?, remotes.map_err(damaged)?))
}

/// Where a recording will go. It is checked first, so that a long wait cannot end in a bad path.
pub struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path, sources: &[PathBuf]) -> Result<Self> {
        let real = path.canonicalize().ok();
        let is_read = |source: &PathBuf| {
            source
                .canonicalize()
                .ok()
                .zip(real.as_ref())
                .is_some_and(|(it, real)| real.starts_with(it))
        };
        if path.is_file() && sources.iter().any(is_read) {
            bail!("--save would overwrite the dump {}; name another file", path.display());
        }
        if path == Path::new("-") {
            bail!("the answer goes to standard output; give --save the name of a file");
        }
        // Saving replaces the file, and must not replace a link to it.
        let destination =
            Self(real.filter(|real| real.is_file()).unwrap_or_else(|| path.to_owned()));
        destination.refuse_another_file()?;
        let writable = match destination.is_special() {
            true => OpenOptions::new().append(true).open(path).map(drop),
            false => tempfile::tempfile_in(files::folder_of(&destination.0)).map(drop),
        };
        writable.with_context(|| destination.unwritable())?;
        Ok(destination)
    }

    /// Only an empty file or an earlier recording may be replaced.
    fn refuse_another_file(&self) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            api_version: String,
            kind: String,
        }
        if !self.0.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Ok(());
        }
        let file = File::open(&self.0).with_context(|| self.unwritable())?;
        match serde_json::from_reader(BufReader::new(file)) {
            Ok(Header { api_version, kind })
                if api_version == crate::API_VERSION && kind == crate::source::recording::KIND =>
            {
                Ok(())
            }
            _ => bail!(
                "--save would overwrite {}, which is not a recording; name another file",
                self.0.display()
            ),
        }
    }

    /// A pipe or a device, which cannot be replaced.
    fn is_special(&self) -> bool {
        self.0.metadata().is_ok_and(|found| !found.is_file())
    }

    pub fn save(
        &self,
        asked: SavedQuery,
        remotes: &[Remote],
        snapshot: &Snapshot,
        diagnosis: &Diagnosis,
    ) -> Result<()> {
        let remotes = remotes.iter().zip(&snapshot.remotes).map(|(remote, read)| {
            SavedRemote::new(remote, read.snapshot.save(&diagnosis.checked_on(&remote.name)))
        });
        let document = Document {
            api_version: crate::API_VERSION.to_owned(),
            kind: crate::source::recording::KIND.to_owned(),
            written_by: env!("CARGO_PKG_VERSION").to_owned(),
            asked,
            reads: snapshot.save(&diagnosis.checked_on("")),
            remotes: remotes.collect(),
        };
        let json = super::terminal::json(&document)?;
        // Another file may have taken its place during a wait.
        self.refuse_another_file()?;
        let saved = match self.is_special() {
            true => std::fs::write(&self.0, json),
            false => files::replace(&self.0, json.as_bytes()),
        };
        saved.with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write {}; give --save another file", self.0.display())
    }
}

#[test]
fn only_an_empty_file_or_a_recording_is_replaced() {
    let recording = format!(
        r#"{{"apiVersion": "{}", "kind": "{}"}}"#,
        crate::API_VERSION,
        crate::source::recording::KIND
    );
    let and_more = format!("{recording}\n{{}}");
    for (content, is_replaced) in [
        (&b""[..], true),
        (recording.as_bytes(), true),
        (and_more.as_bytes(), false),
        (b"\x1f\x8b\x08\x00", false),
        (b"PK\x03\x04", false),
        (b"my notes", false),
        (br#"{"items": []}"#, false),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        assert_eq!(Destination::new(file.path(), &[]).is_ok(), is_replaced, "{content:?}");
    }
    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len(257 << 20).unwrap();
    assert!(Destination::new(large.path(), &[]).is_err());
}
