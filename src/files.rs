//! Where the plugin keeps its files, and how it writes them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The plugin's folder under an XDG variable, or under that variable's default in the home folder.
pub fn own_folder(variable: &str, default: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(default)))?.join(crate::PROGRAM))
}

/// Receipts and rescued manifests go here by default.
pub fn state_folder() -> Option<PathBuf> {
    own_folder("XDG_STATE_HOME", ".local/state")
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// With mode 0600. A kill leaves the old file or the new one, never a part.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    draft(path, content)?.persist(path)?;
    Ok(())
}

/// The same, but it fails where the file exists.
pub fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    draft(path, content)?.persist_noclobber(path)?;
    Ok(())
}

fn draft(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut draft = tempfile::Builder::new().prefix(".draft").tempfile_in(folder_of(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A file name that every file system takes, from parts that come from a cluster.
pub fn name_from(parts: &[&str]) -> String {
    let safe = |part: &&str| -> String {
        part.chars().take(60).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
    };
    Vec::from_iter(parts.iter().filter(|part| !part.is_empty()).map(safe)).join("_")
}

/// Why a write failed, without the name of the draft.
pub fn why_unwritable(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::AlreadyExists => "a file is in its folder's place".to_owned(),
        kind => kind.to_string(),
    }
}
