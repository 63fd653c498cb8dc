//! Whether the work grows with the number of owners, or with its square.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::measure;

/// The owner of each object, by its number and the number of them all.
type Shape = fn(usize, usize) -> Option<usize>;

const SHAPES: [(&str, usize, &str, Shape); 4] = [
    ("A chain, from its top", 1_000, "configmap/link-0", |it, _| it.checked_sub(1)),
    ("A chain, by `why -A`", 1_000, "-A", |it, _| it.checked_sub(1)),
    ("A cycle", 1_000, "configmap/link-0", |it, all| Some((it + 1) % all)),
    ("Foreground owners, each with a dependent", 10_000, "-A", |it, _| {
        (it % 2 == 1).then(|| it - 1)
    }),
];

pub fn run(plugin: &Path) -> Result<()> {
    println!("| Shape | Objects | CPU | A tenth of it | Ratio |\n|---|---|---|---|---|");
    let home = tempfile::tempdir()?;
    for (name, objects, question, shape) in SHAPES {
        let cpu = |objects| {
            let file = home.path().join("dump.json");
            std::fs::write(&file, dump(objects, shape).to_string())?;
            anyhow::Ok(measure::once(&measure::on_dump(plugin, question, &file))?.cpu * 1e3)
        };
        let (whole, tenth) = (cpu(objects)?, cpu(objects / 10)?);
        println!("| {name} | {objects} | {whole:.0} ms | {tenth:.0} ms | {:.0} |", whole / tenth);
    }
    Ok(())
}

fn dump(objects: usize, owner_of: Shape) -> Value {
    let owners: std::collections::HashSet<_> =
        (0..objects).filter_map(|it| owner_of(it, objects)).collect();
    let reference = |it: usize| json!({"apiVersion": "v1", "kind": "ConfigMap", "name": format!("link-{it}"), "uid": it.to_string(), "blockOwnerDeletion": true});
    let items = (0..objects).map(|it| {
        json!({"metadata": {
            "name": format!("link-{it}"), "namespace": "shop", "uid": it.to_string(),
            "deletionTimestamp": "2026-03-01T00:00:00Z", "creationTimestamp": "2026-03-02T00:00:00Z",
            "finalizers": [if owners.contains(&it) { "foregroundDeletion" } else { "a.invalid/b" }],
            "ownerReferences": Vec::from_iter(owner_of(it, objects).map(reference)),
        }})
    });
    json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": Vec::from_iter(items)})
}
