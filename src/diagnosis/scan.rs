//! Finds everything that is deleting in a namespace or a cluster.

use anyhow::Result;

use super::Scan;
use super::target::refuse_unknown_type;
use crate::model::{Filter, Gap, Obj, ResourceType, dedup_by_uid};
use crate::read::{Optional, Read, Reader, Snapshot};

/// What a survey covered.
pub struct Coverage {
    /// "in namespace shop".
    pub place: String,
    /// Signs of a typo.
    pub notes: Vec<String>,
    /// What it missed. While there is any, finding nothing proves nothing.
    pub gaps: Vec<Gap>,
}

/// The namespace that is scanned. Not every user who may list in it may read it.
struct Scope(Read<Option<Obj>>);

impl Optional for Scope {
    fn after_failed_read(self) -> Self {
        self
    }
}

/// Oldest first.
pub(super) fn run(snapshot: &Snapshot, scan: &Scan) -> Result<(Vec<Obj>, Coverage)> {
    let read = snapshot.reader();
    let namespace = scan.namespace.as_deref().unwrap_or_default();
    let types = chosen_types(snapshot, &read, scan)?;
    let filter = Filter::Deleting(scan.selector.clone());
    let in_scope = |resource: &ResourceType| {
        resource.kind.within(if resource.namespaced { namespace } else { "" }).metadata()
    };
    let mut found = Vec::new();
    for resource in &types {
        found.extend(
            read.list(&in_scope(resource).filtered(filter.clone()), |_| true).unwrap_or_default(),
        );
    }

    let is_bounded = !namespace.is_empty() && types.iter().any(|resource| resource.namespaced);
    let mut notes = Vec::new();
    match is_bounded.then(|| read.unreported(|read| Scope(read.namespace(namespace))).0) {
        Some(Ok(None)) => notes.push(format!("Namespace {namespace} does not exist.")),
        Some(Ok(Some(itself))) if scan.types.is_empty() && scan.selector.is_none() => {
            found.extend(itself.is_deleting().then_some(itself));
        }
        _ => {}
    }
    let has_any = |resource: &&ResourceType| {
        read.list(&in_scope(resource), |_| true).is_ok_and(|all| !all.is_empty())
    };
    if read.is_dump() && found.is_empty() && read.settled().is_ok() && !types.iter().any(has_any) {
        read.record_gap(Gap::not_in_dump("any such object"));
    }

    dedup_by_uid(&mut found);
    found.sort_by_key(|object| object.deleting_since());
    let place = match is_bounded {
        true => format!("in namespace {namespace}"),
        false => if read.is_dump() { "in the dump" } else { "in the cluster" }.to_owned(),
    };
    let gaps = [&read.finish().gaps, snapshot.source.flaws()].concat();
    Ok((found, Coverage { place, notes, gaps }))
}

fn chosen_types<'a>(
    snapshot: &Snapshot,
    read: &Reader<'a>,
    scan: &Scan,
) -> Result<Vec<&'a ResourceType>> {
    if scan.types.is_empty() {
        let is_whole = scan.namespace.as_deref().is_none_or(str::is_empty);
        read.record_stale_groups();
        return Ok(read.types().listable().filter(|it| it.namespaced || is_whole).collect());
    }
    let mut types = Vec::new();
    for typed in &scan.types {
        let matching = read.types().matching(typed);
        if matching.is_empty() {
            refuse_unknown_type(snapshot.source, typed)?;
            read.record_gap(Gap::not_in_dump(typed));
        }
        types.extend(matching);
    }
    types.sort_by_key(|resource| &resource.kind);
    types.dedup_by_key(|resource| &resource.kind);
    Ok(types)
}
