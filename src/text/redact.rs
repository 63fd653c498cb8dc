//! Removes what looks like a credential from quoted text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MARK: &str = "[redacted]";

/// Words in the name of a key, flag or variable whose value is secret.
const SENSITIVE: &str = r"(?i-u:password|passwd|passphrase|secret|token|assertion|signature|(?:api|access|account|private|secret|license|encryption|client|tls)[_.-]?key|dockerconfigjson|x-amz-credential)";
/// The same, where only the whole name or its last part counts.
const SENSITIVE_ALONE: &str = r"(?i-u:(?:\b|_)(?:pwd|pass|sig|auth))";
/// In quotes that may be escaped, in Go's brackets, or bare.
const VALUE: &str = r#"\\+"(?:[^"\\]|\\+[^"\\])*\\+"|"(?:[^"\\]|\\.)*"|'[^']*'|\[[^\]]*\]|\{[^{}\s"]*\}|[^\s&,;"']+"#;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed and covered by tests")
}

/// Shapes that are secret wherever they stand. The one group that takes part is kept.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"((?i-u:\bbearer|authorization[\\"':=\[ ]+(?:basic|token|negotiate)) +)[A-Za-z0-9._~+/=-]{8,}"#,
        r"|-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$)",
        r"|eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{6,}(?:\.[A-Za-z0-9_-]*)?",
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"|(?-u:\b)(?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-|xox[abeprs]-|xapp-|sha256~|[sr]k_(?:live|test)_|whsec_",
        r"|sk-(?:proj|ant|svcacct)-|AIza|ya29\.|GOCSPX-|hv[sbr]\.|npm_|pypi-Ag|do[opr]_v1_|dckr_pat_|hf_|shp(?:at|ss)_",
        r"|glsa_|glc_|SG\.|AGE-SECRET-KEY-)[A-Za-z0-9_.-]{16,}",
        r"|(?-u:\b)sk-[A-Za-z0-9]{20,}",
        r"|[A-Za-z0-9_.~-]{3}[0-9]Q~[A-Za-z0-9_.~-]{30,}",
        r"|(hooks\.slack\.com/|discord(?:app)?\.com/api/webhooks/|\.office\.com/webhook(?:b2)?/",
        r#"|api\.telegram\.org/bot|hooks\.zapier\.com/|events\.pagerduty\.com/integration/)[^\s"'\\]+"#,
        r#"|([?&](?:key|code)=)[^\s&"'\\]{8,}"#,
    ))
});

/// Group 1 is the secret.
static LOGINS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        // A password may hold a slash or an @, but digits before a slash are a port.
        r#"://[^/:@\s"]*:((?:[0-9]*[^0-9/\s"][^\s"]*|[0-9]+))@"#,
        r#"://([^/:@\s"]{8,})(?::x-oauth-basic)?@"#,
        r#"[^\s:"'=]:([^\s"]+)@(?:tcp|unix)\("#,
        r#"(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)"#,
    ]
    .map(pattern)
});

/// `--password X`; or a name and its value, as a container's `env` has them, in either order.
static PAIRS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let (name, joint) = (
        format!(r"[A-Za-z0-9_.-]*(?:{SENSITIVE}|{SENSITIVE_ALONE})[A-Za-z0-9_.-]*"),
        r#"\\*["']?"#,
    );
    let named = format!(r"(?i-u:name){joint} ?[:=] ?{joint}(?<key>{name}){joint}");
    let valued = format!(r"(?i-u:value){joint} ?[:=] ?(?<value>{VALUE})");
    [
        format!(r#"--(?<key>{name})(?: +|\\*",\s*)(?<value>{VALUE})"#),
        format!(r"{named},?\s*{joint}{valued}"),
        format!(r#"\{{{joint}{valued},\s*{joint}{named}"#),
    ]
    .map(|source| pattern(&source))
});

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?<key>(?-u:\b)arn:[^\s"']+|{SENSITIVE}[A-Za-z0-9_.-]*|{SENSITIVE_ALONE})(?:(?<sign>\\*["']? ?[=:] ?)(?<value>{VALUE}))?"#
    ))
});

/// A Secret's values, whatever their keys, as a refused patch quotes them.
static SECRET_DATA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u:\b)(?:[dD]ata|[sS]tringData)\\*["']? ?: ?(?:\{((?:[^{}"]|\\*"[^"]*")+)\}|map\[((?:[^\[\]]|\[[^\]]*\])+)\])"#,
    )
});

pub fn redact(text: &str) -> String {
    let mut text = SHAPES.replace_all(text, format!("${{1}}${{2}}${{3}}{MARK}")).into_owned();
    // Most text has none of these, and each pattern takes a while to compile.
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    if has(&text, &["ata\"", "ata\\", "ata'", "ata:"]) {
        text = hide(&SECRET_DATA, &text, |found| found.get(1).or(found.get(2)));
    }
    if has(&text, &["@", "-u"]) {
        text = LOGINS.iter().fold(text, |text, login| hide(login, &text, |found| found.get(1)));
    }
    if has(&text, &["--", "alue"]) {
        text = PAIRS.iter().fold(text, |text, pair| {
            hide(pair, &text, |found| {
                found
                    .name("value")
                    .filter(|it| holds_a_secret(&found["key"]) && !it.as_str().starts_with("--"))
            })
        });
    }
    hide(&ASSIGNMENT, &text, |found| {
        let value = found.name("value")?;
        (holds_a_secret(&found["key"]) && !is_prose(&found["key"], &found["sign"], value.as_str()))
            .then_some(value)
    })
}

