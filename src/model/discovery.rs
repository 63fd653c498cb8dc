//! The types that a source knows, and the names that people call them by.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Kind;
use crate::text;

const PATH_SEGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');

#[derive(Clone, Debug)]
pub struct ResourceType {
    pub kind: Kind,
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
    /// The served versions, preferred first.
    pub versions: Vec<String>,
    pub namespaced: bool,
    /// It can be listed and deleted, unlike metrics and reviews.
    pub stored: bool,
}

impl ResourceType {
    pub fn preferred_version(&self) -> &str {
        self.versions.first().map_or("", String::as_str)
    }

    /// With the names that its kind suggests.
    pub fn guessed(kind: Kind, namespaced: bool) -> Self {
        let singular = kind.name.to_lowercase();
        let (plural, short_names, versions) = (text::plural(&singular), Vec::new(), Vec::new());
        Self { kind, plural, singular, short_names, versions, namespaced, stored: true }
    }
    /// Builds requests for its objects in a namespace, or in all if that is empty.
    pub fn requests(&self, version: &str, namespace: &str) -> kube::core::Request {
        let scope = match namespace {
            name if self.namespaced && !name.is_empty() => {
                format!("/namespaces/{}", utf8_percent_encode(name, PATH_SEGMENT))
            }
            _ => String::new(),
        };
        kube::core::Request::new(format!(
            "{}{scope}/{}",
            group_path(&self.kind.group, version),
            self.plural
        ))
    }

    fn answers_to(&self, name: &str) -> bool {
        self.plural == name || self.singular == name || self.kind.name.eq_ignore_ascii_case(name)
    }

    /// Whether `GROUP` or `VERSION.GROUP` names this type's group.
    fn is_in(&self, qualifier: &str, same_group: impl Fn(&str, &str) -> bool) -> bool {
        let (version, group) = qualifier.split_once('.').unwrap_or((qualifier, ""));
        same_group(&self.kind.group, qualifier)
            || (self.versions.iter().any(|served| served == version)
                && same_group(&self.kind.group, group))
    }
}

pub fn group_path(group: &str, version: &str) -> String {
    if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") }
}

#[derive(Clone, Debug, Default)]
pub struct Discovery {
    by_kind: BTreeMap<Kind, ResourceType>,
    /// Groups and versions whose discovery failed. What they serve is not known.
    pub stale: BTreeSet<(String, String)>,
}

impl Discovery {
    /// Versions of one kind must be added in order of preference.
    pub fn add(&mut self, new: ResourceType) {
        match self.by_kind.get_mut(&new.kind) {
            Some(known) if known.plural == new.plural => {
                let unseen: Vec<_> =
                    new.versions.into_iter().filter(|it| !known.versions.contains(it)).collect();
                known.versions.extend(unseen);
            }
            // A second resource of the same kind, such as OpenShift's processedtemplates.
            Some(known) if known.stored || !new.stored => {}
            _ => drop(self.by_kind.insert(new.kind.clone(), new)),
        }
    }

    pub fn get(&self, kind: &Kind) -> Option<&ResourceType> {
        self.by_kind.get(kind)
    }

    pub fn iter(&self) -> impl Iterator<Item = &ResourceType> {
        self.by_kind.values()
    }

    /// Those worth listing to find what is left. Events hold nothing up, and can outnumber all the rest.
    pub fn listable(&self) -> impl Iterator<Item = &ResourceType> {
        let answers = |it: &ResourceType| {
            let is_stale = |version: &String| {
                self.stale.contains(&(it.kind.group.to_string(), version.clone()))
            };
            it.versions.is_empty() || !it.versions.iter().all(is_stale)
        };
        self.iter().filter(move |it| it.stored && it.kind.name != "Event" && answers(it))
    }

    pub fn is_stale(&self, group: &str) -> bool {
        self.stale.iter().any(|(stale, _)| stale == group)
    }

    /// Every type that a kubectl argument can mean. Full names beat short ones, and whole groups prefixes.
    pub fn matching(&self, argument: &str) -> Vec<&ResourceType> {
        let argument = argument.to_lowercase();
        let (name, qualifier) = match argument.split_once('.') {
            Some((name, qualifier)) => (name, Some(qualifier)),
            None => (argument.as_str(), None),
        };
        let whole: fn(&str, &str) -> bool = |group, typed| group == typed;
        let prefix: fn(&str, &str) -> bool =
            |group, typed| !typed.is_empty() && group.starts_with(typed);
        for (same_group, short) in [(whole, false), (whole, true), (prefix, false), (prefix, true)]
        {
            let mut found: Vec<_> = (self.iter())
                .filter(|it| {
                    if short {
                        it.short_names.iter().any(|s| s == name)
                    } else {
                        it.answers_to(name)
                    }
                })
                .filter(|it| qualifier.is_none_or(|qualifier| it.is_in(qualifier, same_group)))
                .collect();
            if found.iter().any(|it| it.stored) {
                found.retain(|it| it.stored);
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// The shortest argument that means this kind alone.
    pub fn argument_for(&self, kind: &Kind) -> String {
        let bare = kind.name.to_lowercase();
        match self.matching(&bare).len() {
            0 | 1 => bare,
            _ if kind.group.is_empty() => format!("{bare}.v1."),
            _ => kind.argument(),
        }
    }

    pub fn nearest(&self, argument: &str) -> Option<String> {
        let argument = argument.to_lowercase();
        let name = argument.split('.').next().unwrap_or_default();
        let names = self.iter().flat_map(|it| [it.singular.as_str(), it.plural.as_str()]);
        let near = text::nearest(name, names)?;
        let meant = self.iter().find(|it| it.answers_to(near))?;
        Some(if name == argument { near.to_owned() } else { meant.kind.argument() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups_for(argument: &str) -> Vec<String> {
        let mut types = Discovery::default();
        for (group, kind, short, stored) in [
            ("", "Pod", "po", true),
            ("metrics.k8s.io", "Pod", "", false),
            ("cluster.x-k8s.io", "Machine", "ma", true),
            ("machine.openshift.io", "Machine", "", true),
            ("example.com", "Gadget", "pod", true),
        ] {
            types.add(ResourceType {
                kind: Kind::of(group, kind),
                plural: text::plural(&kind.to_lowercase()),
                singular: kind.to_lowercase(),
                short_names: vec![short.to_owned()],
                versions: vec!["v1".to_owned()],
                namespaced: true,
                stored,
            });
        }
        types.matching(argument).iter().map(|it| it.kind.group.to_string()).collect()
    }

    #[test]
    fn every_spelling_finds_its_type() {
        for argument in
            ["ma", "machines.cluster", "Machine.v1.cluster.x-k8s.io", "ma.cluster.x-k8s.io"]
        {
            assert_eq!(groups_for(argument), ["cluster.x-k8s.io"], "{argument}");
        }
        for argument in ["pod", "PODS", "po", "pods.v1.", "pods."] {
            assert_eq!(groups_for(argument), [""], "{argument}");
        }
    }

    #[test]
    fn a_shared_name_gives_every_group() {
        assert_eq!(groups_for("machines"), ["cluster.x-k8s.io", "machine.openshift.io"]);
        assert!(groups_for("machines.v9.cluster.x-k8s.io").is_empty());
    }
}
