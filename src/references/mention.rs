//! The objects that an object names in its spec or status, by the usual spellings.

use indexmap::IndexSet;
use serde_json::Value;

use super::Reference;
use crate::model::{Kind, Object, ObjectId, ResourceType, kinds, pointer, split_api_version};
use crate::read::{Reader, Shown};

const MAX_LOOKED_UP: usize = 6;
/// What stands under these is the workload's concern, and not the cleanup's.
const FOR_PODS: [&str; 5] = ["template", "containers", "volumes", "env", "imagepullsecrets"];

#[derive(Clone)]
pub struct Mention {
    /// This is its key in lower case, without `Ref` or `Name`. So `secretRef` has the stem `secret`.
    pub stem: String,
    pub name: String,
    /// As a JSON Pointer.
    pub at: String,
    kind: Option<String>,
    group: Option<String>,
    namespace: Option<String>,
}

/// Returns the names that stand under `part`, such as `/spec`.
pub fn under(object: &Object, part: &str) -> Vec<Mention> {
    each_under(object, part, Mention::parse)
}

fn each_under(
    object: &Object,
    part: &str,
    parse: impl Fn(&str, &str, &Value) -> Option<Mention>,
) -> Vec<Mention> {
    let key = part.rsplit('/').next().unwrap_or_default();
    let mut open = Vec::from_iter(object.peek(part).map(|value| (key, part.to_owned(), value)));
    let mut found = Vec::new();
    while let Some((key, at, value)) = open.pop() {
        found.extend(parse(&key.to_lowercase(), &at, value));
        match value {
            Value::Object(fields) => open.extend(fields.iter().rev().map(|(key, value)| {
                (key.as_str(), format!("{at}{}", pointer([key.as_str()])), value)
            })),
            Value::Array(items) => open.extend(
                items
                    .iter()
                    .enumerate()
                    .rev()
                    .map(|(index, item)| (key, format!("{at}/{index}"), item)),
            ),
            _ => {}
        }
    }
    found
}

/// A label such as `example.com/cluster: blue`, or any field such as `spec.subnet: blue`, may name an object too.
pub fn loose(object: &Object) -> impl Iterator<Item = Mention> {
    let parse = |key: &str, at: &str, value: &Value| {
        let is_in_a_name = |it: char| it.is_ascii_lowercase() || "0123456789-./".contains(it);
        let written = value.as_str().filter(|it| it.len() < 254 && it.chars().all(is_in_a_name))?;
        let Reference { namespace, name, .. } = Reference::written(written);
        let stem = key.rsplit('/').next()?.trim_end_matches("-name").replace('-', "");
        let namespace = Some(namespace).filter(|namespace| !namespace.is_empty());
        let (at, kind, group) = (at.to_owned(), None, None);
        (!name.is_empty() && key != "name").then_some(Mention {
            stem,
            name,
            at,
            kind,
            group,
            namespace,
        })
    };
    let parts = ["/metadata/labels", "/metadata/annotations", "/spec", "/status"];
    parts.into_iter().flat_map(move |part| each_under(object, part, parse))
}

/// An object of this kind only holds credentials or settings, so nothing is built when one is created.
pub fn is_setting(kind: &Kind) -> bool {
    let ends = ["Class", "Secret", "ServiceAccount", "ConfigMap", "ProviderConfig", "Identity"];
    ends.iter().any(|end| kind.name.ends_with(end))
}

fn ends_with_ignoring_case(text: &str, end: &str) -> bool {
    text.len()
        .checked_sub(end.len())
        .and_then(|at| text.get(at..))
        .is_some_and(|it| it.eq_ignore_ascii_case(end))
}

impl Mention {
    fn parse(key: &str, at: &str, value: &Value) -> Option<Self> {
        let ends = ["names", "name", "references", "reference", "refs", "ref"];
        let stem = ends.iter().find_map(|end| key.strip_suffix(end));
        let text = |pointer: &str| {
            value.pointer(pointer)?.as_str().filter(|it| !it.is_empty()).map(str::to_owned)
        };
        let (mut kind, mut namespace) = (text("/kind"), text("/namespace"));
        let mut group = text("/apiVersion")
            .map(|it| split_api_version(&it).0.to_owned())
            .or(text("/apiGroup"))
            .or(text("/group"));
        let name = match (value.as_str(), text("/id")) {
            // A bare string under `clientSecret` may be the secret itself, not a name.
            (Some(bare), _) if stem.is_some_and(|it| !it.is_empty()) || key == "cluster" => {
                let written = Reference::written(bare);
                namespace = Some(written.namespace).filter(|namespace| !namespace.is_empty());
                written.name
            }
            // Flux's inventory has NAMESPACE_NAME_GROUP_KIND.
            (None, Some(id)) if id.split('_').count() == 4 => {
                let parts: Vec<_> = id.split('_').map(str::to_owned).collect();
                (namespace, group, kind) =
                    (Some(parts[0].clone()), Some(parts[2].clone()), Some(parts[3].clone()));
                parts[1].clone()
            }
            _ => text("/name").or(kind.as_ref().and(text("/resourceRef/name")))?,
        };
        let is_a_name = !name.is_empty() && !name.contains(['/', ':', ' ', '%']);
        is_a_name.then(|| Self {
            stem: stem.unwrap_or(key).to_owned(),
            name,
            at: at.to_owned(),
            kind,
            group,
            namespace,
        })
    }

