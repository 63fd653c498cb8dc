//! Finds the YAML and JSON in what was copied from a terminal, a ticket or a chat.
//!
//! A paste is a text with a command or a code fence in it, or with prose above its data. Each of its lines is one of four things:
//!
//! - Data begins with the first line of a document, and goes on while its lines have the form of data.
//! - A command asks for YAML or JSON, or follows a prompt.
//! - Output is any other line after a command or inside a fence.
//! - Prose is any other line.
//!
//! A fence or a prompt may stand in the middle of a line. Each piece of such a line is read as a line.
//!
//! Only data is kept. Output may be a failure in words that nobody has listed, and prose may tell
//! of a deletion, so such lines are returned as doubts.

use std::collections::HashSet;

/// Markdown and Jira begin and end a block of code with these.
const FENCES: [&str; 4] = ["```", "~~~", "{code", "{noformat"];
/// Shells end their prompts with these.
const SIGILS: [char; 4] = ['$', '#', '%', '>'];
/// In prose, only these keys begin a document.
const FIRST_KEYS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];
/// Each cut searches the rest of its line, so a line is cut no more often than this.
const MAX_CUTS: usize = 16;

pub struct Paste {
    /// Every other line is blank in this, so line numbers still hold.
    pub data: String,
    pub doubts: Vec<Doubt>,
}

/// A line that was dropped, and may stand for objects that the data lacks.
#[derive(Debug, PartialEq)]
pub struct Doubt {
    pub line: usize,
    pub about: Dropped,
}

#[derive(Debug, PartialEq)]
pub enum Dropped {
    /// A command that was asked for YAML or JSON printed this in its place.
    Failure,
    /// A command that was asked for YAML or JSON printed nothing.
    Silence,
    Output,
    /// Prose speaks of a deletion.
    Mention,
    /// A row or a field shows that something is deleting. Its name may be among these words.
    Deletion(Vec<String>),
}

/// Returns `None` if the text is no paste.
pub fn read(text: &str) -> Option<Paste> {
    let is_a_fence = |line: &str| indent_of(line) < 4 && after_fence(line.trim_start()).is_some();
    let mut reader = Reader { has_fences: text.lines().any(is_a_fence), ..Reader::default() };
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        reader.read_line(line, lines.peek().copied().unwrap_or_default());
    }
    reader.end_request();
    let Reader { is_a_paste, data, output, last_format, doubts, .. } = reader;
    // Without any data, the output is what tells a table from a description, or holds a token.
    let data = if last_format.is_some() { data } else { output };
    (is_a_paste && !data.is_empty()).then_some(Paste { data, doubts })
}

/// A text is no paste if its first line and every line at its margin pass this test.
pub fn is_surely_data(line: &str) -> bool {
    has_the_form_of_data(line)
        && !(line.starts_with('#') && asks_for_data(line))
        && field(line).is_none_or(|(_, value)| past_fence(value).is_none())
        && start_of_prompt_after_json(line).is_none()
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Yaml,
    Json,
}

#[derive(Default)]
struct Reader<'t> {
    data: String,
    output: String,
    doubts: Vec<Doubt>,
    is_a_paste: bool,
    line_number: usize,
    /// Each cut adds a line, so this many blank ones are still to be left out of the data.
    cuts: usize,
    /// While data goes on, this is the indentation of its first line.
    margin: Option<usize>,
    last_format: Option<Format>,
    /// A text that has fences has its commands inside them.
    has_fences: bool,
    /// This is the kind of fence that is open.
    fence: Option<&'static str>,
    follows_a_command: bool,
    /// The command on this line asked for data, and has printed nothing yet.
    request: Option<usize>,
    /// These are the first words of commands. A prompt of any style is known again by them.
    prompts: HashSet<&'t str>,
    /// A prompt may have a line above its command, which at first looks like prose.
    last_prose: Option<&'t str>,
    prose_line: usize,
}

impl<'t> Reader<'t> {
    fn read_line(&mut self, mut line: &'t str, next: &str) {
        self.line_number += 1;
        for _ in 0..MAX_CUTS {
            let Some((piece, rest)) = self.cut(line) else { break };
            self.cuts += 1;
            self.read(piece, rest);
            line = rest;
        }
        self.read(line, next);
    }

