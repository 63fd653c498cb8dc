//! The common kinds of error, told by their words.

use std::sync::LazyLock;

use regex::Regex;

use super::wording::pattern;
use crate::rules::support::failure::{Class, Wait};

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// RBAC refuses. The resource has its group, as `kubectl auth can-i` takes it.
    Forbidden {
        user: String,
        verb: String,
        resource: String,
        namespace: Option<String>,
    },
    NamespaceTerminating(String),
    WebhookDown(String),
    /// With the webhook that makes an issue of it, if one does.
    Missing {
        kind: String,
        name: String,
        webhook: Option<String>,
    },
    WebhookDenies(String),
    NoSuchType(String),
    /// A cloud or another service refuses, perhaps naming the permission.
    Denied(Option<String>),
    BadCredentials,
    Protected,
    InUse,
    Unreachable,
    /// Something outside the cluster is not found.
    NotFound,
    Paused,
    Throttled,
    InProgress,
    TimedOut,
    /// Someone else wrote to the object just before its finalizer was to come off.
    Conflict,
}

static FORBIDDEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"User "([^"]+)" cannot ([\w]+) resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?"#,
    )
});
static TERMINATING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"new content in namespace ([^ ]+) because it is being terminated"));
static WEBHOOK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"failed calling webhook "([^"]+)"|admission webhook "([^"]+)" denied"#)
});
static MISSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\b([a-z][\w]+)(?:\.[a-z0-9.-]+)? "([^" ]+)" (?:is |was )?(?:not found|does not exist)"#,
        r#"|\b(secret|configmap|serviceaccount|[a-z]+class) '?([a-z0-9][a-z0-9./-]*)'? (?:is |was )?(?:not found|does not exist)"#,
    ))
});
static NO_SUCH_TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"no matches for kind "([\w]+)""#));
static PERMISSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"not authorized to perform: ([\w:-]+)|to perform action '([^']+)'|permission '([^']+)' denied",
        r"|required '([^']+)' permission|does not have ([a-z]+\.[a-z]+\.[a-z]+) access",
    ))
});
/// The first that fits is used.
static BY_WORDS: LazyLock<[(Regex, Meaning); 7]> = LazyLock::new(|| {
    [
        (
            r"InvalidClientTokenId|ExpiredToken|AuthFailure|NoCredentialProviders|InvalidAccessKeyId|SignatureDoesNotMatch|AADSTS|invalid_(?:client|grant)|\bunauthorized\b|unauthenticated|authentication failed|(?:invalid|bad|expired|refresh cached|retrieve) credentials|token (?:is |has )?expired",
            Meaning::BadCredentials,
        ),
        (r"(?:delet(?:e|ion)|termination)[ _-]?protect|ScopeLocked|prevent[ _-]?(?:destroy|delet)|DoNotTerminate", Meaning::Protected),
        (
            r"access ?(?:is )?denied|UnauthorizedOperation|AuthorizationFailed|not authorized|permission[ _]?denied|insufficient (?:permission|privilege)|(?:code|error|response|status)[ :=]+403\b|\b403 forbidden",
            Meaning::Denied(None),
        ),
        (r"not ?empty|used by|referenced by|depends? on it|dependents|still (?:has|have|contains?|exists?)|not (?:been )?cleaned up", Meaning::InUse),
        (r"dial (?:tcp|udp)|no such host|connection refused|no route to host|unreachable|x509:|UnknownHostException", Meaning::Unreachable),
        (r"\bpaused\b|ReconcilePaused|\bis suspended\b", Meaning::Paused),
        (r"not ?found|does ?not ?exist|wasn't found|NoSuch[a-z]+|no longer exists", Meaning::NotFound),
    ]
    .map(|(words, meaning)| (pattern(words), meaning))
});

