//! A file that should hold objects, before it is text. Many of these are read at once.

use std::io::Read;
use std::path::PathBuf;

use super::files::Member;
use super::layout::Layout;
use super::parse::SavedFile;
use super::sections::{self, Section};
use crate::text;

const MAX_FILE: u64 = 1 << 30;

pub struct Unread {
    pub name: String,
    pub alone: bool,
    pub size: u64,
    content: Content,
}

enum Content {
    OnDisk(PathBuf),
    Bytes(Vec<u8>),
}

impl Unread {
    pub fn new(member: Member) -> Result<Self, String> {
        let Member { name, alone, on_disk, size, head: mut bytes, rest } = member;
        let too_large = || format!("it is over {} GiB, so split it by namespace", MAX_FILE >> 30);
        if size > Some(MAX_FILE) {
            return Err(too_large());
        }
        if text::decode(&bytes).contains('\0') {
            return Err("it is not text".to_owned());
        }
        if let Some((path, size)) = on_disk.zip(size) {
            return Ok(Self { name, alone, size, content: Content::OnDisk(path.to_owned()) });
        }
        bytes.reserve_exact((size.unwrap_or(0) as usize).saturating_sub(bytes.len()));
        rest.take(MAX_FILE).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        match bytes.len() as u64 {
            size @ ..=MAX_FILE => Ok(Self { name, alone, size, content: Content::Bytes(bytes) }),
            _ => Err(too_large()),
        }
    }

    /// With the logs that were in it.
    pub fn read(self) -> Result<(SavedFile, Vec<Section>), String> {
        let Self { name, alone, content, .. } = self;
        let text = text::into_text(match content {
            Content::OnDisk(path) => std::fs::read(path).map_err(|error| error.to_string())?,
            Content::Bytes(bytes) => bytes,
        });
        let (sections, text) =
            if sections::are_in(&text) { sections::split(&text) } else { (Vec::new(), text) };
        let layout = if alone { Layout::default() } else { Layout::of(&name) };
        Ok((SavedFile::new(name, text, layout), sections))
    }
}
