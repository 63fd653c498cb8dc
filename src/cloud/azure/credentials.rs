//! Where Azure credentials come from. Never from a metadata address.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use crate::text;

pub enum Credentials {
    Application {
        tenant: Option<String>,
        client: Option<String>,
        proof: Proof,
    },
    /// The Azure CLI's login.
    Cli,
}

pub enum Proof {
    Secret(String),
    /// Read at each use, since it rotates.
    FederatedToken(PathBuf),
}

/// HyperShift's `--azure-creds` file. Its subscription is ignored: a wrong one would make any group look gone.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(alias = "tenantID")]
    tenant_id: Option<String>,
    #[serde(alias = "clientID")]
    client_id: Option<String>,
    client_secret: Option<String>,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Credentials {
    pub fn find(file: Option<&Path>, cli: bool) -> Result<Option<Self>> {
        if let Some(path) = file {
            return Self::read(path).map(Some);
        }
        if cli {
            return Ok(Some(Self::Cli));
        }
        let federated = || {
            variable("AZURE_FEDERATED_TOKEN_FILE").map(|path| Proof::FederatedToken(path.into()))
        };
        let proof = variable("AZURE_CLIENT_SECRET").map(Proof::Secret).or_else(federated);
        Ok(proof.map(|proof| Self::Application {
            tenant: variable("AZURE_TENANT_ID"),
            client: variable("AZURE_CLIENT_ID"),
            proof,
        }))
    }

    fn read(path: &Path) -> Result<Self> {
        const KEYS: &str = "it needs tenantId, clientId and clientSecret";
        let shown = path.display();
        let text = text::read(path)
            .with_context(|| format!("cannot read the Azure credentials {shown}"))?;
        // The parser's own message could quote the secret.
        let files: Vec<File> = serde_saphyr::from_multiple(&text).map_err(|error| {
            let place =
                error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
            anyhow!("the Azure credentials {shown} are not a YAML or JSON map{place}; {KEYS}")
        })?;
        let Ok([file]) = <[File; 1]>::try_from(files) else {
            bail!("the Azure credentials {shown} do not hold exactly one map; {KEYS}");
        };
        let required = |key: &str, value: Option<String>| {
            let value =
                value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
            value.ok_or_else(|| anyhow!("the Azure credentials {shown} lack {key}; {KEYS}"))
        };
        Ok(Self::Application {
            client: Some(required("clientId", file.client_id)?),
            proof: Proof::Secret(required("clientSecret", file.client_secret)?),
            tenant: Some(required("tenantId", file.tenant_id)?),
        })
    }
}
