//! One user's entry in a kubeconfig. It is changed in place, so that links, owner and comments stay.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use regex::bytes::Regex;

use crate::client::kubeconfig_text;
use crate::text;

pub struct Entry {
    pub file: PathBuf,
    pub name: String,
}

impl Entry {
    /// Of its auth provider.
    pub fn settings_in(&self, content: &[u8]) -> Option<HashMap<String, String>> {
        let users = kubeconfig_text::parse(&text::saved(content)).ok()?.auth_infos;
        Some(users.into_iter().find(|it| it.name == self.name)?.auth_info?.auth_provider?.config)
    }

    pub fn can_save(&self, key: &str) -> bool {
        OpenOptions::new().write(true).open(&self.file).is_ok()
            && fs::read(&self.file).is_ok_and(|it| self.changed(&it, key, "a trial").is_some())
    }

    pub async fn save(&self, changes: &[(&str, &str)]) -> io::Result<()> {
        let _lock = Lock::take(self.file.with_added_extension("lock")).await;
        let mut content = fs::read(&self.file)?;
        for (key, new) in changes {
            content = self.changed(&content, key, new).unwrap_or(content);
        }
        let mut file = OpenOptions::new().write(true).open(&self.file)?;
        file.write_all(&content)?;
        file.set_len(content.len() as u64)
    }

    /// Another user may have the same value, so each place is tried until this user's has changed.
    fn changed(&self, content: &[u8], key: &str, new: &str) -> Option<Vec<u8>> {
        let old = regex::escape(self.settings_in(content)?.get(key)?);
        let field = Regex::new(&format!(r#"{key}["']?:\s*(["']?{old}["']?)(?:[\s,}}]|$)"#)).ok()?;
        let quoted = serde_json::to_vec(new).ok()?;
        let values = field.captures_iter(content).filter_map(|it| it.get(1));
        values.map(|it| [&content[..it.start()], &quoted, &content[it.end()..]].concat()).find(
            |tried| {
                self.settings_in(tried).is_some_and(|all| all.get(key).is_some_and(|it| it == new))
            },
        )
    }
}

/// kubectl's lock on a kubeconfig.
struct Lock(PathBuf);

impl Lock {
    /// A lock that stays is stale, and no reason to lose the token.
    async fn take(path: PathBuf) -> Option<Self> {
        for _ in 0..20 {
            if File::create_new(&path).is_ok() {
                return Some(Self(path));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        None
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
