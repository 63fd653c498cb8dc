//! A plan removes a dead webhook ahead of time only if the server is known to call it.

use super::harness::{block_on, steps};
use super::runs::{change, inline};

#[test]
fn a_webhook_that_has_not_been_reached_is_planned_only_if_it_matches() {
    let conditional = "matchConditions: [{expression: \"object.metadata.name == 'web'\"}]";
    let refusal = "{refuses: 'failed calling webhook \"guard.example.com\": no service'}";
    for (in_rule, in_webhook, server, is_planned) in [
        ("apiVersions: [v1alpha1], scope: Namespaced", "", "{}", true),
        ("apiVersions: [v1alpha1], scope: Cluster", "", "{}", false),
        ("apiVersions: [v9]", "", "{}", false),
        ("apiVersions: ['*']", conditional, "{}", false),
        ("apiVersions: ['*']", conditional, refusal, true),
    ] {
        block_on(async {
            let harness = inline("{uses: [keda], ask: Namespace shop}");
            let rule = format!(
                "{{apiGroups: [keda.sh], resources: ['*'], operations: [UPDATE], {in_rule}}}"
            );
            let backend = "clientConfig: {service: {namespace: policy, name: guard}}";
            let webhook =
                format!("{{name: guard.example.com, {backend}, rules: [{rule}], {in_webhook}}}");
            change(
                &mut harness.server(),
                &format!(
                    "Namespace shop: {{deleting: 1h}}\n\
                     ScaledObject shop/web: {{deleting: 'no', server: {server}}}\n\
                     ValidatingWebhookConfiguration guard: {{fields: {{webhooks: [{webhook}]}}}}"
                ),
            );
            let diagnosis = harness.look(&harness.connect().await).await.unwrap();
            let planned = format!("{:?}", Vec::from_iter(steps(&diagnosis).keys()));
            assert!(planned.contains("finalizer.keda.sh"), "{planned}");
            assert_eq!(planned.contains("guard.example.com"), is_planned, "{webhook} {server}");
        });
    }
}
