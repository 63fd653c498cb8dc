//! What the words of a message tell, whoever wrote it.

use std::sync::LazyLock;

use regex::Regex;

use crate::text;

const MAX_GIST: usize = 120;

/// Letters match in any case, and `\w` and its like match ASCII only, which compiles much faster.
pub(super) fn pattern(text: &str) -> Regex {
    let text = text.replace(r"\b", r"(?-u:\b)").replace(r"\w", "0-9A-Za-z_");
    Regex::new(&format!("(?i){text}")).expect("the patterns are fixed and covered by tests")
}

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"fail(?:ed|ure|s\b|ing)|error\b|exception|unable to|cannot|can't|could ?n[o']t|denied|forbidden|refus|invalid|panic",
    )
});
static WAIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"waiting|wait for|remain|blocked|blocking|\bstill\b|pending|\buntil\b|postpon|\bnot\b|n't\b|\bno\b|\bskip|\bignor|missing|without|dependents",
    )
});
static ONLY_WAITS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[\w]+: )?(?:a?waiting|still waiting|deleting)\b"));
static ROUTINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"the object has been modified|\b(?:no|without|0) (?:errors?|failures?)\b|leader ?election|tls handshake error",
        r"|^(?:[\w]+: )?(?:deletion in progress|pending deletion|pending|deleting|deleted|not ?ready)\.?$|client-side throttling",
    ))
});
static DELETING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"delet|destroy|uninstall|finaliz|clean ?up|remov|terminat|detach|drain|deprovision|prun|tear ?down",
    )
});
/// What an SDK or a framework wraps around the error.
static WRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"https response error StatusCode: [0-9]+,|\b(?:request|host|correlation|trace) ?id: [^ ]*|status code: [0-9]+,",
        r"|rpc error: code = [\w]+ desc =|[0-9]+ errors? occurred: \*|\bapi error|\boperation error",
        r#"|(?:\\n)?: unknown"?\]?$"#,
    ))
});
static CLOUD_REPLY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""?code"?[:=] ?"([A-Za-z]+)",? "?message"?[:=] ?"((?:[^"\\]|\\.)+)""#)
});

pub fn tells_of_an_error(text: &str) -> bool {
    ERROR.is_match(text)
}

pub fn tells_of_a_wait(text: &str) -> bool {
    WAIT.is_match(text)
}

/// Many controllers report a wait as an error, in order to be called again.
pub fn only_waits(text: &str) -> bool {
    ONLY_WAITS.is_match(text)
}

pub fn is_routine(text: &str) -> bool {
    let lower = text.to_lowercase();
    // "Did not stop successfully" is no success.
    let is_success = lower.split_once("successfully").is_some_and(|(before, _)| {
        !before.ends_with("un") && !tells_of_an_error(before) && !tells_of_a_wait(before)
    });
    (is_success || ROUTINE.is_match(text)) && !is_lost_race(&lower)
}

/// A conflict in the very update that would have removed a finalizer.
pub fn is_lost_race(text: &str) -> bool {
    text.contains("the object has been modified")
        && text.contains("remov")
        && text.contains("finalizer")
}

pub fn is_about_deleting(text: &str) -> bool {
    DELETING.is_match(text)
}

/// A reason, a phase or a count, which says that something is wrong but not what.
pub fn is_bare(text: &str) -> bool {
    text.split([' ', ':']).filter(|word| word.len() > 2).count() <= 2
}

/// The end of a chain of wrapped errors, which is where the cause stands.
pub fn gist(message: &str) -> String {
    if let Some(reply) = CLOUD_REPLY.captures_iter(message).last() {
        return text::abridge(&format!("{}: {}", &reply[1], &reply[2]), 2 * MAX_GIST);
    }
    let demand = message.split_once("denied the request: ").map(|(_, it)| message.len() - it.len());
    let start = message.rfind("api error ").or(demand).unwrap_or(0);
    let bare = WRAPPING.replace_all(&message[start..], "");
    let bare = bare.split_whitespace().collect::<Vec<_>>().join(" ");
    let starts: Vec<_> =
        [0].into_iter().chain(bare.match_indices(": ").map(|(at, _)| at + 2)).collect();
    let fits = starts.iter().position(|start| bare[*start..].chars().count() <= MAX_GIST);
    // A short end, such as "not found", means nothing without the part before it.
    let chosen = match fits {
        Some(place) if place > 0 && bare.len() - starts[place] < 30 => place - 1,
        Some(place) => place,
        None => starts.len() - 1,
    };
    text::abridge(bare[starts[chosen]..].trim_matches([' ', '.', ',']), MAX_GIST + 40)
}

/// The same for one error on several objects or tries: no word with a digit, and no punctuation.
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
        ("rpc error: code = Internal desc = disk is busy", "disk is busy"),
    ] {
        assert_eq!(gist(message), expected);
    }
}
