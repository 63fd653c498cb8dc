//! Where objects come from: an API server, a dump or a recording.

mod dump;
mod live;
pub mod recording;

use std::rc::Rc;

use jiff::Timestamp;

pub use dump::{Dump, Manifest, Saved};
pub use live::{Change, Changes, Journal, LeaseTerms, Live, Reading};
pub use recording::{Reads, Recording};

use crate::model::{
    Discovery, Gap, ListQuery, Listing, Log, LogQuery, Obj, ObjectId, Probe, Reply,
};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Live(&'a Live),
    Dump(&'a Dump),
    Recording(&'a Recording),
}

impl<'a> Source<'a> {
    pub fn types(self) -> &'a Discovery {
        match self {
            Self::Live(live) => &live.types,
            Self::Dump(dump) => &dump.types,
            Self::Recording(recording) => &recording.types,
        }
    }

    /// The server's clock, or the time of capture.
    pub fn now(self) -> Timestamp {
        match self {
            Self::Live(live) => live.api.now(),
            Self::Dump(dump) => dump.captured_at,
            Self::Recording(recording) => recording.origin.observed_at,
        }
    }

    /// For a dump that took a while to collect: the earliest that an object can have been read.
    pub fn began_at(self) -> Option<Timestamp> {
        match self {
            Self::Live(_) => None,
            Self::Dump(dump) => dump.began_at,
            Self::Recording(recording) => recording.origin.began_at,
        }
    }

    /// For a dump that does not show when it was saved: the latest that it can have been.
    pub fn saved_by(self) -> Option<Timestamp> {
        match self {
            Self::Live(_) => None,
            Self::Dump(dump) => dump.saved_by,
            Self::Recording(recording) => recording.origin.saved_by,
        }
    }

    /// It can show no absence. A recording of a cluster can.
    pub fn is_dump(self) -> bool {
        match self {
            Self::Live(_) => false,
            Self::Dump(_) => true,
            Self::Recording(recording) => recording.origin.is_dump,
        }
    }

    /// Where this is, for a reader who may have mistyped the context.
    pub fn describe(self) -> String {
        match self {
            Self::Live(live) => match &live.context {
                Some(context) => format!("context {context} ({})", live.api.server),
                None => live.api.server.clone(),
            },
            Self::Dump(_) => "the dump".to_owned(),
            Self::Recording(recording) => recording.origin.source.clone(),
        }
    }

    /// What a dump passed over.
    pub fn notes(self) -> &'a [String] {
        match self {
            Self::Live(_) => &[],
            Self::Dump(dump) => &dump.notes,
            Self::Recording(recording) => &recording.origin.notes,
        }
    }

    /// Files and objects that could not be parsed.
    pub fn flaws(self) -> &'a [Gap] {
        match self {
            Self::Live(_) => &[],
            Self::Dump(dump) => &dump.gaps,
            Self::Recording(recording) => &recording.origin.flaws,
        }
    }

    pub async fn get(self, id: &ObjectId) -> Result<Option<Obj>, Gap> {
        match self {
            Self::Live(live) if id.kind == crate::model::kinds::SELF_REVIEW => {
                Ok(live.caller(id).await)
            }
            Self::Live(live) => live.get(id).await,
            Self::Dump(dump) => dump.get(id).map(Some),
            Self::Recording(recording) => recording.get(id),
        }
    }

    pub async fn list(self, query: &ListQuery) -> Result<Listing, Gap> {
        match self {
            Self::Live(live) => live.list(query).await,
            Self::Dump(dump) => dump.list(query).map(Listing::from),
            Self::Recording(recording) => recording.list(query).map(Listing::from),
        }
    }

    pub async fn probe(self, probe: &Probe) -> Result<Reply, Gap> {
        match self {
            Self::Live(live) => live.probe(probe).await,
            Self::Dump(_) => Err(Gap::not_in_dump(probe)),
            Self::Recording(recording) => recording.probe(probe),
        }
    }

    pub async fn log(self, query: &LogQuery) -> Result<Rc<Log>, Gap> {
        let log = match self {
            Self::Live(live) => live.log(query).await,
            Self::Dump(dump) => dump.log(query),
            Self::Recording(recording) => recording.log(query),
        };
        log.map(Rc::new)
    }
}
