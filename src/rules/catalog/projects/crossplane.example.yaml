a managed resource does not finish:
  ask: Bucket.s3.aws.upbound.io invoices
  objects:
    Bucket.s3.aws.upbound.io invoices:
      deleting: 1h
      finalizers: [finalizer.managedresource.crossplane.io]
      spec: {deletionPolicy: Delete, managementPolicies: ["*"]}
    ProviderRevision.pkg.crossplane.io provider-aws-s3-1a2b: {}
    CustomResourceDefinition buckets.s3.aws.upbound.io: {owners: [ProviderRevision.pkg.crossplane.io provider-aws-s3-1a2b]}
    Deployment crossplane-system/provider-aws-s3-1a2b: {state: running, owners: [ProviderRevision.pkg.crossplane.io provider-aws-s3-1a2b]}
  causes: [controller/running]
  destroys: [Bucket invoices]
  says: [Sets spec.deletionPolicy]
  switches: [spec.deletionPolicy orphan]
  variants:
    its policies name Delete:
      objects:
        Bucket.s3.aws.upbound.io invoices: {spec: {managementPolicies: [Observe, Delete]}}
      causes: [controller/running]
      says: [Sets spec.managementPolicies]
      destroys: [Bucket invoices]
      switches: [spec.managementPolicies orphan]
    it is paused:
      objects:
        Bucket.s3.aws.upbound.io invoices: {annotations: {crossplane.io/paused: "true"}}
      causes: [controller/paused]
      says: ["own switch (this destroys the data)"]
      destroys: [Bucket invoices]
      switches: ["metadata.annotations[crossplane.io/paused] disrupt"]
    empty policies pause it, and delete nothing:
      objects:
        Bucket.s3.aws.upbound.io invoices: {spec: {managementPolicies: []}}
      causes: [controller/paused]
      says: [An empty spec.managementPolicies stops]
      switches: [spec.managementPolicies disrupt]
    empty policies are foreseen:
      objects:
        Bucket.s3.aws.upbound.io invoices: {deleting: "no", spec: {managementPolicies: []}}
      causes: [controller/paused]
      says: [An empty spec.managementPolicies]

a composed Usage waits for its user:
  ask: Usage network
  objects:
    Deployment crossplane-system/crossplane: {state: running}
    Usage network:
      deleting: 1h
      finalizers: [usage.apiextensions.crossplane.io]
      labels: {crossplane.io/composite: orders-1}
      spec: {by: {apiVersion: platform.example.org/v1, kind: XDatabase, resourceRef: {name: orders-1}}}
    XDatabase orders-1: {}
  causes: [controller/running]
  says: [waits for XDatabase orders-1]
  variants:
    a Usage on its own does not:
      objects:
        Usage network: {labels: {crossplane.io/composite: null}}
      causes: [controller/running]
      says: [Crossplane is running]
      neverSays: [XDatabase]
    it is paused:
      objects:
        Usage network: {annotations: {crossplane.io/paused: "true"}}
      causes: [controller/paused]
      says: [resumes its cleanup]
      switches: ["metadata.annotations[crossplane.io/paused] disrupt"]

a composite is paused:
  ask: XDatabase orders-1
  objects:
    Deployment crossplane-system/crossplane: {state: running}
    XDatabase orders-1:
      deleting: 1h
      finalizers: [composite.apiextensions.crossplane.io]
      annotations: {crossplane.io/paused: "true"}
  causes: [controller/paused]
  says: [resumes its cleanup]
  switches: ["metadata.annotations[crossplane.io/paused] disrupt"]

a claim is paused:
  ask: Database shop/orders
  objects:
    Deployment crossplane-system/crossplane: {state: running}
    Database shop/orders:
      deleting: 1h
      finalizers: [finalizer.apiextensions.crossplane.io]
      annotations: {crossplane.io/paused: "true"}
  causes: [controller/paused]
  says: [resumes its cleanup]
  switches: ["metadata.annotations[crossplane.io/paused] disrupt"]

in-use.crossplane.io is left on a ProviderConfig:
  ask: ProviderConfig default
  objects:
    ProviderConfig default: {deleting: 1h, finalizers: [in-use.crossplane.io]}
  causes: [controller/not-found]
  says: ["The resources that use it lose their credentials, and can no longer be deleted"]

defined.apiextensions.crossplane.io is left on a CompositeResourceDefinition:
  ask: CompositeResourceDefinition.apiextensions.crossplane.io xdatabases
  objects:
    Deployment operators/crossplane: {state: scaled-to-zero}
    CompositeResourceDefinition.apiextensions.crossplane.io xdatabases: {deleting: 1h, finalizers: [defined.apiextensions.crossplane.io]}
  causes: [controller/down]
  says: [Its CRDs are still garbage-collected]

revision.pkg.crossplane.io is left on a ProviderRevision:
  ask: ProviderRevision.pkg.crossplane.io provider-aws-s3-1a2b
  objects:
    Deployment operators/crossplane: {state: scaled-to-zero}
    ProviderRevision.pkg.crossplane.io provider-aws-s3-1a2b: {deleting: 1h, finalizers: [revision.pkg.crossplane.io]}
  causes: [controller/down]
  says: [A stale entry probably stays in the Lock]
