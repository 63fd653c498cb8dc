//! Clusters to run scenarios on.

mod janitor;
pub mod local;
pub mod programs;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::Api;

/// The user that the plugin signs in as. Only its requests are audited.
const PLUGIN_USER: &str = "plugin";

/// A running cluster. Dropping it stops and removes everything.
pub struct Cluster {
    pub api: Api,
    pub access: Access,
    pub audit_log: PathBuf,
    _janitor: janitor::Janitor,
}

/// How the plugin reaches a cluster.
#[derive(Clone)]
pub struct Access {
    pub server: String,
    pub authority: PathBuf,
    pub token: String,
}

impl Access {
    pub fn kubeconfig(&self, user: Value) -> Value {
        json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "e2e",
            "clusters": [{"name": "e2e", "cluster": {"server": self.server, "certificate-authority": self.authority}}],
            "users": [{"name": "e2e", "user": user}],
            "contexts": [{"name": "e2e", "context": {"cluster": "e2e", "user": "e2e"}}],
        })
    }

    fn client(&self, token: &str) -> Result<kube::Client> {
        let kubeconfig = kube::config::Kubeconfig::from_yaml(
            &self.kubeconfig(json!({"token": token})).to_string(),
        )?;
        let mut config = kube::Config::try_from(kubeconfig)?;
        (config.proxy_url, config.default_retry) = (None, false);
        Ok(config.try_into()?)
    }
}

fn audit_policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
        "rules": [{"level": "Request", "users": [PLUGIN_USER]}, {"level": "None"}],
    })
}
