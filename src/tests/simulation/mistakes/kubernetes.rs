//! The controllers that carry out a deletion and that serve a restore. They know which data really exists.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::model::{Kind, ObjectId, kinds};
use crate::tests::cluster::{Cluster, id_of, type_of};

const TICK: Duration = Duration::from_millis(200);
const PROTECTION: &str = "kubernetes.io/pvc-protection";
/// It stands for the time that a kubelet takes to stop a Pod.
const GRACE: &str = "kubernetes.io/grace";

pub struct Kubernetes {
    /// From 1.33 on, a namespace loses nothing else until its Pods have gone.
    pub deletes_pods_first: bool,
    pub seconds_to_stop_a_pod: i64,
    /// With `None`, the provisioner is down.
    pub ticks_to_delete_a_disk: Option<u32>,
    pub operators_run: bool,
    pub random: fastrand::Rng,
    /// The disks and topics that exist, each with the name that a warning would use.
    pub data: BTreeMap<String, String>,
    pub destroyed: BTreeMap<String, String>,
    pub job_runs: usize,
    /// Once a provisioner has begun, no policy stops it.
    doomed: BTreeMap<ObjectId, u32>,
    swept: BTreeMap<String, BTreeSet<Kind>>,
    last: Instant,
}

fn is_deleting(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

fn text<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn items<'a>(object: &'a Value, pointer: &str) -> &'a [Value] {
    object.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn all(cluster: &Cluster, kind: &str) -> Vec<(ObjectId, Value)> {
    let of_kind = cluster.objects.iter().filter(|(id, _)| id.kind.name == kind);
    of_kind.map(|(id, object)| (id.clone(), object.clone())).collect()
}

fn age(cluster: &Cluster, object: &Value) -> i64 {
    let since: Result<jiff::Timestamp, _> = text(object, "/metadata/deletionTimestamp").parse();
    since.map_or(-1, |since| cluster.now().as_second() - since.as_second())
}

fn patch(cluster: &mut Cluster, id: &ObjectId, change: Value) {
    let Some(mut object) = cluster.objects.get(id).cloned() else { return };
    json_patch::merge(&mut object, &change);
    cluster.store(id, object);
}

pub fn delete(cluster: &mut Cluster, id: &ObjectId) {
    if cluster.objects.get(id).is_some_and(|it| !is_deleting(it)) {
        patch(cluster, id, json!({"metadata": {"deletionTimestamp": cluster.now()}}));
    }
}

fn hold(cluster: &mut Cluster, id: &ObjectId, finalizer: &str, is_held: bool) {
    let Some(object) = cluster.objects.get(id) else { return };
    let mut names = items(object, "/metadata/finalizers").to_vec();
    if names.iter().any(|it| it == finalizer) != is_held && !(is_held && is_deleting(object)) {
        names.retain(|it| it != finalizer);
        names.extend(is_held.then(|| json!(finalizer)));
        patch(cluster, id, json!({"metadata": {"finalizers": names}}));
    }
}

pub fn as_owner(object: &Value) -> Value {
    let (name, uid) = (&object["metadata"]["name"], &object["metadata"]["uid"]);
    json!([{"apiVersion": object["apiVersion"], "kind": object["kind"], "name": name, "uid": uid, "controller": true}])
}

fn is_open(cluster: &Cluster, namespace: &str) -> bool {
    cluster.objects.get(&kinds::NAMESPACE.id("", namespace)).is_some_and(|it| !is_deleting(it))
}

impl Kubernetes {
    pub fn new(random: fastrand::Rng) -> Self {
        let (data, destroyed, doomed, swept) = Default::default();
        Self {
            deletes_pods_first: true,
            seconds_to_stop_a_pod: 10,
            ticks_to_delete_a_disk: Some(5),
            operators_run: true,
            job_runs: 0,
            last: Instant::now(),
            random,
            data,
            destroyed,
            doomed,
            swept,
        }
    }

    pub fn catch_up(&mut self, cluster: &mut Cluster) {
        // Nothing here takes more than a few dozen steps, once its time has come.
        let ticks = (self.last.elapsed().as_millis() / TICK.as_millis()) as u32;
        self.last += TICK * ticks;
        (0..ticks.min(40)).for_each(|_| self.tick(cluster));
    }

    pub fn tick(&mut self, cluster: &mut Cluster) {
        self.namespaces(cluster);
        collect_garbage(cluster);
        stateful_sets(cluster);
        self.pods(cluster);
        self.claims(cluster);
        self.volumes(cluster);
        self.jobs(cluster);
        self.operators(cluster);
    }

    fn destroy(&mut self, key: &str) {
        self.destroyed.extend(self.data.remove_entry(key));
    }

