//! A Deployment, StatefulSet or DaemonSet, in the terms that they share.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use crate::model::{Kind, Obj, Object, kinds};
use crate::read::{Read, Reader};

pub struct Workload {
    pub wanted: i64,
    pub ready: i64,
    /// Why its Pods cannot be created.
    pub failure: Option<String>,
    pub service_account: String,
    pub pod_labels: BTreeMap<String, String>,
    pub deleting_since: Option<jiff::Timestamp>,
    uid: String,
    selector: Option<LabelSelector>,
}

static REPLICA_SET: Kind = Kind::of("apps", "ReplicaSet");

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    replicas: Option<i64>,
    selector: Option<LabelSelector>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    ready_replicas: i64,
    available_replicas: i64,
    number_ready: i64,
}

impl Workload {
    pub fn of(read: &Reader, object: &Object) -> Read<Self> {
        let (spec, status): (Spec, Status) = (read.spec(object)?, read.status(object)?);
        let failure = object.condition("ReplicaFailure").filter(|failure| failure.is_true());
        Ok(Self {
            wanted: spec.replicas.unwrap_or(1),
            ready: status.ready_replicas.max(status.available_replicas).max(status.number_ready),
            failure: failure.map(|failure| failure.message),
            deleting_since: object.deleting_since(),
            uid: object.meta.uid.clone(),
            selector: spec.selector,
            service_account: (read
                .view::<Option<String>>(object, "/spec/template/spec/serviceAccountName")?)
            .unwrap_or_else(|| "default".to_owned()),
            pod_labels: read.view(object, "/spec/template/metadata/labels")?,
        })
    }

    /// Every workload in a namespace.
    pub fn all_in(read: &Reader, namespace: &str) -> Read<Vec<(Obj, Self)>> {
        let listed = kinds::WORKLOADS.map(|kind| read.list(&kind.within(namespace), |_| true));
        let listed: Vec<_> = listed.into_iter().collect::<Read<_>>()?;
        listed.into_iter().flatten().map(|it| Ok((it.clone(), Self::of(read, &it)?))).collect()
    }

    /// A deleting workload makes no Pod, but a Deployment's ReplicaSet goes on making them.
    pub fn makes_no_pod(&self, read: &Reader, namespace: &str) -> Read<bool> {
        if self.deleting_since.is_none() {
            return Ok(false);
        }
        let is_at_work = |set: &Object| {
            set.meta.owner_references.iter().any(|owner| owner.uid == self.uid)
                && !set.is_deleting()
                && set.field("/spec/replicas").is_none_or(|wanted| wanted != 0)
        };
        Ok(read.list(&REPLICA_SET.within(namespace), is_at_work)?.is_empty())
    }

    pub fn has_selector(&self) -> bool {
        self.selector.is_some()
    }

    pub fn selects(&self, pod: &Object) -> bool {
        self.selector.as_ref().is_some_and(|selector| pod.is_selected_by(selector))
    }
}
