//! The document of an `abandon`.

use serde::Serialize;

use super::project::Project;
use super::{Dates, Diagnosis, Loss, Step};
use crate::abandon::{self, Entry, Planned};
use crate::diagnosis::{self, Cost, Leftover, Readiness};
use crate::report::Commands;

/// What `abandon` planned and did, with the last diagnosis.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Abandonment {
    #[serde(flatten)]
    diagnosis: Diagnosis,
    dry_run: bool,
    /// As it stood at the start.
    plan: Vec<PlannedStep>,
    /// What this run wrote or tried to write, as in the receipt.
    steps: Vec<Entry>,
    failures: Vec<Failure>,
    leftovers: Vec<Leftover>,
    /// What else the uninstalled projects that this run dealt with have left in the cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also_left: Vec<Project>,
    /// Why the target's deletion will not last, or has not.
    #[serde(skip_serializing_if = "Option::is_none")]
    comes_back: Option<String>,
    /// Named objects and reviewed steps that were left alone, each with why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passed_over: Vec<String>,
    /// The receipt's path, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PlannedStep {
    #[serde(flatten)]
    step: Step,
    rule: &'static str,
    cost: Cost,
    /// Data goes because of it, so it needs `--allow=disrupt` as well as its cost.
    #[serde(rename = "destroysData", skip_serializing_if = "std::ops::Not::not")]
    destroys_data: bool,
    status: Status,
    /// Why it is `not-allowed`, where more than its cost is the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    excluded: Option<abandon::Exclusion>,
    /// It removes a named hold from under a controller that runs.
    #[serde(rename = "controllerRunning", skip_serializing_if = "std::ops::Not::not")]
    controller_running: bool,
    #[serde(flatten)]
    dates: Dates,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum Status {
    Ready,
    Predicted,
    TooYoung,
    NotAllowed,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Failure {
    step: String,
    message: String,
}

impl Abandonment {
    pub fn new(
        last: &diagnosis::Diagnosis,
        commands: &Commands,
        summary: &abandon::Summary,
        also_left: &[diagnosis::Project],
    ) -> Self {
        let planned = |planned: &Planned| PlannedStep {
            step: Step::new(&planned.step),
            rule: planned.rule,
            cost: planned.cost,
            destroys_data: planned.destroys_data,
            excluded: planned.excluded,
            controller_running: planned.controller_runs,
            dates: Dates::new(planned.readiness, planned.premise.as_ref(), summary.planned_at),
            status: match planned.readiness {
                Readiness::Now => Status::Ready,
                Readiness::Later => Status::Predicted,
                Readiness::TooYoung(_) | Readiness::Watching(_) => Status::TooYoung,
                Readiness::NotAllowed => Status::NotAllowed,
            },
        };
        let failures = summary.failures.values().cloned();
        Self {
            diagnosis: Diagnosis {
                kind: "Abandonment",
                destroys: Loss::all(&summary.losses, false, commands),
                ..Diagnosis::new(last, commands)
            },
            dry_run: summary.dry_run,
            plan: summary.plan.iter().map(planned).collect(),
            steps: summary.steps.clone(),
            failures: failures.map(|(step, message)| Failure { step, message }).collect(),
            leftovers: summary.leftovers.clone(),
            also_left: Project::all(also_left, commands),
            comes_back: summary.comes_back.clone(),
            passed_over: summary.passed_over.clone(),
            receipt: summary.receipt.as_ref().map(|path| path.display().to_string()),
        }
    }
}
