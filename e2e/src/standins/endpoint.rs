//! How a stand-in provider reaches its mock cloud.

use anyhow::Result;
use http::{Method, Request};
use http_body_util::BodyExt;

/// A plain HTTP client for a mock. It travels to a Pod as `url_from_pods`.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Endpoint {
    pub url: String,
    pub url_from_pods: String,
    client: kube::Client,
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.url_from_pods
    }
}

impl TryFrom<String> for Endpoint {
    type Error = anyhow::Error;

    fn try_from(url: String) -> Result<Self> {
        Self::at(&url)
    }
}

impl Endpoint {
    pub fn at(url: &str) -> Result<Self> {
        let mut config = kube::Config::new(url.parse()?);
        config.default_retry = false;
        // The stand-ins' image has no trust store to load.
        config.root_cert = Some(Vec::new());
        Ok(Self { url: url.to_owned(), url_from_pods: url.to_owned(), client: config.try_into()? })
    }

    /// The status and the body.
    pub(super) async fn call(
        &self,
        method: Method,
        path: &str,
        token: &str,
        body: String,
    ) -> Result<(http::StatusCode, String)> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header("authorization", format!("Bearer {token}"));
        let (head, body) =
            self.client.send(request.body(body.into_bytes().into())?).await?.into_parts();
        Ok((head.status, String::from_utf8(body.collect().await?.to_bytes().into())?))
    }
}
