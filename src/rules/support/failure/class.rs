//! Sorts errors into those that pass by themselves, those that do not, and those that are not known.

use std::sync::LazyLock;

use regex::RegexSet;

use super::words::without_names;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Passing(Wait),
    /// Only this class can justify a write.
    Lasting(Problem),
    Unknown,
    /// The report says that an attempt failed, and is the same whatever the error was.
    Untold,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Throttled,
    TimedOut,
    Unavailable,
    InProgress,
    InUse,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Credentials,
    Permission,
    Configuration,
    Protection,
    /// A Job of the cleanup, such as a Helm hook, has run and failed.
    FailedJob,
    /// The project or a rule file names this very state as a reason to give up.
    Documented,
}

/// These patterns match in any case, and inside a longer code too, since a match only withholds a write.
const PASSING: [(Wait, &str); 5] = [
    (
        Wait::Throttled,
        r"throttl|request ?limit ?exceeded|too ?many ?(?:requests|updates)|rate[ _-]?(?:limit|exceeded)|slow ?down|resource[ _]?exhausted|quota exceeded for quota metric|(?:response|status ?code|status|code|error|http) 429\b",
    ),
    (Wait::TimedOut, r"time ?out|timed[ -]?out|deadline[ _]?exceeded|context cancell?ed"),
    (
        Wait::Unavailable,
        r"service ?unavailable|temporarily[ _]unavailable|server ?(?:is )?busy|internal ?(?:server ?)?(?:error|failure)|bad ?gateway|backend ?error|\bretryable ?error|connection (?:reset|refused)|\bdial (?:tcp|udp)|unable to handle the request|\betcdserver|signature (?:expired|not yet current)|code unavailable|transport is closing|\beof\b|the object has been modified|(?:response|status ?code|status|code|error|http) 50[0234]\b",
    ),
    (
        Wait::InProgress,
        r"in[ _-]?progress|(?:already|still|currently|is) being (?:deleted|modified|updated)|(?:still|already) deleting|concurrent ?modification|operation ?not ?done|prior ?request ?not ?complete|resource ?(?:is )?not ?ready|(?:retry|try again) (?:after|later)",
    ),
    (
        Wait::InUse,
        r"dependency ?violation|(?-i:InUse)|\bin[ _-]use\b|(?:being|still) used|has (?:dependenc|(?:a )?dependent)|delete ?conflict|still (?:attached|associated|referenced)",
    ),
];

/// These patterns match whole words. A code must have its own case, and `_` is a name.
const LASTING: [(Problem, &str); 5] = [
    (
        Problem::Credentials,
        r"InvalidClientTokenId|SignatureDoesNotMatch|InvalidSignatureException|UnrecognizedClientException|InvalidAccessKeyId|AuthFailure|ExpiredToken|WebIdentityErr|invalid_client|unauthorized_client|invalid_grant|AADSTS(?:7000222|7000215|700016|700027|7000112|70021|700213|90002|900023)|(?i:401 unauthorized|identity not found|(?:bad|invalid) credentials|password authentication failed)",
    ),
    (
        Problem::Permission,
        r"AccessDenied|AccessDeniedException|UnauthorizedOperation|AuthorizationFailed|OptInRequired|PermissionDenied|PERMISSION_DENIED|(?i:access (?:is )?denied|permission (?:_ )?denied|not authorized to perform|required _ permission|user _ cannot [a-z]+ resource _)",
    ),
    (
        Problem::Configuration,
        r"(?i:(?:secret|configmap|serviceaccount)s? [^ ]+ (?:not found|does not exist)|no matches for kind|unable to create new content in namespace)",
    ),
    (
        Problem::Protection,
        r"ScopeLocked|disableApiTermination|(?i:(?:deletion|termination) protection)",
    ),
    (Problem::FailedJob, r"BackoffLimitExceeded|not ready status Failed"),
];

/// An error that fits several patterns gets the first one's class, so any sign that it passes wins.
static PATTERNS: LazyLock<(RegexSet, Vec<Class>)> = LazyLock::new(|| {
    let passing = PASSING.map(|(wait, words)| (format!("(?i-u:{words})"), Class::Passing(wait)));
    let lasting = LASTING
        .map(|(problem, words)| (format!("(?:^| )(?:{words})(?: |$)"), Class::Lasting(problem)));
    let (patterns, classes): (Vec<_>, _) = passing.into_iter().chain(lasting).unzip();
    (RegexSet::new(patterns).expect("the patterns are fixed and covered by tests"), classes)
});

