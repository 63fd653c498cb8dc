//! Secrets and service accounts that an object names, but that no longer exist.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::diagnosis::Evidence;
use crate::model::{Object, ObjectId, kinds, pointer};
use crate::read::Reader;

const MAX_LOOKED_UP: usize = 6;

/// A controller often needs one of these to clean up, and a namespace's deletion takes it first.
pub fn missing(read: &Reader, object: &Object) -> Evidence {
    read.optional(|read| {
        let missing = named_by(object).into_iter().filter(|id| read.is_absent(id).unwrap_or(false));
        missing.map(|id| format!("Its spec names {id}, which does not exist")).collect()
    })
}

/// By the usual spellings: `secretRef: {name}`, `credentialsSecretName`, `serviceAccountName`.
pub fn named_by(object: &Object) -> Vec<ObjectId> {
    named_under(object, "")
}

/// Those under a key that holds this word.
pub fn named_under(object: &Object, word: &str) -> Vec<ObjectId> {
    let mut named = BTreeSet::new();
    let mut open: Vec<(&str, String, &Value)> =
        object.peek("/spec").map(|spec| ("", "/spec".to_owned(), spec)).into_iter().collect();
    while let Some((key, at, value)) = open.pop() {
        let lower = key.to_lowercase();
        named.extend(lower.contains(word).then(|| reference(object, &lower, &at)).flatten());
        match value {
            Value::Object(fields) => open.extend(fields.iter().map(|(key, value)| {
                (key.as_str(), format!("{at}{}", pointer([key.as_str()])), value)
            })),
            Value::Array(items) => open.extend(
                items.iter().enumerate().map(|(index, item)| (key, format!("{at}/{index}"), item)),
            ),
            _ => {}
        }
    }
    named.into_iter().take(MAX_LOOKED_UP).collect()
}

fn reference(object: &Object, key: &str, at: &str) -> Option<ObjectId> {
    let stem = ["name", "refs", "ref"].iter().find_map(|end| key.strip_suffix(end)).unwrap_or(key);
    let (_, kind) = [("secret", &kinds::SECRET), ("serviceaccount", &kinds::SERVICE_ACCOUNT)]
        .into_iter()
        .find(|(word, _)| stem.ends_with(word))?;
    let text = |at: &str| object.peek(at)?.as_str().and_then(|_| object.field(at)?.as_str());
    // A bare string under `clientSecret` may be the secret itself, not a name.
    let bare = key.ends_with("name").then(|| text(at)).flatten();
    let name = bare.or_else(|| text(&format!("{at}/name")))?;
    let namespace = text(&format!("{at}/namespace")).unwrap_or(object.namespace());
    (!name.is_empty() && !namespace.is_empty()).then(|| kind.id(namespace, name))
}
