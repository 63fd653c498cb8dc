uses: [machine]
objects:
  Machine fleet/worker: {annotations: {cluster.x-k8s.io/paused: ""}}
causes: [capi/paused]
applies: [capi/paused disrupt]
variants:
  the whole Cluster is paused, and the controller is gone:
    objects:
      Cluster fleet/marten: {spec: {paused: true}}
      Deployment capi-system/capi-controller-manager: null
      Lease capi-system/controller-leader-election-capi: {spec: {renewTime: 2h ago}}
    causes: [capi/paused]
    withholds: [capi/paused disrupt]
