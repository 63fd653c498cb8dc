//! Runs scenarios, several at a time, and reports how they ended.

mod coverage;
mod evidence;
mod outcome;
mod standing;

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use tokio::signal::unix::{SignalKind, signal};

use self::outcome::{Ending, Outcome};
use crate::backend::Needs;
use crate::backend::{Backend, Baseline, Cluster, Target};
use crate::bench::BenchPart;
use crate::crds::Crds;
use crate::say;
use crate::scenario::Scenario;
use crate::{faults, plugin, world::World};

/// Scenarios mostly wait for controllers, so more run at once than there are cores.
const SHARED_AT_ONCE: usize = 5;
/// Each lane plays, one by one, scenarios that need a cluster to themselves.
const LANES: [Needs; 5] = [
    Needs::DedicatedSmall,
    Needs::DedicatedSmall,
    Needs::Dedicated,
    Needs::V1beta1,
    Needs::DedicatedSmall,
];
const LANES_AT_ONCE: usize = 3;
const SCENARIO_LIMIT: Duration = Duration::from_secs(600);
const EVIDENCE_LIMIT: Duration = Duration::from_secs(60);

pub struct Suite {
    target: Target,
    crds: Crds,
    binary: PathBuf,
    /// For transcripts, `junit.xml` and the evidence of failures.
    results: PathBuf,
}

impl Suite {
    pub fn new(target: Target) -> Result<Self> {
        let binary = plugin::build()?;
        let folder = if target == Target::Kind { "e2e-kind" } else { "e2e" };
        let usual = PathBuf::from(env!("CARGO_MANIFEST_DIR")).with_file_name("target").join(folder);
        let results = std::env::var_os("E2E_RESULTS").map_or(usual, PathBuf::from);
        fs::create_dir_all(&results)?;
        Ok(Self { target, crds: Crds::load()?, binary, results })
    }

