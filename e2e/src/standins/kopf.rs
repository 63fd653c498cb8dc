//! An operator on the real kopf framework. It runs outside the cluster, with no Lease.

use std::process::Stdio;

use anyhow::Result;
use serde_json::json;
use tokio::process::Child;

use crate::backend::programs;
use crate::kinds::WIDGET;
use crate::world::World;

pub const FINALIZER: &str = "kopf.zalando.org/KopfFinalizerMarker";
pub const ERROR: &str = "the bucket is locked";

/// Its cleanup of a Widget fails while that has `spec.locked`. Dropping the result kills it.
pub async fn start(world: &World<'_>) -> Result<Child> {
    start_as(world, &world.cluster.access.token, &format!("--namespace={}", world.name)).await
}

/// The same with these credentials. `scope` is kopf's flag for the namespaces to watch.
pub async fn start_as(world: &World<'_>, token: &str, scope: &str) -> Result<Child> {
    let kopf = tokio::task::spawn_blocking(programs::kopf).await??;
    let handlers = format!(
        r#"import kopf

@kopf.on.delete("{}", "{}")
def clean_up(spec, **_):
    if spec.get("locked"):
        raise kopf.TemporaryError("{ERROR}", delay=1)
"#,
        WIDGET.group, WIDGET.plural
    );
    let (plugin, access) = (&world.plugin, &world.cluster.access);
    let kubeconfig = access.kubeconfig(json!({"token": token})).to_string();
    let mut command = plugin.command(&kopf);
    command.env("KUBECONFIG", plugin.file("kopf/kubeconfig", &kubeconfig)?);
    command.args(["run", "--standalone", scope]);
    command.arg(plugin.file("kopf/handlers.py", &handlers)?);
    let log = std::fs::File::create(world.cluster.folder().join(format!("{}.log", world.name)))?;
    Ok(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn()?)
}
