# A claim's composite waits for its Usage in the foreground, and the Usage waits for the composite.
ask: Database shop/orders
objects:
  Deployment crossplane-system/crossplane: {state: running}
  Database shop/orders:
    deleting: 1h
    finalizers: [finalizer.apiextensions.crossplane.io]
    spec: {resourceRef: {apiVersion: platform.example.org/v1, kind: XDatabase, name: orders-1}}
  XDatabase orders-1: {deleting: 1h, finalizers: [foregroundDeletion]}
  Usage network:
    deleting: 1h
    finalizers: [usage.apiextensions.crossplane.io]
    owners: [XDatabase orders-1]
    labels: {crossplane.io/composite: orders-1}
    spec: {by: {apiVersion: platform.example.org/v1, kind: XDatabase, resourceRef: {name: orders-1}}}
causes: [kubernetes/ownership-cycle]
applies: [kubernetes/ownership-cycle none]
variants:
  the composite is not waiting for it:
    ask: Usage network
    objects:
      XDatabase orders-1: {deleting: "no", finalizers: []}
    causes: [controller/running]
    withholds: [kubernetes/ownership-cycle none]
  the claim is paused:
    objects:
      Database shop/orders: {annotations: {crossplane.io/paused: "true"}}
      XDatabase orders-1: {deleting: "no", finalizers: []}
    causes: [controller/paused]
  a ProviderConfig only waits for a resource that is stuck:
    ask: ProviderConfig default
    objects:
      Deployment crossplane-system/provider-aws-upbound: {state: running}
      ProviderConfig default: {deleting: 1h, finalizers: [in-use.crossplane.io]}
      VPC main:
        deleting: 1h
        finalizers: [finalizer.managedresource.crossplane.io]
        annotations: {crossplane.io/paused: "true"}
        spec: {providerConfigRef: {name: default}}
    causes: [controller/paused]