fn hide(
    pattern: &Regex,
    text: &str,
    secret: impl for<'t> Fn(&Captures<'t>) -> Option<regex::Match<'t>>,
) -> String {
    let (mut shown, mut from) = (String::new(), 0);
    for secret in pattern.captures_iter(text).filter_map(|found| secret(&found)) {
        shown.extend([&text[from..secret.start()], MARK]);
        from = secret.end();
    }
    shown + &text[from..]
}

/// Not one that only says where a secret is, as `secretName` and an ARN do.
fn holds_a_secret(key: &str) -> bool {
    const POINTERS: [&str; 14] = [
        "name",
        "names",
        "namespace",
        "ref",
        "file",
        "path",
        "dir",
        "url",
        "endpoint",
        "type",
        "secrets",
        "store",
        "error",
        "failed",
    ];
    let key = key.to_ascii_lowercase();
    let is_a_reason =
        key.contains("notfound") || key.contains("exception") || key.contains("mismatch");
    !key.starts_with("arn:") && !is_a_reason && !POINTERS.iter().any(|end| key.ends_with(end))
}

/// Go wraps errors as `failed to get token: context canceled`, which assigns nothing.
fn is_prose(key: &str, sign: &str, value: &str) -> bool {
    let word = value.trim_end_matches(':');
    sign == ": "
        && !["passw", "passp", "pwd"]
            .iter()
            .any(|start| key.to_ascii_lowercase().starts_with(start))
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
            "map[Authorization:[Basic hunter2hunter2]]",
            "POST /token?client_secret=hunter2&scope=x",
            r#"{"password": "and \" more hunter2"}"#,
            r#"msg="{\"token\":\"hunter2\"}""#,
            "password: hunter",
            "dial postgres://admin:hunter2@db:5432",
            "dial amqp://admin:a/b@c#hunter2@mq/vhost",
            "redis://:12hunter2@cache",
            "clone https://hunter2hunter2@git.example.com/a.git",
            "open app:p@ss:hunter2@tcp(db:3306)/shop",
            "exit 1: tool --password hunter2 --force",
            r#"args ["--client-secret","hunter2"]"#,
            "curl -u admin:hunter2 https://example.com",
            "Server=db;Uid=app;Pwd=hunter2;",
            "DB_PASS=hunter2 SECRET_KEY_BASE=hunter2",
            r#"{"auths":{"example.com":{"auth":"hunter2=="}}}"#,
            "client-key-data: LS0thunter2",
            r#"{"name":"DB_PASSWORD","value":"hunter2"}"#,
            r#"{\"value\":\"hunter2\",\"name\":\"API_TOKEN\"}"#,
            r#"v1.EnvVar{Name:"DB_PASSWORD", Value:"a hunter2", ValueFrom:nil}"#,
            "- name: API_KEY\n  value: hunter2",
            "map[name:DB_PASSWORD value:hunter2]",
            "map[password:[104 hunter2] user:app]",
            r#"patch {"data":{"dsn":"hunter2"},"kind":"Secret"} is refused"#,
            r#"patch "{\"stringData\":{\"a\":\"x}\",\"b\":\"hunter2\"}}""#,
            "map[data:map[dsn:hunter2] kind:Secret]",
            "eyJhbGciOiJub25lIn0.hunter2hunter2.c2ln",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
            "AccountKey=hunter2==;",
            "key sk_live_hunter2hunter2hunter2 and hvs.hunter2hunter2hunter2",
            "AIzahunter2hunter2hunter2 ya29.hunter2hunter2hunter2",
            r#"Post "https://hooks.slack.com/services/T0/B0/hunter2": EOF"#,
            "https://discord.com/api/webhooks/1/hunter2",
            "https://a.webhook.office.com/webhookb2/1@2/IncomingWebhook/hunter2",
            "https://example.com/v1/spaces?key=hunter2hunter2",
        ] {
            let redacted = redact(text);
            assert!(!redacted.contains("hunter"), "{text} became {redacted}");
            // A recording is redacted again when it is read.
            assert_eq!(redact(&redacted), redacted);
        }
    }

    #[test]
    fn errors_about_secrets_stay_readable() {
        for text in [
            r#"Unable to fetch ClientSecret: secrets "heron-credentials" not found"#,
            "cannot delete arn:aws:secretsmanager:us-east-1:111122223333:secret:shop-db-a1b2",
            r#"secretName: shop-tls-1, tokenFile=/var/run/token, {"name":"REGION","value":"east"}"#,
            "GET https://example.com:8443/users/ann@example.com and ssh://git@example.com/a",
            "ExpiredTokenException: 400 InvalidClientTokenId: The security token is invalid",
            "run it with --password-file /etc/key",
            "metadata:{name} failed to auth: context canceled",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
