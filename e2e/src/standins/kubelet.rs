//! A Node that stays ready and serves its Pods' logs. It stops none of them.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use crate::api::{Api, ago, condition};
use crate::https;
use crate::kinds::{LEASE, NODE, Ref};
use crate::world::World;

/// The Node has the scenario's name. Only a bounded request for the log is answered.
pub async fn start(world: &World<'_>, log: String) -> Result<Ref> {
    start_with_growing_log(world, Rc::new(log.into())).await
}

pub async fn start_with_growing_log(world: &World<'_>, log: Rc<RefCell<String>>) -> Result<Ref> {
    start_with_logs(world, move |_| log.borrow().clone()).await
}

/// `log_at` gets the URI of each request, which has the Pod's name.
pub async fn start_with_logs(
    world: &World<'_>,
    log_at: impl Fn(&str) -> String + 'static,
) -> Result<Ref> {
    let server = https::serve(world, move |uri, _| {
        let limit =
            uri.split(['?', '&']).find_map(|it| it.strip_prefix("limitBytes=")?.parse().ok());
        let mut log = if uri.contains("tailLines=") { log_at(uri) } else { String::new() };
        log.truncate(log.floor_char_boundary(limit.unwrap_or(usize::MAX)));
        log
    })
    .await?;
    let node = NODE.named(world.name);
    let status = json!({
        "conditions": [condition("Ready", "True", "KubeletReady", "")],
        "addresses": [{"type": "InternalIP", "address": world.cluster.harness_address()}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": server.port}},
    });
    world.api.create(&node, json!({"status": status})).await?;
    let (api, lease) = (world.api.clone(), LEASE.at("kube-node-lease", world.name));
    api.create(&lease, json!({})).await?;
    world.spawn(async move {
        loop {
            let _ = api
                .patch(
                    &lease,
                    json!({"spec": {"renewTime": format!("{:.6}", jiff::Timestamp::now())}}),
                )
                .await;
            tokio::time::sleep(Duration::from_secs(5)).await;
        }
    });
    Ok(node)
}

/// What the scheduler would do.
pub async fn schedule(api: &Api, pod: &Ref, node: &Ref) -> Result<()> {
    let binding =
        json!({"metadata": {"name": pod.name}, "target": {"kind": "Node", "name": node.name}});
    api.call(http::Method::POST, &format!("{}/binding", api.path(pod)), Some(&binding))
        .await
        .map(drop)
}

/// Puts the Pod's one container in CrashLoopBackOff.
pub async fn report_crash(api: &Api, pod: &Ref, container: &str, log: &str) -> Result<()> {
    let container = json!({
        "name": container, "image": "stand-in", "imageID": "", "ready": false, "restartCount": 7,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "message": log}},
    });
    let conditions = [condition("Ready", "False", "ContainersNotReady", "")];
    api.set_status(pod, json!({"conditions": conditions, "containerStatuses": [container]})).await
}

/// Starts the container again after a crash. It has no readiness probe, so it is ready until it dies.
pub async fn report_restart(api: &Api, pod: &Ref, container: &str) -> Result<()> {
    let container = json!({
        "name": container, "image": "stand-in", "imageID": "", "ready": true, "restartCount": 8,
        "state": {"running": {"startedAt": ago(0)}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "startedAt": ago(4), "finishedAt": ago(3)}},
    });
    let conditions = [condition("Ready", "True", "", "")];
    api.set_status(pod, json!({"conditions": conditions, "containerStatuses": [container]})).await
}
