//! The HTTP client, with credentials that are renewed when they expire or are rejected.

use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use http::header::{HeaderName, HeaderValue, USER_AGENT};
use jiff::Timestamp;
use kube::{Client, Config};
use tokio::sync::Mutex;

use super::credentials::{BETWEEN_RENEWALS, Credentials, Grant};
use super::{tls, transport};

/// What one request is sent with.
#[derive(Clone)]
pub struct Access {
    pub client: Client,
    pub authorization: Option<HeaderValue>,
    /// How many renewals came before it.
    age: u32,
}

pub struct Connection {
    source: Option<(Config, Credentials)>,
    state: Mutex<State>,
}

struct State {
    access: Access,
    expires: Option<Timestamp>,
    /// The last attempt, with its error.
    renewal: Option<(Instant, Option<String>)>,
}

impl Connection {
    pub async fn open(mut config: Config, credentials: Credentials) -> Result<Self> {
        config.headers.push((USER_AGENT, HeaderValue::from_static(crate::net::USER_AGENT)));
        impersonate(&mut config)?;
        let grant = credentials.grant(None).await?;
        let state =
            State { access: access(&config, &grant, None)?, expires: grant.expires, renewal: None };
        Ok(Self { source: Some((config, credentials)), state: state.into() })
    }

    #[cfg(test)]
    pub fn through(client: Client) -> Self {
        let access = Access { client, authorization: None, age: 0 };
        Self { source: None, state: State { access, expires: None, renewal: None }.into() }
    }

    pub async fn access(&self) -> Result<Access, String> {
        let mut state = self.state.lock().await;
        if state.expires.is_some_and(|it| it < Timestamp::now()) {
            self.renew(&mut state).await?;
        }
        Ok(state.access.clone())
    }

    /// After a 401: whether there are newer credentials to try.
    pub async fn replace(&self, rejected: &Access) -> Result<bool, String> {
        let mut state = self.state.lock().await;
        if state.access.age == rejected.age {
            self.renew(&mut state).await?;
        }
        Ok(state.access.age != rejected.age)
    }

    async fn renew(&self, state: &mut State) -> Result<(), String> {
        let renewable = self.source.as_ref().filter(|(_, it)| !matches!(it, Credentials::Fixed(_)));
        let Some((config, credentials)) = renewable else { return Ok(()) };
        if let Some((_, error)) =
            state.renewal.clone().filter(|(at, _)| at.elapsed() < BETWEEN_RENEWALS)
        {
            return error.map_or(Ok(()), Err);
        }
        let replaced = state.access.authorization.as_ref().and_then(|header| header.to_str().ok());
        let renewed = credentials.grant(replaced).await.and_then(|grant| {
            (state.access, state.expires) =
                (access(config, &grant, Some(&state.access))?, grant.expires);
            Ok(())
        });
        let renewed = renewed.map_err(|error| format!("{error:#}"));
        state.renewal = Some((Instant::now(), renewed.clone().err()));
        renewed
    }
}

/// kube takes only names in ASCII.
fn impersonate(config: &mut Config) -> Result<()> {
    let user = config.auth_info.impersonate.take().map(|it| ("impersonate-user", it));
    let groups = config.auth_info.impersonate_groups.take().into_iter().flatten();
    for (header, name) in user.into_iter().chain(groups.map(|it| ("impersonate-group", it))) {
        let value = HeaderValue::from_bytes(name.as_bytes()).with_context(|| {
            format!("cannot impersonate {name:?}; check --as and the kubeconfig")
        })?;
        config.headers.push((HeaderName::from_static(header), value));
    }
    Ok(())
}

fn access(config: &Config, grant: &Grant, before: Option<&Access>) -> Result<Access> {
    let header = |text: &String| {
        let mut value = HeaderValue::try_from(text)
            .context("the token has a line break or the like in it; check where it comes from")?;
        value.set_sensitive(true);
        anyhow::Ok(value)
    };
    let client = match before.filter(|_| grant.identity.is_none()) {
        Some(before) => before.client.clone(),
        None => tls::settings(config, grant.identity.as_ref())
            .and_then(|settings| transport::client(config, settings))
            .map_err(|error| {
                anyhow!("cannot set up the connection: {error}; check the kubeconfig")
            })?,
    };
    let authorization = grant.authorization.as_ref().map(header).transpose()?;
    Ok(Access { client, authorization, age: before.map_or(0, |it| it.age + 1) })
}
