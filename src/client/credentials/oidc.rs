//! The `oidc` auth provider. Renewing a login rewrites the kubeconfig, so that is left to kubectl.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use kube::config::AuthProviderConfig;
use serde::Deserialize;
use tokio::process::Command;
use tokio::sync::Mutex;

use super::{BETWEEN_RENEWALS, Grant, bearer};
use crate::client::{ConnectionFlags, kubeconfig_files};
use crate::text::{self, duration};

/// As in kubectl, a token counts as expired this long before it is.
const MARGIN_SECONDS: i64 = 10;

/// kubectl gets at least this long, because the reply that it waits for may hold the only good refresh token.
const MIN_TIMEOUT: Duration = Duration::from_secs(20);

/// This holds the last failure of each user. Only one kubectl runs at a time, because a second
/// would find the kubeconfig locked and lose the token that it had just been given.
static RENEWALS: Mutex<BTreeMap<String, (Instant, String)>> = Mutex::const_new(BTreeMap::new());

/// Returns once no kubectl that this program started is rewriting the kubeconfig.
pub async fn wait_for_renewals() {
    drop(RENEWALS.lock().await);
}

#[derive(Clone)]
pub struct Login {
    user: String,
    /// These name the context and the user, since the current context may change during a run.
    flags: ConnectionFlags,
    /// This is the token that the kubeconfig had when it was loaded.
    loaded: Option<String>,
}

#[derive(Deserialize)]
struct Claims {
    exp: f64,
}

fn id_token(provider: &AuthProviderConfig) -> Option<String> {
    provider.config.get("id-token").filter(|token| !token.is_empty()).cloned()
}

fn grant_of(token: &str) -> Grant {
    let expiry = || {
        let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
        let claims: Claims = serde_json::from_slice(&payload).ok()?;
        Timestamp::from_second((claims.exp as i64).saturating_sub(MARGIN_SECONDS)).ok()
    };
    Grant { authorization: Some(bearer(token)), identity: None, expires: expiry() }
}

/// Gives the token's grant, unless it has expired or is the one that is being replaced.
fn usable(token: Option<&str>, replaced: Option<&str>) -> Option<Grant> {
    token.map(grant_of).filter(|grant| {
        grant.expires > Some(Timestamp::now()) && grant.authorization.as_deref() != replaced
    })
}

impl Login {
    pub fn new(user: String, provider: &AuthProviderConfig, flags: &ConnectionFlags) -> Self {
        // Older releases of kubectl, and oc, do not have --kuberc.
        let flags = ConnectionFlags { user: Some(user.clone()), kuberc: None, ..flags.clone() };
        Self { user, flags, loaded: id_token(provider) }
    }

    pub async fn grant(&self, replaced: Option<&str>) -> Result<Grant> {
        if replaced.is_none()
            && let Some(grant) = usable(self.loaded.as_deref(), None)
        {
            return Ok(grant);
        }
        let (login, replaced) = (self.clone(), replaced.map(str::to_owned));
        // The task keeps its turn until kubectl ends, even if the request that needed it is dropped.
        let renewed = tokio::spawn(async move { login.renew(replaced.as_deref()).await }).await?;
        renewed.map_err(|error| {
            anyhow!("the OIDC login of {} must be renewed, but {error:#}", self.user)
        })
    }

    async fn renew(&self, replaced: Option<&str>) -> Result<Grant> {
        let mut failures = RENEWALS.lock().await;
        // Another program, or another context of the same user, may have renewed it already.
        let before = self.stored_token()?;
        if let Some(grant) = usable(before.as_deref(), replaced) {
            return Ok(grant);
        }
        if self.flags.is_for_completion {
            bail!("that is not done during completion");
        }
        if let Some((when, failure)) = failures.get(&self.user)
            && when.elapsed() < BETWEEN_RENEWALS
        {
            bail!("{failure}");
        }
        kubeconfig_files::check_room_for(&self.user, &self.flags)?;
        let outcome = self.run_kubectl().await;
        // kubectl saves the token before it calls the API server, so only the file shows whether it worked.
        match (self.stored_token()?, outcome) {
            (Some(token), _) if Some(&token) != before.as_ref() => Ok(grant_of(&token)),
            (_, outcome) => {
                let failure = outcome.err().map_or_else(
                    || "the kubeconfig got no new token; sign in again".to_owned(),
                    |error| format!("{error:#}"),
                );
                failures.insert(self.user.clone(), (Instant::now(), failure.clone()));
                bail!("{failure}")
            }
        }
    }

    fn stored_token(&self) -> Result<Option<String>> {
        let users = kubeconfig_files::merged(&self.flags)?.auth_infos;
        let user = users.into_iter().find(|named| named.name == self.user);
        let provider = user.and_then(|named| named.auth_info?.auth_provider);
        Ok(id_token(&provider.context("it is no longer in the kubeconfig; sign in again")?))
    }

    /// Any request makes kubectl renew the login, and `version` needs no rights.
    async fn run_kubectl(&self) -> Result<()> {
        let arguments = [vec!["version".to_owned()], self.flags.to_repeat()].concat();
        let on_path = |name| Some((name, which::which(name).ok()?));
        let Some((name, program)) = ["kubectl", "oc"].into_iter().find_map(on_path) else {
            bail!(
                "neither kubectl nor oc is on PATH; run `kubectl {}`, and then try again",
                text::command_line(&arguments)
            );
        };
        let patience = self.flags.deadline().max(MIN_TIMEOUT);
        let mut command = Command::new(program);
        command
            .args(arguments)
            .arg(format!("--request-timeout={}ms", self.flags.deadline().as_millis()));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        // Ctrl-C must not reach kubectl between the provider's reply and the saving of it.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().with_context(|| format!("{name} cannot be started"))?;
        let mut stderr = child.stderr.take().context("kubectl's messages cannot be read")?;
        let mut said = Vec::new();
        let ending =
            async { tokio::try_join!(child.wait(), tokio::io::copy(&mut stderr, &mut said)) };
        let Ok(ended) = tokio::time::timeout(patience, ending).await else {
            let _ = child.start_kill();
            bail!(
                "{name} gave no answer in {}; check that the OIDC provider can be reached",
                duration::brief(patience)
            );
        };
        if !ended?.0.success() {
            bail!("{name} failed: {}; sign in again", text::excerpt(text::decode(&said).trim()));
        }
        Ok(())
    }
}
