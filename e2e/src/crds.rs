//! CRDs for the custom kinds: small ones of our own, or the real ones from a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::api::Api;
use crate::kinds::{self, CAPI, CRD, Kind};

/// Names a folder, searched recursively, of real CRDs saved as `PLURAL.GROUP.yaml`.
const FOLDER_VARIABLE: &str = "E2E_CRDS";

pub struct Crds {
    definitions: Vec<(&'static Kind, Value)>,
    pub real: usize,
}

impl Crds {
    pub fn load() -> Result<Self> {
        let folder =
            std::env::var_os(FOLDER_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let mut crds = Self { definitions: Vec::new(), real: 0 };
        for kind in kinds::CUSTOM {
            let file = folder
                .as_ref()
                .and_then(|folder| find(folder, &format!("{}.yaml", kind.qualified())));
            crds.real += usize::from(file.is_some());
            crds.definitions
                .push((kind, file.map_or_else(|| Ok(small(kind)), |file| real(&file))?));
        }
        ensure!(
            folder.is_none() || crds.real > 0,
            "{FOLDER_VARIABLE} names no folder with PLURAL.GROUP.yaml files"
        );
        Ok(crds)
    }

    pub async fn install(&self, api: &Api, wanted: impl Fn(&Kind) -> bool) -> Result<()> {
        let chosen = || self.definitions.iter().filter(|(kind, _)| wanted(kind));
        for (kind, definition) in chosen() {
            let mut spec = definition["spec"].clone();
            if kind.group == CAPI && api.capi_version != kind.version {
                serve_only(&mut spec, api.capi_version);
            }
            let metadata = json!({"annotations": definition["metadata"]["annotations"]});
            api.create(&CRD.named(&kind.qualified()), json!({"metadata": metadata, "spec": spec}))
                .await?;
        }
        for (kind, _) in chosen() {
            established(api, &kind.qualified()).await?;
        }
        Ok(())
    }
}

/// Installs kinds that no other scenario uses, from their real CRDs where those are at hand.
pub async fn add(api: &Api, kinds: &[&'static Kind]) -> Result<()> {
    let folder = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
    for kind in kinds {
        let file = folder.as_ref().and_then(|it| find(it, &format!("{}.yaml", kind.qualified())));
        let spec = file.map_or_else(|| Ok(small(kind)), |file| real(&file))?["spec"].take();
        let metadata =
            json!({"annotations": {"api-approved.kubernetes.io": "unapproved, for tests"}});
        api.create(&CRD.named(&kind.qualified()), json!({"metadata": metadata, "spec": spec}))
            .await?;
        established(api, &kind.qualified()).await?;
    }
    Ok(())
}

pub async fn established(api: &Api, name: &str) -> Result<()> {
    api.until(&CRD.named(name), "is established", |crd| {
        crd.is_some_and(|crd| {
            crd.condition("/status/conditions", "Established")["status"] == "True"
        })
    })
    .await
}

/// Of two copies, the one in the later folder by name: HyperShift's, rather than Cluster API's own.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut entries: Vec<_> =
        std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
        .into_iter()
        .rev()
        .find_map(|path| if path.ends_with(name) { Some(path) } else { find(&path, name) })
}

fn real(file: &Path) -> Result<Value> {
    let options = serde_saphyr::options! { strict_booleans: true, budget: None };
    let text = std::fs::read_to_string(file)?;
    serde_saphyr::from_str_with_options(&text, options)
        .with_context(|| format!("in {}", file.display()))
}

/// Accepts any fields, and has a status subresource.
pub fn small(kind: &Kind) -> Value {
    let version = |name: &str| {
        json!({
            "name": name, "served": true, "storage": name == kind.version, "subresources": {"status": {}},
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        })
    };
    let older = (kind.group == CAPI).then_some("v1beta1");
    json!({"spec": {
        "group": kind.group,
        "scope": if kind.namespaced { "Namespaced" } else { "Cluster" },
        "names": {"kind": kind.name, "plural": kind.plural, "shortNames": kind.short_names},
        "versions": older.into_iter().chain([kind.version]).map(version).collect::<Vec<_>>(),
    }})
}

/// As on a cluster from before the newer version.
fn serve_only(spec: &mut Value, name: &str) {
    for version in spec["versions"].as_array_mut().into_iter().flatten() {
        let chosen = version["name"] == name;
        (version["served"], version["storage"]) = (chosen.into(), chosen.into());
    }
}
