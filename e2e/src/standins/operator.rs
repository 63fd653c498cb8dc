//! An ordinary operator, installed the usual way, whose cleanup fails.

use anyhow::Result;
use serde_json::json;

use super::{Deployed, Workload};
use crate::api::Object;
use crate::kinds::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, Kind, SERVICE_ACCOUNT};
use crate::world::{World, bind};

pub struct Operator {
    pub name: &'static str,
    pub lease: Option<&'static str>,
    pub kind: &'static Kind,
    pub finalizer: &'static str,
    /// When it lets go without cleaning up.
    pub skips_cleanup: fn(&Object) -> bool,
}

impl Operator {
    /// With a service account, and a ClusterRole for its kind.
    pub async fn install(self, world: &World<'_>, namespace: &str) -> Result<Deployed> {
        let Self { name, kind, finalizer, skips_cleanup, .. } = self;
        let role = format!("{namespace}-{name}-{}", kind.plural);
        let resources = ["", "/status", "/finalizers"].map(|part| format!("{}{part}", kind.plural));
        let rule = json!({"apiGroups": [kind.group], "resources": resources, "verbs": ["get", "list", "watch", "update"]});
        world.api.ensure(&SERVICE_ACCOUNT.at(namespace, name), json!({})).await?;
        world.api.ensure(&CLUSTER_ROLE.named(&role), json!({"rules": [rule]})).await?;
        let account = json!({"kind": "ServiceAccount", "namespace": namespace, "name": name});
        bind(&world.api, &CLUSTER_ROLE_BINDING.named(&role), &role, account).await?;
        let workload = Workload {
            name,
            labels: json!({"control-plane": name}),
            lease: self.lease.map(|lease| (lease, 15)),
        };
        let reconcile = async move |api: &crate::api::Api| {
            for object in
                api.list(kind, "").await?.iter().filter(|it| it.is_deleting() && skips_cleanup(it))
            {
                api.release(object, finalizer).await?;
            }
            Ok(())
        };
        workload.deploy(world, namespace, reconcile).await
    }
}
