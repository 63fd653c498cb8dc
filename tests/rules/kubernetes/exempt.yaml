# A policy refuses the user's dry run, and its words show that it may let the operator through.
uses: [widget]
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, namespace: operators, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
objects:
  ValidatingAdmissionPolicy guard:
    spec: {matchConditions: [{expression: "request.userInfo.username != 'shop-operator'"}]}
  ValidatingAdmissionPolicyBinding guard: {spec: {policyName: guard, validationActions: [Deny]}}
  Widget shop/blue:
    server: {refuses: "ValidatingAdmissionPolicy 'guard' with binding 'guard' denied request: hands off"}
causes: [controller/running, admission/denied]
variants:
  the policy treats everyone alike:
    objects:
      ValidatingAdmissionPolicy guard: {spec: {matchConditions: null}}
    causes: [admission/denied]
  the operator reports the same refusal:
    objects:
      Widget shop/blue:
        warnings: ["UpdateFailed for 1m: failed to update: ValidatingAdmissionPolicy 'guard' with binding 'guard' denied request: hands off"]
    causes: [admission/denied]
  a dead webhook that may skip the operator is not removed:
    objects:
      ValidatingWebhookConfiguration guard:
        fields:
          webhooks:
            - name: guard.example.com
              clientConfig: {service: {namespace: policy, name: guard}}
              rules: [{apiGroups: [example.com], resources: [widgets], operations: [UPDATE]}]
              matchConditions: [{expression: "request.userInfo.username != 'shop-operator'"}]
      Widget shop/blue:
        server: {refuses: 'failed calling webhook "guard.example.com": service "guard" not found'}
    causes: [controller/running, admission/webhook-down]
  the policy has lost the kind of its parameters, and so refuses everyone:
    objects:
      Widget shop/blue:
        server:
          refuses: >-
            widgets.example.com "blue" is forbidden: ValidatingAdmissionPolicy 'guard' denied request: failed to
            configure policy: failed to find resource referenced by paramKind: 'gone.example.com/v1, Kind=Limit'
    causes: [admission/denied]
