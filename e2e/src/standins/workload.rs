//! Ties a stand-in to a real Deployment: it runs, and renews its Lease, only while that has a Pod.
//! On kind the Pod really runs, with a provider inside. Locally its status is written for it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};

use super::lease::{Lease, RENEWAL};
use super::memory::Memory;
use super::{Program, Provider};
use crate::PLANTED;
use crate::api::{Api, Object, PASS, ago, condition, eventually};
use crate::kinds::{DEPLOYMENT, LEASE, POD, Ref};
use crate::world::{StandIn, World};

/// A stand-in that nothing wakes rests this much longer, and then sees what Kubernetes has changed.
const IDLE: Duration = Duration::from_secs(1);
/// From here the kubelet backs off for 40 s, so a scenario sees a steady CrashLoopBackOff.
const STEADY_RESTARTS: u64 = 3;
/// This stands for the kubelet's longest back-off, which is shorter than `--stuck-after`.
const CRASH_BACKOFF: Duration = Duration::from_secs(3);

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
    manifest: Value,
    api: Api,
    /// What its container runs when healthy, on a real node.
    program: Option<Program>,
    crashing: Rc<Cell<bool>>,
    log: Rc<RefCell<String>>,
    /// This pretend Node serves the log, so each new Pod is bound to it.
    node: Rc<OnceCell<Ref>>,
    /// It counts the passes, and is held for each, so that a stopped controller has no write in flight.
    passing: Rc<tokio::sync::Mutex<u64>>,
}

impl Workload {
    /// Returns once it runs. `reconcile` is then called over and over, and its errors only end that pass.
    pub async fn deploy(
        self,
        world: &World<'_>,
        namespace: &str,
        reconcile: impl AsyncFn(&Api) -> Result<()> + 'static,
    ) -> Result<Deployed> {
        let deployed = self.create(world, namespace, Program::Idle { log: String::new() }).await?;
        world.spawn(deployed.clone().run(reconcile));
        deployed.until_running().await
    }

    /// The same, but on kind the provider runs inside the Pod, and dies with it.
    pub async fn deploy_provider(
        self,
        world: &World<'_>,
        namespace: &str,
        provider: Provider,
    ) -> Result<Deployed> {
        if world.cluster.node.is_none() {
            let deployed =
                self.create(world, namespace, Program::Idle { log: String::new() }).await?;
            let (watched, memory) =
                (namespace.to_owned(), Memory::logging_to(deployed.log.clone()));
            if matches!(provider, Provider::Azure(_)) {
                deployed.serve_log(world).await?;
            }
            let reconcile = async move |api: &Api| provider.reconcile(api, &watched, &memory).await;
            world.spawn(deployed.clone().run(reconcile));
            return deployed.until_running().await;
        }
        let program = Program::Control {
            provider,
            manager: self.name.to_owned(),
            capi_version: world.api.capi_version.to_owned(),
            lease: self.lease(),
        };
        self.create(world, namespace, program).await?.until_running().await
    }

    async fn create(
        self,
        world: &World<'_>,
        namespace: &str,
        program: Program,
    ) -> Result<Deployed> {
        let (at, node) = (DEPLOYMENT.at(namespace, self.name), world.cluster.node.as_ref());
        let mut pod = match node {
            Some(node) => {
                world.admit_pods(namespace, self.name).await?;
                world.track(&at);
                program.pod_spec(node)
            }
            None => json!({
                "terminationGracePeriodSeconds": 0,
                "containers": [{"name": "manager", "image": "stand-in", "imagePullPolicy": "Never"}],
            }),
        };
        pod["serviceAccountName"] = self.name.into();
        let deployment = json!({
            "metadata": {"labels": self.labels},
            "spec": {
                "selector": {"matchLabels": self.labels}, "strategy": {"type": "Recreate"},
                "template": {"metadata": {"labels": self.labels}, "spec": pod},
            },
        });
        world.api.ensure(&at, deployment.clone()).await?;
        let deployed = Deployed {
            at,
            manifest: deployment,
            api: world.api.managed_by(self.name),
            workload: self,
            program: node.map(|_| program),
            crashing: Rc::default(),
            log: Rc::default(),
            node: Rc::default(),
            passing: Rc::default(),
        };
        world.enlist(deployed.clone());
        Ok(deployed)
    }

