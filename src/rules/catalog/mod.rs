//! Finalizers as data: the well-known ones in the binary, and a team's own from rule files.

mod advice;
pub mod check;
pub mod destroys;
mod format;
mod inventory;
mod locate;
mod path;
mod pause;
mod state;
mod switch;
mod waits;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};

pub use format::{Entry, Removal};

use crate::model::Object;
use crate::text;

/// build.rs lists the name and the text of each file in `projects`.
static PROJECTS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/projects.rs"));

static BUILT_IN: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entries = |(name, text): &(&str, &str)| {
        format::entries(text).unwrap_or_else(|mistake| panic!("{name}:{mistake}"))
    };
    PROJECTS.iter().flat_map(entries).collect()
});

#[derive(Default)]
pub struct Catalog {
    /// These come before the built-in entries.
    own: Vec<Entry>,
    /// Their files, for a recording.
    pub texts: Vec<String>,
}

impl Catalog {
    /// The named files, then every one in the user's config folder.
    pub fn load(named: &[PathBuf]) -> Result<Self> {
        let mut catalog = Self::default();
        named.iter().cloned().chain(configured()).try_for_each(|path| catalog.add_file(&path))?;
        Ok(catalog)
    }

    /// Parses the built-in entries while the first requests are under way. Otherwise that waits until they are needed.
    pub fn prepare() {
        let _ = std::thread::Builder::new().spawn(|| LazyLock::force(&BUILT_IN).len());
    }

    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let shown = path.display();
        let text =
            text::read(path).with_context(|| format!("cannot read the rule file {shown}"))?;
        self.add(&shown.to_string(), &text)
    }

    pub fn add(&mut self, name: &str, text: &str) -> Result<()> {
        self.own.extend(format::parse(text).map_err(|mistake| anyhow!("{name}:{mistake}"))?);
        self.texts.push(text.to_owned());
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        // Lazily: most chains never need the built-in entries parsed.
        self.own.iter().chain(std::iter::once_with(|| BUILT_IN.iter()).flatten())
    }

    /// About `kinds` that no cluster could match.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.own.iter().filter_map(|entry| entry.unmatchable(|_| true))
    }

    /// One string can have several owners, so the kind counts too. `Err` is a warning about a rule file.
    pub fn entry_for(
        &self,
        types: &crate::model::Discovery,
        object: &Object,
        finalizer: &str,
    ) -> Result<Option<&Entry>, String> {
        let is_its = |entry: &&Entry| entry.is_named(finalizer) && entry.covers(&object.id.kind);
        if let Some(own) = self.own.iter().find(is_its) {
            return Ok(Some(own));
        }
        // The entry may have been meant to overrule a built-in one, so that is not used in its place.
        let is_served = |pattern: &str| types.iter().any(|it| path::names_kind(pattern, &it.kind));
        let mut named = self.own.iter().filter(|entry| entry.is_named(finalizer));
        match named.find_map(|entry| entry.unmatchable(is_served)) {
            Some(warning) => Err(format!(
                "Warning: {warning}; this object is {}.{}",
                object.id.kind, object.id.kind.group
            )
            .trim_end_matches('.')
            .to_owned()),
            None => Ok(self.entries().find(is_its)),
        }
    }
}

fn configured() -> Vec<PathBuf> {
    let Some(config) = crate::files::own_folder("XDG_CONFIG_HOME", ".config") else {
        return Vec::new();
    };
    let entries = std::fs::read_dir(config).into_iter().flatten().flatten();
    let is_rules = |path: &Path| !crate::files::is_hidden(path) && text::is_yaml_or_json(path);
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| is_rules(path)).collect();
    paths.sort();
    paths
}
