# Forcing a parent would leave its children running, so that is never offered.
uses: [agent]
objects:
  Cluster clusters-otter/otter-m4x9z: {deleting: "no"}
  Machine clusters-otter/worker: {deleting: "no", conditions: {Deleting: null}}
  Deployment hypershift/operator: {state: scaled-to-zero}
  Lease hypershift/hypershift-operator-leader-elect:
    spec: {holderIdentity: operator-5d9-x2k_1, renewTime: 2h ago}
causes: [controller/down]
variants:
  the operator is gone:
    objects:
      Deployment hypershift/operator: null
    causes: [controller/gone]
  Cluster API is gone from a namespace that stays:
    objects:
      Deployment hypershift/operator: {state: running}
      Deployment clusters-otter/cluster-api: null
      Cluster clusters-otter/otter-m4x9z: {deleting: 1h}
    causes: [controller/gone]
  the Cluster is paused, and the provider is gone:
    ask: Cluster clusters-otter/otter-m4x9z
    objects:
      Deployment clusters-otter/capi-provider: null
      Cluster clusters-otter/otter-m4x9z: {deleting: 1h, spec: {paused: true}}
      Machine clusters-otter/worker: {deleting: 1h}
    causes: [capi/paused]