impl Class {
    pub fn of(error: &str) -> Self {
        let (patterns, classes) = &*PATTERNS;
        let first = patterns.matches(&without_names(error)).into_iter().next();
        first.map_or(Self::Unknown, |index| classes[index])
    }

    pub fn wait(self) -> Option<Wait> {
        match self {
            Self::Passing(wait) => Some(wait),
            _ => None,
        }
    }

    pub fn is_lasting(self) -> bool {
        matches!(self, Self::Lasting(_))
    }
}

impl Wait {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Throttled => "throttling passes by itself",
            Self::TimedOut => "a timeout shows only that it is slow",
            Self::Unavailable => "a server's error is tried again",
            Self::InProgress => "an operation is still in progress",
            Self::InUse => "what still uses it may go by itself",
        }
    }
}

#[test]
fn only_a_recognised_error_is_lasting() {
    use Class::{Lasting, Passing, Unknown};
    for (error, class) in [
        ("api error RequestLimitExceeded: Request limit exceeded.", Passing(Wait::Throttled)),
        ("ThrottlingException: Rate exceeded", Passing(Wait::Throttled)),
        ("googleapi: Error 429: Quota exceeded", Passing(Wait::Throttled)),
        ("googleapi: Error 403: rateLimitExceeded", Passing(Wait::Throttled)),
        ("context deadline exceeded", Passing(Wait::TimedOut)),
        ("AttemptDeadlineExceeded", Passing(Wait::TimedOut)),
        ("dial tcp 192.0.2.1:443: i/o timeout", Passing(Wait::TimedOut)),
        ("https response error StatusCode: 503", Passing(Wait::Unavailable)),
        ("WebIdentityErr: caused by ServiceUnavailable", Passing(Wait::Unavailable)),
        ("rpc error: code = Unavailable desc = closing", Passing(Wait::Unavailable)),
        ("Delete \"https://example.com\": EOF", Passing(Wait::Unavailable)),
        ("connect: connection refused", Passing(Wait::Unavailable)),
        ("googleapi: Error 400: resourceNotReady", Passing(Wait::InProgress)),
        ("AnotherOperationInProgress", Passing(Wait::InProgress)),
        ("The NIC is reserved. Please retry after 180 seconds.", Passing(Wait::InProgress)),
        ("DependencyViolation: The vpc has dependencies", Passing(Wait::InUse)),
        ("InvalidGroup.InUse", Passing(Wait::InUse)),
        ("The network resource is already being used by", Passing(Wait::InUse)),
        ("InvalidClientTokenId for admin user", Lasting(Problem::Credentials)),
        (r#"{"error": "invalid_client"}"#, Lasting(Problem::Credentials)),
        ("AADSTS7000222: The keys are expired.", Lasting(Problem::Credentials)),
        ("StatusCode: 403, RequestID: 9b-429-503c, AccessDenied", Lasting(Problem::Permission)),
        ("Client.UnauthorizedOperation for session-timeout-1h", Lasting(Problem::Permission)),
        ("AccessDenied: arn:aws:s3:::timeout", Lasting(Problem::Permission)),
        ("Permission 'storage.buckets.delete' denied", Lasting(Problem::Permission)),
        (r#"User "a" cannot delete resource "pods""#, Lasting(Problem::Permission)),
        (r#"secrets "throttle" not found"#, Lasting(Problem::Configuration)),
        (r#"Secret \"keys\" not found"#, Lasting(Problem::Configuration)),
        ("409: ScopeLocked. Remove the lock and try again.", Lasting(Problem::Protection)),
        ("job web-drain failed: BackoffLimitExceeded", Lasting(Problem::FailedJob)),
        ("resource Job/shop/drain not ready. status: Failed", Lasting(Problem::FailedJob)),
        ("Modify its 'disableApiTermination' attribute", Lasting(Problem::Protection)),
        ("dial tcp 192.0.2.1:443: connect: permission denied", Passing(Wait::Unavailable)),
        ("the server is currently unable to handle the request", Passing(Wait::Unavailable)),
        ("etcdserver: leader changed", Passing(Wait::Unavailable)),
        ("SignatureDoesNotMatch: Signature expired", Passing(Wait::Unavailable)),
        ("OperationNotPermitted: You may not manage 'ela-attach' attachments.", Unknown),
        ("cannot delete bucket access-denied-logs", Unknown),
        ("cannot delete logs/AccessDenied", Unknown),
        ("cannot delete accessdenied", Unknown),
        ("AADSTS90033: A transient error has occurred.", Unknown),
        ("BucketNotEmpty", Unknown),
        ("the gremlins are at lunch", Unknown),
    ] {
        assert_eq!(Class::of(error), class, "{error}");
    }
}
