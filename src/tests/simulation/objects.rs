//! What an API server holds about a world at one moment.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::play::{Play, Report};
use super::world::{HOUR, Host, Install, LONG_AGO, Phase, Removal, Rights, SHARD_LABEL};

/// The API server drops an Event this long after its last repeat.
pub const EVENT_LIFE: i64 = HOUR;
pub const LEASE_SECONDS: i64 = 15;
/// These are the phases in which a workload has a Pod.
pub const WITH_A_POD: [Phase; 3] = [Phase::Running, Phase::Crashing, Phase::Upgrading];
const RBAC: &str = "rbac.authorization.k8s.io";

pub struct View<'a> {
    pub play: &'a Play,
    /// The world's time counts from here.
    pub start: Timestamp,
}

fn object(kind: &str, namespace: &str, name: &str, mut rest: Value) -> Value {
    let identity = json!({"kind": kind, "metadata": {"namespace": namespace, "name": name}});
    json_patch::merge(&mut rest, &identity);
    rest
}

pub fn pod_name(install: &Install) -> String {
    let suffix = match install.host {
        Host::StatefulSet => "-0",
        Host::DaemonSet => "-x2k4z",
        Host::Pod => "",
        _ if install.rights == Rights::Within("lab") => "-6c5b4d9f7b-m8q2w",
        _ => "-7d9f8c6b5d-x2k4z",
    };
    format!("{}{suffix}", install.name)
}

/// Returns the kind and the name of what runs it in the cluster.
pub fn workload_of(install: &Install) -> (&'static str, String) {
    let name = install.name.clone();
    match install.host {
        Host::StatefulSet => ("StatefulSet", name),
        Host::DaemonSet => ("DaemonSet", name),
        Host::Pod => ("Pod", name),
        Host::CronJob => ("CronJob", name),
        Host::Rollout => ("ReplicaSet", name + "-7d9f8c6b5d"),
        _ => ("Deployment", name),
    }
}

