//! Opens a document that the plugin has stored, and says what is wrong with any other file.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    api_version: String,
    kind: String,
}

/// The file is some other document, rather than a damaged one.
#[derive(Debug)]
pub struct Foreign(String);

impl std::fmt::Display for Foreign {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Foreign {}

pub fn read<T: DeserializeOwned>(path: &Path, kind: &str) -> Result<T> {
    let (shown, noun) = (path.display(), kind.to_lowercase());
    let text = crate::text::read(path).with_context(|| format!("cannot read {shown}"))?;
    match serde_json::from_str::<Header>(&text) {
        Ok(header) if header.kind == kind && header.api_version == crate::API_VERSION => {
            serde_json::from_str(&text).with_context(|| format!("the {noun} {shown} is damaged"))
        }
        Ok(header) if header.kind == kind && header.api_version.starts_with(crate::PROGRAM) => {
            bail!("{shown} is a {} {noun}, which needs a later release", header.api_version)
        }
        Err(error) if !error.is_data() && text.contains(&format!("\"{kind}\"")) => {
            bail!("the {noun} {shown} is damaged at line {}", error.line())
        }
        _ => bail!(Foreign(format!("{shown} is not a {noun} that this plugin wrote"))),
    }
}
