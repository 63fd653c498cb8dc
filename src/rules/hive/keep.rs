//! A ClusterDeployment's deletion destroys its cluster, unless it is told to preserve that.

use super::switch::Spec;
use super::{CLUSTER_DEPLOYMENT, FINALIZER};
use crate::diagnosis::{Hold, Loss, Protection, Setting};
use crate::model::{Obj, Object};
use crate::read::{Read, Reader};

pub fn covers(object: &Object, finalizer: &str) -> bool {
    object.is(&CLUSTER_DEPLOYMENT) && finalizer == FINALIZER
}

pub fn loss(read: &Reader, listed: &Obj) -> Read<Option<Loss>> {
    if !listed.meta.finalizers.iter().any(|name| covers(listed, name)) {
        return Ok(None);
    }
    let Some(deployment) = read.whole(listed)? else { return Ok(None) };
    let is_destroyed = read.spec::<Spec>(&deployment)?.is_deprovisioned();
    let setting = Setting {
        id: listed.id.clone(),
        object: Some(deployment),
        field: "spec.preserveOnDelete".to_owned(),
        pointer: "/spec/preserveOnDelete".to_owned(),
        value: true.into(),
        relies_on: &[],
    };
    // Destroying it is what the deletion is for, so `why` does not warn of that.
    let loss = Loss {
        is_data: false,
        done_by: vec![(listed.id.clone(), Hold::finalizer(FINALIZER))],
        protection: Some(Protection::Set(Box::new(setting))),
        ..Loss::new(&listed.id, "the cluster in the cloud")
    };
    Ok(is_destroyed.then_some(loss))
}
