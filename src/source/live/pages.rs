//! One list, page by page. A scan holds only one page at a time, and what it keeps.

use std::borrow::Cow;
use std::collections::HashSet;

use kube::core::params::ListParams;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::parse;
use crate::client::Failure;
use crate::client::api::{Call, decode};
use crate::model::{Filter, ListQuery, Listing, ResourceType, kinds};
use crate::source::Live;

pub const PAGE_SIZE: u32 = 500;

#[derive(Deserialize)]
struct Page<'a> {
    // Required, so that a stray 200 cannot pass for an empty list.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    items: Option<Vec<&'a RawValue>>,
    #[serde(default)]
    metadata: PageMeta,
}

#[derive(Default, Deserialize)]
struct PageMeta {
    #[serde(default, rename = "continue")]
    next: String,
}

/// All that a scan parses of an object that it does not keep.
#[derive(Deserialize)]
struct PartialObject<'a> {
    #[serde(borrow)]
    metadata: PartialMeta<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PartialMeta<'a> {
    #[serde(borrow, default)]
    namespace: Cow<'a, str>,
    deletion_timestamp: Option<IgnoredAny>,
    finalizers: Option<IgnoredAny>,
}

impl Live {
    pub(super) async fn pages(
        &self,
        resource: &ResourceType,
        version: &str,
        query: &ListQuery,
    ) -> Result<Listing, Failure> {
        let (mut objects, mut occupied) = (Vec::new(), HashSet::new());
        let mut next = String::new();
        loop {
            let body = self.api.send(page_call(resource, version, query, &next)).await?;
            let page: Page = decode(&body)?;
            for item in page.items.iter().flatten().map(|item| item.get().as_bytes()) {
                if matches!(query.filter, Filter::Deleting(_)) {
                    let PartialObject { metadata } = decode(item)?;
                    if !occupied.contains(&*metadata.namespace) {
                        occupied.insert(metadata.namespace.into_owned());
                    }
                    if metadata.deletion_timestamp.is_none() {
                        continue;
                    }
                }
                if query.filter == Filter::Held
                    && decode::<PartialObject>(item)?.metadata.finalizers.is_none()
                {
                    continue;
                }
                objects.push(parse(resource, version, decode(item)?, query.metadata_only)?);
            }
            match page.metadata.next {
                last if last.is_empty() => break,
                same if same == next => return Err(Failure::Garbled("a page repeats".to_owned())),
                token => next = token,
            }
        }
        Ok(Listing {
            objects,
            occupied: (query.filter == Filter::Deleting(None)).then_some(occupied),
        })
    }
}

fn page_call(resource: &ResourceType, version: &str, query: &ListQuery, next: &str) -> Call {
    let mut options = ListParams::default().limit(PAGE_SIZE);
    options = match query.filter.as_parameter() {
        Some(("labelSelector", selector)) => options.labels(&selector),
        Some((_, selector)) => options.fields(&selector),
        None => options,
    };
    options.continue_token = Some(next.to_owned()).filter(|next| !next.is_empty());
    let requests = resource.requests(version, &query.namespace);
    if query.metadata_only || query.kind == kinds::SECRET {
        requests.list_metadata(&options)
    } else {
        requests.list(&options)
    }
}
