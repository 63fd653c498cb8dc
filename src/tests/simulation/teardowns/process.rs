//! A controller's process: its Pod, Lease and log, its backoff, and the ration of its Events.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::TICK;
use super::store::{Store, id};
use crate::model::ObjectId;

/// This is the error with which a crashing process dies.
pub const FATAL: &str = "flag provided but not defined: -old-flag";
const USAGE: &str = "Usage of /manager:\n  -kubeconfig string\n    \tIt is an error to leave this out.\n  -v value\n    \tThe level of the log.\n";
const LONGEST_CRASH_BACKOFF: i64 = 300;
const LONGEST_BACKOFF: i64 = 1000;
/// client-go sends this many Events about an object, and then one in each interval.
const EVENT_BURST: i64 = 25;
const EVENT_INTERVAL: i64 = 300;
const LOG_BYTES: usize = 16_000;

pub struct Process {
    pub workload: ObjectId,
    lease: ObjectId,
    crash: Option<Crash>,
    retries: HashMap<ObjectId, Retry>,
    /// By object: when the first Event about it was sent, and how many have been.
    events: HashMap<ObjectId, (Timestamp, i64)>,
}

struct Crash {
    restarts: u32,
    next_start: Timestamp,
}

struct Retry {
    at: Timestamp,
    pause: i64,
    /// A change to these wakes the controller at once.
    annotations: Value,
}

fn after(now: Timestamp, seconds: i64) -> Timestamp {
    now + SignedDuration::from_secs(seconds)
}

impl Process {
    pub fn deploy(store: &mut Store, namespace: &str, name: &str, lease: &str) -> Self {
        let mut process = Self {
            workload: id("Deployment", namespace, name),
            lease: id("Lease", namespace, lease),
            crash: None,
            retries: HashMap::new(),
            events: HashMap::new(),
        };
        store.draw(&format!("Lease {namespace}/{lease}: {{spec: {{leaseDurationSeconds: 15}}}}"));
        process.start(store);
        process
    }

    pub fn start(&mut self, store: &mut Store) {
        store.draw(&format!("Deployment {}: {{state: running, log: ''}}", self.workload.short()));
        self.crash = None;
        self.retries.clear();
        self.runs(store);
    }

    pub fn uninstall(&self, store: &mut Store) {
        store.cluster.objects.retain(|id, _| *id != self.workload && *id != self.pod());
    }

    pub fn crash(&mut self, store: &mut Store) {
        self.crash = Some(Crash { restarts: 0, next_start: store.now() });
    }

    fn pod(&self) -> ObjectId {
        id("Pod", &self.workload.namespace, &format!("{}-5d9-x2k", self.workload.name))
    }

    /// Keeps its Lease or its crash loop going, and says whether it can work.
    pub fn runs(&mut self, store: &mut Store) -> bool {
        let (pod, now) = (self.pod(), store.now());
        if !store.has(&pod) {
            return false;
        }
        let Some(crash) = &mut self.crash else {
            let spec = json!({"holderIdentity": format!("{}_1", pod.name), "renewTime": now});
            store.patch(&self.lease, json!({"spec": spec}));
            return true;
        };
        // With no readiness probe, each new container is ready for the moment before it dies.
        let has_started = now >= crash.next_start;
        let mut container = store.field(&pod, "/status/containerStatuses/0").clone();
        if has_started {
            crash.restarts += 1;
            let pause = (10 << crash.restarts.min(6)).min(LONGEST_CRASH_BACKOFF);
            crash.next_start = after(now, pause);
            container["state"] = json!({"running": {"startedAt": now}});
        } else if container["state"]["running"].is_object() {
            container["state"] = json!({"waiting": {"reason": "CrashLoopBackOff"}});
        } else {
            return false;
        }
        let died = if has_started { after(now, -TICK) } else { now };
        let ended = json!({"exitCode": 2, "reason": "Error", "startedAt": after(died, -TICK), "finishedAt": died});
        container["lastState"] = json!({"terminated": ended});
        container["restartCount"] = crash.restarts.into();
        store.set_status(&pod, json!({"containerStatuses": [container]}));
        store.report(&pod, "Ready", has_started, "", "");
        store.set_status(&self.workload, json!({"readyReplicas": u8::from(has_started)}));
        store.cluster.logs.insert(pod, format!("{FATAL}\n{USAGE}"));
        false
    }

    pub fn is_due(&self, store: &Store, object: &ObjectId) -> bool {
        self.retries.get(object).is_none_or(|retry| {
            store.now() >= retry.at
                || retry.annotations != *store.field(object, "/metadata/annotations")
        })
    }

    /// Logs the error as klog does, over several lines, and doubles the pause before the next try.
    pub fn fail(&mut self, store: &mut Store, object: &ObjectId, error: &str) {
        let pause = self.retries.get(object).map_or(TICK, |it| (it.pause * 2).min(LONGEST_BACKOFF));
        let annotations = store.field(object, "/metadata/annotations").clone();
        self.retries
            .insert(object.clone(), Retry { at: after(store.now(), pause), pause, annotations });
        let lines = String::from_iter(error.lines().map(|line| format!("\t{line}\n")));
        self.log(store, 'E', &format!("\"Reconciler error\" err=<\n{lines} >"), object);
    }

    pub fn forget(&mut self, object: &ObjectId) {
        self.retries.remove(object);
    }

    pub fn log(&self, store: &mut Store, level: char, record: &str, object: &ObjectId) {
        let time = store.now().strftime("%m%d %T.000000");
        let about = format!(
            "{}=\"{}\" namespace=\"{}\" name=\"{}\"",
            object.kind.name,
            object.short(),
            object.namespace,
            object.name
        );
        append(
            store,
            &self.pod(),
            &format!("{level}{time}       1 controller.go:1] {record} {about}"),
        );
    }

    /// Records a Warning Event, unless the object has had its ration.
    pub fn warn(&mut self, store: &mut Store, object: &ObjectId, reason: &str, message: &str) {
        let now = store.now();
        let (first, sent) = self.events.entry(object.clone()).or_insert((now, 0));
        if *sent >= EVENT_BURST + now.duration_since(*first).as_secs() / EVENT_INTERVAL {
            return;
        }
        *sent += 1;
        let about = json!({"kind": object.kind.name, "name": object.name, "uid": store.field(object, "/metadata/uid")});
        let name = format!("{}.{}", object.name, object.kind.name.to_lowercase());
        store.cluster.insert(&json!({
            "kind": "Event", "metadata": {"namespace": object.namespace, "name": name}, "involvedObject": about,
            "type": "Warning", "reason": reason, "message": message, "firstTimestamp": first, "lastTimestamp": now,
        }));
    }
}

/// Adds a line to a Pod's log. The node rotates that, so it can begin in the middle of a record.
pub fn append(store: &mut Store, pod: &ObjectId, line: &str) {
    let log = store.cluster.logs.entry(pod.clone()).or_default();
    log.extend([line, "\n"]);
    if let Some(excess) = log.len().checked_sub(LOG_BYTES) {
        log.drain(..=excess + log[excess..].find('\n').unwrap());
    }
}
