//! The answer in one line.

use std::collections::{BTreeMap, HashSet};

use anstyle::Style;

use super::page::{BAD, BOLD, DOUBT, GOOD, PLAIN};
use super::{counted, project, timing};
use crate::diagnosis::{CauseGroup, Coverage, Diagnosis, Presence, Project, Target, Verdict};
use crate::text;

/// One for a survey, or one for each target; each with its notes.
pub(super) fn all(diagnosis: &Diagnosis, current: &[CauseGroup]) -> Vec<(Style, String)> {
    let with_notes = |line, notes: &[String]| {
        let style = match line {
            (Verdict::Stuck, _) => BAD,
            (Verdict::Unknown, _) => DOUBT,
            (Verdict::Progressing, _) if current.iter().any(|it| it.is_at_a_standstill) => DOUBT,
            (Verdict::NotDeleting, _) => BOLD,
            (Verdict::Gone | Verdict::Progressing, _) => GOOD,
        };
        let notes = notes.iter().map(|note| (PLAIN, note.clone()));
        [(style, line.1)].into_iter().chain(notes).collect::<Vec<_>>()
    };
    if diagnosis.is_of_one_project {
        let stories = diagnosis.projects().into_iter().filter(Project::is_uninstalled);
        return stories.map(|it| (BAD, text::as_subject(&project::story(&it)) + ".")).collect();
    }
    if let Some(coverage) = &diagnosis.coverage {
        return with_notes(
            (diagnosis.verdict(), of_scan(diagnosis, coverage, current)),
            &coverage.notes,
        );
    }
    if diagnosis.is_manifest {
        let line = format!(
            "{} in the manifest: {}",
            text::count(diagnosis.targets.len(), "object"),
            tally(diagnosis, current)
        );
        return with_notes((diagnosis.verdict(), line), &skipped(diagnosis));
    }
    if diagnosis.is_an_overview() {
        // A mistyped name must not be lost among many.
        let is_odd = |(it, _): &(&Target, Verdict)| {
            it.root().is_none() && !matches!(&it.presence, Presence::Absent(_) if it.is_pinned)
        };
        let odd = diagnosis
            .verdicts()
            .filter(is_odd)
            .map(|(it, verdict)| of_target(diagnosis, it, verdict, current));
        let line = format!(
            "{}: {}",
            text::count(diagnosis.targets.len(), "object"),
            tally(diagnosis, current)
        );
        return with_notes((diagnosis.verdict(), line), &Vec::from_iter(odd));
    }
    let lines = diagnosis.verdicts().flat_map(|(target, verdict)| {
        let notes = if let Presence::Absent(notes) = &target.presence { &notes[..] } else { &[] };
        with_notes((verdict, of_target(diagnosis, target, verdict, current)), notes)
    });
    lines.collect()
}

fn skipped(diagnosis: &Diagnosis) -> Vec<String> {
    let note = |reason: &str, is_meant: fn(&Target) -> bool| {
        let names: Vec<_> = diagnosis
            .targets
            .iter()
            .filter(|it| is_meant(it))
            .map(|it| it.id.to_string())
            .collect();
        (!names.is_empty()).then(|| format!("Skipped as {reason}: {}.", text::some_of(&names, 12)))
    };
    let notes = [
        diagnosis.is_all_gone().then(|| {
            format!(
                "None of it is on {}. If some should be, check -n and --context.",
                diagnosis.place
            )
        }),
        note("not in the cluster", |it| matches!(it.presence, Presence::Absent(_))),
        note("kept by Helm (helm.sh/resource-policy)", |it| it.is_kept),
    ];
    notes.into_iter().flatten().collect()
}

fn of_scan(diagnosis: &Diagnosis, coverage: &Coverage, current: &[CauseGroup]) -> String {
    let place = &coverage.place;
    let seen = if coverage.gaps.is_empty() && coverage.left_out.is_empty() {
        ""
    } else {
        " that could be read"
    };
    match diagnosis.targets.len() {
        0 if !coverage.lacks.is_empty() => {
            format!(
                "The dump has no {}. Nothing{seen} is deleting among what it has.",
                text::in_words(&coverage.lacks, "or")
            )
        }
        0 => format!("Nothing{seen} is deleting {place}{}.", coverage.narrowed),
        number => format!(
            "{} deleting {place}: {}",
            text::count(number, "object"),
            tally(diagnosis, current)
        ),
    }
}

