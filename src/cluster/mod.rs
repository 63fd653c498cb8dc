//! Reading: the live API, dumps and recordings behind one interface.

pub mod api;
mod connect;
mod direct;
mod discovery;
mod dump;
mod flags;
mod gap;
mod id;
pub mod kinds;
mod kubeconfig;
mod live;
mod log;
mod object;
mod query;
mod reader;
mod recording;
mod selector;
mod snapshot;
mod source;
mod types;

pub use connect::plain_client;
pub use dump::{Dump, Saved};
pub use flags::ConnectionFlags;
pub use gap::{Gap, GapReason};
pub use id::{Kind, ObjectId};
pub use kubeconfig::{is_loopback, merged as merged_kubeconfig};
pub use live::Live;
pub use log::Log;
pub use object::{Condition, Obj, Object, Opaque, dedup_by_uid, pointer};
pub use query::{Filter, ListQuery, Listing, LogQuery, Probe, Reply};
pub use reader::{Read, Reader};
pub use recording::{Reads, Recording};
pub use selector::Selector;
pub use snapshot::{Progress, Snapshot};
pub use source::Source;
pub use types::{ResourceType, Types};
