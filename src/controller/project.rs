//! What the names of a controller or a backend tell of its project. No proof rests on this.

use super::Spec;
use super::lease::SHARED_NAMESPACE;
use super::names::{Names, is_common};
use super::state::NAMELESS;
use crate::diagnosis::Signs;
use crate::model::{ObjectId, kinds};

/// These words end the name of a Service, and tell its job and not its project.
const JOBS: [&str; 13] = [
    "admission",
    "api",
    "apiserver",
    "metrics",
    "mutating",
    "operator",
    "server",
    "service",
    "svc",
    "system",
    "validating",
    "webhook",
    "webhooks",
];

/// `home` is the namespace of its workload or its trace.
pub fn of_controller(spec: &Spec, names: &Names, title: &str, home: Option<&str>) -> Signs {
    let title = Some(title).filter(|title| *title != NAMELESS);
    let name = title.map_or_else(|| names.domain().to_owned(), as_one_word);
    let is_known = spec.title.is_some();
    let word = names.words().next().filter(|_| !is_known).map(str::to_owned);
    Signs {
        words: [name.clone()].into_iter().chain(word).collect(),
        title: title.map(str::to_owned),
        home: home.filter(|home| *home != SHARED_NAMESPACE).map(str::to_owned),
        defines: names.own_group.iter().cloned().collect(),
        name,
        is_known,
        ..Signs::default()
    }
}

/// "KEDA" gives `keda`, and "Flux's helm-controller" gives `flux`.
fn as_one_word(title: &str) -> String {
    let project = title.split("'s ").next().unwrap_or(title);
    project.trim_start_matches("the ").to_lowercase().replace(' ', "-")
}

pub fn of_backend(service: &ObjectId) -> Signs {
    let is_shared = kinds::cannot_be_deleted(&kinds::NAMESPACE.id("", &service.namespace));
    let by_namespace = || stem(&service.namespace).filter(|_| !is_shared);
    Signs {
        name: stem(&service.name).or_else(by_namespace).unwrap_or_else(|| service.name.clone()),
        names: vec![service.name.clone(), service.namespace.clone()],
        home: Some(service.namespace.clone()),
        service: Some(service.clone()),
        ..Signs::default()
    }
}

/// `keda-admission-webhooks` gives `keda`, and `webhook-service` gives nothing.
fn stem(name: &str) -> Option<String> {
    let mut words = Vec::from_iter(name.split('-'));
    while words.pop_if(|word| JOBS.contains(word)).is_some() {}
    (!words.iter().all(|word| is_common(word))).then(|| words.join("-"))
}
