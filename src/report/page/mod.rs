//! A page of text, to be shown on a terminal or as Markdown. Everything on it is escaped.

mod markdown;
mod terminal;

use anstyle::{AnsiColor, Style};

use crate::text::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBT: Style = AnsiColor::Yellow.on_default().bold();

pub struct Page {
    /// `None` in a pipe, where lines are left whole for grep.
    width: Option<usize>,
    blocks: Vec<Block>,
}

enum Block {
    Blank,
    Unwrapped(String),
    /// `lead` starts the first line, and the others are indented by `indent`.
    Text {
        lead: String,
        indent: usize,
        style: Style,
        text: String,
    },
    Heading {
        lead: String,
        title: String,
        tag: String,
    },
    Field {
        label: String,
        text: String,
    },
    Command {
        in_field: bool,
        command: String,
    },
    Table {
        header: Vec<String>,
        rows: Vec<Vec<String>>,
        wrapped: usize,
    },
}

impl Page {
    pub fn new(width: Option<usize>) -> Self {
        Self { width: width.map(|width| width.max(40)), blocks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Adds the other page below this one.
    pub fn append(&mut self, other: Self) {
        let blocks = other.blocks.into_iter().skip_while(|block| matches!(block, Block::Blank));
        let blocks = Vec::from_iter(blocks);
        if !blocks.is_empty() {
            self.blank();
        }
        self.blocks.extend(blocks);
    }

    pub fn finish(self) -> String {
        terminal::render(&self.blocks, self.width)
    }

    pub fn finish_as_markdown(self) -> String {
        markdown::render(&self.blocks)
    }

    pub(super) fn blank(&mut self) {
        if !matches!(self.blocks.last(), None | Some(Block::Blank)) {
            self.blocks.push(Block::Blank);
        }
    }

    pub fn line(&mut self, text: &str) {
        self.styled(PLAIN, text);
    }

    /// For a path, which must stay whole to be copied.
    pub fn unwrapped(&mut self, text: &str) {
        self.blocks.push(Block::Unwrapped(printable(text)));
    }

    pub(super) fn styled(&mut self, style: Style, text: &str) {
        self.hanging("", 0, style, text);
    }

    pub(super) fn item(&mut self, text: &str) {
        self.hanging("  - ", 4, PLAIN, text);
    }

    pub(super) fn hanging(&mut self, lead: &str, indent: usize, style: Style, text: &str) {
        self.blocks.push(Block::Text {
            lead: lead.to_owned(),
            indent,
            style,
            text: printable(text),
        });
    }

    pub(super) fn heading(&mut self, lead: &str, title: &str, tag: &str) {
        let [lead, title, tag] = [lead, title, tag].map(printable);
        self.blocks.push(Block::Heading { lead, title, tag });
    }

    /// Text beside a label in the margin. An empty label continues the one above.
    pub(super) fn field(&mut self, label: &str, text: &str) {
        self.blocks.push(Block::Field { label: label.to_owned(), text: printable(text) });
    }

    /// Only the first of these fields has the label.
    pub(super) fn fields(
        &mut self,
        mut label: &str,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        texts.into_iter().for_each(|text| self.field(std::mem::take(&mut label), text.as_ref()));
    }

    /// Never wrapped, so that it can be pasted.
    pub(super) fn command(&mut self, command: &str) {
        self.blocks.push(Block::Command { in_field: true, command: printable(command) });
    }

    /// A command outside a field.
    pub(super) fn bare_command(&mut self, command: &str) {
        self.blocks.push(Block::Command { in_field: false, command: printable(command) });
    }

    /// Only column `wrapped` gives way on a narrow terminal, while it can.
    pub(super) fn table(&mut self, header: &[&str], rows: Vec<Vec<String>>, wrapped: usize) {
        let header = header.iter().map(|title| printable(title)).collect();
        let rows =
            rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
        self.blocks.push(Block::Table { header, rows, wrapped });
    }
}
