//! The other objects that an entry's cleanup deletes, such as those that a GitOps controller deployed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::path::{FieldPath, Template, names_kind};
use super::state::Fields;
use crate::diagnosis::taken::{self, Search};
use crate::model::{Kind, Obj, Object, ObjectId, kinds, split_api_version};
use crate::read::Reader;
use crate::text;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Inventory {
    /// Each of these fields holds a reference, or a list of them.
    lists: Vec<FieldPath>,
    /// Where those are empty, an object is in it if its labels or annotations have all the values of one of these.
    marks: Vec<BTreeMap<FieldPath, Template>>,
    /// This field holds a label that its objects have, as `KEY=VALUE`.
    label: Option<FieldPath>,
    /// These fields name the namespaces in which marked objects are sought, beside its own.
    namespaces: Vec<FieldPath>,
    /// The cleanup leaves such objects alone.
    spares: Vec<Spared>,
    /// The objects are in another cluster if one of these fields is set, and does not match its pattern.
    this_cluster: BTreeMap<FieldPath, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Spared {
    kinds: Vec<String>,
    #[serde(rename = "where")]
    matching: Fields,
    unless: Fields,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listed {
    api_version: Option<String>,
    group: String,
    kind: String,
    namespace: Option<String>,
    name: String,
    /// Flux writes the whole reference here, as `NAMESPACE_NAME_GROUP_KIND`.
    id: Option<String>,
}

/// These built-in kinds hold data, or take other objects with them.
static LEADING_TO_DATA: [&Kind; 5] =
    [&kinds::PVC, &kinds::PV, &kinds::NAMESPACE, &kinds::CRD, &kinds::STATEFUL_SET];

impl Listed {
    fn id(&self, read: &Reader, holder: &Object) -> Option<ObjectId> {
        if let Some(id) = &self.id {
            let [kind, group, rest] = Vec::from_iter(id.rsplitn(3, '_'))[..] else { return None };
            let (namespace, name) = rest.split_once('_')?;
            // Flux writes each colon in the name of a role or a binding as two underscores.
            return Some(Kind::new(group, kind).id(namespace, &name.replace("__", ":")));
        }
        let group = self.api_version.as_deref().map_or(&*self.group, |it| split_api_version(it).0);
        let kind = Kind::new(group, &self.kind);
        let is_namespaced = read.types().get(&kind).is_some_and(|served| served.namespaced);
        let namespace = self.namespace.as_deref().unwrap_or(holder.namespace());
        Some(kind.id(if is_namespaced { namespace } else { "" }, &self.name))
    }
}

impl Spared {
    fn includes(&self, object: &Object) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|it| names_kind(it, &object.id.kind)))
            && self.matching.all_hold(object)
            && !self.unless.any_holds(object)
    }
}

impl Inventory {
    pub fn is_in_another_cluster(&self, holder: &Object) -> bool {
        self.this_cluster.iter().any(|(path, pattern)| {
            path.values_in(holder).iter().any(|it| !it.is_empty() && !text::matches(pattern, it))
        })
    }

    /// Returns the objects that the cleanup would delete, and those that it lists and that do not exist.
    pub fn find(&self, read: &Reader, holder: &Obj, search: Search) -> (Vec<Obj>, Vec<ObjectId>) {
        let (mut objects, mut gone) = (Vec::new(), Vec::new());
        if self.is_in_another_cluster(holder) {
            return (objects, gone);
        }
        let listed =
            Vec::from_iter(self.lists.iter().flat_map(|field| listed(read, holder, field)));
        if listed.is_empty() {
            objects = self.marked(read, holder, search);
        }
        let is_sought = |id: &ObjectId| {
            let may_lead_to_data = !id.kind.is_built_in() || LEADING_TO_DATA.contains(&&id.kind);
            !id.name.is_empty() && (search != Search::Data || may_lead_to_data)
        };
        for id in listed.iter().filter_map(|it| it.id(read, holder)).filter(is_sought) {
            match read.get(&id) {
                Ok(Some(object)) => objects.push(object),
                Ok(None) => gone.push(id),
                Err(_) => {}
            }
        }
        objects.retain(|object| !self.spares.iter().any(|spared| spared.includes(object)));
        (objects, gone)
    }

    fn marked(&self, read: &Reader, holder: &Obj, search: Search) -> Vec<Obj> {
        let filled = |mark: &'_ BTreeMap<FieldPath, Template>| {
            let values =
                mark.iter().map(|(path, value)| Some((path.clone(), value.fill(holder).ok()?)));
            values.collect::<Option<Vec<_>>>().filter(|values| !values.is_empty())
        };
        let marks = Vec::from_iter(self.marks.iter().filter_map(filled));
        let labels = Vec::from_iter(self.label.iter().flat_map(|field| field.values_in(holder)));
        if marks.is_empty() && labels.is_empty() {
            return Vec::new();
        }
        let is_marked = |object: &Obj| {
            let has = |(path, value): &(FieldPath, String)| path.values_in(object).contains(value);
            let mut labels = labels.iter().filter_map(|label| label.split_once('='));
            marks.iter().any(|mark| mark.iter().all(has))
                || labels.any(|(key, value)| object.label(key) == Some(value))
        };
        let named = self.namespaces.iter().flat_map(|field| field.values_in(holder));
        let namespaces = BTreeSet::from_iter(named.chain([holder.namespace().to_owned()]));
        let mut candidates = match search {
            Search::Data => {
                let mut found = taken::of_kinds(read, &LEADING_TO_DATA.map(Kind::clone), "");
                let custom = read
                    .types()
                    .listable()
                    .map(|it| it.kind.clone())
                    .filter(|it| !it.is_built_in());
                let custom = Vec::from_iter(custom);
                found.extend(namespaces.iter().flat_map(|it| taken::of_kinds(read, &custom, it)));
                found
            }
            _ => read.contents("", None).to_vec(),
        };
        candidates.retain(is_marked);
        candidates
    }
}

fn listed(read: &Reader, holder: &Object, field: &FieldPath) -> Vec<Listed> {
    let pointer = field.pointer();
    match holder.peek(&pointer) {
        Some(Value::Array(_)) => read.view(holder, &pointer).unwrap_or_default(),
        Some(_) => Vec::from_iter(read.view(holder, &pointer).ok()),
        None => Vec::new(),
    }
}