    /// Has a recording keep it. Most of what looks like a reference is never used, and may be private.
    pub fn keep(&self, object: &Object) {
        let parts = [
            "",
            "/name",
            "/namespace",
            "/kind",
            "/apiVersion",
            "/apiGroup",
            "/group",
            "/id",
            "/resourceRef/name",
        ];
        let places = parts.map(|part| format!("{}{part}", self.at));
        places
            .iter()
            .filter(|at| object.peek(at).is_some_and(Value::is_string))
            .for_each(|at| _ = object.field(at));
    }

    /// Returns what it names, by the kind that it gives or else the one that its key ends in.
    pub fn resolve(&self, read: &Reader, from: &Object) -> Option<ObjectId> {
        self.resolve_in(read, from, from.namespace())
    }

    /// The same, where a name without a namespace means one in `namespace`.
    pub fn resolve_in(&self, read: &Reader, from: &Object, namespace: &str) -> Option<ObjectId> {
        let is_near = |kind: &Kind| kind.is_built_in() || kind.family() == from.id.kind.family();
        let fits = |kind: &Kind| match (&self.kind, &self.group) {
            (Some(name), Some(group)) => *name == kind.name && *group == kind.group,
            (Some(name), None) => *name == kind.name,
            (None, _) => ends_with_ignoring_case(&self.stem, &kind.name) && is_near(kind),
        };
        let types = read.types().iter().filter(|it| it.stored && fits(&it.kind));
        // Each of a project's providers may define the kind, in a group that ends like its own.
        let shared_parts = |kind: &Kind| {
            let parts = kind.group.rsplit('.').zip(from.id.kind.group.rsplit('.'));
            parts.take_while(|(one, other)| one == other).count()
        };
        let resource = types.max_by_key(|ResourceType { kind, .. }| {
            (kind.name.len(), kind.group == from.id.kind.group, is_near(kind), shared_parts(kind))
        });
        // `bucketRef` means StorageBucket, where its group has no other such kind.
        let by_last_word = || {
            let is_meant = |it: &Kind| {
                it.group == from.id.kind.group && ends_with_ignoring_case(&it.name, &self.stem)
            };
            let meant: Vec<_> = read.types().iter().filter(|it| is_meant(&it.kind)).collect();
            (meant.len() == 1
                && self.kind.is_none()
                && self.stem.len() > 3
                && self.at.ends_with("Ref"))
            .then(|| meant[0])
        };
        let resource = resource.or_else(by_last_word)?;
        let namespace =
            if resource.namespaced { self.namespace.as_deref().unwrap_or(namespace) } else { "" };
        (resource.namespaced != namespace.is_empty())
            .then(|| resource.kind.id(namespace, &self.name))
    }

    /// Returns what it would name if that were of this kind.
    pub fn id_as(&self, kind: &Kind, namespace: &str) -> ObjectId {
        kind.id(self.namespace.as_deref().unwrap_or(namespace), &self.name)
    }

    /// Tells whether it may name this object. Its key may have only the kind's last word, as `clusterRef` has of CephCluster.
    pub fn may_mean(&self, from: &Object, id: &ObjectId) -> bool {
        if self.name != id.name {
            return false;
        }
        let kind = &id.kind;
        let is_its_kind = match &self.kind {
            Some(name) => *name == kind.name,
            None => [&self.stem, self.stem.trim_end_matches('s')].into_iter().any(|stem| {
                let is_short = stem.len() > 3 && ends_with_ignoring_case(&kind.name, stem);
                ends_with_ignoring_case(stem, &kind.name)
                    || is_short && kind.family() == from.id.kind.family()
            }),
        };
        let namespace = self.namespace.as_deref().unwrap_or(from.namespace());
        is_its_kind && (id.namespace.is_empty() || id.namespace == namespace)
    }