fn tally(diagnosis: &Diagnosis, current: &[CauseGroup]) -> String {
    let mut tally = BTreeMap::<_, usize>::new();
    diagnosis.verdicts().for_each(|(_, verdict)| *tally.entry(verdict).or_default() += 1);
    let words = [
        (Verdict::Stuck, "stuck"),
        (Verdict::Progressing, "progressing"),
        (Verdict::Unknown, if diagnosis.saved_by.is_some() { "of unknown age" } else { "unknown" }),
        (Verdict::NotDeleting, "not deleting"),
        (Verdict::Gone, if diagnosis.is_manifest { "not in the cluster" } else { "gone" }),
    ];
    let parts =
        words.iter().filter_map(|(verdict, word)| Some(format!("{} {word}", tally.get(verdict)?)));
    let parts = Vec::from_iter(parts).join(", ");
    match current.len() {
        0 if diagnosis.is_manifest => format!("{parts}."),
        causes => format!("{parts}; {}.", text::count(causes, "cause")),
    }
}

fn of_target(
    diagnosis: &Diagnosis,
    target: &Target,
    verdict: Verdict,
    current: &[CauseGroup],
) -> String {
    let id = &target.id;
    let chain = diagnosis.chain_of(target);
    let deleting = chain.first().map_or_else(String::new, |root| {
        let age = timing::age(diagnosis, diagnosis.age(root));
        match root.object.id == *id {
            true => format!("deleting for {age}"),
            false => format!("queued behind {}, which has been deleting for {age}", root.object.id),
        }
    });
    let held: HashSet<_> = chain.iter().map(|node| &node.object.id).collect();
    let causes = Vec::from_iter(current.iter().filter(|it| it.held().any(|id| held.contains(id))));
    let reason = || match causes[..] {
        [CauseGroup { project: Some(project), .. }] => project::story(project),
        [_, ..] if causes.iter().all(|cause| cause.is_reached_by_a_guess()) => {
            format!("{deleting}, {}", text::count(causes.len(), "probable cause"))
        }
        _ => format!("{deleting}, {}", text::count(causes.len(), "cause")),
    };
    match verdict {
        Verdict::Gone => format!("{id} is gone."),
        Verdict::NotDeleting if diagnosis.is_partly_read() => {
            format!("{id} is not deleting, as far as could be read.")
        }
        Verdict::NotDeleting => format!("{id} is not deleting."),
        Verdict::Progressing if causes.iter().any(|cause| cause.is_at_a_standstill) => {
            format!("{id} may be stuck: {}.", reason())
        }
        Verdict::Progressing => format!("{id} is progressing: {deleting}."),
        Verdict::Unknown if let Some(since) = chain.first().and_then(|root| root.since) => format!(
            "{id} has been deleting since {}. The dump does not show when it was saved, so the age is not known.",
            since.strftime("%F %R UTC")
        ),
        Verdict::Unknown => format!("Too much could not be read to tell how {id} stands."),
        Verdict::Stuck => format!("{id} is stuck: {}.", reason()),
    }
}

/// Where the chains stand, for a line of progress.
pub fn status(diagnosis: &Diagnosis) -> String {
    let stop = |cause: &CauseGroup| format!("{} ({})", counted(cause.held()), cause.first.rule.id);
    let mut stops: Vec<_> = diagnosis.root_causes().iter().map(stop).collect();
    for (target, verdict) in diagnosis.verdicts() {
        match verdict {
            Verdict::NotDeleting => stops.push(format!("{} is not deleting", target.id)),
            Verdict::Unknown => stops.push(format!("{} cannot be read", target.id)),
            _ => {}
        }
    }
    match diagnosis.gaps.first().filter(|_| diagnosis.verdict() == Verdict::Unknown) {
        Some(gap) if stops.is_empty() => format!("{} cannot be read: {}", gap.what, gap.message),
        Some(gap) => format!("{}: {}", text::some_of(&stops, 3), gap.message),
        None if stops.is_empty() => "nothing is in the way".to_owned(),
        None => text::some_of(&stops, 3),
    }
}
