//! Questions that many rules ask, each made of the reader's plain reads.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::{By, Read, Reader, Shown, Unread};
use crate::model::{
    Gap, GapReason, Hint, Kind, ListQuery, Obj, Object, ObjectId, ResourceType, dedup_by_uid,
    family_of, kinds,
};

impl<'a> Reader<'a> {
    pub fn spec<T: DeserializeOwned + Default>(&self, object: &Object) -> Read<T> {
        self.view(object, "/spec")
    }

    pub fn status<T: DeserializeOwned + Default>(&self, object: &Object) -> Read<T> {
        self.view(object, "/status")
    }

    pub fn malformed(&self, object: &Object, problem: &str) -> Unread {
        self.record_gap(Gap::new(GapReason::Malformed, &object.id, problem))
    }

    /// Returns the listed objects that pass `keep`. An empty result is proof that there are none.
    pub fn list_complete(
        &self,
        query: &ListQuery,
        keep: impl Fn(&Object) -> bool,
    ) -> Read<Vec<Obj>> {
        self.as_complete(query, self.list(query, keep)?)
    }

    /// Returns the whole of an object that was listed by its metadata, unless it has gone since.
    pub fn whole(&self, listed: &Obj) -> Read<Option<Obj>> {
        if !listed.partial {
            return Ok(Some(listed.clone()));
        }
        Ok(self.get(&listed.id)?.filter(|whole| whole.meta.uid == listed.meta.uid))
    }

    /// Tells whether the object is shown not to exist. A dump never shows that.
    pub fn is_absent(&self, id: &ObjectId) -> Read<bool> {
        Ok(self.has_server() && self.get(id)?.is_none())
    }

    /// The same, or a dump has others of its kind and not this one. No write may rest on that.
    pub fn seems_absent(&self, id: &ObjectId) -> Read<bool> {
        if self.has_server() {
            return self.is_absent(id);
        }
        let is_namespaced = self.types().get(&id.kind).is_some_and(|served| served.namespaced);
        let namespace = if is_namespaced { &id.namespace } else { "" };
        let siblings = id.kind.within(namespace).metadata();
        let namesakes = self.list_tied(&siblings, &[(By::Name, &id.name)], |_| true)?;
        Ok(namesakes.is_empty() && !self.all(&siblings)?.is_empty())
    }

    pub fn namespace(&self, name: &str) -> Read<Option<Obj>> {
        self.get(&kinds::NAMESPACE.id("", name))
    }

    /// Tells whether the namespace is shown to be terminating.
    pub fn is_terminating(&self, namespace: &str) -> bool {
        let found = || self.if_saved(|read| read.namespace(namespace)).unwrap_or_default();
        !namespace.is_empty() && found().is_some_and(|found| found.is_deleting())
    }

    /// Returns the metadata of everything in a namespace, or in the whole cluster if that is empty.
    /// The source may leave out the objects that the hint is not true of.
    pub fn contents(&self, namespace: &str, hint: Option<Hint>) -> Rc<Vec<Obj>> {
        self.shared(&format!("contents of {namespace} with {hint:?}"), |read| {
            let mut contents = Vec::new();
            for resource in
                read.types().listable().filter(|served| served.namespaced || namespace.is_empty())
            {
                let query = resource.kind.within(namespace).metadata();
                let listed = read.list(&ListQuery { hint: hint.clone(), ..query }, |_| true);
                contents.extend(listed.unwrap_or_default());
            }
            // An aggregated API may mirror a built-in type, and only the original can be probed.
            let built_in = contents.iter().filter(|object| object.id.kind.is_built_in());
            let originals: HashSet<_> = built_in.map(|object| object.meta.uid.clone()).collect();
            contents.retain(|object| {
                let uid = &object.meta.uid;
                object.id.kind.is_built_in() || uid.is_empty() || !originals.contains(uid)
            });
            dedup_by_uid(&mut contents);
            read.record_stale_groups();
            contents
        })
    }

    /// A sweep of every type cannot cover the API groups that do not answer.
    pub fn record_stale_groups(&self) {
        for (group, version) in &self.types().stale {
            self.record_gap(Gap::of_silent_api(&format!("{version}.{group}")));
        }
    }

    /// Tells whether discovery lists every API group that has a CRD, and each of them answers.
    pub fn sees_every_type(&self) -> bool {
        !self.has_server() || self.types().stale.is_empty() && self.undiscovered().is_empty()
    }

    /// Returns the group and the plural of each CRD whose group discovery leaves out, as it does just after a restart.
    fn undiscovered(&self) -> Rc<BTreeSet<(String, String)>> {
        self.shared("undiscovered types", |read| {
            let all = kinds::CRD.everywhere().metadata();
            let crds =
                read.unreported(|read| Shown(read.list(&all, |_| true))).0.unwrap_or_default();
            let served = HashSet::<_>::from_iter(read.types().iter().map(|it| &*it.kind.group));
            let names = crds.iter().filter_map(|crd| crd.name().split_once('.'));
            let unserved = names.filter(|(_, group)| !served.contains(group));
            unserved.map(|(plural, group)| (group.to_owned(), plural.to_owned())).collect()
        })
    }

    /// A search among one project's types misses those that discovery leaves out.
    pub fn record_undiscovered_relatives(&self, kind: &Kind) {
        self.record_undiscovered(|group, _| family_of(group) == kind.family());
    }

    /// Records a gap for each such type that is sought. `is_sought` is given its group and its plural.
    pub fn record_undiscovered(&self, is_sought: impl Fn(&str, &str) -> bool) {
        if !self.has_server() {
            return;
        }
        for (group, _) in self.undiscovered().iter().filter(|it| is_sought(&it.0, &it.1)) {
            let what = format!("objects in {group}");
            self.record_gap(Gap::new(GapReason::Failed, what, "discovery does not list that API"));
        }
    }

    /// Tells whether the user was refused a read of one of these resources.
    pub fn was_refused(&self, resources: &[&str]) -> bool {
        let log = self.log.borrow();
        let mut refused = log.gaps.iter().filter_map(|gap| gap.permission.as_ref());
        refused.any(|permission| resources.contains(&permission.resource.as_str()))
    }

    /// Returns the SelfSubjectReview that says who the server takes the user for.
    pub fn caller(&self) -> Option<Obj> {
        let id = kinds::SELF_REVIEW.id("", "self");
        self.unreported(|read| Shown(read.get(&id))).0.ok()?
    }

    /// Only the cluster that was asked about is sent dry runs, and only while its API server answers.
    pub fn takes_dry_runs(&self) -> bool {
        self.has_server() && !self.snapshot.is_remote
    }

    /// Returns the names of the APIServices whose discovery fails. Without discovery, that is not known.
    pub fn undiscovered_apis(&self) -> Option<BTreeSet<String>> {
        let names = self.types().stale.iter().map(|(group, version)| format!("{version}.{group}"));
        self.has_server().then(|| names.collect())
    }

    /// Tells whether a type may have a conversion webhook. A dump does not show all of its versions.
    pub fn may_convert(&self, resource: &ResourceType) -> bool {
        !resource.kind.is_built_in() && (resource.versions.len() > 1 || !self.has_server())
    }

    /// Returns the name of the other cluster that this object stands for, if the user has given access to it.
    pub fn remote_for(&self, id: &ObjectId) -> Option<&'a str> {
        let remote = self.snapshot.remotes.iter().find(|remote| remote.stands_for.contains(id))?;
        Some(&remote.name)
    }
}
