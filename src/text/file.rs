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

/// Blanks the warnings of `2>&1` and a ticket's code fence, if there are any. Line numbers still hold.
pub fn without_chatter(text: &str) -> Option<String> {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    let lines = text.split_inclusive('\n').map(|line| if is_chatter(line) { "\n" } else { line });
    let is_at_the_margin = |start: &usize| text.as_bytes().get(*start) != Some(&b' ');
    let mut starts = [0].into_iter().chain(starts).filter(is_at_the_margin);
    starts.any(|start| is_chatter(&text[start..])).then(|| lines.collect())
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

fn is_chatter(line: &str) -> bool {
    const OPENINGS: [&str; 6] =
        ["Warning: ", "WARNING: ", "Error from server", "error: ", "No resources found", "```"];
    let from_klog = line.starts_with(['I', 'W', 'E'])
        && line.get(1..5).is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit()));
    from_klog || OPENINGS.iter().any(|it| line.starts_with(it))
}

pub fn is_yaml_or_json(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
