//! The scenarios that the project exists for, among neighbours that must make no difference.

use std::time::Duration;

use super::checks::{Broken, Findings, LATENCY};
use super::choices::Choices;
use super::objects::View;
use super::play::Play;
use super::world::World;
use crate::abandon::Limits;
use crate::tests::harness::full_consent;
use crate::tests::runs::stored;

pub const SCENARIOS: [Option<&str>; 9] = [
    None,
    Some("any/uninstalled.yaml"),
    Some("agent/orphaned-hook.yaml"),
    Some("azure/deletion-failed.yaml"),
    Some("azure/group-gone.yaml"),
    Some("hive/credentials.yaml"),
    Some("hive/destroyer-failing.yaml"),
    Some("ocm/unreachable.yaml"),
    Some("ocm/spoke-lost.yaml"),
];

/// A whole world of another project's is added to the scenario, which must still get its remedy.
pub async fn run(scenario: &str, world: World, choices: &Choices) -> Findings {
    let harness = stored(scenario, "");
    let play = Play::new(world);
    if play.world.project.kind != "ScaledObject" {
        let cluster = &mut harness.server().cluster;
        let view = View { play: &play, start: cluster.now() };
        view.surroundings()
            .iter()
            .chain(&view.leases())
            .for_each(|object| _ = cluster.insert(object));
    }
    harness.server().latency = LATENCY / 8 * choices.random("latency").u32(..2);
    let limits = Limits { timeout: Duration::from_secs(2), when_stuck: false };
    let run = harness.abandon(full_consent(), &[], limits).await;
    let is_freed = run.summary.steps.iter().any(|step| step.took_effect());
    Vec::from_iter((!is_freed).then(|| (Broken::PlainCaseNotFreed, "no step was made".to_owned())))
}
