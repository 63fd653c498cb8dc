//! A diagnosis as Prometheus gauges. The only names in its labels are those of namespaces, so the number of series stays small.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::diagnosis::{Diagnosis, Verdict};
use crate::model::kinds;
use crate::text;

type Labels<'a> = Vec<(&'static str, &'a str)>;

pub fn metrics(diagnosis: &Diagnosis) -> String {
    let (mut counts, mut ages) = (BTreeMap::<Labels, u64>::new(), BTreeMap::<Labels, u64>::new());
    // Each object counts once, under the gravest cause in its chain.
    let gravest = diagnosis.graph.gravest(|_, cause| (cause.outlook, cause.rule.id));
    for target in diagnosis.targets_that_are(Verdict::Stuck) {
        let (root, id) =
            (target.root().and_then(|it| diagnosis.graph.index_of(&it.id)), &target.id);
        let rule = root.and_then(|it| gravest[it]).map_or("", |(_, rule)| rule);
        let labels = vec![
            ("cluster", id.cluster.as_str()),
            ("kind", &id.kind.name),
            ("namespace", if id.kind == kinds::NAMESPACE { &id.name } else { &id.namespace }),
            ("rule", rule),
        ];
        *counts.entry(labels.clone()).or_default() += 1;
        let oldest = ages.entry(labels).or_default();
        *oldest =
            root.map_or(0, |it| diagnosis.age(&diagnosis.graph.nodes[it]).as_secs()).max(*oldest);
    }
    let fleet = diagnosis.coverage.iter().flat_map(|it| &it.clusters).map(String::as_str);
    let clusters = Some(Vec::from_iter(fleet)).filter(|it| !it.is_empty()).unwrap_or(vec![""]);
    let complete = clusters.into_iter().map(|cluster| {
        let mut missed = diagnosis.coverage.iter().flat_map(|it| &it.gaps);
        let has_gap = missed.any(|gap| gap.cluster.as_deref().unwrap_or_default() == cluster)
            || diagnosis.targets_that_are(Verdict::Unknown).any(|it| it.id.cluster == cluster);
        (vec![("cluster", cluster)], u64::from(!has_gap))
    });
    let left_out = diagnosis.coverage.iter().flat_map(|coverage| &coverage.left_out);
    let left_out: Vec<_> = left_out
        .filter_map(|gap| {
            Some((gap.cluster.as_deref().unwrap_or_default(), gap.permission.as_ref()?.target()))
        })
        .collect();
    let left_out = left_out
        .iter()
        .map(|(cluster, name)| (vec![("cluster", *cluster), ("type", name.as_str())], 1));
    let now = u64::try_from(diagnosis.now.as_second()).unwrap_or_default();
    [
        gauge("stuck_objects", "Objects whose deletion is stuck.", counts),
        gauge("stuck_age_seconds", "How long the oldest of them has been deleting.", ages),
        gauge("scan_complete", "1 if everything in scope could be read, and 0 if not.", complete),
        gauge(
            "scan_left_out",
            "1 for each type that holds credentials and may not be listed.",
            left_out,
        ),
        gauge("scan_timestamp_seconds", "When the cluster was read.", [(Vec::new(), now)]),
    ]
    .concat()
}

fn gauge<'a>(
    name: &str,
    help: &str,
    samples: impl IntoIterator<Item = (Labels<'a>, u64)>,
) -> String {
    let name = format!("kubectl_deprovision_{name}");
    let mut lines = format!("# HELP {name} {help}\n# TYPE {name} gauge\n");
    for (labels, value) in samples {
        // To Prometheus an empty label is none.
        let pairs = labels.iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| {
            format!(
                "{key}=\"{}\"",
                text::printable(value).replace('\\', r"\\").replace('"', "\\\"")
            )
        });
        let pairs = Vec::from_iter(pairs).join(",");
        let braces = if pairs.is_empty() { pairs } else { format!("{{{pairs}}}") };
        let _ = writeln!(lines, "{name}{braces} {value}");
    }
    lines
}
