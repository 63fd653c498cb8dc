//! The namespaces and labels to which a workload's own settings confine it.

use super::Workload;
use crate::model::{Object, Selector, family_of};

/// Cluster API's controllers compare this label with their `--watch-filter`.
const WATCH_FILTER_LABEL: &str = "cluster.x-k8s.io/watch-filter";

#[derive(Clone, Default)]
pub struct Scope {
    /// With none, it watches every namespace.
    namespaces: Vec<String>,
    selector: Option<Selector>,
    workload: Option<Workload>,
}

/// Other settings may be private, so only the one that is found is read in a way that a recording keeps.
fn flag<'a>(workload: &'a Workload, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
    let mut places = workload.containers().flat_map(|at| workload.items(format!("{at}/args")));
    let parts = |argument: &'a str| argument.split_once('=').unwrap_or((argument, "true"));
    let place = places.find(|at| {
        let argument = workload.object.peek(at).and_then(|argument| argument.as_str());
        argument.is_some_and(|argument| is_wanted(parts(argument).0))
    })?;
    Some(parts(workload.object.field(&place)?.as_str()?).1)
}

fn watch_namespace(workload: &Workload) -> Option<&str> {
    let object = &workload.object;
    let mut variables = workload.containers().flat_map(|at| workload.items(format!("{at}/env")));
    let place = variables.find(|at| {
        let name = object.peek(&format!("{at}/name"));
        name.is_some_and(|name| name == "WATCH_NAMESPACE" || name == "WATCH_NAMESPACES")
    })?;
    let [_name, source, value] = ["name", "valueFrom/fieldRef/fieldPath", "value"]
        .map(|part| object.field(&format!("{place}/{part}")).and_then(|text| text.as_str()));
    if source == Some("metadata.namespace") { Some(object.namespace()) } else { value }
}

/// Whatever a variable is called, it selects objects if it gives one of their project's own labels a value.
/// Returns such a variable whose value is not this object's.
fn other_label<'a>(workload: &'a Workload, object: &Object) -> Option<&'a str> {
    let differs = |term: &str| {
        term.split_once('=').is_some_and(|(key, value)| {
            let domain = key.split_once('/').map(|(domain, _)| family_of(domain));
            domain.is_some_and(|domain| domain == object.id.kind.family())
                && !object.id.kind.is_built_in()
                && object.label(key).is_some_and(|own| own != value)
        })
    };
    let variables = workload.containers().flat_map(|at| workload.items(format!("{at}/env")));
    let place = variables.map(|at| format!("{at}/value")).find(|at| {
        let value = workload.object.peek(at).and_then(|value| value.as_str());
        value.is_some_and(|value| value.split(',').any(differs))
    })?;
    workload.object.field(&place)?.as_str()
}

impl Scope {
    /// A setting that is not understood confines nothing.
    pub fn of(workload: &Workload) -> Self {
        let is_plain = |setting: &&str| !setting.contains(['*', '$']) && *setting != "true";
        let listed = watch_namespace(workload)
            .or_else(|| flag(workload, |name| name.trim_end_matches('s') == "--watch-namespace"));
        let listed = match flag(workload, |name| name.contains("all-namespaces")) {
            Some("false") => listed.or(Some(workload.object.namespace())),
            Some(_) => None,
            None => listed,
        };
        let names = listed.filter(is_plain).into_iter().flat_map(|listed| listed.split(','));
        let by_filter =
            flag(workload, |name| name == "--watch-filter").filter(|value| !value.is_empty());
        let selector = flag(workload, |name| name == "--watch-label-selector")
            .map(str::to_owned)
            .or(by_filter.map(|value| format!("{WATCH_FILTER_LABEL}={value}")));
        Self {
            workload: Some(workload.clone()),
            namespaces: names
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
            selector: selector
                .as_deref()
                .filter(is_plain)
                .and_then(|text| Selector::parse(text).ok()),
        }
    }

    /// If the object is outside the scope, this returns what the workload watches instead.
    pub fn leaves_out(&self, object: &Object) -> Option<String> {
        let namespace = object.namespace();
        let is_elsewhere = !self.namespaces.is_empty()
            && !namespace.is_empty()
            && self.namespaces.iter().all(|watched| watched != namespace);
        let selector = self.selector.as_ref().filter(|selector| !selector.admits(object));
        let selector =
            selector.map(Selector::as_str).or_else(|| other_label(self.workload.as_ref()?, object));
        (is_elsewhere.then(|| crate::text::some_of(&self.namespaces, 4)))
            .or(selector.map(|selector| format!("the objects that {selector} selects")))
    }
}
