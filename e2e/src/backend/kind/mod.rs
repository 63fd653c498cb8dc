//! Clusters of one real node, made and removed by the `kind` program.

mod config;
mod container;
mod engine;
mod image;

use std::fs;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;

use anyhow::{Context, Result};
use base64::Engine as _;
use serde_json::json;
use tokio::process::Command;

use self::engine::{Engine, output_of};
use self::image::Image;
use super::janitor::Janitor;
use super::{Access, Cluster, Users, programs, random_token};
use crate::api::{Api, eventually};
use crate::backend::Needs;
use crate::crds::Crds;
use crate::kinds::{NODE, WIDGET};

/// Names a node image to use in place of kind's own.
const IMAGE_VARIABLE: &str = "E2E_NODE_IMAGE";
/// On the image that `kind/build-node-image` makes.
const ETCD_LABEL: &str = "deprovision-e2e.etcd";
/// Keeps off the node the Pods that a scenario means to stay pending, whose images do not exist.
pub const TAINT: &str = "deprovision-e2e/stand-ins-only";

/// Killing the node first saves the wait for its orderly shutdown.
const DELETE: &str = r#""$2" kill "$3-control-plane"
KIND_EXPERIMENTAL_PROVIDER=$2 "$1" delete cluster --name "$3" --kubeconfig kind.kubeconfig"#;

/// What every cluster of a run is made with.
pub struct Kind {
    program: PathBuf,
    engine: Engine,
    node_image: Option<String>,
    etcd_tag: Option<String>,
    stand_ins: Rc<Image>,
}

/// A cluster's real node.
pub struct Node {
    /// Of the container, and of the Node object.
    pub name: String,
    /// Signs a stand-in's Pod in as the administrator.
    pub token: String,
    /// This machine, as the node reaches it.
    pub gateway: Ipv4Addr,
    pub stand_ins: Rc<Image>,
    engine: Engine,
}

impl Kind {
    pub async fn prepare() -> Result<Self> {
        let (program, engine) = (programs::kind()?, Engine::find().await?);
        let node_image = std::env::var(IMAGE_VARIABLE).ok().filter(|it| !it.is_empty());
        let mut etcd_tag = None;
        if let Some(image) = &node_image {
            let label = format!("{{{{index .Config.Labels {ETCD_LABEL:?}}}}}");
            // An image that is not here yet is one that kind will pull.
            let found = engine.run(&["image", "inspect", "--format", &label, image]).await;
            etcd_tag = found.ok().filter(|tag| tag.starts_with(|it: char| it.is_ascii_digit()));
        }
        let stand_ins = Rc::new(Image::of_stand_ins(engine).await?);
        Ok(Self { program, engine, node_image, etcd_tag, stand_ins })
    }

    pub async fn start(&self, crds: &Crds, needs: Needs) -> Result<Cluster> {
        let name = format!("deprovision-{}", &random_token()?[..8]);
        let arguments = [&self.program.to_string_lossy(), self.engine.name(), &name];
        let janitor = Janitor::that_also_runs(DELETE, &arguments)?;
        let shared = janitor.folder.join("shared");
        fs::create_dir(&shared)?;
        let users = Users::write(&shared)?;
        // Made by the API server, it would be root's alone.
        let audit_log = shared.join("audit.log");
        fs::write(&audit_log, "")?;

        let config = config::cluster(&shared, self.etcd_tag.as_deref());
        fs::write(janitor.folder.join("kind.yaml"), config.to_string())?;
        let mut create = self.command(&janitor, &["create", "cluster", "--name", &name]);
        create.args(["--config", "kind.yaml", "--kubeconfig", "kind.kubeconfig"]);
        create.args(self.node_image.iter().flat_map(|image| ["--image", image]));
        output_of(create.stdin(janitor.hold()?)).await?;

        let access = access(&janitor.folder, users.plugin_token)?;
        let api = Api::new(access.client(&users.admin_token)?, needs.capi_version());
        let node = self.node(&name, users.admin_token).await?;
        let mut load = self.command(&janitor, &["load", "image-archive", "--name", &name]);
        tokio::try_join!(
            output_of(load.arg(self.stand_ins.archive())),
            install_types(&api, crds, needs),
            reserve(&api, &node.name),
        )?;
        Ok(Cluster { api, access, audit_log, node: Some(node), janitor: janitor.into() })
    }

