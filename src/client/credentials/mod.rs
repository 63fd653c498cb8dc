//! Who the user is, by kubectl's rules. kube's own handling differs from them, and loses a rotated OIDC token.

mod oidc;
mod plugin;
mod policy;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use kube::config::AuthInfo;
use secrecy::{ExposeSecret, SecretString};

pub use oidc::wait_for_renewals;

use super::ConnectionFlags;
use crate::text;

/// The kubelet replaces a Pod's token well before it expires.
const REREAD_AFTER: Duration = Duration::from_secs(60);

/// A program that fails, or gives a useless token, is not run again for this long.
pub const BETWEEN_RENEWALS: Duration = Duration::from_secs(10);

pub enum Credentials {
    /// The `Authorization` header, if there is one.
    Fixed(Option<String>),
    File {
        path: PathBuf,
        fallback: Option<String>,
    },
    Plugin(Box<plugin::Plugin>),
    Oidc(Box<oidc::Login>),
}

#[derive(Default)]
pub struct Grant {
    pub authorization: Option<String>,
    /// A certificate and its key, as PEM.
    pub identity: Option<(String, String)>,
    pub expires: Option<Timestamp>,
}

fn bearer(token: &str) -> String {
    format!("Bearer {}", token.trim())
}

impl Credentials {
    /// Leaves `user` only its certificate and whom it impersonates. An empty field is an unset one.
    pub fn take(user: &mut AuthInfo, user_name: String, flags: &ConnectionFlags) -> Result<Self> {
        for field in [&mut user.username, &mut user.client_certificate_data] {
            field.take_if(|it| it.is_empty());
        }
        user.client_key_data.take_if(|it| it.expose_secret().is_empty());
        let open = |it: Option<SecretString>| {
            Some(it?.expose_secret().to_owned()).filter(|it| !it.is_empty())
        };
        let (token, password) = (open(user.token.take()), open(user.password.take()));
        let (file, name) = (user.token_file.take(), user.username.take());
        let (provider, exec) = (user.auth_provider.take(), user.exec.take());
        let has_certificate =
            user.client_certificate.is_some() || user.client_certificate_data.is_some();
        Ok(match (file, token, name) {
            (Some(_), _, Some(_)) | (_, Some(_), Some(_)) => {
                bail!("the user has both a token and a username; drop one")
            }
            (Some(path), fallback, _) => Self::File { path: path.into(), fallback },
            (_, Some(token), _) => Self::Fixed(Some(bearer(&token))),
            (_, _, Some(name)) => {
                let pair = format!("{name}:{}", password.unwrap_or_default());
                Self::Fixed(Some(format!("Basic {}", BASE64_STANDARD.encode(pair))))
            }
            _ => match (provider, exec.filter(|_| !has_certificate)) {
                (Some(provider), _) if provider.name == "oidc" => {
                    Self::Oidc(Box::new(oidc::Login::new(user_name, &provider, flags)))
                }
                (Some(provider), _) => bail!(
                    "kubectl no longer has the auth provider {:?}; change the kubeconfig to its credential plugin",
                    provider.name
                ),
                (None, Some(exec)) => Self::Plugin(Box::new(plugin::Plugin::new(exec, flags)?)),
                (None, None) => Self::Fixed(None),
            },
        })
    }

    /// `replaced` is the `Authorization` header that has expired or was rejected, if there is one.
    pub async fn grant(&self, replaced: Option<&str>) -> Result<Grant> {
        match self {
            Self::Fixed(header) => Ok(Grant { authorization: header.clone(), ..Grant::default() }),
            Self::File { path, fallback } => from_file(path, fallback.clone()),
            Self::Plugin(plugin) => plugin.run().await,
            Self::Oidc(login) => login.grant(replaced).await,
        }
    }
}

fn from_file(path: &Path, fallback: Option<String>) -> Result<Grant> {
    let token = text::read(path).or_else(|error| fallback.ok_or(error));
    let token = token.with_context(|| {
        format!("cannot read the token file {}; check the kubeconfig", path.display())
    })?;
    let expires = Timestamp::now().checked_add(REREAD_AFTER).ok();
    Ok(Grant { authorization: Some(bearer(&token)), identity: None, expires })
}
