//! The objects that refer to a held one, and how strongly.

use std::collections::{BTreeSet, HashMap};

use super::link::{self, Link, Linked};
use crate::model::{ListQuery, Obj, Object, family_of, holds_credentials, kinds};
use crate::read::{By, Reader};
use crate::references::{self, Mention};

const MAX_TYPES: usize = 60;

/// The key is the name that the user's spec, status or metadata gives.
#[derive(Default)]
pub struct Users(HashMap<String, Vec<(Obj, Mention)>>);

fn mentions_by(user: &Object) -> impl Iterator<Item = Mention> {
    // A few kinds keep their fields at the top.
    let parts = ["/spec", "/status", "/providerConfigRef"].into_iter();
    parts.flat_map(|part| references::under(user, part)).chain(references::loose(user))
}

impl Users {
    pub fn among(objects: impl Iterator<Item = Obj>) -> Self {
        let mut users = HashMap::<_, Vec<_>>::new();
        for user in objects {
            for mention in mentions_by(&user).filter(|it| !it.leads_down() || it.holds()) {
                users.entry(mention.name.clone()).or_default().push((user.clone(), mention));
            }
        }
        Self(users)
    }

    fn naming(&self, name: &str) -> impl Iterator<Item = &(Obj, Mention)> {
        self.0.get(name).into_iter().flatten()
    }

    /// Returns those that use the object. A spec says what its object would like, and a status what it has.
    pub fn of(&self, read: &Reader, object: &Obj) -> Vec<Linked> {
        let uses = |(user, mention): &&(Obj, Mention)| {
            mention.may_mean(user, &object.id)
                && (mention.is_upward() || !link::goes_after(read, user, object))
                && !object.is_owned_by(user)
        };
        let linked = |(user, mention): &(Obj, Mention)| {
            mention.keep(user);
            let link = if mention.holds() { Link::HoldsInStatus } else { Link::UsesInSpec };
            Linked { object: user.clone(), link }
        };
        self.naming(object.name()).filter(uses).map(linked).collect()
    }

    /// Returns those whose spec gives this name to something that they make.
    pub fn makers_of(&self, name: &str) -> Vec<Obj> {
        let makers = self.naming(name).filter(|(_, it)| !it.is_upward() && it.at.ends_with("Name"));
        makers.inspect(|(maker, it)| it.keep(maker)).map(|(maker, _)| maker.clone()).collect()
    }
}

/// Returns the projects of its API group and of its finalizers.
pub fn families(object: &Object) -> BTreeSet<String> {
    // Kubernetes' own projects use the long domain in finalizers, and the short one in groups.
    let domains = object.meta.finalizers.iter().filter_map(|it| it.split('/').next());
    let domains = domains.map(|it| it.replace("kubernetes.io", "k8s.io"));
    let domains = domains.chain([object.id.kind.group.to_string()]);
    domains.map(|it| family_of(&it).to_owned()).filter(|it| it.contains('.')).collect()
}

/// Returns the objects of its own project that use it, deleting or not.
pub fn in_its_project(read: &Reader, object: &Obj) -> Vec<Linked> {
    let (families, group, namespace) =
        (families(object), &object.id.kind.group, object.namespace());
    let key = format!("users among {families:?} of {group} in {namespace}");
    let relatives = read.shared(&key, |read| {
        let mut types = Vec::from_iter(read.types().listable().filter(|it| {
            !it.kind.is_built_in()
                && families.contains(it.kind.family())
                && (it.namespaced || namespace.is_empty())
        }));
        types.sort_by_key(|it| it.kind.group != *group);
        let lists = types.iter().take(MAX_TYPES).map(|it| it.kind.within(namespace));
        Users::among(lists.flat_map(|list| read.list(&list, |_| true).unwrap_or_default()))
    });
    // A record of a use stands for its owner.
    let stands_for = |Linked { object: user, link }| {
        let is_a_record = user.id.kind.name.ends_with("Usage") && !user.is_deleting();
        let owner = user.meta.owner_references.first().filter(|_| is_a_record);
        let owner =
            owner.and_then(|it| read.get(&it.kind().id(user.namespace(), &it.name)).ok()?);
        Linked { object: owner.unwrap_or(user), link }
    };
    let users = relatives.of(read, object).into_iter();
    users.filter(|it| !it.object.is_owned_by(object)).map(stands_for).collect()
}

/// Returns those that share its name, that it owns, or between which and it any field gives the other's name.
/// That is enough once a message has named their kind.
pub fn related_among(read: &Reader, object: &Obj, candidates: &ListQuery) -> Vec<Obj> {
    let own = Vec::from_iter(mentions_by(object));
    let is_tied = |it: &Object| {
        let mention = own.iter().find(|mention| mention.may_mean(object, &it.id));
        // A parent or a setting is there to be used, and nothing waits for it to go.
        let mention = mention.filter(|mention| it.is_deleting() || !mention.is_upward());
        it.name() == object.name()
            || it.is_owned_by(object)
            || mention.inspect(|mention| mention.keep(object)).is_some()
    };
    let named = own.iter().map(|mention| (By::Name, &*mention.name));
    let ties = Vec::from_iter(named.chain([By::Name, By::Owner].map(|by| (by, object.name()))));
    let tied = read.list_tied(candidates, &ties, |it| is_near(it, object) && is_tied(it));
    [tied.unwrap_or_default(), referring_among(read, object, candidates)].concat()
}

/// Tells whether the candidate shares the object's namespace, or one of them has none. That namespace itself does not count.
pub fn is_near(candidate: &Object, object: &Object) -> bool {
    let (its, own) = (candidate.namespace(), object.namespace());
    (its.is_empty() || own.is_empty() || its == own)
        && !(candidate.is(&kinds::NAMESPACE) && candidate.name() == own)
}

/// Returns the objects of the candidates' kind in which any field gives its name.
pub fn referring_among(read: &Reader, object: &Obj, candidates: &ListQuery) -> Vec<Obj> {
    let kind = &candidates.kind;
    let has_any = read.all(candidates).is_ok_and(|all| all.iter().any(|it| is_near(it, object)));
    let Some(resource) = read.types().get(kind).filter(|_| has_any) else {
        return Vec::new();
    };
    let mut list = kind.within(if resource.namespaced { object.namespace() } else { "" });
    list.metadata_only = holds_credentials(&kind.group, &resource.plural);
    let users = read.shared(&format!("users in {list:?}"), |read| {
        Users::among(read.list(&list, |_| true).unwrap_or_default().into_iter())
    });
    let referring = users.naming(object.name()).inspect(|(user, mention)| mention.keep(user));
    referring.map(|(user, _)| user.clone()).collect()
}
