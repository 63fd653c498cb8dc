//! Shortens a message to the part that says what is wrong.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

const MAX_GIST: usize = 120;

/// Letters match in any case, and `\w` and its like match ASCII only, which compiles much faster.
fn pattern(text: &str) -> Regex {
    let text = text.replace(r"\b", r"(?-u:\b)").replace(r"\w", "0-9A-Za-z_");
    Regex::new(&format!("(?i){text}")).expect("the patterns are fixed and covered by tests")
}

/// SDKs and frameworks wrap these around an error.
static WRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"https response error StatusCode: [0-9]+,|\b(?:request|host|correlation|trace) ?id: [^ ]*|status code: [0-9]+,",
        r"|rpc error: code = [\w]+ desc =|[0-9]+ errors? occurred: \*|(?-i:\bapi error)|\boperation error",
        r#"|(?:\\n)?: unknown"?\]?$"#,
    ))
});
static CLOUD_REPLY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""?code"?[:=] ?"([A-Za-z]+)",? "?message"?[:=] ?"((?:[^"\\]|\\.)+)""#)
});

static JSON_MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""message": ?"((?:[^"\\]|\\.){20,})""#));

/// Returns the end of a chain of wrapped errors, which is where the cause stands.
pub fn gist(message: &str) -> String {
    if let Some(reply) = CLOUD_REPLY.captures_iter(message).last() {
        return text::abridge(&format!("{}: {}", &reply[1], &reply[2]), 2 * MAX_GIST);
    }
    if let Some(reply) = JSON_MESSAGE.captures_iter(message).last() {
        return text::abridge(&reply[1], 2 * MAX_GIST);
    }
    let demand = message.split_once("denied the request: ").map(|(_, it)| message.len() - it.len());
    let start = message.rfind("api error ").or(demand).unwrap_or(0);
    let bare = WRAPPING.replace_all(&message[start..], "");
    let bare = bare.replace("\\\"", "\"").replace("\\n", " ");
    let bare = bare.split_whitespace().collect::<Vec<_>>().join(" ");
    let starts: Vec<_> =
        [0].into_iter().chain(bare.match_indices(": ").map(|(at, _)| at + 2)).collect();
    let fits = starts.iter().position(|start| bare[*start..].chars().count() <= MAX_GIST);
    // A list or a short end, such as "not found", means nothing without the part before it.
    let is_a_fragment = |end: &str| end.len() < 30 || end.starts_with('[') && end.ends_with(']');
    let chosen = match fits {
        Some(place) if place > 0 && is_a_fragment(&bare[starts[place]..]) => place - 1,
        Some(place) => place,
        None => starts.len() - 1,
    };
    text::abridge(bare[starts[chosen]..].trim_matches([' ', '.', ',']), MAX_GIST + 40)
}

/// Drops punctuation and each word with a digit, so that one error reads the same on every object and try.
pub fn shape(text: &str) -> String {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '-');
    let words =
        words.filter(|word| !word.is_empty() && !word.contains(|it: char| it.is_ascii_digit()));
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

#[test]
fn the_gist_is_the_end_of_the_chain() {
    for (message, expected) in [
        (
            "deleting queue: operation error SQS: DeleteQueue, https response error StatusCode: 400, RequestID: 1, api error QueueInUse: It has readers.",
            "QueueInUse: It has readers",
        ),
        (
            r#"DELETE https://example.com/x RESPONSE 409 { "error": { "code": "ScopeLocked", "message": "The scope is locked" } }"#,
            "ScopeLocked: The scope is locked",
        ),
        (
            r#"got 409 instead {"Fault": {"message": "member m-1 is using this pool", "type": "InUse"}}"#,
            "member m-1 is using this pool",
        ),
        ("rpc error: code = Internal desc = disk is busy", "disk is busy"),
    ] {
        assert_eq!(gist(message), expected);
    }
}
