//! Finds the object that was asked about, and the deletion that it is part of.

use std::collections::{HashSet, VecDeque};

use anyhow::{Result, bail};

use super::{Evidence, Graph, Request, RuleSet};
use crate::model::{Filter, Gap, GapReason, Kind, Obj, Object, ObjectId, ResourceType, kinds};
use crate::read::{Read, Reader, Snapshot};
use crate::source::Source;
use crate::text;

pub struct Target {
    pub id: ObjectId,
    pub presence: Presence,
    /// A group that could not be searched may hold the name as well.
    pub may_be_ambiguous: bool,
    /// The object that was meant has gone, and another has its name.
    pub has_namesake: bool,
    /// It was seen before, so its absence is no typo.
    pub is_pinned: bool,
    /// It is in a manifest, but Helm leaves it in place.
    pub is_kept: bool,
    pub gaps: Vec<Gap>,
}

pub(super) const HELM_RELEASE: &str = "meta.helm.sh/release-name";

pub enum Presence {
    /// With where it was looked for, and signs of a typo.
    Absent(Vec<String>),
    Unreadable,
    Present {
        object: Obj,
        /// Itself or the nearest container that is deleting, if any is.
        deletion: Option<Obj>,
    },
}

impl Target {
    pub(super) fn deleting(object: &Obj) -> Self {
        let presence = Presence::Present { object: object.clone(), deletion: Some(object.clone()) };
        Self {
            id: object.id.clone(),
            presence,
            may_be_ambiguous: false,
            has_namesake: false,
            is_pinned: true,
            is_kept: false,
            gaps: Vec::new(),
        }
    }

    /// What an uninstall has left is at fault although nobody deletes it.
    pub(super) fn start_its_own_chain(&mut self) {
        if let Presence::Present { object, deletion } = &mut self.presence {
            *deletion = Some(object.clone());
        }
    }

    /// Under `--left-by`, it counts as gone once nothing of the project is left in its chain.
    pub(super) fn end_if_cleared(&mut self, graph: &Graph) {
        match graph.index_of(&self.id).map(|index| &graph.nodes[index]) {
            Some(node) if node.has_gone => self.presence = Presence::Absent(Vec::new()),
            Some(node) if node.is_at_fault && node.causes.is_empty() => {
                self.presence = Presence::Unreadable
            }
            _ => {}
        }
    }

    /// Where its chain starts.
    pub fn root(&self) -> Option<&Obj> {
        match &self.presence {
            Presence::Present { deletion, .. } => deletion.as_ref(),
            _ => None,
        }
    }

    pub fn object(&self) -> Option<&Obj> {
        match &self.presence {
            Presence::Present { object, .. } => Some(object),
            _ => None,
        }
    }
}

pub fn locate(snapshot: &Snapshot, request: &Request, rules: &dyn RuleSet) -> Result<Target> {
    let read = snapshot.reader();
    let candidates = read.types().matching(&request.type_name);
    let Some(first) = candidates.first() else {
        return unknown_type(read, snapshot.source, request);
    };
    let lookups: Vec<_> =
        candidates.iter().map(|resource| look_up(&read, resource, request)).collect();
    let unreadable = lookups.iter().any(Result::is_err);
    let mut found: Vec<Obj> = lookups.into_iter().flatten().flatten().collect();
    found.dedup_by(|a, b| !a.meta.uid.is_empty() && a.meta.uid == b.meta.uid);
    let (found, namesakes): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|it| request.uid.as_ref().is_none_or(|uid| *uid == it.meta.uid));

    let presence = match found.as_slice() {
        [] if unreadable => Presence::Unreadable,
        [] if !namesakes.is_empty() => {
            Presence::Absent(vec!["A new object, with another UID, has taken its name.".to_owned()])
        }
        [] => Presence::Absent(where_it_looked(&read, snapshot.source, &candidates, request)),
        [object] => Presence::Present {
            object: object.clone(),
            deletion: nearest_deletion(&read, object, rules),
        },
        several => {
            let choices: Vec<_> =
                several.iter().map(|object| spelled_out(&read, &object.id)).collect();
            bail!(
                "{}/{} is ambiguous; name one of: {}",
                request.type_name,
                request.name,
                choices.join(", ")
            );
        }
    };
    Ok(Target {
        id: found.first().map_or_else(|| id_in(first, request), |object| object.id.clone()),
        may_be_ambiguous: unreadable && !found.is_empty(),
        has_namesake: !namesakes.is_empty(),
        is_pinned: request.uid.is_some(),
        is_kept: false,
        presence,
        gaps: read.finish().gaps,
    })
}

