//! Recognises the block style of YAML that kubectl prints, without building any value.
//!
//! Every line must fit a form that is listed here. Text that passes is valid YAML, and it ends
//! outside any quotes or brackets. All other text, valid or not, is left to the parser.
//!
//! This runs once for each line of a dump. It matches bytes with patterns, because the compiler
//! leaves many a `starts_with` or `contains` as a call.

/// The parser has a higher limit, and it words the refusal.
const MAX_DEPTH: usize = 100;
/// YAML limits the length of a key, and kubectl writes a long one in another form.
const MAX_KEY_BYTES: usize = 512;
/// The search for a repeated key is quadratic in a map that is not sorted.
const MAX_UNSORTED_KEYS: usize = 1000;

/// A key of the outermost map, or of a map directly inside it.
pub struct Field<'t> {
    /// This is `None` for a key of the outermost map.
    pub parent: Option<&'t str>,
    pub key: &'t str,
    /// This is the rest of the key's line, or `None` if a scalar goes on below that line.
    pub value: Option<&'t str>,
    /// This is the whole line, as a slice of the text.
    pub line: &'t str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    /// The text is a map at the margin.
    Map,
    /// The text is one item of a sequence, and that item is a map.
    Item,
}

/// Returns the outer fields of `text`, if all of it is understood.
pub fn fields(text: &str, root: Root) -> Option<Vec<Field<'_>>> {
    if !is_printable(text) {
        return None;
    }
    let mut walk = Walk {
        lines: Lines::new(text),
        outermost_map: usize::from(root == Root::Item),
        open: Vec::with_capacity(16),
        keys: Vec::with_capacity(64),
        awaits_value: true,
        fields: Vec::with_capacity(16),
    };
    while let Some(line) = walk.lines.next_if(|_| true) {
        if !matches!(line.content.as_bytes(), [] | [b'#', ..]) {
            walk.read(line)?;
        }
    }
    Some(walk.fields)
}

#[derive(Clone, Copy)]
struct Line<'t> {
    whole: &'t str,
    indent: usize,
    content: &'t str,
}

struct Lines<'t> {
    next: Option<Line<'t>>,
    after_next: &'t str,
}

impl<'t> Lines<'t> {
    fn new(text: &'t str) -> Self {
        let mut lines = Self { next: None, after_next: text };
        lines.advance();
        lines
    }

    fn next_if(&mut self, is_wanted: impl FnOnce(&Line) -> bool) -> Option<Line<'t>> {
        let line = self.next.filter(is_wanted)?;
        self.advance();
        Some(line)
    }

    fn advance(&mut self) {
        let (text, bytes) = (self.after_next, self.after_next.as_bytes());
        self.next = memchr::memchr(b'\n', bytes).map(|end| {
            self.after_next = &text[end + 1..];
            let whole = &text[..end - usize::from(matches!(bytes[..end], [.., b'\r']))];
            let indent = indent_of(whole.as_bytes());
            Line { whole, indent, content: &whole[indent..] }
        });
    }
}

/// The schema of a CRD is indented deeply, so this takes eight spaces at a time.
fn indent_of(line: &[u8]) -> usize {
    let mut rest = line;
    while let Some((word, after)) = rest.split_first_chunk() {
        match u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]) {
            0 => rest = after,
            others => return line.len() - rest.len() + others.trailing_zeros() as usize / 8,
        }
    }
    line.len() - rest.len() + rest.iter().take_while(|byte| **byte == b' ').count()
}

/// A map or a sequence that has begun and has not ended.
struct Collection {
    indent: usize,
    is_sequence: bool,
    /// This is where its keys begin in `Walk::keys`.
    first_key: usize,
    is_sorted: bool,
}

struct Walk<'t> {
    lines: Lines<'t>,
    /// This is the place of that map in `open`.
    outermost_map: usize,
    open: Vec<Collection>,
    /// These are the keys of every open map, so far.
    keys: Vec<&'t str>,
    /// The last key or dash has no value yet, so a collection may begin.
    awaits_value: bool,
    fields: Vec<Field<'t>>,
}

