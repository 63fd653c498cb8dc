//! One case, connected: `why` and `abandon` without the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use futures::future::LocalBoxFuture;
use futures::{FutureExt, stream};
use http_body::Frame;
use http_body_util::{Either, StreamBody};

use super::fixture::{Case, InAws};
use super::server::Server;
use crate::abandon::{
    Activity, Backup, Consent, Ending, Entry, Executor, Host, Limits, Plan, Planned, Receipt,
    ReceiptFile, Summary,
};
use crate::client::Api;
use crate::cloud::{self, Cloud, Finding, Provider, Question as CloudQuestion, aws};
use crate::diagnosis::{Cost, Diagnosis, History, Hold, Query, StepId};
use crate::model::{Discovery, ObjectId, WorkloadName};
use crate::read::Snapshot;
use crate::rules::{Catalog, Registry, identity};
use crate::source::{Live, Source};
use crate::wait::Interrupt;

pub const STUCK_AFTER: Duration = Duration::from_secs(600);

type Prompt = Box<dyn Fn(&mut Server, &Plan) -> bool>;

pub struct Harness {
    server: Arc<Mutex<Server>>,
    pub rules: Registry,
    pub cloud: Option<FakeAzure>,
    pub aws: Option<FakeAws>,
    pub remote: Option<FakeRemote>,
    pub query: Query,
    /// What the user does at a prompt.
    pub prompt: Prompt,
    /// For `--assume-gone`.
    pub assumed_gone: BTreeSet<WorkloadName>,
    pub backup: Option<std::path::PathBuf>,
    pub interrupt: Interrupt,
    home: tempfile::TempDir,
}

pub struct FakeAzure {
    gone: BTreeMap<String, String>,
    pub is_down: bool,
}

impl Cloud for FakeAzure {
    fn provider(&self) -> Provider {
        Provider::Azure
    }

    fn answer<'a>(&'a self, question: &'a CloudQuestion) -> LocalBoxFuture<'a, cloud::Answer> {
        let CloudQuestion::Azure(resource) = question else { panic!("Azure was asked about AWS") };
        let found = self
            .gone
            .get(&resource.id)
            .cloned()
            .map_or(Finding::Exists(resource.id.clone()), Finding::Gone);
        std::future::ready(if self.is_down { Err("a fault".to_owned()) } else { Ok(found) })
            .boxed_local()
    }
}

pub struct FakeAws {
    known: BTreeMap<String, InAws>,
    pub is_down: bool,
}

impl Cloud for FakeAws {
    fn provider(&self) -> Provider {
        Provider::Aws
    }

    fn answer<'a>(&'a self, question: &'a CloudQuestion) -> LocalBoxFuture<'a, cloud::Answer> {
        let CloudQuestion::Aws(_, about) = question else { panic!("AWS was asked about Azure") };
        let id = match about {
            aws::About::Existence(it) | aws::About::Holders(it) => &it.id,
        };
        let finding = match (self.known.get(id), about) {
            _ if self.is_down => Err("a fault".to_owned()),
            (Some(InAws::Word(word)), _) if word == "gone" => {
                Ok(Finding::Gone("NotFound".to_owned()))
            }
            (Some(InAws::Word(word)), _) => Err(word.clone()),
            (Some(InAws::HeldBy(all)), aws::About::Holders(_)) => Ok(Finding::HeldBy(all.clone())),
            (None, aws::About::Holders(_)) => Ok(Finding::HeldBy(Vec::new())),
            _ => Ok(Finding::Exists(id.clone())),
        };
        std::future::ready(finding).boxed_local()
    }
}

pub struct FakeRemote {
    pub name: String,
    pub server: Arc<Mutex<Server>>,
    /// With the objects that it is proved to stand for.
    pub connected: tokio::sync::OnceCell<(Live, Vec<ObjectId>)>,
}

pub struct Abandoned {
    pub ending: Ending,
    pub summary: Summary,
    pub last: Diagnosis,
}

/// Time passes only while everything waits, so a test of minutes takes milliseconds.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(work)
}

pub fn full_consent() -> Consent {
    Consent::new([Cost::Orphan, Cost::Disrupt, Cost::Webhook], true)
}

/// What `abandon --allow=orphan,disrupt,webhook` would plan.
pub fn plan(diagnosis: &Diagnosis) -> Option<Plan> {
    let target = diagnosis.targets[0].object()?;
    Some(Plan::new(
        diagnosis,
        &full_consent(),
        &Receipt::new("", None, target, &[]),
        &History::default(),
    ))
}

