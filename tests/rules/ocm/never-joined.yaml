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
