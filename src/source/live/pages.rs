//! One list, page by page. A scan holds only one page at a time, and what it keeps.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use kube::core::params::ListParams;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::parse;
use crate::client::Failure;
use crate::client::api::{Call, decode};
use crate::model::{Filter, Hint, ListQuery, Listing, ResourceType, kinds};
use crate::source::Live;

pub const PAGE_SIZE: u32 = 500;
const LONG: usize = 100;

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
    #[serde(rename = "resourceVersion")]
    read_at: Option<String>,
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
        let (mut next, mut held) = (String::new(), Vec::new());
        let is_a_whole_scan = query.filter == Filter::Deleting(None);
        let read_at = loop {
            let body = self.api.send(page_call(resource, version, query, &next)).await?;
            let page: Page = decode(&body)?;
            let items = page.items.unwrap_or_default();
            for item in items.iter().map(|item| item.get()) {
                if matches!(&query.hint, Some(Hint::Mentions(word)) if !item.contains(word)) {
                    continue;
                }
                let item = item.as_bytes();
                if matches!(query.filter, Filter::Deleting(_)) {
                    let PartialObject { metadata } = decode(item)?;
                    if !occupied.contains(&*metadata.namespace) {
                        occupied.insert(metadata.namespace.into_owned());
                    }
                    if is_a_whole_scan
                        && query.namespace.is_empty()
                        && metadata.finalizers.is_some()
                    {
                        held.push(Arc::new(
                            parse(resource, version, decode(item)?, true)?.packed(),
                        ));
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
                let object = parse(resource, version, decode(item)?, query.metadata_only)?;
                // Few objects of a long list are looked into.
                objects.push(Arc::new(if objects.len() < LONG { object } else { object.packed() }));
            }
            match page.metadata.next {
                last if last.is_empty() => break page.metadata.read_at,
                same if same == next => return Err(Failure::Garbled("a page repeats".to_owned())),
                token => next = token,
            }
        };
        Ok(Listing {
            objects,
            read_at,
            occupied: is_a_whole_scan.then_some(occupied),
            held: (is_a_whole_scan && query.namespace.is_empty()).then_some(held),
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
    if let Some(Hint::Field(path, value)) = &query.hint {
        let others = options.field_selector.iter().map(|it| format!("{it},")).collect::<String>();
        options.field_selector = Some(format!("{others}{path}={value}"));
    }
    options.continue_token = Some(next.to_owned()).filter(|next| !next.is_empty());
    let requests = resource.requests(version, &query.namespace);
    if query.metadata_only || query.kind == kinds::SECRET {
        requests.list_metadata(&options)
    } else {
        requests.list(&options)
    }
}
