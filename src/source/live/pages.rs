//! One list, page by page. A scan holds only one page at a time, and what it keeps.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use kube::core::params::{ListParams, WatchParams};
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
                if is_a_whole_scan {
                    let PartialObject { metadata } = decode(item.as_bytes())?;
                    if !occupied.contains(&*metadata.namespace) {
                        occupied.insert(metadata.namespace.into_owned());
                    }
                    if query.namespace.is_empty() && metadata.finalizers.is_some() {
                        let object = parse(resource, version, decode(item.as_bytes())?, true)?;
                        held.push(Arc::new(object.packed()));
                    }
                    if metadata.deletion_timestamp.is_none() {
                        continue;
                    }
                }
                if !is_kept(query, item)? {
                    continue;
                }
                let item = item.as_bytes();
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

/// Applies the part of a query that no server can select by.
pub(super) fn is_kept(query: &ListQuery, item: &str) -> Result<bool, Failure> {
    let metadata = || decode::<PartialObject>(item.as_bytes()).map(|it| it.metadata);
    Ok(match (&query.hint, &query.filter) {
        (Some(Hint::Mentions(word)), _) if !item.contains(word) => false,
        (_, Filter::Deleting(_)) => metadata()?.deletion_timestamp.is_some(),
        (_, Filter::Held) => metadata()?.finalizers.is_some(),
        _ => true,
    })
}

/// Returns the label selector and the field selector.
fn selectors(query: &ListQuery) -> (Option<String>, Option<String>) {
    let (labels, mut fields) = match query.filter.as_parameter() {
        Some(("labelSelector", selector)) => (Some(selector), Vec::new()),
        other => (None, Vec::from_iter(other.map(|(_, selector)| selector))),
    };
    if let Some(Hint::Field(path, value)) = &query.hint {
        fields.push(format!("{path}={value}"));
    }
    (labels, Some(fields.join(",")).filter(|it| !it.is_empty()))
}

fn is_of_metadata(query: &ListQuery) -> bool {
    query.metadata_only || query.kind == kinds::SECRET
}

fn page_call(resource: &ResourceType, version: &str, query: &ListQuery, next: &str) -> Call {
    let (label_selector, field_selector) = selectors(query);
    let continue_token = Some(next.to_owned()).filter(|next| !next.is_empty());
    let options = ListParams { label_selector, field_selector, continue_token, ..<_>::default() };
    // The names of the CRDs are read only to learn whether discovery lags behind them. The server's cache,
    // which feeds discovery, shows that too, and spares the server from decoding every schema.
    let is_from_the_cache = *query == kinds::CRD.everywhere().metadata() && next.is_empty();
    let options = if is_from_the_cache { options.match_any() } else { options.limit(PAGE_SIZE) };
    let requests = resource.requests(version, &query.namespace);
    if is_of_metadata(query) { requests.list_metadata(&options) } else { requests.list(&options) }
}

/// Watches what the query lists, from the resource version `start` on.
pub(super) fn watch_call(
    resource: &ResourceType,
    version: &str,
    query: &ListQuery,
    start: &str,
) -> Call {
    let (label_selector, field_selector) = selectors(query);
    let options =
        WatchParams { label_selector, field_selector, ..<_>::default() }.disable_bookmarks();
    let requests = resource.requests(version, &query.namespace);
    match is_of_metadata(query) {
        true => requests.watch_metadata(&options, start),
        false => requests.watch(&options, start),
    }
}
