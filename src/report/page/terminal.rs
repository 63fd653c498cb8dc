//! A page as wrapped, coloured text.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use comfy_table::{ColumnConstraint, ContentArrangement, Table, Width, presets};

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
                screen.line("", if *in_field { TEXT_INDENT } else { 2 }, COMMAND, command);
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
        // Names and IDs must stay whole to be copied.
        let options = textwrap::Options::new(room)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(text, options) {
            self.line(std::mem::take(&mut lead), indent, style, &line);
        }
    }

    /// With its tag at the right, or below it where they do not fit.
    fn heading(&mut self, lead: &str, title: &str, tag: &str) {
        let used = lead.len() + textwrap::core::display_width(title) + 2 + tag.len();
        let edge = self.width.map_or(used.max(80), |width| width.min(MAX_PROSE_WIDTH));
        match edge.checked_sub(used) {
            Some(spare) => {
                self.line(&format!("{lead}{BOLD}{title}{BOLD:#}  {:spare$}", ""), 0, DIM, tag)
            }
            None => {
                self.hanging(lead, lead.len(), BOLD, title);
                self.hanging("", LABEL_INDENT, DIM, tag);
            }
        }
    }
}

pub(super) fn table(
    header: &[String],
    rows: &[Vec<String>],
    wrapped: usize,
    width: Option<usize>,
) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic);
        table.set_width(u16::try_from(width.saturating_add(2)).unwrap_or(u16::MAX));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_constraint(match index == wrapped {
            true => ColumnConstraint::LowerBoundary(Width::Fixed(16)),
            false => ColumnConstraint::ContentWidth,
        });
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}
