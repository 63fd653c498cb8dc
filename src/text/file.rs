//! Files as people save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::marks;
use super::paste::{self, Paste, closes_a_quote};

/// A file's bytes as text, with or without a byte-order mark, in UTF-8 or UTF-16.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [1..=255, 0, 1..=255, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => encoding_rs::UTF_16BE,
        _ => encoding_rs::UTF_8,
    };
    encoding.decode(bytes).0
}

/// The same, without a copy of bytes that are text as they stand.
pub fn into_text(bytes: Vec<u8>) -> String {
    match decode(&bytes) {
        Cow::Borrowed(text) => {
            let mark = bytes.len() - text.len();
            let mut text = String::from_utf8(bytes).unwrap_or_default();
            text.drain(..mark);
            text
        }
        Cow::Owned(text) => text,
    }
}

/// The same, with only its data.
pub fn saved(bytes: &[u8]) -> Cow<'_, str> {
    let text = decode(bytes);
    data_in(&text).map_or(text, |paste| Cow::Owned(paste.data))
}

/// Blanks what `2>&1` mixes in and what surrounds pasted data. Returns `None` if there is nothing to blank.
pub fn data_in(text: &str) -> Option<Paste> {
    let is_clean = |rest: &str| {
        chatter_of(rest).is_none() && paste::is_surely_data(rest.lines().next().unwrap_or_default())
    };
    if !marks::has_only_no_breaks(text)
        && is_clean(text.trim_start())
        && margin_of(text).all(|start| is_clean(&text[start..]))
    {
        return None;
    }
    let plain = marks::without_marks(text);
    let plain_text = plain.as_deref().unwrap_or(text);
    let quiet = without_chatter(plain_text).or(plain);
    let paste = paste::read(quiet.as_deref().unwrap_or(text));
    paste.or(quiet.map(|data| Paste { data, doubts: Vec::new() }))
}

fn without_chatter(text: &str) -> Option<String> {
    let (mut clean, mut from) = (String::new(), 0);
    for (start, line, _) in chatter_in(text) {
        clean += &text[from..start];
        clean.push('\n');
        from = start + line.len();
    }
    (from > 0).then(|| clean + &text[from..])
}

/// Returns the lines of chatter with which kubectl or oc said that it could not get something.
pub fn errors_in(text: &str) -> Vec<String> {
    let plain = marks::without_marks(text);
    let all = chatter_in(plain.as_deref().unwrap_or(text));
    all.filter(|(.., chatter)| *chatter == Chatter::Error).map(|it| it.1.to_owned()).collect()
}

/// A kubeconfig, credentials, rules or a receipt, as text. A wrong path may name an endless file.
pub fn read(path: &Path) -> io::Result<String> {
    const MAX_BYTES: u64 = 256 << 20;
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!(
            "it is over {} MiB; check the path",
            MAX_BYTES >> 20
        )));
    }
    let text = into_text(bytes);
    Ok(data_in(&text).map_or(text, |paste| paste.data))
}

#[derive(Clone, Copy, PartialEq)]
enum Chatter {
    Harmless,
    Error,
}

/// A line that starts in any other way stays in the text, where it is a flaw of the file.
const OPENINGS: [(&str, Chatter); 10] = [
    ("Warning: ", Chatter::Harmless),
    ("WARNING: ", Chatter::Harmless),
    ("No resources found", Chatter::Harmless),
    ("Error from server", Chatter::Error),
    ("Error in configuration", Chatter::Error),
    ("Error: ", Chatter::Error),
    ("error: ", Chatter::Error),
    ("Unable to connect to the server", Chatter::Error),
    ("The connection to the server", Chatter::Error),
    ("panic: ", Chatter::Error),
];

/// Returns the start of each line that is not indented.
fn margin_of(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
    starts.filter(|start| bytes.get(*start).is_some_and(|byte| *byte != b' '))
}

/// Tells whether the text begins with a line of chatter.
fn chatter_of(text: &str) -> Option<Chatter> {
    match klog_level(text) {
        Some(b'I' | b'W') => Some(Chatter::Harmless),
        Some(_) => Some(Chatter::Error),
        None => Some(OPENINGS.iter().find(|(opening, _)| text.starts_with(opening))?.1),
    }
}

/// Returns each line of chatter with its line break, after the place where it starts.
fn chatter_in(text: &str) -> impl Iterator<Item = (usize, &str, Chatter)> {
    margin_of(text).filter_map(|start| {
        let chatter = chatter_of(&text[start..])?;
        let line = text[start..].split_inclusive('\n').next()?;
        (!closes_a_quote(line)).then_some((start, line, chatter))
    })
}

/// Returns the first letter of a line such as `E0302 09:12:00.1 7 a.go:7] it failed`.
pub fn klog_level(line: &str) -> Option<u8> {
    let [level @ (b'I' | b'W' | b'E' | b'F'), date @ .., b' '] = line.as_bytes().get(..6)? else {
        return None;
    };
    date.iter().all(u8::is_ascii_digit).then_some(*level)
}

pub fn is_yaml_or_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
