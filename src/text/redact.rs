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
static LOGINS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        // A password may hold a slash or an @, but digits before a slash are a port.
        r#"://[^/:@\s"]*:((?:[0-9]*[^0-9/\s"][^\s"]*|[0-9]+))@"#,
        r#"://([^/:@\s"]{8,})(?::x-oauth-basic)?@"#,
        r#"[^\s:"'=]:([^\s"]+)@(?:tcp|unix)\("#,
        r#"(?:^|\s)(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)"#,
        // Oracle's clients write a login as USER/PASSWORD@DATABASE.
        r#"(?-u:\b)(?:jdbc:oracle:[a-z]+:|(?:sqlplus|expdp|impdp|rman target) +)[^\s/@]+/([^\s]+)@"#,
        // MySQL's clients take the password joined to its flag.
        r#"(?-u:\b)(?:mysql|mariadb)[a-z-]*["']?[ ,][^\n]*?[ "']-p('[^']*'|[^\s"']+)"#,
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

/// SQL gives a password as a literal after a keyword. Group 1 is the literal, or all that is left of it.
static SQL: LazyLock<Regex> = LazyLock::new(|| {
    // A log may have escaped the statement's quotes, and SQL itself doubles or escapes a quote.
    let literal = concat!(
        r#"(?:[EeNn]|U&|_utf8(?:mb4)?)?(?:'(?:[^'\\\n]|''|\\.)*'?|"(?:[^"\\\n]|""|\\.)*"?"#,
        r#"|\\+'[^\n]*?(?:\\+'(?:[\s;,)"]|$)|(?m:$))|\\+"(?:[^"\\\n]|\\+[^"\\])*(?:\\+")?"#,
        r"|\\+u0027[^\n]*?(?:\\+u0027(?:[^\\\w]|$)|(?m:$))",
        r"|\$[A-Za-z_]*\$[^\n]*?(?:\$[A-Za-z_]*\$(?:[\s;,)]|$)|(?m:$))|\[redacted\])",
    );
    let space = r"(?:\s|\\+[nrt])";
    let keyword = [
        format!(r"(?i-u:set{space}+password{space}+for){space}+\S+?{space}*={space}*(?:(?i-u:password)\()?"),
        format!(r"(?i-u:password|passphrase)(?:{space}+|{space}*[=(]{space}*)"),
        format!(r"(?i-u:identified){space}+(?:(?i-u:with|via){space}+\S+{space}+)?(?i-u:by|as|using){space}*(?:(?i-u:password|values)(?:{space}|\()+)?"),
        // In lower case, these words come before the names of objects.
        format!(r"(?:SECRET|TOKEN|CREDENTIALS|(?:ACCESS|API|ACCOUNT|PRIVATE)_KEY){space}+"),
    ]
    .join("|");
    let old = format!(r"(?:{space}+(?i-u:replace){space}+{literal})?");
    pattern(&format!(
        r#"(?:{keyword})({literal}{old})|IDENTIFIED{space}+BY{space}+([^\s;"']+(?: REPLACE [^\s;"']+)?)"#
    ))
});

