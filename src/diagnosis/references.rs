//! Secrets and service accounts that an object names, but that no longer exist.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::cluster::{Object, ObjectId, Reader, kinds};

const MOST_LOOKED_UP: usize = 6;

/// A controller often needs one of these to clean up, and a namespace's deletion takes it first.
pub fn missing(read: &Reader, object: &Object) -> Vec<String> {
    let is_missing =
        |id: &&ObjectId| !read.is_dump() && matches!(read.aside(|| read.get(id)), Ok(None));
    let named = named_by(object);
    named
        .iter()
        .filter(is_missing)
        .map(|id| format!("Its spec names {id}, which does not exist"))
        .collect()
}

/// By the usual spellings: `secretRef: {name}`, `credentialsSecretName`, `serviceAccountName`.
pub fn named_by(object: &Object) -> Vec<ObjectId> {
    let mut named = BTreeSet::new();
    let mut open: Vec<(&str, &Value)> =
        object.field("/spec").map(|spec| ("", spec)).into_iter().collect();
    while let Some((key, value)) = open.pop() {
        let lower = key.to_lowercase();
        let stem = ["name", "refs", "ref"]
            .iter()
            .find_map(|end| lower.strip_suffix(end))
            .unwrap_or(&lower);
        let kind = [("secret", &kinds::SECRET), ("serviceaccount", &kinds::SERVICE_ACCOUNT)]
            .into_iter()
            .find(|(word, _)| stem.ends_with(word));
        // A bare string under `clientSecret` may be the secret itself, not a name.
        let name = value.as_str().filter(|_| lower.ends_with("name")).or(value["name"].as_str());
        let namespace = value["namespace"].as_str().unwrap_or(object.namespace());
        if let Some(((_, kind), name)) =
            kind.zip(name).filter(|(_, name)| !name.is_empty() && !namespace.is_empty())
        {
            named.insert(kind.id(namespace, name));
        }
        match value {
            Value::Object(fields) => {
                open.extend(fields.iter().map(|(key, value)| (key.as_str(), value)))
            }
            Value::Array(items) => open.extend(items.iter().map(|item| (key, item))),
            _ => {}
        }
    }
    named.into_iter().take(MOST_LOOKED_UP).collect()
}
