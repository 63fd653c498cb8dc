//! Builds the HTTP client, running any credential plugin once.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use http::header::{HeaderValue, USER_AGENT};
use kube::client::{AuthError, ClientBuilder, ConfigExt};
use kube::{Client, Config};
use tower::buffer::BufferLayer;

use crate::text::duration;

/// A person may have to sign in through a browser.
const SIGN_IN_DEADLINE: Duration = Duration::from_secs(300);

const QUEUE: usize = 64;

pub async fn client(mut config: Config, deadline: Duration) -> Result<Client> {
    introduce(&mut config);
    let plugin = config.auth_info.exec.as_ref().and_then(|exec| exec.command.clone());
    let timeout = if std::io::stdin().is_terminal() { SIGN_IN_DEADLINE } else { deadline };
    let building = tokio::task::spawn_blocking(move || build(config).map_err(explain));
    tokio::time::timeout(timeout, building)
        .await
        .map_err(|_| {
            anyhow!(
                "the credential plugin {} gave no answer in {}; sign in by hand, then try again",
                plugin.unwrap_or_default(),
                duration::brief(timeout)
            )
        })?
        .context("cannot set up the connection")?
}

fn introduce(config: &mut Config) {
    // kube retries writes too, and spends minutes on one dead API group.
    config.default_retry = false;
    config.headers.push((USER_AGENT, HeaderValue::from_static(crate::net::USER_AGENT)));
}

fn build(mut config: Config) -> Result<Client> {
    let credentials = config.auth_layer()?;
    // Left to itself, kube runs a plugin twice more to look for a client certificate.
    let has_token_plugin = credentials.is_some() && config.auth_info.exec.take().is_some();
    // Only kube's own client renews a plugin's certificate.
    if config.proxy_url.is_none() && config.auth_info.exec.is_none() {
        return super::direct::client(&config, credentials);
    }
    Ok(match credentials.filter(|_| has_token_plugin) {
        Some(token_layer) => {
            let shareable = ClientBuilder::try_from(config)?.with_layer(&BufferLayer::new(QUEUE));
            shareable.with_layer(&token_layer).build()
        }
        None => Client::try_from(config)?,
    })
}

fn explain(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(kube::Error::Auth(error)) => anyhow!("{}; sign in again", credential_failure(error)),
        _ => anyhow!("cannot set up the connection: {error}; check the kubeconfig"),
    }
}

/// kube's own messages quote the plugin's output, which may be a token.
pub fn credential_failure(error: &AuthError) -> String {
    match error {
        AuthError::AuthExecRun { cmd, out } => format!(
            "the credential plugin {cmd} failed ({}) {}",
            out.status,
            crate::text::excerpt(&String::from_utf8_lossy(&out.stderr))
        )
        .trim_end()
        .to_owned(),
        AuthError::AuthExecParse(_) => "the credential plugin printed no ExecCredential".to_owned(),
        AuthError::AuthExecStart(cause) => {
            format!("the kubeconfig's credential plugin cannot be started: {cause}")
        }
        other => format!("no credentials could be had: {other}"),
    }
}
