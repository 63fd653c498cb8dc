//! Reads that are not of objects: dry runs, conversion and logs.

use std::rc::Rc;

use http::header::{ACCEPT, HeaderValue};
use kube::core::Request;
use kube::core::params::{DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams};
use kube::core::subresource::LogParams;
use serde_json::Value;

use super::pages::PAGE_SIZE;
use super::{gap, is_conversion_failure, parse};
use crate::client::Failure;
use crate::client::api::{Call, with_parameter};
use crate::model::{Gap, Kind, Log, LogQuery, ObjectId, Probe, Reply, ResourceType, kinds};
use crate::source::Live;
use crate::text;

const LOG_BYTES: i64 = 4 << 20;
/// A conversion webhook that hangs would otherwise take 30 s to fail.
const CONVERSION_TIMEOUT: &str = "timeout=5s";

const OLDEST_GROUPS: [&str; 5] = ["", "apps", "autoscaling", "batch", "policy"];
const METADATA_ONLY: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const METADATA_LIST_ONLY: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// The server takes its options from the body, and from the URL only if there is no body. Both ask for
/// a dry run, so losing either on the way deletes nothing. The reply leaves out a Secret's values.
/// Without a name, the request is for the whole collection.
fn dry_run_delete(requests: &Request, name: Option<&str>) -> Call {
    let options = DeleteParams::background().dry_run();
    let (call, accepted) = match name {
        Some(name) => (requests.delete(name, &options), METADATA_ONLY),
        None => (requests.delete_collection(&options, &ListParams::default()), METADATA_LIST_ONLY),
    };
    let mut request = with_parameter(call, "dryRun=All")?;
    request.headers_mut().insert(ACCEPT, HeaderValue::from_static(accepted));
    Ok(request)
}

fn refused(failure: &Failure) -> Reply {
    Reply::Refused(text::excerpt(failure.status().map_or("", |status| &status.message)))
}

impl Live {
    pub async fn probe(&self, probe: &Probe) -> Result<Reply, Gap> {
        let (Probe::Update { object: ObjectId { kind, namespace, .. }, .. }
        | Probe::Delete { object: ObjectId { kind, namespace, .. }, .. }
        | Probe::Subresource { object: ObjectId { kind, namespace, .. }, .. }
        | Probe::DeleteCollection { kind, namespace }
        | Probe::Conversion { kind, namespace }) = probe;
        let Some(resource) = self.served(kind, probe).await? else {
            return Ok(Reply::Accepted(None));
        };
        let (object, version, remove) = match probe {
            Probe::Update { object, version, remove } => (object, version, remove),
            Probe::Delete { object, version } | Probe::Subresource { object, version, .. } => {
                return self
                    .probe_deletion(probe, resource, namespace, Some(&object.name), version)
                    .await;
            }
            Probe::DeleteCollection { .. } => {
                let version = resource.preferred_version();
                return self.probe_deletion(probe, resource, namespace, None, version).await;
            }
            Probe::Conversion { .. } => {
                return self.probe_conversion(probe, resource, namespace).await;
            }
        };
        if self
            .is_aggregated(kind, version)
            .await
            .map_err(|gap| Gap { what: probe.to_string(), ..gap })?
        {
            // It may take a dry run for a write, so nobody can test it.
            return Ok(Reply::Accepted(None));
        }
        let remove = remove
            .iter()
            .filter_map(|path| path.parse().ok())
            .map(|path| json_patch::RemoveOperation { path });
        let patch = Patch::Json::<()>(json_patch::Patch(
            remove.map(json_patch::PatchOperation::Remove).collect(),
        ));
        let options = PatchParams::apply(crate::PROGRAM).dry_run();
        let requests = resource.requests(version, namespace);
        let call = match *kind == kinds::SECRET {
            true => requests.patch_metadata(&object.name, &options, &patch),
            false => requests.patch(&object.name, &options, &patch),
        };
        let reply = self.api.json(call).await;
        match reply.and_then(|json| parse(resource, version, json, false)) {
            Ok(stored) => Ok(Reply::Accepted(Some(stored.into()))),
            // A webhook with side effects refuses every dry run, and may admit the real thing.
            Err(failure) if failure.refuses_dry_runs() => Ok(Reply::Accepted(None)),
            Err(failure) if failure.is_from_admission() => Ok(refused(&failure)),
            // It went, or lost that field, since it was read.
            Err(failure) if matches!(failure.code(), Some(404 | 409 | 422)) => {
                Ok(Reply::Accepted(None))
            }
            Err(failure) => Err(gap(&failure, probe, "patch", resource, namespace)),
        }
    }

