//! Whole teardowns of the seed projects, beside a neighbour that is stuck, with a fault at any stage or with none.
//!
//! The controllers have the real ones' habits, and share no code with the rules.

mod azure;
mod checks;
mod cluster_api;
mod hive;
mod hosted;
mod hub;
mod process;
mod store;

use std::cell::RefCell;
use std::time::Duration;

use process::Process;
use store::Store;

use super::checks::Findings;
use super::choices::Choices;
use crate::model::ObjectId;
use crate::tests::harness::{Harness, block_on};
use crate::tests::runs::inline;

/// Everything of the watched cluster has this in its name or its namespace's.
const OWN: &str = "heron";
const NEIGHBOUR: &str = "stork";
const NEIGHBOURS_ERROR: &str = "ScopeLocked";
/// Every controller makes a pass in this many seconds.
const TICK: i64 = 5;
const MINUTE: i64 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Project {
    Hub,
    Azure,
    Hosted,
    Hive,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    CrashLoop,
    Uninstalled,
    Denied,
    SecretDeleted,
    SpokeLost,
    NeverJoined,
    ShutOut,
}

/// This says when the fault begins.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Moment {
    /// It begins at one of the stages of the teardown.
    During,
    JustBefore,
    LongBefore,
}

#[derive(Clone, Copy)]
struct Shape {
    project: Project,
    /// The cluster has about this many machines, works or cloud resources.
    size: usize,
    /// The cloud or the spoke takes this many seconds over each thing that it deletes.
    pace: i64,
    fault: Option<Fault>,
}

/// One project's controllers, with the watched cluster and its neighbour.
trait System {
    /// Returns the object that a user deletes to remove the cluster of this name.
    fn target(&self, name: &str) -> ObjectId;
    fn pass(&mut self, store: &mut Store);
    fn begin(&mut self, store: &mut Store, fault: Fault);
    fn repair(&mut self, store: &mut Store, fault: Fault);
    /// Says whether the controller overlooks the repair of this fault for a long time.
    fn needs_waking(&self, _: Fault) -> bool {
        false
    }
    /// Says what is true of a teardown that this fault has stopped.
    fn expected(&self, store: &Store, fault: Fault) -> Expected;
}

struct Expected {
    /// Each cause is under one of these.
    rules: &'static [&'static str],
    /// The answer has these words.
    words: &'static str,
    /// Nothing can prove this workload gone, so it takes `--assume-gone`.
    vouched_for: Option<String>,
}

impl Expected {
    fn cause(rules: &'static [&'static str], words: &'static str) -> Self {
        Self { rules, words, vouched_for: None }
    }

    fn crash(process: &Process) -> Self {
        let cause = Self::cause(&["controller/down"], process::FATAL);
        Self { vouched_for: Some(process.workload.short()), ..cause }
    }
}

impl Shape {
    fn new(choices: &mut Choices) -> Self {
        use Fault::*;
        let projects = [Project::Hub, Project::Azure, Project::Hosted, Project::Hive];
        let project = choices.pick("project", 35, &projects);
        let faults: &[_] = match project {
            Project::Hub => &[SpokeLost, SpokeLost, SpokeLost, NeverJoined, ShutOut],
            Project::Azure => &[CrashLoop, Uninstalled, Denied, SecretDeleted],
            Project::Hosted => &[CrashLoop, Uninstalled],
            Project::Hive => &[CrashLoop, Uninstalled, Denied, Denied],
        };
        let faults = Vec::from_iter([None].into_iter().chain(faults.iter().copied().map(Some)));
        Self {
            project,
            size: choices.pick("size", 40, &[2, 1, 3]),
            pace: choices.pick("pace", 50, &[20, 0, 4 * MINUTE, 7 * MINUTE]),
            fault: choices.pick("fault", 20, &faults),
        }
    }
}

/// The harness, with a system's controllers at work behind it.
struct Teardown {
    harness: Harness,
    system: RefCell<Box<dyn System>>,
    target: ObjectId,
}