/// These are the characters of base64, in both of its alphabets. An ARN is matched so that it is kept.
static LONG_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u:\b)arn:[^\s"']+|([A-Za-z0-9+/_-]{24,}=*)"#));

/// Removes credentials from the name or ID of something, which must still tell it from all others.
///
/// Many IDs look like secrets, as those of access keys do. Only the login and the query of an
/// address are removed, because they name nothing.
pub fn redact_identifier(id: &str) -> String {
    let (name, query) = id.split_at(id.find('?').unwrap_or(id.len()));
    let logins = if name.contains('@') { &LOGINS[..] } else { &[] };
    // Azure writes a container as `abfss://CONTAINER@ACCOUNT`, which looks like a token.
    let name = logins.iter().fold(name.to_owned(), |name, login| {
        hide(login, &name, |found| found.get(1).filter(|login| !could_be_a_name(login, &name)))
    });
    if query.is_empty() { name } else { name + &redact(query) }
}

fn could_be_a_name(login: &regex::Match, address: &str) -> bool {
    address[..login.start()].ends_with("://") && !address.starts_with("http")
}

/// Removes credentials from the text of a field, where its key tells what the text is.
pub fn redact_field(key: &str, value: &str) -> String {
    let words = key.to_ascii_lowercase().replace(['_', '-'], "");
    let is_secret = ["password", "passphrase", "token", "apikey", "privatekey", "secretaccesskey"];
    let is_an_identifier =
        ["name", "names", "namespace", "id", "ids", "arn", "handle", "resources"];
    match value {
        "" => String::new(),
        _ if is_secret.iter().any(|end| words.ends_with(end)) => MARK.to_owned(),
        _ if is_an_identifier.iter().any(|end| words.ends_with(end)) && !value.contains(' ') => {
            redact_identifier(value)
        }
        _ => redact(value),
    }
}

/// A generated key mixes cases as no name or sentence does, whichever program issued it.
fn looks_generated(word: &str) -> bool {
    let share = |count: usize| count * 100 / word.len();
    let upper = word.bytes().filter(u8::is_ascii_uppercase).count();
    let lower = word.bytes().filter(u8::is_ascii_lowercase).count();
    // In a name such as `DescribeDBClusters`, most small letters stand in runs of three or more.
    let runs = word.split(|character: char| !character.is_ascii_lowercase());
    let short_runs = runs.filter(|run| matches!(run.len(), 1 | 2)).count();
    share(upper) >= 20
        && share(lower) >= 20
        && share(short_runs) >= 12
        && word.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn redact(text: &str) -> String {
    let mut text = SHAPES.replace_all(text, format!("${{1}}${{2}}${{3}}{MARK}")).into_owned();
    // Most text has none of these, and each pattern takes a while to compile.
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    if has(&text, &["ata\"", "ata\\", "ata'", "ata:"]) {
        text = hide(&SECRET_DATA, &text, |found| found.get(1).or(found.get(2)));
    }
    let lower = text.to_ascii_lowercase();
    if has(&lower, &["passw", "passp", "identified"])
        || has(&text, &["SECRET", "TOKEN", "CREDENTIALS", "_KEY"])
    {
        text = hide(&SQL, &text, |found| found.get(1).or(found.get(2)));
    }
    // A certificate is public, and a field that is one word may be a checksum or an ID.
    if text.contains(' ') && !text.contains("-----BEGIN CERTIFICATE") {
        text = hide(&LONG_WORD, &text, |found| {
            found.get(1).filter(|word| looks_generated(word.as_str()))
        });
    }
    if has(&text, &["@", "-u", "-p"]) {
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
            "mysql -u root -phunter2 -h db",
            r#"["mysqldump","-phunter2"]"#,
            "jdbc:oracle:thin:scott/hunter2@db:1521/shop",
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
            "pq: cannot run ALTER ROLE app WITH ENCRYPTED PASSWORD 'hunter2' VALID UNTIL 'infinity'",
            "create role app login password 'it''s hunter2'",
            r"ALTER ROLE app PASSWORD E'a\'b hunter2'",
            "ALTER ROLE app PASSWORD $pw$a $ hunter2$pw$;",
            "ALTER ROLE app PASSWORD 'it was cut at hunter2",
            "CREATE LOGIN app WITH PASSWORD = N'a hunter2', CHECK_POLICY = OFF",
            "ALTER LOGIN app WITH PASSWORD='a''hunter2' OLD_PASSWORD='hunter1'",
            "CREATE USER 'app'@'%' IDENTIFIED BY 'hunter2'",
            "alter user app identified by 'hunter2' replace 'hunter1'",
            "CREATE USER app IDENTIFIED WITH caching_sha2_password BY 'hunter2'",
            "CREATE USER app IDENTIFIED VIA ed25519 USING PASSWORD('hunter2')",
            "GRANT ALL ON *.* TO app IDENTIFIED BY PASSWORD '*hunter2'",
            "SET PASSWORD FOR 'app'@'%' = 'hunter2'",
            r#"ALTER USER app IDENTIFIED BY "a hunter2""#,
            "ORA-00988: ALTER USER app IDENTIFIED BY hunter2 REPLACE hunter1",
            r#"{"sql":"CREATE USER app\nIDENTIFIED BY\n\"a hunter2\""}"#,
            r"query='ALTER ROLE app PASSWORD \'a hunter2\''",
            r#"{"error":"ALTER ROLE app PASSWORD \u0027a hunter2\u0027 failed"}"#,
            "COPY t FROM 's3://b' SECRET_ACCESS_KEY 'hunter2' SESSION_TOKEN 'hunter2'",
            "CREATE SECRET (TYPE s3, SECRET 'hunter2')",
            "the vendor refused Zq8hunterK3xW9pLm2Vb7TnY4cRd6GfJ today",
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
            r#"pq: password authentication failed for user "app""#,
            r#"secret "db-password" not found, and secret 'db-password' is identified by its name"#,
            "cannot call DescribeDBClusterSnapshotAttributesV2 on eksctl-a-NodeInstanceRole-1A2B3C4D5E6F",
            "cannot get /subscriptions/0a1b2c3d-0a1b-4c2d-8e3f-0a1b2c3d4e5f/resourceGroups/MC_a_b/providers",
            "cannot delete arn:aws:iam::111122223333:role/Zq8aBcDeK3xW9pLm2Vb7TnY4cRd6GfJ",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn a_statement_keeps_all_but_its_password() {
        assert_eq!(
            redact("ALTER ROLE 'app' PASSWORD 'x' failed: role 'app' is missing"),
            "ALTER ROLE 'app' PASSWORD [redacted] failed: role 'app' is missing"
        );
    }

    #[test]
    fn nearly_every_generated_key_is_removed_without_a_word_that_marks_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let keys = (0..1000).map(|_| String::from_iter((0..40).map(|_| random.alphanumeric())));
        let kept = keys.filter(|key| redact(&format!("it refused {key}")).contains(key)).count();
        assert!(kept < 100, "{kept} of 1000 keys were kept");
    }

    #[test]
    fn an_identifier_loses_only_the_credentials_of_an_address() {
        for id in [
            "AKIAIOSFODNN7EXAMPLE",
            "ClusterRole open-cluster-management:token-agent:reader on edge",
            "shop-secret:AWSCURRENT",
            "hf_models_of_the_research_team",
            "abfss://invoices@shop.dfs.core.windows.net/a",
        ] {
            assert_eq!(redact_identifier(id), id);
        }
        assert_eq!(
            redact_identifier("https://app:hunter2@example.com/a?sv=1&sig=hunter2"),
            "https://app:[redacted]@example.com/a?sv=1&sig=[redacted]"
        );
    }
}
