//! Errors that are no failure, because they pass by themselves.

use std::sync::LazyLock;

use regex::RegexSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Throttled,
    TimedOut,
    Unavailable,
    InProgress,
    /// A wait only while its users are being deleted.
    InUse,
}

/// The first that fits is used. An error's words are matched in any case, with or without spaces.
const PATTERNS: [(Wait, &str); 5] = [
    (
        Wait::Throttled,
        r"throttl|request ?limit ?exceeded|too ?many ?(?:requests|updates)|rate[ _-]?(?:limit|exceeded)|slow ?down|resource[ _]?exhausted|quota exceeded for quota metric|(?:response|status ?code|status|code|error|http)\W{0,3}429\b",
    ),
    (Wait::TimedOut, r"time ?out|timed[ -]?out|deadline[ _]?exceeded|context cancell?ed"),
    (
        Wait::Unavailable,
        r"service ?unavailable|temporarily unavailable|server ?(?:is )?busy|internal ?(?:server ?)?(?:error|failure)|bad ?gateway|backend ?error|\bretryable ?error|connection reset|code = unavailable|transport is closing|unexpected eof|the object has been modified|(?:response|status ?code|status|code|error|http)\W{0,3}50[0234]\b",
    ),
    (
        Wait::InProgress,
        r"in[ _-]?progress|(?:already|still|currently|is) being (?:deleted|modified|updated)|(?:still|already) deleting|concurrent ?modification|operation ?not ?done|prior ?request ?not ?complete|resource ?(?:is )?not ?ready",
    ),
    (
        Wait::InUse,
        r"dependency ?violation|(?-i:InUse)|\bin[ _-]use\b|(?:being|still) used|has (?:dependenc|(?:a )?dependent)|delete ?conflict|still (?:attached|associated|referenced)",
    ),
];

static SET: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(
        PATTERNS.map(|(_, pattern)| format!("(?i-u:{})", pattern.replace(r"\W", "[ :=\"'(]"))),
    )
    .expect("the patterns are fixed and covered by tests")
});

impl Wait {
    pub fn in_words(error: &str) -> Option<Self> {
        SET.matches(error).iter().next().map(|index| PATTERNS[index].0)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Throttled => "throttling passes by itself",
            Self::TimedOut => "a timeout shows only that it is slow",
            Self::Unavailable => "a server's error is tried again",
            Self::InProgress => "an operation is still in progress",
            Self::InUse => "what uses it may be among the objects that are still deleting",
        }
    }
}

#[test]
fn waits_are_told_from_failures() {
    for (error, wait) in [
        ("api error RequestLimitExceeded: Request limit exceeded.", Some(Wait::Throttled)),
        ("ThrottlingException: Rate exceeded", Some(Wait::Throttled)),
        ("googleapi: Error 429: Quota exceeded", Some(Wait::Throttled)),
        ("googleapi: Error 403: rateLimitExceeded", Some(Wait::Throttled)),
        ("context deadline exceeded", Some(Wait::TimedOut)),
        ("AttemptDeadlineExceeded", Some(Wait::TimedOut)),
        ("dial tcp 192.0.2.1:443: i/o timeout", Some(Wait::TimedOut)),
        ("https response error StatusCode: 503", Some(Wait::Unavailable)),
        ("rpc error: code = Unavailable desc = transport is closing", Some(Wait::Unavailable)),
        ("Delete \"https://example.com\": unexpected EOF", Some(Wait::Unavailable)),
        ("googleapi: Error 400: resourceNotReady", Some(Wait::InProgress)),
        ("AnotherOperationInProgress", Some(Wait::InProgress)),
        ("DependencyViolation: The vpc has dependencies", Some(Wait::InUse)),
        ("InUseSubnetCannotBeDeleted", Some(Wait::InUse)),
        ("The network resource is already being used by", Some(Wait::InUse)),
        ("StatusCode: 403, RequestID: 9b-429-503c, AccessDenied", None),
        ("RESPONSE 409: ScopeLocked", None),
        ("BucketNotEmpty", None),
        ("InvalidClientTokenId for admin user", None),
    ] {
        assert_eq!(Wait::in_words(error), wait, "{error}");
    }
}