    async fn probe_deletion(
        &self,
        probe: &Probe,
        resource: &ResourceType,
        namespace: &str,
        name: Option<&str>,
        version: &str,
    ) -> Result<Reply, Gap> {
        let is_aggregated = self.is_aggregated(&resource.kind, version).await;
        if is_aggregated.map_err(|gap| Gap { what: probe.to_string(), ..gap })? {
            let why =
                "an aggregated API serves them, and it could take a dry run for a real delete";
            return Err(Gap::unchecked(probe, why));
        }
        let requests = resource.requests(version, namespace);
        let (verb, target, reply) = if let Probe::Subresource { object, subresource, .. } = probe {
            let reply = self.dry_run_update(&requests, &object.name, subresource).await;
            ("update", format!("{}/{subresource}", resource.plural), reply)
        } else {
            let verb = if name.is_some() { "delete" } else { "deletecollection" };
            (verb, resource.plural.clone(), self.api.send(dry_run_delete(&requests, name)).await)
        };
        match reply {
            Ok(_) => Ok(Reply::Accepted(None)),
            Err(failure)
                if name.is_some_and(|name| failure.says_absent(&resource.plural, name)) =>
            {
                Ok(Reply::Accepted(None))
            }
            Err(failure) if failure.refuses_dry_runs() => {
                Err(Gap::unchecked(probe, "admission refuses dry runs of them"))
            }
            Err(failure) if failure.is_from_admission() => Ok(refused(&failure)),
            Err(failure) => {
                let target = ResourceType { plural: target, ..resource.clone() };
                Err(gap(&failure, probe, verb, &target, namespace))
            }
        }
    }

    /// The `finalize` subresource takes only a PUT, so the object is sent back just as it was read.
    async fn dry_run_update(
        &self,
        requests: &Request,
        name: &str,
        subresource: &str,
    ) -> Result<Vec<u8>, Failure> {
        let stored = self.api.send(requests.get(name, &GetParams::default())).await?;
        let options = PostParams { dry_run: true, field_manager: Some(crate::PROGRAM.to_owned()) };
        self.api.send(requests.replace_subresource(subresource, name, &options, stored)).await
    }

    async fn probe_conversion(
        &self,
        probe: &Probe,
        resource: &ResourceType,
        namespace: &str,
    ) -> Result<Reply, Gap> {
        let call = resource
            .requests(resource.preferred_version(), namespace)
            .list_metadata(&ListParams::default().limit(PAGE_SIZE));
        match self.api.send(with_parameter(call, CONVERSION_TIMEOUT)).await {
            Ok(_) => Ok(Reply::Accepted(None)),
            Err(failure) if is_conversion_failure(&failure) || failure.code() == Some(504) => {
                Ok(Reply::Refused(failure.to_string()))
            }
            Err(failure) => Err(gap(&failure, probe, "list", resource, namespace)),
        }
    }

    /// Whether another server, which may ignore dry runs, stands behind this API.
    pub async fn is_aggregated(&self, kind: &Kind, version: &str) -> Result<bool, Gap> {
        let name = format!("{version}.{}", kind.group);
        // An APIService may register a group without a dot, which otherwise passes for a built-in one.
        if kind.is_built_in() && (kind.group.contains('.') || OLDEST_GROUPS.contains(&&*kind.group))
        {
            return Ok(false);
        }
        let known = Rc::clone(self.cached.aggregated.borrow_mut().entry(name.clone()).or_default());
        let ask = async || {
            let registration = self.read_object(&kinds::API_SERVICE.id("", &name)).await?;
            Ok(registration
                .is_some_and(|it| it.field("/spec/service").is_some_and(Value::is_object)))
        };
        known.get_or_try_init(ask).await.copied()
    }

    /// Finds that out once for each group, beside the first read of an object that may be probed.
    pub(super) async fn prepare_to_probe(&self, kind: &Kind) {
        let Some(resource) = self.types.get(kind) else { return };
        let version = resource.preferred_version();
        if !self.cached.aggregated.borrow().contains_key(&format!("{version}.{}", kind.group)) {
            let _ = self.is_aggregated(kind, version).await;
        }
    }

    pub async fn log(&self, query: &LogQuery) -> Result<Log, Gap> {
        let Some(pods) = self.served(&kinds::POD, query).await? else { return Ok(Log::new("", 0)) };
        let options = LogParams {
            container: Some(query.container.clone()),
            previous: query.previous,
            tail_lines: Some(query.lines.into()),
            limit_bytes: Some(LOG_BYTES),
            ..LogParams::default()
        };
        match self
            .api
            .send(pods.requests("v1", &query.pod.namespace).logs(&query.pod.name, &options))
            .await
        {
            // The server applies the limit from the oldest line on, so it is the newest that are lost.
            Ok(bytes) if bytes.len() as i64 >= LOG_BYTES => {
                Err(Gap::unchecked(query, "its lines are so long that the newest were cut off"))
            }
            Ok(bytes) => Ok(Log::new(&String::from_utf8_lossy(&bytes), query.lines)),
            Err(failure) => {
                let logs = ResourceType { plural: "pods/log".to_owned(), ..pods.clone() };
                Err(gap(&failure, query, "get", &logs, &query.pod.namespace))
            }
        }
    }
}
