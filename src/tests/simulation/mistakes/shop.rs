//! A namespace with a database and all that goes with one, on a cluster whose controllers run.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};

use super::kubernetes::{self, Kubernetes, as_owner};
use crate::model::ObjectId;
use crate::tests::cluster::id_of;
use crate::tests::harness::Harness;
use crate::tests::runs::{change, inline};

/// This is `hunter2-hunter2`, as a Secret stores it.
pub const PASSWORD: &str = "aHVudGVyMi1odW50ZXIy";

/// An Application and a Kustomization both list these.
const DEPLOYED: [(&str, &str, &str); 6] = [
    ("", "ConfigMap", "settings"),
    ("", "Secret", "login"),
    ("", "PersistentVolumeClaim", "uploads"),
    ("", "Pod", "web"),
    ("apps", "StatefulSet", "db"),
    ("kafka.strimzi.io", "KafkaTopic", "orders"),
];

pub struct Shop {
    pub harness: Harness,
    kubernetes: Arc<Mutex<Kubernetes>>,
    /// This is what each object that a restore must bring back had in it.
    pub before: BTreeMap<ObjectId, Value>,
}

fn content(object: &Value) -> Value {
    json!([
        object["data"],
        object["spec"]["volumeName"],
        object["imagePullSecrets"],
        object["metadata"]["deletionTimestamp"]
    ])
}

impl Shop {
    pub async fn open(kubernetes: Kubernetes, retention: Value, has_a_topic: bool) -> Self {
        let (harness, operators_run) = (inline("ask: Namespace shop"), kubernetes.operators_run);
        let kubernetes = Arc::new(Mutex::new(kubernetes));
        {
            let mut server = harness.server();
            let state = if operators_run { "running" } else { "scaled-to-zero" };
            let cluster = &mut server.cluster;
            let mut make =
                |key: &str, manifest: Value| cluster.create(&id_of(key), manifest).clone();
            make("Namespace kube-system", json!({}));
            make("Namespace shop", json!({}));
            make(
                "ServiceAccount shop/default",
                json!({"imagePullSecrets": [{"name": "registry"}]}),
            );
            let odd = json!({"mode": "on", "port": "0123", "big": "1e999", "none": "~", "make": "\tall:\nError: no\n", "empty": ""});
            let settings = make("ConfigMap shop/settings", json!({"data": odd}));
            make("Secret shop/login", json!({"data": {"password": PASSWORD}}));
            make(
                "Secret shop/derived",
                json!({"metadata": {"ownerReferences": as_owner(&settings)}, "data": {"key": PASSWORD}}),
            );
            make("Job shop/seed", json!({"spec": {"template": {"spec": {"containers": []}}}}));
            make("PersistentVolumeClaim shop/uploads", json!({"spec": {}}));
            make(
                "Pod shop/web",
                json!({"spec": {"volumes": [{"name": "uploads", "persistentVolumeClaim": {"claimName": "uploads"}}]}}),
            );
            let container = json!({"name": "db", "envFrom": [{"secretRef": {"name": "login"}}]});
            let spec = json!({
                "replicas": 2, "template": {"spec": {"containers": [container]}},
                "volumeClaimTemplates": [{"metadata": {"name": "data"}}], "persistentVolumeClaimRetentionPolicy": retention,
            });
            make("StatefulSet shop/db", json!({"spec": spec}));
            let deployed = || DEPLOYED.iter().take(DEPLOYED.len() - usize::from(!has_a_topic));
            let resources = Value::from_iter(deployed().map(|(group, kind, name)| json!({"group": group, "kind": kind, "namespace": "shop", "name": name})));
            let metadata = json!({"finalizers": ["resources-finalizer.argocd.argoproj.io"]});
            make(
                "Application argocd/shop",
                json!({"metadata": metadata, "spec": {"destination": {"name": "in-cluster"}}, "status": {"resources": resources}}),
            );
            let entries =
                Value::from_iter(deployed().map(
                    |(group, kind, name)| json!({"id": format!("shop_{name}_{group}_{kind}")}),
                ));
            let metadata = json!({"finalizers": ["finalizers.fluxcd.io"]});
            make(
                "Kustomization flux-system/shop",
                json!({"metadata": metadata, "spec": {"prune": true}, "status": {"inventory": {"entries": entries}}}),
            );
            if has_a_topic {
                make(
                    "KafkaTopic shop/orders",
                    json!({"metadata": {"finalizers": ["strimzi.io/topic-operator"]}}),
                );
                kubernetes
                    .lock()
                    .unwrap()
                    .data
                    .insert("orders".to_owned(), "shop/orders".to_owned());
            }
            change(
                &mut server,
                &format!("StatefulSet argocd/argocd-application-controller: {{state: {state}}}"),
            );
            let controllers = kubernetes.clone();
            server.before_request =
                Box::new(move |cluster| controllers.lock().unwrap().catch_up(cluster));
        }
        let mut shop = Self { harness, kubernetes, before: BTreeMap::new() };
        shop.pass(Duration::from_secs(3)).await;
        let is_durable = |id: &ObjectId| match &*id.kind.name {
            "Job" | "Pod" => id.name == "web",
            _ => id.namespace == "shop" || id.name == "shop",
        };
        let objects = shop.harness.server().cluster.objects.clone();
        shop.before = objects
            .into_iter()
            .filter(|(id, _)| is_durable(id))
            .map(|(id, it)| (id, content(&it)))
            .collect();
        shop
    }

    pub async fn plain() -> Self {
        Self::open(Kubernetes::new(fastrand::Rng::with_seed(0)), json!({}), false).await
    }

    pub fn kubernetes(&self) -> MutexGuard<'_, Kubernetes> {
        self.kubernetes.lock().unwrap()
    }

    pub async fn pass(&self, time: Duration) {
        let end = tokio::time::Instant::now() + time;
        while tokio::time::Instant::now() < end {
            tokio::time::sleep_until(end.min(tokio::time::Instant::now() + Duration::from_secs(1)))
                .await;
            self.kubernetes().catch_up(&mut self.harness.server().cluster);
        }
    }

    /// Deletes the object, which is then also the one that is asked about.
    pub fn delete(&mut self, key: &str) {
        kubernetes::delete(&mut self.harness.server().cluster, &id_of(key));
        self.ask(key);
    }

    pub fn ask(&mut self, key: &str) {
        self.harness.query = inline(&format!("ask: {key}")).query;
    }

    pub fn get(&self, key: &str) -> Value {
        self.harness.server().cluster.objects.get(&id_of(key)).cloned().unwrap_or_default()
    }

    /// Returns the objects that are missing, or are not as they were.
    pub fn changed(&self) -> Vec<String> {
        let objects = &self.harness.server().cluster.objects;
        let differs = |(id, before): &(&ObjectId, &Value)| {
            objects.get(id).is_none_or(|it| content(it) != **before)
        };
        self.before.iter().filter(differs).map(|(id, _)| id.to_string()).collect()
    }
}
