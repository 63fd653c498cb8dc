//! The file of `why --save`: the question and its reads. Every later release must be able to read it.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cluster::{Reads, Recording, Snapshot};
use crate::diagnosis::{Diagnosis, Question};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    api_version: String,
    kind: String,
    /// The release that wrote it. A later one may ask for more than it holds.
    written_by: String,
    asked: Asked,
    reads: Reads,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    pub question: Question,
    pub stuck_after: String,
    pub rule_files: Vec<String>,
    /// For the commands that are printed.
    pub connection_flags: Vec<String>,
    pub flags: Vec<String>,
}

pub fn open(name: &str, document: Value) -> Result<(Asked, Recording)> {
    if document["apiVersion"] != crate::API_VERSION {
        bail!("{name} is a {} recording, which needs a later release", document["apiVersion"]);
    }
    let damaged =
        |cause: String| anyhow!("the recording {name} is damaged ({cause}); save it again");
    let Document { asked, reads, .. } =
        serde_json::from_value(document).map_err(|it| damaged(it.to_string()))?;
    Ok((asked, Recording::new(reads).map_err(damaged)?))
}

/// Where a recording will go. It is checked first, so that a long wait cannot end in a bad path.
pub struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path, sources: &[PathBuf]) -> Result<Self> {
        let real = path.canonicalize().ok();
        if real.is_some() && sources.iter().any(|source| source.canonicalize().ok() == real) {
            bail!("--save would overwrite the dump {}; name another file", path.display());
        }
        if path == Path::new("-") {
            bail!("the answer goes to standard output; give --save the name of a file");
        }
        let destination = Self(path.to_owned());
        destination.open(OpenOptions::new().append(true))?;
        if real.is_none() {
            let _ = std::fs::remove_file(path);
        }
        Ok(destination)
    }

    pub fn save(&self, asked: Asked, snapshot: &Snapshot, diagnosis: &Diagnosis) -> Result<()> {
        let document = Document {
            api_version: crate::API_VERSION.to_owned(),
            kind: Recording::KIND.to_owned(),
            written_by: env!("CARGO_PKG_VERSION").to_owned(),
            asked,
            reads: Reads::of(snapshot, &diagnosis.examined().collect()),
        };
        let json = super::terminal::json(&document)?;
        let mut file = self.open(OpenOptions::new().write(true).truncate(true))?;
        file.write_all(json.as_bytes()).with_context(|| self.unwritable())
    }

    fn open(&self, options: &mut OpenOptions) -> Result<File> {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
        options.create(true).open(&self.0).with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write {}; give --save another file", self.0.display())
    }
}
