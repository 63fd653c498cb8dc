//! One line of a controller's log, in the formats that controllers use: JSON, zap, klog, logfmt or plain.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

#[derive(Debug)]
pub struct LogLine {
    /// `None` for a line that may continue the one before, as in a stack trace.
    pub level: Option<Level>,
    /// Its message, then its error.
    pub text: String,
    pub has_error: bool,
    pub time: Option<Timestamp>,
    fields: BTreeMap<String, String>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed and covered by tests")
}

static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:^| )"?([A-Za-z_][A-Za-z0-9_./-]*)"?=(?:"((?:[^"\\]|\\.)*)"|([^ ]*))"#)
});
static KLOG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^([IWEF])([0-9]{2})([0-9]{2}) ([0-9:.]+) +[0-9]+ [^ ]+\] (?:"((?:[^"\\]|\\.)*)"(?: "?[A-Za-z][^ ]*=.*)?$|(.*))"#,
    )
});
/// A time and a level in either order, with whatever stands between them.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\[?(?<time>[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9:.,]+(?:Z|[+-][0-9:]+)?|[0-9]\.[0-9]+e\+09)?\]?",
        r"(?:(?:[ \t]*[^ \t]*[ \t]+){0,2}?\[?(?<level>TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL|DPANIC|PANIC|[DIWEC] \|)(?: *\]|:|[ \t]))?[ \t|:-]*",
    ))
});

/// Returns the lines that are not blank, each with its place in the log.
/// klog writes a value that has line breaks between `key=<` and ` >`, and that becomes one line here.
pub fn joined(lines: &[String]) -> Vec<(Range<usize>, Cow<'_, str>)> {
    let mut joined = Vec::<(_, Cow<str>)>::new();
    let mut next = 0;
    while let Some(line) = lines.get(next) {
        let (first, mut text) = (next, Cow::from(line));
        next += 1;
        while let Some(head) = text.strip_suffix("=<") {
            let value = lines[next..].iter().map_while(|line| line.strip_prefix('\t'));
            let value: Vec<_> = value.collect();
            next += value.len();
            let rest = lines.get(next).and_then(|line| line.strip_prefix(" >"));
            next += usize::from(rest.is_some());
            let value = Value::from(value.join(" "));
            text = format!("{head}={value}{}", rest.unwrap_or_default()).into();
        }
        // A value whose beginning was cut off is no record.
        if text.starts_with(" >") {
            while joined.pop_if(|(_, part)| part.starts_with('\t')).is_some() {}
        } else if !text.trim().is_empty() {
            joined.push((first..next, text));
        }
    }
    joined
}

/// The `key=value` and `key="quoted \"value\""` pairs in a line.
pub fn pairs(line: &str) -> BTreeMap<String, String> {
    let pair = |found: regex::Captures| {
        let value = found.get(2).map_or_else(|| found[3].to_owned(), |it| unquoted(it.as_str()));
        (found[1].to_owned(), value)
    };
    PAIR.captures_iter(line).map(pair).collect()
}

/// Go's quoting is JSON's, but for a few rare escapes.
fn unquoted(text: &str) -> String {
    serde_json::from_str(&format!("\"{text}\"")).unwrap_or_else(|_| text.replace("\\\"", "\""))
}

fn flattened(json: Map<String, Value>) -> BTreeMap<String, String> {
    let plain = |value: Value| match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Object(mut inner) => inner.remove("message")?.as_str().map(str::to_owned),
        _ => None,
    };
    json.into_iter().filter_map(|(key, value)| Some((key, plain(value)?))).collect()
}

fn level_of(word: &str) -> Level {
    match word.chars().next().unwrap_or_default().to_ascii_lowercase() {
        'e' | 'f' | 'c' | 'p' => Level::Error,
        'w' => Level::Warning,
        'd' | 't' | 'l' if !word.eq_ignore_ascii_case("dpanic") => Level::Debug,
        _ => Level::Info,
    }
}

fn time_of(text: &str) -> Option<Timestamp> {
    // A container's clock is in UTC, where its log does not say.
    let zoneless = || format!("{}Z", text.replace(',', ".").replace('/', "-")).parse().ok();
    text.parse()
        .ok()
        .or_else(zoneless)
        .or_else(|| Timestamp::from_second(text.parse::<f64>().ok()? as i64).ok())
}

impl LogLine {
    /// klog leaves out the year, so that is taken from `now`.
    pub fn parse(line: &str, now: Timestamp) -> Self {
        if let Some(klog) = KLOG.captures(line) {
            let time =
                time_of(&format!("{}-{}-{}T{}Z", now.strftime("%Y"), &klog[2], &klog[3], &klog[4]));
            let (message, fields) = match klog.get(5) {
                Some(quoted) => (unquoted(quoted.as_str()), pairs(&line[quoted.end() + 1..])),
                None => (klog[6].to_owned(), BTreeMap::new()),
            };
            return Self::new(Some(level_of(&klog[1])), time, message, fields, now);
        }
        let json =
            line.find("{\"").and_then(|at| Some((at, serde_json::from_str(&line[at..]).ok()?)));
        let (head, mut fields) =
            json.map_or((line, BTreeMap::new()), |(at, json)| (&line[..at], flattened(json)));
        let is_logfmt =
            line.contains("msg=") && PAIR.find(line).is_some_and(|first| first.start() == 0);
        if is_logfmt {
            return Self::new(None, None, String::new(), pairs(line), now);
        }
        let Some(prefix) = PREFIX.captures(head) else {
            return Self::new(None, None, head.to_owned(), fields, now);
        };
        let (time, level) = (prefix.name("time"), prefix.name("level"));
        let rest = &head[prefix[0].len()..];
        // zap puts its logger and caller first, each followed by a tab.
        let mut message = rest.trim_end().rsplit('\t').next().unwrap_or_default();
        if !head.is_empty() && !rest.contains('\t') && !head.contains('\t') {
            // The JSON is part of a sentence, as a cloud's reply is.
            message = &line[prefix[0].len()..];
            fields.retain(|key, _| ["namespace", "name", "controllerKind"].contains(&key.as_str()));
        }
        let level = level.map(|it| level_of(it.as_str())).or(time.map(|_| Level::Info));
        Self::new(level, time.and_then(|it| time_of(it.as_str())), message.to_owned(), fields, now)
    }

