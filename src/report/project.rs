//! What one project has left or broken, told as one fact.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::page::DOUBT;
use super::{Commands, Page, counted};
use crate::diagnosis::{NO_CONVERSION, Part, Project, Sighting, Thing};
use crate::model::{ObjectId, kinds};
use crate::text;

/// Returns its name as it reads in a sentence.
pub(super) fn title<'a>(project: &'a Project) -> &'a str {
    let known = project.parts().filter(|part| part.signs.is_known);
    let titles = BTreeSet::from_iter(known.filter_map(|part| part.signs.title.as_ref()));
    match Vec::from_iter(titles)[..] {
        [only] => only,
        _ => &project.name,
    }
}

/// Returns a clause such as "KEDA was uninstalled, and left three things behind".
pub(super) fn story(project: &Project) -> String {
    let (title, number) = (title(project), project.things().len());
    let words = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let spelled = words.get(number - 1).map_or_else(|| number.to_string(), |it| (*it).to_owned());
    let things = format!("{spelled} thing{}", if number == 1 { "" } else { "s" });
    match (project.is_uninstalled(), project.is_certain()) {
        // The rest of a project may run elsewhere, or under another name.
        (true, _) if !project.parts().any(Part::is_finalizer) => {
            let verb = if number == 1 { "calls" } else { "call" };
            format!(
                "{}, and {things} still {verb} it",
                text::as_clause(&heading_for_backends(project))
            )
        }
        (true, true) => format!("{title} was uninstalled, and left {things} behind"),
        (true, false) => format!("{title} was probably uninstalled, and left {things} behind"),
        (false, _) => format!("{title} is not running, which breaks {things}"),
    }
}

/// Returns a heading for a project that has no finalizer, and so no controller to speak of.
pub(super) fn heading_for_backends(project: &Project) -> String {
    let fate = match (project.is_uninstalled(), project.is_certain()) {
        (true, true) => "is gone",
        (true, false) => "was not found",
        (false, _) => "is down",
    };
    format!("The server of {} {fate}", title(project))
}

/// Returns one line for each sort of thing that it has left.
pub(super) fn things(project: &Project, most: usize) -> Vec<String> {
    let mut finalizers = BTreeMap::<&str, BTreeSet<&ObjectId>>::new();
    let [mut webhooks, mut apis, mut crds] = [(); 3].map(|()| IndexSet::new());
    for sighting in &project.sightings {
        match &sighting.part.thing {
            Thing::Finalizer(name, _) => {
                finalizers.entry(name).or_default().extend(sighting.objects.keys());
            }
            Thing::Webhook(name, _) => _ = webhooks.insert(name),
            Thing::ApiService(id) => _ = apis.insert(&id.name),
            Thing::Conversion(id) => _ = crds.insert(&id.name),
        }
    }
    let line = |names: IndexSet<&String>, [one, several]: [(&str, &str); 2]| {
        let (noun, effect) = if names.len() == 1 { one } else { several };
        let listed = text::some_of(&Vec::from_iter(&names), most);
        (!names.is_empty()).then(|| format!("{noun} {listed}, which {effect}"))
    };
    let held = finalizers.into_iter().map(|(name, ids)| {
        let names = Vec::from_iter(ids.iter().map(|id| id.short()));
        let named = (ids.len() > 1).then(|| format!(" ({})", text::some_of(&names, most)));
        format!("Finalizer {name} on {}{}", counted(ids), named.unwrap_or_default())
    });
    let backends = [
        line(
            webhooks,
            [
                ("Webhook", "refuses every write that it checks"),
                ("Webhooks", "refuse every write that they check"),
            ],
        ),
        line(
            apis,
            [
                ("APIService", "does not answer, and so holds every deleted namespace"),
                ("APIServices", "do not answer, and so hold every deleted namespace"),
            ],
        ),
        line(
            crds,
            [
                ("The conversion webhook of CRD", "does not answer"),
                ("The conversion webhooks of CRDs", "do not answer"),
            ],
        ),
    ];
    held.chain(backends.into_iter().flatten()).collect()
}

/// Returns the commands that clear it, below their sentences. `flags` are for `--left-by`.
pub(super) fn ways_out(
    project: &Project,
    commands: &Commands,
    flags: &[String],
) -> Vec<(String, Vec<String>)> {
    let title = title(project);
    let is_deleting = |it: &Sighting| it.objects.values().any(|object| object.is_deleting());
    let sentence = match project.callers().is_empty() && !project.sightings.iter().any(is_deleting)
    {
        true => format!(
            "Those objects will hang when they are deleted. If {title} is gone for good, this frees them then:"
        ),
        false => format!("If {title} is gone for good, clear what it left:"),
    };
    let on_one = |(cluster, name): (&str, &str)| {
        commands.on(cluster).abandon(&["--left-by", name, "-A"].map(str::to_owned), flags)
    };
    let is_cleared = project.things().iter().any(|thing| !matches!(thing, Thing::Conversion(_)));
    let left_by = is_cleared
        .then(|| (sentence, project.names_by_cluster().into_iter().map(on_one).collect()));
    let crds = project.sightings.iter().filter(|it| matches!(it.part.thing, Thing::Conversion(_)));
    let crds = crds.flat_map(|it| it.objects.keys().copied()).filter(|id| id.kind == kinds::CRD);
    let patches = commands.for_each(
        "patch",
        BTreeSet::from_iter(crds),
        &["--type=merge", "-p", NO_CONVERSION],
    );
    let sentence = format!(
        "If {title} is gone for good, turn its conversion off. No field is converted from then on:"
    );
    left_by.into_iter().chain((!patches.is_empty()).then_some((sentence, patches))).collect()
}

/// Tells what else a project has left, after an `abandon` has dealt with a part of it.
pub fn write_the_rest(page: &mut Page, project: &Project, commands: &Commands) {
    page.blank();
    page.styled(DOUBT, &format!("{} also left:", text::as_subject(title(project))));
    things(project, 6).iter().for_each(|line| page.item(line));
    for (sentence, commands) in ways_out(project, commands, &[]) {
        page.line(&sentence);
        commands.iter().for_each(|command| page.bare_command(command));
    }
}
