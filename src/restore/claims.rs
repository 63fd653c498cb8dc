//! What a saved claim or snapshot needs in order to find its old data.

use super::folder::{Folder, Item};
use crate::diagnosis::taken::claims::ClaimRef;
use crate::diagnosis::taken::owners;
use crate::diagnosis::{Edit, Step};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rescue::RESCUED;
use crate::text;

pub enum Binding {
    /// The claim is Bound to its old volume, or never had one.
    Whole,
    /// It will be, after this step if there is one.
    Ahead(Option<Step>),
    /// It cannot be, for this reason.
    Blocked(String),
}

pub fn volume_of(claim: &Object) -> Option<ObjectId> {
    let name = claim.peek("/spec/volumeName")?.as_str().filter(|name| !name.is_empty())?;
    Some(kinds::PV.id("", name))
}

/// `live` is the claim of that name that is there to stay.
pub fn binding(read: &Reader, folder: &Folder, claim: &Item, live: Option<&Obj>) -> Read<Binding> {
    let (id, Some(wanted)) = (&claim.object.id, volume_of(&claim.object)) else {
        return Ok(Binding::Whole);
    };
    let (bound_to, is_bound) = (live.and_then(|it| volume_of(it)), |it: &Obj| {
        it.peek("/status/phase").is_some_and(|it| it == "Bound")
    });
    if bound_to.as_ref() == Some(&wanted) && live.is_some_and(is_bound) {
        return Ok(Binding::Whole);
    }
    let (volume, saved) = (read.get(&wanted)?, folder.items.get(&wanted));
    let bound = volume.as_ref().map(|it| ClaimRef::of(read, it)).unwrap_or_default();
    if volume.is_none() && !saved.is_some_and(|it| folder.has_retained(it)) {
        return Ok(Binding::Blocked(format!(
            "{id} cannot have its old data, because {}",
            lost(&wanted, saved)
        )));
    }
    if bound.uid.is_some() && bound.id() != *id {
        return Ok(Binding::Blocked(format!(
            "{id} cannot have its old data, because {wanted} now belongs to {}",
            bound.id()
        )));
    }
    if let Some(other) = bound_to.filter(|other| *other != wanted) {
        return Ok(Binding::Blocked(format!(
            "A new {id} is bound to {other}, and is left as it is. The old data is on {wanted}. To have that back, delete the new claim and run restore again. To keep what the new volume holds, first set its reclaim policy to Retain"
        )));
    }
    let Some(volume) = volume else { return Ok(Binding::Ahead(None)) };
    let is_stale = bound.uid.is_some() && bound.uid.as_ref() != live.map(|it| &it.meta.uid);
    let step = (is_stale && !volume.is_deleting()).then(|| {
        // The volume stays reserved for a claim of the same name.
        let edits = ["/spec/claimRef/uid", "/spec/claimRef/resourceVersion"].map(Edit::remove);
        Step::change(
            &volume,
            "Clear the old claim from",
            &["/spec/claimRef/namespace", "/spec/claimRef/name"],
            edits.into(),
        )
    });
    Ok(Binding::Ahead(step))
}

/// Returns why a volume or a snapshot content must not be made again, since it would only look as if it had its data.
pub fn refusal(read: &Reader, folder: &Folder, store: &Item) -> Read<Option<String>> {
    let id = &store.object.id;
    let old = id
        .kind
        .id("", id.name.strip_suffix(RESCUED).filter(|_| id.kind != kinds::PV).unwrap_or(&id.name));
    let is_kept = folder.has_retained(store) || read.get(&old)?.is_some();
    Ok((!is_kept).then(|| text::as_subject(&lost(&old, Some(store)))))
}

fn lost(store: &ObjectId, saved: Option<&Item>) -> String {
    let by_hand = saved.map(|it| {
        format!(" If you find that it is there, apply {} and run restore again", it.path.display())
    });
    format!(
        "{store} has gone, and nothing shows that its data was kept.{}",
        by_hand.unwrap_or_default()
    )
}

/// A snapshot that stays has its own content, so the new one that was saved for it is not needed.
pub fn is_needless(read: &Reader, content: &Object) -> Read<bool> {
    let part = |key: &str| {
        content
            .peek(&format!("/spec/volumeSnapshotRef/{key}"))
            .and_then(|it| it.as_str())
            .unwrap_or("-")
    };
    let snapshot = read.get(&kinds::SNAPSHOT.id(part("namespace"), part("name")))?;
    Ok(snapshot.is_some_and(|it| {
        !owners::is_going(read, &it)
            && it
                .peek("/spec/source/volumeSnapshotContentName")
                .is_none_or(|name| name != content.name())
    }))
}
