//! The files of a dump: one file, a folder, or a tar archive, gzipped or not.

use std::fs::File;
use std::io::{self, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

/// Enough to tell what a file holds.
const HEAD: u64 = 4096;
const MAX_FILES: usize = 2_000_000;
/// Logs included, since an archive has to be read through.
const MAX_UNPACKED: u64 = 200 << 30;

pub struct Member<'a> {
    pub name: String,
    /// It was named by itself, rather than found among others.
    pub alone: bool,
    /// Where it can be read again later.
    pub on_disk: Option<&'a Path>,
    /// Where it is known beforehand.
    pub size: Option<u64>,
    pub head: Vec<u8>,
    pub rest: &'a mut dyn Read,
}

pub trait Visitor {
    fn file(&mut self, member: Member) -> Result<()>;

    /// One broken file among others is a gap, not the end.
    fn broken(&mut self, name: &str, cause: &str);
}

/// `-` is standard input. `flag` is the one that named the path.
pub fn visit(path: &Path, flag: &str, visitor: &mut impl Visitor) -> Result<()> {
    if path.is_dir() {
        return folder(path, visitor);
    }
    let is_piped = path == Path::new("-");
    let name = if is_piped { "standard input".to_owned() } else { path.display().to_string() };
    let unreadable = || format!("cannot read {name}; check the path after {flag}");
    if is_piped && io::stdin().is_terminal() {
        bail!("nothing is piped in; pipe it to `{flag} -`, or name a file");
    }
    let mut size = path.metadata().ok().filter(|it| it.is_file() && !is_piped).map(|it| it.len());
    let mut rest: Box<dyn Read> = match is_piped {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).with_context(unreadable)?),
    };
    let mut head = head_of(&mut rest).with_context(unreadable)?;
    if head.starts_with(b"\x1f\x8b") {
        rest = Box::new(MultiGzDecoder::new(Cursor::new(head).chain(rest)));
        head = head_of(&mut rest).with_context(|| format!("{name} is damaged; fetch it again"))?;
        size = None;
    }
    let other_archives: [&[u8]; 4] = [b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9"];
    if other_archives.iter().any(|magic| head.starts_with(magic)) {
        bail!("{name} is an archive, but not .tar or .tar.gz; unpack it and name the folder");
    }
    if head.get(257..262) == Some(b"ustar") {
        return archive(&name, Cursor::new(head).chain(rest), visitor);
    }
    visitor.file(Member { name, alone: true, on_disk: None, size, head, rest: &mut rest })
}

fn head_of(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    file.take(HEAD).read_to_end(&mut head).map(|_| head)
}

fn folder(folder: &Path, visitor: &mut impl Visitor) -> Result<()> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    for (count, entry) in entries.enumerate() {
        check_count(count, folder.display())?;
        let entry = match entry {
            Ok(entry) if entry.file_type().is_file() => entry,
            Ok(_) => continue,
            Err(error) => {
                visitor.broken(&folder.display().to_string(), &error.to_string());
                continue;
            }
        };
        let (name, size) =
            (entry.path().display().to_string(), entry.metadata().ok().map(|it| it.len()));
        match File::open(entry.path()).and_then(|mut file| Ok((head_of(&mut file)?, file))) {
            Ok((head, mut file)) => {
                let on_disk = Some(entry.path());
                visitor.file(Member {
                    name,
                    alone: false,
                    on_disk,
                    size,
                    head,
                    rest: &mut file,
                })?;
            }
            Err(error) => visitor.broken(&name, &error.to_string()),
        }
    }
    Ok(())
}

/// Nothing is written to disk, so the names inside can do no harm.
fn archive(name: &str, bytes: impl Read, visitor: &mut impl Visitor) -> Result<()> {
    let mut archive = tar::Archive::new(BufReader::with_capacity(1 << 16, bytes));
    let mut unpacked = 0u64;
    for (count, entry) in archive.entries()?.enumerate() {
        check_count(count, name)?;
        let Ok(mut entry) = entry else {
            visitor
                .broken(name, "the archive is damaged or cut short, so the rest of it is missing");
            break;
        };
        unpacked = unpacked.saturating_add(entry.size());
        if unpacked > MAX_UNPACKED {
            bail!(
                "{name} unpacks to over {} GiB; unpack what matters, and name that folder",
                MAX_UNPACKED >> 30
            );
        }
        if entry.header().entry_type().is_file() {
            let (name, size) =
                (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), Some(entry.size()));
            // After a failure here, the next entry fails too and is reported.
            let head = head_of(&mut entry).unwrap_or_default();
            visitor.file(Member {
                name,
                alone: false,
                on_disk: None,
                size,
                head,
                rest: &mut entry,
            })?;
        }
    }
    Ok(())
}

fn check_count(count: usize, name: impl std::fmt::Display) -> Result<()> {
    if count > MAX_FILES {
        bail!("{name} holds over {MAX_FILES} files; name the part of it that matters");
    }
    Ok(())
}
