//! Hive's own way to give up on a cluster, and what that leaves in the cloud.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::paused;
use crate::diagnosis::{Cause, Edit, Leftover, Proof, Remedy, Step, Withheld};
use crate::model::{Obj, Opaque};

/// From a proposal that Hive never merged. Only a build that carries it reads this.
pub const ABANDON: &str = "hive.openshift.io/abandon-deprovision";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub preserve_on_delete: bool,
    pub cluster_metadata: Option<Metadata>,
    pub cluster_install_ref: Option<Opaque>,
    pub platform: BTreeMap<String, Platform>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    #[serde(rename = "infraID")]
    pub infra_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Platform {
    pub region: String,
    pub credentials_secret_ref: Named,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: String,
}

impl Spec {
    pub fn platform(&self) -> Option<(&str, &Platform)> {
        self.platform.iter().next().map(|(name, platform)| (name.as_str(), platform))
    }

    /// Whether Hive means to destroy any cloud resource.
    pub fn is_deprovisioned(&self) -> bool {
        let is_exempt = self.preserve_on_delete
            || self.cluster_install_ref.is_some()
            || self.platform.contains_key("baremetal");
        !is_exempt && self.cluster_metadata.is_some()
    }

    /// The infra ID and its tags are how the cluster's resources are found.
    pub fn leftovers(&self, blocked: &[String]) -> Vec<Leftover> {
        let Some(Metadata { infra_id }) = &self.cluster_metadata else { return Vec::new() };
        let (platform, region) =
            self.platform().map_or(("", ""), |(name, platform)| (name, &platform.region));
        let note = "Every cloud resource not yet destroyed stays, and is still billed.";
        let mut leftovers = vec![Leftover::new(
            "cluster",
            format!("infra ID {infra_id} on {platform} {region}"),
            note,
        )];
        if platform == "aws" {
            let note =
                "Its resources carry this tag; `hiveutil aws-tag-deprovision` deletes by it.";
            let tags = ["kubernetes.io/cluster", "sigs.k8s.io/cluster-api-provider-aws/cluster"];
            leftovers.extend(
                tags.map(|tag| Leftover::new("AWS tag", format!("{tag}/{infra_id}=owned"), note)),
            );
        }
        leftovers.extend(blocked.iter().map(|id| {
            Leftover::new("blocked resource", id, "The uninstaller could not delete it.")
        }));
        leftovers
    }
}

/// Sets both switches in one patch, so that either build lets go by itself.
pub fn offer<P: Proof>(
    cause: Cause,
    remedy: &Remedy<P>,
    proof: Result<P, Withheld>,
    deployment: &Obj,
    leftovers: Vec<Leftover>,
) -> Cause {
    let unchanged = paused::ANNOTATIONS.map(Edit::annotation);
    let edits = vec![
        Edit::set("/spec/preserveOnDelete", true),
        Edit::set(Edit::annotation(ABANDON), "true"),
    ];
    let step = Step::change(
        deployment,
        "Set preserveOnDelete on",
        &unchanged.each_ref().map(String::as_str),
        edits,
    );
    let summary = "Sets spec.preserveOnDelete, so that Hive lets go by itself. Whatever it has not destroyed yet \
        stays in the cloud, and what it has is not restored.";
    cause.offer(remedy, proof, summary, vec![step.leaving(leftovers)])
}
