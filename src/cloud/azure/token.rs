//! Access tokens, one for each audience and tenant.

use std::collections::HashMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::credentials::{Credentials, Proof};
use super::endpoints::Endpoints;
use crate::cloud::http::Http;
use crate::text;

/// Well inside any token's life. A failure is kept as long, so that it is not repeated for each resource.
const KEPT_FOR: Duration = Duration::from_secs(240);

type Token = Result<String, String>;

pub struct Tokens {
    credentials: Credentials,
    /// Locked while one is fetched, so that concurrent questions share it.
    kept: tokio::sync::Mutex<HashMap<(String, String), (Instant, Token)>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Grant {
    #[serde(alias = "accessToken")]
    access_token: String,
    error_description: String,
}

impl Tokens {
    pub fn new(credentials: Credentials) -> Self {
        Self { credentials, kept: tokio::sync::Mutex::default() }
    }

    pub async fn get(&self, http: &Http, cloud: &Endpoints, tenant: &str) -> Token {
        let mut kept = self.kept.lock().await;
        let key = (cloud.audience.clone(), tenant.to_owned());
        if let Some((_, token)) = kept.get(&key).filter(|(at, _)| at.elapsed() < KEPT_FOR) {
            return token.clone();
        }
        let token = self
            .fetch(http, cloud, tenant)
            .await
            .map_err(|cause| format!("signing in to Azure failed: {cause}"));
        kept.insert(key, (Instant::now(), token.clone()));
        token
    }

    async fn fetch(&self, http: &Http, cloud: &Endpoints, tenant: &str) -> Token {
        let Credentials::Application { tenant: own_tenant, client, proof } = &self.credentials
        else {
            return from_cli(cloud, checked(tenant)?, http.deadline).await;
        };
        let tenant = checked(tenant)?.or(checked(own_tenant.as_deref().unwrap_or_default())?);
        let tenant = tenant.ok_or("no object names the tenant; set AZURE_TENANT_ID")?;
        let client = client.as_deref().ok_or("AZURE_CLIENT_ID is not set")?;
        let scope = format!("{}/.default", cloud.audience);
        let mut form =
            vec![("grant_type", "client_credentials"), ("client_id", client), ("scope", &scope)];
        let secret = match proof {
            Proof::Secret(secret) => secret.clone(),
            Proof::FederatedToken(path) => {
                let bytes = std::fs::read(path)
                    .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
                text::decode(&bytes).trim().to_owned()
            }
        };
        form.extend(match proof {
            Proof::Secret(_) => vec![("client_secret", secret.as_str())],
            Proof::FederatedToken(_) => vec![
                ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
                ("client_assertion", secret.as_str()),
            ],
        });
        let reply = http
            .post_form(&cloud.authority, &format!("/{tenant}/oauth2/v2.0/token"), &form)
            .await?;
        let grant: Grant = serde_json::from_slice(&reply.body).unwrap_or_default();
        if reply.status == 200 && !grant.access_token.is_empty() {
            return Ok(grant.access_token);
        }
        let said = grant.error_description.lines().next().unwrap_or("no token");
        Err(format!(
            "HTTP {}, {}",
            reply.status,
            if secret.is_empty() { said.to_owned() } else { said.replace(&secret, "[redacted]") }
        ))
    }
}

/// It comes from the cluster, and goes into a URL or a command line.
fn checked(tenant: &str) -> Result<Option<&str>, String> {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '.');
    match tenant.chars().all(is_plain) && !tenant.starts_with(['-', '.']) {
        true => Ok(Some(tenant).filter(|tenant| !tenant.is_empty())),
        false => Err(format!("{tenant:?} is not a tenant ID")),
    }
}

async fn from_cli(cloud: &Endpoints, tenant: Option<&str>, deadline: Duration) -> Token {
    let mut az = tokio::process::Command::new(if cfg!(windows) { "az.cmd" } else { "az" });
    az.args(["account", "get-access-token", "-o", "json", "--resource", &cloud.audience]);
    az.args(tenant.into_iter().flat_map(|tenant| ["--tenant", tenant]))
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output =
        tokio::time::timeout(deadline, az.output()).await.map_err(|_| "az gave no answer")?;
    let output = output.map_err(|error| format!("az cannot be started: {error}"))?;
    let grant: Grant = serde_json::from_slice(&output.stdout).unwrap_or_default();
    match output.status.success() && !grant.access_token.is_empty() {
        true => Ok(grant.access_token),
        false => Err(format!(
            "az gave no token; run `az login`. {}",
            String::from_utf8_lossy(&output.stderr)
        )),
    }
}
