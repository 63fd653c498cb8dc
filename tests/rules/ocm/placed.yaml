uses: [spoke]
objects:
  Placement apps/everywhere: {}
  ManifestWork edge/web:
    labels:
      work.open-cluster-management.io/manifestworkreplicaset: apps.web
      work.open-cluster-management.io/placementname: everywhere
reactions:
  - {when: Spoke fleet/edge, has: /spec/cleanupConfig, then: {Spoke fleet/edge: null}}
  - {when: ManagedCluster edge, has: /spec/taints, then: {Spoke fleet/edge: null}}
causes: [ocm/placed]
applies: [ocm/placed disrupt]
variants:
  the controller has no forceClusterDrain:
    objects:
      Spoke fleet/edge: {server: {ignores: [/spec/cleanupConfig]}}
    causes: [ocm/placed]
    applies: [ocm/placed disrupt]
  the Placement tolerates every taint:
    objects:
      Placement apps/everywhere: {spec: {tolerations: [{operator: Exists}]}}
    causes: [ocm/taint-tolerated]
    withholds: [ocm/placed disrupt]
  the taint has withdrawn an add-on, which its manager has yet to delete:
    objects:
      Spoke fleet/edge: {deleting: 3s}
      ManifestWork edge/web: null
      ManagedCluster edge: {spec: {taints: [{key: fleetconfig.open-cluster-management.io/terminating, effect: NoSelect}]}}
      ManagedClusterAddOn edge/backup: {}
      ClusterManagementAddOn backup:
        spec: {installStrategy: {type: Placements, placements: [{namespace: apps, name: everywhere}]}}
      PlacementDecision apps/everywhere-1:
        labels: {cluster.open-cluster-management.io/placement: everywhere}
        status: {decisions: []}
    causes: [ocm/placed]
    withholds: [ocm/placed disrupt]