    fn namespaces(&mut self, cluster: &mut Cluster) {
        for (id, namespace) in all(cluster, "Namespace") {
            if !is_deleting(&namespace) {
                self.swept.remove(&id.name);
                for made in [
                    kinds::SERVICE_ACCOUNT.id(&id.name, "default"),
                    kinds::CONFIG_MAP.id(&id.name, "kube-root-ca.crt"),
                ] {
                    if !cluster.objects.contains_key(&made) {
                        cluster.create(&made, json!({}));
                    }
                }
            }
            if age(cluster, &namespace) < 5 {
                continue;
            }
            let inside = Vec::from_iter(
                cluster.objects.keys().filter(|it| it.namespace == id.name).cloned(),
            );
            let swept = self.swept.entry(id.name.clone()).or_default();
            let is_held_back =
                self.deletes_pods_first && inside.iter().any(|it| it.kind == kinds::POD);
            let mut left = BTreeSet::from_iter(
                inside.iter().map(|it| &it.kind).filter(|kind| !swept.contains(kind)),
            );
            left.retain(|kind| !is_held_back || **kind == kinds::POD);
            match self.random.choice(left) {
                Some(kind) => {
                    inside.iter().filter(|it| it.kind == *kind).for_each(|it| delete(cluster, it));
                    swept.insert(kind.clone());
                }
                None if inside.is_empty() => {
                    patch(cluster, &id, json!({"spec": {"finalizers": []}}))
                }
                None => {
                    let remaining = json!({"type": "NamespaceContentRemaining", "status": "True"});
                    patch(cluster, &id, json!({"status": {"conditions": [remaining]}}));
                }
            }
        }
    }

    fn pods(&self, cluster: &mut Cluster) {
        for (id, pod) in all(cluster, "Pod").into_iter().filter(|(id, _)| id.namespace == "shop") {
            hold(cluster, &id, GRACE, age(cluster, &pod) < self.seconds_to_stop_a_pod);
            let is_there =
                |claim: ObjectId| cluster.objects.get(&claim).is_some_and(|it| !is_deleting(it));
            if claims_of(&id, &pod).all(is_there) {
                patch(cluster, &id, json!({"spec": {"nodeName": "worker"}}));
            }
        }
    }

