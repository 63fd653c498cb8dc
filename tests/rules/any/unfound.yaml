# The operator's role went with the namespace, so no right leads to it. Its log shows who it is.
ask: Gizmo shop/blue
objects:
  Namespace shop: {deleting: 1h}
  Gizmo shop/blue: {deleting: 1h, finalizers: [other.example.org/cleanup]}
  Deployment tools/other-operator:
    state: running
    log: |
      2026-03-02T11:59:00Z ERROR failed to release shop/blue: gizmos.other.example.org "blue" is forbidden: User "system:serviceaccount:tools:default" cannot update resource "gizmos" in API group "other.example.org" in the namespace "shop"
  ClusterRole reader: {fields: {rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}}
  ClusterRoleBinding reader:
    fields:
      roleRef: {apiGroup: "", kind: ClusterRole, name: reader}
      subjects: [{kind: ServiceAccount, namespace: tools, name: default}]
causes: [controller/failing]
variants:
  the namesake says nothing about it:
    objects:
      Deployment tools/other-operator: {log: '2026-03-02T11:59:00Z INFO Serving'}
    causes: [controller/not-found]
  only the Lease of a sibling project is held, from outside the cluster:
    objects:
      Deployment tools/other-operator: null
      Gizmo shop/blue: {finalizers: [pottery.acme.com/glaze]}
      Lease tools/9f8e.billing.acme.com: {spec: {holderIdentity: laptop_1, renewTime: 2s ago}}
    causes: [controller/running]
    says: [The holder of Lease tools/9f8e.billing.acme.com may be]
  a workload that has marked a built-in object is scaled to zero:
    ask: ConfigMap till/rates
    objects:
      ConfigMap till/rates:
        deleting: 1h
        finalizers: [framework.example.net/marker]
        annotations: {rate-keeper.example.net/seen: "true"}
      Deployment tools/rate-keeper: {state: scaled-to-zero}
      ClusterRole reader: {fields: {rules: [{apiGroups: [""], resources: [configmaps], verbs: [patch]}]}}
    causes: [controller/not-found]
