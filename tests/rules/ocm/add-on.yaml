uses: [hub]
ask: ManagedClusterAddOn edge/backup
objects:
  Deployment open-cluster-management-hub/cluster-manager-addon-manager-controller: {state: running}
  ManagedClusterAddOn edge/backup:
    deleting: 1h
    finalizers: [addon.open-cluster-management.io/addon-pre-delete]
    status: {configReferences: [{resource: addontemplates}]}
  ManifestWork edge/addon-backup-pre-delete:
    status:
      resourceStatus:
        manifests: [{resourceMeta: {group: batch, kind: Job, namespace: agent, name: last-backup}}]
causes: [ocm/pre-delete-hook]
variants:
  the add-on manager is crashing:
    objects:
      Deployment open-cluster-management-hub/cluster-manager-addon-manager-controller: {state: crashing}
      ManifestWork edge/addon-backup-pre-delete: null
    causes: [controller/down]
  the hub has just marked the add-on of a silent spoke unknown:
    uses: [silent-spoke]
    objects:
      ManagedClusterAddOn edge/backup: {written: {status: 2s}}
    causes: [ocm/unreachable]
    applies: [ocm/unreachable orphan]
  the spoke is silent, and a Placement will put the add-on back:
    uses: [silent-spoke]
    objects:
      ClusterManagementAddOn backup:
        spec: {installStrategy: {type: Placements, placements: [{namespace: apps, name: all}]}}
      Placement apps/all: {}
      PlacementDecision apps/all-1:
        labels: {cluster.open-cluster-management.io/placement: all}
        status: {decisions: [{clusterName: edge}]}
    causes: [ocm/unreachable, ocm/put-back]
    applies: [ocm/unreachable orphan]
  an add-on with a manager of its own has just been deleted:
    objects:
      ManagedClusterAddOn edge/backup: {deleting: 1s, status: {configReferences: null}}
      ManifestWork edge/addon-backup-pre-delete: null
    causes: [ocm/pre-delete-hook]
  a hosted add-on's works are deleted only after its slow hook:
    objects:
      ManagedClusterAddOn edge/backup:
        finalizers: [addon.open-cluster-management.io/addon-pre-delete, addon.open-cluster-management.io/hosting-manifests-cleanup]
    causes: [ocm/pre-delete-hook]