    fn lease(&self) -> Option<Lease> {
        self.lease.map(|(name, seconds)| Lease { name: name.to_owned(), seconds })
    }
}

fn is_ready(pod: &Object) -> bool {
    pod.condition("/status/conditions", "Ready")["status"] == "True"
}

impl Deployed {
    async fn until_running(self) -> Result<Self> {
        eventually(&format!("{} runs", self.at), async || {
            self.api.wake();
            let leads = match self.workload.lease {
                Some((name, _)) => {
                    self.api.get(&LEASE.at(&self.at.namespace, name)).await?.is_some()
                }
                None => true,
            };
            Ok(leads && self.pods().await?.iter().any(is_ready))
        })
        .await?;
        Ok(self)
    }

    async fn run(self, reconcile: impl AsyncFn(&Api) -> Result<()>) {
        let mut renewed: Option<Instant> = None;
        loop {
            let mut passes = self.passing.lock().await;
            let mut changes = self.api.changes();
            let runs =
                |pod: &Object| !pod.is_deleting() && (self.program.is_none() || is_ready(pod));
            let pod = self.pods().await.unwrap_or_default().into_iter().find(runs);
            if let Some(pod) = pod.filter(|_| !self.crashing.get()) {
                if renewed.is_none_or(|at| at.elapsed() > RENEWAL) {
                    let _ = self.renew(&pod).await;
                    renewed = Some(Instant::now());
                }
                if let Some(node) =
                    self.node.get().filter(|_| pod.text("/spec/nodeName").is_empty())
                {
                    let _ = super::kubelet::schedule(&self.api, &pod.at, node).await;
                }
                if !is_ready(&pod) {
                    let status = json!({"phase": "Running", "conditions": [condition("Ready", "True", "", "")], "containerStatuses": null});
                    let _ = self.api.set_status(&pod.at, status).await;
                }
                let _ = reconcile(&self.api).await;
            }
            *passes += 1;
            drop(passes);
            tokio::time::sleep(PASS).await;
            let _ = tokio::time::timeout(IDLE, changes.changed()).await;
        }
    }

    /// Waits until it has renewed its Lease this many times, or does not run.
    pub async fn until_renewed(&self, times: usize) -> Result<()> {
        let (name, _) = self.workload.lease.context("the workload has no Lease")?;
        let stamps = RefCell::new(BTreeSet::new());
        eventually(&format!("{} has renewed its Lease", self.at), async || {
            let runs = self.pods().await?.iter().any(|pod| is_ready(pod) && !pod.is_deleting());
            let lease = self.api.get(&LEASE.at(&self.at.namespace, name)).await?;
            stamps.borrow_mut().extend(lease.map(|it| it.text("/spec/renewTime").to_owned()));
            Ok(!runs || self.crashing.get() || stamps.borrow().len() > times)
        })
        .await
    }

    pub async fn pods(&self) -> Result<Vec<Object>> {
        let mut pods = self.api.list(&POD, &self.at.namespace).await?;
        let labels = self.workload.labels.as_object().cloned().unwrap_or_default();
        pods.retain(|pod| labels.iter().all(|(key, value)| pod.label(key) == value.as_str()));
        Ok(pods)
    }

    async fn renew(&self, pod: &Object) -> Result<()> {
        let Some(lease) = self.workload.lease() else { return Ok(()) };
        lease.renew(&self.api, &self.at.namespace, &pod.at.name, pod.uid()).await
    }

