//! Text that is safe and pleasant to show.

pub mod duration;
mod file;
pub mod log_line;
mod marks;
pub mod paste;
mod redact;

use std::fmt::Write;

pub use file::{data_in, decode, errors_in, into_text, is_yaml_or_json, klog_level, read, saved};
pub use redact::{redact, redact_field, redact_identifier};

/// Control characters, and those that reorder the text around them.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes whatever a terminal would act on instead of showing.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            let _ = write!(shown, "{}", character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Text from the cluster as one bounded line, without secrets.
pub fn excerpt(text: &str) -> String {
    const MAX_LENGTH: usize = 1200;
    let redacted = redact(text);
    let is_rule = |word: &&str| word.len() > 8 && word.bytes().all(|byte| byte == b'-');
    let words: Vec<_> = redacted.split_whitespace().filter(|word| !is_rule(word)).collect();
    abridge(&printable(&words.join(" ")), MAX_LENGTH)
}

/// Leaves out whole words from the middle, since an error ends in its cause.
pub fn abridge(text: &str, characters: usize) -> String {
    if text.chars().count() <= characters {
        return text.to_owned();
    }
    // Of a long path, such as a cloud's resource ID, the last two parts tell the most.
    let compact = |word: &str| match word.rmatch_indices('/').nth(1) {
        Some((slash, _)) if word.len() > 60 && slash > 20 => format!("…{}", &word[slash..]),
        _ => word.to_owned(),
    };
    let text = &text.split(' ').map(compact).collect::<Vec<_>>().join(" ");
    let length = text.chars().count();
    if length <= characters {
        return text.to_owned();
    }
    let offset = |place| text.char_indices().nth(place).map_or(text.len(), |(offset, _)| offset);
    let (head, tail) =
        (&text[..offset(characters / 3)], &text[offset(length - characters * 2 / 3)..]);
    let head = head.rsplit_once(' ').map_or(head, |(whole, _)| whole);
    let tail = tail.split_once(' ').map_or(tail, |(_, whole)| whole);
    format!("{head} … {tail}")
}

/// Every run of characters that could be an object's whole name.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '-' | '.'));
    runs.map(|run| run.trim_matches('.')).filter(|run| !run.is_empty())
}

/// A domain has no hyphens between its words, so `imageregistry` is in `image-registry-operator`.
pub fn has_word(name: &str, word: &str) -> bool {
    let parts: Vec<_> = name.split(SEPARATORS).collect();
    format!("-{}-", parts.join("-")).contains(&format!("-{word}-"))
        || (2..=3).flat_map(|size| parts.windows(size)).any(|joined| joined.concat() == word)
}

const SEPARATORS: [char; 4] = ['-', '.', '/', ':'];

/// Returns every word for which `has_word` is true of this name.
pub fn words_in_name(name: &str) -> Vec<String> {
    let parts: Vec<_> = name.split(SEPARATORS).collect();
    let runs = (1..=parts.len()).flat_map(|size| parts.windows(size)).map(|run| run.join("-"));
    runs.chain((2..=3).flat_map(|size| parts.windows(size)).map(<[_]>::concat)).collect()
}

/// With a capital, unless it starts with a program's own name.
pub fn as_subject(name: &str) -> String {
    let mut subject = name.to_owned();
    if name.starts_with("the ") || name.starts_with("its ") {
        subject[..1].make_ascii_uppercase();
    }
    subject
}

/// With a capital at its start.
pub fn as_sentence(text: &str) -> String {
    let mut sentence = text.to_owned();
    sentence.get_mut(..1).map(str::make_ascii_uppercase);
    sentence
}

/// Without the capital that only began the sentence. One that starts with a kind or a name keeps that.
pub fn as_clause(sentence: &str) -> String {
    let mut clause = sentence.to_owned();
    if ["It ", "Its ", "The ", "By ", "No ", "A "].iter().any(|word| sentence.starts_with(word)) {
        clause[..1].make_ascii_lowercase();
    }
    clause
}

