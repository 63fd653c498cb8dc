//! Finds everything that is deleting in a namespace or a cluster.

use anyhow::{Result, bail};

use super::Scan;
use super::target::refuse_unknown_type;
use crate::model::{Filter, Gap, Kind, Obj, ResourceType, dedup_by_uid, kinds};
use crate::read::{Optional, Read, Reader, Snapshot};

/// What a survey covered.
#[derive(Default)]
pub struct Coverage {
    /// "in namespace shop".
    pub place: String,
    /// " among pods with labels app=db", or empty.
    pub narrowed: String,
    /// The arguments with which `abandon` covers the same.
    pub arguments: Vec<String>,
    /// For a fleet: the contexts, reached or not.
    pub clusters: Vec<String>,
    /// Signs of a typo.
    pub notes: Vec<String>,
    /// For a dump: the usual types that it has none of.
    pub lacks: Vec<&'static str>,
    /// What it missed. While there is any, finding nothing proves nothing.
    pub gaps: Vec<Gap>,
    /// These are the refusals of types that hold credentials. No reader is meant to have that right,
    /// so they are named in the answer and leave its verdict alone.
    pub left_out: Vec<Gap>,
}

impl Coverage {
    /// Not so a cluster that a chain merely led to.
    pub fn covers(&self, cluster: &str) -> bool {
        cluster.is_empty() || self.clusters.iter().any(|it| it == cluster)
    }
}

/// The namespace that is scanned. Not every user who may list in it may read it.
struct Scope(Read<Option<Obj>>);

impl Optional for Scope {
    fn after_failed_read(self) -> Self {
        self
    }
}

/// Built-in types on which no controller puts a finalizer. The stock roles leave some of them out.
const NEVER_HELD: [&str; 8] = [
    "controllerrevisions.apps",
    "csistoragecapacities.storage.k8s.io",
    "leasecandidates.coordination.k8s.io",
    "limitranges",
    "podcertificaterequests.certificates.k8s.io",
    "podtemplates",
    "resourceclaimtemplates.resource.k8s.io",
    "resourcequotas",
];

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
    let mut notes = snapshot.source.notes().to_vec();
    match is_bounded.then(|| read.unreported(|read| Scope(read.namespace(namespace))).0) {
        Some(Ok(None)) => notes.push(format!("Namespace {namespace} does not exist.")),
        Some(Ok(Some(itself))) if scan.types.is_empty() && scan.selector.is_none() => {
            found.extend(itself.is_deleting().then_some(itself));
        }
        _ => {}
    }
    let has_any = |resource: &&ResourceType| {
        read.list(&in_scope(resource).filtered(Filter::Any), |_| true)
            .is_ok_and(|all| !all.is_empty())
    };
    if !read.has_server()
        && found.is_empty()
        && read.settled().is_ok()
        && !types.iter().any(has_any)
    {
        read.record_gap(Gap::not_in_dump("any such object"));
    }

    dedup_by_uid(&mut found);
    found.sort_by_key(|object| object.deleting_since());
    let place = match is_bounded {
        true => format!("in namespace {namespace}"),
        false => if !read.has_server() { "in the dump" } else { "in the cluster" }.to_owned(),
    };
    let lacks = if !read.has_server() && scan.types.is_empty() {
        lacking(&read, namespace)
    } else {
        Vec::new()
    };
    let mut gaps = [&read.finish().gaps, snapshot.source.flaws()].concat();
    let refused = |gap: &Gap| Some(gap.permission.as_ref()?.target());
    let is_harmless = |gap: &mut Gap| {
        scan.types.is_empty() && refused(gap).is_some_and(|it| NEVER_HELD.contains(&it.as_str()))
    };
    let harmless: Vec<_> =
        gaps.extract_if(.., is_harmless).filter_map(|gap| refused(&gap)).collect();
    if !harmless.is_empty() {
        notes.push(format!(
            "You may not list {}, which do not hold up deletions.",
            harmless.join(", ")
        ));
    }
    let is_expected = |gap: &mut Gap| scan.types.is_empty() && gap.is_about_credentials();
    let left_out: Vec<_> = gaps.extract_if(.., is_expected).collect();
    if !left_out.is_empty() {
        notes.push(format!(
            "You may not list {}, which hold credentials, so they were not scanned. A namespace that waits for one is still reported.",
            Vec::from_iter(left_out.iter().filter_map(refused)).join(", ")
        ));
    }
    let arguments = scan.arguments(types.iter().any(|it| it.namespaced));
    Ok((
        found,
        Coverage {
            place,
            narrowed: scan.narrowing(),
            arguments,
            clusters: Vec::new(),
            notes,
            lacks,
            gaps,
            left_out,
        },
    ))
}

fn lacking(read: &Reader, namespace: &str) -> Vec<&'static str> {
    let has = |kind: &Kind| {
        let is_namespaced = read.types().get(kind).is_some_and(|it| it.namespaced);
        let query = kind.within(if is_namespaced { namespace } else { "" }).metadata();
        read.list(&query.filtered(Filter::Any), |_| true).is_ok_and(|all| !all.is_empty())
    };
    let has_custom =
        read.types().iter().any(|it| !it.kind.is_built_in() && !it.versions.is_empty());
    let usual = [
        ("namespaces", has(&kinds::NAMESPACE)),
        ("Pods", has(&kinds::POD)),
        ("Services", has(&kinds::SERVICE)),
        ("PVCs", has(&kinds::PVC)),
        ("custom resources", has_custom),
    ];
    usual.into_iter().filter(|(_, is_there)| !is_there).map(|(name, _)| name).collect()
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
            if read.unreported(|read| Scope(read.namespace(typed))).0.is_ok_and(|it| it.is_some()) {
                bail!("{typed:?} is a namespace, not a resource type; did you mean ns/{typed}?");
            }
            refuse_unknown_type(snapshot.source, typed)?;
            read.record_gap(Gap::not_in_dump(typed));
        }
        types.extend(matching);
    }
    types.sort_by_key(|resource| &resource.kind);
    types.dedup_by_key(|resource| &resource.kind);
    Ok(types)
}