    pub async fn let_lease_lapse(&self) -> Result<()> {
        let Some(lease) = self.workload.lease() else { return Ok(()) };
        lease.lapse(&self.api, &self.at.namespace).await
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

    pub async fn reinstall(&self) -> Result<()> {
        self.api.create(&self.at, self.manifest.clone()).await?;
        self.clone().until_running().await.map(drop)
    }

    pub async fn scale_to_zero(&self) -> Result<()> {
        self.api.patch(&self.at, json!({"spec": {"replicas": 0}})).await?;
        self.until_stopped().await?;
        self.let_lease_lapse().await
    }

    /// Returns once its Pod is in CrashLoopBackOff.
    pub async fn crash(&self, last_words: &str) -> Result<()> {
        self.crashing.set(true);
        drop(self.passing.lock().await);
        let log = format!("{last_words} token={PLANTED}\x1b[2J");
        if self.program.is_some() {
            self.switch_to(&Program::Crash { log }).await?;
            self.until_backing_off().await?;
        } else {
            for pod in self.pods().await? {
                super::kubelet::report_crash(&self.api, &pod.at, "manager", &log).await?;
            }
        }
        self.let_lease_lapse().await
    }

    /// The same, but locally its container goes on being restarted, and is ready for a moment each time.
    pub async fn crash_in_a_loop(&self, world: &World<'_>, last_words: &'static str) -> Result<()> {
        self.crash(last_words).await?;
        let (api, pod) = (self.api.clone(), self.pods().await?.pop().context("it has no Pod")?.at);
        if self.program.is_none() {
            world.spawn(async move {
                loop {
                    tokio::time::sleep(CRASH_BACKOFF).await;
                    let _ = super::kubelet::report_restart(&api, &pod, "manager").await;
                    tokio::time::sleep(PASS).await;
                    let _ = super::kubelet::report_crash(&api, &pod, "manager", last_words).await;
                }
            });
        }
        Ok(())
    }

    /// Adds a line to its Pod's log, and returns once the API server serves that line.
    /// A real Pod is replaced by one that prints the log. Any other is bound to a pretend Node.
    pub async fn log(&self, world: &World<'_>, line: &str) -> Result<()> {
        let is_first = self.log.borrow().is_empty();
        let opening = if is_first { "Starting the manager\n" } else { "" };
        self.log.borrow_mut().push_str(&format!("{opening}{line}\n"));
        if self.program.is_some() {
            let log = self.log.borrow().clone();
            self.switch_to(&Program::Idle { log }).await?;
        } else if is_first {
            self.serve_log(world).await?;
        }
        let has_logged = async || Ok(self.read_log().await?.contains(line));
        eventually(&format!("{} has logged", self.at), has_logged).await
    }

    async fn serve_log(&self, world: &World<'_>) -> Result<()> {
        let node = super::kubelet::start_with_growing_log(world, self.log.clone()).await?;
        self.node.get_or_init(|| node);
        Ok(())
    }

    /// Returns the end of its log, as the API server serves that.
    pub async fn read_log(&self) -> Result<String> {
        let pod = self.pods().await?.into_iter().find(is_ready).context("no Pod is ready")?;
        let path = format!("{}/log?tailLines=400", self.api.path(&pod.at));
        let served = self.api.call(http::Method::GET, &path, None).await?;
        Ok(served.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned())
    }

    async fn switch_to(&self, program: &Program) -> Result<()> {
        let path = "/spec/template/spec/containers/0/args";
        let patch = json!([{"op": "replace", "path": path, "value": program.arguments()}]);
        self.api.patch(&self.at, patch).await
    }

    /// One restart at a time, as together they can outlast a single wait.
    async fn until_backing_off(&self) -> Result<()> {
        for restarts in 1..=STEADY_RESTARTS {
            eventually(&format!("{} backs off after {restarts} restarts", self.at), async || {
                let Some(pod) = self.pods().await?.pop() else { return Ok(false) };
                let status = &pod.json["status"]["containerStatuses"][0];
                let restarted = status["restartCount"].as_u64() >= Some(restarts);
                if restarted && status["state"]["terminated"].is_object() {
                    // The kubelet reports its back-off only when it next looks at the Pod.
                    self.api.annotate(&pod.at, "deprovision-e2e/look", Some(&ago(0))).await?;
                }
                let waits = status["state"]["waiting"]["reason"] == "CrashLoopBackOff";
                Ok(restarted && (waits || restarts < STEADY_RESTARTS))
            })
            .await?;
        }
        Ok(())
    }

    pub async fn repair(&self) -> Result<()> {
        self.crashing.set(false);
        if let Some(program) = &self.program {
            self.switch_to(program).await?;
        }
        self.api.patch(&self.at, json!({"spec": {"replicas": 1}})).await
    }
}

impl StandIn for Deployed {
    fn until_it_has_passed(&self) -> LocalBoxFuture<'_, Result<()>> {
        Box::pin(async {
            if matches!(self.program, Some(Program::Control { .. })) {
                // In its Pod it renews its Lease before each pass.
                return self.until_renewed(2).await;
            }
            let before = *self.passing.lock().await;
            let has_passed = async || Ok(*self.passing.lock().await > before);
            eventually(&format!("{} has made a pass", self.at), has_passed).await
        })
    }
}
