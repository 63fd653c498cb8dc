//! Climbs from the object that was named to every deletion that takes it, since each of those takes more.

use anyhow::{Result, bail};
use indexmap::IndexMap;

use super::installers::uninstalled_with;
use crate::diagnosis::taken::{Search, Taken, claims, owners};
use crate::diagnosis::{Presence, Target};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::{self, Registry};

#[derive(Default)]
pub struct Start {
    /// The outermost comes last.
    pub present: Vec<Obj>,
    pub gone: Vec<ObjectId>,
    /// The same scale-down or uninstall takes these, and they do not take the target.
    pub beside: Vec<Obj>,
}

impl Start {
    pub fn of(read: &Reader, target: &Target, rules: &Registry) -> Result<Self> {
        let id = &target.id;
        let mut start = Self::default();
        match &target.presence {
            Presence::Unreadable => {
                let cause = target.gaps.first().map(|it| it.message.as_str()).unwrap_or_default();
                bail!("{id} cannot be read ({cause}); ask someone who may read it to run this")
            }
            Presence::Absent(_) => start.gone.push(id.clone()),
            Presence::Present { object, deletion } => {
                start.beside.extend(scaled_away_beside(read, object));
                start.beside.extend(uninstalled_with(read, object));
                if deletion.is_some()
                    || owners::is_going(read, object)
                    || deleting_crd(read, object).is_some()
                {
                    start.present.extend([object].into_iter().chain(deletion).cloned());
                } else if object.is(&kinds::PV) && claims::has_lost_its_claim(read, object) {
                    start.present.push(object.clone());
                } else if let left @ [_, ..] = &volumes_of_its_own_claims(read, object)[..] {
                    start.present.extend(left.iter().cloned());
                } else if replaces_another(read, object) {
                    start.gone.push(id.clone());
                }
            }
        }
        start.climb(read);
        for holder in rules.deleting_with_inventories(read) {
            let reach = Taken::by(read, [holder.clone()], Search::Everything, rules);
            if reach.includes(id) || reach.gone().any(|gone| gone == id) {
                start.present.push(holder);
            }
        }
        start.climb(read);
        Ok(start)
    }

    fn climb(&mut self, read: &Reader) {
        let namespaces = self.gone.iter().filter(|id| !id.namespace.is_empty());
        let namespaces =
            Vec::from_iter(namespaces.map(|id| kinds::NAMESPACE.id("", &id.namespace)));
        for id in namespaces {
            match read.get(&id) {
                Ok(None) if !self.gone.contains(&id) => self.gone.push(id),
                found => self.present.extend(found.ok().flatten().filter(|it| it.is_deleting())),
            }
        }
        let mut found: IndexMap<_, _> =
            self.present.drain(..).map(|it| (it.id.clone(), it)).collect();
        let mut next = 0;
        while let Some(object) = found.get_index(next).map(|(_, it)| it.clone()) {
            let references = object.meta.owner_references.iter();
            let above = references.filter_map(|it| owners::find(read, &object, it).ok()?);
            let namespace = Some(object.namespace()).filter(|it| !it.is_empty());
            let namespace = namespace.and_then(|name| read.namespace(name).ok()?);
            let takers = above.chain(namespace).filter(|it| owners::is_going(read, it));
            let takers =
                takers.filter(|it| !it.has_finalizer("orphan")).chain(deleting_crd(read, &object));
            found.extend(takers.map(|it| (it.id.clone(), it)));
            let gone = owners::gone(read, &object).into_iter().filter(|id| !self.gone.contains(id));
            self.gone.extend(Vec::from_iter(gone));
            next += 1;
        }
        self.present = found.into_values().collect();
    }

    /// Returns the deletion that takes all the rest, if its object is still there.
    pub fn root(&self) -> Option<&Obj> {
        let deleting = self.present.iter().filter(|it| it.is_deleting());
        // The last of those that began at the same time is the outermost.
        deleting.rev().min_by_key(|it| it.deleting_since()).or(self.present.last())
    }
}

fn deleting_crd(read: &Reader, object: &Object) -> Option<Obj> {
    let served = read.types().get(&object.id.kind).filter(|it| !it.kind.is_built_in())?;
    let id = kinds::CRD.id("", &format!("{}.{}", served.plural, served.kind.group));
    // Few people may read CRDs, and such a deletion is rare.
    read.quietly(|read| read.get(&id)).ok()?.filter(|crd| crd.is_deleting())
}

/// Returns the volumes that a StatefulSet which stays has lost, as it does when it is scaled down.
fn volumes_of_its_own_claims(read: &Reader, object: &Obj) -> Vec<Obj> {
    let set = object.is(&kinds::STATEFUL_SET).then_some(object);
    set.map(|set| claims::volumes_left_by(read, &set.id, Some(set))).unwrap_or_default()
}

/// Tells whether an earlier object of the same name has left a volume, as when a controller has made an empty claim.
fn replaces_another(read: &Reader, object: &Obj) -> bool {
    let left = claims::volumes_left_by(read, &object.id, None);
    left.iter().any(|volume| volume.meta.creation_timestamp < object.meta.creation_timestamp)
}

/// Returns a terminating Pod that takes its claim along, in the StatefulSet that the object is or belongs to.
fn scaled_away_beside(read: &Reader, object: &Obj) -> Option<Obj> {
    [&kinds::STATEFUL_SET, &kinds::POD, &kinds::PVC].contains(&&object.id.kind).then_some(())?;
    let pods = read.list(&kinds::POD.within(object.namespace()), |_| true).ok()?;
    let claims = read.list(&kinds::PVC.within(object.namespace()), |_| true).ok()?;
    let set_of = |pod: &Obj| {
        let mut owners = pod.meta.owner_references.iter();
        owners.find(|owner| owner.kind() == kinds::STATEFUL_SET).map(|set| set.name.clone())
    };
    let is_taken = |pod: &&Obj| {
        claims.iter().any(|claim| claim.is_owned_by(pod) && !rules::is_ephemeral(read, claim))
    };
    let mut leaving = pods.iter().filter(is_taken);
    let set = match object.is(&kinds::STATEFUL_SET) {
        true => object.name().to_owned(),
        false => {
            set_of(leaving.clone().find(|pod| pod.id == object.id || object.is_owned_by(pod))?)?
        }
    };
    leaving.find(|pod| pod.is_deleting() && set_of(pod).as_ref() == Some(&set)).cloned()
}
