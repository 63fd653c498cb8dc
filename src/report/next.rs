//! The closing list of commands, with the gentlest first.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::abandon_commands::AbandonCommands;
use super::cause::Room;
use super::losses::DATA;
use super::page::BOLD;
use super::{Commands, Page, lacking, losses, order};
use crate::diagnosis::{Advice, CauseGroup, Diagnosis, Further};
use crate::model::ObjectId;

/// Of one sort, for one cause.
const MAX_ALIKE: usize = 3;

fn note(advice: &Advice, words: &[String], loses_data: bool) -> String {
    match words.first().map(String::as_str) {
        Some("logs") => "read the log".to_owned(),
        _ if advice.only_reads() => "check".to_owned(),
        _ => destroying(
            advice.condition.unwrap_or("fix"),
            advice.destroys.or(loses_data.then_some(DATA)),
        ),
    }
}

fn destroying(note: &str, what: Option<&str>) -> String {
    what.map_or_else(|| note.to_owned(), |what| format!("{note}; destroys {what}"))
}

/// Each with its note.
pub fn commands_to_see_more(cause: &CauseGroup, commands: &Commands) -> Vec<(String, String)> {
    let for_one = |(further, roots): (&&Further, &BTreeSet<&ObjectId>)| {
        Some(commands.why_with(roots.first()?, further))
    };
    cause.further.iter().filter_map(for_one).collect()
}

pub fn write(
    page: &mut Page,
    diagnosis: &Diagnosis,
    commands: &Commands,
    causes: &[&CauseGroup],
    room: Room,
) {
    let wide = room == Room::Wide;
    let loses =
        |cause, is_abandoned| !losses::behind(&diagnosis.losses, cause, is_abandoned).is_empty();
    let abandoning = |note, causes: &[_]| {
        destroying(note, causes.iter().any(|it| loses(*it, true)).then_some(DATA))
    };
    // By command: the causes that it is for, and its note.
    let mut list = IndexMap::<String, (BTreeSet<usize>, String)>::new();
    let abandon = AbandonCommands { diagnosis, commands, causes };
    let mut add = |number: usize, note: &str, alike: Vec<String>| {
        let shown = if wide { alike.len() } else { alike.len().min(MAX_ALIKE) };
        for (command, place) in alike.iter().take(shown).zip(1..) {
            let hidden = alike.len() - shown;
            let more = if place == shown && hidden > 0 {
                format!("; {hidden} more with -o wide")
            } else {
                String::new()
            };
            let (numbers, _) =
                list.entry(command.clone()).or_insert((BTreeSet::new(), format!("{note}{more}")));
            numbers.extend((causes.len() > 1 && number > 0).then_some(number));
        }
    };
    // None of these may be folded away, so each is added by itself.
    for command in
        losses::keep(diagnosis.losses.iter().chain(&diagnosis.preflight.losses), commands)
    {
        add(0, losses::KEEP, vec![command]);
    }
    if let [target] = &diagnosis.targets[..]
        && let Some(root) =
            target.root().filter(|_| !diagnosis.losses.is_empty() && room > Room::Least)
    {
        let rescue = commands.plugin("rescue", &root.id, &["--to=rescued".to_owned()]);
        add(0, "if it was deleted by mistake", vec![rescue]);
    }
    for (cause, number) in causes.iter().zip(1..) {
        if diagnosis.is_an_overview() {
            let root = cause
                .roots
                .iter()
                .find(|root| cause.held().all(|it| it != **root))
                .or(cause.roots.first());
            add(number, "see the chain", root.map(|root| commands.why(root)).into_iter().collect());
        }
        let mut by_note = IndexMap::<_, Vec<String>>::new();
        for (advice, words) in cause.advice.iter().filter_map(|it| Some((it, it.kubectl.as_ref()?)))
        {
            by_note
                .entry(note(advice, words, loses(*cause, false)))
                .or_default()
                .extend(commands.advised(advice));
        }
        for (command, note) in commands_to_see_more(cause, commands) {
            by_note.entry(note).or_default().push(command);
        }
        by_note.into_iter().for_each(|(note, alike)| add(number, &note, alike));
    }
    for (command, note) in lacking::commands(&diagnosis.gaps, commands) {
        add(0, &note, vec![command]);
    }
    for (cause, number) in causes.iter().zip(1..).filter(|(cause, _)| !cause.remedies.is_empty()) {
        add(
            number,
            &abandoning(
                if cause.advice.is_empty() { "the remedy" } else { "if it cannot be fixed" },
                &[*cause],
            ),
            abandon.to_remedy(cause),
        );
    }
    // Only where the way to them can be cleared.
    let is_answerable = |it: &&&CauseGroup| !it.remedies.is_empty() || !it.last_resorts.is_empty();
    let cleared: BTreeSet<_> =
        causes.iter().filter(is_answerable).flat_map(|it| &it.roots).collect();
    let mut later = diagnosis.causes_after(causes);
    later.retain(|it| it.roots.iter().any(|root| cleared.contains(root)));
    let with_later: Vec<_> = causes.iter().copied().chain(&later).collect();
    let for_all = AbandonCommands { causes: &with_later, ..abandon };
    add(0, &abandoning("every remedy", causes), for_all.for_all(false));
    for (cause, number) in
        causes.iter().zip(1..).filter(|(cause, _)| !cause.last_resorts.is_empty())
    {
        add(number, &abandoning("last resort", &[*cause]), abandon.to_force(cause));
    }
    add(0, &abandoning("every remedy and last resort", causes), for_all.for_all(true));
    for (command, note) in order::commands(&diagnosis.preflight, commands) {
        add(0, &note, vec![command]);
    }
    if !list.is_empty() {
        page.blank();
        page.styled(BOLD, "Next:");
    }
    for (command, (numbers, note)) in list {
        let numbers: Vec<_> = numbers.iter().map(usize::to_string).collect();
        let tag =
            if numbers.is_empty() { String::new() } else { format!("[{}] ", numbers.join(",")) };
        page.bare_command(&format!("{command}  # {tag}{note}"));
    }
}
