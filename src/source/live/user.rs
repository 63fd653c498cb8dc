//! Who the API server takes the user for.

use kube::core::params::PostParams;
use serde_json::Value;

use super::Live;
use crate::model::{Obj, Object, ObjectId};
use crate::text;

impl Live {
    async fn review(&self) -> Option<Value> {
        let reviews = kube::core::Request::new("/apis/authentication.k8s.io/v1/selfsubjectreviews");
        // A review is never stored. The flag keeps it from passing for a write in an audit log.
        let options = PostParams { dry_run: true, field_manager: None };
        let body = br#"{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}"#;
        self.api.json(reviews.create(&options, body.into())).await.ok()
    }

    /// Returns the review as an object of this ID, which a recording can keep.
    pub async fn caller(&self, id: &ObjectId) -> Option<Obj> {
        let review = serde_json::json!({"metadata": {"name": id.name}, "status": self.review().await?["status"]});
        Some(Object::new(id.kind.clone(), "v1", review, false).ok()?.into())
    }

    pub async fn user(&self) -> String {
        match self.review().await.unwrap_or_default()["status"]["userInfo"]["username"].as_str() {
            Some(name) => text::printable(name),
            None => {
                let account = ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
                let account = account
                    .map_or("an unnamed account".to_owned(), |name| format!("account {name}"));
                format!("{account} on the client; the API server did not say")
            }
        }
    }
}
