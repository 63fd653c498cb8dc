//! Clusters to run scenarios on.

mod baseline;
mod janitor;
pub mod kind;
mod local;
mod needs;
pub mod programs;

pub use baseline::Baseline;
pub use needs::Needs;

use std::cell::RefCell;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::api::Api;
use crate::crds::Crds;

/// The user that the plugin signs in as. Only its requests are audited.
const PLUGIN_USER: &str = "plugin";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Target {
    /// A control plane of local processes
    Local,
    /// kind, with a real kubelet
    Kind,
}

impl Target {
    pub fn install(self) -> Result<()> {
        match self {
            Self::Local => programs::Programs::find().map(drop),
            Self::Kind => programs::kind().map(drop),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if *self == Self::Kind { "kind" } else { "local" })
    }
}

/// A target, with all that it takes to start clusters there.
pub enum Backend {
    Local(programs::Programs),
    Kind(kind::Kind),
}

impl Backend {
    pub async fn prepare(target: Target) -> Result<Self> {
        Ok(match target {
            Target::Local => Self::Local(programs::Programs::find()?),
            Target::Kind => Self::Kind(kind::Kind::prepare().await?),
        })
    }

    pub async fn start(&self, crds: &Crds, needs: Needs) -> Result<Cluster> {
        match self {
            Self::Local(programs) => local::start(programs, crds, needs).await,
            Self::Kind(kind) => kind.start(crds, needs).await,
        }
    }
}

/// A running cluster. Dropping it stops and removes everything.
pub struct Cluster {
    pub api: Api,
    pub access: Access,
    pub audit_log: PathBuf,
    /// Only on kind.
    pub node: Option<kind::Node>,
    janitor: RefCell<janitor::Janitor>,
}

impl Cluster {
    pub fn real_node(&self) -> Result<&kind::Node> {
        self.node.as_ref().context("this cluster has no real node")
    }

    /// Where the API server can call a server in this process.
    pub fn harness_address(&self) -> Ipv4Addr {
        self.node.as_ref().map_or(Ipv4Addr::LOCALHOST, |node| node.gateway)
    }

    pub fn folder(&self) -> PathBuf {
        self.janitor.borrow().folder.clone()
    }

    /// Kills the API server. The future starts it again, and ends once it is ready.
    pub fn kill_api_server(&self) -> Result<impl Future<Output = Result<()>>> {
        let (program, arguments) = self.janitor.borrow_mut().kill("kube-apiserver")?;
        Ok(async move {
            // Meanwhile the kernel may have lent the port to an outgoing connection.
            let address = self.access.server.trim_start_matches("https://");
            let is_free = async || Ok(std::net::TcpListener::bind(address).is_ok());
            crate::api::eventually("the API server's port is free", is_free).await?;
            self.janitor.borrow_mut().start(&program, &arguments)?;
            let is_ready =
                async || Ok(self.api.call(http::Method::GET, "/readyz", None).await?.is_some());
            crate::api::eventually("the API server is back", is_ready).await
        })
    }

    /// By file name: the logs that the API does not serve.
    pub async fn logs(&self) -> Vec<(String, String)> {
        let files = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let paths = files.map(|file| file.path()).chain([self.audit_log.clone()]);
        let mut logs: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|it| it == "log"))
            .filter_map(|path| {
                Some((path.file_name()?.to_str()?.to_owned(), fs::read_to_string(&path).ok()?))
            })
            .collect();
        if let Some(node) = &self.node {
            let journal = node.journal().await.unwrap_or_else(|error| format!("{error:#}"));
            logs.push(("node.log".to_owned(), journal));
        }
        logs
    }

    /// As dropping it does, but without holding up the other scenarios' controllers.
    pub async fn stop(self) {
        let janitor = self.janitor;
        let _ = tokio::task::spawn_blocking(move || drop(janitor)).await;
    }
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

    pub fn client(&self, token: &str) -> Result<kube::Client> {
        let kubeconfig = kube::config::Kubeconfig::from_yaml(
            &self.kubeconfig(json!({"token": token})).to_string(),
        )?;
        let mut config = kube::Config::try_from(kubeconfig)?;
        (config.proxy_url, config.default_retry) = (None, false);
        Ok(config.try_into()?)
    }
}

struct Users {
    admin_token: String,
    plugin_token: String,
}

impl Users {
    /// As the API server's `tokens.csv` and `audit.json`.
    fn write(folder: &Path) -> Result<Self> {
        let (admin_token, plugin_token) = (random_token()?, random_token()?);
        let table = format!(
            "{admin_token},admin,1,system:masters\n{plugin_token},{PLUGIN_USER},2,system:masters\n"
        );
        fs::write(folder.join("tokens.csv"), table)?;
        fs::write(folder.join("audit.json"), audit_policy().to_string())?;
        Ok(Self { admin_token, plugin_token })
    }
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    std::io::Read::read_exact(&mut fs::File::open("/dev/urandom")?, &mut bytes)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn audit_policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived", "ResponseStarted"],
        "rules": [{"level": "Request", "users": [PLUGIN_USER]}, {"level": "None"}],
    })
}
