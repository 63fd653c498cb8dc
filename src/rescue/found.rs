//! Reads all that is within a deletion's reach, and makes a manifest of each object.

use std::collections::HashSet;

use super::manifests::{self, Manifest};
use super::start::Start;
use crate::abandon::manifest;
use crate::diagnosis::Loss;
use crate::diagnosis::taken::{Search, Taken, claims};
use crate::model::{Gap, Obj, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::{self, Registry};

/// This is what one look at the deletion's reach has found.
#[derive(Default)]
pub struct Found {
    pub objects: Vec<Obj>,
    pub manifests: Vec<Manifest>,
    /// These carry a Secret inside them.
    pub private: Vec<Obj>,
    pub losses: Vec<Loss>,
    pub gaps: Vec<Gap>,
}

pub fn reach(read: &Reader, start: &Start, chain: &[Obj], rules: &Registry) -> Taken {
    let mut objects = [&start.present[..], &start.beside, chain].concat();
    // A deleted volume stays until its claim has gone, and nothing makes a bare Pod again once it has let go of a claim.
    let volumes = objects.iter().filter(|it| it.is(&kinds::PV));
    objects.extend(Vec::from_iter(
        volumes.flat_map(|it| rules::claim_of_volume(read, it).unwrap_or_default()),
    ));
    let take =
        |objects| Taken::after(start.gone.clone()).and_by(read, objects, Search::Everything, rules);
    let taken = take(objects.clone());
    let claims = taken.objects().filter(|it| it.is(&kinds::PVC) && !taken.empties(it.namespace()));
    let pods = claims.flat_map(|claim| rules::pods_of_claim(read, claim).unwrap_or_default());
    let bare = Vec::from_iter(
        pods.filter(|it| it.meta.owner_references.is_empty() && !taken.includes(&it.id)),
    );
    if bare.is_empty() { taken } else { take([objects, bare].concat()) }
}

pub fn find(read: Reader, taken: &Taken, target: &ObjectId, rules: &Registry) -> Found {
    let mut found = Found { losses: Loss::of_all(&read, taken, rules), ..Found::default() };
    let whole =
        |it: &Obj| if it.is(&kinds::SECRET) { Some(it.clone()) } else { read.whole(it).ok()? };
    found.objects = taken.objects().filter_map(whole).collect();
    // Whoever names an ephemeral claim cares about its data.
    for claim in
        found.objects.iter().filter(|it| it.id == *target && rules::is_ephemeral(&read, it))
    {
        found.losses.extend(rules::stored_data(&read, claim).unwrap_or_default());
    }
    let with_losses = HashSet::<_>::from_iter(found.losses.iter().map(|loss| &loss.object));
    for object in found.objects.iter().filter(|it| !it.is(&kinds::SECRET)) {
        let is_wanted = object.id == *target || with_losses.contains(&object.id);
        let is_applied = manifests::is_applied(&read, object, is_wanted);
        match manifest::is_private(object) {
            true => found.private.extend(is_applied.then(|| object.clone())),
            false => found.manifests.extend(manifests::of(&read, object, is_applied)),
        }
    }
    // Of several volumes that have had a claim of one name, the newest gets it.
    let is_left = |it: &&Obj| it.is(&kinds::PV) && claims::has_lost_its_claim(&read, it);
    let mut left = Vec::from_iter(found.objects.iter().filter(is_left));
    left.sort_by_key(|it| std::cmp::Reverse(it.meta.creation_timestamp));
    let claims = Vec::from_iter(left.into_iter().filter_map(|it| manifests::claim_for(&read, it)));
    let homes = claims.iter().map(|claim| &claim.id.namespace);
    let homes = homes.filter(|name| matches!(read.namespace(name), Ok(None)));
    found.manifests.extend(Vec::from_iter(homes.filter_map(|name| manifests::namespace(name))));
    found.manifests.extend(claims);
    let mut seen = HashSet::new();
    found.manifests.retain(|it| seen.insert(it.id.clone()));
    found.gaps = read.finish().gaps;
    found
}
