//! What one scenario works in: a cluster, a namespace of its own, and its stand-in controllers.

use std::any::Any;
use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::api::{Api, Object, ago};
use crate::backend::Cluster;
use crate::kinds::{
    CLUSTER_ROLE, CLUSTER_ROLE_BINDING, EVENT, Kind, NAMESPACE, Ref, SERVICE_ACCOUNT,
};
use crate::plugin::Plugin;

/// Several passes of every stand-in controller.
const STAYS_FOR: Duration = Duration::from_millis(1500);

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
}

impl<'a> World<'a> {
    pub async fn new(name: &'static str, cluster: &'a Cluster, binary: PathBuf) -> Result<Self> {
        let plugin = Plugin::new(name, cluster, binary)?;
        let world = Self {
            name,
            api: cluster.api.clone(),
            cluster,
            plugin,
            tasks: RefCell::default(),
            servers: RefCell::default(),
            deployments: RefCell::default(),
        };
        world.create_namespace(name, json!({})).await?;
        Ok(world)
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
        self.api.create(&NAMESPACE.named(name), json!({"metadata": {"labels": labels}})).await?;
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

    /// Shows that the object is deleting, and that nothing finishes the job.
    pub async fn stays_stuck(&self, target: &Ref) -> Result<()> {
        self.api.until_deleting(target).await?;
        tokio::time::sleep(STAYS_FOR).await;
        ensure!(
            self.api.get(target).await?.is_some(),
            "{target} went by itself, so the scenario shows nothing"
        );
        Ok(())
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
        // The authorizer learns of a binding through a watch.
        tokio::time::sleep(Duration::from_millis(500)).await;
        Ok(format!("--as={name} --as-group=system:authenticated"))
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
