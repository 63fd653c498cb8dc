//! Finds the few objects of a long list that are tied to another, without a pass over the list for each.

use std::collections::BTreeSet;

use super::{By, Read, Reader};
use crate::model::{ListQuery, Obj, Object};

impl Reader<'_> {
    /// Returns the listed objects that give one of these names and pass `keep`.
    /// `keep` has to read the label or the field that ties them, or a recording will lack it.
    pub fn list_tied(
        &self,
        query: &ListQuery,
        ties: &[(By, &str)],
        keep: impl Fn(&Object) -> bool,
    ) -> Read<Vec<Obj>> {
        let listed = self.all(query)?;
        let (mut indexes, mut places) =
            (self.snapshot.indexes.borrow_mut(), BTreeSet::<usize>::new());
        for (by, name) in ties.iter().filter(|_| !listed.is_empty()) {
            let index = indexes.entry((query.clone(), *by)).or_insert_with(|| by.index(&listed));
            places.extend(index.get(*name).into_iter().flatten());
        }
        drop(indexes);
        Ok(places.into_iter().map(|place| &listed[place]).filter(|it| keep(it)).cloned().collect())
    }

    /// The same, where an empty result is proof that there are none.
    pub fn list_tied_complete(
        &self,
        query: &ListQuery,
        ties: &[(By, &str)],
        keep: impl Fn(&Object) -> bool,
    ) -> Read<Vec<Obj>> {
        self.as_complete(query, self.list_tied(query, ties, keep)?)
    }

    /// Returns the listed objects that have this owner.
    pub fn list_owned(&self, query: &ListQuery, owner: &Object) -> Read<Vec<Obj>> {
        self.list_tied(query, &[(By::Owner, owner.name())], |it| it.is_owned_by(owner))
    }
}
