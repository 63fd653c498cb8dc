//! Files as people save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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

/// The same, without chatter.
pub fn saved(bytes: &[u8]) -> Cow<'_, str> {
    let text = decode(bytes);
    without_chatter(&text).map_or(text, Cow::Owned)
}

/// Blanks what `2>&1` mixes in and a ticket's code fence, if there are any. Line numbers still hold.
pub fn without_chatter(text: &str) -> Option<String> {
    let (mut clean, mut from) = (String::new(), 0);
    for (start, line, _) in chatter_in(text) {
        clean += &text[from..start];
        clean.push('\n');
        from = start + line.len();
    }
    (from > 0).then(|| clean + &text[from..])
}

/// Returns the lines of chatter with which kubectl or oc said that it could not get something.
pub fn errors_in(text: &str) -> impl Iterator<Item = &str> {
    chatter_in(text).filter(|(.., chatter)| *chatter == Chatter::Error).map(|(_, line, _)| line)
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
    Ok(saved(&bytes).into_owned())
}

#[derive(Clone, Copy, PartialEq)]
enum Chatter {
    Harmless,
    Error,
}

/// A line that starts in any other way stays in the text, where it is a flaw of the file.
const OPENINGS: [(&str, Chatter); 11] = [
    ("Warning: ", Chatter::Harmless),
    ("WARNING: ", Chatter::Harmless),
    ("No resources found", Chatter::Harmless),
    ("```", Chatter::Harmless),
    ("Error from server", Chatter::Error),
    ("Error in configuration", Chatter::Error),
    ("Error: ", Chatter::Error),
    ("error: ", Chatter::Error),
    ("Unable to connect to the server", Chatter::Error),
    ("The connection to the server", Chatter::Error),
    ("panic: ", Chatter::Error),
];

/// Returns each line of chatter with its line break, after the place where it starts.
fn chatter_in(text: &str) -> impl Iterator<Item = (usize, &str, Chatter)> {
    let bytes = text.as_bytes();
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
    starts.filter(|start| bytes.get(*start).is_some_and(|byte| *byte != b' ')).filter_map(|start| {
        let rest = &text[start..];
        let chatter = match klog_level(rest) {
            Some(b'I' | b'W') => Chatter::Harmless,
            Some(_) => Chatter::Error,
            None => OPENINGS.iter().find(|(opening, _)| rest.starts_with(opening))?.1,
        };
        let line = rest.split_inclusive('\n').next()?;
        (!closes_a_quote(line)).then_some((start, line, chatter))
    })
}

/// A quoted value of YAML may go on at the margin, and its last line must not be taken away.
fn closes_a_quote(line: &str) -> bool {
    let line = line.trim_end().replace("\\\\", "").replace("\\\"", "");
    ['"', '\''].iter().any(|quote| line.ends_with(*quote) && line.matches(*quote).count() % 2 == 1)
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
