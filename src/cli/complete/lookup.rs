//! Opens what the half-typed command would read: its kubeconfig, and its cluster or dump.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use kube::config::Kubeconfig;

use super::line::Line;
use crate::model::kinds;
use crate::source::{Live, Saved, Source};

pub fn kubeconfig(line: &Line) -> Result<Kubeconfig> {
    crate::client::kubeconfig::merged(&line.connection()?)
}

pub fn namespaces(line: &Line) -> Result<Vec<String>> {
    with_source(line, async |source, _| {
        let listed = source.list(&kinds::NAMESPACE.everywhere().metadata()).await;
        listed
            .unwrap_or_default()
            .objects
            .iter()
            .map(|namespace| namespace.name().to_owned())
            .collect()
    })
}

/// Calls `read` with the source and the namespace to look in, which is empty for all of a dump.
pub fn with_source<T>(line: &Line, read: impl AsyncFnOnce(Source, &str) -> T) -> Result<T> {
    let connection = line.connection()?;
    let files: Vec<_> = line.values_of("filename").map(PathBuf::from).collect();
    ensure!(!files.contains(&"-".into()), "standard input is the user's terminal");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        if files.is_empty() {
            let mut live = Live::connect(&connection).await?;
            live.discover().await?;
            Ok(read(Source::Live(&live), &live.default_namespace).await)
        } else {
            let namespace = connection.namespace.unwrap_or_default();
            let Saved::Dump(dump) = Saved::load(&files)? else {
                bail!("a recording names its own objects")
            };
            Ok(read(Source::Dump(&dump), &namespace).await)
        }
    })
}
