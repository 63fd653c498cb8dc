//! A spoke's two agents, as the hub sees them.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use futures::future::LocalBoxFuture;
use serde_json::json;

use super::Lease;
use super::ocm::{self, AGENT_LEASE, HELD_ON_SPOKE, LEASE_SECONDS, WORK_FINALIZER};
use crate::api::{Api, Object, PASS, condition, eventually};
use crate::kinds::{MANAGED_CLUSTER, WORK};
use crate::world::{StandIn, World};

/// This is the work agent's field manager.
pub const WORK_AGENT: &str = "work";
const IDLE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub struct Klusterlet {
    pub is_connected: Rc<Cell<bool>>,
    passes: Rc<Cell<u64>>,
}

impl Klusterlet {
    /// Starts both agents, which work for as long as they are connected.
    pub fn start(world: &World<'_>, name: &str, is_connected: bool) -> Self {
        let klusterlet = Self::default();
        klusterlet.is_connected.set(is_connected);
        let (own, api, name) = (klusterlet.clone(), world.api.clone(), name.to_owned());
        world.spawn(async move {
            let register = async {
                loop {
                    if own.is_connected.get() {
                        let _ = renew(&api.managed_by("registration"), &name).await;
                    }
                    tokio::time::sleep(IDLE).await;
                }
            };
            tokio::join!(register, own.work(api.managed_by(WORK_AGENT), &name));
        });
        world.enlist(klusterlet.clone());
        klusterlet
    }

    async fn work(&self, api: Api, name: &str) {
        loop {
            let mut changes = api.changes();
            if self.is_connected.get() {
                let _ = apply_works(&api, name).await;
            }
            self.passes.set(self.passes.get() + 1);
            tokio::time::sleep(PASS).await;
            let _ = tokio::time::timeout(IDLE, changes.changed()).await;
        }
    }
}

impl StandIn for Klusterlet {
    fn until_it_has_passed(&self) -> LocalBoxFuture<'_, Result<()>> {
        // The pass that is under way may have begun too early.
        let wanted = self.passes.get() + 2;
        Box::pin(eventually("the work agent has made a pass", async move || {
            Ok(self.passes.get() >= wanted)
        }))
    }
}

async fn renew(api: &Api, name: &str) -> Result<()> {
    if !api.get(&MANAGED_CLUSTER.named(name)).await?.is_some_and(|it| ocm::is_accepted(&it)) {
        return Ok(());
    }
    let lease = Lease { name: AGENT_LEASE.to_owned(), seconds: LEASE_SECONDS };
    lease.renew(api, name, "agent", "1").await
}

async fn apply_works(api: &Api, name: &str) -> Result<()> {
    api.must_get(&ocm::work_access(name)).await?;
    for work in api.list(&WORK, name).await? {
        let has = |name| !work.condition("/status/conditions", name).is_null();
        match (work.is_deleting(), work.items("/metadata/finalizers").is_empty()) {
            (false, true) => {
                api.patch(&work.at, json!({"metadata": {"finalizers": [WORK_FINALIZER]}})).await?
            }
            (false, false) if work.at.name.ends_with("-pre-delete") => run_hook(api, &work).await?,
            (true, _) if !has("Deleting") => {
                let seen =
                    condition("Deleting", "True", "WorkDeleting", "ManifestWork is being deleted");
                api.report(&work, seen).await?;
            }
            (true, _) if work.annotation(HELD_ON_SPOKE).is_none() => {
                api.release(&work, WORK_FINALIZER).await?
            }
            _ => {}
        }
    }
    Ok(())
}

/// It reports the hook's Job, and then how that has ended.
async fn run_hook(api: &Api, work: &Object) -> Result<()> {
    let job = json!({"ordinal": 0, "group": "batch", "kind": "Job", "namespace": "agent", "name": "cleanup"});
    let mut manifest = json!({"conditions": [], "resourceMeta": job});
    if !work.items("/status/resourceStatus/manifests").is_empty() {
        let owner = crate::kinds::ADD_ON
            .at(&work.at.namespace, work.text("/metadata/ownerReferences/0/name"));
        let is_slow =
            api.get(&owner).await?.is_some_and(|it| it.annotation(HELD_ON_SPOKE).is_some());
        if is_slow || ocm::has_succeeded(work) {
            return Ok(());
        }
        let complete =
            json!({"name": "JobComplete", "fieldValue": {"type": "String", "string": "True"}});
        manifest["statusFeedback"] = json!({"values": [complete]});
    }
    api.set_status(&work.at, json!({"resourceStatus": {"manifests": [manifest]}})).await
}