    fn command(&self, janitor: &Janitor, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).env(engine::VARIABLE, self.engine.name());
        command.current_dir(&janitor.folder).stdin(Stdio::null());
        command
    }

    async fn node(&self, cluster: &str, token: String) -> Result<Node> {
        let name = format!("{cluster}-control-plane");
        let gateway = self.engine.on_kind_network(&name, "Gateway").await?;
        Ok(Node { name, token, gateway, stand_ins: self.stand_ins.clone(), engine: self.engine })
    }
}

impl Node {
    /// Copies a file onto it, for a Pod to mount.
    pub async fn copy(&self, file: &Path, to: &str) -> Result<()> {
        self.engine
            .run(&["cp", &file.to_string_lossy(), &format!("{}:{to}", self.name)])
            .await
            .map(drop)
    }

    /// Builds an image of the plugin from this Containerfile, puts it on the node, and returns its name.
    pub async fn build_image(&self, containerfile: &Path, plugin: &Path) -> Result<String> {
        let image = Image::of_plugin(self.engine, containerfile, plugin).await?;
        let cluster = self.name.trim_end_matches("-control-plane");
        let mut load = Command::new(programs::kind()?);
        load.args(["load", "image-archive", "--name", cluster]).arg(image.archive());
        output_of(load.env(engine::VARIABLE, self.engine.name())).await?;
        Ok(image.name())
    }

    /// The kubelet's and containerd's logs.
    pub async fn journal(&self) -> Result<String> {
        self.engine.run(&["exec", &self.name, "journalctl", "--no-pager", "--lines=3000"]).await
    }
}

fn access(folder: &Path, token: String) -> Result<Access> {
    let kubeconfig = kube::config::Kubeconfig::read_from(folder.join("kind.kubeconfig"))?;
    let cluster = kubeconfig.clusters.into_iter().find_map(|named| named.cluster);
    let (server, encoded) = cluster
        .and_then(|it| it.server.zip(it.certificate_authority_data))
        .context("kind's kubeconfig names no server")?;
    let authority = folder.join("ca.crt");
    fs::write(&authority, base64::engine::general_purpose::STANDARD.decode(encoded)?)?;
    Ok(Access { server, authority, token })
}

/// The garbage collector looks for new types every 30 s. It has them all once it collects the last.
async fn install_types(api: &Api, crds: &Crds, needs: Needs) -> Result<()> {
    crds.install(api, |kind| needs.includes(kind) && *kind != WIDGET).await?;
    crds.install(api, |kind| *kind == WIDGET).await?;
    let absent =
        json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "uid": "absent"}]);
    let garbage = WIDGET.at("default", "garbage");
    api.create(&garbage, json!({"metadata": {"ownerReferences": absent}})).await?;
    api.until_gone(&garbage).await
}

/// Waits until the node takes Pods, and keeps it for the stand-ins.
async fn reserve(api: &Api, node: &str) -> Result<()> {
    let at = NODE.named(node);
    eventually("the node and its add-ons are ready", async || {
        let node = api.must_get(&at).await?;
        let pods = api.list(&crate::kinds::POD, "").await?;
        Ok(node.condition("/status/conditions", "Ready")["status"] == "True"
            && node.items("/spec/taints").is_empty()
            && pods.iter().all(|pod| !pod.text("/spec/nodeName").is_empty()))
    })
    .await?;
    api.patch(&at, json!({"spec": {"taints": [{"key": TAINT, "effect": "NoSchedule"}]}})).await
}
