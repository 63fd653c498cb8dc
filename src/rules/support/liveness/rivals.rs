//! What else could be a controller that is not found under the name that it was expected to have.

use super::lease::{self, LeaseStatus};
use super::{Workload, pods};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};

/// The workload that the Lease's holder belongs to, whatever it is called.
pub fn behind(read: &Reader, namespace: &str, holder: &str) -> Read<Option<(Obj, Workload)>> {
    let all = Workload::all_in(read, namespace);
    let pod = read.list(&kinds::POD.within(namespace), |pod| pod.name() == holder)?.pop();
    let is_its = |(object, workload): &(Obj, Workload)| {
        pods::is_named_after(holder, object.name())
            || pod.as_ref().is_some_and(|it| workload.selects(it))
    };
    Ok(all?.into_iter().filter(is_its).max_by_key(|(object, _)| object.name().len()))
}

/// Something in the namespace that may have held the Lease, where its holder names no known workload.
pub fn of_lease(read: &Reader, namespace: &str, lease: &LeaseStatus) -> Read<Option<ObjectId>> {
    let leases = read.list(&kinds::LEASE.within(namespace), |_| true)?;
    let statuses = leases.iter().map(|it| lease::status(read, it)).collect::<Read<Vec<_>>>()?;
    let leaders: Vec<_> =
        statuses.iter().filter(|it| it.fresh).filter_map(|it| it.holder.as_deref()).collect();
    // What leads another Lease is another controller.
    let leads =
        |workload: &str| leaders.iter().any(|leader| pods::is_named_after(leader, workload));
    // A Node's name can look like a Pod's, so a Pod on the host's network always counts.
    let was_a_pod = lease.holder.as_deref().is_some_and(pods::is_generated);
    let may_be_it = |object: &Object, spec: &str| {
        !was_a_pod || object.parse(&format!("{spec}/hostNetwork")).unwrap_or(true)
    };
    let pods = pods::alive_in(read, namespace, |pod| {
        may_be_it(pod, "/spec") && !leads(pods::workload_of(pod.name()))
    });
    let mut workloads = Workload::all_in(read, namespace)?.into_iter().map(|(object, _)| object);
    let can_start = !read.is_terminating(namespace);
    let workload =
        workloads.find(|it| can_start && may_be_it(it, "/spec/template/spec") && !leads(it.name()));
    Ok(workload.or(pods?.pop()).map(|found| found.id.clone()))
}
