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
