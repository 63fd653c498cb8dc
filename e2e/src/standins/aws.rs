//! The AWS provider's deletion of an AWSMachine, and the two calls of EC2 that it makes.
//! It follows `reconcileDelete` in cluster-api-provider-aws, `controllers/awsmachine_controller.go`.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use http::Method;
use serde_json::json;
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

use super::endpoint::Endpoint;
use crate::api::{Api, Object, ago, condition};
use crate::kinds::{AWS_CLUSTER, AWS_MACHINE, CLUSTER, EVENT, MACHINE};
use crate::world::World;

pub const LEASE: &str = "controller-leader-elect-capa";
pub const FINALIZER: &str = "awsmachine.infrastructure.cluster.x-k8s.io";

/// How EC2 answers the provider about one instance.
#[derive(Clone, Copy, PartialEq)]
pub enum Instance {
    Running,
    ShuttingDown,
    Terminated,
    /// It runs, and each request to terminate it is throttled.
    Throttled,
    /// It runs, and has termination protection.
    Protected,
    /// The provider's credentials are refused.
    Unreachable,
}

/// A mock on loopback. Only the provider calls it.
#[derive(Clone)]
pub struct Ec2 {
    endpoint: Endpoint,
    instances: Arc<Mutex<BTreeMap<String, Instance>>>,
}

struct Refusal {
    code: String,
    /// This is the error as the SDK frames it.
    text: String,
}

impl Ec2 {
    pub async fn start(world: &World<'_>) -> Result<Self> {
        let server = MockServer::builder().disable_request_recording().start().await;
        let ec2 = Self { endpoint: Endpoint::at(&server.uri())?, instances: Arc::default() };
        let mock = ec2.clone();
        let answer = move |request: &Request| mock.answer(&String::from_utf8_lossy(&request.body));
        Mock::given(matchers::method("POST")).respond_with(answer).mount(&server).await;
        world.keep(server);
        Ok(ec2)
    }

    pub fn set(&self, id: &str, instance: Instance) {
        self.instances.lock().expect("no holder panics").insert(id.to_owned(), instance);
    }

    pub fn get(&self, id: &str) -> Option<Instance> {
        self.instances.lock().expect("no holder panics").get(id).copied()
    }

    fn answer(&self, form: &str) -> ResponseTemplate {
        let field = |name| form.split('&').find_map(|it| it.strip_prefix(name)).unwrap_or_default();
        let (id, terminates) = (field("InstanceId.1="), field("Action=") == "TerminateInstances");
        let error = |status: u16, code: &str, message: &str| {
            ResponseTemplate::new(status).set_body_string(format!(
                "<Response><Errors><Error><Code>{code}</Code><Message>{message}</Message></Error></Errors></Response>"
            ))
        };
        let state = |name: &str| {
            ResponseTemplate::new(200)
                .set_body_string(format!("<instanceState><name>{name}</name></instanceState>"))
        };
        match self.get(id) {
            None => error(400, "InvalidInstanceID.NotFound", ""),
            Some(Instance::Unreachable) => error(401, "AuthFailure", ""),
            Some(Instance::Throttled) if terminates => {
                error(503, "RequestLimitExceeded", "Request limit exceeded.")
            }
            Some(Instance::Protected) if terminates => {
                let message = format!(
                    "The instance '{id}' may not be terminated. Modify its 'disableApiTermination' instance attribute and try again."
                );
                error(400, "OperationNotPermitted", &message)
            }
            Some(Instance::Running) if terminates => {
                self.set(id, Instance::ShuttingDown);
                state("shutting-down")
            }
            Some(Instance::ShuttingDown) => {
                self.set(id, Instance::Terminated);
                state("shutting-down")
            }
            Some(Instance::Terminated) => state("terminated"),
            Some(Instance::Running | Instance::Throttled | Instance::Protected) => state("running"),
        }
    }