    fn cut(&self, line: &'t str) -> Option<(&'t str, &'t str)> {
        let at_a_fence = match self.fence {
            Some(fence) => cut_at_closing(fence, line),
            None if self.margin.is_none() && !line.starts_with('#') => cut_at_opening(line),
            None => None,
        };
        let (piece, rest) = line.split_at(at_a_fence.or_else(|| start_of_prompt_after_json(line))?);
        (!piece.trim().is_empty() && !rest.trim().is_empty()).then_some((piece, rest))
    }

    fn read(&mut self, line: &'t str, next: &str) {
        if let Some(margin) = self.margin {
            let inside = &line[indent_of(line).min(margin)..];
            let is_outside = indent_of(line) < margin && !line.trim().is_empty();
            if !is_outside && !ends_data(inside, next.get(margin..).unwrap_or_default()) {
                return self.keep(inside);
            }
            self.margin = None;
        }
        let mut content = line.trim_start();
        if let Some((fence, rest)) = after_fence(content) {
            (self.is_a_paste, self.follows_a_command) = (true, false);
            self.fence = self.fence.xor(Some(fence));
            content = rest;
        }
        let is_a_caption = content.trim_end().ends_with(':') && past_fence(next).is_some();
        if !is_a_caption && let Some(format) = self.format_begun_by(content, indent_of(line)) {
            self.begin_data(format, indent_of(line));
            return self.keep(content);
        }
        match self.cuts {
            0 => self.data.push('\n'),
            _ => self.cuts -= 1,
        }
        match content.trim_end() {
            "" | "---" => {}
            stamp if !stamp.starts_with('#') && is_a_stamp(stamp) => self.drop_line(stamp),
            command if self.is_a_command(command, next) => self.begin_command(command),
            comment if comment.starts_with('#') => {}
            other => self.drop_line(other),
        }
    }

    fn expects_output(&self) -> bool {
        self.fence.is_some() || self.follows_a_command
    }

    fn keep(&mut self, line: &str) {
        self.data.extend([line.strip_suffix('\n').unwrap_or(line), "\n"]);
    }

    fn format_begun_by(&self, line: &str, indent: usize) -> Option<Format> {
        if let Some(rest) = line.strip_prefix(['{', '[']) {
            let rest = rest.trim();
            return (rest.is_empty() || rest.starts_with(['"', '{'])).then_some(Format::Json);
        }
        let (key, value) = field(line.trim_start_matches("- "))?;
        // An error such as `bash: kubectl: command not found` has more than one word after its colon.
        let is_plain =
            key.starts_with(|first: char| first.is_ascii_lowercase()) && !value.contains(' ');
        let is_expected = indent == 0 && (self.expects_output() || self.last_prose.is_none());
        (FIRST_KEYS.contains(&key) || is_plain && is_expected).then_some(Format::Yaml)
    }

    fn begin_data(&mut self, format: Format, margin: usize) {
        // Without a fence or a command, nothing tells a sentence above the data from a failure.
        if !self.is_a_paste && self.last_prose.is_some() {
            self.is_a_paste = true;
            self.doubts.push(Doubt { line: self.prose_line, about: Dropped::Output });
        }
        // JSON needs no marker between its documents, and is parsed much faster without one.
        if self.last_format.is_some_and(|last| last == Format::Yaml || format == Format::Yaml) {
            if self.data.ends_with("\n\n") {
                self.data.pop();
            }
            self.data += "---\n";
        }
        (self.margin, self.last_format, self.request) = (Some(margin), Some(format), None);
        // A command printed this, even if the paste does not show that command.
        self.follows_a_command = true;
    }

    fn is_a_command(&self, line: &str, next: &str) -> bool {
        let is_one = |line: &str| {
            asks_for_data(line) || follows_a_prompt(line) || self.prompts.contains(first_word(line))
        };
        let is_above_one =
            self.last_prose.map(first_word) == Some(first_word(line)) && is_one(next);
        match line.starts_with('#') && line != "#" {
            _ if self.has_fences && self.fence.is_none() => false,
            true => is_roots_command(line, next),
            false => is_one(line) || is_above_one,
        }
    }

    fn begin_command(&mut self, command: &'t str) {
        (self.is_a_paste, self.follows_a_command) = (true, true);
        if asks_for_data(command) {
            self.end_request();
            self.prompts.insert(first_word(command));
            self.request = (!writes_to_a_file(command)).then_some(self.line_number);
        }
    }

