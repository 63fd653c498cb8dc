//! Reading: the live API and dumps behind one interface.

pub mod api;
mod connect;
mod discovery;
mod dump;
mod flags;
mod gap;
mod id;
pub mod kinds;
mod kubeconfig;
mod live;
mod object;
mod query;
mod reader;
mod snapshot;
mod types;

use jiff::Timestamp;

pub use connect::plain_client;
pub use dump::Dump;
pub use flags::ConnectionFlags;
pub use gap::{Gap, GapReason};
pub use id::{Kind, ObjectId};
pub use kubeconfig::{is_loopback, merged as merged_kubeconfig};
pub use live::Live;
pub use object::{Condition, Obj, Object};
pub use query::{Filter, ListQuery, LogQuery, Probe, Reply};
pub use reader::{Read, Reader};
pub use snapshot::Snapshot;
pub use types::{ResourceType, Types};

/// Where objects come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Live(&'a Live),
    Dump(&'a Dump),
}

impl<'a> Source<'a> {
    pub fn types(self) -> &'a Types {
        match self {
            Self::Live(live) => &live.types,
            Self::Dump(dump) => &dump.types,
        }
    }

    /// The server's clock, or the time of capture.
    pub fn now(self) -> Timestamp {
        match self {
            Self::Live(live) => live.api.now(),
            Self::Dump(dump) => dump.captured_at,
        }
    }

    pub fn is_dump(self) -> bool {
        matches!(self, Self::Dump(_))
    }

    /// Where this is, for a reader who may have mistyped the context.
    pub fn describe(self) -> String {
        match self {
            Self::Live(live) => match &live.context {
                Some(context) => format!("context {context} ({})", live.api.server),
                None => live.api.server.clone(),
            },
            Self::Dump(_) => "the dump".to_owned(),
        }
    }

    async fn get(self, id: &ObjectId) -> Result<Option<Obj>, Gap> {
        match self {
            Self::Live(live) => live.get(id).await,
            Self::Dump(dump) => dump.get(id).map(Some),
        }
    }

    pub async fn list(self, query: &ListQuery) -> Result<Vec<Obj>, Gap> {
        match self {
            Self::Live(live) => live.list(query).await,
            Self::Dump(dump) => Ok(dump.list(query)),
        }
    }

    async fn probe(self, probe: &Probe) -> Result<Reply, Gap> {
        match self {
            Self::Live(live) => live.probe(probe).await,
            Self::Dump(_) => Err(Gap::not_in_dump(probe)),
        }
    }

    async fn log(self, query: &LogQuery) -> Result<std::rc::Rc<str>, Gap> {
        match self {
            Self::Live(live) => live.log(query).await,
            Self::Dump(_) => Err(Gap::not_in_dump(query)),
        }
    }
}
