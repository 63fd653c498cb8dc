//! Keeps two runs on one machine from removing the same last finalizer at the same moment.
//! The API server would tell both that they had done it.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use crate::diagnosis::Step;

pub struct RemovalLock(Option<(File, PathBuf)>);

impl RemovalLock {
    /// `None` while another run has it.
    pub fn take(step: &Step) -> Option<Self> {
        let meta = &step.object.meta;
        if !step.removes_finalizer() || meta.finalizers.len() > 1 {
            return Some(Self(None));
        }
        let name: String = meta.uid.chars().filter(char::is_ascii_alphanumeric).take(200).collect();
        let path = std::env::temp_dir().join(format!("{}-{name}.lock", crate::PROGRAM));
        // A folder that cannot hold a lock is no reason to refuse.
        let Ok(file) = File::create_new(&path).or_else(|_| File::open(&path)) else {
            return Some(Self(None));
        };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => None,
            _ => Some(Self(Some((file, path)))),
        }
    }
}

impl Drop for RemovalLock {
    fn drop(&mut self) {
        if let Some((_, path)) = &self.0 {
            let _ = fs::remove_file(path);
        }
    }
}