    /// It names what the object made or waits for, rather than what it needs.
    pub fn leads_down(&self) -> bool {
        self.at.starts_with("/status")
            || matches!(self.stem.as_str(), "resource" | "by")
            || self.stem.starts_with("write")
    }

    /// It stands in a status under a key that gives its kind, so its object has got hold of what it names.
    /// An inventory, which lists what its object made, gives the kind of each entry instead.
    pub fn holds(&self) -> bool {
        self.at.starts_with("/status") && self.kind.is_none()
    }

    /// Tells whether its key shows that it names a parent or a setting.
    pub fn is_upward(&self) -> bool {
        const ENDS: [&str; 12] = [
            "claim", "cluster", "config", "class", "secret", "parent", "owner", "source", "store",
            "issuer", "account", "of",
        ];
        ENDS.iter().any(|end| self.stem.ends_with(end))
    }

    /// A claim, or a reference with a UID, means one particular object, which goes first and cannot be made again.
    pub fn is_a_binding(&self, from: &Object) -> bool {
        self.stem == "claim" || from.field_if_saved(&format!("{}/uid", self.at)).is_some()
    }

    /// Returns it as an entry of a list whose key is a plural.
    pub fn singular(&self) -> Self {
        Self { stem: self.stem.trim_end_matches('s').to_owned(), ..self.clone() }
    }

    /// A controller acts as one account. Those in a list or a Pod template are for what it deploys.
    fn is_for_workloads(&self) -> bool {
        let keys = || self.at.split('/');
        keys().any(|key| FOR_PODS.iter().any(|end| ends_with_ignoring_case(key, end)))
            || self.stem.ends_with("serviceaccount")
                && keys().any(|key| key.parse::<usize>().is_ok())
    }
}

/// Returns the objects that its spec names, and that a controller often needs in order to clean up.
pub fn needed(read: &Reader, object: &Object) -> IndexSet<ObjectId> {
    let is_needed = |it: &Mention| {
        !it.leads_down()
            && !it.is_for_workloads()
            && !it.stem.contains("target")
            && !it.is_a_binding(object)
    };
    let needed = under(object, "/spec").into_iter().filter(is_needed);
    let named = needed.filter_map(|it| Some((it.resolve(read, object)?, it)));
    // A bare `dnsName` need not be the name of a DNS object, and a list of names is mostly of users.
    let is_sure =
        |id: &ObjectId, it: &Mention| match object.peek(&it.at).is_some_and(Value::is_string) {
            true => is_setting(&id.kind) && !it.at.ends_with(|last: char| last.is_ascii_digit()),
            false => {
                is_setting(&id.kind)
                    || !id.kind.is_built_in() && (it.kind.is_some() || it.at.ends_with("Ref"))
            }
        };
    let sure = named.filter(|(id, it)| is_sure(id, it)).take(MAX_LOOKED_UP);
    sure.inspect(|(_, it)| it.keep(object)).map(|(id, _)| id).collect()
}

/// Returns those of them that are gone.
pub fn missing(read: &Reader, object: &Object) -> Vec<ObjectId> {
    let Shown(missing) = read.unreported(|read| {
        // A dump with this object most likely has the rest of its API group.
        let is_left_out = |id: &ObjectId| {
            id.kind.group == object.id.kind.group && !read.has_server() && read.get(id).is_err()
        };
        let needed = needed(read, object).into_iter();
        Shown(
            needed.filter(|id| read.seems_absent(id).unwrap_or(false) || is_left_out(id)).collect(),
        )
    });
    missing
}

/// Returns the line of evidence for one that is missing.
pub fn not_found(id: &ObjectId) -> String {
    format!("Its spec names {id}, which was not found")
}

/// Returns the Secrets and service accounts that its spec names under a key that holds this word.
pub fn credentials_under(object: &Object, word: &str) -> Vec<ObjectId> {
    let id = |it: &Mention| {
        let kind = [&kinds::SECRET, &kinds::SERVICE_ACCOUNT]
            .into_iter()
            .find(|kind| ends_with_ignoring_case(&it.stem, &kind.name))?;
        let namespace = it.namespace.as_deref().unwrap_or(object.namespace());
        it.keep(object);
        (!namespace.is_empty()).then(|| kind.id(namespace, &it.name))
    };
    let named: std::collections::BTreeSet<_> = under(object, "/spec")
        .iter()
        .filter(|it| it.stem.contains(word) && !it.is_for_workloads())
        .filter_map(id)
        .collect();
    named.into_iter().take(MAX_LOOKED_UP).collect()
}
