//! The part of a document that tells what each project has left or broken.

use serde::Serialize;

use super::Reference;
use crate::diagnosis::{self, Sighting, Thing};
use crate::report::{Commands, project};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Project {
    /// `abandon --left-by` takes this.
    name: String,
    state: ProjectState,
    summary: String,
    parts: Vec<Part>,
    /// These clear what an uninstall has left.
    commands: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum ProjectState {
    Uninstalled,
    ProbablyUninstalled,
    /// Its workload exists, and does not work.
    Down,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Part {
    #[serde(rename = "type")]
    sort: PartType,
    /// The name of the finalizer, the webhook, the APIService or the CRD.
    name: String,
    rule: &'static str,
    /// The objects that have the finalizer, or the one that calls the missing server.
    objects: Vec<Reference>,
    /// It is in the way of a deletion that has begun.
    blocking: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum PartType {
    Finalizer,
    Webhook,
    ApiService,
    ConversionWebhook,
}

impl Project {
    pub fn all(projects: &[diagnosis::Project], commands: &Commands) -> Vec<Self> {
        let new = |found: &diagnosis::Project| Self {
            name: found.name.clone(),
            state: match (found.is_uninstalled(), found.is_certain()) {
                (true, true) => ProjectState::Uninstalled,
                (true, false) => ProjectState::ProbablyUninstalled,
                (false, _) => ProjectState::Down,
            },
            summary: project::story(found),
            parts: found.sightings.iter().map(Part::new).collect(),
            commands: (project::ways_out(found, commands, &[]).into_iter())
                .flat_map(|(_, commands)| commands)
                .filter(|_| found.is_uninstalled())
                .collect(),
        };
        projects.iter().map(new).collect()
    }
}

impl Part {
    fn new(sighting: &Sighting) -> Self {
        let (sort, name, caller) = match &sighting.part.thing {
            Thing::Finalizer(name, _) => (PartType::Finalizer, name, None),
            Thing::Webhook(name, id) => (PartType::Webhook, name, Some(id)),
            Thing::ApiService(id) => (PartType::ApiService, &id.name, Some(id)),
            Thing::Conversion(id) => (PartType::ConversionWebhook, &id.name, Some(id)),
        };
        let place = |held: &&crate::model::ObjectId| {
            caller.map_or_else(|| (*held).clone(), |it| it.on(&held.cluster))
        };
        let objects = std::collections::BTreeSet::from_iter(sighting.objects.keys().map(place));
        Self {
            sort,
            name: name.clone(),
            rule: sighting.rule,
            objects: objects.iter().map(Reference::to).collect(),
            blocking: sighting.is_in_the_way,
        }
    }
}
