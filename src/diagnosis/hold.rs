//! What keeps a deleting object from going: a finalizer, or an annotation that acts as one.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Object, kinds};
use crate::text;

/// An entry in an object's metadata that keeps it from going.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "name", rename_all = "lowercase")]
pub enum Hold {
    Finalizer(String),
    /// A deletion hook, by its annotation.
    Hook(String),
}

impl Hold {
    pub fn finalizer(name: &str) -> Self {
        Self::Finalizer(name.to_owned())
    }

    /// Each once, in the object's order.
    pub fn finalizers_on(object: &Object) -> Vec<Self> {
        let in_spec = Self::in_namespace_spec(object);
        let names: indexmap::IndexSet<_> = object.meta.finalizers.iter().chain(&in_spec).collect();
        names.into_iter().map(|name| Self::finalizer(name)).collect()
    }

    /// A Namespace's `spec.finalizers`, once `kubernetes` has gone to show that it is empty.
    pub fn in_namespace_spec(object: &Object) -> Vec<String> {
        let listed =
            object.is(&kinds::NAMESPACE).then(|| object.field("/spec/finalizers")).flatten();
        let names = listed.and_then(|it| Vec::<String>::deserialize(it).ok()).unwrap_or_default();
        if names.iter().any(|name| name == "kubernetes") { Vec::new() } else { names }
    }

    pub fn key(&self) -> &str {
        let (Self::Finalizer(key) | Self::Hook(key)) = self;
        key
    }

    /// What people call it: a hook goes by the part after its slash.
    pub fn short_name(&self) -> &str {
        match self {
            Self::Finalizer(name) => name,
            Self::Hook(key) => key.split_once('/').map_or(key, |(_, name)| name),
        }
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = text::printable(self.short_name());
        match self {
            Self::Finalizer(_) => write!(out, "finalizer {name}"),
            Self::Hook(key) => {
                write!(out, "{} hook \"{name}\"", key.split('.').next().unwrap_or(key))
            }
        }
    }
}
