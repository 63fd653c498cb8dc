//! `role` prints the reader role for the types that a cluster serves.

use std::collections::BTreeMap;

use anyhow::Result;
use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use kube::core::ObjectMeta;

use super::Exit;
use super::args::DataFormat;
use super::terminal::Terminal;
use crate::client::ConnectionFlags;
use crate::model::{Discovery, holds_credentials};
use crate::source::Live;
use crate::text;

/// deploy/reader.yaml has the same name, so this role takes over its bindings.
const NAME: &str = "kubectl-deprovision-reader";

pub async fn run(connection: &ConnectionFlags, terminal: &Terminal) -> Result<Exit> {
    let types = Live::reach(connection).await?.types;
    terminal.print_data(DataFormat::Yaml, &reader_role(&types))?;
    for (group, version) in &types.stale {
        terminal.progress(&text::printable(&format!(
            "warning: {group}/{version} does not answer, so the role may lack its types; run this again once it does"
        )));
    }
    Ok(if types.stale.is_empty() { Exit::Fine } else { Exit::Unknown })
}

/// The role names each type that can be listed and deleted. It has no wildcard and no `get` on them,
/// so it opens no subresource such as exec, and no API that only relays or issues something.
fn reader_role(types: &Discovery) -> ClusterRole {
    let mut by_group = BTreeMap::<&str, Vec<String>>::new();
    for resource in types.iter().filter(|resource| resource.stored) {
        let (group, plural) = (&*resource.kind.group, &resource.plural);
        // An aggregated API chooses its own names, and RBAC would take `*` for every type.
        if !holds_credentials(group, plural) && group != "*" && plural != "*" {
            by_group.entry(group).or_default().push(plural.clone());
        }
    }
    let rule = |group: &str, resources, verbs: &[&str]| PolicyRule {
        api_groups: Some(vec![group.to_owned()]),
        resources: Some(resources),
        verbs: verbs.iter().map(|&verb| verb.to_owned()).collect(),
        ..PolicyRule::default()
    };
    let lists = by_group.into_iter().map(|(group, names)| rule(group, names, &["list", "watch"]));
    let logs = rule("", vec!["pods/log".to_owned()], &["get"]);
    ClusterRole {
        metadata: ObjectMeta { name: Some(NAME.to_owned()), ..ObjectMeta::default() },
        rules: Some(lists.chain([logs]).collect()),
        aggregation_rule: None,
    }
}
