//! What an entry's cleanup deletes for good, and the switches that keep it.

use super::Catalog;
use super::format::{Destroys, Keep};
use super::path::names_kind;
use crate::diagnosis::taken::{Inventory, Search, Taken};
use crate::diagnosis::{Hold, Loss, Protection, Setting};
use crate::model::{Discovery, Filter, Kind, Obj, Object, kinds};
use crate::read::{Reader, Unread};

impl Keep {
    fn applies(&self, object: &Object) -> bool {
        object.field(&self.field.pointer()) != Some(&self.value)
            && self.matching.all_hold(object)
            && !self.unless.any_holds(object)
    }

    fn is_in_metadata(&self) -> bool {
        let mut paths = self.matching.0.keys().chain(self.unless.0.keys()).chain([&self.field]);
        paths.all(|path| path.pointer().starts_with("/metadata/"))
    }

    fn on(&self, object: &Obj) -> Protection {
        Protection::Set(Box::new(Setting {
            id: object.id.clone(),
            object: Some(object.clone()),
            field: self
                .field
                .annotation()
                .map_or(self.field.to_string(), |key| format!("annotation {key}")),
            pointer: self.field.pointer(),
            value: self.value.clone(),
            relies_on: &[],
        }))
    }
}

impl Destroys {
    fn is_data(&self, kind: &Kind) -> bool {
        let names_it = |patterns: &[String]| patterns.iter().any(|it| names_kind(it, kind));
        self.data_kinds.as_deref().is_none_or(names_it) && !names_it(&self.no_data_kinds)
    }

    fn may_reach_data(&self, kind: &Kind) -> bool {
        self.is_data(kind) || self.inventory.is_some()
    }
}

/// This is the cleanup behind one finalizer, which no switch has turned off.
struct Cleanup<'a> {
    object: Obj,
    hold: Hold,
    destroys: &'a Destroys,
    keep: Option<&'a Keep>,
}

fn cleanups<'a>(read: &Reader, listed: &Obj, catalog: &'a Catalog) -> Vec<Cleanup<'a>> {
    let cleanup = |finalizer: &str| {
        let destroys =
            catalog.entry_for(read.types(), listed, finalizer).ok()??.destroys.as_ref()?;
        // What cannot be read is still at risk, or the commands that keep data would leave it out.
        let object = match read.whole(listed) {
            Err(Unread::Failed) if destroys.inventory.is_none() => listed.clone(),
            whole => whole.ok()??,
        };
        let can_tell = !object.partial || destroys.keep.iter().all(Keep::is_in_metadata);
        let keep = destroys.keep.iter().find(|it| can_tell && it.applies(&object));
        let hold = Hold::finalizer(finalizer);
        (keep.is_some() || destroys.keep.is_empty() || !can_tell).then_some(Cleanup {
            object,
            hold,
            destroys,
            keep,
        })
    };
    listed.operators_finalizers().filter_map(cleanup).collect()
}

/// Nothing but the deletion of its CRD reaches the object.
fn goes_with_its_crd(read: &Reader, object: &Object, taken: &Taken) -> bool {
    let crd = read
        .types()
        .get(&object.id.kind)
        .map(|served| kinds::CRD.id("", &format!("{}.{}", served.plural, served.kind.group)));
    crd.is_some_and(|crd| taken.includes(&crd))
        && !taken.was_named(&object.id)
        && !taken.empties(object.namespace())
}

pub fn losses(read: &Reader, listed: &Obj, taken: &Taken, catalog: &Catalog) -> Vec<Loss> {
    let loss = |Cleanup { object, hold, destroys, keep }: Cleanup| {
        let removal =
            destroys.keep_by_removal.then(|| Protection::Release(object.clone(), hold.clone()));
        let is_unseen =
            destroys.inventory.as_ref().is_some_and(|it| it.is_in_another_cluster(&object));
        let place = if is_unseen { " in another cluster, which may hold data" } else { "" };
        Loss {
            is_data: is_unseen || destroys.is_data(&object.id.kind),
            protection: keep.map(|it| it.on(&object)).or(removal),
            done_by: vec![(object.id.clone(), hold)],
            ..Loss::new(&object.id, format!("{}{place}", destroys.what))
        }
    };
    // Where nothing can stop the cleanup, the objects in its inventory speak for themselves.
    let is_told = |it: &Cleanup| {
        it.destroys.inventory.is_none() || it.keep.is_some() || it.destroys.keep_by_removal
    };
    let is_skipped = |Cleanup { object, destroys, .. }: &Cleanup| {
        destroys.kept_when_crd_goes.as_ref().is_some_and(|fields| fields.all_hold(object))
            && goes_with_its_crd(read, object, taken)
    };
    let cleanups = cleanups(read, listed, catalog).into_iter();
    cleanups.filter(|it| is_told(it) && !is_skipped(it)).map(loss).collect()
}

pub fn inventories(
    read: &Reader,
    listed: &Obj,
    search: Search,
    catalog: &Catalog,
) -> Vec<Inventory> {
    let inventory = |Cleanup { object, hold, destroys, .. }: Cleanup| {
        let (objects, gone) = destroys.inventory.as_ref()?.find(read, &object, search);
        Some(Inventory { hold, objects, gone })
    };
    cleanups(read, listed, catalog).into_iter().filter_map(inventory).collect()
}

pub fn is_possible(object: &Object, catalog: &Catalog) -> bool {
    object.operators_finalizers().any(|finalizer| {
        catalog.entries().any(|entry| entry.destroys.is_some() && entry.is_named(finalizer))
    })
}

/// An entry for every kind, as Crossplane's are, names none.
pub fn kinds(types: &Discovery, catalog: &Catalog) -> Vec<Kind> {
    served(types, catalog, Destroys::may_reach_data)
}

pub fn kinds_with_inventories(types: &Discovery, catalog: &Catalog) -> Vec<Kind> {
    served(types, catalog, |destroys, _| destroys.inventory.is_some())
}

fn served(
    types: &Discovery,
    catalog: &Catalog,
    is_wanted: fn(&Destroys, &Kind) -> bool,
) -> Vec<Kind> {
    let is_destructive = |kind: &&Kind| {
        catalog.entries().any(|entry| {
            let destroys = entry.destroys.as_ref().filter(|_| !entry.kinds.is_empty());
            destroys.is_some_and(|it| entry.covers(kind) && is_wanted(it, kind))
        })
    };
    let custom = types.listable().map(|served| &served.kind).filter(|kind| !kind.is_built_in());
    custom.filter(is_destructive).cloned().collect()
}

/// Returns the deleting objects of one API group whose data goes once this finalizer's controller is back.
pub fn waiting_for(read: &Reader, finalizer: &str, kind: &Kind, catalog: &Catalog) -> Vec<Obj> {
    let entry = catalog.entries().find(|entry| entry.is_named(finalizer) && entry.covers(kind));
    let Some((entry, destroys)) = entry.and_then(|it| Some((it, it.destroys.as_ref()?))) else {
        return Vec::new();
    };
    let relatives = read.types().listable().map(|served| &served.kind).filter(|other| {
        other.group == kind.group && entry.covers(other) && destroys.may_reach_data(other)
    });
    let list = |kind: &Kind| {
        let query = kind.everywhere().metadata().filtered(Filter::Deleting(None));
        read.if_saved(|read| read.list(&query, |it| it.has_finalizer(finalizer)))
            .unwrap_or_default()
    };
    // Each namespace has its own copy of a local controller.
    relatives.filter(|_| !entry.controller.local).flat_map(list).collect()
}
