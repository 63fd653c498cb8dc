//! Credentials that only the `aws` command has: those of `aws login`, and of a role that takes an MFA code.

use std::process::Stdio;

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_types::os_shim_internal::{Env, Fs};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Exported {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
    expiration: Option<jiff::Timestamp>,
}

/// It looks at the profile, and at each that this one takes its credentials from.
pub async fn is_needed(name: &str) -> bool {
    let (disk, variables, files) = (Fs::real(), Env::real(), Default::default());
    let Ok(all) = aws_config::profile::load(&disk, &variables, &files, None).await else {
        return false;
    };
    let chain = std::iter::successors(all.get_profile(name), |it| {
        all.get_profile(it.get("source_profile")?)
    });
    // Profiles may name each other in a circle.
    chain.take(all.profiles().count()).any(|it| {
        it.get("login_session").is_some() || it.get("role_arn").and(it.get("mfa_serial")).is_some()
    })
}

pub async fn credentials(profile: String) -> Result<Credentials, CredentialsError> {
    let mut aws = tokio::process::Command::new("aws");
    aws.args([
        "configure",
        "export-credentials",
        "--format=process",
        &format!("--profile={profile}"),
    ]);
    let output = aws.stdin(Stdio::null()).kill_on_drop(true).output().await.map_err(|error| {
        CredentialsError::provider_error(format!(
            "profile {profile} needs version 2 of the aws command, which cannot be started: {error}"
        ))
    })?;
    let Ok(Exported { access_key_id, secret_access_key, session_token, expiration }) =
        serde_json::from_slice(&output.stdout)
    else {
        let said = String::from_utf8_lossy(&output.stderr);
        let reason = format!("the aws command gave none for profile {profile}: {}", said.trim());
        return Err(CredentialsError::provider_error(reason));
    };
    let expiry = expiration.map(Into::into);
    Ok(Credentials::new(access_key_id, secret_access_key, session_token, expiry, "aws"))
}
