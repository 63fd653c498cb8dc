//! Runs the example that sits beside each file of the catalog, and requires one for every entry and switch.

use std::collections::BTreeSet;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::fixture::{self, Case};
use super::harness::{self, Harness};
use super::{promises, switches};
use crate::abandon::{Limits, Outcome};
use crate::diagnosis::Switches;
use crate::rules::{Catalog, Entry};

const SUFFIX: &str = ".example.yaml";

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src/rules/catalog/projects")
}

pub fn paths() -> Vec<PathBuf> {
    let paths = folder().read_dir().unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.to_string_lossy().ends_with(SUFFIX)).collect()
}

fn cases(path: &Path) -> Vec<Case> {
    fixture::examples(&std::fs::read_to_string(path).unwrap())
}

/// Gives a person's word, and returns each switch that was then set, as `FIELD COST`.
async fn switched(case: &Case) -> BTreeSet<String> {
    let harness = Harness::new(case);
    if harness.look(&harness.connect().await).await.unwrap().targets[0].root().is_none() {
        return BTreeSet::new();
    }
    let limits = Limits { timeout: Duration::from_secs(2), when_stuck: false };
    let run = harness.abandon(switches::on_a_word(), &[], limits).await;
    let set = run.summary.steps.iter();
    let set = set.filter(|entry| entry.rule == Switches::RULE && entry.outcome == Outcome::Done);
    set.map(|entry| format!("{} {}", entry.summary.split(' ').nth(1).unwrap(), entry.cost))
        .collect()
}

pub fn run(path: &Path) {
    let check = async |case: &Case| {
        let transcript = promises::check(case).await;
        assert!(!case.expected().says.is_empty(), "an example needs `says`:\n{transcript}");
        assert_eq!(switched(case).await, case.expected().switches, "\n{transcript}");
        println!("==== {}\n\n{transcript}", case.name);
    };
    let cases = cases(path);
    let failed =
        cases.iter().filter(|case| catch_unwind(|| harness::block_on(check(case))).is_err());
    let failed = Vec::from_iter(failed.map(|case| &case.name));
    assert!(failed.is_empty(), "these examples failed: {failed:?}");
}

/// Returns the entry for each finalizer of the object that a case asks about.
async fn entries_shown<'a>(case: &Case, catalog: &'a Catalog) -> Vec<&'a Entry> {
    let harness = Harness::new(case);
    let live = harness.connect().await;
    let diagnosis = harness.look(&live).await.unwrap();
    let object = diagnosis.targets[0].object().expect("the object to ask about does not exist");
    let finalizers = object.meta.finalizers.iter();
    finalizers.filter_map(|name| catalog.entry_for(&live.types, object, name).unwrap()).collect()
}

#[test]
fn every_entry_and_every_switch_has_an_example() {
    let (catalog, cases) =
        (Catalog::default(), Vec::from_iter(paths().iter().flat_map(|it| cases(it))));
    let shown = Vec::from_iter(
        cases.iter().map(|case| (case, harness::block_on(entries_shown(case, &catalog)))),
    );
    let mut missing = Vec::new();
    for entry in catalog.entries() {
        let own = shown.iter().filter(|(_, all)| all.iter().any(|it| std::ptr::eq(*it, entry)));
        let name = format!("{} on {:?}", entry.names[0], entry.kinds);
        missing.extend((own.clone().count() == 0).then(|| name.clone()));
        let set = own.flat_map(|(case, _)| &case.expected().switches);
        let set = BTreeSet::from_iter(set.filter_map(|it| it.split(' ').next()));
        let fields = entry.every_switch().map(|switch| switch.field.to_string());
        let untried = fields.filter(|field| !set.contains(field.as_str()));
        missing.extend(untried.map(|field| format!("the switch {field} of {name}")));
    }
    assert!(missing.is_empty(), "no PROJECT{SUFFIX} has an example of {missing:#?}");
}
