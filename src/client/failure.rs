//! How a call to the API server fails, and what each failure shows.

use std::fmt;
use std::time::Duration;

use kube::core::Status;

use crate::text::{self, duration};

#[derive(Debug)]
pub enum Failure {
    /// `status.reason` is empty where the body was not a Kubernetes `Status`.
    Refused {
        status: Box<Status>,
        retry_after: Option<Duration>,
    },
    Timeout(Duration),
    Credentials(String),
    Transport(String),
    /// The server was reached, and one side refused the other's certificate or ciphers.
    Tls(String),
    /// A success whose body is not what was asked for.
    Garbled(String),
    /// No request can be made for that name.
    Unsendable(String),
}

impl Failure {
    pub fn status(&self) -> Option<&Status> {
        match self {
            Self::Refused { status, .. } => Some(status),
            _ => None,
        }
    }

    pub fn code(&self) -> Option<u16> {
        self.status().map(|status| status.code)
    }

    /// A webhook, a policy or the schema refused, rather than RBAC or a failed `test`.
    pub fn is_from_admission(&self) -> bool {
        // A mutating policy does not give its kind, and a match condition that fails names no webhook.
        let named = [
            "failed calling webhook",
            "admission webhook",
            " denied request",
            "' resulted in error: ",
        ];
        self.status().is_some_and(|status| {
            let has_causes =
                status.details.as_ref().is_some_and(|details| !details.causes.is_empty());
            named.iter().any(|words| status.message.contains(words))
                || (status.code == 422 && has_causes)
        })
    }

    pub fn refuses_dry_runs(&self) -> bool {
        let message = self
            .status()
            .map(|it| it.message.to_lowercase().replace([' ', '-'], ""))
            .unwrap_or_default();
        // An object's own name stands in quotes, and may have those words too.
        self.is_from_admission()
            && message.split('"').step_by(2).any(|words| words.contains("dryrun"))
    }

    /// The same call may succeed a little later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Refused { status, .. } => {
                matches!(status.code, 408 | 429 | 500..) && !self.is_from_admission()
            }
            Self::Timeout(_) | Self::Transport(_) | Self::Tls(_) | Self::Garbled(_) => true,
            Self::Credentials(_) | Self::Unsendable(_) => false,
        }
    }

    /// The server says that this very object is missing: not its type, route or namespace.
    pub fn says_absent(&self, plural: &str, name: &str) -> bool {
        self.status().is_some_and(|status| {
            let (named, kind) = status.details.as_ref().map_or(("", ""), |it| (&it.name, &it.kind));
            status.code == 404
                && status.reason == "NotFound"
                && (named == name
                    || (named.is_empty() && status.message.contains(&format!("{name:?}"))))
                && (kind != "namespaces" || plural == "namespaces")
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused { status, .. } => {
                write!(out, "HTTP {}: {}", status.code, text::excerpt(&status.message))
            }
            Self::Timeout(deadline) => write!(out, "no answer in {}", duration::brief(*deadline)),
            Self::Credentials(cause)
            | Self::Transport(cause)
            | Self::Tls(cause)
            | Self::Unsendable(cause) => out.write_str(cause),
            Self::Garbled(cause) => write!(out, "the reply makes no sense: {cause}"),
        }
    }
}
