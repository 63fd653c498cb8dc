//! Removes what looks like a credential from quoted text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MARK: &str = "[redacted]";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed and covered by tests")
}

/// Shapes that are secret wherever they stand. Group 1 is kept.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"((?i-u:\b(?:bearer|authorization: basic)) +)[A-Za-z0-9._~+/=-]{8,}",
        r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*-----|$)",
        r"|eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{6,}(?:\.[A-Za-z0-9_-]*)?",
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sha256~)[A-Za-z0-9_-]{16,}",
        r"|[A-Za-z0-9_.~-]{3}[0-9]Q~[A-Za-z0-9_.~-]{30,}",
    ))
});

static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^/:@ ]*:)[^/@ ]+@"));

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?<key>(?i-u:password|passwd|secret|token|assertion|\bsig|signature",
        r"|(?:api|access|account|private|secret)[_-]?key))",
        r#"(?<sign>\\?["']? ?[=:] ?)(?<value>\\"[^"]*"|"[^"]*"|'[^']*'|[^\s&,;"']+)"#,
    ))
});

pub fn redact(text: &str) -> String {
    let keep_prefix = format!("${{1}}{MARK}");
    let text = SHAPES.replace_all(text, &keep_prefix);
    let text = URL_PASSWORD.replace_all(&text, format!("{keep_prefix}@"));
    let replaced = ASSIGNMENT.replace_all(&text, |found: &Captures| {
        if is_prose(&found["key"], &found["sign"], &found["value"]) {
            found[0].to_owned()
        } else {
            format!("{}{}{MARK}", &found["key"], &found["sign"])
        }
    });
    replaced.into_owned()
}

/// Go wraps errors as `failed to get token: context canceled`, which assigns nothing.
fn is_prose(key: &str, sign: &str, value: &str) -> bool {
    let word = value.trim_end_matches(':');
    sign == ": "
        && !key.to_ascii_lowercase().starts_with("pass")
        && word.len() <= 12
        && word.chars().all(|character| character.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_removed() {
        for text in [
            "Authorization: Bearer hunter2hunter2",
            "POST /token?client_secret=hunter2&scope=x",
            r#"{"password": "hunter2 and more"}"#,
            r#"msg="{\"token\":\"hunter2\"}""#,
            "password: hunter",
            "dial postgres://admin:hunter2@db:5432",
            "eyJhbGciOiJub25lIn0.hunter2hunter2.c2ln",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
            "AccountKey=hunter2==;",
        ] {
            assert!(!redact(text).contains("hunter"), "{text} became {}", redact(text));
        }
    }

    #[test]
    fn errors_about_secrets_stay_readable() {
        let text = r#"Unable to fetch ClientSecret: secrets "heron-credentials" not found"#;
        assert_eq!(redact(text), text);
    }
}
