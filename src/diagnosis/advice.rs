//! What a person can do about a cause.

use crate::model::ObjectId;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Advice {
    /// It is printed right above the command, so it holds any condition for running that.
    pub summary: String,
    /// These are arguments for kubectl, without the connection flags.
    pub kubectl: Option<Vec<String>>,
    /// The command is to be run on this cluster, which is named as in an `ObjectId`.
    pub cluster: String,
    /// The command destroys this for good, as in "the cluster".
    pub destroys: Option<&'static str>,
    /// It would fit any cause of its kind, so advice for this very state replaces it.
    pub is_generic: bool,
    pub assumes: Option<Assumption>,
}

/// Advice rests on this, and an explanation checks it against the evidence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// This object has gone, and can be created again.
    CanCreate(ObjectId),
    /// The API server's calls reach the running Pods behind this Service, so their log has the fault.
    CallsReach(ObjectId),
}

impl Advice {
    pub fn new(summary: &str, kubectl: Option<Vec<String>>) -> Self {
        let (cluster, destroys, is_generic, assumes) = Default::default();
        Self { summary: text::excerpt(summary), kubectl, cluster, destroys, is_generic, assumes }
    }

    /// This is for an object that a controller needs in order to finish, and that has gone.
    pub fn creating(id: &ObjectId) -> Self {
        let summary = format!("Restore {id}; the controller then tries again.");
        Self { assumes: Some(Assumption::CanCreate(id.clone())), ..Self::new(&summary, None) }
    }

    pub fn generic(self) -> Self {
        Self { is_generic: true, ..self }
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
