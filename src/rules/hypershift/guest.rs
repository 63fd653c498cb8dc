//! What a control plane's cleanup still finds in its guest cluster.

use crate::diagnosis::{Cause, Further, RuleContext};
use crate::model::{Kind, Obj, Object, kinds};
use crate::read::{Read, Reader};
use crate::text;

static INGRESS_CONTROLLER: Kind = Kind::of("operator.openshift.io", "IngressController");
static SNAPSHOT: Kind = Kind::of("snapshot.storage.k8s.io", "VolumeSnapshot");

fn remaining(read: &Reader) -> Read<Vec<Obj>> {
    let is_balanced =
        |it: &Object| it.field("/spec/type").is_some_and(|sort| sort == "LoadBalancer");
    let listed = [
        read.list(&INGRESS_CONTROLLER.everywhere(), |_| true),
        read.list(&kinds::SERVICE.everywhere(), is_balanced),
        read.list(&kinds::PVC.everywhere(), Object::is_deleting),
        read.list(&kinds::PV.everywhere(), |_| true),
        read.list(&SNAPSHOT.everywhere(), |_| true),
    ];
    Ok(listed.into_iter().collect::<Read<Vec<_>>>()?.concat())
}

pub fn follow(cx: &mut RuleContext, cause: Cause) -> Cause {
    let (read, control_plane) = (cx.read, cx.object);
    let Some(cluster) = read.remote_for(&control_plane.id) else {
        return cause.seen_better_with(Further::Cluster(control_plane.name().to_owned()));
    };
    let Ok(left) = read.on(cluster, remaining) else { return cause };
    // The cleanup deletes only claims, and waits until no volume at all is left.
    let is_kept = |it: &&Obj| {
        !it.is_deleting()
            && it
                .field("/spec/persistentVolumeReclaimPolicy")
                .is_some_and(|policy| policy == "Retain")
    };
    let kept = left
        .iter()
        .filter(is_kept)
        .map(|it| format!("{} has the policy Retain, so nothing deletes it", it.id.on(cluster)));
    let none = left.is_empty().then(|| {
        format!("No load balancer, volume, snapshot or IngressController is seen on {cluster}")
    });
    let cause = kept.chain(none).fold(cause, Cause::fact_first);
    cx.continues_on(cluster, &text::count(left.len(), "guest resource"), left, "to be deleted");
    cause
}
