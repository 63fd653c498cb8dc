//! Splits a controller's message into words, so that a pattern never matches a part of a name.

use std::sync::LazyLock;

use regex::Regex;

/// A few quoted words that follow another word are a name. After a key, they would be its value.
static QUOTED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([A-Za-z]) \\?["'][A-Za-z0-9-]+(?: [A-Za-z0-9-]+){1,5}\\?["']"#)
        .expect("the pattern is fixed and covered by tests")
});

/// A name stays one word with all of its punctuation, as `shop/pod-identity-webhook` and an ARN do.
/// A name in quotes keeps them, so that it differs from the plain word.
fn words(message: &str) -> Vec<String> {
    let is_part_of_a_word = |letter: char| letter.is_alphanumeric() || "_-./:@".contains(letter);
    let is_quote = |side: Option<char>| side.is_some_and(|letter| "\"'`\\".contains(letter));
    let mut words = Vec::new();
    let mut start = 0;
    for piece in message.split_inclusive(|letter| !is_part_of_a_word(letter)) {
        let run = piece.trim_end_matches(|letter| !is_part_of_a_word(letter));
        let is_quoted = is_quote(message[..start].chars().next_back())
            && is_quote(piece[run.len()..].chars().next());
        start += piece.len();
        let run = run.trim_matches(['.', ':', '-']);
        // Java and AWS put a package before a code, as in `Client.UnauthorizedOperation`.
        let is_a_dotted_code =
            run.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase))
                && !run.contains(['/', ':', '@']);
        if run.is_empty() {
            continue;
        } else if is_quoted && !run.contains(|letter: char| letter.is_uppercase() || letter == '_')
        {
            words.push(format!("\"{run}\""));
        } else if run.matches(':').count() == 1 && !run.contains('/') {
            words.extend(run.split(':').map(str::to_owned));
        } else if is_a_dotted_code {
            words.extend(run.split('.').map(str::to_owned));
        } else {
            words.push(run.to_owned());
        }
    }
    words
}

/// Returns the words of the message with a space between them, and `_` in the place of each name.
pub fn without_names(message: &str) -> String {
    let is_a_name = |word: &str| {
        let is_a_compound = word.matches('-').count() == 1 && !word.contains(char::is_numeric);
        word.contains(['/', '.', ':', '@', '"']) || word.contains('-') && !is_a_compound
    };
    let words = words(&QUOTED_NAME.replace_all(message, "$1 _"));
    let kept = words.iter().map(|word| if is_a_name(word) { "_" } else { word });
    kept.collect::<Vec<_>>().join(" ")
}

/// Tells whether a rule file's pattern matches whole words of the message, in any case.
/// A `*` stands for any number of words.
pub fn has_words(pattern: &str, message: &str) -> bool {
    let bracketed = |text: &str| -> String {
        words(text).iter().map(|word| format!("<{}>", word.to_lowercase())).collect()
    };
    let pattern = pattern.split('*').map(bracketed).collect::<Vec<_>>().join("*");
    crate::text::matches(&pattern, &bracketed(message))
}

/// Tells whether the pattern names the error's cause, which is the last link of its chain or a code in it.
/// The earlier links only say what was being done, and are the same for an error that passes.
pub fn names_the_cause(pattern: &str, error: &str) -> bool {
    let last_link = error.rsplit(": ").next().unwrap_or(error);
    let is_a_code = |word: &&str| word.matches(char::is_uppercase).count() > 1;
    let words = without_names(error);
    words.split(' ').filter(is_a_code).chain([last_link]).any(|cause| has_words(pattern, cause))
}

#[test]
fn only_the_last_link_or_a_code_is_the_cause() {
    assert!(names_the_cause("*locked*", "DeleteFailed: cleanup: the bucket is locked"));
    assert!(names_the_cause("*BucketNotEmpty*", "api error BucketNotEmpty: It has objects."));
    assert!(!names_the_cause("*hook*", "Hook pre-delete failed: the proxy sent a teapot"));
}

#[test]
fn a_pattern_matches_whole_words_and_no_part_of_a_name() {
    for (pattern, message, is_a_match) in [
        ("*hook*", "warning: Hook pre-delete web/job.yaml failed", true),
        ("*hook*", "uninstall failed for release shop/pod-identity-webhook.v1", false),
        ("*hook*", "uninstall failed for release shop/hook.v1 with chart hook@1.0.0", false),
        ("*hook*", "failed calling webhook \"hook\"", false),
        ("*pre-delete*", "release my-pre-delete-checks is corrupted", false),
        (
            "*job * failed*",
            "1 error occurred:\n\t* job web-drain failed: BackoffLimitExceeded",
            true,
        ),
        ("*BucketNotEmpty*", r#"{"code": "BucketNotEmpty"}"#, true),
        ("*locked*", "the bucket is unlocked", false),
        ("the bucket is locked", "The bucket is locked.", true),
        ("locked", "the bucket is locked", false),
    ] {
        assert_eq!(has_words(pattern, message), is_a_match, "{pattern} in {message}");
    }
}