impl View<'_> {
    fn stamp(&self, time: i64) -> Timestamp {
        self.start + SignedDuration::from_secs(time)
    }

    fn write(&self, manager: &str, time: i64, fields: Value) -> Value {
        json!({"manager": manager, "time": self.stamp(time), "fieldsV1": fields})
    }

    pub fn namespace(&self) -> &'static str {
        if self.play.world.project.is_packaged() { "" } else { "shop" }
    }

    /// Returns the held object as its user left it.
    pub fn target(&self) -> Value {
        let world = &self.play.world;
        let metadata = json!({
            "deletionTimestamp": self.stamp(world.deleted),
            "finalizers": [world.project.finalizer],
            "labels": {SHARD_LABEL: world.shard},
        });
        object(world.project.kind, self.namespace(), "web", json!({"metadata": metadata}))
    }

    /// Returns what the controller has written on the held object, as a merge patch.
    pub fn reported(&self) -> Value {
        let (world, project) = (&self.play.world, self.play.world.project);
        let finalizer =
            json!({"f:metadata": {"f:finalizers": {format!("v:\"{}\"", project.finalizer): {}}}});
        let mut writes = vec![
            self.write("kubectl-create", LONG_AGO, json!({"f:spec": {}})),
            self.write(project.field_manager, LONG_AGO + 1, finalizer),
        ];
        let condition = |(name, reason): (&str, &str), report: &Report| {
            let is_kept = world.keeps_transition && report.error.is_some();
            let first = if is_kept { self.play.reports[0].first } else { report.first };
            let since = self.stamp(first + world.controller.skew.min(0));
            json!({"type": name, "status": "False", "reason": reason, "message": report.error, "lastTransitionTime": since})
        };
        let reports = if world.writes_status { &self.play.reports[..] } else { &[] };
        let mut conditions = Vec::new();
        if let Some(last) = reports.last() {
            writes.push(self.write(project.field_manager, last.first, json!({"f:status": {}})));
            conditions.push(match last.error {
                Some(_) => condition(project.failure, last),
                None if project.is_packaged() => condition(("AsyncOperation", "Ongoing"), last),
                None => condition((project.failure.0, "Deleting"), last),
            });
            // Crossplane keeps the result of its last operation while the next one runs.
            let stays = project.is_packaged() && last.error.is_none();
            let failed = reports.iter().rfind(|report| report.error.is_some() && stays);
            conditions.extend(failed.map(|report| condition(project.failure, report)));
        }
        conditions.iter_mut().for_each(crate::model::drop_nulls);
        json!({"metadata": {"managedFields": writes}, "status": {"conditions": conditions}})
    }

    pub fn log(&self) -> String {
        let (controller, kind) = (&self.play.world.controller, self.play.world.project.kind);
        let (started, _) = controller.at(self.play.now);
        let line = |report: &Report, time: i64| {
            let (level, message) = match report.error {
                Some(_) => ("error", "Reconciler error"),
                None => ("info", "Waiting for the cloud"),
            };
            let mut line = json!({
                "level": level, "ts": self.stamp(time), "msg": message, "error": report.error,
                "controllerKind": kind, "namespace": self.namespace(), "name": "web",
            });
            crate::model::drop_nulls(&mut line);
            (time >= started).then(|| format!("{line}\n"))
        };
        let reports = self.play.reports.iter();
        reports
            .flat_map(|report| [line(report, report.first), line(report, report.last)])
            .flatten()
            .collect()
    }

    /// Returns all but the held object and the Leases.
    pub fn surroundings(&self) -> Vec<Value> {
        let (world, project) = (&self.play.world, self.play.world.project);
        let everything = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]);
        let own = json!([{"apiGroups": [project.group()], "resources": [project.plural], "verbs": ["*"]}]);
        let mut all = vec![
            object("ClusterRole", "", "cluster-admin", json!({"rules": everything})),
            object("ClusterRole", "", "admin", json!({"rules": own})),
            binding(
                "",
                "masters",
                "cluster-admin",
                json!({"kind": "Group", "name": "system:masters"}),
            ),
            binding("shop", "team", "admin", json!({"kind": "Group", "name": "shop-team"})),
        ];
        if project.is_packaged() {
            let name = format!("{}.{}", project.plural, project.group());
            let owners = json!([{"apiVersion": "pkg.crossplane.io/v1", "kind": "ProviderRevision", "name": project.workload}]);
            all.push(object(
                "CustomResourceDefinition",
                "",
                &name,
                json!({"metadata": {"ownerReferences": owners}}),
            ));
        }
        self.installs().for_each(|install| self.add_install(install, &mut all));
        for (number, report) in self.play.reports.iter().enumerate().filter(|_| world.posts_events)
        {
            let (sort, reason, message) = match &report.error {
                Some(error) => ("Warning", project.event, error.as_str()),
                None => ("Normal", "Deleting", "The cloud has accepted the delete"),
            };
            let about = (project.kind, self.namespace(), "web");
            let event = json!({"type": sort, "reason": reason, "message": message, "source": {"component": project.field_manager}});
            let skew = world.controller.skew;
            all.extend(self.event(about, number, (report.first, report.last, skew), event));
        }
        all
    }

    /// The controller comes last, so that its Lease replaces an earlier install's of the same name.
    fn installs(&self) -> impl Iterator<Item = &Install> {
        self.play.world.others.iter().chain([&self.play.world.controller])
    }

    /// An Event's own times are by its sender's clock, and the server stamps each write to it.
    fn event(
        &self,
        (kind, namespace, name): (&str, &str, &str),
        number: usize,
        (first, last, skew): (i64, i64, i64),
        mut event: Value,
    ) -> Option<Value> {
        let place = if namespace.is_empty() { "default" } else { namespace };
        let rest = json!({
            "metadata": {"creationTimestamp": self.stamp(first), "managedFields": [self.write("sender", last, json!({"f:count": {}}))]},
            "involvedObject": {"kind": kind, "namespace": namespace, "name": name},
            "firstTimestamp": self.stamp(first + skew), "lastTimestamp": self.stamp(last + skew),
        });
        json_patch::merge(&mut event, &rest);
        (self.play.now - last < EVENT_LIFE)
            .then(|| object("Event", place, &format!("{name}.{number}"), event))
    }

    pub fn leases(&self) -> Vec<Value> {
        let (now, project) = (self.play.now, self.play.world.project);
        let lease = |install: &Install| {
            let is_wiped = install.at(now).1 == Phase::Removed(Removal::Namespace);
            let namespace = project.lease_namespace.or((!is_wiped).then_some(&install.namespace))?;
            let renewed = install.last_in(&[Phase::Running], now)?;
            let holder =
                if install.is_outside() { "build-07".to_owned() } else { pod_name(install) };
            let lease = json!({
                "metadata": {"managedFields": [self.write(project.field_manager, renewed, json!({"f:spec": {}}))]},
                "spec": {"holderIdentity": holder + "_5b1e", "leaseDurationSeconds": LEASE_SECONDS, "renewTime": self.stamp(renewed + install.skew)},
            });
            Some(object("Lease", namespace, install.lease.as_ref()?, lease))
        };
        self.installs().filter_map(lease).collect()
    }

    fn add_install(&self, install: &Install, all: &mut Vec<Value>) {
        let (now, namespace) = (self.play.now, &install.namespace);
        let (since, phase) = install.at(now);
        let removal = if let Phase::Removed(removal) = phase { Some(removal) } else { None };
        if removal != Some(Removal::Release) {
            all.extend(self.rights(install));
        }
        if removal == Some(Removal::Namespace) {
            return;
        }
        let has_account = !install.is_outside() || install.host == Host::OutsideWithToken;
        if has_account && removal.is_none_or(|removal| removal == Removal::Workload) {
            all.push(object("ServiceAccount", namespace, &install.name, json!({})));
        }
        if install.is_outside() {
            return;
        }
        if phase != Phase::Running && install.host != Host::CronJob {
            let last = install.last_in(&WITH_A_POD, now).unwrap();
            let event =
                json!({"type": "Normal", "reason": "Killing", "source": {"component": "kubelet"}});
            all.extend(self.event(
                ("Pod", namespace, &pod_name(install)),
                0,
                (last, last, 0),
                event,
            ));
        }
        if removal.is_none() {
            all.extend(self.workload(install, since, phase));
        }
    }

    fn rights(&self, install: &Install) -> Vec<Value> {
        let project = self.play.world.project;
        let (role, plural) = (format!("{}-{}", install.namespace, install.name), project.plural);
        let subject = match install.host {
            Host::OutsideAsAdmin => return Vec::new(),
            Host::OutsideAsUser => json!({"kind": "User", "name": "automation"}),
            Host::OutsideAsGroup => json!({"kind": "Group", "name": "robots"}),
            _ => {
                json!({"kind": "ServiceAccount", "namespace": install.namespace, "name": install.name})
            }
        };
        let own =
            vec![plural.to_owned(), format!("{plural}/status"), format!("{plural}/finalizers")];
        let (place, resources, verb) = match install.rights {
            Rights::None => return Vec::new(),
            Rights::Everything => return vec![binding("", &role, "cluster-admin", subject)],
            Rights::Controller | Rights::InAnyGroup => ("", own, "update"),
            Rights::Within(namespace) => (namespace, own, "update"),
            Rights::Update => ("", vec![plural.to_owned()], "patch"),
            Rights::Read => ("", own, "list"),
        };
        let group = if install.rights == Rights::InAnyGroup { "*" } else { project.group() };
        let rules = json!([{"apiGroups": [group], "resources": resources, "verbs": ["get", verb]}]);
        vec![
            object("ClusterRole", "", &role, json!({"rules": rules})),
            binding(place, &role, &role, subject),
        ]
    }

    fn workload(&self, install: &Install, since: i64, phase: Phase) -> Vec<Value> {
        let (mut labels, (kind, name)) = (json!({"app": install.name}), workload_of(install));
        let project = self.play.world.project;
        if let Some((key, value)) = project.label.filter(|_| install.image == project.image) {
            labels[key] = value.into();
        }
        let spec = json!({
            "serviceAccountName": install.name, "nodeName": "node-1",
            "containers": [{"name": "manager", "image": format!("{}:v1", install.image), "args": install.arguments}],
        });
        let template = json!({"metadata": {"labels": labels}, "spec": spec});
        if install.host == Host::CronJob {
            let spec =
                json!({"schedule": "*/5 * * * *", "jobTemplate": {"spec": {"template": template}}});
            return vec![object(kind, &install.namespace, &name, json!({"spec": spec}))];
        }
        let is_ready = phase == Phase::Running;
        let workload = json!({
            "metadata": {"labels": labels},
            "spec": {"replicas": u8::from(phase != Phase::ScaledToZero), "selector": {"matchLabels": labels}, "template": template},
            "status": {"readyReplicas": u8::from(is_ready)},
        });
        let container = match phase {
            Phase::Running => json!({"name": "manager", "state": {"running": {}}}),
            // A container in a crash loop runs for a moment after each back-off.
            Phase::Crashing if self.play.now.rem_euclid(300) >= 280 => {
                json!({"name": "manager", "restartCount": 9, "state": {"running": {}}, "lastState": {"terminated": {"exitCode": 1}}})
            }
            Phase::Crashing => {
                json!({"name": "manager", "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 1}}})
            }
            _ => json!({"name": "manager", "state": {"waiting": {"reason": "ContainerCreating"}}}),
        };
        let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }, "lastTransitionTime": self.stamp(since)});
        let mut pod = json!({"status": {"phase": "Running", "conditions": [ready], "containerStatuses": [container]}});
        json_patch::merge(&mut pod, &template);
        let pod = (phase != Phase::ScaledToZero)
            .then(|| object("Pod", &install.namespace, &pod_name(install), pod));
        let workload =
            (install.host != Host::Pod).then(|| object(kind, &install.namespace, &name, workload));
        pod.into_iter().chain(workload).collect()
    }
}

fn binding(namespace: &str, name: &str, role: &str, subject: Value) -> Value {
    let kind = if namespace.is_empty() { "ClusterRoleBinding" } else { "RoleBinding" };
    let role = json!({"apiGroup": RBAC, "kind": "ClusterRole", "name": role});
    object(kind, namespace, name, json!({"roleRef": role, "subjects": [subject]}))
}
