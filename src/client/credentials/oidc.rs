//! The `oidc` auth provider. A refresh may spend the old refresh token, so the new one must reach the kubeconfig.

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::{Entry, Grant, bearer};
use crate::client::ConnectionFlags;
use crate::net::{self, root_cause};
use crate::text;

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";
/// As in kubectl, a token counts as expired this long before it is.
const MARGIN_SECONDS: i64 = 10;

/// A reply that is given up on may hold the only good refresh token.
const LEAST_PATIENCE: Duration = Duration::from_secs(20);

/// The contexts of a fleet may share one user.
static REFRESHING: Mutex<()> = Mutex::const_new(());

/// To be awaited before the program ends.
pub async fn finish_refreshing() {
    drop(REFRESHING.lock().await);
}

#[derive(Clone)]
pub struct Login {
    entry: Arc<Entry>,
    deadline: Duration,
    may_refresh: bool,
}

struct Settings(HashMap<String, String>);

impl Settings {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|it| !it.is_empty())
    }

    fn needed(&self, key: &str) -> Result<&str> {
        self.get(key).with_context(|| format!("it has no {key}"))
    }
}

#[derive(Deserialize)]
struct Claims {
    exp: f64,
}

#[derive(Deserialize)]
struct Provider {
    token_endpoint: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    id_token: Option<String>,
    refresh_token: Option<String>,
    error: String,
}

fn grant_of(token: &str) -> Grant {
    let expiry = || {
        let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
        let claims: Claims = serde_json::from_slice(&payload).ok()?;
        Timestamp::from_second((claims.exp as i64).saturating_sub(MARGIN_SECONDS)).ok()
    };
    Grant { authorization: Some(bearer(token)), identity: None, expires: expiry() }
}

impl Login {
    pub fn new(entry: Entry, flags: &ConnectionFlags) -> Self {
        Self { entry: Arc::new(entry), deadline: flags.deadline(), may_refresh: !flags.hurried }
    }

    pub async fn grant(&self) -> Result<Grant> {
        let login = self.clone();
        // A task of its own, so that dropping a request cannot drop the new token.
        let grant = tokio::spawn(async move { login.current().await }).await?;
        let failed = format!("the OIDC login of {} cannot be renewed", self.entry.name);
        grant.map_err(|error| anyhow!("{failed}: {error:#}; sign in again"))?.with_context(|| {
            let file = self.entry.file.display();
            format!(
                "{failed}: the new token could not be saved in {file}; let kubectl renew it first"
            )
        })
    }

    /// The file is read each time, because kubectl may have refreshed it meanwhile.
    /// `None` if a new token could be lost.
    async fn current(&self) -> Result<Option<Grant>> {
        let _turn = REFRESHING.lock().await;
        let settings = self.entry.settings_in(&fs::read(&self.entry.file)?);
        let settings = Settings(settings.context("it is no longer in the kubeconfig")?);
        let stored = settings.get(ID_TOKEN).map(grant_of);
        if let Some(grant) = stored.filter(|it| it.expires > Some(Timestamp::now())) {
            return Ok(Some(grant));
        }
        settings.needed(REFRESH_TOKEN)?;
        if !(self.may_refresh && self.entry.can_save(REFRESH_TOKEN)) {
            return Ok(None);
        }
        let reply = self.refresh(&settings).await?;
        let changes = [(REFRESH_TOKEN, &reply.refresh_token), (ID_TOKEN, &reply.id_token)];
        let changes = changes
            .iter()
            .filter_map(|(key, new)| Some((*key, new.as_deref().filter(|it| !it.is_empty())?)));
        let saved = self.entry.save(&Vec::from_iter(changes)).await;
        saved.with_context(|| format!("cannot write {}", self.entry.file.display()))?;
        Ok(Some(grant_of(&reply.id_token.context("the provider sent no id_token")?)))
    }

    async fn refresh(&self, settings: &Settings) -> Result<Reply> {
        let issuer = settings.needed("idp-issuer-url")?.trim_end_matches('/');
        let mut client = net::http_client(issuer).timeout(self.deadline.max(LEAST_PATIENCE));
        let authority = match (
            settings.get("idp-certificate-authority-data"),
            settings.get("idp-certificate-authority"),
        ) {
            (Some(data), _) => Some(
                BASE64_STANDARD
                    .decode(data)
                    .context("idp-certificate-authority-data is not base64")?,
            ),
            (None, Some(path)) => {
                Some(fs::read(path).with_context(|| format!("cannot read {path}"))?)
            }
            (None, None) => None,
        };
        if let Some(pem) = authority {
            client = client.tls_certs_only(reqwest::Certificate::from_pem_bundle(&pem)?);
        }
        let client = client.build()?;
        let fetch = async |request: reqwest::RequestBuilder| {
            let reply = async {
                let reply = request.send().await?;
                Ok((reply.status(), reply.bytes().await?))
            };
            reply.await.map_err(|error: reqwest::Error| {
                anyhow!("cannot reach {}: {}", text::redact(issuer), root_cause(&error))
            })
        };
        let (status, body) =
            fetch(client.get(format!("{issuer}/.well-known/openid-configuration"))).await?;
        let provider: Provider = serde_json::from_slice(&body)
            .ok()
            .with_context(|| format!("its provider names no token endpoint (HTTP {status})"))?;

        let (id, secret) = (settings.needed("client-id")?, settings.get("client-secret"));
        let form =
            [("grant_type", "refresh_token"), ("refresh_token", settings.needed(REFRESH_TOKEN)?)];
        let escaped = |it: &str| String::from_iter(form_urlencoded::byte_serialize(it.as_bytes()));
        let in_header = client
            .post(&provider.token_endpoint)
            .basic_auth(escaped(id), Some(escaped(secret.unwrap_or_default())))
            .form(&form);
        let named = [("client_id", id)].into_iter().chain(secret.map(|it| ("client_secret", it)));
        let in_form = client
            .post(&provider.token_endpoint)
            .form(&Vec::from_iter(form.into_iter().chain(named)));
        // Providers differ in where they want the client's name, so kubectl tries both.
        let mut refusal = String::new();
        for request in [in_header, in_form] {
            let (status, body) = fetch(request).await?;
            let reply: Reply = serde_json::from_slice(&body).unwrap_or_default();
            if status.is_success() {
                return Ok(reply);
            }
            refusal = text::excerpt(&format!("{} {}", status.as_u16(), reply.error));
        }
        bail!("its provider answered {refusal}")
    }
}