    /// Returns the instance's state, or EC2's refusal.
    async fn call(&self, action: &str, id: &str) -> Result<Result<String, Refusal>> {
        let form = format!("Action={action}&Version=2016-11-15&InstanceId.1={id}");
        let (status, body) = self.endpoint.call(Method::POST, "/", "", form).await?;
        let element = |name: &str| {
            let rest = body.split_once(&format!("<{name}>")).unwrap_or_default().1;
            rest.split('<').next().unwrap_or_default().to_owned()
        };
        if status.is_success() {
            return Ok(Ok(element("name")));
        }
        let (status, code, message) = (status.as_u16(), element("Code"), element("Message"));
        let text = format!(
            "operation error EC2: {action}, https response error StatusCode: {status}, api error {code}: {message}"
        );
        Ok(Err(Refusal { code, text }))
    }
}

pub async fn reconcile(api: &Api, namespace: &str, ec2: &Ec2) -> Result<()> {
    for machine in api.list(&AWS_MACHINE, namespace).await?.iter().filter(|it| it.is_deleting()) {
        api.must_get(&MACHINE.at(namespace, machine.text("/metadata/ownerReferences/0/name")))
            .await?;
        api.list(&CLUSTER, namespace).await?.pop().context("no Cluster")?;
        let cluster = api.list(&AWS_CLUSTER, namespace).await?.pop().context("no AWSCluster")?;
        delete(api, machine, &cluster, ec2).await?;
    }
    Ok(())
}

async fn delete(api: &Api, machine: &Object, cluster: &Object, ec2: &Ec2) -> Result<()> {
    let id = machine.text("/spec/providerID").rsplit('/').next().unwrap_or_default();
    match ec2.call("DescribeInstances", id).await? {
        Ok(state) if state == "terminated" => api.release(machine, FINALIZER).await,
        Ok(state) if state == "shutting-down" => Ok(()),
        Ok(_) => terminate(api, machine, id, ec2).await,
        Err(refusal) if refusal.code == "InvalidInstanceID.NotFound" => {
            let message = "Unable to find matching EC2 instance";
            record(api, machine, "Warning", "NoInstanceFound", message).await?;
            api.release(machine, FINALIZER).await
        }
        // The AWSMachine shows nothing of this.
        Err(refusal) => {
            let message = format!("failed to describe instance {id:?}: {}", refusal.text);
            record(api, cluster, "Normal", "FailedDescribeInstances", &message).await
        }
    }
}

async fn terminate(api: &Api, machine: &Object, id: &str, ec2: &Ec2) -> Result<()> {
    let report = async |reason: &str, severity: &str, message: &str| {
        let mut ready = condition("InstanceReady", "False", reason, message);
        ready["severity"] = severity.into();
        ready.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| value != ""));
        api.set_status(&machine.at, json!({"conditions": [ready]})).await
    };
    report("Deleting", "Info", "").await?;
    match ec2.call("TerminateInstances", id).await? {
        Ok(_) => {
            report("Deleted", "Info", "").await?;
            let message = format!("Terminated instance {id:?}");
            record(api, machine, "Normal", "SuccessfulTerminate", &message).await
        }
        Err(refusal) => {
            let error = format!("failed to terminate instance with id {id:?}: {}", refusal.text);
            report("DeletingFailed", "Warning", &error).await?;
            let message = format!("Failed to terminate instance {id:?}: {error}");
            record(api, machine, "Warning", "FailedTerminate", &message).await
        }
    }
}

/// A message that repeats brings its Event up to date, and any other gets a new one.
async fn record(api: &Api, object: &Object, sort: &str, reason: &str, message: &str) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    message.hash(&mut hasher);
    let at = EVENT.at(&object.at.namespace, &format!("{}.{:x}", object.at.name, hasher.finish()));
    if let Some(event) = api.get(&at).await? {
        let count = event.json["count"].as_u64().unwrap_or_default() + 1;
        return api.patch(&at, json!({"count": count, "lastTimestamp": ago(0)})).await;
    }
    let event = json!({
        "type": sort, "reason": reason, "message": message, "count": 1, "firstTimestamp": ago(0), "lastTimestamp": ago(0),
        "involvedObject": {"kind": object.at.kind.name, "namespace": at.namespace, "name": object.at.name, "uid": object.uid()},
    });
    api.create(&at, event).await.map(drop)
}
