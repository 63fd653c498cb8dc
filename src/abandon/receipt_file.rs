//! Keeps the receipt on disk: private, whole at every moment, and never overwritten by another's.

use std::fs::{self, File, TryLockError};

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::receipt::Receipt;
use super::stored;
use crate::files;

pub struct ReceiptFile {
    pub path: PathBuf,
    pub receipt: Receipt,
    lock: Option<(File, PathBuf)>,
}

impl ReceiptFile {
    /// Carries on an earlier run's receipt for any of the same objects. Writes nothing yet.
    /// `selection` is how the user chose them, unless that was by one name.
    pub fn open(chosen: Option<&Path>, selection: Option<&str>, fresh: Receipt) -> Result<Self> {
        let path = match chosen {
            // Saving replaces the file, and must not replace a link to it.
            Some(path) => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
            None => default_path(&fresh, selection)?,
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
        self.receipt = self.receipt.carrying_on(earlier).with_context(|| {
            format!("{shown} is the receipt of another object; name another file with --receipt")
        })?;
        Ok(())
    }

    pub fn read(path: &Path) -> Result<Receipt> {
        stored::read(path, Receipt::KIND).map(Receipt::migrate)
    }

    /// By name. Other documents in the folder are passed over, but a damaged receipt is an error.
    pub fn read_folder(folder: &Path) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        for entry in walkdir::WalkDir::new(folder).max_depth(1).sort_by_file_name() {
            let path =
                entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
            if path.is_file() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
            {
                match Self::read(&path) {
                    Err(error) if error.is::<stored::Foreign>() => {}
                    read => receipts.push(read?),
                }
            }
        }
        Ok(receipts)
    }

    pub fn is_on_disk(&self) -> bool {
        !self.receipt.steps.is_empty()
    }

    /// Keeps a second run from writing the same receipt.
    pub fn lock(&mut self) -> Result<()> {
        let mut name = std::ffi::OsString::from(".");
        name.extend([self.path.file_name().unwrap_or_default(), ".lock".as_ref()]);
        let lock_path = self.path.with_file_name(name);
        let created = files::create_private_folder(files::folder_of(&self.path))
            .and_then(|()| File::create(&lock_path));
        let lock = created.map_err(|error| self.unwritable(&error))?;
        // A file system without locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!(
                "another abandon, rescue or restore is writing {}; let it finish",
                self.path.display()
            );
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
        let cause = files::why_unwritable(error);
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

/// One file for each object or selection, so that a rerun finds it.
fn default_path(receipt: &Receipt, selection: Option<&str>) -> Result<PathBuf> {
    let state = files::state_folder()
        .context("there is no home folder for the receipt; name a file with --receipt")?;
    let Some(selection) = selection else {
        let target = &receipt.target;
        let name = files::name_from(&[&target.kind.to_lowercase(), &target.name, &target.uid]);
        return Ok(state.join(format!("{name}.json")));
    };
    let hash = aws_lc_rs::digest::digest(
        &aws_lc_rs::digest::SHA256,
        format!("{} {selection}", receipt.server).as_bytes(),
    );
    let hash: String = hash.as_ref()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    // The same selection chooses other objects on another day.
    let is_ours = |path: &PathBuf| {
        !path.exists() || ReceiptFile::read(path).is_ok_and(|it| receipt.carrying_on(it).is_some())
    };
    let mut paths = (1..).map(|number| state.join(format!("several_{hash}_{number}.json")));
    paths.find(is_ours).context("there is no free name for the receipt; name a file with --receipt")
}
