ask: Pod shop/web
objects:
  Node node-1: {conditions: {Ready: "True"}}
  Pod shop/web:
    deleting: 1h
    metadata: {deletionGracePeriodSeconds: 30}
    spec: {nodeName: node-1}
    warnings: ["FailedKillPod for 1m: error killing pod: context deadline exceeded"]
causes: [pod/not-stopped]
variants:
  its grace period is not over:
    objects:
      Pod shop/web: {metadata: {deletionTimestamp: 20s ahead}}
    causes: [pod/grace]
  its Node does not answer:
    objects:
      Node node-1: {conditions: {Ready: "Unknown NodeStatusUnknown: Kubelet stopped posting node status."}}
    causes: [pod/node-not-ready]
  its Node is gone:
    objects:
      Node node-1: null
    causes: [pod/node-gone]
