//! A scenario stopped where it is stuck, for people to try the plugin on.

use anyhow::{Context, Result, bail, ensure};

use super::{SCENARIO_LIMIT, Suite};
use crate::backend::Backend;
use crate::say;
use crate::scenario::Scenario;
use crate::world::World;

const DEMO: &str = "agent-deadlock";

impl Suite {
    /// Keeps the cluster and its stand-ins running until Ctrl-C.
    pub fn stand(&self, scenario: &Scenario) -> Result<()> {
        let shown = self.until_interrupted(async |backend| {
            self.while_stuck(backend, scenario, async |world, arguments| {
                say(&format!("{} is stuck. In another terminal:\n", scenario.name));
                for (name, value) in world.plugin.variables() {
                    println!("export {name}={}", shlex::try_quote(&value)?);
                }
                let binary = self.binary.to_string_lossy();
                println!("{} {}", shlex::try_quote(&binary)?, arguments.trim());
                say("\nCtrl-C removes the cluster.");
                std::future::pending().await
            })
            .await
        });
        shown.map(drop)
    }

    /// Explains a stuck HostedCluster, and abandons it.
    pub fn demo(&self, all: &[&Scenario]) -> Result<()> {
        let scenario = all.iter().find(|it| it.name == DEMO);
        let scenario = scenario.context("the demo's scenario is missing")?;
        let shown = self.until_interrupted(async |backend| {
            self.while_stuck(backend, scenario, async |world, _| {
                say("A HostedCluster has been deleted, but its agent provider is gone.");
                for (verb, flags, code) in [
                    ("why", "", 3),
                    ("abandon", " --allow=orphan --stuck-after=0s --yes", 0),
                    ("why", "", 0),
                ] {
                    let arguments = format!("{verb} hostedcluster/otter -n {DEMO}{flags}");
                    println!("\n$ kubectl deprovision {arguments}");
                    let mut command = world.plugin.command(&self.binary);
                    command.envs(std::env::var("TERM").map(|term| ("TERM", term)));
                    let status = command.args(arguments.split(' ')).status().await?;
                    ensure!(status.code() == Some(code), "expected exit {code}, got {status}");
                }
                Ok(())
            })
            .await
        });
        shown?.context("interrupted")
    }

    /// Plays up to the first command that exits as stuck, and gives `then` that command's arguments.
    async fn while_stuck(
        &self,
        backend: &Backend,
        scenario: &Scenario,
        then: impl AsyncFnOnce(&World, String) -> Result<()>,
    ) -> Result<()> {
        if let Some(reason) = scenario.cannot_run_on(self.target) {
            bail!("{} cannot run on {}: {reason}", scenario.name, self.target);
        }
        say(&format!("Starting a {} cluster for {}", self.target, scenario.name));
        let cluster = backend.start(&self.crds, scenario.needs).await?;
        let world = World::new(scenario.name, &cluster, self.binary.clone()).await?;
        let stuck = world.plugin.halt_when_stuck();
        // It outlives the wait, since it owns the scenario's mock servers.
        let mut play = (scenario.play)(&world);
        let arguments = tokio::select! {
            arguments = stuck => arguments?,
            ended = tokio::time::timeout(SCENARIO_LIMIT, &mut play) => {
                ended.context("the scenario ran out of time")??;
                bail!("the plugin never calls {} stuck", scenario.name)
            }
        };
        then(&world, arguments).await
    }
}