/// The steps of that plan, apart from nudges.
pub fn steps(diagnosis: &Diagnosis) -> BTreeMap<StepId, Planned> {
    let steps = plan(diagnosis).into_iter().flat_map(|plan| plan.steps);
    steps
        .filter(|planned| !planned.is_nudge())
        .map(|planned| (planned.step.id(), planned))
        .collect()
}

pub fn registry(case: &Case) -> Registry {
    let mut catalog = Catalog::default();
    if let Some(entries) = case.setting(|fixture| fixture.rule_file.as_ref()) {
        let file = serde_json::json!({"apiVersion": crate::API_VERSION, "kind": "Catalog", "finalizers": entries});
        catalog.add("ruleFile", &file.to_string()).unwrap();
    }
    crate::explain::registry(catalog)
}

impl Harness {
    pub fn new(case: &Case) -> Self {
        Self {
            server: Arc::new(Mutex::new(Server::new(case.cluster()))),
            rules: registry(case),
            cloud: case
                .setting(|fixture| fixture.azure.clone())
                .map(|gone| FakeAzure { gone, is_down: false }),
            aws: case
                .setting(|fixture| fixture.aws.clone())
                .map(|known| FakeAws { known, is_down: false }),
            remote: case.setting(|fixture| fixture.remote.clone()).map(|name| FakeRemote {
                name,
                server: Arc::new(Mutex::new(Server::new(case.remote_cluster()))),
                connected: <_>::default(),
            }),
            query: case.query(),
            prompt: Box::new(|_, _| panic!("nothing was to be asked")),
            assumed_gone: case
                .expected()
                .assume_gone
                .iter()
                .map(|it| WorkloadName::parse(it).unwrap())
                .collect(),
            backup: None,
            interrupt: Interrupt::default(),
            home: tempfile::tempdir().unwrap(),
        }
    }