    fn claims(&mut self, cluster: &mut Cluster) {
        let pods = all(cluster, "Pod");
        for (id, claim) in all(cluster, "PersistentVolumeClaim") {
            let uses = |(pod_id, pod): &(ObjectId, Value)| {
                pod["spec"]["nodeName"].is_string() && claims_of(pod_id, pod).any(|it| it == id)
            };
            hold(cluster, &id, PROTECTION, !is_deleting(&claim) || pods.iter().any(uses));
            if is_deleting(&claim) || claim["status"]["phase"] == "Bound" {
                continue;
            }
            let reference = json!({"namespace": id.namespace, "name": id.name, "uid": claim["metadata"]["uid"]});
            let is_reserved = |(_, volume): &(ObjectId, Value)| {
                let bound = &volume["spec"]["claimRef"];
                bound["name"] == *id.name && bound["uid"].is_null() && !is_deleting(volume)
            };
            let volume = match all(cluster, "PersistentVolume").into_iter().find(is_reserved) {
                Some((volume, _)) => volume,
                None if claim["spec"]["volumeName"].is_string() => continue,
                None => {
                    let volume =
                        kinds::PV.id("", &format!("pv-{}", self.data.len() + self.destroyed.len()));
                    let spec = json!({"persistentVolumeReclaimPolicy": "Delete", "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]});
                    cluster.create(&volume, json!({"spec": spec}));
                    self.data.insert(volume.name.clone(), id.short());
                    volume
                }
            };
            let bound = json!({"phase": "Bound"});
            patch(cluster, &volume, json!({"spec": {"claimRef": reference}, "status": bound}));
            patch(cluster, &id, json!({"spec": {"volumeName": volume.name}, "status": bound}));
        }
    }

    fn volumes(&mut self, cluster: &mut Cluster) {
        for (id, volume) in all(cluster, "PersistentVolume") {
            let bound = &volume["spec"]["claimRef"];
            let claim = cluster
                .objects
                .get(&kinds::PVC.id(text(bound, "/namespace"), text(bound, "/name")));
            let is_released = bound["uid"].is_string()
                && claim.is_none_or(|it| it["metadata"]["uid"] != bound["uid"]);
            if is_released {
                patch(cluster, &id, json!({"status": {"phase": "Released"}}));
            }
            let is_to_delete =
                is_released && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete";
            if let Some(ticks) = self.ticks_to_delete_a_disk.filter(|_| is_to_delete) {
                self.doomed.entry(id.clone()).or_insert(ticks);
            }
            hold(
                cluster,
                &id,
                "kubernetes.io/pv-protection",
                !is_deleting(&volume) || !is_released || is_to_delete,
            );
        }
        self.doomed.values_mut().for_each(|ticks| *ticks = ticks.saturating_sub(1));
        for (id, _) in Vec::from_iter(self.doomed.extract_if(.., |_, ticks| *ticks == 0)) {
            cluster.objects.remove(&id);
            self.destroy(&id.name);
        }
    }

    fn jobs(&mut self, cluster: &mut Cluster) {
        for (id, job) in all(cluster, "Job") {
            if job["spec"]["suspend"] != true && job["status"]["completionTime"].is_null() {
                self.job_runs += 1;
                patch(cluster, &id, json!({"status": {"completionTime": cluster.now()}}));
            }
        }
    }

    /// Argo CD, Flux and Strimzi each finish one thing in a tick.
    fn operators(&mut self, cluster: &mut Cluster) {
        if !self.operators_run {
            return;
        }
        for (id, topic) in all(cluster, "KafkaTopic") {
            let is_managed = topic["metadata"]["annotations"]["strimzi.io/managed"] != "false";
            if is_deleting(&topic)
                && is_managed
                && !items(&topic, "/metadata/finalizers").is_empty()
            {
                self.destroy(&id.name);
            }
            hold(cluster, &id, "strimzi.io/topic-operator", !is_deleting(&topic));
        }
        for (kind, finalizer) in [
            ("Application", "resources-finalizer.argocd.argoproj.io"),
            ("Kustomization", "finalizers.fluxcd.io"),
        ] {
            for (id, holder) in all(cluster, kind).into_iter().filter(|(_, it)| is_deleting(it)) {
                let by_fields = items(&holder, "/status/resources")
                    .iter()
                    .map(|it| format!("{} shop/{}", text(it, "/kind"), text(it, "/name")));
                let by_id = items(&holder, "/status/inventory/entries").iter().map(|it| {
                    let parts = Vec::from_iter(text(it, "/id").split('_'));
                    format!("{} shop/{}", parts[3], parts[1])
                });
                let mut listed = by_fields
                    .chain(by_id)
                    .map(|key| id_of(&key))
                    .filter(|_| holder["spec"]["deletionPolicy"] != "Orphan");
                match listed.find(|it| cluster.objects.get(it).is_some_and(|it| !is_deleting(it))) {
                    Some(next) => delete(cluster, &next),
                    None => hold(cluster, &id, finalizer, false),
                }
            }
        }
    }
}

fn claims_of<'a>(id: &'a ObjectId, pod: &'a Value) -> impl Iterator<Item = ObjectId> + 'a {
    let names = items(pod, "/spec/volumes")
        .iter()
        .filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
    names.map(|name| kinds::PVC.id(&id.namespace, name))
}

fn collect_garbage(cluster: &mut Cluster) {
    let is_orphan = |(id, object): &(&ObjectId, &Value)| {
        let has_gone = |owner: &Value| {
            let owner_id =
                type_of(text(owner, "/kind")).kind.id(&id.namespace, text(owner, "/name"));
            cluster.objects.get(&owner_id).is_none_or(|it| it["metadata"]["uid"] != owner["uid"])
        };
        let owners = items(object, "/metadata/ownerReferences");
        !owners.is_empty() && owners.iter().all(has_gone)
    };
    let orphans =
        Vec::from_iter(cluster.objects.iter().filter(is_orphan).map(|(id, _)| id.clone()));
    orphans.iter().for_each(|id| delete(cluster, id));
}

fn stateful_sets(cluster: &mut Cluster) {
    for (id, set) in all(cluster, "StatefulSet") {
        if id.namespace != "shop" || !is_open(cluster, "shop") || is_deleting(&set) {
            continue;
        }
        let policy = &set["spec"]["persistentVolumeClaimRetentionPolicy"];
        for ordinal in 0..4 {
            let pod = kinds::POD.id("shop", &format!("{}-{ordinal}", id.name));
            let claim = kinds::PVC.id("shop", &format!("data-{}", pod.name));
            if Some(ordinal) >= set["spec"]["replicas"].as_i64() {
                if let Some(owner) = cluster
                    .objects
                    .get(&pod)
                    .filter(|_| policy["whenScaled"] == "Delete")
                    .map(as_owner)
                {
                    patch(cluster, &claim, json!({"metadata": {"ownerReferences": owner}}));
                }
                delete(cluster, &pod);
                continue;
            }
            if !cluster.objects.contains_key(&claim) {
                cluster
                    .create(&claim, json!({"metadata": {"finalizers": [PROTECTION]}, "spec": {}}));
            }
            if is_deleting(&cluster.objects[&claim]) {
                continue;
            }
            if policy["whenDeleted"] == "Delete" {
                patch(cluster, &claim, json!({"metadata": {"ownerReferences": as_owner(&set)}}));
            }
            if !cluster.objects.contains_key(&pod) {
                let mut spec = set["spec"]["template"]["spec"].clone();
                spec["volumes"] =
                    json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim.name}}]);
                cluster.create(&pod, json!({"metadata": {"ownerReferences": as_owner(&set), "finalizers": [GRACE]}, "spec": spec}));
            }
        }
    }
}