    fn end_request(&mut self) {
        let unanswered = self.request.take();
        self.doubts.extend(unanswered.map(|line| Doubt { line, about: Dropped::Silence }));
    }

    fn drop_line(&mut self, line: &'t str) {
        let is_output = self.expects_output();
        let words = || line.split([' ', '\t', '/']).filter(|word| !word.is_empty());
        let about = if is_a_stamp(line) || is_output && words().any(|word| word == "Terminating") {
            Some(Dropped::Deletion(words().map(str::to_owned).collect()))
        } else if is_output {
            Some(self.request.take().map_or(Dropped::Output, |_| Dropped::Failure))
        } else {
            let line = line.to_lowercase();
            let is_telling = line.contains("terminating") || line.contains("deletiontimestamp");
            is_telling.then_some(Dropped::Mention)
        };
        match is_output {
            true => self.output.extend([line, "\n"]),
            false => (self.last_prose, self.prose_line) = (Some(line), self.line_number),
        }
        // One doubt stands for a run of lines of the same sort.
        let is_new = |about: &Dropped| self.doubts.last().is_none_or(|last| last.about != *about);
        let doubt = about.filter(is_new).map(|about| Doubt { line: self.line_number, about });
        self.doubts.extend(doubt);
    }
}

/// The line is an object's field `deletionTimestamp`, whatever marks stand before it and around its value.
fn is_a_stamp(line: &str) -> bool {
    line.split_once("deletionTimestamp").is_some_and(|(before, after)| {
        before.trim_start_matches('"').is_empty()
            || after.split_whitespace().count() == 2 && after.contains(": ") && after.contains('Z')
    })
}

