//! What a rule can ask AWS, and what it hears back.

use std::fmt;

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

use super::holders::Holder;
use super::resource::{Place, Resource};

pub trait Oracle {
    /// `Err` says why there is no definite answer.
    fn answer<'a>(&'a self, question: &'a Question) -> LocalBoxFuture<'a, Result<Finding, String>>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Question {
    pub place: Place,
    pub about: About,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum About {
    Existence(Resource),
    Holders(Resource),
}

/// Recordings store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Finding {
    /// By the ID that deletes it.
    Exists(String),
    /// With what shows it. The account and the region were proved first.
    Gone(String),
    HeldBy(Vec<Holder>),
}

impl fmt::Display for About {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Existence(resource) => resource.fmt(out),
            Self::Holders(resource) => write!(out, "what holds {resource}"),
        }
    }
}
