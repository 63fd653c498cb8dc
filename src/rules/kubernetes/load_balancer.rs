//! A Service waits for the cloud controller to delete its load balancer.

use k8s_openapi::api::core::v1::LoadBalancerIngress;

use crate::cluster::{Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::Check;

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "kubernetes/load-balancer",
    title: "The cloud load balancer has not been deleted",
    explanation: "The cloud controller manager deletes it, and reports failures as Events. With no such \
        controller there is no Event, and changing the Service's type does not help. It often runs \
        outside the cluster, so the finalizer comes off only when named.",
    remedies: &[(
        Cost::Manual,
        "Restore the cloud controller or its credentials, or delete the load balancer by hand.",
    )],
    reference: "https://kubernetes.io/docs/tasks/access-application-cluster/create-external-load-balancer/",
};

const FINALIZER: &str = "service.kubernetes.io/load-balancer-cleanup";

fn run(exam: &mut Exam) -> Read<()> {
    if !exam.claim_on(&kinds::SERVICE, FINALIZER) {
        return Ok(());
    }
    let (read, service) = (exam.read, exam.object);
    let hold = Hold::finalizer(FINALIZER);
    let ingress: Vec<LoadBalancerIngress> = read.view(service, "/status/loadBalancer/ingress")?;
    let addresses: Vec<_> = ingress.into_iter().filter_map(|it| it.hostname.or(it.ip)).collect();
    let id = if addresses.is_empty() { service.id.to_string() } else { addresses.join(", ") };
    exam.at_stake(&hold, [Leftover::new("load balancer", &id, "It stays, and is still billed.")]);
    if !service.is_deleting() {
        return Ok(());
    }
    let complaints = symptoms::complaints(read, service);
    let silence = complaints
        .is_empty()
        .then_some("No Warning Event is seen: the cloud controller may not be running");
    let cause = Cause::new(&RULE, RULE.title)
        .fact(symptoms::provenance(service, &hold))
        .facts(addresses.iter().map(|address| format!("{} has the address {address}", service.id)))
        .facts(complaints)
        .facts(silence);
    exam.report(cause.held_by(hold).repair(RULE.remedies[0].1).forceable());
    Ok(())
}