fn indent_of(line: &str) -> usize {
    line.bytes().take_while(|byte| *byte == b' ').count()
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

/// Returns the key and the value of a line such as `kind: Pod`.
fn field(line: &str) -> Option<(&str, &str)> {
    let is_in_a_key = |byte: &u8| byte.is_ascii_alphanumeric() || b"-./_".contains(byte);
    let (key, rest) = line.split_at(line.bytes().take_while(is_in_a_key).count());
    let value = rest.strip_prefix(':').filter(|_| !key.is_empty())?;
    value.bytes().next().is_none_or(|it| it.is_ascii_whitespace()).then(|| (key, value.trim()))
}

fn has_the_form_of_data(line: &str) -> bool {
    match line.as_bytes() {
        [] | [b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'\'' | b'#' | b'}' | b']', ..] => true,
        [b'-'] | [b'-', b' ' | b'-' | b'\r' | b'\n', ..] | [b'.', b'.', b'.', ..] => true,
        [b'{' | b'[', rest @ ..] => rest.first().is_none_or(|it| b" \r\n\"{}]".contains(it)),
        _ => field(line).is_some(),
    }
}

fn ends_data(line: &str, next: &str) -> bool {
    if line.starts_with('#') {
        return line.trim_end() == "#" && next.is_empty() || is_roots_command(line, next);
    }
    // A line that was wrapped in the middle of an object stays there, so that the parser names it.
    let is_inside = next.starts_with(' ') && !next.trim().is_empty() || closes_a_quote(line);
    !has_the_form_of_data(line)
        && (!is_inside || after_fence(line).is_some() || asks_for_data(line))
}

/// A quoted value of YAML may go on at the margin, and its last line must not be taken away.
pub fn closes_a_quote(line: &str) -> bool {
    let line = line.trim_end().replace("\\\\", "").replace("\\\"", "");
    ['"', '\''].iter().any(|quote| line.ends_with(*quote) && line.matches(*quote).count() % 2 == 1)
}

/// If the text begins with a fence, returns its kind and what follows it.
fn past_fence(text: &str) -> Option<(&'static str, &str)> {
    let fence = FENCES.into_iter().find(|fence| text.starts_with(fence))?;
    match fence.starts_with('{') {
        true => Some((fence, text.split_once('}')?.1)),
        false => Some((fence, text.trim_start_matches(['`', '~']))),
    }
}

/// If the line is a fence, returns its kind and the code that a chat puts on the same line.
fn after_fence(line: &str) -> Option<(&'static str, &str)> {
    let (fence, rest) = past_fence(line)?;
    // Code that also ends on this line is a part of a sentence.
    let is_a_language =
        rest.trim().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    (!rest.contains(fence)).then_some((fence, if is_a_language { "" } else { rest }))
}

/// Parts a sentence from a fence that opens in it, and a fence from JSON that may end on its line.
fn cut_at_opening(line: &str) -> Option<usize> {
    // Every second fence ends a piece of code that is a part of the sentence.
    let mut starts = FENCES.iter().flat_map(|it| line.match_indices(it).step_by(2).take(MAX_CUTS));
    starts.find_map(|(start, _)| {
        let (_, code) = past_fence(&line[start..])?;
        match code.starts_with("{\"") {
            true if start == indent_of(line) => Some(line.len() - code.len()),
            is_json => (is_json || after_fence(&line[start..]).is_some()).then_some(start),
        }
    })
}

/// Parts a closing fence from the last line of code, and from a sentence that goes on after it.
fn cut_at_closing(fence: &str, line: &str) -> Option<usize> {
    let after = |start: usize| Some(past_fence(&line[start..])?.1);
    let first = line.find(fence)?;
    let goes_on = after(first)?.starts_with([' ', ',', '.']);
    match first {
        0 => goes_on.then_some(line.len() - after(0)?.len()),
        // An object's own text may hold fences. Those stand alone, after a space, or in pairs.
        _ if first == indent_of(line) => None,
        _ if goes_on && !line[..first].ends_with(' ') => Some(first),
        _ => {
            let (others, (last, _)) = line.match_indices(fence).enumerate().last()?;
            (others % 2 == 0 && after(last)?.trim().is_empty()).then_some(last)
        }
    }
}

/// The API server ends its JSON without a line break, so the next prompt follows at once.
fn start_of_prompt_after_json(line: &str) -> Option<usize> {
    if !line.starts_with(['{', '[', '}']) {
        return None;
    }
    let rest = line[memchr::memrchr(b'}', line.as_bytes())? + 1..].trim_start_matches(']');
    let is_a_prompt = !rest.trim_start().starts_with([',', '"'])
        && (follows_a_prompt(rest.trim_end()) || asks_for_data(rest));
    is_a_prompt.then_some(line.len() - rest.len())
}

/// The line has `-o yaml` or `-o json`, in any of the spellings that kubectl takes.
fn asks_for_data(line: &str) -> bool {
    line.split(" -").skip(1).any(|flag| {
        let value = flag.strip_prefix("-output").or_else(|| flag.strip_prefix('o'));
        let value = value.unwrap_or_default().trim_start_matches([' ', '=', '"', '\'']);
        let format = value.split(|it: char| !it.is_ascii_alphabetic()).next();
        matches!(format, Some("yaml" | "json"))
    })
}

fn writes_to_a_file(command: &str) -> bool {
    command.split_once(" -").is_some_and(|(_, flags)| flags.contains(" >"))
}

/// The prompt of root is a comment to YAML, so it counts only if no other comment or field follows it.
fn is_roots_command(line: &str, next: &str) -> bool {
    let is_answered = next.starts_with("apiVersion:") || next.starts_with('{');
    let is_a_failure = field(next).is_none_or(|(_, value)| value.contains(": "));
    asks_for_data(line) && (is_answered || is_a_failure && !next.starts_with([' ', '#', '-']))
}

/// A prompt ends within a few words. It stands alone, or before a space and the name of a program.
fn follows_a_prompt(line: &str) -> bool {
    let Some((prompt, command)) = line.split_once(SIGILS) else { return false };
    let is_in_a_sentence = match line.as_bytes()[prompt.len()] {
        b'%' => prompt.ends_with(|last: char| last.is_ascii_digit()),
        b'>' => prompt.contains('<') || prompt.ends_with([' ', '-', '=']),
        _ => false,
    };
    // The prompt of cmd.exe has no space after it.
    let is_apart = command.starts_with(' ') || prompt.contains(":\\");
    let is_a_program = |first: char| first.is_ascii_lowercase() || first == '.' || first == '/';
    prompt.split_whitespace().count() <= 4
        && !is_in_a_sentence
        && command.trim_start().chars().next().is_none_or(|first| is_apart && is_a_program(first))
}
