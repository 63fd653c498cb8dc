//! What a rule can ask AWS.

use std::fmt;

use super::resource::Resource;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum About {
    Existence(Resource),
    Holders(Resource),
}

impl fmt::Display for About {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Existence(resource) => resource.fmt(out),
            Self::Holders(resource) => write!(out, "what holds {resource}"),
        }
    }
}
