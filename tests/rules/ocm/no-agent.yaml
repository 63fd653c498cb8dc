# No agent has ever joined, and an add-on waits for its hook all the same.
uses: [hub]
ask: ManagedCluster edge
objects:
  ManagedCluster edge:
    deleting: 1h
    conditions:
      ManagedClusterJoined: null
      ManagedClusterConditionAvailable: "Unknown ManagedClusterLeaseUpdateStopped for 3h"
  Lease edge/managed-cluster-lease: {spec: {renewTime: 3h5m ago}}
  ManagedClusterAddOn edge/backup:
    deleting: 1h
    finalizers: [addon.open-cluster-management.io/addon-pre-delete]
    conditions: {HookManifestCompleted: "False HookManifestIsNotCompleted"}
  ManifestWork edge/addon-backup-pre-delete: {metadata: {creationTimestamp: 1h ago}}
reactions:
  - {when: ManagedClusterAddOn edge/backup, then: {ManagedCluster edge: null}}
causes: [ocm/never-joined]
applies: [ocm/never-joined none]
variants:
  an agent once took up a work:
    objects:
      ManifestWork edge/billing: {finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
    withholds: [ocm/never-joined none]
  it had joined, and the hub has shut it out:
    objects:
      ManagedCluster edge:
        spec: {hubAcceptsClient: false}
        conditions: {ManagedClusterJoined: "True"}
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
    withholds: [ocm/never-joined none]
  the hub refuses it, but its work agent still has access and runs the hook:
    objects:
      ManagedCluster edge:
        spec: {hubAcceptsClient: false}
        conditions: {ManagedClusterJoined: "True"}
      RoleBinding edge/open-cluster-management:managedcluster:edge:work:
        deleting: 3h5m
        finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
      ManifestWork edge/addon-backup-pre-delete:
        finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]
        status:
          resourceStatus:
            manifests: [{resourceMeta: {group: batch, kind: Job, namespace: agent, name: cleanup}}]
    causes: [ocm/pre-delete-hook]
    withholds: [ocm/never-joined none]
  the agent's RoleBinding waits behind the add-on:
    ask: RoleBinding edge/work
    objects:
      RoleBinding edge/work: &held {deleting: 1h, finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
    reactions:
      - {when: ManagedClusterAddOn edge/backup, then: {RoleBinding edge/work: null}}
    causes: [ocm/never-joined]
    applies: [ocm/never-joined none]
  a refused cluster stays, and so does its agent's RoleBinding:
    ask: RoleBinding edge/work
    objects:
      ManagedCluster edge: {deleting: "no", spec: {hubAcceptsClient: false}}
      ManagedClusterAddOn edge/backup: null
      RoleBinding edge/work: *held
    causes: [ocm/manual-works]
  the hub refuses a cluster that stays, and its agent has stopped answering:
    ask: ManifestWork edge/billing
    objects:
      ManagedCluster edge:
        deleting: "no"
        spec: {hubAcceptsClient: false}
        conditions: {ManagedClusterJoined: "True"}
      RoleBinding edge/open-cluster-management:managedcluster:edge:work: {deleting: 3h5m, finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
      ManifestWork edge/billing: {deleting: 1h, finalizers: [cluster.open-cluster-management.io/manifest-work-cleanup]}
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
