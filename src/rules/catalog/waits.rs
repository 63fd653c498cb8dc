//! What a catalog entry says that its object waits for.

use super::format::{Entry, Reference, Wait};
use super::path::{Template, names_kind};
use crate::diagnosis::RuleContext;
use crate::model::{Kind, Obj, Object};
use crate::read::{By, Read, Reader};
use crate::references;
use crate::text;

pub fn record(cx: &mut RuleContext, entry: &Entry) {
    for wait in &entry.waits_for {
        let Ok(kinds) = kinds_of(cx.read, cx.object, entry, &wait.kind) else { continue };
        let found = kinds.iter().map(|kind| find(cx.read, cx.object, wait, kind));
        let awaited = Vec::from_iter(found.flat_map(Result::unwrap_or_default));
        let what = match &kinds[..] {
            [kind] if wait.name.is_some() => format!("its {kind}"),
            [kind] => text::count(awaited.len(), &kind.name),
            _ => text::count(awaited.len(), "object"),
        };
        cx.then_waits_for(&what, awaited);
        kinds.into_iter().for_each(|kind| cx.knows_waits_for(kind));
    }
}

/// A field that is not set names nothing.
pub fn follow(cx: &mut RuleContext, entry: &Entry) {
    let (read, object) = (cx.read, cx.object);
    let applying = entry.references.iter().filter(|reference| reference.matching.all_hold(object));
    for Reference { field, kind, even_if_not_deleting, .. } in applying {
        let ids: Vec<_> = match kind.as_ref().map(|it| served(read, object, entry, it)) {
            Some(Err(_)) => continue,
            Some(Ok(kind)) => {
                let names = field.values_in(object).into_iter().filter(|name| !name.is_empty());
                names.map(|name| references::Reference::written(&name).to(&kind, object)).collect()
            }
            None => {
                let named = references::under(object, &field.pointer())
                    .into_iter()
                    .inspect(|it| it.keep(object));
                named.filter_map(|it| it.resolve(read, object)).collect()
            }
        };
        let found = ids.iter().filter_map(|id| read.get(id).ok().flatten());
        let awaited: Vec<_> = found
            .filter(|it| *even_if_not_deleting || it.is_deleting() || !object.is_deleting())
            .collect();
        let what = match &awaited[..] {
            [only] => format!("its {}", only.id.kind),
            several => text::count(several.len(), "object"),
        };
        cx.waits_for(&what, awaited);
    }
}

/// A field that is missing is a gap, not a sign that there is nothing to wait for.
pub fn fill(read: &Reader, object: &Object, template: &Template) -> Read<String> {
    template.fill(object).map_err(|field| {
        read.malformed(object, &format!("it has no {field}, which a rule file needs"))
    })
}

fn kinds_of(read: &Reader, object: &Object, entry: &Entry, written: &str) -> Read<Vec<Kind>> {
    if !written.contains('*') {
        return Ok(vec![served(read, object, entry, written)?]);
    }
    let kinds = read.types().listable().map(|served| &served.kind);
    Ok(kinds
        .filter(|kind| **kind != object.id.kind && names_kind(written, kind))
        .cloned()
        .collect())
}

/// In a rule file, a kind that is nearly one that is served is a mistake, and no sign that there is nothing to wait for.
fn served(read: &Reader, object: &Object, entry: &Entry, written: &str) -> Read<Kind> {
    let (name, group) = written.split_once('.').unwrap_or((written, ""));
    let kind = Kind::new(group, name);
    let may_be_misspelt = entry.is_from_a_rule_file && read.types().get(&kind).is_none();
    match read.types().nearest(name).filter(|_| may_be_misspelt) {
        Some(near) => {
            let problem = format!(
                "a rule file has it wait for {written}, which is not served; did you mean {near}, as Kind.group?"
            );
            Err(read.malformed(object, &problem))
        }
        None => Ok(kind),
    }
}

fn find(read: &Reader, object: &Obj, wait: &Wait, kind: &Kind) -> Read<Vec<Obj>> {
    let namespace = wait
        .namespace
        .as_ref()
        .map_or(Ok(object.namespace().to_owned()), |it| fill(read, object, it))?;
    let namespace = if namespace == "*" { "" } else { &namespace };
    let name = wait.name.as_ref().map(|name| fill(read, object, name)).transpose()?;
    let wanted: Vec<_> = wait
        .matching
        .iter()
        .map(|(path, value)| Ok((path, fill(read, object, value)?)))
        .collect::<Read<_>>()?;
    let is_awaited = |other: &Object| {
        name.as_ref().is_none_or(|name| name == other.name())
            && (!wait.owned || other.is_owned_by(object))
            && !wait.unless_conditions.any_holds(other)
            && wanted.iter().all(|(path, value)| path.values_in(other).contains(value))
    };
    match &name {
        Some(name) if !namespace.is_empty() => Ok(read
            .get(&kind.id(namespace, name))?
            .into_iter()
            .filter(|it| is_awaited(it))
            .collect()),
        Some(name) => {
            read.list_tied_complete(&kind.within(namespace), &[(By::Name, name)], is_awaited)
        }
        None if wait.owned => read.list_tied_complete(
            &kind.within(namespace),
            &[(By::Owner, object.name())],
            is_awaited,
        ),
        None => read.list_complete(&kind.within(namespace), is_awaited),
    }
}