    fn new(
        level: Option<Level>,
        time: Option<Timestamp>,
        message: String,
        fields: BTreeMap<String, String>,
        now: Timestamp,
    ) -> Self {
        let first = |keys: &[&str]| {
            keys.iter().find_map(|key| fields.get(*key).filter(|it| !it.is_empty()))
        };
        let error = first(&["error", "err", "Error", "error.message", "errorMessage", "exception"])
            .filter(|it| !["null", "<nil>"].contains(&it.as_str()));
        let message = Some(&message).filter(|it| !it.is_empty()).or(first(&["msg", "message"]));
        // These only say that an error follows.
        let is_empty_talk = |it: &&String| {
            error.is_some() && matches!(it.as_str(), "Reconciler error" | "Unhandled Error")
        };
        let parts: Vec<_> = message
            .filter(|it| !is_empty_talk(it))
            .into_iter()
            // Some put the error under `reason`, where others put a single word.
            .chain(error.or(first(&["reason"]).filter(|it| it.contains(' '))))
            .map(String::as_str)
            .collect();
        let named =
            first(&["level", "severity", "lvl", "levelname", "log.level"]).map(|it| level_of(it));
        let time = time.or_else(|| time_of(first(&["ts", "time", "timestamp", "@timestamp"])?));
        Self {
            level: level.or(named).or((!fields.is_empty()).then_some(Level::Info)),
            text: parts.join(": "),
            has_error: error.is_some(),
            time: time.filter(|time| *time <= now + jiff::SignedDuration::from_mins(10)),
            fields,
        }
    }

    /// Returns the keys of the fields whose value passes `keep`.
    pub fn keys_where(&self, keep: impl Fn(&str) -> bool) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(_, value)| keep(value)).map(|(key, _)| key.as_str())
    }

    pub fn field(&self, keys: &[&str]) -> Option<&str> {
        keys.iter()
            .find_map(|key| self.fields.get(*key))
            .map(String::as_str)
            .filter(|it| !it.is_empty())
    }
}

#[test]
fn every_format_gives_its_message_and_error() {
    let now = "2026-03-02T12:00:00Z".parse().unwrap();
    for line in [
        r#"{"level":"error","ts":"2026-03-02T11:00:00Z","msg":"Reconciler error","error":"cannot \"go\": denied"}"#,
        r#"{"severity":"ERROR","ts":1772449200.5,"message":"cannot \"go\"","error":{"message":"denied"}}"#,
        "2026-03-02T11:00:00Z\tERROR\tshop.widget\tcannot \"go\"\t{\"error\": \"denied\"}",
        r#"E0302 11:00:00.000000       1 controller.go:353] "Reconciler error" err="cannot \"go\": denied" name="blue""#,
        r#"E0302 11:00:00.000000       1 widget.go:35] cannot "go": denied"#,
        r#"time="2026-03-02T11:00:00Z" level=error msg="cannot \"go\"" error=denied"#,
        r#"2026-03-02T11:00:00Z [ERROR] cannot "go": denied"#,
        r#"2026-03-02 11:00:00.000000 E | cannot "go": denied"#,
    ] {
        let parsed = LogLine::parse(line, now);
        assert_eq!(
            (parsed.level, parsed.text.as_str()),
            (Some(Level::Error), r#"cannot "go": denied"#),
            "{line}"
        );
        assert_eq!(parsed.time, "2026-03-02T11:00:00Z".parse().ok(), "{line}");
    }
    let python = LogLine::parse(
        "[2026-03-02 11:00:00,123] kopf.objects [ERROR   ] [shop/blue] it failed",
        now,
    );
    assert_eq!((python.level, python.text.as_str()), (Some(Level::Error), "[shop/blue] it failed"));
    assert_eq!(LogLine::parse("ValueError: no such bucket", now).level, None);
}

#[test]
fn a_value_of_several_lines_belongs_to_its_record() {
    let log = "\tcut off\n > name=\"red\"\n\
        E0302 11:00:00.000000 1 c.go:1] \"Reconciler error\" err=<\n\tRESPONSE 429\n\t\"code\": 1\n > name=\"blue\"";
    let lines: Vec<_> = log.lines().map(str::to_owned).collect();
    let [(places, text)] = &joined(&lines)[..] else { panic!("the log has one whole record") };
    let line = LogLine::parse(text, "2026-03-02T12:00:00Z".parse().unwrap());
    assert_eq!((places, line.field(&["name"])), (&(2..6), Some("blue")));
    assert_eq!(line.text, "RESPONSE 429 \"code\": 1");
}

#[test]
fn no_part_of_a_value_that_was_cut_off_is_a_record() {
    let (part, end) = ("\tERROR CODE: Denied", " > name=\"other\"");
    let lines = [part, end, "Starting", part, part, end].map(str::to_owned);
    assert_eq!(joined(&lines), [(2..3, "Starting".into())]);
}