    pub fn server(&self) -> MutexGuard<'_, Server> {
        self.server.lock().unwrap()
    }

    /// Before discovery.
    pub fn client(&self) -> Live {
        Self::client_of(self.server.clone())
    }

    fn client_of(server: Arc<Mutex<Server>>) -> Live {
        Live::new(Api::new(Self::served_by(server), "memory".to_owned(), Duration::from_secs(20)))
    }

    pub fn kube_client(&self) -> kube::Client {
        Self::served_by(self.server.clone())
    }

    fn served_by(server: Arc<Mutex<Server>>) -> kube::Client {
        let service = tower::service_fn(move |request: http::Request<kube::client::Body>| {
            let server = server.clone();
            async move {
                let (head, body) = request.into_parts();
                let request =
                    http::Request::from_parts(head, body.collect_bytes().await.unwrap().to_vec());
                let latency = server.lock().unwrap().latency;
                if !latency.is_zero() {
                    tokio::time::sleep(latency).await;
                }
                let is_a_watch = request.uri().query().is_some_and(|it| it.contains("watch=true"));
                if !is_a_watch {
                    return Ok::<_, Infallible>(
                        server.lock().unwrap().respond(&request).map(Either::Left),
                    );
                }
                let is_allowed = server.lock().unwrap().allows_watches;
                let events = stream::once(async move {
                    if !is_allowed {
                        return Ok(Frame::data(r#"{"kind": "Status", "code": 403}"#.into()));
                    }
                    while !server.lock().unwrap().watch_is_over(request.uri()) {
                        tokio::time::sleep(Duration::from_millis(500)).await;
                    }
                    Ok::<_, Infallible>(Frame::data(<_>::default()))
                });
                let head = http::Response::builder().status(if is_allowed { 200 } else { 403 });
                Ok(head.body(Either::Right(StreamBody::new(events))).unwrap())
            }
        });
        kube::Client::new(service, "default")
    }

    pub async fn connect(&self) -> Live {
        let mut live = self.client();
        live.discover().await.unwrap();
        if let Some(FakeRemote { name, server, connected }) = &self.remote {
            let prove = async || {
                let mut there = Self::client_of(server.clone());
                there.discover().await.unwrap();
                let mut snapshot = Snapshot::new(Source::Live(&live), Vec::new());
                snapshot.attach(name, Source::Live(&there), Vec::new());
                let proof =
                    snapshot.run_to_fixpoint(|| identity::prove(snapshot.reader(), name)).await;
                drop(snapshot);
                (there, proof.unwrap())
            };
            connected.get_or_init(prove).await;
        }
        live
    }

    /// Discovery takes most of a connection's time, and this does not repeat it.
    pub async fn reconnect(&self, types: &Discovery) -> Live {
        let mut live = self.client();
        live.types = types.clone();
        // Any reply sets the client's clock.
        let _ = live.api.send(crate::client::api::get_path("/version/", "")).await;
        live
    }

    pub fn snapshot<'a>(&'a self, source: Source<'a>) -> Snapshot<'a> {
        let azure = self.cloud.iter().map(|azure| azure as &dyn Cloud);
        let clouds = azure.chain(self.aws.iter().map(|aws| aws as &dyn Cloud));
        let mut snapshot = Snapshot::new(source, clouds.collect());
        if let Some(remote) = &self.remote
            && let Some((there, stands_for)) = remote.connected.get()
        {
            snapshot.attach(&remote.name, Source::Live(there), stands_for.clone());
        }
        snapshot.assume_gone(self.assumed_gone.clone());
        snapshot
    }

    pub async fn look(&self, live: &Live) -> Result<Diagnosis> {
        self.diagnose(live, &self.query, self.assumed_gone.clone()).await
    }

    pub async fn why(&self, snapshot: &Snapshot<'_>) -> Diagnosis {
        let mut diagnosis =
            crate::diagnosis::diagnose(snapshot, &self.query, &self.rules, STUCK_AFTER)
                .await
                .unwrap();
        if matches!(&self.query, Query::Scan(scan) if scan.covers_everything()) {
            diagnosis.find_what_is_left(snapshot, &self.rules).await;
        }
        diagnosis.run_preflight(snapshot, &self.rules).await;
        diagnosis
    }

    pub fn receipt_path(&self) -> std::path::PathBuf {
        self.home.path().join("state/receipt.json")
    }

    /// `named` stands for `--finalizer` and `--hook`.
    pub async fn abandon(&self, mut consent: Consent, named: &[&str], limits: Limits) -> Abandoned {
        let mut live = self.connect().await;
        consent.assumed_gone.extend(self.assumed_gone.iter().cloned());
        let mut last = self.diagnose(&live, &self.query, consent.assumptions()).await.unwrap();
        for name in named.iter().map(|name| (*name).to_owned()) {
            let hold =
                if name.contains(".hook.") { Hold::Hook(name) } else { Hold::Finalizer(name) };
            consent.name(&last, &hold).unwrap();
        }
        let targets: Vec<_> = last.targets.iter().filter_map(|it| it.object().cloned()).collect();
        let fresh = Receipt::new("memory", None, &targets[0], &targets[1..]);
        let mut backup = self.backup.as_deref().map(Backup::new);
        let (mut file, mut summary) = (
            ReceiptFile::open(Some(&self.receipt_path()), None, fresh).unwrap(),
            Summary::default(),
        );
        let mut executor = Executor {
            host: self,
            live: &mut live,
            targets: &targets,
            backup: backup.as_mut(),
            consent: &mut consent,
            limits,
            interrupt: &self.interrupt,
            diagnosis: &mut last,
            history: History::default(),
        };
        let waited = if limits.when_stuck {
            executor.wait_until_actionable(&file.receipt).await.unwrap()
        } else {
            None
        };
        executor.propose().await.unwrap();
        let waited = match waited {
            None if !limits.when_stuck => executor.wait_until_read(&file.receipt).await.unwrap(),
            waited => waited,
        };
        let ending = match waited {
            Some(ending) => ending,
            None => executor.run(&mut file, &mut summary).await.unwrap(),
        };
        Abandoned { ending, summary, last }
    }
}

impl Host for Harness {
    async fn diagnose(
        &self,
        live: &Live,
        query: &Query,
        assumed_gone: BTreeSet<WorkloadName>,
    ) -> Result<Diagnosis> {
        let snapshot = self.snapshot(Source::Live(live));
        snapshot.assume_gone(assumed_gone);
        crate::diagnosis::diagnose(&snapshot, query, &self.rules, STUCK_AFTER).await
    }

    fn show_plan(&self, _: &Live, _: &Diagnosis, _: &Plan) -> Result<()> {
        Ok(())
    }

    async fn ask(&self, _: &Diagnosis, plan: &Plan) -> bool {
        (self.prompt)(&mut self.server(), plan)
    }

    fn busy(&self, _: Activity) -> impl Sized {}

    fn waiting_on(&self, _: &Diagnosis, _: Option<Duration>) {}

    fn wrote(&self, _: &[Planned], _: &[Entry]) {}
}
