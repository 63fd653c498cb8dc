//! A page as wrapped, coloured text.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use comfy_table::{Table, presets};

use super::{BOLD, Block, DIM, PLAIN};

const COMMAND: Style = AnsiColor::Cyan.on_default();
const LABEL_INDENT: usize = 4;
const TEXT_INDENT: usize = 14;
/// Longer lines of prose are hard to read, however wide the terminal.
const MAX_PROSE_WIDTH: usize = 110;

struct Screen {
    width: Option<usize>,
    text: String,
}

pub(super) fn render(blocks: &[Block], width: Option<usize>) -> String {
    let mut screen = Screen { width, text: String::new() };
    for block in blocks {
        match block {
            Block::Blank => screen.text.push('\n'),
            Block::Unwrapped(text) => screen.line("", 0, PLAIN, text),
            Block::Text { lead, indent, style, text } => {
                screen.hanging(lead, *indent, *style, text)
            }
            Block::Heading { lead, title, tag } => screen.heading(lead, title, tag),
            Block::Field { label, text } => {
                // Wrapped lines are set in, so that one fact can be told from the next.
                let lead = format!("{:TEXT_INDENT$}", format!("{:LABEL_INDENT$}{label}", ""));
                screen.hanging(&lead, TEXT_INDENT + 2, PLAIN, text);
            }
            Block::Command { in_field, command } => {
                screen.line(
                    "",
                    if *in_field { TEXT_INDENT } else { LABEL_INDENT },
                    COMMAND,
                    command,
                );
            }
            Block::Table { header, rows, wrapped } => {
                for (number, line) in table(header, rows, *wrapped, width).iter().enumerate() {
                    screen.line("", 0, if number == 0 { DIM } else { PLAIN }, line);
                }
            }
        }
    }
    screen.text
}

impl Screen {
    fn line(&mut self, lead: &str, indent: usize, style: Style, text: &str) {
        let margin = if lead.is_empty() { indent } else { 0 };
        let _ = writeln!(self.text, "{lead:margin$}{style}{text}{style:#}");
    }

    fn hanging(&mut self, mut lead: &str, indent: usize, style: Style, text: &str) {
        let room = self.width.map_or(usize::MAX / 2, |width| width.min(MAX_PROSE_WIDTH) - indent);
        for line in wrap(text, room) {
            self.line(std::mem::take(&mut lead), indent, style, &line);
        }
    }

    /// With its tag at the right, or below it where they do not fit.
    fn heading(&mut self, lead: &str, title: &str, tag: &str) {
        let breadth =
            |title: &str| lead.len() + textwrap::core::display_width(title) + 2 + tag.len();
        let edge = self.width.map_or(breadth(title).max(80), |width| width.min(MAX_PROSE_WIDTH));
        let mut lines = wrap(title, edge - lead.len());
        let last = lines.pop_if(|last| breadth(last) <= edge).unwrap_or_default();
        let mut start = lead.to_owned();
        for line in &lines {
            self.line(&std::mem::replace(&mut start, " ".repeat(lead.len())), 0, BOLD, line);
        }
        let spare = edge.saturating_sub(breadth(&last));
        self.line(&format!("{start}{BOLD}{last}{BOLD:#}  {:spare$}", ""), 0, DIM, tag);
    }
}

pub(super) fn table(
    header: &[String],
    rows: &[Vec<String>],
    wrapped: usize,
    width: Option<usize>,
) -> Vec<String> {
    let breadth = |text: &String| textwrap::core::display_width(text);
    // A name is never cut, so one that would crowd out the other columns gets a line to itself.
    let is_too_long = |name: &String| width.is_some_and(|width| breadth(name) > width * 6 / 10);
    let cell = |row: &[String], column: usize| {
        if column == 0 && is_too_long(&row[0]) { String::new() } else { row[column].clone() }
    };
    let all = || rows.iter().map(Vec::as_slice).chain([header]);
    let others = (0..header.len()).filter(|column| *column != wrapped);
    let taken: usize = others
        .map(|column| all().map(|row| breadth(&cell(row, column)) + 2).max().unwrap_or(0))
        .sum();
    let room = width.map_or(usize::MAX / 2, |width| width.saturating_sub(taken).max(16));
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    let (mut alone, mut place) = (Vec::new(), 1);
    for row in rows {
        let lines = wrap(&row[wrapped], room);
        alone.extend(is_too_long(&row[0]).then(|| (place, row[0].clone())));
        place += lines.len();
        table
            .add_row((0..row.len()).map(|column| {
                if column == wrapped { lines.join("\n") } else { cell(row, column) }
            }));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    let mut lines: Vec<_> = table.lines().map(|line| line.trim_end().to_owned()).collect();
    alone.into_iter().rev().for_each(|(place, name)| lines.insert(place, name));
    lines
}

/// Names and IDs must stay whole to be copied.
fn wrap(text: &str, room: usize) -> Vec<Cow<'_, str>> {
    let options = textwrap::Options::new(room)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
}
