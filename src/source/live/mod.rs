//! Reads from an API server.

mod followed;
mod journal;
mod pages;
mod probes;
mod unlisted;
mod user;

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use futures::future::{Either, maybe_done, select};
use kube::core::params::GetParams;
use serde_json::Value;
use tokio::sync::OnceCell;

pub use journal::{Change, Changes, Journal, LeaseTerms, Reading};

use crate::client::{Api, ConnectionFlags, Failure, discovery, kubeconfig};
use crate::model::{
    Discovery, Filter, Gap, GapReason, Kind, ListQuery, Listing, Obj, Object, ObjectId, Permission,
    ResourceType, kinds,
};
use crate::text;

pub struct Live {
    pub api: Api,
    pub types: Discovery,
    pub context: Option<String>,
    pub default_namespace: String,
    /// Since it was last emptied.
    pub journal: RefCell<Journal>,
    followed: RefCell<followed::Followed>,
    cached: Cached,
}

/// What is asked at most once for each discovery.
#[derive(Default)]
struct Cached {
    /// By group and version.
    storage_hashes: RefCell<HashMap<(String, String), SharedHashes>>,
    /// Whether each APIService is served by another server.
    aggregated: RefCell<HashMap<String, Rc<OnceCell<bool>>>>,
    extension_groups: OnceCell<Result<unlisted::Extensions, Gap>>,
}

type SharedHashes = Rc<OnceCell<Vec<String>>>;

impl Live {
    pub async fn connect(flags: &ConnectionFlags) -> anyhow::Result<Self> {
        let selected = kubeconfig::load(flags)?;
        let (context, default_namespace) =
            (selected.context.clone(), selected.config.default_namespace.clone());
        let api = Api::connect(selected, flags.deadline()).await?;
        Ok(Self { context, default_namespace, ..Self::new(api) })
    }

    /// Connected, and with its types.
    pub async fn reach(flags: &ConnectionFlags) -> anyhow::Result<Self> {
        let mut live = Self::connect(flags).await?;
        live.discover().await.map(|()| live)
    }

    pub fn new(api: Api) -> Self {
        let (types, journal, followed, cached) = Default::default();
        Self {
            api,
            types,
            context: None,
            default_namespace: "default".to_owned(),
            journal,
            followed,
            cached,
        }
    }

    /// Learns the served types. Types seen before are kept: a restarting server lists too few.
    pub async fn discover(&mut self) -> anyhow::Result<()> {
        self.discover_within(Duration::ZERO).await
    }

    /// Keeps trying for this long while the server throttles the requests or fails at them.
    pub async fn discover_within(&mut self, patience: Duration) -> anyhow::Result<()> {
        let end = tokio::time::Instant::now() + patience;
        let is_turned_away = |it: &Failure| it.code().is_some() && it.is_transient();
        let mut found = discovery::discover(&self.api).await;
        while found.as_ref().is_err_and(is_turned_away) && tokio::time::Instant::now() < end {
            tokio::time::sleep(Duration::from_secs(1)).await;
            found = discovery::discover(&self.api).await;
        }
        let mut found = found.map_err(|failure| explain(&self.api.server, &failure))?;
        for known in self.types.iter().filter(|known| !self.types.is_stale(&known.kind.group)) {
            found.add(known.clone());
        }
        (self.types, self.cached) = (found, Cached::default());
        Ok(())
    }

    /// Returns the UID of kube-system. An address is no identity, since one proxy can serve many clusters.
    pub async fn identity(&self) -> Option<String> {
        let system = self.get(&kinds::NAMESPACE.id("", "kube-system")).await.ok()??;
        Some(system.meta.uid.clone())
    }

    pub async fn get(&self, id: &ObjectId) -> Result<Option<Obj>, Gap> {
        let (read, ()) = futures::join!(self.read_object(id), self.prepare_to_probe(&id.kind));
        let found = read.as_ref().map(|found| Vec::from_iter(found.clone()).into());
        self.journal.borrow_mut().add(by_name(id), found);
        read
    }

