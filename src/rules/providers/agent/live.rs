//! A provider that runs, while a Machine stands at its hook.

use super::MACHINE_SOURCE;
use super::binding::Host;
use crate::controller::Controller;
use crate::diagnosis::{Cause, Evidence, Hold, Rule, RuleContext};
use crate::evidence;
use crate::model::Kind;
use crate::rules::support::controller;

pub static RECLAIMING: Rule = Rule {
    id: "agent/reclaiming",
    title: "The provider is waiting for hosts to reboot",
    explanation: "A live provider unbinds the Agent, then waits with no timeout for its host to return to \
                  discovery. Removing the hook now would turn that wait into a deadlock.",
    fixes: &["Wait, or boot the host from the discovery image."],
    remedies: &[],
    reference: MACHINE_SOURCE,
};

pub static NOT_UNBINDING: Rule = Rule {
    id: "agent/not-unbinding",
    title: "The provider runs, but has not unbound the Agents",
    explanation: "A working provider unbinds the Agent as soon as the Machine reaches its hook, so this one is \
                  failing. Its right to the Agents comes from a RoleBinding in their namespace. Rebooting the \
                  host does not help.",
    fixes: &["Restore the provider's right to update Agents, or fix what its log reports."],
    remedies: &[],
    reference: MACHINE_SOURCE,
};

static ROLE_BINDING: Kind = Kind::of("rbac.authorization.k8s.io", "RoleBinding");

pub fn cause(cx: &RuleContext, hold: &Hold, provider: &Controller, host: Option<&Host>) -> Cause {
    let Some(host) = host.filter(|host| provider.is_running() && !host.has_returned()) else {
        return controller::cause(cx, hold, provider);
    };
    let cause = if host.awaits_unbinding() {
        let name = format!("cluster-api-agent-{}", cx.object.namespace());
        let binding = ROLE_BINDING.id(host.agent.namespace(), &name);
        let missing = cx.read.optional(|read| {
            let is_missing = read.is_absent(&binding).unwrap_or(false);
            let fact = format!("{binding}, which gives it that right, does not exist");
            Evidence::from_iter(is_missing.then_some(fact))
        });
        controller::with_errors(Cause::new(&NOT_UNBINDING), cx, provider)
            .fact(host.describe())
            .showing(missing)
            .fix_with(
                "Check that it may update Agents, and restore this RoleBinding if it is gone.",
                binding.kubectl("get"),
            )
            .advise(provider.fix())
    } else {
        Cause::new(&RECLAIMING).fact(host.describe()).fix(
            "Wait, or boot the hosts from the discovery image. Leave the hook: removing it makes a deadlock.",
        )
    };
    controller::with_controller(cause, provider).detail(evidence::field_manager(cx.object, hold))
}
