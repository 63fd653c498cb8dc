//! What one scenario works in: a cluster, a namespace of its own, and its stand-in controllers.

use std::any::Any;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use futures::future::{LocalBoxFuture, try_join_all};
use http::Method;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::api::{Api, Object, ago, eventually};
use crate::backend::Cluster;
use crate::kinds::{
    CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CONFIG_MAP, EVENT, Kind, NAMESPACE, POD, Ref,
    SERVICE_ACCOUNT,
};
use crate::plugin::Plugin;

/// A controller that keeps failing writes in every pass, so no more rounds than this are waited for.
const MAX_ROUNDS: usize = 4;

/// A controller that runs in a scenario.
pub trait StandIn {
    /// Waits until it has begun and ended another pass.
    fn until_it_has_passed(&self) -> LocalBoxFuture<'_, Result<()>>;
}

pub struct World<'a> {
    /// The scenario's name, and its namespace.
    pub name: &'static str,
    pub api: Api,
    pub cluster: &'a Cluster,
    pub plugin: Plugin<'a>,
    /// Aborted when the scenario ends.
    tasks: RefCell<JoinSet<()>>,
    servers: RefCell<Vec<Box<dyn Any + Send>>>,
    /// Its Deployments that take room on a real node.
    deployments: RefCell<Vec<Ref>>,
    stand_ins: RefCell<Vec<Rc<dyn StandIn>>>,
}

impl<'a> World<'a> {
    pub async fn new(name: &'static str, cluster: &'a Cluster, binary: PathBuf) -> Result<Self> {
        let api = cluster.api.for_one_scenario();
        let plugin = Plugin::new(name, cluster, api.clone(), binary)?;
        let world = Self {
            name,
            api,
            cluster,
            plugin,
            tasks: RefCell::default(),
            servers: RefCell::default(),
            deployments: RefCell::default(),
            stand_ins: RefCell::default(),
        };
        world.create_namespace(name, json!({})).await?;
        Ok(world)
    }

