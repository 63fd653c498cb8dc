//! Keeps the receipt on disk: private, whole at every moment, and never overwritten by another's.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::receipt::Receipt;
use crate::{files, text};

pub struct ReceiptFile {
    pub path: PathBuf,
    pub receipt: Receipt,
    lock: Option<(File, PathBuf)>,
}

impl ReceiptFile {
    /// Carries on an earlier run's receipt for the same object. Writes nothing yet.
    pub fn open(chosen: Option<&Path>, fresh: Receipt) -> Result<Self> {
        let path = match chosen {
            // Saving replaces the file, and must not replace a link to it.
            Some(path) => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            None => default_path(&fresh)?,
        };
        let mut file = Self { path, receipt: fresh, lock: None };
        file.resume()?;
        Ok(file)
    }

    fn resume(&mut self) -> Result<()> {
        let shown = self.path.display();
        match fs::metadata(&self.path) {
            Ok(found) if !found.is_file() => {
                bail!("{shown} is not a regular file; name one with --receipt")
            }
            Ok(found) if found.len() > 0 => {}
            _ => return Ok(()),
        }
        let earlier = Self::read(&self.path).map_err(|error| {
            anyhow!("{error:#}; it is left as it is, so name another file with --receipt")
        })?;
        if earlier.target.uid != self.receipt.target.uid {
            bail!("{shown} is the receipt of another object; name another file with --receipt");
        }
        self.receipt = Receipt { deleting_since: self.receipt.deleting_since, ..earlier };
        Ok(())
    }

    pub fn read(path: &Path) -> Result<Receipt> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Header {
            api_version: String,
            kind: String,
        }
        let shown = path.display();
        let text = text::read(path).with_context(|| format!("cannot read {shown}"))?;
        match serde_json::from_str::<Header>(&text) {
            Ok(header)
                if header.kind == Receipt::KIND && header.api_version == crate::API_VERSION =>
            {
                serde_json::from_str(&text)
                    .map(Receipt::migrate)
                    .with_context(|| format!("the receipt {shown} is damaged"))
            }
            Ok(header) if header.kind == Receipt::KIND => {
                bail!("{shown} is a {} receipt, which needs a later release", header.api_version)
            }
            Err(error) if !error.is_data() && text.contains(Receipt::KIND) => {
                bail!("the receipt {shown} is damaged at line {}", error.line())
            }
            _ => bail!("{shown} is not a receipt that `abandon` wrote"),
        }
    }

    pub fn is_on_disk(&self) -> bool {
        !self.receipt.steps.is_empty()
    }

    /// Keeps a second run from writing the same receipt.
    pub fn lock(&mut self) -> Result<()> {
        let mut name = std::ffi::OsString::from(".");
        name.extend([self.path.file_name().unwrap_or_default(), ".lock".as_ref()]);
        let lock_path = self.path.with_file_name(name);
        let created = create_private_folder(files::folder_of(&self.path))
            .and_then(|()| File::create(&lock_path));
        let lock = created.map_err(|error| self.unwritable(&error))?;
        // A file system without locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another abandon is writing {}; let it finish", self.path.display());
        }
        self.lock = Some((lock, lock_path));
        self.resume()
    }

    pub fn save(&mut self) -> Result<()> {
        self.receipt.gather_leftovers();
        let mut json = serde_json::to_vec_pretty(&self.receipt)?;
        json.push(b'\n');
        files::replace(&self.path, &json).map_err(|error| self.unwritable(&error))
    }

    pub(super) fn record_gone(&mut self, now: jiff::Timestamp) -> Result<()> {
        if !self.is_on_disk() {
            return Ok(());
        }
        self.receipt.gone_at = Some(now);
        self.save()
    }

    fn unwritable(&self, error: &std::io::Error) -> anyhow::Error {
        let cause = match error.kind() {
            ErrorKind::AlreadyExists => "a file is in its folder's place".to_owned(),
            kind => kind.to_string(),
        };
        anyhow!(
            "cannot write the receipt {}: {cause}; no write is made without it, so name another file with --receipt",
            self.path.display()
        )
    }
}

impl Drop for ReceiptFile {
    fn drop(&mut self) {
        if let Some((_, path)) = &self.lock {
            let _ = fs::remove_file(path);
        }
    }
}

fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// One file for each object, so that a rerun finds it.
fn default_path(receipt: &Receipt) -> Result<PathBuf> {
    let state = files::own_folder("XDG_STATE_HOME", ".local/state")
        .context("there is no home folder for the receipt; name a file with --receipt")?;
    let target = &receipt.target;
    let safe = |part: &str| -> String {
        part.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
    };
    let name =
        [&target.kind.to_lowercase(), &target.name, &target.uid].map(|part| safe(part)).join("_");
    Ok(state.join(format!("{name}.json")))
}
