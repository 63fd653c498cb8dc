//! A controller's leader-election Lease.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::api::{Api, ago, until_aged};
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

    /// Makes the last renewal a short one, and waits until that has run out.
    /// A renewal that was moved back would be older than its holder's last writes, which no real one is.
    pub async fn lapse(&self, api: &Api, namespace: &str) -> Result<()> {
        let at = LEASE.at(namespace, &self.name);
        api.patch(&at, json!({"spec": {"leaseDurationSeconds": 1}})).await?;
        until_aged(&ago(0), 3).await
    }
}
