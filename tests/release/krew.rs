//! The rules by which krew loads a manifest, and by which its index accepts one.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde::Deserialize;

const API_VERSION: &str = "krew.googlecontainertools.github.com/v1alpha2";
const SUPPORTED: &str = "linux/386 linux/amd64 linux/arm linux/arm64 linux/ppc64le \
    darwin/386 darwin/amd64 darwin/arm64 windows/386 windows/amd64 windows/arm64";

// krew ignores unknown fields, so a typo would pass there. It does not here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    api_version: String,
    kind: String,
    pub metadata: Metadata,
    pub spec: Spec,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Metadata {
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Spec {
    pub version: String,
    pub homepage: String,
    short_description: String,
    description: String,
    pub caveats: String,
    pub platforms: Vec<Platform>,
}

/// It has no `files`, so krew installs the whole archive.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platform {
    selector: Selector,
    pub uri: String,
    pub sha256: String,
    pub bin: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Selector {
    match_labels: Labels,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Labels {
    os: String,
    arch: String,
}

impl Platform {
    /// Such as `linux/amd64`.
    pub fn pair(&self) -> String {
        let Labels { os, arch } = &self.selector.match_labels;
        format!("{os}/{arch}")
    }

    pub fn archive_name(&self) -> &str {
        self.uri.rsplit('/').next().unwrap()
    }
}

impl Manifest {
    pub fn read(path: &Path) -> Self {
        Self::validated(&std::fs::read_to_string(path).unwrap()).unwrap()
    }

    pub fn validated(yaml: &str) -> Result<Self, String> {
        let manifest: Self = serde_saphyr::from_str(yaml).map_err(|error| error.to_string())?;
        let Self { api_version, kind, metadata: Metadata { name }, spec } = &manifest;
        require(api_version == API_VERSION, "apiVersion is not krew's")?;
        require(kind == "Plugin", "kind is not Plugin")?;
        require(fits(r"(?-u)^[\w-]+$", name), "the name is unsafe")?;
        require(!fits(r"(?i)^(con|prn|aux|nul|(com|lpt)[1-9])$", name), "the name is a device")?;
        let semver = r"^v(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$";
        require(fits(semver, &spec.version), "the version is not v and a semantic version")?;
        require(fits(r"^[^\r\n]+$", &spec.short_description), "shortDescription is not one line")?;
        require(!spec.description.is_empty(), "there is no description")?;
        require(!spec.platforms.is_empty(), "there is no platform")?;
        let mut seen = BTreeSet::new();
        for platform in &spec.platforms {
            let Platform { uri, sha256, bin, .. } = platform;
            let pair = platform.pair();
            require(!uri.is_empty() && !bin.is_empty(), "a platform lacks uri or bin")?;
            require(fits("^[0-9a-f]{64}$", sha256), "a sha256 is not 64 lowercase hex digits")?;
            require(SUPPORTED.split(' ').any(|it| it == pair), "a platform is not supported")?;
            require(pair.starts_with("windows/") == bin.ends_with(".exe"), ".exe is for Windows")?;
            require(seen.insert(pair), "a platform matches twice")?;
        }
        Ok(manifest)
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).unwrap().is_match(text)
}

fn require(holds: bool, complaint: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| complaint.to_owned())
}
