//! The closing list of commands, with the gentlest first.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::page::BOLD;
use super::{Commands, Page};
use crate::diagnosis::{Advice, CauseGroup, Diagnosis};

/// Of one sort, for one cause.
const MAX_ALIKE: usize = 3;

static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[ ])((?:[Ii]f|[Uu]nless|[Oo]nce) [^,;:]+?)(?:[,;:]|\.(?: |$))")
        .expect("the pattern is fixed and covered by tests")
});

/// People paste from the list without reading what is above it, so a condition goes with its command.
fn note(advice: &Advice, words: &[String]) -> String {
    match (words.first().map(String::as_str), CONDITION.captures(&advice.summary)) {
        (Some("logs"), _) => "read the log".to_owned(),
        (Some("get" | "describe" | "auth"), _) => "check".to_owned(),
        (_, Some(condition)) => condition[1][..1].to_lowercase() + &condition[1][1..],
        (_, None) => "fix".to_owned(),
    }
}

pub fn write(
    page: &mut Page,
    diagnosis: &Diagnosis,
    commands: &Commands,
    causes: &[&CauseGroup],
    wide: bool,
) {
    let mut list = IndexMap::<String, String>::new();
    let mut add = |number: usize, note: &str, alike: Vec<String>| {
        let tag =
            if causes.len() > 1 && number > 0 { format!("[{number}] ") } else { String::new() };
        let shown = if wide { alike.len() } else { alike.len().min(MAX_ALIKE) };
        for (command, place) in alike.iter().take(shown).zip(1..) {
            let hidden = alike.len() - shown;
            let more = if place == shown && hidden > 0 {
                format!("; {hidden} more with -o wide")
            } else {
                String::new()
            };
            list.entry(command.clone()).or_insert(format!("{tag}{note}{more}"));
        }
    };
    for (cause, number) in causes.iter().zip(1..) {
        if diagnosis.coverage.is_some() {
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
            by_note.entry(note(advice, words)).or_default().push(commands.kubectl(words));
        }
        by_note.into_iter().for_each(|(note, alike)| add(number, &note, alike));
    }
    // A Secret must not end up in a file.
    let lacking: BTreeSet<_> = diagnosis
        .gaps
        .iter()
        .filter_map(|gap| gap.lacking_type.as_deref())
        .filter(|it| *it != "secret")
        .collect();
    if !lacking.is_empty() {
        add(0, "then add -f more.yaml", vec![commands.save(&Vec::from_iter(lacking).join(","))]);
    }
    for (cause, number) in causes.iter().zip(1..).filter(|(cause, _)| !cause.remedies.is_empty()) {
        add(
            number,
            if cause.advice.is_empty() { "the remedy" } else { "if it cannot be fixed" },
            commands.to_remedy(cause),
        );
    }
    for (cause, number) in causes.iter().zip(1..).filter(|(cause, _)| !cause.forceable.is_empty()) {
        add(number, "last resort", commands.to_force(cause));
    }
    if !list.is_empty() {
        page.blank();
        page.styled(BOLD, "Next:");
    }
    list.iter().for_each(|(command, note)| page.bare_command(&format!("{command}  # {note}")));
}
