//! A controller's leader-election Lease.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::api::Api;
use crate::kinds::LEASE;

pub const RENEWAL: Duration = Duration::from_secs(2);

#[derive(Clone, Deserialize, Serialize)]
pub struct Lease {
    pub name: String,
    pub seconds: i64,
}

impl Lease {
    pub async fn renew(&self, api: &Api, namespace: &str, pod: &str, uid: &str) -> Result<()> {
        let lease = json!({"spec": {
            "holderIdentity": format!("{pod}_{uid}"),
            "leaseDurationSeconds": self.seconds,
            "renewTime": format!("{:.6}", jiff::Timestamp::now()),
        }});
        let at = LEASE.at(namespace, &self.name);
        match api.get(&at).await? {
            Some(_) => api.patch(&at, lease).await,
            None => api.create(&at, lease).await.map(drop),
        }
    }

    /// Moves the last renewal back, in place of waiting.
    pub async fn lapse(&self, api: &Api, namespace: &str) -> Result<()> {
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(self.seconds + 60);
        let patch = json!({"spec": {"renewTime": format!("{then:.6}")}});
        let at = LEASE.at(namespace, &self.name);
        api.patch(&at, patch).await?;
        api.backdate(&at, self.seconds + 60).await
    }
}
