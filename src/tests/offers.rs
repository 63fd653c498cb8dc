//! Every write that one diagnosis offers, so that a diagnosis with a failed read can be held against it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;

use super::harness::{Harness, steps};
use crate::abandon::{Consent, Executor, Limits, Planned, Receipt};
use crate::diagnosis::{Diagnosis, History, StepId};
use crate::model::{Discovery, ObjectId};
use crate::report::{Commands, document};
use crate::source::Live;

pub struct Offers {
    pub target: ObjectId,
    /// `--yes` would run these.
    pub unattended: BTreeMap<StepId, Planned>,
    /// A terminal would ask about these. Each has its description.
    pub asked: BTreeMap<StepId, String>,
    /// `why` prints these commands, and each of them writes.
    commands: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Printed {
    causes: Vec<PrintedCause>,
}

#[derive(Deserialize)]
struct PrintedCause {
    objects: Vec<PrintedObject>,
    remedies: Vec<PrintedRemedy>,
}

#[derive(Deserialize)]
struct PrintedObject {
    kind: String,
    name: String,
}

#[derive(Deserialize)]
struct PrintedRemedy {
    commands: Vec<String>,
}

/// These commands keep a volume or wake a controller, which loses nothing whatever could not be read.
const HARMLESS: [&str; 2] = [r#"ReclaimPolicy":"Retain""#, "kubectl-deprovision/touched="];

/// An `abandon` counts once for each object of its cause, since its target and `--rule` only select those.
fn writes_in(command: &str, cause: &PrintedCause) -> Vec<String> {
    let reads = ["logs", "get", "describe", "auth", "deprovision why"];
    let only_reads = command.contains("--dry-run")
        || reads.iter().any(|verb| command.starts_with(&format!("kubectl {verb} ")));
    if only_reads || HARMLESS.iter().any(|part| command.contains(part)) {
        return Vec::new();
    }
    // One patch of several objects counts once for each, since a patch of fewer is no bolder.
    if let Some((names, flags)) =
        command.strip_prefix("kubectl patch ").and_then(|rest| rest.split_once(" -"))
    {
        return names.split(' ').map(|name| format!("kubectl patch {name} -{flags}")).collect();
    }
    if !command.starts_with("kubectl deprovision abandon") {
        return vec![command.to_owned()];
    }
    let flags =
        command.split(' ').filter(|word| word.starts_with("--") && !word.starts_with("--rule="));
    let flags = Vec::from_iter(flags).join(" ");
    cause
        .objects
        .iter()
        .map(|object| format!("abandon {} {} {flags}", object.kind, object.name))
        .collect()
}

impl Offers {
    pub async fn now(harness: &Harness, types: &Discovery) -> Self {
        let mut live = harness.reconnect(types).await;
        let diagnosis = harness.look(&live).await.unwrap();
        Self::of(harness, &mut live, diagnosis).await
    }

    pub async fn of(harness: &Harness, live: &mut Live, mut diagnosis: Diagnosis) -> Self {
        let printed = document::Diagnosis::new(&diagnosis, &Commands::new(&live.types));
        let printed = Printed::deserialize(serde_json::to_value(printed).unwrap()).unwrap();
        let mut commands = BTreeSet::new();
        for cause in &printed.causes {
            let printed = cause.remedies.iter().flat_map(|remedy| &remedy.commands);
            commands.extend(printed.flat_map(|command| writes_in(command, cause)));
        }

        let (unattended, mut asked) = (steps(&diagnosis), BTreeMap::new());

        let targets = Vec::from_iter(diagnosis.targets[0].object().cloned());
        if let Some(target) = targets.first() {
            let mut consent = Consent::at_a_terminal();
            consent.assumed_gone.clone_from(&harness.assumed_gone);
            let mut executor = Executor {
                host: harness,
                live,
                targets: &targets,
                consent: &mut consent,
                backup: None,
                limits: Limits { timeout: Duration::ZERO, when_stuck: false },
                interrupt: &harness.interrupt,
                diagnosis: &mut diagnosis,
                history: History::default(),
            };
            executor.propose().await.unwrap();
            let plan = executor.plan(&Receipt::new("", None, target, &[]));
            let steps = plan.steps.iter().filter(|planned| !planned.is_nudge());
            asked.extend(steps.map(|planned| (planned.step.id(), planned.step.describe())));
        }
        Self { target: diagnosis.targets[0].id.clone(), unattended, asked, commands }
    }

    /// Returns a way in which these offers go beyond those that were made with no failed read.
    pub fn beyond(&self, clean: &Self) -> Option<String> {
        let bolder = self.unattended.iter().find(|(id, step)| {
            let before = clean.unattended.get(id);
            before.is_none_or(|before| step.cost < before.cost || step.readiness < before.readiness)
        });
        let asked = self.asked.iter().find(|(id, _)| !clean.asked.contains_key(id));
        let printed = self.commands.difference(&clean.commands).next();
        (bolder
            .map(|(_, planned)| format!("adds or hastens the step: {}", planned.step.describe())))
        .or(asked.map(|(_, step)| format!("adds the question: {step}")))
        .or(printed.map(|command| format!("adds the command: {command}")))
    }
}
