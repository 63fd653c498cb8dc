//! What an entry's cleanup deletes for good, and the switches that keep it.

use super::Catalog;
use super::format::{Keep, names_kind};
use super::path::FieldPath;
use crate::diagnosis::{Hold, Loss, Protection, Setting};
use crate::model::{Obj, Object};
use crate::read::Reader;

impl Keep {
    fn applies(&self, object: &Object) -> bool {
        let matches = |(path, pattern): (&FieldPath, &String)| path.matches(object, pattern);
        object.field(&self.field.pointer()) != Some(&self.value)
            && self.matching.iter().all(matches)
            && !self.unless.iter().any(matches)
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

pub fn losses(read: &Reader, listed: &Obj, catalog: &Catalog) -> Vec<Loss> {
    let loss = |finalizer: &str| {
        let destroys =
            catalog.entry_for(read.types(), listed, finalizer).ok()??.destroys.as_ref()?;
        let object = read.whole(listed).ok()??;
        let keep = destroys.keep.iter().find(|it| it.applies(&object));
        let is_data = destroys
            .data_kinds
            .as_ref()
            .is_none_or(|all| all.iter().any(|it| names_kind(it, &object.id.kind)));
        (keep.is_some() || destroys.keep.is_empty() && is_data).then(|| Loss {
            is_data,
            protection: keep.map(|it| it.on(&object)),
            done_by: vec![(object.id.clone(), Hold::finalizer(finalizer))],
            ..Loss::new(&object.id, &destroys.what)
        })
    };
    listed.operators_finalizers().filter_map(loss).collect()
}
