//! Azure's sign-in and Resource Manager endpoints, and the provider that calls them.

pub mod mock;
pub mod provider;

use anyhow::Result;
use http::Method;

pub use super::endpoint::Endpoint;

impl Endpoint {
    pub async fn state(&self) -> Result<mock::State> {
        Ok(serde_json::from_str(
            &self.call(Method::GET, mock::CONTROL, "", String::new()).await?.1,
        )?)
    }

    pub async fn change(&self, change: mock::Change) -> Result<()> {
        self.call(Method::POST, mock::CONTROL, "", serde_json::to_string(&change)?).await.map(drop)
    }
}
