//! A Service waits for the cloud controller to delete its load balancer.

use k8s_openapi::api::core::v1::LoadBalancerIngress;

use crate::diagnosis::{Cause, Leftover, Rule, RuleContext};
use crate::evidence;
use crate::messages::Errors;
use crate::model::kinds;
use crate::read::Read;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&kinds::SERVICE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "kubernetes/load-balancer",
    title: "The cloud load balancer has not been deleted",
    explanation: "The cloud controller manager deletes it, and reports failures as Events. With no such \
        controller there is no Event, and changing the Service's type does not help. It often runs \
        outside the cluster, so the finalizer comes off only when named.",
    fixes: &[
        "Restore the cloud controller or its credentials, or delete the load balancer by hand.",
    ],
    remedies: &[],
    reference: "https://kubernetes.io/docs/tasks/access-application-cluster/create-external-load-balancer/",
};

const FINALIZER: &str = "service.kubernetes.io/load-balancer-cleanup";

fn run(cx: &mut RuleContext) -> Read<()> {
    let Some(hold) = cx.claim_finalizer(FINALIZER) else { return Ok(()) };
    let (read, service) = (cx.read, cx.object);
    let ingress: Vec<LoadBalancerIngress> = read.view(service, "/status/loadBalancer/ingress")?;
    let addresses: Vec<_> = ingress.into_iter().filter_map(|it| it.hostname.or(it.ip)).collect();
    let id = if addresses.is_empty() { service.id.to_string() } else { addresses.join(", ") };
    cx.leaves_if_forced(
        &hold,
        [Leftover::new("load balancer", &id, "It stays, and is still billed.")],
    );
    if !service.is_deleting() {
        return Ok(());
    }
    let errors = Errors::of(read, service, None);
    let silence = errors.best().is_none().then(|| match read.is_terminating(service.namespace()) {
        true => "A terminating namespace admits no Events, so only the cloud controller's log can show an error",
        false => "No Warning Event is seen: the cloud controller may not be running",
    });
    let cause = Cause::new(&RULE)
        .detail(evidence::field_manager(service, &hold))
        .facts(silence)
        .facts(addresses.iter().map(|address| format!("{} has the address {address}", service.id)));
    let cause = errors
        .lead(read, service, cause, "the cloud controller")
        .if_forced("The load balancer then stays, and is still billed.");
    let cause = cause.or_documented_fix();
    cx.report(cause.held_by(hold).stalled());
    Ok(())
}