impl Teardown {
    /// The neighbour has been stuck for a while when this returns.
    async fn new(shape: &Shape, choices: &mut Choices) -> Self {
        let harness = inline("ask: Namespace default");
        let system: Box<dyn System> = {
            let store = &mut Store { cluster: &mut harness.server().cluster };
            match shape.project {
                Project::Hub => Box::new(hub::Hub::new(store, shape, choices)),
                Project::Azure => Box::new(azure::Azure::new(store, shape)),
                Project::Hosted => Box::new(hosted::Hosted::new(store, shape)),
                Project::Hive => Box::new(hive::Hive::new(store, shape)),
            }
        };
        let target = system.target(OWN);
        let mut teardown = Self { harness, system: RefCell::new(system), target };
        teardown.harness.query = checks::about(&teardown.target);
        teardown.with(|system, store| store.delete(&system.target(NEIGHBOUR)));
        teardown.play(11 * MINUTE).await;
        teardown
    }

    fn with<T>(&self, act: impl FnOnce(&mut dyn System, &mut Store) -> T) -> T {
        let store = &mut Store { cluster: &mut self.harness.server().cluster };
        act(self.system.borrow_mut().as_mut(), store)
    }

    fn delete(&self) {
        self.with(|_, store| store.delete(&self.target));
    }

    fn is_over(&self) -> bool {
        self.with(|_, store| !store.has(&self.target))
    }

    /// Lets this many seconds pass, or fewer if the teardown ends.
    async fn play(&self, seconds: i64) {
        for _ in (0..seconds / TICK).take_while(|_| !self.is_over()) {
            tokio::time::sleep(Duration::from_secs(TICK.unsigned_abs())).await;
            self.with(|system, store| {
                store.collect_garbage();
                system.pass(store);
            });
        }
    }

    /// Plays on until something of the watched cluster has changed, or for a minute. Returns the seconds that passed.
    async fn next_stage(&self) -> i64 {
        let state = || {
            let objects = &self.harness.server().cluster.objects;
            let own = objects.iter().filter(|(id, _)| is_own(id) && id.kind.name != "Lease");
            Vec::from_iter(own.map(|(_, object)| object.clone()))
        };
        let (before, mut passed) = (state(), 0);
        while passed < MINUTE && state() == before {
            self.play(TICK).await;
            passed += TICK;
        }
        passed
    }
}

fn is_own(id: &ObjectId) -> bool {
    id.short().contains(OWN)
}

/// Returns how many seconds after the deletion each stage of a healthy teardown begins.
async fn stages(shape: &Shape, choices: &Choices) -> Vec<i64> {
    let teardown = Teardown::new(shape, &mut choices.clone()).await;
    teardown.delete();
    let mut starts = vec![0];
    while !teardown.is_over() {
        starts.push(starts[starts.len() - 1] + teardown.next_stage().await);
        assert!(starts.len() < 200, "the healthy teardown of world {} never ends", choices.seed);
    }
    starts
}

pub fn run(choices: &mut Choices) -> Findings {
    let shape = Shape::new(choices);
    let starts = match shape.fault {
        None | Some(Fault::NeverJoined) => Vec::new(),
        Some(_) => block_on(stages(&shape, choices)),
    };
    block_on(async {
        let teardown = Teardown::new(&shape, choices).await;
        let Some(fault) = shape.fault else { return checks::healthy(&teardown).await };
        let begin = || teardown.with(|system, store| system.begin(store, fault));
        let moments = [Moment::During, Moment::JustBefore, Moment::LongBefore];
        match choices.pick("moment", 60, &moments) {
            Moment::During if !starts.is_empty() => {
                teardown.delete();
                teardown.play(starts[choices.random("stage").usize(..starts.len())]).await;
                begin();
            }
            moment => {
                begin();
                teardown.play(if moment == Moment::LongBefore { 30 * MINUTE } else { TICK }).await;
                teardown.delete();
            }
        }
        let is_repairable = !matches!(fault, Fault::NeverJoined | Fault::ShutOut);
        match is_repairable && choices.sometimes("repaired", 30) {
            true => checks::repaired(&teardown, fault).await,
            false => checks::stuck(&teardown, fault).await,
        }
    })
}
