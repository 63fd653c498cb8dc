//! What lies behind a cause.

use std::fmt;

use super::Hold;
use crate::model::ObjectId;

/// Causes with one origin are one problem: they are shown together, and their steps age only once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// Nothing narrower than the rule, by its ID.
    Rule(&'static str),
    /// Such as a controller's workload, a Node or an APIService.
    Object(ObjectId),
    /// Something that has a name but no object here, such as a controller that was not found.
    Name(String),
    Pause(ObjectId),
    Missing(ObjectId),
    /// The agent in another cluster, by that cluster's name.
    Agent(String),
    Webhook(String),
    /// Whoever owns this hold.
    Owner(Hold),
    /// The user, who named this hold.
    Named(Hold),
}

impl Origin {
    /// What receipts store and compare, so it never changes.
    pub fn key(&self) -> String {
        match self {
            Self::Rule(id) => format!("rule:{id}"),
            Self::Object(id) => format!("object:{}", id.path()),
            Self::Name(name) => format!("name:{name}"),
            Self::Pause(id) => format!("pause:{}", id.path()),
            Self::Missing(id) => format!("missing:{}", id.path()),
            Self::Agent(cluster) => format!("agent:{cluster}"),
            Self::Webhook(name) => format!("webhook:{name}"),
            Self::Owner(hold) => format!("owner:{}", hold.key()),
            Self::Named(hold) => format!("named:{}", hold.key()),
        }
    }
}

/// A receipt's `origin`. A receipt that has no `originKey` is matched by this.
impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rule(id) => out.write_str(id),
            Self::Object(id) => id.fmt(out),
            Self::Name(name) => out.write_str(name),
            Self::Pause(id) => write!(out, "pause of {id}"),
            Self::Missing(id) => write!(out, "loss of {id}"),
            Self::Agent(cluster) => write!(out, "agent of {cluster}"),
            Self::Webhook(name) => write!(out, "webhook {name}"),
            Self::Owner(hold) => hold.fmt(out),
            Self::Named(hold) => write!(out, "{hold}, which was named"),
        }
    }
}

impl From<&ObjectId> for Origin {
    fn from(id: &ObjectId) -> Self {
        Self::Object(id.clone())
    }
}
