//! Replaces many like reads by one. If that one fails, they are asked for again one by one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::Snapshot;
use super::answers::Memory;
use super::index::in_namespace;
use crate::client::MAX_IN_FLIGHT;
use crate::model::{Filter, Hint, Kind, ListQuery, Obj, ObjectId, kinds};
use crate::source::Source;

/// From this many namespaces on, one list of the whole cluster is cheaper.
const MANY: usize = 8;

impl Snapshot<'_> {
    /// A sweep of one namespace is many small replies, so more of them go at once.
    pub(super) fn in_flight(&self) -> usize {
        let open = self.lists.open.borrow();
        let swept: HashSet<_> =
            open.iter().filter(|it| it.metadata_only).map(|it| &it.namespace).collect();
        let is_one_namespace = swept.len() == 1 && swept.iter().all(|it| !it.is_empty());
        MAX_IN_FLIGHT * if is_one_namespace { 3 } else { 1 }
    }

    /// Lists the siblings that are wanted, in place of reading each.
    pub(super) fn list_siblings(&self) {
        if !matches!(self.source, Source::Live(_)) {
            return;
        }
        let mut siblings = BTreeMap::<ListQuery, usize>::new();
        for id in self.objects.open.borrow().iter() {
            *siblings.entry(id.kind.within(&id.namespace)).or_default() += 1;
        }
        // A long chain is found one object at a time.
        let mut read_singly = HashMap::<ListQuery, usize>::new();
        for id in self.objects.known.borrow().keys().filter(|_| !siblings.is_empty()) {
            *read_singly.entry(id.kind.within(&id.namespace)).or_default() += 1;
        }
        let mut spread = HashMap::<Kind, usize>::new();
        siblings.keys().for_each(|list| *spread.entry(list.kind.clone()).or_default() += 1);
        siblings.retain(|list, wanted| {
            // A list of CRDs is huge, and one of Secrets is more than we need to see.
            let listable = list.kind != kinds::CRD && list.kind != kinds::SECRET;
            let enough = if list.namespace.is_empty() { MANY } else { 2 };
            let listed_anyway = self.lists.open.borrow().contains(list)
                || is_light(list) && spread[&list.kind] >= MANY;
            let is_a_chain = read_singly.get(list).is_some_and(|it| *it >= MANY);
            listable
                && (listed_anyway || is_a_chain || *wanted >= enough)
                && self.lists.ask(list).is_none()
        });
        let is_listed = |id: &ObjectId| siblings.contains_key(&id.kind.within(&id.namespace));
        self.objects.open.borrow_mut().retain(|id| !is_listed(id));
    }

    /// Takes the open lists that many namespaces ask for, and lists the cluster for each.
    pub(super) fn sweeps(&self) -> Vec<LocalBoxFuture<'_, ()>> {
        if !matches!(self.source, Source::Live(_)) {
            return Vec::new();
        }
        let mut open = self.lists.open.borrow_mut();
        let mut alike = BTreeMap::<ListQuery, Vec<ListQuery>>::new();
        let may_be_swept = |it: &&ListQuery| is_light(it) || is_of_warnings(it);
        for query in open.iter().filter(|it| !it.namespace.is_empty()).filter(may_be_swept) {
            alike.entry(widened(query)).or_default().push(query.clone());
        }
        alike.retain(|wide, parts| {
            let enough = if is_light(wide) { MANY } else { MAX_IN_FLIGHT };
            parts.len() >= enough && !self.swept.borrow().contains_key(wide)
        });
        alike.values().flatten().for_each(|part| _ = open.remove(part));
        alike.into_iter().map(|(wide, parts)| self.sweep(wide, parts).boxed_local()).collect()
    }

    async fn sweep(&self, wide: ListQuery, parts: Vec<ListQuery>) {
        let all = self.list(&wide).await.ok();
        if let Some(all) = &all {
            for part in parts {
                let own = in_namespace(all, &part.namespace).into();
                self.lists.known.borrow_mut().remember(part, Ok(own));
            }
        }
        self.swept.borrow_mut().insert(wide, all);
    }

    /// Returns the answer, where a list of the whole cluster has had it already.
    pub(super) fn within_a_wider_list(&self, query: &ListQuery) -> Option<Rc<[Obj]>> {
        let wide = widened(query);
        let swept = self.swept.borrow().get(&wide).cloned().flatten();
        let all = swept.or_else(|| self.lists.peek(&wide)?.ok())?;
        Some(if query.namespace.is_empty() {
            all
        } else {
            in_namespace(&all, &query.namespace).into()
        })
    }
}

/// Returns the same list for the whole cluster. Among the warnings, each namespace looks for its own name.
fn widened(query: &ListQuery) -> ListQuery {
    let hint = query.hint.clone().filter(|_| is_light(query) || !is_of_warnings(query));
    ListQuery { namespace: String::new(), hint, ..query.clone() }
}

/// A cluster's Pods or Events, whole, are too many to read for the sake of some namespaces.
fn is_light(query: &ListQuery) -> bool {
    let subject = match (&query.filter, &query.hint) {
        (Filter::Field("involvedObject.kind", kind), _)
        | (_, Some(Hint::Field("involvedObject.kind", kind))) => Some(kind),
        _ => None,
    };
    query.metadata_only
        || !query.kind.is_built_in()
        || query.kind.group == "rbac.authorization.k8s.io"
        || subject.is_some_and(|kind| *kind != kinds::POD.name)
}

/// A cluster's warnings are worth reading only in place of more lists than can be sent at once.
fn is_of_warnings(query: &ListQuery) -> bool {
    query.kind == kinds::EVENT && matches!(query.filter, Filter::Field("type", _))
}
