//! Where the plugin keeps its files, and how it writes them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The plugin's folder under an XDG variable, or under that variable's default in the home folder.
pub fn own_folder(variable: &str, default: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(default)))?.join(crate::PROGRAM))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// With mode 0600. A kill leaves the old file or the new one, never a part.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::Builder::new().prefix(".draft").tempfile_in(folder_of(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