/// Much of a manifest may never have been applied, so what is absent needs no explaining.
pub fn locate_listed(snapshot: &Snapshot, request: &Request, rules: &dyn RuleSet) -> Target {
    let read = snapshot.reader();
    let (name, group) = request.type_name.split_once('.').unwrap_or((&request.type_name, ""));
    let (kind, namespace) =
        (Kind::new(group, name), request.namespace.as_deref().unwrap_or("default"));
    let is_namespaced = read.types().get(&kind).is_none_or(|it| it.namespaced);
    let id = kind.id(if is_namespaced { namespace } else { "" }, &request.name);
    // Skipping a misspelt kind as absent would let it pass a gate.
    let meant = read
        .types()
        .matching(&request.type_name)
        .into_iter()
        .find(|it| it.kind.group == group && it.kind != kind);
    let found = match meant.filter(|_| read.types().get(&kind).is_none()) {
        Some(meant) => Err(read.record_gap(Gap::new(
            GapReason::Malformed,
            &id,
            &format!("its kind is written {}", meant.kind),
        ))),
        None => read.get(&id),
    };
    let is_kept = found.iter().flatten().any(|it| {
        it.annotation("helm.sh/resource-policy") == Some("keep")
            && it.annotation(HELM_RELEASE).is_some()
    });
    let presence = match found {
        Ok(Some(object)) => {
            Presence::Present { deletion: nearest_deletion(&read, &object, rules), object }
        }
        Ok(None) => Presence::Absent(Vec::new()),
        Err(_) => Presence::Unreadable,
    };
    let gaps = read.finish().gaps;
    Target {
        id,
        presence,
        may_be_ambiguous: false,
        has_namesake: false,
        is_pinned: true,
        is_kept,
        gaps,
    }
}

fn id_in(resource: &ResourceType, request: &Request) -> ObjectId {
    let namespace = request.namespace.as_deref().filter(|_| resource.namespaced);
    resource.kind.id(namespace.unwrap_or_default(), &request.name)
}

fn look_up(read: &Reader, resource: &ResourceType, request: &Request) -> Read<Vec<Obj>> {
    let id = id_in(resource, request);
    if !resource.namespaced || request.namespace.is_some() {
        return Ok(read.get(&id)?.into_iter().collect());
    }
    let found = read.list(&resource.kind.everywhere(), |object| object.name() == request.name)?;
    if found.is_empty() {
        Err(read.record_gap(Gap::not_in_dump(&id).of_type(&id.kind).within(&id.namespace)))
    } else {
        Ok(found)
    }
}

fn spelled_out(read: &Reader, id: &ObjectId) -> String {
    let mut words = id.kubectl("").split_off(1);
    words[0] = format!("{}/{}", read.types().argument_for(&id.kind), id.name);
    text::command_line(words)
}

/// A type that is not known is a mistake, unless a dump merely lacks it.
pub(super) fn refuse_unknown_type(source: Source, typed: &str) -> Result<()> {
    let lacks = if source.is_dump() { "the dump has no" } else { "the server doesn't have a" };
    if let Some(near) = source.types().nearest(typed) {
        bail!("{lacks} resource type {typed:?}; did you mean {near:?}?");
    }
    if !source.is_dump() {
        let stale: Vec<_> = source.types().stale.iter().map(|(group, _)| group).collect();
        let doubt = match stale.as_slice() {
            [] => String::new(),
            stale => format!(" (no answer from {})", text::some_of(stale, 3)),
        };
        bail!(
            "{lacks} resource type {typed:?}{doubt}; `kubectl api-resources` lists those it has, and a namespace is written ns/NAME"
        );
    }
    Ok(())
}