    pub fn run(&self, chosen: &[&'static Scenario]) -> Result<()> {
        self.run_for_remedies(chosen).map(drop)
    }

    /// The same, and between them the scenarios must carry out every documented remedy.
    pub fn run_covering_every_remedy(&self, all: &[&'static Scenario]) -> Result<()> {
        coverage::check(&self.binary, &self.run_for_remedies(all)?)
    }

    fn run_for_remedies(
        &self,
        chosen: &[&'static Scenario],
    ) -> Result<std::collections::BTreeSet<String>> {
        let (target, real, junit) = (self.target, self.crds.real, self.results.join("junit.xml"));
        say(&format!("Running {} scenarios on {target} with {real} real CRDs", chosen.len()));
        // An earlier run's report must not pass for this one's.
        let _ = fs::remove_file(&junit);
        let (mut outcomes, mut runnable) = (Vec::new(), Vec::new());
        let left_out = std::env::var("E2E_LEAVE_OUT").unwrap_or_default();
        for scenario in chosen {
            let is_left_out = left_out.split_whitespace().any(|it| scenario.name.starts_with(it));
            match scenario.cannot_run_on(target).or(is_left_out.then_some("E2E_LEAVE_OUT names it"))
            {
                Some(reason) => {
                    outcomes.push(told(Outcome::unplayed(scenario.name, Ending::NotRun(reason))));
                }
                None => runnable.push(*scenario),
            }
        }
        ensure!(!runnable.is_empty(), "none of these scenarios runs on {target}");
        let played = self.until_interrupted(async |it| Ok(self.run_all(it, &runnable).await))?;
        let not_run = outcomes.len();
        outcomes.extend(played.context("interrupted")?);
        ensure!(outcomes.len() == chosen.len(), "a scenario has needs that none of LANES serves");
        fs::write(junit, outcome::junit(&target.to_string(), &outcomes)?)?;

        let failures = outcomes.iter().filter(|it| matches!(it.ending, Ending::Failed(_)));
        let failures = Vec::from_iter(failures.map(Outcome::to_string));
        let (failed, passed) = (failures.len(), runnable.len() - failures.len());
        say(&format!("e2e on {target}: {passed} passed, {failed} failed, {not_run} not run"));
        // A CI service may keep only the end of the output, so the failures are repeated there.
        ensure!(failed == 0, "{}\nSee {}", failures.join("\n"), self.results.display());
        Ok(outcomes.into_iter().flat_map(|it| it.covered).collect())
    }

    /// Times the plugin beside its baselines, and prints the table.
    pub fn bench(&self, parts: &[BenchPart]) -> Result<()> {
        let run = async |backend: &Backend| {
            for part in parts {
                part.run(backend, &self.crds, &self.binary).await?;
                println!();
            }
            Ok(())
        };
        self.until_interrupted(run)?.context("interrupted")
    }

    /// `None` after Ctrl-C. Either way, every cluster is gone when it returns.
    fn until_interrupted<T>(
        &self,
        work: impl AsyncFnOnce(&Backend) -> Result<T>,
    ) -> Result<Option<T>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        tokio::task::LocalSet::new().block_on(&runtime, async {
            let mut interrupt = signal(SignalKind::interrupt())?;
            let mut terminate = signal(SignalKind::terminate())?;
            tokio::select! {
                biased;
                _ = interrupt.recv() => Ok(None),
                _ = terminate.recv() => Ok(None),
                done = async { work(&Backend::prepare(self.target).await?).await } => done.map(Some),
            }
        })
    }

    async fn run_all(&self, backend: &Backend, chosen: &[&'static Scenario]) -> Vec<Outcome> {
        let (sharing, alone): (Vec<&Scenario>, Vec<_>) =
            chosen.iter().partition(|it| matches!(it.needs, Needs::Shared | Needs::Kubelet));
        let waiting = RefCell::new(alone);
        let alone = stream::iter(LANES)
            .map(|needs| self.run_in_turn(backend, needs, &waiting))
            .buffer_unordered(if self.target == Target::Kind { 1 } else { LANES_AT_ONCE });
        let (sharing, alone) = tokio::join!(self.run_together(backend, &sharing), alone.concat());
        sharing.into_iter().chain(alone).collect()
    }

    async fn run_together(&self, backend: &Backend, scenarios: &[&Scenario]) -> Vec<Outcome> {
        if scenarios.is_empty() {
            return Vec::new();
        }
        match backend.start(&self.crds, Needs::Shared).await {
            Ok(cluster) => {
                let runs = stream::iter(scenarios).map(|scenario| self.play(scenario, &cluster));
                let outcomes = runs.buffer_unordered(SHARED_AT_ONCE).map(told).collect().await;
                cluster.stop().await;
                outcomes
            }
            Err(error) => without_a_cluster(scenarios, &error),
        }
    }

    /// Plays the waiting scenarios with these needs one by one, on one cluster for as long as that can be restored.
    async fn run_in_turn(
        &self,
        backend: &Backend,
        needs: Needs,
        waiting: &RefCell<Vec<&'static Scenario>>,
    ) -> Vec<Outcome> {
        let take = || waiting.borrow_mut().extract_if(.., |it| it.needs == needs).next();
        let (mut outcomes, mut next) = (Vec::new(), take());
        while let Some(first) = next {
            let started = async {
                let cluster = backend.start(&self.crds, needs).await?;
                anyhow::Ok((Baseline::take(&cluster).await?, cluster))
            };
            let (baseline, cluster) = match started.await {
                Ok(started) => started,
                Err(error) => {
                    outcomes.extend(without_a_cluster(&[first], &error));
                    next = take();
                    continue;
                }
            };
            while let Some(scenario) = next {
                let outcome = told(self.play(scenario, &cluster).await);
                let has_passed = matches!(outcome.ending, Ending::Passed);
                outcomes.push(outcome);
                next = take();
                if !has_passed || next.is_none() {
                    break;
                }
                if let Err(reason) = baseline.restore(&cluster).await {
                    say(&format!("The cluster of {} is replaced: {reason:#}", scenario.name));
                    break;
                }
            }
            cluster.stop().await;
        }
        outcomes
    }

    async fn play(&self, scenario: &Scenario, cluster: &Cluster) -> Outcome {
        let (name, started) = (scenario.name, Instant::now());
        let mut outcome = Outcome::unplayed(name, Ending::Passed);
        let limit = SCENARIO_LIMIT * if faults::is_whole_table() { 10 } else { 1 };
        let kept = self.results.join(format!("{name}.failed"));
        let _ = fs::remove_dir_all(&kept);
        let result = async {
            let world = World::new(name, cluster, self.binary.clone()).await?;
            let result = tokio::time::timeout(limit, (scenario.play)(&world)).await;
            let result = result.context("the scenario ran out of time").flatten();
            let transcript = world.plugin.transcript.take();
            fs::write(self.results.join(format!("{name}.txt")), &transcript)?;
            outcome.covered = world.plugin.covered.take();
            if let Err(error) = &result {
                fs::create_dir_all(&kept)?;
                fs::write(kept.join("plugin.txt"), transcript)?;
                fs::write(kept.join("error.txt"), format!("{error:#}\n"))?;
                let keeping = evidence::keep(cluster, name, &kept);
                let keeping = tokio::time::timeout(EVIDENCE_LIMIT, keeping).await;
                if let Err(error) = keeping.context("out of time").flatten() {
                    say(&format!("The evidence of {name} is incomplete: {error:#}"));
                }
            }
            world.cleanup().await;
            result
        }
        .await;
        if let Err(error) = result {
            outcome.ending = Ending::Failed(format!("{error:#}"));
        }
        Outcome { took: started.elapsed(), ..outcome }
    }
}

fn told(outcome: Outcome) -> Outcome {
    say(&outcome.to_string());
    outcome
}

fn without_a_cluster(scenarios: &[&Scenario], error: &anyhow::Error) -> Vec<Outcome> {
    say(&format!("A cluster did not start: {error:#}"));
    let ending = || Ending::Failed("its cluster did not start".to_owned());
    scenarios.iter().map(|it| told(Outcome::unplayed(it.name, ending()))).collect()
}
