uses: [spoke, silent-spoke]
objects:
  ManifestWork edge/billing: {finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
reactions:
  - when: Spoke fleet/edge
    has: /metadata/annotations/fleetconfig.open-cluster-management.io~1force-delete
    then: {Spoke fleet/edge: null}
causes: [ocm/spoke-lost]
applies: [ocm/spoke-lost disrupt]
variants:
  the agent answers:
    uses: [hub]
    causes: [ocm/manual-works]
    withholds: [ocm/spoke-lost disrupt]
  its agent had not pivoted, and the hub fails to unjoin it:
    objects:
      ManifestWork edge/billing: null
      Spoke fleet/edge:
        finalizers: [fleetconfig.open-cluster-management.io/spoke-cleanup, fleetconfig.open-cluster-management.io/hub-cleanup]
        conditions:
          PivotComplete: "False ReconcileSuccess"
          CleanupFailed: "True ReconcileSuccess for 59m: failed to unjoin spoke cluster edge: exit status 1: dial tcp: lookup edge.example.com: no such host"
    causes: [ocm/spoke-lost]
    applies: [ocm/spoke-lost disrupt]
  its ManagedCluster was deleted by hand first, and would take the proof with it:
    objects:
      ManagedCluster edge: {deleting: 2h}
      ManifestWork edge/billing: {deleting: 2h}
    causes: [ocm/spoke-lost, ocm/unreachable]
    applies: [ocm/spoke-lost disrupt, ocm/unreachable orphan]
