//! Ties a stand-in to a real Deployment: it runs, and renews its Lease, only while that has a Pod.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::{Api, Object, condition, eventually};
use crate::kinds::{DEPLOYMENT, LEASE, POD, Ref};
use crate::world::{SECRET, World};

const PASS: Duration = Duration::from_millis(300);
const RENEWAL: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Workload {
    pub name: &'static str,
    /// On the Deployment and its Pods, and its selector.
    pub labels: Value,
    /// Its name, and its duration in seconds.
    pub lease: Option<(&'static str, i64)>,
}

#[derive(Clone)]
pub struct Deployed {
    pub at: Ref,
    workload: Workload,
    api: Api,
    crashing: Rc<Cell<bool>>,
    /// Held for each pass, so that a stopped controller has no write in flight.
    passing: Rc<tokio::sync::Mutex<()>>,
}

impl Workload {
    /// Returns once it runs. `reconcile` is then called over and over, and its errors only end that pass.
    pub async fn deploy(
        self,
        world: &World<'_>,
        namespace: &str,
        reconcile: impl AsyncFn(&Api) -> Result<()> + 'static,
    ) -> Result<Deployed> {
        let at = DEPLOYMENT.at(namespace, self.name);
        let pod = json!({
            "serviceAccountName": self.name,
            "terminationGracePeriodSeconds": 0,
            "containers": [{"name": "manager", "image": "stand-in", "imagePullPolicy": "Never"}],
        });
        let deployment = json!({
            "metadata": {"labels": self.labels},
            "spec": {"selector": {"matchLabels": self.labels}, "template": {"metadata": {"labels": self.labels}, "spec": pod}},
        });
        world.api.ensure(&at, deployment).await?;
        let api = world.api.managed_by(self.name);
        let deployed =
            Deployed { at, workload: self, api, crashing: Rc::default(), passing: Rc::default() };
        world.spawn(deployed.clone().run(reconcile));
        eventually(&format!("{} runs", deployed.at), async || {
            Ok(deployed.pods().await?.iter().any(is_ready))
        })
        .await?;
        Ok(deployed)
    }
}

fn is_ready(pod: &Object) -> bool {
    pod.condition("/status/conditions", "Ready")["status"] == "True"
}

impl Deployed {
    async fn run(self, reconcile: impl AsyncFn(&Api) -> Result<()>) {
        let mut renewed: Option<Instant> = None;
        loop {
            let pass = self.passing.lock().await;
            let pod =
                self.pods().await.unwrap_or_default().into_iter().find(|pod| !pod.is_deleting());
            if let Some(pod) = pod.filter(|_| !self.crashing.get()) {
                if renewed.is_none_or(|at| at.elapsed() > RENEWAL) {
                    let _ = self.renew(&pod).await;
                    renewed = Some(Instant::now());
                }
                if !is_ready(&pod) {
                    let status = json!({"phase": "Running", "conditions": [condition("Ready", "True", "", "")], "containerStatuses": null});
                    let _ = self.api.set_status(&pod.at, status).await;
                }
                let _ = reconcile(&self.api).await;
            }
            drop(pass);
            tokio::time::sleep(PASS).await;
        }
    }

    pub async fn pods(&self) -> Result<Vec<Object>> {
        let mut pods = self.api.list(&POD, &self.at.namespace).await?;
        let labels = self.workload.labels.as_object().cloned().unwrap_or_default();
        pods.retain(|pod| labels.iter().all(|(key, value)| pod.label(key) == value.as_str()));
        Ok(pods)
    }

    async fn renew(&self, pod: &Object) -> Result<()> {
        let Some((name, seconds)) = self.workload.lease else { return Ok(()) };
        let lease = json!({"spec": {
            "holderIdentity": format!("{}_{}", pod.at.name, pod.uid()),
            "leaseDurationSeconds": seconds,
            "renewTime": format!("{:.6}", jiff::Timestamp::now()),
        }});
        let at = LEASE.at(&self.at.namespace, name);
        match self.api.get(&at).await? {
            Some(_) => self.api.patch(&at, lease).await,
            None => self.api.create(&at, lease).await.map(drop),
        }
    }

    /// Moves the last renewal back, in place of waiting for the Lease to lapse.
    pub async fn let_lease_lapse(&self) -> Result<()> {
        let Some((name, seconds)) = self.workload.lease else { return Ok(()) };
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(seconds + 60);
        self.api
            .patch(
                &LEASE.at(&self.at.namespace, name),
                json!({"spec": {"renewTime": format!("{then:.6}")}}),
            )
            .await
    }

    pub async fn until_stopped(&self) -> Result<()> {
        eventually(&format!("{} has no Pods", self.at), async || Ok(self.pods().await?.is_empty()))
            .await?;
        drop(self.passing.lock().await);
        Ok(())
    }

    pub async fn uninstall(&self) -> Result<()> {
        self.api.delete(&self.at).await?;
        self.until_stopped().await?;
        self.let_lease_lapse().await
    }

    pub async fn scale_to_zero(&self) -> Result<()> {
        self.api.patch(&self.at, json!({"spec": {"replicas": 0}})).await?;
        self.until_stopped().await?;
        self.let_lease_lapse().await
    }

    /// Stops it, and reports its Pods as a kubelet would.
    pub async fn crash(&self, last_words: &str) -> Result<()> {
        self.crashing.set(true);
        drop(self.passing.lock().await);
        let container = json!({
            "name": "manager", "image": "stand-in", "imageID": "", "ready": false, "restartCount": 7,
            "state": {"waiting": {"reason": "CrashLoopBackOff"}},
            "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "message": format!("{last_words} token={SECRET}\x1b[2J")}},
        });
        for pod in self.pods().await? {
            let conditions = [condition("Ready", "False", "ContainersNotReady", "")];
            self.api
                .set_status(
                    &pod.at,
                    json!({"conditions": conditions, "containerStatuses": [container]}),
                )
                .await?;
        }
        self.let_lease_lapse().await
    }

    pub async fn repair(&self) -> Result<()> {
        self.crashing.set(false);
        self.api.patch(&self.at, json!({"spec": {"replicas": 1}})).await
    }
}