/// "a", "a and b", "a, b and c".
pub fn in_words<S: AsRef<str>>(items: &[S], conjunction: &str) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} {conjunction} {}", some_of(rest, usize::MAX), last.as_ref())
        }
        _ => some_of(items, 1),
    }
}

/// Words as a command line that bash, zsh and PowerShell read back as the same words.
pub fn command_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: S| {
        let word = printable(word.as_ref());
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c);
        // At the start of a word, zsh expands `=` and PowerShell expands `@`.
        if !word.is_empty() && word.chars().all(plain) && !word.starts_with(['=', '@']) {
            word
        } else if word.contains('\'') {
            // PowerShell joins quoted pieces only in a word that starts without a quote.
            let (start, rest) =
                word.split_at(usize::from(word.starts_with(|c: char| c.is_ascii_alphanumeric())));
            let pieces = rest
                .split('\'')
                .map(|it| if it.is_empty() { String::new() } else { format!("'{it}'") });
            format!("{start}{}", Vec::from_iter(pieces).join("\"'\""))
        } else {
            format!("'{word}'")
        }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

pub fn plural(noun: &str) -> String {
    let stem = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match stem {
        Some(stem) => format!("{stem}ies"),
        None if noun.ends_with("ndpoints") => noun.to_owned(),
        None if ["s", "x", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        None => format!("{noun}s"),
    }
}

/// "1 Machine", "12 Machines".
pub fn count(number: usize, noun: &str) -> String {
    if number == 1 { format!("1 {noun}") } else { format!("{number} {}", plural(noun)) }
}

/// The first few items, and how many more there are.
pub fn some_of<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let named: Vec<_> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Whether `text` fits a pattern in which `*` stands for any text.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some(wildcard) = memchr::memchr2(b'*', b'?', pattern.as_bytes()) else {
        return pattern == text;
    };
    // Compiling a pattern is slow, and most texts differ from it before its first wildcard.
    text.starts_with(&pattern[..wildcard]) && wildmatch::WildMatch::new(pattern).matches(text)
}

/// As `strconv.ParseBool` has it.
pub fn is_true_in_go(value: &str) -> bool {
    matches!(value, "1" | "t" | "T" | "true" | "True" | "TRUE")
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (typed.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(typed, candidate), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_become_text() {
        assert_eq!(printable("a\x1b[2Jb\u{9b}\u{202e}é"), r"a\u{1b}[2Jb\u{9b}\u{202e}é");
    }

    #[test]
    fn shell_words_are_quoted_only_where_needed() {
        let line = command_line(["get", "--allow=a,b", "$(x) y", "it's", "it's $x", "", "=a"]);
        assert_eq!(line, r#"get --allow=a,b '$(x) y' i't'"'"'s' i't'"'"'s $x' '' '=a'"#);
    }

    #[test]
    fn a_long_error_keeps_its_end_and_whole_words() {
        let error =
            "reconciling the widget: deleting its bucket: the request failed: access denied";
        assert_eq!(abridge(error, 45), "reconciling … request failed: access denied");
        assert_eq!(abridge(error, 80), error);
    }

    #[test]
    fn plurals_follow_kubernetes() {
        let plurals = ["Policy", "Gateway", "Ingress", "Endpoints", "Pod"].map(plural);
        assert_eq!(plurals, ["Policies", "Gateways", "Ingresses", "Endpoints", "Pods"]);
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(nearest("machnie", ["machine", "node"]), Some("machine"));
        assert_eq!(nearest("widget", ["machine", "node"]), None);
    }
}

/// Without block scalars: kubectl cannot read one whose first line starts with a tab.
pub fn yaml(value: &serde_json::Value) -> Result<String, serde_saphyr::ser::Error> {
    serde_saphyr::to_string_with_options(
        value,
        serde_saphyr::ser_options! { prefer_block_scalars: false },
    )
}

#[test]
fn yaml_quotes_a_text_that_starts_with_a_tab() {
    let written = yaml(&serde_json::json!({"make": "\tall:\n\techo hi\n"})).unwrap();
    assert_eq!(written, "make: \"\\tall:\\n\\techo hi\\n\"\n");
}
