//! A file that should hold objects, before it is text. Several of these are read at once.

use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use super::files::Member;
use super::layout::Layout;
use super::limits::FILE_BYTES;
use super::parse::SavedFile;
use super::sections::{self, Section};
use super::shelf::{Hand, Shelf, Spot};
use crate::text;

pub struct Unread {
    pub name: String,
    pub alone: bool,
    pub size: u64,
    content: Content,
}

enum Content {
    /// The path is that of a file on disk with the same bytes.
    InMemory(Vec<u8>, Option<PathBuf>),
    Elsewhere(Spot),
}

pub struct Opened {
    pub file: SavedFile,
    /// These are the logs that were in it.
    pub sections: Vec<Section>,
    /// Its text can be read again here, unless that had to be changed or is only in memory.
    pub spot: Option<Spot>,
}

impl Unread {
    /// A file of over `room` bytes is not taken into memory yet.
    pub fn new(member: Member, room: u64, shelf: &Shelf) -> io::Result<Self> {
        let Member { name, alone, on_disk, size, head: mut bytes, rest } = member;
        let too_large = || {
            io::Error::other(format!(
                "it is over {} GiB, so split it by namespace",
                FILE_BYTES >> 30
            ))
        };
        if size > Some(FILE_BYTES) {
            return Err(too_large());
        }
        if text::decode(&bytes).contains('\0') {
            return Err(io::Error::other("it is not text"));
        }
        let path = on_disk.map(Path::to_owned);
        if let Some((path, size)) = path.as_ref().zip(size).filter(|(_, size)| *size > room) {
            let content = Content::Elsewhere(Spot::OnDisk(path.clone()));
            return Ok(Self { name, alone, size, content });
        }
        let expected = size.unwrap_or(0).min(room) as usize;
        bytes.reserve_exact(expected.saturating_sub(bytes.len()));
        rest.take(room).read_to_end(&mut bytes)?;
        if let size = bytes.len() as u64
            && size < room
        {
            return Ok(Self { name, alone, size, content: Content::InMemory(bytes, path) });
        }
        let whole = Cursor::new(bytes).chain(rest).take(FILE_BYTES + 1);
        match shelf.put(BufReader::with_capacity(1 << 16, whole))? {
            (_, size) if size > FILE_BYTES => Err(too_large()),
            (spot, size) => Ok(Self { name, alone, size, content: Content::Elsewhere(spot) }),
        }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(self.content, Content::InMemory(..))
    }

    pub fn open(self) -> io::Result<Opened> {
        let Self { name, alone, size, content } = self;
        let (bytes, spot) = match content {
            Content::InMemory(bytes, path) => (bytes, path.map(Spot::OnDisk)),
            Content::Elsewhere(spot) => (Hand::default().read(&spot, 0..size)?, Some(spot)),
        };
        // A step that changes the text gives it another address or another length.
        let original = bytes.as_ptr_range();
        let text = text::into_text(bytes);
        let mut is_changed = text.as_bytes().as_ptr_range() != original;
        let (sections, text) =
            if sections::are_in(&text) { sections::split(&text) } else { (Vec::new(), text) };
        is_changed |= text.as_bytes().as_ptr_range() != original;
        let layout = if alone { Layout::default() } else { Layout::of(&name) };
        let file = SavedFile::new(name, text, layout);
        is_changed |= file.text.as_bytes().as_ptr_range() != original;
        Ok(Opened { file, sections, spot: spot.filter(|_| !is_changed) })
    }
}
