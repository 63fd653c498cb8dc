//! A teardown in the wrong order: the deletion would take away what it needs in order to finish.

use super::{Check, Kinds, Phase, controller};
use crate::diagnosis::{Cause, Rule, RuleContext};
use crate::references;

use crate::read::Read;

pub static CHECK: Check =
    Check { kinds: Kinds::Any, phase: Phase::Admission, rules: &[&CREDENTIALS], run: credentials };

static CREDENTIALS: Rule = Rule {
    id: "order/credentials-go-first",
    title: "Credentials that the cleanup may need would be missing",
    explanation: "An object with a finalizer names a Secret or ServiceAccount that would be deleted \
        at once, or credentials that have gone. Whether its controller needs that to clean up cannot be seen. \
        Reported only before the deletion.",
    fixes: &["Keep or restore the credentials until the objects that name them are gone."],
    remedies: &[],
    reference: controller::FINALIZERS,
};

fn credentials(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    if !cx.is_preflight()
        || cx.skips_cleanup
        || object.id.kind.is_built_in()
        || object.meta.finalizers.is_empty()
    {
        return Ok(());
    }
    for id in references::credentials_under(object, "") {
        let fate = match read.get(&id) {
            // Many Secrets are named only for installing, or are yet to be made.
            Ok(None) if !references::credentials_under(object, "credential").contains(&id) => {
                continue;
            }
            Ok(None) => "does not exist",
            Ok(Some(found)) if !found.meta.finalizers.is_empty() => continue,
            _ if cx.would_delete(&id.namespace) => "goes with the namespace",
            _ if cx.would_delete_object(&id) => "would be deleted at the same time",
            _ => continue,
        };
        let cause = Cause::new(&CREDENTIALS)
            .fact(format!("{} names {id}, which {fate}", object.id))
            .with_related([id]);
        cx.report(cause.warn_before_delete().documented_fix());
    }
    Ok(())
}
