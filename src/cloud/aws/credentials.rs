//! The user's AWS settings, through AWS's own crates. Their default chain ends at the metadata
//! address, so it is not used: only a profile's `credential_source` leads there.

use std::error::Error;

use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::meta::credentials::CredentialsProviderChain;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::web_identity_token::WebIdentityTokenCredentialsProvider;
use aws_config::{Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::credential_fn::provide_credentials_fn;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;

use super::cli_login;
use crate::cloud::http::Http;
use crate::net::root_cause;

pub struct Settings {
    pub config: SdkConfig,
    provider: SharedCredentialsProvider,
}

impl Settings {
    pub async fn load(http: &Http, profile: Option<&str>, region: &str) -> Result<Self, String> {
        let (client, region) = (transport(http)?, Region::new(region.to_owned()));
        // AWS's crates know only the first of these variables.
        let variables = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE"].into_iter();
        let mut selected =
            variables.filter_map(|it| std::env::var(it).ok()).filter(|it| !it.is_empty());
        let name = profile.map(str::to_owned).or(selected.next()).unwrap_or("default".to_owned());
        let loader = aws_config::from_env()
            .no_credentials()
            .region(region.clone())
            .http_client(client.clone());
        let config = loader.profile_name(&name).load().await;
        let base = ProviderConfig::without_region()
            .with_region(Some(region))
            .with_http_client(client)
            .with_use_fips(config.use_fips());
        let from_profile = match cli_login::is_needed(&name).await {
            true => SharedCredentialsProvider::new(provide_credentials_fn(move || {
                cli_login::credentials(name.clone())
            })),
            false => SharedCredentialsProvider::new(
                ProfileFileCredentialsProvider::builder()
                    .configure(&base)
                    .profile_name(name)
                    .build(),
            ),
        };
        let provider = match profile {
            Some(_) => from_profile,
            None => SharedCredentialsProvider::new(
                CredentialsProviderChain::first_try(
                    "environment",
                    EnvironmentVariableCredentialsProvider::new(),
                )
                .or_else("profile", from_profile)
                .or_else(
                    "token",
                    WebIdentityTokenCredentialsProvider::builder().configure(&base).build(),
                ),
            ),
        };
        Ok(Self { config, provider })
    }

    pub async fn credentials(&self, profile: Option<&str>) -> Result<Credentials, String> {
        self.provider.provide_credentials().await.map_err(|error| match (&error, profile) {
            (CredentialsError::CredentialsNotLoaded(_), None) => {
                "no AWS credentials were found; set AWS_ACCESS_KEY_ID, or pass --aws-profile"
                    .to_owned()
            }
            (CredentialsError::CredentialsNotLoaded(_), Some(name)) => {
                let reason =
                    error.source().map(|it| format!(": {}", root_cause(it))).unwrap_or_default();
                format!("AWS profile {name} has no credentials{reason}; check --aws-profile")
            }
            _ => format!(
                "no AWS credentials could be had: {}; check the profile, or sign in again",
                root_cause(&error)
            ),
        })
    }
}

/// Lets the credential providers use this program's HTTP client, in place of a second TLS stack.
#[derive(Clone, Debug)]
struct Transport(reqwest::Client);

fn transport(http: &Http) -> Result<SharedHttpClient, String> {
    let transport = Transport(http.client()?);
    Ok(http_client_fn(move |_, _| SharedHttpConnector::new(transport.clone())))
}

impl HttpConnector for Transport {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let client = self.0.clone();
        let send = async move {
            let request =
                request.try_into_http1x()?.map(|body| body.bytes().unwrap_or_default().to_vec());
            let response = client.execute(request.try_into()?).await?;
            let mut reply = http::Response::new(());
            (*reply.status_mut(), *reply.headers_mut()) =
                (response.status(), response.headers().clone());
            let body = SdkBody::from(response.bytes().await?);
            Ok(HttpResponse::try_from(reply.map(|()| body))?)
        };
        HttpConnectorFuture::new(async { send.await.map_err(ConnectorError::io) })
    }
}
