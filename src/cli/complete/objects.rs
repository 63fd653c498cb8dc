//! Completes `TYPE/NAME...` and `TYPE NAME...`.

use anyhow::Result;

use futures::future::join_all;

use super::line::Line;
use super::lookup;
use super::reply::{Candidate, Reply};
use crate::model::{Discovery, Filter};
use crate::source::Source;

pub fn offer(line: &Line, typed: &str) -> Result<Reply> {
    let lone_type = line.operands.first().copied().filter(|first| !first.contains('/'));
    let named = &line.operands[usize::from(lone_type.is_some())..];

    let words = lookup::with_source(line, async |source, namespace| {
        match (lone_type, typed.split_once('/')) {
            (Some(type_name), _) => terminating(source, type_name, namespace).await,
            (None, Some((type_name, _))) => {
                let names = terminating(source, type_name, namespace).await;
                names.iter().map(|name| format!("{type_name}/{name}")).collect()
            }
            (None, None) => {
                // The two forms cannot be mixed.
                let slash = if named.is_empty() { "" } else { "/" };
                type_names(source.types(), typed).into_iter().map(|name| name + slash).collect()
            }
        }
    })?;
    let unnamed = words.into_iter().filter(|word| !named.contains(&word.as_str()));
    Ok(Reply::offering(unnamed.map(Candidate::plain), typed))
}

/// One spelling for each type, so that a unique prefix completes at once.
fn type_names(types: &Discovery, typed: &str) -> Vec<String> {
    let spell = types.listable().filter_map(|resource| {
        let group = &resource.kind.group;
        let qualified = (!group.is_empty()).then(|| format!("{}.{group}", resource.plural));
        [types.argument_for(&resource.kind), resource.plural.clone(), resource.kind.argument()]
            .into_iter()
            .chain(qualified)
            .chain(resource.short_names.iter().cloned())
            .find(|spelling| spelling.starts_with(typed))
    });
    spell.collect()
}

/// From every group that has such a type. One that cannot be listed does not hide the others.
async fn terminating(source: Source<'_>, type_name: &str, namespace: &str) -> Vec<String> {
    let lists = source.types().matching(type_name).into_iter().map(async |resource| {
        let namespace = if resource.namespaced { namespace } else { "" };
        let query = resource.kind.within(namespace).filtered(Filter::Deleting(None)).metadata();
        source.list(&query).await.unwrap_or_default().objects
    });
    let objects = join_all(lists).await.into_iter().flatten();
    objects.map(|object| object.name().to_owned()).collect()
}
