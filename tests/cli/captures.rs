//! Dumps of the real upstream controllers, which are not in this repository.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;

use crate::support::why;

/// One question about one dump. `captures.yaml` says what the fields mean.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    file: String,
    ask: String,
    /// A cluster's name, and its dump.
    remote: Option<(String, String)>,
    causes: BTreeSet<String>,
    #[serde(default)]
    offers: BTreeSet<String>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    never: Vec<String>,
}

fn folder() -> PathBuf {
    std::env::var_os("CAPTURES").expect("CAPTURES is not set").into()
}

fn table() -> Vec<Expected> {
    serde_saphyr::from_str(include_str!("captures.yaml")).unwrap()
}

fn mistakes(expected: &Expected) -> Vec<String> {
    let dump = std::fs::read(folder().join(format!("{}.yaml", expected.file))).unwrap();
    let remote = expected
        .remote
        .iter()
        .map(|(name, file)| format!("--remote-dump={name}={}.yaml", folder().join(file).display()));
    let ask = format!("{} {} --stuck-after=0s -o json", expected.ask, String::from_iter(remote));
    let report = why(&ask, dump).json();
    let (mut causes, mut offers) = (BTreeSet::new(), BTreeSet::new());
    for cause in report["causes"].as_array().unwrap() {
        let rule = cause["rule"].as_str().unwrap();
        causes.insert(rule.to_owned());
        let costs =
            cause["remedies"].as_array().unwrap().iter().filter_map(|it| it["cost"].as_str());
        offers.extend(costs.filter(|cost| *cost != "manual").map(|cost| format!("{rule} {cost}")));
    }
    let said = format!("{} {}", report["verdict"], report["causes"]);
    let missing =
        expected.says.iter().filter(|it| !said.contains(*it)).map(|it| format!("lacks {it:?}"));
    let wrong =
        expected.never.iter().filter(|it| said.contains(*it)).map(|it| format!("says {it:?}"));
    (missing.chain(wrong))
        .chain((causes != expected.causes).then(|| format!("has the causes {causes:?}")))
        .chain((offers != expected.offers).then(|| format!("offers {offers:?}")))
        .map(|mistake| format!("{}: {mistake}", expected.file))
        .collect()
}

#[test]
#[ignore = "needs CAPTURES to name a folder of dumps from the real controllers"]
fn captures_give_their_true_cause_and_remedy() {
    assert_eq!(Vec::from_iter(table().iter().flat_map(mistakes)), [""; 0]);
}

#[test]
#[ignore = "needs CAPTURES to name a folder of dumps from the real controllers"]
fn captures_are_all_in_the_table() {
    let listed: BTreeSet<_> =
        table().iter().map(|it| folder().join(format!("{}.yaml", it.file))).collect();
    for file in walkdir::WalkDir::new(folder()) {
        let path = file.unwrap().into_path();
        assert!(
            path.extension().is_none_or(|it| it != "yaml") || listed.contains(&path),
            "{path:?}"
        );
    }
}
