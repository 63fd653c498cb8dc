//! Runs scenarios, several at a time, and checks that together they cover every rule and remedy.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, stream};
use serde_json::Value;

use crate::backend::programs::Programs;
use crate::backend::{Cluster, local};
use crate::crds::Crds;
use crate::scenarios::{self, Needs, Scenario};
use crate::{plugin, world::World};

/// Scenarios mostly wait for controllers, so more run at once than there are cores.
const SHARED_AT_ONCE: usize = 5;
const OWN_CLUSTERS_AT_ONCE: usize = 2;
const SCENARIO_LIMIT: Duration = Duration::from_secs(420);

pub struct Suite {
    programs: Programs,
    crds: Crds,
    binary: PathBuf,
    /// Where each scenario's transcript is kept.
    transcripts: PathBuf,
}

struct Outcome {
    passed: bool,
    covered: BTreeSet<String>,
}

/// Straight to stderr, which the test harness does not capture.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

impl Suite {
    pub fn new(programs: Programs) -> Result<Self> {
        let binary = plugin::build()?;
        let transcripts =
            PathBuf::from(env!("CARGO_MANIFEST_DIR")).with_file_name("target").join("e2e");
        std::fs::create_dir_all(&transcripts)?;
        Ok(Self { programs, crds: Crds::load()?, binary, transcripts })
    }

    pub fn run(&self, chosen: &[&'static Scenario]) -> Result<()> {
        say(&format!("Running {} scenarios with {} real CRDs", chosen.len(), self.crds.real));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcomes = tokio::task::LocalSet::new().block_on(&runtime, self.run_all(chosen))?;
        let failed = outcomes.iter().filter(|outcome| !outcome.passed).count();
        say(&format!("e2e: {} passed, {failed} failed", outcomes.len() - failed));
        ensure!(
            failed == 0,
            "{failed} scenarios failed; their transcripts are in {}",
            self.transcripts.display()
        );
        if chosen.len() == scenarios::all().len() {
            self.check_coverage(
                &outcomes.into_iter().flat_map(|outcome| outcome.covered).collect(),
            )?;
        }
        Ok(())
    }

    async fn run_all(&self, chosen: &[&'static Scenario]) -> Result<Vec<Outcome>> {
        let (sharing, alone): (Vec<&Scenario>, Vec<_>) =
            chosen.iter().partition(|it| it.needs == Needs::Shared);
        let sharing = async {
            if sharing.is_empty() {
                return Ok(Vec::new());
            }
            let cluster = local::start(&self.programs, &self.crds, Needs::Shared).await?;
            let runs = stream::iter(sharing).map(|scenario| self.play(scenario, Ok(&cluster)));
            anyhow::Ok(runs.buffer_unordered(SHARED_AT_ONCE).collect::<Vec<_>>().await)
        };
        let alone = stream::iter(alone).map(async |scenario| {
            let cluster = local::start(&self.programs, &self.crds, scenario.needs).await;
            self.play(scenario, cluster.as_ref()).await
        });
        let (sharing, alone) =
            tokio::join!(sharing, alone.buffer_unordered(OWN_CLUSTERS_AT_ONCE).collect::<Vec<_>>());
        Ok(sharing?.into_iter().chain(alone).collect())
    }

    async fn play(
        &self,
        scenario: &Scenario,
        cluster: Result<&Cluster, &anyhow::Error>,
    ) -> Outcome {
        let started = Instant::now();
        let mut covered = BTreeSet::new();
        let result = async {
            let cluster = cluster.map_err(|error| anyhow::anyhow!("{error:#}"))?;
            let world = World::new(scenario.name, cluster, self.binary.clone()).await?;
            let result = tokio::time::timeout(SCENARIO_LIMIT, (scenario.play)(&world)).await;
            std::fs::write(
                self.transcripts.join(format!("{}.txt", scenario.name)),
                world.plugin.transcript.take(),
            )?;
            covered = world.plugin.covered.take();
            result.context("the scenario ran out of time")?
        }
        .await;
        let seconds = started.elapsed().as_secs();
        match &result {
            Ok(()) => say(&format!("ok      {} ({seconds}s)", scenario.name)),
            Err(error) => say(&format!("FAILED  {} ({seconds}s)\n{error:#}", scenario.name)),
        }
        Outcome { passed: result.is_ok(), covered }
    }

    /// Every documented rule must have been reported, and every remedy carried out.
    fn check_coverage(&self, covered: &BTreeSet<String>) -> Result<()> {
        let listed = std::process::Command::new(&self.binary)
            .args(["rules", "-o", "json"])
            .env_clear()
            .output()?;
        let listed: Value = serde_json::from_slice(&listed.stdout)?;
        let mut documented = BTreeSet::new();
        for rule in listed["rules"].as_array().context("`rules` lists none")? {
            let id = rule["id"].as_str().unwrap_or_default();
            let costs = rule["remedies"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|it| it["cost"].as_str());
            documented
                .extend(costs.filter(|cost| *cost != "manual").map(|cost| format!("{id} {cost}")));
            documented.insert(id.to_owned());
        }
        let missing: Vec<_> = documented.difference(covered).collect();
        ensure!(missing.is_empty(), "no scenario covers {missing:?}");
        Ok(())
    }
}
