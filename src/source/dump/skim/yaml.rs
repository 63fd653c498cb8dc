//! The parts of a YAML file, by indentation alone. Any value, even a quoted one, is indented more than its key.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::{Definition, Outline, Part, Place, Type};

/// Of the keys of an item's metadata, in a list that is itself indented.
const MAX_INDENT: usize = 6;

/// One with content, and shallow enough to matter.
#[derive(Clone, Copy)]
struct Line {
    start: usize,
    indent: usize,
}

/// Whole lines, up to `end`.
#[derive(Clone, Copy)]
struct Block<'t, 'l> {
    text: &'t str,
    lines: &'l [Line],
    end: usize,
}

struct Field<'t, 'l> {
    key: &'t str,
    /// The rest of the key's line.
    value: &'t str,
    below: Block<'t, 'l>,
}

pub fn parts<'a>(text: &'a str, implied: Option<Type<'a>>) -> Option<Vec<Part<'a>>> {
    // A file that stops in the middle of a line may be cut short.
    if !text.ends_with('\n') || has_alias(text) {
        return None;
    }
    let lines = shallow_lines(text);
    let file = Block { text, lines: &lines, end: text.len() };
    let is_marker = |line: &Line| text[line.start..].starts_with("---");
    let mut parts = Vec::new();
    for mut document in file.split(is_marker) {
        if let [first, rest @ ..] = document.lines
            && is_marker(first)
        {
            (file.content(first) == "---").then_some(())?;
            document.lines = rest;
        }
        if document.lines.is_empty() {
            continue;
        }
        let fields = document.fields(0)?;
        let list = outline(&fields).and_then(|it| it.as_list());
        match list.zip(find(&fields, "items").and_then(Field::items)) {
            Some((place @ Place::Item(inherited), items)) => {
                parts.extend(items.iter().map(|item| {
                    let head = item.fields(2).and_then(|fields| head(&fields, inherited));
                    Part { range: item.range(), place, head }
                }))
            }
            _ => parts.push(Part {
                range: document.range(),
                place: Place::Document,
                head: head(&fields, implied),
            }),
        }
    }
    // What starts deeper than this looks belongs to no part.
    (!parts.is_empty()).then_some(parts)
}

/// It would tie one part to another. kubectl prints none.
fn has_alias(text: &str) -> bool {
    memchr_iter(b'*', text.as_bytes()).any(|at| {
        let name =
            text[at + 1..].split(|it: char| it.is_whitespace() || ",]}*".contains(it)).next();
        let is_defined =
            |name: &str| memmem::find(&text.as_bytes()[..at], format!(" &{name}").as_bytes());
        [": ", "- ", ", ", "[", "[ ", ","].iter().any(|it| text[..at].ends_with(it))
            && name
                .is_some_and(|it| it.starts_with(char::is_alphanumeric) && is_defined(it).is_some())
    })
}

fn shallow_lines(text: &str) -> Vec<Line> {
    let bytes = text.as_bytes();
    let starts = [0].into_iter().chain(memchr_iter(b'\n', bytes).map(|end| end + 1));
    let line = |start: usize| {
        let indent = bytes[start..].iter().take(MAX_INDENT + 1).position(|byte| *byte != b' ')?;
        (!matches!(bytes[start + indent], b'#' | b'\n' | b'\r')).then_some(Line { start, indent })
    };
    starts.filter_map(line).collect()
}

impl<'t, 'l> Block<'t, 'l> {
    fn range(&self) -> Range<usize> {
        self.lines.first().map_or(self.end, |line| line.start)..self.end
    }

