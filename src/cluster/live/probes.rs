//! Reads that are not of objects: dry runs, conversion and logs.

use http::Method;
use serde_json::{Value, json};

use super::{Live, METADATA_LIST, gap, is_conversion_failure, parse};
use crate::cluster::api::{Call, Failure};
use crate::cluster::{Gap, GapReason, Kind, Log, LogQuery, Probe, Reply, ResourceType, kinds};
use crate::text;

const LOG_BYTES: &str = "4194304";
/// A conversion webhook that hangs would otherwise take 30 s to fail.
const CONVERSION_PATIENCE: &str = "5s";

impl Live {
    pub(in crate::cluster) async fn probe(&self, probe: &Probe) -> Result<Reply, Gap> {
        let (Probe::Update { object: crate::cluster::ObjectId { kind, namespace, .. }, .. }
        | Probe::Conversion { kind, namespace }) = probe;
        let Some(resource) = self.served(kind, probe)? else { return Ok(Reply::Accepted(None)) };
        let Probe::Update { object, version, remove } = probe else {
            return self.probe_conversion(probe, resource, namespace).await;
        };
        if self
            .is_aggregated(kind, version)
            .await
            .map_err(|gap| Gap { what: probe.to_string(), ..gap })?
        {
            return Err(Gap::new(
                GapReason::Failed,
                probe,
                "not tried: an aggregated API may ignore dry runs",
            ));
        }
        let patch: Value =
            remove.iter().map(|path| json!({"op": "remove", "path": path})).collect();
        let call =
            Call::write(Method::PATCH, resource.path(version, namespace, &object.name), &patch);
        let reply =
            self.api.json(&call.with("dryRun", "All").with("fieldManager", crate::PROGRAM)).await;
        match reply.and_then(|json| parse(resource, version, json, false)) {
            Ok(stored) => Ok(Reply::Accepted(Some(stored))),
            Err(Failure::Refused(refusal)) if refusal.is_from_admission() => {
                Ok(Reply::Refused(text::excerpt(&refusal.message)))
            }
            // It went, or lost that field, since it was read.
            Err(failure) if matches!(failure.code(), Some(404 | 409 | 422)) => {
                Ok(Reply::Accepted(None))
            }
            Err(failure) => Err(gap(&failure, probe, "patch", resource, namespace)),
        }
    }

    async fn probe_conversion(
        &self,
        probe: &Probe,
        resource: &ResourceType,
        namespace: &str,
    ) -> Result<Reply, Gap> {
        let preferred = resource.versions.first().map_or("", String::as_str);
        let call = Call::get(resource.path(preferred, namespace, "")).accepting(METADATA_LIST);
        match self.api.send(&call.with("limit", "500").with("timeout", CONVERSION_PATIENCE)).await {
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
        if kind.is_built_in() {
            return Ok(false);
        }
        if let Some(known) = self.aggregated.borrow().get(&name) {
            return Ok(*known);
        }
        let registration = self.get(&kinds::API_SERVICE.id("", &name)).await?;
        let aggregated =
            registration.is_some_and(|it| it.field("/spec/service").is_some_and(Value::is_object));
        self.aggregated.borrow_mut().insert(name, aggregated);
        Ok(aggregated)
    }

    pub(in crate::cluster) async fn log(&self, query: &LogQuery) -> Result<Log, Gap> {
        let Some(pods) = self.served(&kinds::POD, query)? else { return Ok(Log::new("", 0)) };
        let call = Call::get(pods.path("v1", &query.pod.namespace, &query.pod.name) + "/log")
            .accepting("*/*")
            .with("container", &query.container)
            .with("previous", &query.previous.to_string())
            .with("tailLines", &query.lines.to_string())
            .with("limitBytes", LOG_BYTES);
        match self.api.send(&call).await {
            Ok(bytes) => Ok(Log::new(&String::from_utf8_lossy(&bytes), query.lines)),
            Err(failure) => {
                let logs = ResourceType { plural: "pods/log".to_owned(), ..pods.clone() };
                Err(gap(&failure, query, "get", &logs, &query.pod.namespace))
            }
        }
    }
}
