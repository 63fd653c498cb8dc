//! What could not be read, and why.

use serde::{Deserialize, Serialize};

use super::{Kind, holds_credentials};
use crate::text;

const SILENT: &str = "that API does not answer";

/// Something that could not be read. It is never taken to be absent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Gap {
    pub reason: GapReason,
    /// What was asked for.
    pub what: String,
    pub message: String,
    /// The permission that would close the gap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permission: Option<Box<Permission>>,
    /// The type that a dump lacks, as `kubectl get` takes it.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub lacking_type: Option<Box<str>>,
    /// The namespace in which the dump lacks that type. It is absent for the whole cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<Box<str>>,
    /// Absent for the cluster that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum GapReason {
    Forbidden,
    Timeout,
    Failed,
    Malformed,
    NotInDump,
    // A look ahead had no way to find it out.
    Unchecked,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Permission {
    pub verb: String,
    pub group: String,
    pub resource: String,
    /// Absent where it is needed for the whole cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

impl Permission {
    /// As `kubectl auth can-i` writes it: `RESOURCE.GROUP/SUBRESOURCE`.
    pub fn target(&self) -> String {
        let (resource, subresource) =
            self.resource.split_at(self.resource.find('/').unwrap_or(self.resource.len()));
        let dot = if self.group.is_empty() { "" } else { "." };
        format!("{resource}{dot}{}{subresource}", self.group)
    }

    pub fn scope(&self) -> String {
        self.namespace.as_ref().map_or("cluster-wide".to_owned(), |name| format!("in {name}"))
    }
}

impl Gap {
    pub fn new(reason: GapReason, what: impl ToString, message: &str) -> Self {
        let what = text::printable(&what.to_string());
        let message = text::excerpt(message);
        Self {
            reason,
            what,
            message,
            permission: None,
            lacking_type: None,
            namespace: None,
            cluster: None,
        }
    }

    pub fn on(self, cluster: &str) -> Self {
        Self { what: format!("{} on {cluster}", self.what), cluster: Some(cluster.into()), ..self }
    }

    pub fn not_in_dump(what: impl ToString) -> Self {
        Self::new(GapReason::NotInDump, what, "not in the dump")
    }

    pub fn unchecked(what: impl ToString, why: &str) -> Self {
        Self::new(GapReason::Unchecked, what, why)
    }

    /// The objects behind this APIService cannot be listed. Its name is `VERSION.GROUP`.
    pub fn of_silent_api(name: &str) -> Self {
        let (version, group) = name.split_once('.').unwrap_or((name, ""));
        Self::new(GapReason::Failed, format!("objects in {group}/{version}"), SILENT)
    }

    pub fn of_type(self, kind: &Kind) -> Self {
        Self { lacking_type: Some(kind.argument().into()), ..self }
    }

    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: (!namespace.is_empty()).then(|| namespace.into()), ..self }
    }

    pub fn forbidden(what: impl ToString, permission: Permission) -> Self {
        let message = format!(
            "forbidden; ask for {} on {} {}",
            permission.verb,
            permission.target(),
            permission.scope()
        );
        Self {
            permission: Some(Box::new(permission)),
            ..Self::new(GapReason::Forbidden, what, &message)
        }
    }

    pub fn is_about_credentials(&self) -> bool {
        self.permission.as_ref().is_some_and(|it| holds_credentials(&it.group, &it.resource))
    }

    /// The API server itself has throttled the request or failed at it.
    pub fn was_turned_away(&self) -> bool {
        self.is_transient() && self.message != SILENT
    }

    /// Asking again may give an answer.
    pub fn is_transient(&self) -> bool {
        matches!(self.reason, GapReason::Timeout | GapReason::Failed)
    }
}
