//! Objects, their types, and what can be asked about them. Nothing here does any I/O.

mod credentials;
mod discovery;
mod gap;
mod id;
pub mod kinds;
mod log;
mod object;
mod query;
mod selector;

pub use credentials::holds_credentials;
pub use discovery::{Discovery, ResourceType, group_path};
pub use gap::{Gap, GapReason, Permission};
pub use id::{Kind, ObjectId, WorkloadName, family_of, split_api_version};
pub use log::Log;
pub use object::{
    Condition, Obj, Object, Opaque, OwnerReference, SavedObject, dedup_by_uid, drop_nulls, pointer,
};
pub use query::{Filter, Hint, ListQuery, Listing, LogQuery, Probe, Reply};
pub use selector::Selector;