    /// Plays a part of the scenario in a namespace of its own, with its own stand-ins.
    pub async fn beside<T>(
        &self,
        suffix: &str,
        play: impl AsyncFnOnce(&World<'a>) -> Result<T>,
    ) -> Result<T> {
        let name = format!("{}-{suffix}", self.name).leak();
        let part = Self::new(name, self.cluster, self.plugin.binary.clone()).await?;
        let ending = play(&part).await;
        self.plugin.transcript.borrow_mut().push_str(&part.plugin.transcript.take());
        self.plugin.covered.borrow_mut().extend(part.plugin.covered.take());
        part.cleanup().await;
        ending.with_context(|| format!("in {name}"))
    }

    pub fn namespace(&self) -> Ref {
        NAMESPACE.named(self.name)
    }

    /// Makes a further namespace, and returns its name.
    pub async fn another_namespace(&self, suffix: &str, labels: Value) -> Result<String> {
        let name = format!("{}-{suffix}", self.name);
        self.create_namespace(&name, labels).await?;
        Ok(name)
    }

    async fn create_namespace(&self, name: &str, labels: Value) -> Result<()> {
        self.api.ensure(&NAMESPACE.named(name), json!({"metadata": {"labels": labels}})).await?;
        self.admit_pods(name, "default").await
    }

    /// kind admits a Pod only once its service account exists.
    pub async fn admit_pods(&self, namespace: &str, account: &str) -> Result<()> {
        if self.cluster.node.is_some() {
            self.api.ensure(&SERVICE_ACCOUNT.at(namespace, account), json!({})).await?;
        }
        Ok(())
    }

    /// Notes a Deployment for `cleanup`, unless other scenarios share its namespace.
    pub fn track(&self, deployment: &Ref) {
        if deployment.namespace.starts_with(self.name) {
            self.deployments.borrow_mut().push(deployment.clone());
        }
    }

    /// Notes a controller for `stays_stuck` to wait for.
    pub fn enlist(&self, stand_in: impl StandIn + 'static) {
        self.stand_ins.borrow_mut().push(Rc::new(stand_in));
    }

    /// Stops its Pods, since a node holds only so many and a provider polls for ever.
    pub async fn cleanup(self) {
        for deployment in self.deployments.take() {
            let _ = self.api.patch(&deployment, json!({"spec": {"replicas": 0}})).await;
        }
        // Removing a container blocks, which would hold up the other scenarios' controllers.
        let servers = self.servers.take();
        let _ = tokio::task::spawn_blocking(move || drop(servers)).await;
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.tasks.borrow_mut().spawn_local(task);
    }

    /// Keeps a server until the scenario ends.
    pub fn keep(&self, server: impl Any + Send) {
        self.servers.borrow_mut().push(Box::new(server));
    }

    /// Shows that the object is deleting, and is still there once the garbage collector has caught up
    /// and every stand-in has made a pass that changed nothing.
    pub async fn stays_stuck(&self, target: &Ref) -> Result<()> {
        self.api.until_deleting(target).await?;
        self.until_collector_knows(&CONFIG_MAP).await?;
        let stand_ins = self.stand_ins.borrow().clone();
        for _ in 0..MAX_ROUNDS {
            self.api.wake();
            let changes = self.api.changes();
            try_join_all(stand_ins.iter().map(|it| it.until_it_has_passed())).await?;
            if !changes.has_changed()? {
                break;
            }
        }
        ensure!(
            self.api.get(target).await?.is_some(),
            "{target} went by itself, so the scenario shows nothing"
        );
        Ok(())
    }

    /// Waits until the garbage collector has seen every write so far to objects of this kind.
    /// It takes them in order, so it has once it collects a newer object whose owner does not exist.
    pub async fn until_collector_knows(&self, kind: &'static Kind) -> Result<()> {
        let absent =
            json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "uid": "absent"}]);
        let pod = json!({"spec": {"containers": [{"name": "main", "image": "none"}]}});
        let mut body = if *kind == POD { pod } else { json!({}) };
        body["metadata"] = json!({"ownerReferences": absent});
        let garbage = kind.at("default", &format!("garbage-of-{}", self.name));
        self.cluster.api.create(&garbage, body).await?;
        self.cluster.api.until_gone(&garbage).await
    }

    /// A user with these RBAC rules and no others. Returns the flags that act as that user.
    pub async fn user_with(&self, rules: Value) -> Result<String> {
        let name = format!("{}:{}", self.name, self.plugin.runs());
        self.api.create(&CLUSTER_ROLE.named(&name), json!({"rules": rules})).await?;
        self.user_bound_by(&CLUSTER_ROLE_BINDING, &name).await
    }

    /// The same for an existing ClusterRole. A RoleBinding grants it in the scenario's namespace alone.
    pub async fn user_bound_by(&self, binding: &'static Kind, role: &str) -> Result<String> {
        let name = format!("{}:{}", self.name, self.plugin.runs());
        bind(&self.api, &binding.at(self.name, &name), role, json!({"kind": "User", "name": name}))
            .await?;
        // The authorizer learns of a role and its binding through watches.
        let is_in_force = async || self.is_granted(&name, role).await;
        eventually(&format!("{name} has the role {role}"), is_in_force).await?;
        Ok(format!("--as={name} --as-group=system:authenticated"))
    }

    /// Asks the authorizer about the first thing that each of the role's rules allows.
    async fn is_granted(&self, user: &str, role: &str) -> Result<bool> {
        let role = self.api.must_get(&CLUSTER_ROLE.named(role)).await?;
        for rule in role.items("/rules") {
            let Some(resource) = rule["resources"][0].as_str() else { continue };
            let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
            let review = json!({"spec": {"user": user, "resourceAttributes": {
                "namespace": self.name, "verb": rule["verbs"][0], "group": rule["apiGroups"][0],
                "resource": resource, "subresource": subresource, "name": rule["resourceNames"][0],
            }}});
            let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
            let answer = self.cluster.api.call(Method::POST, path, Some(&review)).await?;
            if answer.is_none_or(|it| it["status"]["allowed"] != true) {
                return Ok(false);
            }
        }
        // An aggregated role has no rules at first.
        Ok(!role.items("/rules").is_empty())
    }
}

pub async fn bind(api: &Api, binding: &Ref, role: &str, subject: Value) -> Result<()> {
    let role = json!({"apiGroup": CLUSTER_ROLE.group, "kind": "ClusterRole", "name": role});
    api.ensure(binding, json!({"roleRef": role, "subjects": [subject]})).await.map(drop)
}

/// Records a Warning Event about an object.
pub async fn warn(api: &Api, object: &Object, reason: &str, message: &str) -> Result<()> {
    let at = &object.at;
    let namespace = if at.namespace.is_empty() { "default" } else { &at.namespace };
    let event = json!({
        "type": "Warning", "reason": reason, "message": message, "lastTimestamp": ago(0),
        "involvedObject": {"kind": at.kind.name, "namespace": at.namespace, "name": at.name, "uid": object.uid()},
    });
    let name = format!("{}.{:x}", at.name, jiff::Timestamp::now().as_nanosecond());
    api.create(&EVENT.at(namespace, &name), event).await.map(drop)
}