impl Meaning {
    pub fn of(text: &str) -> Option<Self> {
        let text = &text.replace("\\\"", "\"");
        let groups = |found: regex::Captures| -> Vec<String> {
            found.iter().skip(1).flatten().map(|it| it.as_str().to_owned()).collect()
        };
        let first = |pattern: &Regex| Some(groups(pattern.captures(text)?).remove(0));
        if let Some([user, verb, resource, group, namespace @ ..]) =
            FORBIDDEN.captures(text).map(groups).as_deref()
        {
            let (resource, part) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
            let resource = format!("{}{part}", format!("{resource}.{group}").trim_end_matches('.'));
            return Some(Self::Forbidden {
                user: user.clone(),
                verb: verb.clone(),
                resource,
                namespace: namespace.first().cloned(),
            });
        }
        if super::wording::is_lost_race(&text.to_lowercase()) {
            return Some(Self::Conflict);
        }
        if let Some(namespace) = first(&TERMINATING) {
            return Some(Self::NamespaceTerminating(namespace));
        }
        if let Some(down) = WEBHOOK.captures(text).and_then(|it| it.get(1)) {
            return Some(Self::WebhookDown(down.as_str().to_owned()));
        }
        let webhook = first(&WEBHOOK);
        if let Some([kind, name]) = MISSING.captures(text).map(groups).as_deref() {
            return Some(Self::Missing { kind: kind.clone(), name: name.clone(), webhook });
        }
        let named =
            webhook.map(Self::WebhookDenies).or_else(|| first(&NO_SUCH_TYPE).map(Self::NoSuchType));
        let named = named.or_else(|| first(&PERMISSION).map(|it| Self::Denied(Some(it))));
        let by_words =
            || BY_WORDS.iter().find(|(words, _)| words.is_match(text)).map(|(_, it)| it.clone());
        named.or_else(|| match (Class::of(text).wait(), by_words()) {
            (Some(Wait::Throttled), _) => Some(Self::Throttled),
            (Some(Wait::InUse), None | Some(Self::NotFound)) => Some(Self::InUse),
            (Some(Wait::InProgress), None) => Some(Self::InProgress),
            (Some(Wait::TimedOut), None) => Some(Self::TimedOut),
            (_, by_words) => by_words,
        })
    }

    /// It is an error, even where its words or its level do not say so.
    pub fn is_failure(&self) -> bool {
        !self.passes()
            && !matches!(self, Self::InUse | Self::Paused | Self::NotFound | Self::TimedOut)
    }

    pub fn passes(&self) -> bool {
        matches!(self, Self::Throttled | Self::InProgress | Self::Conflict)
    }

    /// `None` where the controller's own words say it best.
    pub fn headline(&self, subject: &str, gist: &str) -> Option<String> {
        Some(match self {
            Self::Forbidden { verb, resource, namespace, .. } => {
                let place = namespace.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
                format!("{subject} is denied by RBAC: it may not {verb} {resource}{place}")
            }
            Self::NamespaceTerminating(_) => {
                format!(
                    "{subject} cannot create what its cleanup needs, because the namespace is terminating"
                )
            }
            Self::WebhookDown(webhook) => {
                format!("{subject} is blocked by webhook {webhook}, which cannot be called")
            }
            Self::Missing { kind, name, webhook: Some(webhook) } => {
                format!("Webhook {webhook} refuses updates, because {kind} \"{name}\" is not found")
            }
            Self::Missing { kind, name, .. } => {
                format!("{subject} fails: {kind} \"{name}\" not found")
            }
            Self::WebhookDenies(webhook) => {
                format!("{subject} is refused by webhook {webhook}: {gist}")
            }
            Self::Denied(Some(permission)) => {
                format!("{subject} is denied {permission}")
            }
            Self::Throttled => format!("{subject} is being throttled: {gist}"),
            _ => return None,
        })
    }
}

#[test]
fn the_common_errors_are_recognised() {
    let text = str::to_owned;
    let missing =
        |kind, name| Meaning::Missing { kind: text(kind), name: text(name), webhook: None };
    for (message, meaning) in [
        (
            r#"jobs.batch is forbidden: unable to create new content in namespace shop because it is being terminated"#,
            Meaning::NamespaceTerminating(text("shop")),
        ),
        (
            r#"failed calling webhook "a.example.com": service "a" not found"#,
            Meaning::WebhookDown(text("a.example.com")),
        ),
        (r#"cannot get credentials: Secret \"keys\" not found"#, missing("Secret", "keys")),
        ("secret shop/keys does not exist", missing("secret", "shop/keys")),
        (
            "Error 403: Permission 'storage.buckets.delete' denied",
            Meaning::Denied(Some(text("storage.buckets.delete"))),
        ),
        (
            "does not have authorization to perform action 'Microsoft.Compute/disks/delete'",
            Meaning::Denied(Some(text("Microsoft.Compute/disks/delete"))),
        ),
        ("StatusCode: 403, InvalidClientTokenId", Meaning::BadCredentials),
        (
            "Cannot delete protected DB Instance, please disable deletion protection",
            Meaning::Protected,
        ),
        ("BucketNotEmpty", Meaning::InUse),
        ("dial tcp 192.0.2.1:5432: i/o timeout", Meaning::Unreachable),
        ("Error 403: rateLimitExceeded", Meaning::Throttled),
    ] {
        assert_eq!(Meaning::of(message), Some(meaning), "{message}");
    }
}
