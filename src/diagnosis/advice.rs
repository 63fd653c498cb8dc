//! What a person can do about a cause.

use crate::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub summary: String,
    /// Arguments for kubectl, without the connection flags.
    pub kubectl: Option<Vec<String>>,
    /// Where to run that, as in an `ObjectId`.
    pub cluster: String,
    /// What running that destroys for good, as in "the cluster".
    pub destroys: Option<&'static str>,
}

impl Advice {
    pub fn new(summary: &str, kubectl: Option<Vec<String>>) -> Self {
        Self { summary: text::excerpt(summary), kubectl, cluster: String::new(), destroys: None }
    }

    pub fn on(self, cluster: &str) -> Self {
        Self { cluster: cluster.to_owned(), ..self }
    }

    pub fn only_reads(&self) -> bool {
        let verb = self.kubectl.as_ref().and_then(|words| words.first());
        self.kubectl.iter().flatten().any(|word| word == "--dry-run=server")
            || verb.is_some_and(|it| ["logs", "get", "describe", "auth"].contains(&it.as_str()))
    }
}

/// Access that the user has not given, and with which `why` would see more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Further {
    /// By its name.
    Cluster(String),
    /// With what it would tell, as in "name what is in the VPC".
    Aws(&'static str),
}
