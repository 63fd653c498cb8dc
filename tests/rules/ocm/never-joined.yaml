uses: [spoke]
objects:
  ManagedCluster edge: null
  Spoke fleet/edge: {conditions: {SpokeJoined: "False SpokeJoined: failed to join"}}
causes: [ocm/never-joined]
applies: [ocm/never-joined none, ocm/never-joined orphan]
variants:
  it had joined:
    objects:
      Spoke fleet/edge: {conditions: {SpokeJoined: "True"}}
    causes: [ocm/cluster-missing]
    withholds: [ocm/never-joined none, ocm/never-joined orphan]
  it has just been unjoined, and its ManagedCluster has gone as the last step:
    objects:
      Spoke fleet/edge:
        deleting: 30s
        finalizers: [fleetconfig.open-cluster-management.io/hub-cleanup]
        conditions: {SpokeJoined: "True"}
    causes: [controller/running]
    withholds: [ocm/never-joined none]
