//! Every documented remedy must have been carried out on a real API server.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn check(plugin: &Path, covered: &BTreeSet<String>) -> Result<()> {
    let listed =
        std::process::Command::new(plugin).args(["rules", "-o", "json"]).env_clear().output()?;
    let listed: Value = serde_json::from_slice(&listed.stdout)?;
    let mut documented = BTreeSet::new();
    for rule in listed["rules"].as_array().context("`rules` lists none")? {
        let id = rule["id"].as_str().unwrap_or_default();
        let costs =
            rule["remedies"].as_array().into_iter().flatten().filter_map(|it| it["cost"].as_str());
        documented
            .extend(costs.filter(|cost| *cost != "manual").map(|cost| format!("{id} {cost}")));
    }
    let missing: Vec<_> = documented.difference(covered).collect();
    ensure!(missing.is_empty(), "no scenario covers {missing:?}");
    Ok(())
}
