//! What was read from the server, so that a wait can watch just that.

use futures::stream::LocalBoxStream;
use futures::{StreamExt, stream};
use kube::core::WatchEvent;
use serde::Deserialize;

use super::pages::watch_call;
use crate::client::Failure;
use crate::model::{Filter, Gap, ListQuery, Listing, Obj, ObjectId, kinds};
use crate::source::Live;

#[derive(Default)]
pub struct Journal {
    pub readings: Vec<Reading>,
    /// A read failed, and may succeed later.
    pub has_failure: bool,
}

#[derive(Clone)]
pub struct Reading {
    pub query: ListQuery,
    pub objects: Vec<Obj>,
    /// The list's `resourceVersion`. A get has none.
    pub read_at: Option<String>,
    /// A scan came across objects of this type, whether it kept them or not.
    pub is_occupied: bool,
}

pub enum Change {
    Added(ObjectId),
    /// With its terms, if it is a Lease.
    Modified(ObjectId, LeaseTerms),
    /// The same, for an object that is deleting.
    Deleting(ObjectId, LeaseTerms),
    Deleted(ObjectId),
    /// The watch has ended, or began too late, so anything may have changed.
    Unknown,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaseTerms {
    pub holder_identity: Option<String>,
    pub lease_duration_seconds: Option<u32>,
}

#[derive(Clone, Deserialize)]
struct Watched {
    metadata: Names,
    #[serde(default)]
    spec: LeaseTerms,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    #[serde(default)]
    namespace: String,
    name: String,
    deletion_timestamp: Option<String>,
}

pub type Changes = LocalBoxStream<'static, Result<Change, Failure>>;

impl Journal {
    pub(super) fn add(&mut self, query: ListQuery, read: Result<Listing, &Gap>) {
        match read {
            Ok(Listing { objects, read_at, occupied, .. }) => {
                let is_occupied = occupied.is_some_and(|it| !it.is_empty());
                self.readings.push(Reading { query, objects, read_at, is_occupied })
            }
            Err(gap) => self.has_failure |= gap.is_transient(),
        }
    }
}

impl Reading {
    pub fn is_by_name(&self) -> bool {
        matches!(self.query.filter, Filter::Field("metadata.name", _))
    }
}

impl Live {
    /// The changes to what was read, from the moment that it was read.
    pub async fn watch(&self, reading: &Reading) -> Result<Changes, Failure> {
        let Reading { query, objects, read_at, .. } = reading;
        let Some(resource) = self.types.get(&query.kind) else {
            return Ok(stream::empty().boxed_local());
        };
        let (version, is_lease) =
            (self.storage_version(resource).await, query.kind == kinds::LEASE);
        let unknown = || stream::iter([Ok(Change::Unknown)]);
        let start = match read_at {
            Some(start) => start.clone(),
            None => {
                let now = self.pages(resource, version, &query.clone().metadata()).await?;
                let versions = |all: &[Obj]| {
                    Vec::from_iter(all.iter().map(|it| it.meta.resource_version.clone()))
                };
                // A Lease is renewed all the time.
                if now.objects.len() != objects.len()
                    || !is_lease && versions(&now.objects) != versions(objects)
                {
                    return Ok(unknown().boxed_local());
                }
                now.read_at.ok_or_else(|| Failure::Garbled("a list has no version".to_owned()))?
            }
        };
        let watched = ListQuery { metadata_only: !is_lease, ..query.clone() };
        let call = watch_call(resource, version, &watched, &start);
        let kind = query.kind.clone();
        let changes = self.api.events::<Watched>(call).await?.map(move |event| {
            let id = |it: &Watched| kind.id(&it.metadata.namespace, &it.metadata.name);
            match event? {
                WatchEvent::Added(it) => Ok(Change::Added(id(&it))),
                WatchEvent::Modified(it) if it.metadata.deletion_timestamp.is_some() => {
                    Ok(Change::Deleting(id(&it), it.spec))
                }
                WatchEvent::Modified(it) => Ok(Change::Modified(id(&it), it.spec)),
                WatchEvent::Deleted(it) => Ok(Change::Deleted(id(&it))),
                WatchEvent::Bookmark(_) => Ok(Change::Unknown),
                WatchEvent::Error(status) => Err(Failure::Refused { status, retry_after: None }),
            }
        });
        Ok(changes.chain(unknown()).boxed_local())
    }
}
