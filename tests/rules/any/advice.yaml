# Advice to restore an object is held against the state of the cluster.
uses: [widget]
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
  Widget shop/blue:
    spec: {secretRef: {name: login}}
    conditions: {Ready: "False DeleteFailed: failed to make a client"}
causes: [controller/failing]
variants:
  nothing can be created in its namespace:
    objects:
      Namespace shop: {deleting: 1h}
    causes: [controller/failing]
  a new one would build something:
    objects:
      Sprocket shop/other: {}
      Widget shop/blue: {spec: {secretRef: null, sprocketRef: {name: main}}}
    causes: [controller/failing]
  what the error misses is there:
    objects:
      Sprocket shop/main: {}
      Widget shop/blue:
        spec: {secretRef: null}
        conditions: {Ready: 'False DeleteFailed: Sprocket.example.com "main" not found'}
    causes: [controller/failing]
  the error says that what would be left behind has gone:
    ask: Service shop/front
    objects:
      Service shop/front:
        deleting: 1h
        finalizers: [service.kubernetes.io/load-balancer-cleanup]
        warnings: ["SyncLoadBalancerFailed for 1m: failed to delete load balancer: ResourceGroupNotFound"]
    causes: [kubernetes/load-balancer]
