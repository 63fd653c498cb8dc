//! The documents that `-o json` and `-o yaml` print. Their fields are a public interface.

mod abandonment;
mod project;

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

pub use abandonment::Abandonment;

use super::abandon_commands::AbandonCommands;
use super::{Commands, force_advice, losses, next, order};
use crate::diagnosis::{
    self, CauseGroup, Confidence, ControllerState, Cost, Hold, Leftover, Outlook, Presence,
    Readiness, ReportedError, Timing, Verdict,
};
use crate::model::{Gap, ObjectId};

/// What `why` found. Nothing in it is folded.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    api_version: &'static str,
    kind: &'static str,
    /// Of all targets: `stuck` counts first, then `unknown`.
    verdict: Verdict,
    /// The cluster or dump that was read.
    source: String,
    /// The server's clock, or the time of capture.
    observed_at: Timestamp,
    /// The dump does not show when it was saved, so `observedAt` is only the earliest time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    undated: bool,
    /// Those named, or for a survey all that are deleting, oldest first.
    targets: Vec<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    survey: Option<Survey>,
    /// Every object that a target waits for, now or later.
    chain: Vec<Link>,
    causes: Vec<Cause>,
    /// Causes that will bite once the current ones are over.
    upcoming: Vec<Cause>,
    /// Each project whose uninstall or outage is behind a cause. For `why -A`, also each uninstall that holds nothing yet.
    projects: Vec<project::Project>,
    /// The data that the deletion destroys. After an `abandon`, as it stood at the start.
    destroys: Vec<Loss>,
    /// For a manifest: the commands that delete it, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    order: Vec<OrderedCommand>,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Loss {
    object: Reference,
    what: String,
    /// A Kubernetes quantity.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<String>,
    /// Nobody has asked for the deletion yet.
    if_deleted: bool,
    /// It is part of another deletion, which the same fault holds up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    elsewhere: bool,
    /// The commands that keep the data, if they are run first.
    keep: Vec<String>,
}

