//! Runs a kubeconfig's credential plugin.

use std::io::{self, IsTerminal};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use kube::config::{ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

use super::{Grant, bearer, policy};
use crate::client::ConnectionFlags;
use crate::text::{self, duration};

/// A person may have to sign in through a browser.
const SIGN_IN_DEADLINE: Duration = Duration::from_secs(300);

pub struct Plugin {
    command: String,
    config: ExecConfig,
    is_interactive: bool,
    /// Someone can read what it prints, such as a code to enter.
    is_watched: bool,
    deadline: Duration,
}

#[derive(Deserialize)]
struct Printed {
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

impl Plugin {
    pub fn new(config: ExecConfig, flags: &ConnectionFlags) -> Result<Self> {
        let command = config
            .command
            .clone()
            .context("the kubeconfig's credential plugin has no command; fix it")?;
        policy::check(&command, flags.kuberc.as_deref())?;
        let has_terminal = io::stdin().is_terminal() && !flags.unattended;
        if config.interactive_mode == Some(ExecInteractiveMode::Always) && !has_terminal {
            bail!(
                "the credential plugin {command} needs a terminal (interactiveMode: Always); run this on one, for one cluster"
            );
        }
        let is_interactive =
            has_terminal && config.interactive_mode != Some(ExecInteractiveMode::Never);
        let is_watched = is_interactive || io::stderr().is_terminal() && !flags.unattended;
        let deadline = if is_watched { SIGN_IN_DEADLINE } else { flags.deadline() };
        Ok(Self { command, config, is_interactive, is_watched, deadline })
    }

    /// No message quotes its standard output, which may be a token.
    pub async fn run(&self) -> Result<Grant> {
        let Self { command, config, deadline, .. } = self;
        let version =
            config.api_version.as_deref().unwrap_or("client.authentication.k8s.io/v1beta1");
        let mut request = json!({"apiVersion": version, "kind": "ExecCredential", "spec": {"interactive": self.is_interactive}});
        if config.provide_cluster_info {
            request["spec"]["cluster"] = json!(config.cluster);
        }
        let variables =
            config.env.iter().flatten().filter_map(|it| Some((it.get("name")?, it.get("value")?)));
        let child = tokio::process::Command::new(command)
            .args(config.args.iter().flatten())
            .envs(variables)
            .env("KUBERNETES_EXEC_INFO", request.to_string())
            .stdin(if self.is_interactive { Stdio::inherit() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(if self.is_watched { Stdio::inherit() } else { Stdio::piped() })
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| {
                let hint = text::excerpt(
                    config.install_hint.as_deref().unwrap_or("install it, or fix the kubeconfig"),
                );
                anyhow!(
                    "the credential plugin {command} cannot be started ({}); {hint}",
                    error.kind()
                )
            })?;
        let Ok(output) = tokio::time::timeout(*deadline, child.wait_with_output()).await else {
            bail!(
                "the credential plugin {command} gave no answer in {}; sign in by hand, then try again",
                duration::brief(*deadline)
            );
        };
        let output = output?;
        if !output.status.success() {
            let failure = format!(
                "the credential plugin {command} failed ({}) {}",
                output.status,
                text::excerpt(&text::decode(&output.stderr))
            );
            bail!("{}; sign in again", failure.trim_end());
        }
        let status = serde_saphyr::from_str::<Printed>(&text::decode(&output.stdout))
            .map(|it| it.status)
            .unwrap_or_default();
        let [token, certificate, key] =
            [status.token, status.client_certificate_data, status.client_key_data]
                .map(|it| it.filter(|it| !it.is_empty()));
        let (authorization, identity) = (token.as_deref().map(bearer), certificate.zip(key));
        if authorization.is_none() && identity.is_none() {
            bail!("the credential plugin printed no ExecCredential; sign in again");
        }
        Ok(Grant { authorization, identity, expires: status.expiration_timestamp })
    }
}
