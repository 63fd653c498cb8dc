//! Worlds that are generated from a seed and know the truth, against which the plugin's words and writes are held.
//!
//! Nothing here uses the rules' code or their words. `WORLDS`, `TEARDOWNS` and `MISTAKES` choose the seeds, as `FIRST..END`.

mod checks;
mod choices;
pub mod mistakes;
mod objects;
mod play;
mod projects;
mod seeds;
mod stage;
mod teardowns;
mod wording;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use checks::{Broken, Findings};
use choices::Choices;
use stage::Stage;
use world::World;

use super::harness::block_on;

/// This plays the world that follows from some choices.
type Trial = fn(&mut Choices) -> Findings;

const SAMPLE: Range<u64> = 0..150;
const SAMPLE_OF_TEARDOWNS: Range<u64> = 0..30;
const SAMPLE_OF_MISTAKES: Range<u64> = 0..30;
/// Each of these worlds has shown a fault that is too rare for the sample, so the sample has them too.
const RARE: [u64; 4] = [30906, 33098, 53933, 66594];
/// For each broken promise, this many worlds are shrunk.
const MAX_SHRUNK: usize = 60;

fn try_world(choices: &mut Choices) -> Findings {
    let world = World::new(choices);
    match choices.pick("seed scenario", 98, &seeds::SCENARIOS) {
        Some(scenario) => block_on(seeds::run(scenario, world, choices)),
        None => block_on(checks::run(world, choices)),
    }
}

/// Undoes one choice after another, for as long as the same promise stays broken.
fn shrink(
    trial: Trial,
    mut choices: Choices,
    broken: Broken,
    mut why: String,
) -> (Choices, String) {
    let breaks = |mut simpler: Choices| {
        let (_, why) = trial(&mut simpler).into_iter().find(|(found, _)| *found == broken)?;
        Some((simpler, why))
    };
    while let Some(simpler) = choices.simpler().into_iter().find_map(breaks) {
        (choices, why) = simpler;
    }
    (choices, why)
}

fn chosen_seeds(variable: &str, sample: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var(variable) else { return sample };
    let ends =
        range.split_once("..").and_then(|(first, end)| first.parse().ok().zip(end.parse().ok()));
    let (first, end) =
        ends.unwrap_or_else(|| panic!("{variable} must be written FIRST..END, as in 0..1000"));
    first..end
}

/// Prints each distinct way in which a promise was broken. Returns how often each was, and the first of those ways.
fn try_all(
    trial: Trial,
    seeds: impl Iterator<Item = u64> + Send,
) -> (BTreeMap<Broken, usize>, Option<Choices>) {
    let seeds = Mutex::new(seeds);
    let counts = Mutex::new(BTreeMap::<Broken, usize>::new());
    let kinds = Mutex::new(BTreeMap::new());
    let work = || {
        while let Some(seed) = { seeds.lock().unwrap().next() } {
            let mut choices = Choices::new(seed);
            for (broken, why) in trial(&mut choices) {
                let count = *counts
                    .lock()
                    .unwrap()
                    .entry(broken)
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                if count <= MAX_SHRUNK {
                    let (shrunk, why) = shrink(trial, choices.clone(), broken, why);
                    kinds
                        .lock()
                        .unwrap()
                        .entry((broken, shrunk.describe()))
                        .or_insert((shrunk, why));
                }
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().map_or(1, usize::from))
            .for_each(|_| _ = scope.spawn(work));
    });

    let (counts, kinds) = (counts.into_inner().unwrap(), kinds.into_inner().unwrap());
    for ((broken, description), (choices, why)) in &kinds {
        println!("{broken:?} in world {} ({description}): {why}", choices.seed);
    }
    (counts, kinds.into_values().next().map(|(choices, _)| choices))
}

#[test]
fn every_world_keeps_the_promises() {
    let seeds = chosen_seeds("WORLDS", SAMPLE);
    let (counts, first) = try_all(try_world, seeds.clone().chain(RARE));
    if let Some(mut choices) = first {
        let fixture = block_on(async { Stage::as_fixture(World::new(&mut choices)) });
        println!("\nThe first of these, as a fixture:\n{fixture}");
    }
    assert!(counts.is_empty(), "the worlds {seeds:?} broke these promises: {counts:?}");
}

#[test]
fn every_teardown_keeps_the_promises() {
    let seeds = chosen_seeds("TEARDOWNS", SAMPLE_OF_TEARDOWNS);
    let (counts, _) = try_all(teardowns::run, seeds.clone());
    assert!(counts.is_empty(), "the teardowns {seeds:?} broke these promises: {counts:?}");
}

#[test]
fn every_mistake_keeps_the_promises() {
    let seeds = chosen_seeds("MISTAKES", SAMPLE_OF_MISTAKES);
    let (counts, _) = try_all(mistakes::run, seeds.clone());
    assert!(counts.is_empty(), "the mistakes {seeds:?} broke these promises: {counts:?}");
}

#[test]
fn the_fixture_of_a_world_gets_the_same_answer_as_the_world() {
    for seed in 0..10 {
        block_on(async {
            let world = World::new(&mut Choices::new(seed));
            let saved = super::runs::inline(&Stage::as_fixture(world.clone()));
            let mut answers = Vec::new();
            for harness in [Stage::open(world).0, saved] {
                let diagnosis = harness.look(&harness.connect().await).await.unwrap();
                let causes = diagnosis.current_causes();
                answers
                    .push(Vec::from_iter(causes.iter().map(|cause| cause.first.summary.clone())));
            }
            assert_eq!(answers[0], answers[1], "in world {seed}");
        });
    }
}