impl<'t> Walk<'t> {
    fn read(&mut self, line: Line<'t>) -> Option<()> {
        let Line { mut indent, mut content, whole } = line;
        while let [b'-', b' ', ..] = content.as_bytes() {
            self.enter(indent, true)?;
            self.awaits_value = true;
            (indent, content) = (indent + 2, &content[2..]);
        }
        let Some((key, value)) = split_key(content) else {
            let is_an_item = indent > line.indent && self.open.len() > self.outermost_map;
            return is_an_item.then(|| self.scalar(content, indent - 2))?.map(drop);
        };
        self.enter(indent, false)?;
        self.add_key(key)?;
        self.awaits_value = value.is_empty();
        let is_one_line = value.is_empty() || self.scalar(value, indent)?;
        let parent = match &self.open[self.outermost_map..] {
            [_] => None,
            [_, inner] => Some(self.keys[inner.first_key - 1]),
            _ => return Some(()),
        };
        self.fields.push(Field { parent, key, value: is_one_line.then_some(value), line: whole });
        Some(())
    }

    /// Finds or begins the collection that an entry at this indentation belongs to.
    fn enter(&mut self, indent: usize, is_sequence: bool) -> Option<()> {
        let depth = self.open.len();
        let is_inside = self.open.last().is_none_or(|outer| {
            // A sequence may stand at the indentation of its key.
            indent > outer.indent || indent == outer.indent && is_sequence && !outer.is_sequence
        });
        if self.awaits_value && is_inside {
            let fits_the_root = match depth.cmp(&self.outermost_map) {
                std::cmp::Ordering::Less => is_sequence,
                std::cmp::Ordering::Equal => !is_sequence && (depth > 0 || indent == 0),
                std::cmp::Ordering::Greater => depth < MAX_DEPTH,
            };
            let first_key = self.keys.len();
            self.open.push(Collection { indent, is_sequence, first_key, is_sorted: true });
            return fits_the_root.then_some(());
        }
        while let Some(ended) = self.open.pop_if(|inner| {
            inner.indent > indent || inner.indent == indent && inner.is_sequence && !is_sequence
        }) {
            self.keys.truncate(ended.first_key);
        }
        let current = self.open.get(self.outermost_map..)?.last()?;
        (current.indent == indent && current.is_sequence == is_sequence).then_some(())
    }

    fn add_key(&mut self, key: &'t str) -> Option<()> {
        let map = self.open.last_mut()?;
        let earlier = &self.keys[map.first_key..];
        map.is_sorted &= earlier.last().is_none_or(|last| *last < key);
        let is_new = map.is_sorted || earlier.len() < MAX_UNSORTED_KEYS && !earlier.contains(&key);
        is_new.then(|| self.keys.push(key))
    }