    /// Returns a Secret with its values, which no other read asks for. Only `rescue` and `restore` call it.
    pub async fn secret(&self, id: &ObjectId) -> Result<Option<(Object, Value)>, Gap> {
        let Some(resource) = self.served(&kinds::SECRET, id).await? else { return Ok(None) };
        let read = async {
            let call = resource.requests("v1", &id.namespace).get(&id.name, &GetParams::default());
            let json: Value = self.api.json(call).await?;
            let values = json.get("data").cloned().unwrap_or_else(|| serde_json::json!({}));
            Ok::<_, Failure>((parse(resource, "v1", json, false)?, values))
        };
        match read.await {
            Err(failure) if failure.says_absent(&resource.plural, &id.name) => Ok(None),
            read => read.map(Some).map_err(|it| gap(&it, id, "get", resource, &id.namespace)),
        }
    }

    pub async fn list(&self, query: &ListQuery) -> Result<Listing, Gap> {
        if let Some(followed) = self.followed_list(query) {
            return Ok(followed);
        }
        let read = self.read_list(query).await;
        if let Ok(listing) = &read {
            self.follow_if_long(query, listing).await;
        }
        self.journal.borrow_mut().add(query.clone(), read.as_ref().cloned());
        read
    }

    async fn read_object(&self, id: &ObjectId) -> Result<Option<Obj>, Gap> {
        let Some(resource) = self.served(&id.kind, id).await? else { return Ok(None) };
        if matches!(id.name.as_str(), "" | "." | "..") {
            return Err(Gap::new(GapReason::Malformed, id, "no object can have that name"));
        }
        let metadata_only = id.kind == kinds::SECRET;
        let read = self.in_a_working_version(resource, async |version| {
            let (requests, options) =
                (resource.requests(version, &id.namespace), GetParams::default());
            let call = if metadata_only {
                requests.get_metadata(&id.name, &options)
            } else {
                requests.get(&id.name, &options)
            };
            parse(resource, version, self.api.json(call).await?, false)
        });
        match read.await {
            Ok(object) => Ok(Some(Arc::new(object))),
            Err(failure) if failure.says_absent(&resource.plural, &id.name) => Ok(None),
            Err(failure) if self.was_uninstalled(resource, &failure).await => Ok(None),
            Err(failure) => {
                let gap = gap(&failure, id, "get", resource, &id.namespace);
                if gap.reason != GapReason::Forbidden {
                    return Err(gap);
                }
                // A role can safely grant list on every type, but not get, which opens proxies and exec.
                let listed = self.read_list(&by_name(id)).await.map_err(|_| gap)?;
                Ok(listed.objects.into_iter().find(|object| object.name() == id.name))
            }
        }
    }

    async fn read_list(&self, query: &ListQuery) -> Result<Listing, Gap> {
        let Some(resource) = self.served(&query.kind, query).await? else {
            return Ok(Listing::default());
        };
        let read = self.in_a_working_version(resource, async |version| {
            match self.pages(resource, version, query).await {
                Err(expired) if expired.code() == Some(410) => {
                    self.pages(resource, version, query).await
                }
                read => read,
            }
        });
        match read.await {
            Ok(listing) => Ok(listing),
            Err(failure) if self.was_uninstalled(resource, &failure).await => {
                Ok(Listing::default())
            }
            Err(failure) => Err(gap(&failure, query, "list", resource, &query.namespace)),
        }
    }

    /// `None` where the server does not have the type at all.
    async fn served(&self, kind: &Kind, what: impl ToString) -> Result<Option<&ResourceType>, Gap> {
        match self.types.get(kind) {
            None => self
                .prove_absent(kind)
                .await
                .map(|()| None)
                .map_err(|gap| Gap { what: text::printable(&what.to_string()), ..gap }),
            served => Ok(served),
        }
    }

    /// Reads in the storage version, which needs no conversion webhook and loses no field.
    /// Objects that were never migrated to it can only be read in another.
    async fn in_a_working_version<T>(
        &self,
        resource: &ResourceType,
        read: impl AsyncFn(&str) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        // That is mostly the preferred one, so it is read while the server is asked.
        let preferred = resource.preferred_version();
        let (first, early) = {
            let mut early = pin!(maybe_done(read(preferred)));
            let first = match select(pin!(self.storage_version(resource)), early.as_mut()).await {
                Either::Left((first, _)) => first,
                Either::Right(((), asking)) => asking.await,
            };
            if first == preferred {
                early.as_mut().await;
            }
            (first, early.take_output().filter(|_| first == preferred))
        };
        let mut result = match early {
            Some(result) => result,
            None => read(first).await,
        };
        for version in resource.versions.iter().filter(|version| *version != first) {
            if !result.as_ref().is_err_and(is_conversion_failure) {
                break;
            }
            result = read(version).await;
        }
        result
    }

