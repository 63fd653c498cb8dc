//! What a controller's log says.

use serde::Deserialize;

use super::{Liveness, State};
use crate::diagnosis::Evidence;
use crate::model::{LogQuery, Object};
use crate::read::Reader;

const TAIL: u32 = 500;
const MAX_LOGS: usize = 4;
const MAX_LINES: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_name: Option<String>,
    containers: Vec<Container>,
}

#[derive(Deserialize)]
struct Container {
    name: String,
}

impl Liveness {
    /// Its last lines about this object if it runs, and its last words if it crashes.
    pub fn log_lines(&self, read: &Reader, about: &Object) -> Evidence {
        read.optional(|read| self.quote(read, about).into_iter().collect())
    }

    fn quote(&self, read: &Reader, about: &Object) -> Vec<String> {
        let previous = self.state == State::Crashing;
        if !previous && !self.is_running() {
            return Vec::new();
        }
        let mut quoted = Vec::new();
        for query in self.pods.iter().flat_map(|pod| queries(read, pod, previous)).take(MAX_LOGS) {
            let Ok(log) = read.log(&query) else { continue };
            let lines = log.last(MAX_LINES - quoted.len(), |line| {
                !line.trim().is_empty() && (previous || mentions(line, about.name()))
            });
            quoted.extend(lines.iter().map(|line| format!("Log of {}: {line}", query.pod.name)));
        }
        quoted
    }
}

/// One for each container. A Pod that no Node has taken has no log.
fn queries(read: &Reader, pod: &Object, previous: bool) -> Vec<LogQuery> {
    let spec: PodSpec = read.spec(pod).unwrap_or_default();
    let containers = spec.containers.into_iter().filter(|_| spec.node_name.is_some());
    containers
        .map(|container| LogQuery {
            pod: pod.id.clone(),
            container: container.name,
            previous,
            lines: TAIL,
        })
        .collect()
}

/// As a whole name, not as part of a longer one.
fn mentions(line: &str, name: &str) -> bool {
    let in_a_name = |character: char| character.is_ascii_alphanumeric() || character == '-';
    line.match_indices(name).any(|(start, _)| {
        !line[..start].ends_with(in_a_name) && !line[start + name.len()..].starts_with(in_a_name)
    })
}

#[test]
fn a_longer_name_is_no_mention() {
    assert!(mentions(r#"widget="shop/blue" failed"#, "blue"));
    assert!(!mentions("widget shop/blue-2 and navyblue failed", "blue"));
}
