//! The commands that save what a dump lacks. None of them saves the value of a Secret.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Commands;
use crate::model::Gap;
use crate::text;

/// A type that lacks in more namespaces than this is saved for the whole cluster.
const MAX_NAMESPACES: usize = 3;

/// These types hold the values of Secrets. Each has the merge patch that takes the values out.
/// All annotations go too, because `kubectl apply` and other tools copy the whole object into one.
const HOLDS_VALUES: [(&str, &str, &str); 5] = [
    ("secret", "", r#""data":null"#),
    ("manifestwork", WORK, r#""spec":{"workload":null}"#),
    ("manifestworkreplicaset", WORK, r#""spec":{"manifestWorkTemplate":{"workload":null}}"#),
    ("syncset", HIVE, r#""spec":{"resources":null,"patches":null}"#),
    ("selectorsyncset", HIVE, r#""spec":{"resources":null,"patches":null}"#),
];
const WORK: &str = "work.open-cluster-management.io";
const HIVE: &str = "hive.openshift.io";

/// The types that share all of this are saved by one command.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Batch<'a> {
    cluster: &'a str,
    /// This is the part of a merge patch that removes secret values.
    removal: Option<&'static str>,
    /// This is `None` for the whole cluster.
    namespace: Option<&'a str>,
}

/// Returns each command with the sentence that goes above it.
pub fn commands(gaps: &BTreeSet<Gap>, commands: &Commands) -> Vec<(String, String)> {
    let mut places = BTreeMap::<_, BTreeSet<_>>::new();
    for (gap, name) in gaps.iter().filter_map(|gap| Some((gap, gap.lacking_type.as_deref()?))) {
        let cluster = gap.cluster.as_deref().unwrap_or_default();
        places.entry((cluster, name)).or_default().insert(gap.namespace.as_deref());
    }
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    for ((cluster, name), mut namespaces) in places {
        if namespaces.contains(&None) || namespaces.len() > MAX_NAMESPACES {
            namespaces = BTreeSet::from([None]);
        }
        for namespace in namespaces {
            let batch = Batch { cluster, removal: removal_for(name), namespace };
            batches.entry(batch).or_default().push(name);
        }
    }
    batches.retain(|batch, _| batch.cluster.is_empty() || commands.on(batch.cluster).is_dump);
    // A file that an earlier command saved may be a part of the dump by now.
    let mut used = commands.files.clone();
    let for_batch = |(batch, types): (Batch, Vec<&str>)| {
        let file = batch.unused_file(&used);
        used.push(file.clone());
        let note = match batch.cluster {
            "" => format!("Save what the dump lacks, then ask again with -f {file} added:"),
            cluster => {
                format!("Save what the dump of {cluster} lacks, into a folder with that dump:")
            }
        };
        let print = batch.print(&types.join(","), commands.on(batch.cluster));
        (format!("{print} > {}", text::command_line([file])), note)
    };
    batches.into_iter().map(for_batch).collect()
}

impl Batch<'_> {
    /// `kubectl patch` prints YAML documents with nothing between them, so that they cannot be read.
    fn format(&self) -> &'static str {
        if self.removal.is_some() { "json" } else { "yaml" }
    }

    fn print(&self, types: &str, commands: &Commands) -> String {
        let output = ["-o", self.format(), "--show-managed-fields"];
        let scope = self.namespace.map_or(vec!["-A"], |namespace| vec!["-n", namespace]);
        let words = [&["get", types], &scope[..], &output].concat();
        let get = commands.kubectl(&Vec::from_iter(words.into_iter().map(str::to_owned)));
        let Some(removal) = self.removal else { return get };
        let patch = format!(r#"{{{removal},"metadata":{{"annotations":null}}}}"#);
        let words = ["patch", "--local", "-f", "-", "--type=merge", "-p", &patch];
        format!("{get} | kubectl {}", text::command_line(words.iter().chain(&output)))
    }

    fn unused_file(&self, used: &[String]) -> String {
        let stem = match self.cluster {
            "" => "more".to_owned(),
            cluster => format!("more-{cluster}"),
        };
        let (mut file, mut number) = (format!("{stem}.{}", self.format()), 1);
        while used.iter().any(|path| Path::new(path).ends_with(&file)) {
            number += 1;
            file = format!("{stem}-{number}.{}", self.format());
        }
        file
    }
}

/// `name` is a type as `kubectl get` takes it, in the singular or the plural.
fn removal_for(name: &str) -> Option<&'static str> {
    let (name, group) = name.split_once('.').unwrap_or((name, ""));
    let asked = (name.strip_suffix('s').unwrap_or(name), group);
    HOLDS_VALUES.iter().find(|(name, group, _)| (*name, *group) == asked).map(|entry| entry.2)
}
