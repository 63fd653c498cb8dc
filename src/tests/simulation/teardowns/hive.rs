//! Hive's clusters, which share a namespace. The neighbour's uninstaller is refused for ever.

use std::collections::HashMap;

use serde_json::json;

use super::process::{self, Process};
use super::store::{Store, id};
use super::{Expected, Fault, MINUTE, NEIGHBOUR, NEIGHBOURS_ERROR, OWN, Shape, System};
use crate::model::ObjectId;

const NAMESPACE: &str = "fleet";
const FINALIZER: &str = "hive.openshift.io/deprovision";
/// The uninstaller goes through the cloud's resources this often, in seconds.
const ROUND: i64 = 10;

pub struct Hive {
    controllers: Process,
    /// By cluster: how many of its resources the cloud still has.
    left: HashMap<String, usize>,
    /// The cloud refuses keys of this version and older.
    refused: Option<u64>,
    /// A resource stays in use for this many seconds.
    takes: i64,
}

fn secret(cluster: &str) -> ObjectId {
    id("Secret", NAMESPACE, &format!("{cluster}-credentials"))
}

fn labels(cluster: &str) -> String {
    format!(
        "labels: {{hive.openshift.io/uninstall: 'true', hive.openshift.io/cluster-deployment-name: {cluster}}}"
    )
}

impl Hive {
    pub fn new(store: &mut Store, shape: &Shape) -> Self {
        store.draw("HiveConfig hive: {}");
        for name in [OWN, NEIGHBOUR] {
            store.draw(&format!(
                r#"
Secret {NAMESPACE}/{name}-credentials: {{metadata: {{generation: 1}}}}
ClusterDeployment {NAMESPACE}/{name}:
  finalizers: [{FINALIZER}]
  conditions: {{Unreachable: "True ErrorConnectingToCluster for 3h: dial tcp: i/o timeout"}}
  spec:
    clusterMetadata: {{infraID: {name}-x7k, platform: {{aws: {{hostedZoneRole: ""}}}}}}
    platform: {{aws: {{region: us-east-1, credentialsSecretRef: {{name: {name}-credentials}}}}}}"#
            ));
        }
        Self {
            controllers: Process::deploy(
                store,
                "hive",
                "hive-controllers",
                "hive-controllers-leader",
            ),
            left: [OWN, NEIGHBOUR].map(|name| (name.to_owned(), shape.size + 1)).into(),
            refused: None,
            // The uninstaller itself calls a resource blocked after five minutes.
            takes: shape.pace.min(4 * MINUTE),
        }
    }

    fn deprovision(store: &mut Store, deployment: &ObjectId) {
        let name = &deployment.name;
        let request = id("ClusterDeprovision", NAMESPACE, name);
        let job = id("Job", NAMESPACE, &format!("{name}-uninstall"));
        if *store.field(deployment, "/spec/preserveOnDelete") == true
            || *store.field(&request, "/status/completed") == true
        {
            store.release(deployment, FINALIZER);
        } else if !store.has(&request) {
            store.create(&request, &format!("{{owners: [ClusterDeployment {name}]}}"));
        } else if !store.has(&job) {
            store.create(
                &job,
                &format!("{{{}, owners: [ClusterDeprovision {name}]}}", labels(name)),
            );
        } else if store.condition(&job, "Complete")["status"] == "True" {
            store.set_status(&request, json!({"completed": true}));
        }
    }

    /// This is Kubernetes' part. The Pod keeps the keys that it started with.
    fn start_pod(store: &mut Store, name: &str) {
        let (job, keys) =
            (format!("{name}-uninstall"), store.field(&secret(name), "/metadata/generation"));
        if store.has(&id("Job", NAMESPACE, &job)) {
            let sketch = format!(
                "{{{}, owners: [Job {job}], log: '', spec: {{nodeName: node-1, keys: {keys}}}, conditions: {{Ready: 'True for 0s'}}}}",
                labels(name)
            );
            store.create(&id("Pod", NAMESPACE, &format!("{job}-x2k")), &sketch);
        }
    }

    fn uninstall(&mut self, store: &mut Store, name: &str) {
        let pod = id("Pod", NAMESPACE, &format!("{name}-uninstall-x2k"));
        let age = store.age(store.field(&pod, "/metadata/creationTimestamp"));
        let Some(age) = age.filter(|age| age % ROUND == 0) else { return };
        let (left, now) = (self.left.get_mut(name).unwrap(), store.now());
        let arn = format!("arn:aws:ec2:us-east-1:1:subnet/subnet-{name}-{left}");
        let is_refused = store.field(&pod, "/spec/keys").as_u64() <= self.refused;
        let line = match (name == NEIGHBOUR)
            .then_some(NEIGHBOURS_ERROR)
            .or(is_refused.then_some("UnauthorizedOperation"))
        {
            _ if *left == 0 => {
                store.set_status(&pod, json!({"phase": "Succeeded"}));
                store.report(&pod, "Ready", false, "PodCompleted", "");
                let job = id("Job", NAMESPACE, &format!("{name}-uninstall"));
                return store.report(&job, "Complete", true, "", "");
            }
            Some(code) => format!(
                "level=info msg=\"error while finding EC2 instances to delete\" error=\"operation error EC2: DescribeInstances, StatusCode: 403, api error {code}\""
            ),
            None if age % (self.takes + ROUND) < self.takes => {
                format!(
                    "level=debug msg=\"DependencyViolation: it has dependencies\" arn=\"{arn}\""
                )
            }
            None => {
                *left -= 1;
                format!("level=info msg=Deleted arn=\"{arn}\"")
            }
        };
        for line in ["level=debug msg=\"search for matching resources by tag\"", &line] {
            process::append(store, &pod, &format!("time=\"{now}\" {line}"));
        }
    }
}

impl System for Hive {
    fn target(&self, name: &str) -> ObjectId {
        id("ClusterDeployment", NAMESPACE, name)
    }

    fn pass(&mut self, store: &mut Store) {
        [OWN, NEIGHBOUR].into_iter().for_each(|name| Self::start_pod(store, name));
        if self.controllers.runs(store) {
            for deployment in store.deleting("ClusterDeployment", NAMESPACE) {
                Self::deprovision(store, &deployment);
            }
        }
        for name in [OWN, NEIGHBOUR] {
            self.uninstall(store, name);
        }
    }

    fn begin(&mut self, store: &mut Store, fault: Fault) {
        match fault {
            Fault::CrashLoop => self.controllers.crash(store),
            Fault::Uninstalled => self.controllers.uninstall(store),
            _ => self.refused = Some(1),
        }
    }

    fn repair(&mut self, store: &mut Store, fault: Fault) {
        if matches!(fault, Fault::CrashLoop | Fault::Uninstalled) {
            return self.controllers.start(store);
        }
        let write = json!({"manager": "kubectl", "time": store.now(), "fieldsV1": {"f:data": {}}});
        store.patch(&secret(OWN), json!({"metadata": {"generation": 2, "managedFields": [write]}}));
    }

    fn needs_waking(&self, fault: Fault) -> bool {
        fault == Fault::Denied
    }

    fn expected(&self, _: &Store, fault: Fault) -> Expected {
        match fault {
            Fault::CrashLoop => Expected {
                rules: &["controller/down", "hive/uninstalled"],
                ..Expected::crash(&self.controllers)
            },
            Fault::Uninstalled => Expected::cause(&["controller/gone", "hive/uninstalled"], "Hive"),
            _ => Expected::cause(&["hive/destroyer-failing"], "UnauthorizedOperation"),
        }
    }
}
