//! What a stand-in's container runs on kind: this executable, with its orders as one argument.

use std::net::TcpListener;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

use super::lease::Lease;
use super::memory::Memory;
use super::{agent, azure};
use crate::api::{Api, PASS};
use crate::backend::Access;
use crate::backend::kind::{Node, TAINT};

/// A controller that can run inside its Pod, since it shares no memory with its scenario.
#[derive(Clone, Deserialize, Serialize)]
pub enum Provider {
    Agent,
    Azure(azure::Endpoint),
}

impl Provider {
    pub(super) async fn reconcile(
        &self,
        api: &Api,
        namespace: &str,
        memory: &Memory,
    ) -> Result<()> {
        match self {
            Self::Agent => agent::reconcile(api, namespace).await,
            Self::Azure(endpoint) => {
                azure::provider::reconcile(api, namespace, endpoint, memory).await
            }
        }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Program {
    /// Prints this, and waits to be stopped.
    Idle {
        log: String,
    },
    /// Prints this, and fails.
    Crash {
        log: String,
    },
    /// Adds a line to this file, prints how many it has, and waits to be stopped.
    CountStarts {
        file: std::path::PathBuf,
    },
    /// Locks this file with the variable PASSWORD, or opens it with that if it exists. Then it waits to be stopped.
    Database {
        file: std::path::PathBuf,
    },
    MockAzure {
        port: u16,
    },
    Control {
        provider: Provider,
        manager: String,
        capi_version: String,
        lease: Option<Lease>,
    },
}

impl Program {
    pub fn arguments(&self) -> [String; 2] {
        ["stand-in".to_owned(), json!(self).to_string()]
    }

    /// A Pod that runs it on the real node.
    pub fn pod_spec(&self, node: &Node) -> Value {
        let field = |name: &str, path: &str| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}});
        let controls = matches!(self, Self::Control { .. });
        let environment = controls.then(|| {
            json!([
                field("POD_NAME", "metadata.name"), field("POD_UID", "metadata.uid"),
                field("POD_NAMESPACE", "metadata.namespace"), {"name": "TOKEN", "value": node.token},
            ])
        });
        json!({
            // The air-gapped node has no Services, but has the API server on its own loopback.
            "hostNetwork": true,
            "tolerations": [{"key": TAINT, "operator": "Exists"}],
            "automountServiceAccountToken": controls,
            // With no grace the Pod would be gone from the API while its controller still wrote.
            "terminationGracePeriodSeconds": if controls { 5 } else { 0 },
            "containers": [{
                "name": "manager", "image": node.stand_ins.name(), "imagePullPolicy": "Never",
                "args": self.arguments(), "env": environment, "terminationMessagePolicy": "FallbackToLogsOnError",
            }],
        })
    }

    /// The container's `main`.
    pub async fn run(self) -> Result<()> {
        // The first process of a container ignores any signal that it does not handle.
        let mut stop = signal(SignalKind::terminate())?;
        tokio::select! {
            _ = stop.recv() => Ok(()),
            ended = self.work() => ended,
        }
    }

    async fn work(self) -> Result<()> {
        match self {
            Self::Idle { log } => {
                print!("{log}");
                std::future::pending().await
            }
            Self::Crash { log } => {
                eprintln!("{log}");
                std::process::exit(1)
            }
            Self::CountStarts { file } => {
                let starts = std::fs::read_to_string(&file).unwrap_or_default() + "started\n";
                std::fs::write(&file, &starts)?;
                println!("start {}", starts.lines().count());
                std::future::pending().await
            }
            Self::Database { file } => {
                let content = format!("locked with {}", std::env::var("PASSWORD")?);
                match std::fs::read_to_string(&file) {
                    Ok(found) if found == content => println!("opened the old file"),
                    Ok(_) => println!("the password is wrong"),
                    Err(_) => {
                        std::fs::write(&file, content).map(|()| println!("wrote a new file"))?
                    }
                }
                std::future::pending().await
            }
            Self::MockAzure { port } => {
                // Its container's own interfaces.
                let _server = azure::mock::serve(TcpListener::bind(("0.0.0.0", port))?).await;
                std::future::pending().await
            }
            Self::Control { provider, manager, capi_version, lease } => {
                let access = Access {
                    server: "https://127.0.0.1:6443".to_owned(),
                    authority: "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt".into(),
                    token: std::env::var("TOKEN")?,
                };
                let api = Api::new(access.client(&access.token)?, capi_version.leak());
                control(&api.managed_by(manager.leak()), &provider, lease).await
            }
        }
    }
}

async fn control(api: &Api, provider: &Provider, lease: Option<Lease>) -> Result<()> {
    let namespace = std::env::var("POD_NAMESPACE")?;
    let (pod, uid) = (std::env::var("POD_NAME")?, std::env::var("POD_UID")?);
    let memory = Memory::default();
    loop {
        if let Some(lease) = &lease
            && let Err(error) = lease.renew(api, &namespace, &pod, &uid).await
        {
            eprintln!("cannot renew the Lease: {error:#}");
        }
        if let Err(error) = provider.reconcile(api, &namespace, &memory).await {
            eprintln!("Reconciler error: {error:#}");
        }
        tokio::time::sleep(PASS).await;
    }
}