fn unknown_type(read: Reader, source: Source, request: &Request) -> Result<Target> {
    let typed = &request.type_name;
    // The type of an object that was seen before may have gone with it.
    if request.uid.is_none() {
        refuse_unknown_type(source, typed)?;
    }
    let (kind, group) = typed.split_once('.').unwrap_or((typed, ""));
    let id =
        Kind::new(group, kind).id(request.namespace.as_deref().unwrap_or_default(), &request.name);
    let (presence, gaps) = match request.uid.as_ref().map(|_| read.get(&id)) {
        Some(Ok(_)) => (Presence::Absent(Vec::new()), Vec::new()),
        Some(Err(_)) => (Presence::Unreadable, read.finish().gaps),
        None => (Presence::Unreadable, vec![Gap::not_in_dump(&id)]),
    };
    Ok(Target {
        id,
        presence,
        may_be_ambiguous: false,
        has_namesake: false,
        is_pinned: request.uid.is_some(),
        is_kept: false,
        gaps,
    })
}

/// A mistyped name or namespace must not pass for a finished deletion.
fn where_it_looked(
    read: &Reader,
    source: Source,
    candidates: &[&ResourceType],
    request: &Request,
) -> Vec<String> {
    let ids: Vec<_> = candidates.iter().map(|resource| id_in(resource, request)).collect();
    let types: Vec<_> = ids.iter().map(|id| id.kind.argument()).collect();
    let namespace = ids.iter().map(|id| &id.namespace).find(|namespace| !namespace.is_empty());
    let within = namespace.map(|name| format!(" in namespace {name}")).unwrap_or_default();
    let mut notes = vec![format!(
        "Looked for {} {:?}{within}, on {}.",
        types.join(" and "),
        request.name,
        source.describe()
    )];
    if request.uid.is_some() {
        return notes;
    }
    let hints = read.unreported(|read| {
        let mut notes = Vec::new();
        if let Some(name) = namespace.filter(|name| matches!(read.namespace(name), Ok(None))) {
            notes.push(format!("Namespace {name} does not exist either."));
        }
        for id in &ids {
            if id.kind == kinds::NAMESPACE {
                notes.extend(left_in_forced_namespace(read, &id.name));
            }
            let named = Filter::Field("metadata.name", id.name.clone());
            let elsewhere = read.list(&id.kind.everywhere().filtered(named).metadata(), |_| true);
            let siblings =
                read.list(&id.kind.within(&id.namespace).metadata(), |_| true).unwrap_or_default();
            let near = text::nearest(&id.name, siblings.iter().map(|sibling| sibling.name()));
            let near = near.map(|name| id.kind.id(&id.namespace, name));
            let others = elsewhere.iter().flatten().map(|object| object.id.clone()).chain(near);
            notes.extend(others.take(3).map(|other| format!("Did you mean {other}?")));
        }
        Evidence(notes)
    });
    notes.extend(hints.0);
    notes
}

fn left_in_forced_namespace(read: &Reader, name: &str) -> Option<String> {
    let left: Vec<_> = read
        .contents(name, None)
        .iter()
        .map(|it| format!("{}/{}", it.id.kind, it.name()))
        .collect();
    (!left.is_empty()).then(|| {
        format!(
            "It was forced, and still holds {}. Create it again to clean up.",
            text::some_of(&left, 5)
        )
    })
}

/// Owners come before the namespace, since their chain says more.
fn nearest_deletion(read: &Reader, object: &Obj, rules: &dyn RuleSet) -> Option<Obj> {
    let mut seen = HashSet::new();
    let mut queue = VecDeque::from([object.clone()]);
    while let Some(object) = queue.pop_front() {
        if object.is_deleting() {
            return Some(object);
        }
        if seen.insert(object.id.clone()) {
            queue.extend(owners(read, &object));
            let containers = rules.containers(read, &object).unwrap_or_default();
            queue.extend(containers.iter().filter_map(|id| read.get(id).ok().flatten()));
        }
    }
    if object.namespace().is_empty() {
        return None;
    }
    let namespace = read.get(&kinds::NAMESPACE.id("", object.namespace())).ok().flatten();
    namespace.filter(|namespace| namespace.is_deleting())
}

fn owners(read: &Reader, object: &Object) -> Vec<Obj> {
    let references = object.meta.owner_references.iter();
    references
        .filter_map(|reference| {
            let owner = read.get(&reference.kind().id(object.namespace(), &reference.name));
            owner.ok().flatten().filter(|owner| reference.points_at(owner))
        })
        .collect()
}
