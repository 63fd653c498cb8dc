//! `TYPE/NAME...` and `TYPE NAME...`, as kubectl reads them.

use super::Usage;
use super::args::AbandonFlags;
use crate::client::ConnectionFlags;
use crate::diagnosis::{Query, Request, Scan};
use crate::model::{ObjectId, Selector};

/// As for `why`, but more than named objects must be asked for in so many words.
pub fn to_abandon(flags: &AbandonFlags, connection: &ConnectionFlags) -> Result<Query, Usage> {
    let usage = |message: &str| Err(Usage(message.to_owned()));
    if !flags.all && flags.selector.is_none() && flags.left_by.is_none() {
        if flags.all_namespaces {
            return usage("-A needs --all, -l or --left-by, to say which objects are meant");
        }
        return requests(&flags.objects, connection).map(Query::Objects);
    }
    if flags.selector.as_ref().is_some_and(|it| it.as_str().trim().is_empty()) {
        return usage("the selector is empty; write --all to mean every object");
    }
    match question(&flags.objects, flags.all_namespaces, flags.selector.as_ref(), connection)? {
        Query::Objects(_) => usage("--all chooses among objects, so give a type alone, or no name"),
        scan => Ok(scan),
    }
}

/// `-n` is for the objects that name no namespace, as in kubectl.
pub fn listed(objects: &[ObjectId], connection: &ConnectionFlags) -> Result<Query, Usage> {
    let default = namespace(connection)?;
    let request = |id: &ObjectId| {
        if !is_name(&id.name) || !id.namespace.is_empty() && !is_name(&id.namespace) {
            return Err(Usage(format!(
                "the manifest has {id}, which cannot be the name of an object; correct it"
            )));
        }
        let namespace = Some(id.namespace.clone()).filter(|it| !it.is_empty()).or(default.clone());
        Ok(Request {
            type_name: format!("{}.{}", id.kind, id.kind.group),
            name: id.name.clone(),
            namespace,
            uid: None,
        })
    };
    objects.iter().map(request).collect::<Result<_, _>>().map(Query::Manifest)
}

pub fn question(
    words: &[String],
    all_namespaces: bool,
    selector: Option<&Selector>,
    connection: &ConnectionFlags,
) -> Result<Query, Usage> {
    let types = match words {
        [] => Vec::new(),
        [lone] if !lone.contains('/') => lone.split(',').map(str::to_owned).collect(),
        _ if all_namespaces || selector.is_some() => {
            return Err(Usage(
                "-A and -l choose among objects, so give a type alone, or no name".to_owned(),
            ));
        }
        words => return requests(words, connection).map(Query::Objects),
    };
    if types.iter().any(String::is_empty) {
        return Err(Usage("a type is empty; write TYPE or TYPE,TYPE".to_owned()));
    }
    let namespace = if all_namespaces { Some(String::new()) } else { namespace(connection)? };
    Ok(Query::Scan(Scan { types, namespace, selector: selector.cloned() }))
}

fn namespace(connection: &ConnectionFlags) -> Result<Option<String>, Usage> {
    match connection.namespace.clone().filter(|name| !name.is_empty()) {
        Some(name) if !is_name(&name) => {
            Err(Usage(format!("{name:?} cannot be a namespace; check -n")))
        }
        named => Ok(named),
    }
}

pub fn requests(words: &[String], connection: &ConnectionFlags) -> Result<Vec<Request>, Usage> {
    let pairs: Vec<(&str, &str)> = match words {
        [] => return Err(Usage("name an object, as TYPE/NAME or TYPE NAME".to_owned())),
        [lone] if !lone.contains('/') => {
            return Err(Usage(format!("name an object too, as in {lone}/NAME")));
        }
        [first, names @ ..] if !words.iter().any(|word| word.contains('/')) => {
            names.iter().map(|name| (first.as_str(), name.as_str())).collect()
        }
        _ => (words.iter().map(|word| word.split_once('/')).collect::<Option<_>>()).ok_or_else(
            || Usage("write either TYPE/NAME... or TYPE NAME..., not both".to_owned()),
        )?,
    };
    let namespace = namespace(connection)?;
    let request = |(type_name, name): (&str, &str)| {
        if type_name.is_empty() || !is_name(name) {
            return Err(Usage(format!(
                "{:?} is not TYPE/NAME; give a namespace with -n",
                format!("{type_name}/{name}")
            )));
        }
        let namespace = namespace.clone();
        Ok(Request { type_name: type_name.to_owned(), name: name.to_owned(), namespace, uid: None })
    };
    pairs.into_iter().map(request).collect()
}

fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}
