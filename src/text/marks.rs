//! Removes what a terminal, a web page, a mail or a CI log adds to the lines that it shows.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::paste::is_surely_data;

const NO_BREAK: char = '\u{a0}';
/// No gutter is wider than this many bytes.
const WIDEST: usize = 200;

/// Joined files keep their byte-order marks, and a page may add a space that has no width.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?m)^[\u{feff}\u{200b}]+").expect("the pattern is fixed and covered by tests")
});

/// Returns `None` if the text has no such marks. Every line keeps its number.
pub fn without_marks(text: &str) -> Option<String> {
    let steps: [fn(&str) -> Option<String>; 4] =
        [without_colours, without_invisible, without_no_breaks, without_gutters];
    steps.iter().fold(None, |clean, step| step(clean.as_deref().unwrap_or(text)).or(clean))
}

pub fn has_only_no_breaks(text: &str) -> bool {
    !text.contains(' ') && text.contains(NO_BREAK)
}

fn without_colours(text: &str) -> Option<String> {
    text.contains('\x1b').then(|| anstream::adapter::strip_str(text).to_string())
}

fn without_invisible(text: &str) -> Option<String> {
    match INVISIBLE.replace_all(text, "") {
        Cow::Borrowed(_) => None,
        Cow::Owned(clean) => Some(clean),
    }
}

/// A web page may show spaces as no-break spaces. YAML never has one at the margin or after a key.
fn without_no_breaks(text: &str) -> Option<String> {
    let has_no_break = |line: &str| {
        line.starts_with(NO_BREAK)
            || line.split_once(':').is_some_and(|it| it.1.starts_with(NO_BREAK))
    };
    let is_from_a_page = has_only_no_breaks(text) || text.lines().take(20).any(has_no_break);
    is_from_a_page.then(|| text.replace(NO_BREAK, " "))
}

/// A gutter, such as a mail's `>` or a log's time, stands before an object's `apiVersion` and before the lines next to it.
fn without_gutters(text: &str) -> Option<String> {
    text.lines().find_map(gutter_of)?;
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    // The lines before `done` have lost their gutter already.
    let (mut at, mut done) = (0, 0);
    while at < lines.len() {
        if let Some((gutter, space)) = gutter_of(lines[at]) {
            let has_it = |line: &&&str| past(gutter, line).is_some();
            let start = at - lines[done..at].iter().rev().take_while(has_it).count();
            let end = at + lines[at..].iter().take_while(has_it).count();
            if end - start > 1 {
                for line in &mut lines[start..end] {
                    let rest = past(gutter, line).unwrap_or(line);
                    *line = rest.strip_prefix(space).unwrap_or(rest);
                }
                (at, done) = (end - 1, end);
            }
        }
        at += 1;
    }
    (done > 0).then(|| lines.concat())
}

/// Returns the gutter, and the space that follows it if there is one.
fn gutter_of(line: &str) -> Option<(&str, &str)> {
    if is_surely_data(line) {
        return None;
    }
    let (before, after) = line.split_once("apiVersion")?;
    let gutter = before.trim_end_matches([' ', '-', '"', '{']);
    let space = if before[gutter.len()..].starts_with(' ') { " " } else { "" };
    let is_a_key = after.trim_start_matches('"').starts_with(':');
    (is_a_key && (1..=WIDEST).contains(&gutter.len())).then_some((gutter, space))
}

/// Returns what follows the gutter in this line. The gutter's numbers may differ from line to line.
fn past<'t>(gutter: &str, line: &'t str) -> Option<&'t str> {
    let is_a_digit = |it: char| it.is_ascii_digit();
    let mut pieces = gutter.split(is_a_digit).filter(|piece| !piece.is_empty());
    let rest =
        pieces.try_fold(line, |rest, it| rest.trim_start_matches(is_a_digit).strip_prefix(it))?;
    let rest =
        if gutter.ends_with(is_a_digit) { rest.trim_start_matches(is_a_digit) } else { rest };
    (rest.len() < line.len()).then_some(rest)
}