    fn content(&self, line: &Line) -> &'t str {
        self.text[line.start + line.indent..].lines().next().unwrap_or_default().trim_end()
    }

    /// A new block starts at each line that `opens` one.
    fn split(self, opens: impl Fn(&Line) -> bool) -> Vec<Self> {
        let groups = self.lines.chunk_by(|_, next| !opens(next));
        let mut blocks: Vec<_> = groups.map(|lines| Self { lines, ..self }).collect();
        for index in 1..blocks.len() {
            blocks[index - 1].end = blocks[index].lines[0].start;
        }
        blocks
    }

    fn has_dash(&self, line: &Line) -> bool {
        self.text[line.start + line.indent..].starts_with("- ")
    }

    /// The keys of a map. The first stands `shift` further right than its line starts, after a dash.
    fn fields(self, shift: usize) -> Option<Vec<Field<'t, 'l>>> {
        let indent = self.lines.first()?.indent + shift;
        if self.lines[1..].iter().any(|line| line.indent < indent) {
            return None;
        }
        let mut fields: Vec<Field> = Vec::new();
        for block in self.split(|line| line.indent == indent && !self.has_dash(line)) {
            let line = self.content(&block.lines[0]);
            let (key, value) =
                line.get(if fields.is_empty() { shift } else { 0 }..)?.split_once(':')?;
            let is_plain = !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric());
            if !is_plain
                || !(value.is_empty() || value.starts_with(' '))
                || find(&fields, key).is_some()
            {
                return None;
            }
            let below = Self { lines: &block.lines[1..], ..block };
            fields.push(Field { key, value: value.trim_start(), below });
        }
        Some(fields)
    }
}

impl<'t, 'l> Field<'t, 'l> {
    fn fields(&self) -> Option<Vec<Self>> {
        match self.value {
            "" => self.below.fields(0),
            "{}" => Some(Vec::new()),
            _ => None,
        }
    }

    fn items(&self) -> Option<Vec<Block<'t, 'l>>> {
        if self.value == "[]" && self.below.lines.is_empty() {
            return Some(Vec::new());
        }
        let indent = self.below.lines.first().filter(|_| self.value.is_empty())?.indent;
        let items = self.below.split(|line| line.indent <= indent);
        let is_item = |it: &Block| it.lines[0].indent == indent && it.has_dash(&it.lines[0]);
        items.iter().all(is_item).then_some(items)
    }

    /// Its value, if that is one word and surely text.
    fn word(&self) -> Option<&'t str> {
        let quoted =
            ['"', '\''].iter().find_map(|it| self.value.strip_prefix(*it)?.strip_suffix(*it));
        let word = quoted.unwrap_or(self.value);
        let is_text = quoted.is_some()
            || word.starts_with(|it: char| it.is_ascii_alphanumeric())
                && word.parse::<f64>().is_err()
                && !["true", "false", "null"].iter().any(|it| word.eq_ignore_ascii_case(it));
        let is_word = word.bytes().all(|it| it.is_ascii_alphanumeric() || b"-./:_".contains(&it));
        (is_text && is_word && self.below.lines.is_empty()).then_some(word)
    }
}

fn find<'f, 't, 'l>(fields: &'f [Field<'t, 'l>], key: &str) -> Option<&'f Field<'t, 'l>> {
    fields.iter().find(|field| field.key == key)
}

/// `None` if any of it is there and is more than a word.
fn outline<'t>(fields: &[Field<'t, '_>]) -> Option<Outline<'t>> {
    let word = |fields: &[Field<'t, '_>], key| {
        find(fields, key).map_or(Some(None), |it| it.word().map(Some))
    };
    let metadata = find(fields, "metadata").map_or(Some(Vec::new()), Field::fields)?;
    Some(Outline {
        api_version: word(fields, "apiVersion")?,
        kind: word(fields, "kind")?,
        name: word(&metadata, "name")?,
        namespace: word(&metadata, "namespace")?,
    })
}

fn head(fields: &[Field], inherited: Option<Type>) -> Option<super::Head> {
    outline(fields)?.head(inherited, || {
        let spec = find(fields, "spec")?.fields()?;
        let names = find(&spec, "names")?.below;
        Some(Definition {
            group: find(&spec, "group")?.word()?.to_owned(),
            scope: find(&spec, "scope")?.word()?.to_owned(),
            names: serde_saphyr::from_str(&names.text[names.range()]).ok()?,
        })
    })
}
