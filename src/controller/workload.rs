//! Anything that is a Pod or makes Pods, in the terms that all of those share.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::pods;
use crate::model::{Kind, Obj, Object, OwnerReference, kinds};
use crate::read::{Read, Reader};

static REPLICA_SET: Kind = Kind::of("apps", "ReplicaSet");
static REPLICATION_CONTROLLER: Kind = Kind::of("", "ReplicationController");
pub static CRON_JOB: Kind = Kind::of("batch", "CronJob");

#[derive(Clone)]
pub struct Workload {
    pub object: Obj,
    pub wanted: i64,
    pub ready: i64,
    /// This says why its Pods cannot be created.
    pub failure: Option<String>,
    pub service_account: String,
    pub pod_labels: BTreeMap<String, String>,
    selector: Option<LabelSelector>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    ready_replicas: i64,
    available_replicas: i64,
    number_ready: i64,
}

/// Returns the JSON Pointer of the object's Pod template.
fn template_of(object: &Object) -> &'static str {
    match &object.id.kind {
        kind if *kind == kinds::POD => "",
        kind if *kind == CRON_JOB => "/spec/jobTemplate/spec/template",
        _ => "/spec/template",
    }
}

impl Workload {
    pub fn of(read: &Reader, object: &Obj) -> Read<Self> {
        let (status, template): (Status, _) = (read.status(object)?, template_of(object));
        let failure = object.condition("ReplicaFailure").filter(|failure| failure.is_true());
        let account: Option<String> =
            read.view(object, &format!("{template}/spec/serviceAccountName"))?;
        // A ReplicationController's selector is a plain map, and its Pods are told by their names.
        let has_selector = !object.is(&REPLICATION_CONTROLLER);
        Ok(Self {
            object: object.clone(),
            wanted: read.view::<Option<i64>>(object, "/spec/replicas")?.unwrap_or(1),
            ready: status.ready_replicas.max(status.available_replicas).max(status.number_ready),
            failure: failure.map(|failure| failure.message),
            selector: if has_selector { read.view(object, "/spec/selector")? } else { None },
            service_account: account.unwrap_or_else(|| "default".to_owned()),
            pod_labels: read.view(object, &format!("{template}/metadata/labels"))?,
        })
    }

    fn listed(read: &Reader, kinds: &[&Kind], namespace: &str) -> Read<Vec<Self>> {
        let lists =
            Vec::from_iter(kinds.iter().map(|kind| read.list(&kind.within(namespace), |_| true)));
        let objects = lists.into_iter().collect::<Read<Vec<_>>>()?.concat();
        objects.iter().map(|object| Self::of(read, object)).collect()
    }

    /// Returns the Deployments, StatefulSets and DaemonSets of a namespace.
    pub fn all_in(read: &Reader, namespace: &str) -> Read<Vec<Self>> {
        Self::listed(read, &kinds::WORKLOADS, namespace)
    }

    /// Returns whatever else may run a program there. A custom kind of workload makes one of these in the end.
    pub fn rarer_in(read: &Reader, namespace: &str) -> Read<Vec<Self>> {
        let kinds = [&CRON_JOB, &kinds::JOB, &REPLICA_SET, &REPLICATION_CONTROLLER, &kinds::POD];
        let (usual, rarer) = (Self::all_in(read, namespace), Self::listed(read, &kinds, namespace));
        let (usual, all) = (usual?, rarer?);
        let is_its_own = |found: &&Self| {
            let object = &found.object;
            let mut makers = usual.iter().chain(&all).filter(|maker| maker.object.id != object.id);
            let has_ended = ["Complete", "Failed"]
                .iter()
                .filter_map(|name| object.condition(name))
                .any(|end| end.is_true());
            let has_ended = has_ended
                || object
                    .field("/status/phase")
                    .is_some_and(|phase| phase == "Succeeded" || phase == "Failed");
            !has_ended
                && !makers.any(|maker| {
                    object.is_owned_by(&maker.object)
                        || object.is(&kinds::POD) && maker.runs(object)
                })
        };
        Ok(all.iter().filter(is_its_own).cloned().collect())
    }

    /// Returns the JSON Pointer of each container. Only what is then read with `field` gets into a recording.
    pub fn containers(&self) -> impl Iterator<Item = String> {
        self.items(format!("{}/spec/containers", template_of(&self.object)))
    }

    /// Returns the JSON Pointer of each item in a list.
    pub fn items(&self, list: String) -> impl Iterator<Item = String> {
        let count = self.object.peek(&list).and_then(|items| items.as_array()).map_or(0, Vec::len);
        (0..count).map(move |index| format!("{list}/{index}"))
    }

    /// Returns each container's program, and the repository of its image without the registry and the tag.
    pub fn programs(&self) -> Vec<&str> {
        let command = |container: String| {
            self.object.field_if_saved(&format!("{container}/command/0"))?.as_str()
        };
        let repository = |container: String| {
            let image = self.object.field(&format!("{container}/image"))?.as_str()?;
            let has_registry = |(host, _): &(&str, &str)| host.contains(['.', ':']);
            let path = image.split_once('/').filter(has_registry).map_or(image, |(_, path)| path);
            path.split([':', '@']).next()
        };
        self.containers()
            .filter_map(command)
            .chain(self.containers().filter_map(repository))
            .collect()
    }

    /// A deleting workload makes no Pod, but a Deployment's ReplicaSet goes on making them.
    pub fn makes_no_pod(&self, read: &Reader) -> Read<bool> {
        if !self.object.is_deleting() {
            return Ok(false);
        }
        let is_at_work = |set: &Object| {
            set.is_owned_by(&self.object)
                && !set.is_deleting()
                && set.field("/spec/replicas").is_none_or(|wanted| wanted != 0)
        };
        Ok(read.list(&REPLICA_SET.within(self.object.namespace()), is_at_work)?.is_empty())
    }

    /// Operators that were scaffolded alike select the same labels, so a Pod's owner counts too.
    pub fn runs(&self, pod: &Object) -> bool {
        let Some(selector) = &self.selector else {
            return pods::belongs_to(pod.name(), &self.object.id);
        };
        // A Deployment names each of its ReplicaSets `NAME-HASH`.
        let is_its_own = |owner: &OwnerReference| {
            let stem = owner.name.rsplit_once('-').map(|(stem, _)| stem);
            owner.points_at(&self.object)
                || owner.kind() == REPLICA_SET && stem == Some(self.object.name())
        };
        let mut owners = pod.meta.owner_references.iter().filter(|owner| owner.controller);
        pod.is_selected_by(selector) && owners.all(is_its_own)
    }
}
