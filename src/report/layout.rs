//! Wrapped, coloured text. Everything put on a page is escaped first.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use comfy_table::{ColumnConstraint, ContentArrangement, Table, Width, presets};

use crate::text::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
const COMMAND: Style = AnsiColor::Cyan.on_default();

const LABEL_INDENT: usize = 4;
const TEXT_INDENT: usize = 14;
/// Longer lines of prose are hard to read, however wide the terminal.
const WIDEST_PROSE: usize = 110;

pub struct Page {
    /// `None` in a pipe, where lines are left whole for grep.
    width: Option<usize>,
    text: String,
}

impl Page {
    pub fn new(width: Option<usize>) -> Self {
        Self { width: width.map(|width| width.max(40)), text: String::new() }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub(super) fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn line(&mut self, text: &str) {
        self.styled(PLAIN, text);
    }

    pub(super) fn styled(&mut self, style: Style, text: &str) {
        self.hanging("", 0, style, text);
    }

    pub(super) fn item(&mut self, text: &str) {
        self.hanging("  - ", 4, PLAIN, text);
    }

    /// `lead` starts the first line, and the others are indented by `indent`.
    pub(super) fn hanging(&mut self, lead: &str, indent: usize, style: Style, text: &str) {
        let room = self.width.map_or(usize::MAX / 2, |width| width.min(WIDEST_PROSE) - indent);
        // Names and IDs must stay whole to be copied.
        let options = textwrap::Options::new(room)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let mut lead = lead;
        for line in textwrap::wrap(&printable(text), options) {
            let _ = writeln!(self.text, "{lead:indent$}{style}{line}{style:#}");
            lead = "";
        }
    }

    /// A heading with its tag at the right, or below it where they do not fit.
    pub(super) fn heading(&mut self, lead: &str, title: &str, tag: &str) {
        let title = printable(title);
        let used = lead.len() + textwrap::core::display_width(&title) + 2 + tag.len();
        let edge = self.width.map_or(used.max(80), |width| width.min(WIDEST_PROSE));
        match edge.checked_sub(used) {
            Some(spare) => {
                let _ = writeln!(
                    self.text,
                    "{lead}{BOLD}{title}{BOLD:#}  {:spare$}{DIM}{tag}{DIM:#}",
                    ""
                );
            }
            None => {
                self.hanging(lead, lead.len(), BOLD, &title);
                self.hanging("", LABEL_INDENT, DIM, tag);
            }
        }
    }

    /// Text beside a label in the margin. An empty label continues the one above.
    pub(super) fn field(&mut self, label: &str, text: &str) {
        self.hanging(&format!("{:LABEL_INDENT$}{label}", ""), TEXT_INDENT, PLAIN, text);
    }

    /// Never wrapped, so that it can be pasted.
    pub(super) fn command(&mut self, command: &str) {
        self.text.push_str(&" ".repeat(TEXT_INDENT - 2));
        self.bare_command(command);
    }

    /// A command outside a field.
    pub(super) fn bare_command(&mut self, command: &str) {
        let _ = writeln!(self.text, "  {COMMAND}{}{COMMAND:#}", printable(command));
    }

    /// Only column `wrapped` gives way on a narrow terminal, while it can.
    pub(super) fn table(&mut self, header: &[&str], rows: Vec<Vec<String>>, wrapped: usize) {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(header);
        table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        if let Some(width) = self.width {
            table.set_content_arrangement(ContentArrangement::Dynamic);
            table.set_width(u16::try_from(width + 2).unwrap_or(u16::MAX));
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_constraint(match index == wrapped {
                true => ColumnConstraint::LowerBoundary(Width::Fixed(16)),
                false => ColumnConstraint::ContentWidth,
            });
        }
        for (number, line) in table.lines().enumerate() {
            let style = if number == 0 { DIM } else { PLAIN };
            let _ = writeln!(self.text, "{style}{}{style:#}", line.trim_end());
        }
    }

    pub(super) fn width(&self) -> Option<usize> {
        self.width
    }
}
