uses: [hub, silent-spoke]
ask: ManagedCluster edge
objects:
  ManagedCluster edge: {deleting: 1h}
  ManagedClusterAddOn edge/backup:
    deleting: 1h
    finalizers: [addon.open-cluster-management.io/addon-pre-delete]
    conditions: {HookManifestCompleted: "False HookManifestIsNotCompleted"}
  ManifestWork edge/billing:
    finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    status:
      resourceStatus:
        manifests: [{resourceMeta: {group: apps, kind: Deployment, namespace: billing, name: api}}]
reactions:
  - {when: ManagedClusterAddOn edge/backup, then: {ManifestWork edge/billing: {deleting: 0s}}}
  - {when: ManifestWork edge/billing, then: {ManagedCluster edge: null}}
causes: [ocm/unreachable]
applies: [ocm/unreachable orphan]
variants:
  the agent renews its Lease:
    objects:
      Lease edge/managed-cluster-lease: {spec: {renewTime: 10s ago}}
    causes: [ocm/pre-delete-hook]
    withholds: [ocm/unreachable orphan]
  the agent is at work:
    uses: [hub]
    objects:
      ManagedClusterAddOn edge/backup: null
      ManifestWork edge/billing: {deleting: 1h, conditions: {Deleting: "True WorkDeleting"}}
    causes: [ocm/work-deleting]
    withholds: [ocm/unreachable orphan]
  it fell silent only once it was deleted:
    objects:
      ManagedCluster edge:
        conditions: {ManagedClusterConditionAvailable: "Unknown ManagedClusterLeaseUpdateStopped for 55m"}
      Lease edge/managed-cluster-lease: {spec: {renewTime: 1h ago}}
    causes: [ocm/pre-delete-hook]
    withholds: [ocm/unreachable orphan]
  its work agent still writes:
    objects:
      ManifestWork edge/billing: {written: {status: 20m}}
    causes: [ocm/pre-delete-hook]
    withholds: [ocm/unreachable orphan]
  its work agent has just taken up the hook's work:
    objects:
      ManifestWork edge/addon-backup-pre-delete:
        metadata: {creationTimestamp: 7s ago}
        finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
    causes: [ocm/pre-delete-hook]
    withholds: [ocm/unreachable orphan]
  the whole hub is being uninstalled:
    ask: ClusterManager cluster-manager
    objects:
      Deployment open-cluster-management/cluster-manager: {state: running}
      ClusterManager cluster-manager:
        deleting: 1h
        finalizers: [operator.open-cluster-management.io/cluster-manager-cleanup]
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
