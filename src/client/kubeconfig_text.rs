//! A kubeconfig's text, read as leniently as kubectl reads it.

use kube::config::{Kubeconfig, KubeconfigError};

/// A null is an unset field, and the last of two equal keys counts.
pub fn parse(text: &str) -> Result<Kubeconfig, KubeconfigError> {
    Kubeconfig::from_yaml(text).or_else(|error| {
        let options =
            serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
        let mut value = serde_saphyr::from_str_with_options(text, options).unwrap_or_default();
        crate::model::drop_nulls(&mut value);
        serde_json::from_value(value).map_err(|_| error)
    })
}
