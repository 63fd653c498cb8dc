# The spoke was unjoined just before its ManagedCluster was deleted, so the Lease lapsed only afterwards.
uses: [hub]
ask: ManagedCluster edge
objects:
  ManagedCluster edge:
    deleting: 1h
    conditions: {ManagedClusterConditionAvailable: "Unknown ManagedClusterLeaseUpdateStopped for 56m"}
  Lease edge/managed-cluster-lease: {spec: {renewTime: 61m ago}}
  ManifestWork edge/billing:
    deleting: 1h
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    metadata: {generation: 2}
    status:
      resourceStatus:
        manifests: [{resourceMeta: {group: apps, kind: Deployment, namespace: billing, name: api}}]
reactions:
  - {when: ManifestWork edge/billing, then: {ManagedCluster edge: null}}
causes: [ocm/unreachable]
applies: [ocm/unreachable orphan]
variants:
  the work was deleted a minute ago:
    objects:
      ManifestWork edge/billing: {deleting: 1m}
    causes: [ocm/unreachable]
    withholds: [ocm/unreachable orphan]
  the work has only just been deleted, after a long hook:
    objects:
      ManifestWork edge/billing: {deleting: 1s}
    causes: [ocm/work-deleting]
    withholds: [ocm/unreachable orphan]
  the agent has acknowledged the deletion:
    objects:
      ManifestWork edge/billing: {conditions: {Deleting: "True WorkDeleting for 1h"}}
    causes: [ocm/work-deleting]
    withholds: [ocm/unreachable orphan]
  an older agent has reported on the deleted generation:
    objects:
      ManifestWork edge/billing:
        status: {conditions: [{type: Available, status: "True", observedGeneration: 2}]}
    causes: [ocm/work-deleting]
    withholds: [ocm/unreachable orphan]
  the user vouches for an agent that was lost after its answer:
    objects:
      ManifestWork edge/billing: {conditions: {Deleting: "True WorkDeleting for 1h"}}
    assumeGone: [edge/klusterlet]
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
  the user vouches for an agent that has just written:
    objects:
      ManifestWork edge/billing: {conditions: {Deleting: "True WorkDeleting for 1h"}, written: {status: 1m}}
    assumeGone: [edge/klusterlet]
    causes: [ocm/work-deleting]
    withholds: [ocm/unreachable orphan]
  the hook's work was never taken up:
    objects:
      ManagedClusterAddOn edge/backup:
        deleting: 1h
        finalizers: [addon.open-cluster-management.io/addon-pre-delete]
        conditions: {HookManifestCompleted: "False HookManifestIsNotCompleted"}
      ManifestWork edge/addon-backup-pre-delete: {metadata: {creationTimestamp: 1h ago}, owners: [ManagedClusterAddOn backup]}
      ManifestWork edge/billing: {deleting: "no"}
    reactions:
      - when: ManagedClusterAddOn edge/backup
        then: {ManifestWork edge/addon-backup-pre-delete: null, ManifestWork edge/billing: {deleting: 0s}}
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
  it has finished, and only another cluster's work is held:
    objects:
      ManagedCluster edge:
        deleting: 2s
        conditions:
          ManagedClusterConditionAvailable: "True"
          Deleting: "False ResourceRemaining for 2s: The resource manifestworks is remaning, the remaining count is 1"
      Lease edge/managed-cluster-lease: {spec: {renewTime: 10s ago}}
      ManifestWork edge/billing: null
      ManifestWork other/orders: {deleting: 1h, finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
    causes: [controller/running]
