//! The state of what a cleanup needs: the objects that it waits for or names, and the servers that it calls.

use super::{Held, Lead};
use crate::controller::backend;
use crate::diagnosis::{Advice, Cause, Reports};
use crate::explain::trouble::{self, Trouble};
use crate::explain::{mentioned, words};
use crate::model::{Object, ObjectId, kinds};
use crate::references::{self, Mention};
use crate::text;

const MAX_FOLLOWED: usize = 3;

fn fix(trouble: &Trouble) -> Advice {
    Advice::new(&format!("Fix {}, which probably holds this up.", trouble.id), Some(trouble.look()))
}

/// An object that it waits for may be broken, or may need one that is, and so never let go.
pub fn of_what_it_waits_for(Held { read, cause, .. }: Held) -> Cause {
    let awaited = cause.related.iter().take(MAX_FOLLOWED).filter_map(|id| read.get(id).ok()?);
    awaited.fold(cause.clone(), |cause, awaited| {
        let outlived = trouble::outlived(read, &awaited)
            .map(|id| format!("{} is probably a leftover, since {id} has gone", awaited.id));
        let own = trouble::of(read, &awaited).map(|it| it.sentence);
        let cause = own.into_iter().chain(outlived).fold(cause, Cause::fact_first);
        trouble::behind(read, &awaited).iter().take(1).fold(cause, |cause, it| {
            let fact =
                format!("{} depends on an object that is not well. {}", awaited.id, it.sentence);
            cause.fact(fact).advise(fix(it))
        })
    })
}

/// A controller often leaves an object to another one that its spec names, such as its server or its Node.
pub fn absent(Held { read, object, subject, .. }: Held) -> Option<Lead> {
    let resolve = |mention: Mention| {
        let id = mention.resolve(read, object).filter(|id| *id != object.id)?;
        // A bare word may be anything, so its key has to be the very kind.
        let is_meant = mention.at.starts_with("/spec")
            && mention.stem.eq_ignore_ascii_case(&id.kind.name)
            && !mention.is_a_binding(object)
            && (id.kind == kinds::NODE || !id.kind.is_built_in());
        is_meant.then(|| mention.keep(object))?;
        Some((id, mention.at[1..].replace('/', ".")))
    };
    let mentions = references::under(object, "/spec").into_iter().chain(references::loose(object));
    let named = Vec::from_iter(mentions.filter_map(resolve).take(MAX_FOLLOWED));
    let (id, field) = named.into_iter().find(|(id, _)| read.seems_absent(id).unwrap_or(false))?;
    let fix =
        format!("Point {field} at a {} that exists, so that its controller takes it up.", id.kind);
    Some(Lead {
        headline: Some(format!(
            "{subject} probably skips it, because its {field} names {id}, which was not found"
        )),
        advice: vec![Advice::new(&fix, Some(list_its_kind(&id)))],
        ..Lead::default()
    })
}

fn list_its_kind(id: &ObjectId) -> Vec<String> {
    let mut command = vec!["get".to_owned(), id.kind.argument()];
    if !id.namespace.is_empty() {
        command.extend(["-n".to_owned(), id.namespace.clone()]);
    }
    command
}

/// Most objects outlive their owner for a moment, so this is only worth a line.
pub fn outlived(Held { read, object, .. }: Held) -> Option<Lead> {
    let id = (!object.id.kind.is_built_in()).then(|| trouble::outlived(read, object))??;
    let fact = format!("{id} went before it, and its controller may need that to clean up");
    Some(Lead { facts: vec![fact], ..Lead::default() })
}

pub fn unwell(Held { read, object, said, subject, .. }: Held) -> Option<Lead> {
    let troubles = trouble::behind(read, object);
    // A controller that says what it waits for is not taken to wait for something else.
    let is_meant = |it: &&Trouble| {
        let speaks_of_it = |text: &String| {
            words::has_kind(text, &it.id.kind)
                || text::names_in(text).any(|name| name == it.id.name)
        };
        said.reports == Reports::Nothing || said.statements.iter().any(speaks_of_it)
    };
    let meant = troubles.iter().find(is_meant);
    Some(Lead {
        headline: meant.map(|it| format!("{subject} probably needs {}, which is not well", it.id)),
        advice: meant.map(fix).into_iter().collect(),
        facts: troubles.into_iter().map(|it| it.sentence).collect(),
        ..Lead::default()
    })
}

/// An error that names only a kind is probably about the objects of that kind that are related to the held one.
pub fn meant_by_the_error(Held { read, object, cause, .. }: Held) -> Option<Lead> {
    let error = &cause.error.as_ref()?.message;
    let meant = mentioned::related_by_kind(read, object, error).into_iter().take(2);
    let facts = meant.map(|it| match trouble::of(read, &it) {
        Some(trouble) => trouble.sentence,
        None if it.is_deleting() => format!("The error may be about {}, which is deleting", it.id),
        None => format!("The error may be about {}, which still exists", it.id),
    });
    Some(Lead { facts: facts.collect(), ..Lead::default() })
}

/// Returns what is wrong behind a Service whose address its controller's words give.
pub fn servers(held: Held) -> Option<Lead> {
    let Held { read, said, subject, .. } = held;
    let names = said.statements.iter().flat_map(|statement| text::names_in(statement));
    let service =
        names.filter(|word| word.contains('.')).find_map(|word| service_at(held, word))?;
    let server = backend::of(read, &service);
    if !server.is_down() && !server.is_missing() {
        return None;
    }
    let is_deleted = read.is_absent(&service).unwrap_or(false) || server.is_gone();
    let advice = match is_deleted {
        true => Advice::creating(&service),
        false => server.fix(),
    };
    Some(Lead {
        headline: Some(format!("{subject} calls {service}, whose server {}", server.predicate())),
        facts: server.evidence,
        advice: vec![advice],
        explains_the_error: true,
        ..Lead::default()
    })
}

/// A Service is called as `NAME.NAMESPACE.svc`, as `NAME.NAMESPACE`, or by its cluster IP.
fn service_at(Held { read, object, .. }: Held, address: &str) -> Option<ObjectId> {
    if address.parse::<std::net::IpAddr>().is_ok() {
        let has_it = |service: &Object| {
            service.peek("/spec/clusterIP").is_some_and(|it| it == address)
                && service.field("/spec/clusterIP").is_some()
        };
        let found = read.list(&kinds::SERVICE.within(object.namespace()), has_it).ok()?;
        return Some(found.first()?.id.clone());
    }
    let labels = Vec::from_iter(address.split('.'));
    let end = labels.iter().position(|label| *label == "svc");
    match &labels[..end.unwrap_or(labels.len())] {
        [.., name, namespace] if end.is_some() => Some(kinds::SERVICE.id(namespace, name)),
        [name, namespace] if *namespace == object.namespace() => {
            Some(kinds::SERVICE.id(namespace, name))
        }
        _ => None,
    }
}
