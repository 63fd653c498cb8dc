//! The files of a dump: one file, a folder or an archive, compressed or not.

use std::fs::File;
use std::io::{self, BufReader, Cursor, IsTerminal, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail};
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::StreamingDecoder;
use walkdir::WalkDir;
use zip::ZipArchive;

/// Enough to tell what a file holds.
const HEAD: u64 = 4096;
const GZIP: &[u8] = b"\x1f\x8b";
const XZ: &[u8] = b"\xfd7zXZ";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
const ZIP: &[u8] = b"PK\x03\x04";
pub const LINK: &str = "it is a link; unpack the archive and name the folder";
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

    /// A link in an archive is not followed.
    fn link(&mut self, name: &str) {
        self.broken(name, LINK);
    }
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
    let damaged = || format!("{name} is damaged or cut short; fetch it again");
    if is_compressed(&head) {
        (head, rest) = decompressed(head, rest).ok().with_context(damaged)?;
        size = None;
    }
    if head.starts_with(b"BZh9") {
        bail!("{name} is compressed with bzip2; unpack it and name the folder");
    }
    if head.starts_with(ZIP) {
        // Its index is at the end, so what is piped has to be stored first.
        let file = match size {
            Some(_) => File::open(path)?,
            None => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut Cursor::new(head).chain(rest).take(MAX_UNPACKED), &mut copy)?;
                copy
            }
        };
        let archive = ZipArchive::new(BufReader::new(file)).ok().with_context(damaged)?;
        return zip(&name, archive, visitor);
    }
    if head.get(257..262) == Some(b"ustar") {
        return archive(&name, Cursor::new(head).chain(rest), visitor);
    }
    visitor.file(Member { name, alone: true, on_disk: None, size, head, rest: &mut rest })
}

fn is_compressed(head: &[u8]) -> bool {
    [GZIP, XZ, ZSTD].iter().any(|magic| head.starts_with(magic))
}

fn decompressed<'a>(
    head: Vec<u8>,
    rest: impl Read + 'a,
) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let (is_gzip, is_xz) = (head.starts_with(GZIP), head.starts_with(XZ));
    let whole = BufReader::new(Cursor::new(head).chain(rest));
    let mut rest: Box<dyn Read> = match (is_gzip, is_xz) {
        (true, _) => Box::new(MultiGzDecoder::new(whole)),
        (_, true) => Box::new(XzReader::new(whole, true)),
        _ => Box::new(StreamingDecoder::new(whole).map_err(io::Error::other)?),
    };
    Ok((head_of(&mut rest)?, rest))
}

/// One file among others. If its name says that it is compressed text, it is passed on as that text.
fn pass_on(member: Member, visitor: &mut impl Visitor) -> Result<()> {
    let inner = Path::new(&member.name).with_extension("");
    // Audit logs are huge, and are no Pod's.
    let is_log = inner.extension().is_some_and(|it| it == "log") && !member.name.contains("audit");
    if !(is_compressed(&member.head) && (is_log || crate::text::is_yaml_or_json(&inner))) {
        return visitor.file(member);
    }
    match decompressed(member.head, member.rest) {
        Ok((head, rest)) => {
            let (name, rest) = (inner.display().to_string(), &mut rest.take(MAX_UNPACKED));
            visitor.file(Member { name, alone: false, on_disk: None, size: None, head, rest })
        }
        Err(_) => {
            visitor.broken(&member.name, "it is damaged or cut short");
            Ok(())
        }
    }
}

fn head_of(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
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
                pass_on(
                    Member { name, alone: false, on_disk, size, head, rest: &mut file },
                    visitor,
                )?;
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
        check_size(unpacked, name)?;
        if entry.header().entry_type().is_file() {
            let (name, size) =
                (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), Some(entry.size()));
            // After a failure here, the next entry fails too and is reported.
            let head = head_of(&mut entry).unwrap_or_default();
            pass_on(
                Member { name, alone: false, on_disk: None, size, head, rest: &mut entry },
                visitor,
            )?;
        } else if entry.header().entry_type().is_symlink() {
            visitor.link(&String::from_utf8_lossy(&entry.path_bytes()));
        }
    }
    Ok(())
}

fn zip(
    name: &str,
    mut archive: ZipArchive<impl Read + Seek>,
    visitor: &mut impl Visitor,
) -> Result<()> {
    check_count(archive.len(), name)?;
    let mut unpacked = 0u64;
    for index in 0..archive.len() {
        let mut entry = match archive.by_index(index) {
            Ok(entry) if entry.is_file() => entry,
            Ok(entry) if entry.is_symlink() => {
                visitor.link(&String::from_utf8_lossy(entry.name_raw()));
                continue;
            }
            Ok(_) => continue,
            Err(error) => {
                visitor.broken(
                    name,
                    &format!(
                        "a file in it cannot be read ({error}); unpack it and name the folder"
                    ),
                );
                continue;
            }
        };
        unpacked = unpacked.saturating_add(entry.size());
        check_size(unpacked, name)?;
        let (name, size) =
            (String::from_utf8_lossy(entry.name_raw()).replace('\\', "/"), Some(entry.size()));
        match head_of(&mut entry) {
            Ok(head) => pass_on(
                Member { name, alone: false, on_disk: None, size, head, rest: &mut entry },
                visitor,
            )?,
            Err(error) => visitor.broken(&name, &error.to_string()),
        }
    }
    Ok(())
}

fn check_size(unpacked: u64, name: &str) -> Result<()> {
    if unpacked > MAX_UNPACKED {
        bail!(
            "{name} unpacks to over {} GiB; unpack what matters, and name that folder",
            MAX_UNPACKED >> 30
        );
    }
    Ok(())
}

fn check_count(count: usize, name: impl std::fmt::Display) -> Result<()> {
    if count > MAX_FILES {
        bail!("{name} holds over {MAX_FILES} files; name the part of it that matters");
    }
    Ok(())
}