    /// Reads a scalar whose key or dash stands at `indent`. Returns whether it has just one line.
    fn scalar(&mut self, first: &str, indent: usize) -> Option<bool> {
        self.awaits_value = false;
        match first.as_bytes() {
            b"{}" | b"[]" => Some(true),
            // Brackets in the outermost map could hide a field that the caller looks for.
            [b'{' | b'[', ..] if self.open.len() > self.outermost_map + 1 => {
                is_words_in_brackets(first).then_some(true)
            }
            [b'|' | b'>'] | [b'|' | b'>', b'-' | b'+'] => self.block_scalar(indent),
            [quote @ (b'"' | b'\''), rest @ ..] => self.quoted_scalar(*quote, rest, indent),
            [b'-', b' ', ..] | [b'-'] | [] => None,
            [b' ' | b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#', ..] => None,
            [b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`', ..] => None,
            _ => self.plain_scalar(first, indent),
        }
    }

    /// Returns the next line with content, if it is indented further than `indent`.
    fn continuation(&mut self, indent: usize) -> Option<Line<'t>> {
        while self.lines.next_if(|line| line.whole.is_empty()).is_some() {}
        self.lines.next_if(|line| line.indent > indent)
    }

    fn block_scalar(&mut self, indent: usize) -> Option<bool> {
        let first = self.continuation(indent).filter(|line| !line.content.is_empty())?;
        let is_inside = |line: &Line| line.indent >= first.indent || line.content.is_empty();
        while self.lines.next_if(is_inside).is_some() {}
        Some(false)
    }

    fn quoted_scalar(&mut self, quote: u8, first: &[u8], indent: usize) -> Option<bool> {
        let is_one_line = ends_quoted(quote, first)?;
        let mut has_ended = is_one_line;
        while !has_ended {
            has_ended = ends_quoted(quote, self.continuation(indent)?.content.as_bytes())?;
        }
        Some(is_one_line)
    }

    fn plain_scalar(&mut self, first: &str, indent: usize) -> Option<bool> {
        let is_plain = |text: &str| !text.is_empty() && end_of_plain(text.as_bytes()).is_none();
        let mut is_one_line = is_plain(first).then_some(true)?;
        while let Some(line) = self.continuation(indent) {
            is_one_line = is_plain(line.content).then_some(false)?;
        }
        Some(is_one_line)
    }
}

/// The text has whole lines, and no tab or other character that YAML treats in a special way.
fn is_printable(text: &str) -> bool {
    let is_usual = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n') | (byte == b'\r');
    let is_special = |character: char| {
        character.is_control() && !matches!(character, '\n' | '\r')
            || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    // The compiler vectorises a fold, which it cannot do for a search that stops early.
    let is_ascii = text.bytes().fold(true, |so_far, byte| so_far & is_usual(byte));
    text.ends_with('\n') && (is_ascii || !text.contains(is_special))
}

/// The text is a sequence such as `[a, b]`, or a map such as `{a: b, c: d}` with its keys in order.
fn is_words_in_brackets(text: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.len() <= MAX_KEY_BYTES
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-./_".contains(&byte))
            && !is_keyword(word)
    };
    let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    if let Some(items) = inside('[', ']') {
        return items.split(", ").all(is_word);
    }
    let after = |last_key, entry| {
        let (key, value) = str::split_once(entry, ": ")?;
        (last_key < key && is_word(key) && is_word(value)).then_some(key)
    };
    inside('{', '}').and_then(|entries| entries.split(", ").try_fold("", after)).is_some()
}

/// Returns the place of the first colon that ends a key, or of the first sign of a comment.
fn end_of_plain(text: &[u8]) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + memchr::memchr2(b':', b'#', &text[from..])?;
        let neighbour = if text[at] == b':' { text.get(at + 1) } else { text[..at].last() };
        if neighbour.is_none_or(|byte| *byte == b' ') {
            return Some(at);
        }
        from = at + 1;
    }
}

/// Splits a line into a key that is surely text, without its quotes, and what follows the colon.
fn split_key(content: &str) -> Option<(&str, &str)> {
    let (key, rest) = match *content.as_bytes().first()? {
        quote @ (b'"' | b'\'') => {
            let end = 1 + memchr::memchr2(quote, b'\\', &content.as_bytes()[1..])?;
            (&content[1..end], content[end..].strip_prefix(char::from(quote))?)
        }
        b'a'..=b'z' | b'A'..=b'Z' | b'.' | b'_' | b'/' | b'$' => {
            let (key, rest) = content.split_at(end_of_plain(content.as_bytes())?);
            let is_text =
                !matches!(key.as_bytes(), [.., b' '] | [b'.', b'.', b'.', ..]) && !is_keyword(key);
            is_text.then_some((key, rest))?
        }
        _ => return None,
    };
    let value = match rest.as_bytes() {
        b":" => "",
        [b':', b' ', ..] => &rest[2..],
        _ => return None,
    };
    (key.len() <= MAX_KEY_BYTES && !matches!(key.as_bytes(), b"<<")).then_some((key, value))
}

/// YAML reads these words as something other than text.
pub fn is_keyword(word: &str) -> bool {
    matches!(word.len(), 4 | 5)
        && ["true", "false", "null", ".inf", ".nan"]
            .iter()
            .any(|keyword| word.eq_ignore_ascii_case(keyword))
}

/// Returns whether a quoted scalar ends with this line. It must not end anywhere else in the line.
fn ends_quoted(quote: u8, mut line: &[u8]) -> Option<bool> {
    let escape = if quote == b'"' { b'\\' } else { quote };
    while let Some(at) = memchr::memchr2(quote, escape, line) {
        line = match &line[at..] {
            [last] => return Some(*last == quote),
            [b'\'', b'\'', rest @ ..] => rest,
            [b'\\', b'x', rest @ ..] => after_code_point(rest, 2)?,
            [b'\\', b'u', rest @ ..] => after_code_point(rest, 4)?,
            [b'\\', b'U', rest @ ..] => after_code_point(rest, 8)?,
            [b'\\', letter, rest @ ..] if b"\\\"/ 0abtnvfreN_LP".contains(letter) => rest,
            _ => return None,
        };
    }
    Some(false)
}

fn after_code_point(text: &[u8], length: usize) -> Option<&[u8]> {
    let (digits, rest) = text.split_at_checked(length)?;
    let add = |code: u32, digit: &u8| Some(code << 4 | char::from(*digit).to_digit(16)?);
    char::from_u32(digits.iter().try_fold(0, add)?).map(|_| rest)
}