impl Loss {
    fn all(losses: &[diagnosis::Loss], if_deleted: bool, commands: &Commands) -> Vec<Self> {
        let new = |it: &diagnosis::Loss| Self {
            object: Reference::to(&it.object),
            what: it.what.clone(),
            size: it.size.clone(),
            if_deleted,
            elsewhere: it.is_elsewhere,
            keep: losses::keep([it], commands),
        };
        losses.iter().map(new).collect()
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct OrderedCommand {
    command: String,
    note: String,
}

impl OrderedCommand {
    fn all(group: order::Group) -> impl Iterator<Item = Self> {
        let note = format!("step {}: {}", group.step, group.purpose);
        group.commands.into_iter().map(move |command| Self { command, note: note.clone() })
    }
}

/// Present when no object was named.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Survey {
    /// Every type in scope could be listed.
    complete: bool,
    /// Signs of a typo.
    notes: Vec<String>,
    /// For a fleet: its contexts, reached or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clusters: Vec<String>,
    /// What the search for the leftovers of uninstalls could not read. It changes no verdict.
    #[serde(rename = "projectGaps", skip_serializing_if = "Vec::is_empty")]
    project_gaps: Vec<Gap>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Reference {
    /// Empty for the core group.
    group: String,
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    name: String,
    /// The name given to `--remote`, or a fleet's context. Absent for the one cluster that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    cluster: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Target {
    object: Reference,
    verdict: Verdict,
    /// Where its chain starts: itself, or the deleting object that contains it.
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<Reference>,
    /// For `gone`: where it was looked for, and signs of a typo. For a manifest: why it is skipped.
    notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Link {
    object: Reference,
    uid: String,
    /// Whether a target waits for it now or later.
    timing: Timing,
    #[serde(skip_serializing_if = "Option::is_none")]
    deleting_since: Option<Timestamp>,
    holds: Vec<Hold>,
    waits: Vec<Wait>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Wait {
    what: String,
    timing: Timing,
    objects: Vec<Reference>,
    /// No rule knows of this wait. It changes no plan.
    inferred: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Controller {
    name: String,
    state: ControllerState,
    /// Only one that was seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    workload: Option<Reference>,
    /// It is set only where the controller had to be searched for.
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<Confidence>,
    /// It is `gone` on the user's word, as NAMESPACE/WORKLOAD.
    #[serde(rename = "assumedGone", skip_serializing_if = "Option::is_none")]
    assumed_gone: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum RemedyType {
    /// Something for a person to do.
    Fix,
    /// What `abandon` does on its evidence.
    Abandon,
    /// Setting the project's own switch, on a person's word that the controller will not finish.
    Switch,
    /// Vouching that the controller is gone, or naming the finalizer or hook, as a last resort.
    Force,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Cause {
    rule: &'static str,
    summary: String,
    /// The name of the entry in `projects` that it is a symptom of.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    outlook: Outlook,
    /// It holds nothing yet: it would block the deletion of a target that is not deleting.
    if_deleted: bool,
    /// Those that are held, then any others that are at fault.
    objects: Vec<Reference>,
    holds: BTreeSet<Hold>,
    /// The controller's own words, about the first of the objects that has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ReportedError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    controller: Option<Controller>,
    evidence: Vec<String>,
    /// In order of preference.
    remedies: Vec<Remedy>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Remedy {
    #[serde(rename = "type")]
    sort: RemedyType,
    cost: Cost,
    summary: String,
    commands: Vec<String>,
    /// What carrying it out destroys for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    destroys: Option<&'static str>,
    /// What `abandon` would write.
    steps: Vec<Step>,
    #[serde(flatten)]
    dates: Dates,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Dates {
    /// When the state that it rests on began. Absent where nothing shows that.
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Timestamp>,
    /// When it will be old enough. Absent if it is already.
    #[serde(skip_serializing_if = "Option::is_none")]
    ready_at: Option<Timestamp>,
    /// Nothing dates the state, so `abandon` watches it for this long before it writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    watch_seconds: Option<u64>,
}

impl Dates {
    fn new(readiness: Readiness, premise: Option<&diagnosis::Premise>, now: Timestamp) -> Self {
        Self {
            since: premise.and_then(diagnosis::Premise::since),
            ready_at: super::timing::ready_at(readiness, now),
            watch_seconds: match readiness {
                Readiness::Watching(watch) => Some(watch.as_secs()),
                _ => None,
            },
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Step {
    summary: String,
    object: Reference,
    leftovers: Vec<Leftover>,
}

impl Reference {
    fn to(id: &ObjectId) -> Self {
        Self {
            group: id.kind.group.to_string(),
            kind: id.kind.to_string(),
            namespace: Some(id.namespace.clone()).filter(|namespace| !namespace.is_empty()),
            name: id.name.clone(),
            cluster: Some(id.cluster.clone()).filter(|cluster| !cluster.is_empty()),
        }
    }
}

impl Diagnosis {
    pub fn new(found: &diagnosis::Diagnosis, commands: &Commands) -> Self {
        let target = |(target, verdict): (&diagnosis::Target, _)| Target {
            object: Reference::to(&target.id),
            verdict,
            root: target.root().map(|root| Reference::to(&root.id)),
            notes: match &target.presence {
                Presence::Absent(notes) => notes.clone(),
                _ if target.is_kept => vec!["Helm keeps it, so it is skipped.".to_owned()],
                _ => Vec::new(),
            },
        };
        let projects = found.projects();
        let causes = |all: Vec<CauseGroup>, if_deleted: bool| {
            let abandon =
                AbandonCommands { diagnosis: found, commands, causes: &Vec::from_iter(&all) };
            let new = |cause: &CauseGroup| Cause {
                project: projects.iter().find(|it| cause.is_of(it)).map(|it| it.name.clone()),
                ..Cause::new(cause, if_deleted, &abandon)
            };
            all.iter().map(new).collect::<Vec<_>>()
        };
        let mut current = causes(found.current_causes(), false);
        current.extend(causes(found.preflight_causes(), true));
        let survey = (found.coverage.as_ref()).map(|it| Survey {
            complete: it.gaps.is_empty(),
            notes: it.notes.clone(),
            clusters: it.clusters.clone(),
            project_gaps: found.left.iter().flat_map(|left| &left.gaps - &found.gaps).collect(),
        });
        Self {
            api_version: crate::API_VERSION,
            kind: "Diagnosis",
            verdict: found.verdict(),
            source: found.place.clone(),
            observed_at: found.now,
            undated: found.saved_by.is_some(),
            targets: found.verdicts().map(target).collect(),
            chain: found.graph.nodes.iter().map(|node| Link::new(node, &found.graph)).collect(),
            survey,
            causes: current,
            upcoming: causes(found.upcoming_causes(), false),
            projects: project::Project::all(&projects, commands),
            destroys: [(&found.losses, false), (&found.preflight.losses, true)]
                .into_iter()
                .flat_map(|(all, if_deleted)| Loss::all(all, if_deleted, commands))
                .collect(),
            order: order::groups(&found.preflight, commands)
                .into_iter()
                .flat_map(OrderedCommand::all)
                .collect(),
            gaps: found.gaps.iter().cloned().collect(),
        }
    }
}

impl Link {
    fn new(node: &diagnosis::Node, graph: &diagnosis::Graph) -> Self {
        let waits = node.edges.iter().map(|edge| Wait {
            what: edge.what.clone(),
            inferred: edge.is_a_guess(),
            timing: if node.is_under_way() { edge.timing } else { Timing::Later },
            objects: edge
                .to
                .iter()
                .map(|index| Reference::to(&graph.nodes[*index].object.id))
                .collect(),
        });
        Self {
            object: Reference::to(&node.object.id),
            uid: node.object.meta.uid.clone(),
            timing: if node.active { Timing::Now } else { Timing::Later },
            deleting_since: node.object.deleting_since(),
            holds: node.holds.clone(),
            waits: waits.collect(),
        }
    }
}

impl Cause {
    fn new(cause: &CauseGroup, if_deleted: bool, abandon: &AbandonCommands) -> Self {
        let (commands, now) = (abandon.commands, abandon.diagnosis.now);
        let dates = |forecast: &Option<diagnosis::safety::Decision>| {
            forecast.as_ref().map_or_else(Dates::default, |it| {
                Dates::new(it.readiness, it.premise.as_ref(), now)
            })
        };
        let manual = |summary: &str, commands| Remedy {
            sort: RemedyType::Fix,
            cost: Cost::Manual,
            summary: summary.to_owned(),
            commands,
            destroys: None,
            steps: Vec::new(),
            dates: Dates::default(),
        };
        let lost = |is_abandoned| losses::behind(&abandon.diagnosis.losses, cause, is_abandoned);
        let destroys = |is_abandoned| (!lost(is_abandoned).is_empty()).then_some(losses::DATA);
        let keep = Some(losses::keep(lost(false), commands)).filter(|it| !it.is_empty());
        let keep =
            keep.map(|it| manual("If the data must stay, protect it before anything else.", it));
        let advice = cause.advice.iter().map(|advice| Remedy {
            destroys: advice.destroys.or(destroys(false).filter(|_| !advice.only_reads())),
            ..manual(&advice.summary, Vec::from_iter(commands.advised(advice)))
        });
        let further = next::commands_to_see_more(cause, commands).into_iter();
        let further =
            further.map(|(command, note)| manual(&format!("Ask again, to {note}."), vec![command]));
        let automatic = cause.remedies.iter().map(|alike| Remedy {
            sort: RemedyType::Abandon,
            cost: alike[0].cost,
            summary: alike[0].summary.clone(),
            commands: abandon.to_remedy(cause),
            destroys: destroys(true),
            steps: alike.iter().flat_map(|remedy| &remedy.steps).map(Step::new).collect(),
            dates: dates(&cause.remedy_forecast),
        });
        let switches = || cause.switches.iter().map(|(_, switch)| switch);
        let switch = switches().max_by_key(|it| it.cost).map(|dearest| Remedy {
            sort: RemedyType::Switch,
            cost: dearest.cost,
            destroys: switches().any(|it| it.destroys_data).then_some(losses::DATA),
            steps: switches().flat_map(|it| &it.steps).map(Step::new).collect(),
            ..manual(&dearest.summary, abandon.to_switch(cause))
        });
        let force = (!cause.last_resorts.is_empty()).then(|| Remedy {
            sort: RemedyType::Force,
            destroys: destroys(true),
            dates: dates(&cause.force_forecast),
            ..manual(&force_advice(cause), abandon.to_force(cause))
        });
        let held: BTreeSet<_> = cause.held().collect();
        let others = cause.related.difference(&held).copied();
        Self {
            rule: cause.first.rule.id,
            summary: cause.first.summary.clone(),
            project: None,
            outlook: cause.outlook,
            if_deleted,
            objects: cause.held().chain(others).map(Reference::to).collect(),
            holds: cause.holds.clone(),
            error: cause.errors.first().map(|(_, error)| (*error).clone()),
            controller: cause.first.controller.as_ref().map(|it| Controller {
                name: it.name.clone(),
                state: it.state,
                workload: it.workload.as_ref().map(Reference::to),
                confidence: it.confidence,
                assumed_gone: it.assumed_gone.as_ref().map(ToString::to_string),
            }),
            evidence: cause.evidence.union(&cause.details).map(|fact| (*fact).to_owned()).collect(),
            remedies: keep
                .into_iter()
                .chain(advice)
                .chain(further)
                .chain(automatic)
                .chain(switch)
                .chain(force)
                .collect(),
        }
    }
}

impl Step {
    fn new(step: &diagnosis::Step) -> Self {
        Self {
            summary: step.describe(),
            object: Reference::to(&step.object.id),
            leftovers: step.leftovers.clone(),
        }
    }
}
