//! Keeps long lists current with a watch, so that a run of writes need not read them again for each batch.
//!
//! A watch can lag or stall, so its list is used only while the run's own last writes have come back through one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::stream::LocalBoxStream;
use futures::{StreamExt, future};
use kube::core::WatchEvent;
use serde_json::Value;
use tokio::time::timeout;

use super::pages::{is_kept, watch_call};
use super::parse;
use crate::client::Failure;
use crate::model::{Kind, ListQuery, Listing, Obj, ObjectId, ResourceType};
use crate::source::Live;

/// A shorter list costs no more to read again than to follow.
const LONG: usize = 100;
/// A watch that takes longer to open or to catch up is given up.
const PATIENCE: Duration = Duration::from_secs(3);
/// A watch that is silent for this long has nothing more under way.
const SILENCE: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct Followed {
    kinds: HashSet<Kind>,
    lists: HashMap<ListQuery, List>,
}

struct List {
    resource: ResourceType,
    version: String,
    objects: BTreeMap<ObjectId, Obj>,
    events: LocalBoxStream<'static, Result<WatchEvent<Value>, Failure>>,
}

impl Live {
    /// From now on, the long lists of these kinds are read once and then followed. All others are read each time.
    pub fn follow(&self, kinds: HashSet<Kind>) {
        self.followed.replace(Followed { kinds, lists: HashMap::new() });
    }

    pub(super) fn followed_list(&self, query: &ListQuery) -> Option<Listing> {
        let followed = self.followed.borrow();
        Some(Vec::from_iter(followed.lists.get(query)?.objects.values().cloned()).into())
    }

    pub(super) async fn follow_if_long(&self, query: &ListQuery, listing: &Listing) {
        let is_wanted = self.followed.borrow().kinds.contains(&query.kind);
        let resource = self.types.get(&query.kind).filter(|_| is_wanted);
        let (Some(resource), Some(start), Some(last)) =
            (resource, &listing.read_at, listing.objects.get(LONG))
        else {
            return;
        };
        let opening = self.api.events(watch_call(resource, &last.version, query, start));
        let Ok(Ok(events)) = timeout(PATIENCE, opening).await else {
            self.followed.borrow_mut().kinds.remove(&query.kind);
            return;
        };
        let list = List {
            resource: resource.clone(),
            version: last.version.clone(),
            objects: listing.objects.iter().map(|it| (it.id.clone(), it.clone())).collect(),
            events: events.boxed_local(),
        };
        self.followed.borrow_mut().lists.insert(query.clone(), list);
    }

    /// Brings the lists up to the writes to these objects, which are given as they were before.
    pub async fn catch_up(&self, written: &[&Obj]) {
        let Followed { mut kinds, mut lists } = self.followed.take();
        let has_a_write = |list: &List| written.iter().any(|it| list.objects.contains_key(&it.id));
        let is_provable = lists.values().any(has_a_write);
        let catching_up = lists.iter_mut().map(|(query, list)| list.catch_up(query, written));
        match timeout(PATIENCE, future::try_join_all(catching_up)).await {
            Ok(Ok(_)) if is_provable => {}
            // The server ends every watch after a while, and the lists are then followed anew.
            Ok(Ok(_) | Err(Ended::InTime)) => lists.clear(),
            Ok(Err(Ended::InError)) | Err(_) => (kinds, lists) = Default::default(),
        }
        self.followed.replace(Followed { kinds, lists });
    }
}

enum Ended {
    InTime,
    InError,
}

impl List {
    async fn catch_up(&mut self, query: &ListQuery, written: &[&Obj]) -> Result<(), Ended> {
        loop {
            let is_unchanged = |before: &&Obj| {
                let now = self.objects.get(&before.id);
                now.is_some_and(|now| now.meta.resource_version == before.meta.resource_version)
            };
            let event = match written.iter().any(is_unchanged) {
                true => self.events.next().await,
                false => match timeout(SILENCE, self.events.next()).await {
                    Ok(event) => event,
                    Err(_) => return Ok(()),
                },
            };
            let event = event.ok_or(Ended::InTime)?;
            event.and_then(|event| self.apply(query, event)).map_err(|_| Ended::InError)?;
        }
    }

    fn apply(&mut self, query: &ListQuery, event: WatchEvent<Value>) -> Result<(), Failure> {
        let (json, exists) = match event {
            WatchEvent::Added(json) | WatchEvent::Modified(json) => (json, true),
            WatchEvent::Deleted(json) => (json, false),
            WatchEvent::Bookmark(_) => return Ok(()),
            WatchEvent::Error(status) => {
                return Err(Failure::Refused { status, retry_after: None });
            }
        };
        let is_listed = exists && is_kept(query, &json.to_string())?;
        let object = parse(&self.resource, &self.version, json, query.metadata_only)?;
        match is_listed {
            true => self.objects.insert(object.id.clone(), Arc::new(object)),
            false => self.objects.remove(&object.id),
        };
        Ok(())
    }
}
