//! Who the API server takes the user for.

use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use kube::core::params::PostParams;

use super::Live;
use crate::text;

impl Live {
    pub async fn user(&self) -> String {
        let reviews = kube::core::Request::new("/apis/authentication.k8s.io/v1/selfsubjectreviews");
        // A review is never stored. The flag keeps it from passing for a write in an audit log.
        let options = PostParams { dry_run: true, field_manager: None };
        let body = serde_json::to_vec(&SelfSubjectReview::default()).unwrap_or_default();
        let review = self.api.json::<SelfSubjectReview>(reviews.create(&options, body)).await;
        match review.ok().and_then(|it| it.status?.user_info?.username) {
            Some(name) => text::printable(&name),
            None => {
                let account = ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
                let account =
                    account.map_or("an unnamed account".to_owned(), |it| format!("account {it}"));
                format!("{account} on the client; the API server did not say")
            }
        }
    }
}
