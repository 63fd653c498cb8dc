//! Where Secrets are kept between a rescue and its restore: in the user's private data folder, which nobody shares.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::abandon::Identity;
use crate::abandon::index::Index;
use crate::files;

/// Returns the folder below which each rescue has one of its own.
pub fn home() -> Option<PathBuf> {
    Some(files::own_folder("XDG_DATA_HOME", ".local/share")?.join("secrets"))
}

pub fn folder(home: &Path, index: &Index) -> PathBuf {
    home.join(index.name())
}

/// An index may come from someone else, so the path is made from its names and never read from it.
pub fn path(home: &Path, index: &Index, secret: &Identity) -> PathBuf {
    let name = files::name_from(&[
        &secret.namespace,
        &secret.kind.to_lowercase(),
        &secret.name,
        &secret.uid,
    ]);
    folder(home, index).join(name + ".json")
}

pub fn save(path: &Path, manifest: &Value) -> io::Result<()> {
    files::create_private_folder(files::folder_of(path))?;
    files::replace(path, manifest.to_string().as_bytes())
}

pub fn remove(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path)?;
    // This fails for as long as the folder holds another.
    let _ = std::fs::remove_dir(files::folder_of(path));
    Ok(())
}
