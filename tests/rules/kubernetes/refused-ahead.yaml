# Nothing is deleting yet, and a policy singles out the last object of its kind.
ask: Namespace shop
objects:
  ValidatingAdmissionPolicy hold: {spec: {validations: [{expression: "oldObject.metadata.name != 'records'"}]}}
  ValidatingAdmissionPolicyBinding hold: {spec: {policyName: hold, validationActions: [Deny]}}
  ConfigMap shop/a: {}
  ConfigMap shop/records:
    server: {refusesDeletes: "ValidatingAdmissionPolicy 'hold' with binding 'hold' denied request: it is on hold"}
causes: [admission/denied]
variants:
  the policy looks at who asks:
    objects:
      ValidatingAdmissionPolicy hold: {spec: {validations: [{expression: "request.userInfo.username != 'ann'"}]}}
    causes: [admission/denied]
  the garbage collector would delete it:
    ask: ConfigMap shop/a
    objects:
      ConfigMap shop/records: {owners: [ConfigMap a]}
    causes: [admission/denied]
  it is in another namespace, and belongs to this one:
    ask: Namespace lab
    objects:
      Namespace lab: {}
      ConfigMap shop/records: {owners: [Namespace lab]}
    causes: [admission/denied]
  a dependent has a finalizer whose controller is down:
    ask: ConfigMap shop/a
    objects:
      Deployment keda/keda-operator: {state: scaled-to-zero}
      ScaledObject shop/web: {owners: [ConfigMap a], finalizers: [finalizer.keda.sh]}
    causes: [controller/down]
  a dead webhook covers the namespace's own updates:
    objects:
      ConfigMap shop/records: null
      ValidatingWebhookConfiguration all:
        fields:
          webhooks:
            - name: all.example.com
              clientConfig: {service: {namespace: policy, name: guard}}
              rules: [{apiGroups: ["*"], resources: ["*/*"], operations: [UPDATE]}]
      Namespace shop: {server: {refuses: 'failed calling webhook "all.example.com": service "guard" not found'}}
    causes: [admission/webhook-down]
  a dead webhook is called only until the deletion begins:
    ask: PersistentVolumeClaim shop/data
    objects:
      PersistentVolumeClaim shop/data:
        finalizers: [kubernetes.io/pvc-protection]
        server: {refuses: 'failed calling webhook "guard.example.com": service "guard" not found'}
      ValidatingWebhookConfiguration guard:
        fields:
          webhooks:
            - name: guard.example.com
              clientConfig: {service: {namespace: guard, name: guard}}
              rules: [{operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims]}]
              matchConditions: [{name: alive, expression: "!has(object.metadata.deletionTimestamp)"}]
    causes: [admission/webhook-down]
