//! The parts of a JSON file.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Definition, Outline, Part, Place, Type, range_of};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    api_version: Option<&'a str>,
    kind: Option<&'a str>,
    #[serde(borrow)]
    metadata: Option<Names<'a>>,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names<'a> {
    name: Option<&'a str>,
    namespace: Option<&'a str>,
    deletion_timestamp: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Crd {
    spec: Definition,
}

pub fn parts<'a>(text: &'a str, implied: Option<Type<'a>>) -> Option<Vec<Part<'a>>> {
    let part = |json: &'a str, outline: Option<Outline>, place| {
        let inherited = if let Place::Item(inherited) = place { inherited } else { implied };
        let definition = || serde_json::from_str(json).ok().map(|crd: Crd| crd.spec);
        let head = outline.and_then(|it| it.head(inherited, definition));
        Part { range: range_of(text, json), place, head }
    };
    let mut parts = Vec::new();
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let document = document.ok()?.get();
        let (own, items) = match document.starts_with('[') {
            true => (None, Some(Place::Item(implied)).zip(serde_json::from_str(document).ok())),
            false => outline(document).map_or((None, None), |(own, items)| {
                let items = own.as_list().zip(items);
                (Some(own), items)
            }),
        };
        match items {
            Some((place, items)) => parts.extend(items.into_iter().map(|item: &RawValue| {
                part(item.get(), outline(item.get()).map(|(own, _)| own), place)
            })),
            None => parts.push(part(document, own, Place::Document)),
        }
    }
    Some(parts)
}

fn outline(json: &str) -> Option<(Outline<'_>, Option<Vec<&RawValue>>)> {
    let Fields { api_version, kind, metadata, items } =
        serde_json::from_str(json).ok().filter(|_| json.starts_with('{'))?;
    let (name, namespace) = metadata
        .filter(|it| it.deletion_timestamp.is_none())
        .map_or((None, None), |it| (it.name, it.namespace));
    Some((Outline { api_version, kind, name, namespace }, items))
}
