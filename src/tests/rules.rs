//! Runs the fixtures. `FIXTURE=hive` picks some by path, and `UPDATE_EXPECT=1` rewrites their snapshots.

use std::collections::BTreeSet;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::fixture::{self, Case};
use super::promises;
use super::{examples, harness};
use crate::diagnosis::Switches;
use crate::source::Dump;

fn cases(path: &Path) -> Vec<Case> {
    fixture::cases(&std::fs::read_to_string(path).unwrap())
}

fn run(path: &Path) {
    let (mut transcript, cases) = (String::new(), cases(path));
    let mut failed = Vec::new();
    for case in &cases {
        let unapplied = &case.expected().withholds - &cases[0].expected().applies;
        assert!(unapplied.is_empty(), "the first case does not apply {unapplied:?}");
        match catch_unwind(|| harness::block_on(promises::check(case))) {
            Ok(text) => transcript += &format!("==== {}\n\n{}\n\n", case.name, text.trim_end()),
            Err(_) => failed.push(&case.name),
        }
    }
    assert!(failed.is_empty(), "these cases failed: {failed:?}");
    expect_test::expect_file![path.with_extension("snap")]
        .assert_eq(&format!("{}\n", transcript.trim_end()));
}

#[test]
fn every_fixture_keeps_the_promises() {
    let wanted = std::env::var("FIXTURE").unwrap_or_default();
    let mut paths = fixture::paths();
    paths.extend(examples::paths());
    paths.retain(|path| path.to_string_lossy().contains(&wanted));
    assert!(!paths.is_empty(), "no fixture's path has {wanted:?}");
    let (queue, failed) = (Mutex::new(paths), Mutex::new(Vec::<PathBuf>::new()));
    let next = || queue.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(path) = next() {
                    // Named, so that a panic says which fixture it is from.
                    let name = path
                        .strip_prefix(env!("CARGO_MANIFEST_DIR"))
                        .unwrap()
                        .display()
                        .to_string();
                    let own = path.clone();
                    if std::thread::Builder::new()
                        .name(name)
                        .spawn(move || {
                            if own.starts_with(examples::folder()) {
                                examples::run(&own)
                            } else {
                                run(&own)
                            }
                        })
                        .unwrap()
                        .join()
                        .is_err()
                    {
                        failed.lock().unwrap().push(path);
                    }
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), Vec::<PathBuf>::new());
}

#[test]
fn every_rule_has_a_fixture_and_every_remedy_a_twin() {
    let mut missing = BTreeSet::new();
    // No cause has the rule for switches. switches.rs and the catalog's examples test its remedies.
    for rule in crate::rules::documented().into_iter().filter(|it| it.id != Switches::RULE) {
        missing.insert(format!("causes: {}", rule.id));
        for remedy in rule.remedies {
            missing.extend(
                ["applies", "withholds"].map(|key| format!("{key}: {} {}", rule.id, remedy.cost)),
            );
        }
    }
    for case in fixture::paths().iter().flat_map(|path| cases(path)) {
        let expected = case.expected();
        for (key, listed) in [
            ("causes", &expected.causes),
            ("applies", &expected.applies),
            ("withholds", &expected.withholds),
        ] {
            listed.iter().for_each(|item| _ = missing.remove(&format!("{key}: {item}")));
        }
    }
    assert!(missing.is_empty(), "no fixture has {missing:#?}");
}

#[test]
fn the_skimmer_agrees_with_the_parser_on_every_fixture() {
    let (mut standing, mut skimmed, mut seen) = (0, 0, BTreeSet::new());
    for case in fixture::paths().iter().flat_map(|path| cases(path)) {
        let objects = harness::block_on(async { case.cluster().objects }).into_values();
        // The variants of a fixture share most of their objects.
        let objects = Vec::from_iter(objects.filter(|object| seen.insert(object.to_string())));
        standing += objects
            .iter()
            .filter(|object| object["metadata"]["deletionTimestamp"].is_null())
            .count();
        skimmed += Dump::assert_skimmer_agrees_on(&objects);
    }
    assert!(skimmed * 10 > standing * 8, "only {skimmed} of {standing} objects were skimmed");
}
