apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [finalizer.managedresource.crossplane.io]
    controller: &provider {name: the Crossplane provider, fromCrdOwner: true, siblings: [crossplane, crossplane-rbac-manager]}
    guards: The deletion of the external resource.
    ifForced: The external resource stays, and is still billed.
    destroys:
      what: the external resource
      # Any other cloud resource is taken to hold data.
      noDataKinds: [
        VPC, VPCEndpoint, VPCPeeringConnection, Subnet, '*SubnetGroup', '*ParameterGroup', '*SecurityGroup', '*SecurityGroup*Rule',
        Route, RouteTable, '*RouteTableAssociation', InternetGateway, NATGateway, NetworkACL, NetworkInterface,
        LoadBalancer, Listener, TargetGroup, Role, Policy, InstanceProfile, '*PolicyAttachment', RolePolicy,
        Subnetwork, NatGateway, VirtualNetwork, VirtualNetworksSubnet, Firewall, LB, LBListener, LBTargetGroup, RoleAssignment,
        'IAMPolicy*', '*IAMMember', BucketPolicy, BucketACL, BucketPublicAccessBlock]
      # Policies that do not delete always list Observe, or are empty.
      keep:
        - {field: spec.managementPolicies, value: [Observe], where: {spec.managementPolicies: Delete}}
        - {field: spec.deletionPolicy, value: Orphan, where: {spec.deletionPolicy: Delete}, unless: {spec.managementPolicies: [Observe, []]}}
        - {field: spec.managementPolicies, value: [Observe], unless: {spec.deletionPolicy: '*', spec.managementPolicies: [Observe, []]}}
    removal: orphan
    pauses:
      - &paused
        field: &annotation 'metadata.annotations[crossplane.io/paused]'
        value: 'true'
        switch: {field: *annotation, remove: true, disrupts: resumes its cleanup}
      - field: spec.managementPolicies
        value: []
        name: An empty spec.managementPolicies
        fix: Set spec.managementPolicies to [Observe] to keep the external resource, or to ["*"] to have it deleted.
        switch: {field: spec.managementPolicies, value: [Observe]}
    failure:
      conditions: [{type: Synced, status: 'False', reasons: [ReconcileError]}, {type: LastAsyncOperation, status: 'False', reasons: [AsyncDeleteFailure, DestroyFailure]}]
      events: [CannotDeleteExternalResource, CannotObserveExternalResource, CannotConnectToProvider]
    switches:
      - {field: spec.deletionPolicy, value: Orphan, unless: {spec.managementPolicies: Delete}}
      - {field: spec.managementPolicies, value: [Observe]}
    record: ['metadata.annotations[crossplane.io/external-name]']
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/managed-resources/managed-resources.md
  - names: [in-use.crossplane.io]
    kinds: [ProviderConfig, ClusterProviderConfig]
    controller: *provider
    guards: The credentials of the managed resources that use it.
    ifForced: The resources that use it lose their credentials, and can no longer be deleted.
    link: https://github.com/crossplane/provider-template/pull/171
  - names: [usage.apiextensions.crossplane.io]
    kinds: [Usage, ClusterUsage]
    controller: &crossplane {name: Crossplane, workloads: [crossplane], leases: [crossplane-leader-election-core]}
    guards: Keeping the used object. A composed Usage also waits until the object in `spec.by` has gone.
    ifForced: The used object may go before its user.
    removal: orphan
    pauses: [*paused]
    references: [{field: spec.by, evenIfNotDeleting: true, where: {'metadata.labels[crossplane.io/composite]': '?*'}}]
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/managed-resources/usages.md
  - names: [composite.apiextensions.crossplane.io]
    controller: *crossplane
    guards: The teardown of the composite resource.
    ifForced: Its composed objects are still garbage-collected, which deletes their cloud resources.
    destroys: {what: its composed objects, dataKinds: [], inventory: {lists: [spec.resourceRefs, spec.crossplane.resourceRefs]}}
    pauses: [*paused]
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [finalizer.apiextensions.crossplane.io]
    controller: *crossplane
    guards: The deletion of the claim's composite resource.
    ifForced: The composite and its cloud resources stay, unless the composite is deleting already.
    destroys: {what: its composite resource, dataKinds: [], inventory: {lists: [spec.resourceRef]}}
    pauses: [*paused]
    references: [{field: spec.resourceRef}]
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [defined.apiextensions.crossplane.io, offered.apiextensions.crossplane.io]
    kinds: [CompositeResourceDefinition]
    controller: *crossplane
    guards: Its composites and claims, which must go before their CRD.
    cleanupUnknown: true
    ifForced: Its CRDs are still garbage-collected. That deletes every instance, and can delete their cloud resources.
    advice: Free its instances first.
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [revision.pkg.crossplane.io]
    kinds: ['*Revision']
    controller: *crossplane
    guards: Its entry in the package Lock.
    ifForced: A stale entry probably stays in the Lock. The CRDs that only it owns are still garbage-collected, with their instances.
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
