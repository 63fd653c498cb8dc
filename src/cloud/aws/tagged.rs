//! The tagging API. It also lists what once had a tag, so its word never shows that a thing exists.

use serde::Deserialize;

use super::api::{Api, Failure, MAX_PAGES, endless};
use super::ec2::Tag;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    resource_tag_mapping_list: Vec<Entry>,
    pagination_token: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "ResourceARN")]
    arn: String,
    #[serde(default, rename = "Tags")]
    tags: Vec<Tag>,
}

impl Entry {
    /// A listener and its rules cannot outlive their load balancer, which has the same tags.
    fn is_part_of_a_balancer(&self) -> bool {
        let words = Vec::from_iter(self.arn.split([':', '/']));
        matches!(words[..], [_, _, "elasticloadbalancing", _, _, "listener" | "listener-rule", ..])
    }

    fn is_of_another(&self, cluster: &str) -> bool {
        self.tags.iter().any(|tag| tag.key == "elbv2.k8s.aws/cluster" && tag.value != cluster)
    }
}

/// Gives the ARNs of all that may still have the tag, and may be this cluster's.
pub async fn candidates(
    api: &Api,
    region: &str,
    (key, value, cluster): (&str, &str, Option<&str>),
) -> Result<Vec<String>, Failure> {
    let mut query = serde_json::json!({"TagFilters": [{"Key": key, "Values": [value]}]});
    let mut all = Vec::new();
    // A page can be empty and still be followed by another.
    for _ in 0..MAX_PAGES {
        let Page { resource_tag_mapping_list: mut entries, pagination_token } =
            api.tagged(region, query.clone()).await?;
        entries.retain(|it| {
            !it.is_part_of_a_balancer() && !cluster.is_some_and(|name| it.is_of_another(name))
        });
        all.extend(entries.into_iter().map(|it| it.arn));
        match pagination_token.filter(|it| !it.is_empty()) {
            Some(token) => query["PaginationToken"] = token.into(),
            None => return Ok(all),
        }
    }
    Err(endless())
}
