//! The files of a dump: one file, a folder or an archive, compressed or not.

use std::fs::File;
use std::io::{self, BufReader, Cursor, IsTerminal, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;
use zip::ZipArchive;

use super::compression::{self, Format};
use super::limits::{FILES, UNPACKED_BYTES};

/// Enough to tell what a file holds.
const HEAD: u64 = 4096;
const TAR_BLOCK: u64 = 512;
pub const LINK: &str = "it is a link; unpack the archive and name the folder";
const CUT_SHORT: &str = "the archive is damaged or cut short, so the rest of it is missing";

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
    if let Some(Format::Compressed(method)) = Format::of(&head) {
        rest = compression::decoder(method, Cursor::new(head).chain(rest));
        (head, size) = (head_of(&mut rest).ok().with_context(damaged)?, None);
    }
    let on_disk = size.map(|_| path);
    let member = Member { name, alone: true, on_disk, size, head, rest: &mut rest };
    match Format::of(&member.head) {
        Some(_) => unpack(member, visitor),
        None => visitor.file(member),
    }
}

/// Visits the files of an archive.
pub fn unpack(archive: Member, visitor: &mut impl Visitor) -> Result<()> {
    let Member { name, on_disk, head, rest, .. } = archive;
    let format = Format::of(&head);
    let whole = Cursor::new(head).chain(rest);
    match format {
        Some(Format::Tar) => tar(&name, whole, visitor),
        Some(Format::Zip) => {
            // Its index is at the end, so what is piped has to be stored first.
            let file = match on_disk {
                Some(path) => File::open(path)?,
                None => {
                    let mut copy = tempfile::tempfile()?;
                    io::copy(&mut whole.take(UNPACKED_BYTES), &mut copy)
                        .with_context(|| format!("cannot read {name}"))?;
                    copy
                }
            };
            zip(&name, file, visitor)
        }
        Some(Format::Unsupported(program)) => {
            bail!("{name} is compressed with {program}; unpack it and name the folder")
        }
        Some(Format::Compressed(_)) | None => {
            bail!("{name} is packed in a way that cannot be read; unpack it and name the folder")
        }
    }
}

/// Passes on one file among others. A compressed one is passed on as what it holds.
fn pass_on(member: Member, visitor: &mut impl Visitor) -> Result<()> {
    let Some(Format::Compressed(method)) = Format::of(&member.head) else {
        return visitor.file(member);
    };
    let inner = Path::new(&member.name).with_extension("");
    // Audit logs are huge, and are no Pod's.
    let is_log = inner.extension().is_some_and(|it| it == "log") && !member.name.contains("audit");
    let name = match is_log || crate::text::is_yaml_or_json(&inner) {
        true => inner.display().to_string(),
        false => member.name,
    };
    let rest = compression::decoder(method, Cursor::new(member.head).chain(member.rest));
    let rest = &mut rest.take(UNPACKED_BYTES);
    match head_of(rest) {
        Ok(head) => {
            visitor.file(Member { name, alone: false, on_disk: None, size: None, head, rest })
        }
        Err(_) => {
            visitor.broken(&name, "it is damaged or cut short");
            Ok(())
        }
    }
}

fn head_of(file: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD as usize);
    file.take(HEAD).read_to_end(&mut head).map(|_| head)
}

fn folder(folder: &Path, visitor: &mut impl Visitor) -> Result<()> {
    let entries = WalkDir::new(folder).follow_links(true);
    // The paths in one folder differ only in their last part, so none has to be taken apart.
    let entries =
        entries.sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str())).into_iter();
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
        let name = entry.path().to_string_lossy().into_owned();
        match File::open(entry.path()).and_then(|mut file| Ok((head_of(&mut file)?, file))) {
            Ok((head, mut file)) => {
                let size = file.metadata().ok().map(|it| it.len());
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

/// No file is made under a name from the archive, so those names can do no harm.
fn tar(name: &str, bytes: impl Read, visitor: &mut impl Visitor) -> Result<()> {
    let mut archive =
        tar::Archive::new(BufReader::with_capacity(1 << 16, bytes).take(UNPACKED_BYTES + 1));
    // Another archive may follow the zeros that end this one, and a checksum follows them all.
    archive.set_ignore_zeros(true);
    let (mut unpacked, mut end_of_files) = (0u64, 0);
    for (count, entry) in archive.entries()?.enumerate() {
        check_count(count, name)?;
        let Ok(mut entry) = entry else {
            visitor.broken(name, CUT_SHORT);
            return Ok(());
        };
        unpacked = unpacked.saturating_add(entry.size());
        check_size(unpacked, name)?;
        let stored = entry.header().entry_size().unwrap_or_default().min(entry.size());
        end_of_files = (entry.raw_file_position() + stored).next_multiple_of(TAR_BLOCK);
        let (name, size) =
            (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), Some(entry.size()));
        let kind = entry.header().entry_type();
        if kind.is_symlink() {
            visitor.link(&name);
        } else if kind.is_file() || entry.size() > 0 && !kind.is_pax_global_extensions() {
            match head_of(&mut entry) {
                Ok(head) => pass_on(
                    Member { name, alone: false, on_disk: None, size, head, rest: &mut entry },
                    visitor,
                )?,
                Err(_) => visitor.broken(&name, CUT_SHORT),
            }
        }
    }
    let length = UNPACKED_BYTES + 1 - archive.into_inner().limit();
    if length < end_of_files + TAR_BLOCK {
        visitor.broken(name, CUT_SHORT);
    }
    check_size(length, name)
}

/// Returns whether the file ends with the record that ends a zip archive, and with its comment.
fn ends_like_a_zip(mut file: impl Read + Seek, comment: usize) -> io::Result<bool> {
    const RECORD_BYTES: i64 = 22;
    let mut signature = [0; 4];
    file.seek(SeekFrom::End(-RECORD_BYTES - comment as i64))?;
    file.read_exact(&mut signature).map(|()| signature == *b"PK\x05\x06")
}

fn zip(name: &str, file: File, visitor: &mut impl Visitor) -> Result<()> {
    let mut archive = (ZipArchive::new(BufReader::new(file)).ok())
        .with_context(|| format!("{name} is damaged or cut short; fetch it again"))?;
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
    let (start, comment) = (archive.offset(), archive.comment().len());
    if start > 0 || !ends_like_a_zip(archive.into_inner(), comment)? {
        visitor.broken(name, "it holds more than one zip archive's data, and only one was read");
    }
    Ok(())
}

fn check_size(unpacked: u64, name: &str) -> Result<()> {
    if unpacked > UNPACKED_BYTES {
        bail!(
            "{name} unpacks to over {} GiB; unpack what matters, and name that folder",
            UNPACKED_BYTES >> 30
        );
    }
    Ok(())
}

fn check_count(count: usize, name: impl std::fmt::Display) -> Result<()> {
    if count > FILES {
        bail!("{name} holds over {FILES} files; name the part of it that matters");
    }
    Ok(())
}
