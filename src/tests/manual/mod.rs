//! Keeps the README and docs/ true. docs/testing.md says how to add a sample.

mod flags;
mod links;
mod player;
mod samples;

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser};

struct Page {
    /// The path starts at the repository's root.
    name: PathBuf,
    text: String,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Page {
    fn read(name: impl Into<PathBuf>) -> Self {
        let name = name.into();
        Self { text: std::fs::read_to_string(root().join(&name)).unwrap().replace('\r', ""), name }
    }

    fn all() -> Vec<Self> {
        let docs = std::fs::read_dir(root().join("docs")).unwrap();
        let names = docs.map(|file| Path::new("docs").join(file.unwrap().file_name()));
        let pages = names.filter(|name| name.extension().is_some_and(|it| it == "md"));
        pages.chain(["README.md".into()]).map(Self::read).collect()
    }

    fn events(&self) -> impl Iterator<Item = (Event<'_>, std::ops::Range<usize>)> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES).into_offset_iter()
    }
}