    async fn storage_version<'a>(&self, resource: &'a ResourceType) -> &'a str {
        let Some((preferred, older)) = resource.versions.split_first() else { return "" };
        let group = &resource.kind.group;
        if older.is_empty() || resource.kind.is_built_in() {
            return preferred;
        }
        let key = (group.to_string(), preferred.clone());
        let shared = Rc::clone(self.cached.storage_hashes.borrow_mut().entry(key).or_default());
        let hashes =
            shared.get_or_init(|| discovery::storage_hashes(&self.api, group, preferred)).await;
        let is_stored =
            |version: &&String| hashes.contains(&discovery::storage_hash(&resource.kind, version));
        older.iter().find(is_stored).unwrap_or(preferred)
    }

    /// A bare 404 proves nothing, unless the type's CRD is shown to be gone.
    async fn was_uninstalled(&self, resource: &ResourceType, failure: &Failure) -> bool {
        let Some(crds) = self.types.get(&kinds::CRD) else { return false };
        let group = &resource.kind.group;
        if failure.code() != Some(404) || resource.kind.is_built_in() {
            return false;
        }
        let name = format!("{}.{group}", resource.plural);
        let reply =
            self.api.send(crds.requests("v1", "").get_metadata(&name, &GetParams::default())).await;
        reply.is_err_and(|failure| failure.says_absent(&crds.plural, &name))
    }
}

fn by_name(id: &ObjectId) -> ListQuery {
    id.kind.within(&id.namespace).filtered(Filter::Field("metadata.name", id.name.clone()))
}

fn parse(
    resource: &ResourceType,
    version: &str,
    json: Value,
    partial: bool,
) -> Result<Object, Failure> {
    Object::new(resource.kind.clone(), version, json, partial).map_err(Failure::Garbled)
}

fn is_conversion_failure(failure: &Failure) -> bool {
    failure.status().is_some_and(|status| status.message.contains("conversion webhook"))
}

fn gap(
    failure: &Failure,
    what: impl ToString,
    verb: &str,
    resource: &ResourceType,
    namespace: &str,
) -> Gap {
    let reason = match failure {
        _ if failure.code() == Some(403) => {
            let permission = Permission {
                verb: verb.to_owned(),
                group: resource.kind.group.to_string(),
                resource: resource.plural.clone(),
                namespace: (!namespace.is_empty()).then(|| namespace.to_owned()),
            };
            return Gap::forbidden(what, permission);
        }
        Failure::Timeout(_) => GapReason::Timeout,
        Failure::Unsendable(_) => GapReason::Malformed,
        _ => GapReason::Failed,
    };
    Gap::new(reason, what, &failure.to_string())
}

/// Why the first contact failed, and what to try.
fn explain(server: &str, failure: &Failure) -> anyhow::Error {
    match failure {
        Failure::Credentials(cause) => anyhow!("{cause}"),
        _ if failure.code() == Some(401) => anyhow!(
            "{server} rejected the credentials (HTTP 401): they are wrong or have expired; sign in again"
        ),
        _ if failure.code() == Some(403) => {
            anyhow!("{server} refused discovery ({failure}); sign in, or check --user and --as")
        }
        Failure::Tls(cause) => anyhow!(
            "TLS with {server} failed: {cause}; check the kubeconfig's server and certificates. If kubectl works, \
             run `kubectl proxy` and pass --server http://127.0.0.1:8001"
        ),
        Failure::Transport(_) | Failure::Timeout(_) => anyhow!(
            "cannot reach {server}: {failure}; check the context, the network and any proxy"
        ),
        _ => anyhow!(
            "{server} did not list its APIs ({failure}); check that it is a healthy API server"
        ),
    }
}
