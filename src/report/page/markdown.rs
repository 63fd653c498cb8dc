//! A page as Markdown, for a ticket. No text on it can become markup.

use super::{Block, PLAIN, terminal};

pub(super) fn render(blocks: &[Block]) -> String {
    let mut page = String::new();
    let mut was_item = false;
    for block in blocks {
        let (text, is_item) = match block {
            Block::Blank => continue,
            Block::Text { lead, text, .. } if lead.starts_with('[') => {
                (escape(&format!("{lead}{text}")), false)
            }
            Block::Text { indent: 1.., text, .. } => (format!("- {}", escape(text)), true),
            Block::Text { style: PLAIN, text, .. } | Block::Unwrapped(text) => {
                (escape(text), false)
            }
            Block::Text { text, .. } => (format!("**{}**", escape(text)), false),
            Block::Heading { lead, title, tag } => {
                (format!("### {} (`{tag}`)", escape(&format!("{lead}{title}"))), false)
            }
            Block::Field { label, text } if label.is_empty() => {
                (format!("- {}", escape(text)), true)
            }
            Block::Field { label, text } => {
                page += &format!("\n**{label}**\n");
                was_item = false;
                (format!("- {}", escape(text)), true)
            }
            Block::Command { command, .. } => (fenced("sh", command), false),
            Block::Table { header, rows, wrapped } => {
                (fenced("text", &terminal::table(header, rows, *wrapped, None).join("\n")), false)
            }
        };
        if !(page.is_empty() || was_item && is_item) {
            page.push('\n');
        }
        page += &(text + "\n");
        was_item = is_item;
    }
    page
}

fn escape(text: &str) -> String {
    let text = text.trim();
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let mut escaped = String::new();
    for (place, character) in text.char_indices() {
        let starts_a_list = place == digits && "-+=.)".contains(character);
        if starts_a_list || r"\`*_[]<>&|~#$@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// The fence is longer than any run of backticks inside it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
