ask: Pod shop/report-x2k
objects:
  Pod shop/report-x2k:
    deleting: 1h
    finalizers: [batch.kubernetes.io/job-tracking]
    conditions: {Ready: "False PodFailed"}
causes: [kubernetes/not-released]
variants:
  a policy reports on itself that it blocks the update:
    objects:
      WidgetClass default/require-team:
        warnings: ["PolicyViolation for 1m: Pod shop/report-x2k: [team] fail (blocked); validation error: label team is required"]
    causes: [kubernetes/not-released]
  a mutating webhook makes every update invalid:
    objects:
      Pod shop/report-x2k:
        server: {refuses: 'Pod "report-x2k" is invalid: spec.initContainers: Forbidden: pod updates may not add or remove containers'}
      MutatingWebhookConfiguration injector:
        fields: {webhooks: [{name: inject.example.com, rules: [{apiGroups: [""], operations: [CREATE, UPDATE], resources: [pods]}]}]}
    causes: [admission/denied]
  kube-controller-manager is down:
    objects:
      Pod kube-system/kube-controller-manager-one:
        labels: {component: kube-controller-manager}
        conditions: {Ready: "False"}
    causes: [kubernetes/not-released]
  a namespace is empty, and only the log says what its controller fails at:
    ask: Namespace till
    objects:
      Namespace till: {deleting: 1h}
      Pod kube-system/kube-controller-manager-one:
        labels: {component: kube-controller-manager}
        spec: {nodeName: one, containers: [{name: manager}]}
        log: |
          E0302 11:59:00.000000 1 namespace_controller.go:1] deletion of namespace till failed: admission webhook "claims.example.com" denied the request: resource name may not be empty
    causes: [chain/finishing]
  a namespace is slow, and its controller logs what it always does:
    ask: Namespace till
    objects:
      Namespace till: {deleting: 1h}
      Pod kube-system/kube-controller-manager-one:
        labels: {component: kube-controller-manager}
        spec: {nodeName: one, containers: [{name: manager}]}
        log: |
          E0302 11:59:00.000000 1 namespace_controller.go:164] "Unhandled Error" err="deletion of namespace till failed: unexpected items still remain in namespace: till for gvr: /v1, Resource=pods" logger="UnhandledError"
    causes: [chain/finishing]
  a namespace is young, so an error of its controller is no alarm:
    ask: Namespace till
    objects:
      Namespace till: {deleting: 2m}
      Pod kube-system/kube-controller-manager-one:
        labels: {component: kube-controller-manager}
        spec: {nodeName: one, containers: [{name: manager}]}
        log: |
          E0302 11:59:00.000000 1 namespace_controller.go:1] deletion of namespace till failed: client rate limiter Wait returned an error
    causes: [chain/finishing]
  a webhook denies the same update to the user:
    objects:
      Pod shop/report-x2k: {server: {refuses: 'admission webhook "team.example.com" denied the request: label team is required'}}
      ValidatingWebhookConfiguration policy:
        fields: {webhooks: [{name: team.example.com, rules: [{operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}
    causes: [admission/denied]
  a mutating webhook matches its updates, and no dry run can be made:
    objects:
      Pod shop/report-x2k: {server: {refusesDryRuns: true}}
      MutatingWebhookConfiguration identity:
        fields: {webhooks: [{name: identity.example.com, rules: [{operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}
    causes: [kubernetes/not-released]
