//! Keeps text out of memory until it is asked for.
//!
//! A file on disk is read again. Other text goes to a temporary file that has no name, once there is much of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use tempfile::SpooledTempFile;

const BYTES_IN_MEMORY: usize = 16 << 20;

#[derive(Clone)]
pub struct Shelf(Arc<Mutex<SpooledTempFile>>);

/// Where some bytes can be read again.
pub enum Spot {
    OnDisk(PathBuf),
    /// They begin at this offset.
    OnShelf(Shelf, u64),
}

impl Default for Shelf {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(SpooledTempFile::new(BYTES_IN_MEMORY))))
    }
}

impl Shelf {
    /// Returns the place of the bytes, and their number.
    pub fn put(&self, mut bytes: impl io::BufRead) -> io::Result<(Spot, u64)> {
        let unwritable = |error: io::Error| {
            io::Error::other(format!(
                "it could not be kept in a temporary file ({}), so set TMPDIR to a folder with room",
                error.kind()
            ))
        };
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, mut size) = (file.seek(SeekFrom::End(0))?, 0);
        while let piece @ [_, ..] = bytes.fill_buf()? {
            let length = piece.len();
            file.write_all(piece).map_err(unwritable)?;
            bytes.consume(length);
            size += length as u64;
        }
        Ok((Spot::OnShelf(self.clone(), start), size))
    }
}

/// Reads from spots. The last file stays open, since objects that are asked for together often share one.
#[derive(Default)]
pub struct Hand<'a>(Option<(&'a PathBuf, File)>);

impl<'a> Hand<'a> {
    pub fn read(&mut self, spot: &'a Spot, range: Range<u64>) -> io::Result<Vec<u8>> {
        let length = range.end - range.start;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize).map_err(|_| {
            io::Error::other("it does not fit in this machine's memory, so split it by namespace")
        })?;
        match spot {
            Spot::OnDisk(path) => {
                let file = match self.0.take().filter(|(open, _)| std::ptr::eq(*open, path)) {
                    Some((_, file)) => file,
                    None => File::open(path)?,
                };
                let file = &mut self.0.insert((path, file)).1;
                file.seek(SeekFrom::Start(range.start))?;
                file.take(length).read_to_end(&mut bytes)?;
            }
            Spot::OnShelf(shelf, start) => {
                let mut file = shelf.0.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(start + range.start))?;
                (&mut *file).take(length).read_to_end(&mut bytes)?;
            }
        }
        match bytes.len() as u64 == length {
            true => Ok(bytes),
            false => Err(io::Error::other("it changed while it was read")),
        }
    }
}
