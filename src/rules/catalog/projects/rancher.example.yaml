controller.cattle.io/namespace-auth is left on a Namespace:
  ask: Namespace shop
  objects:
    Deployment operators/rancher: {state: scaled-to-zero}
    Namespace shop: {deleting: 1h, finalizers: [controller.cattle.io/namespace-auth]}
  causes: [controller/down]
  says: [Stale RBAC probably stays]

wrangler.cattle.io/provisioning-cluster-remove is left on a Cluster:
  ask: Cluster.provisioning.cattle.io fleet-default/edge
  objects:
    Deployment operators/rancher: {state: scaled-to-zero}
    Cluster.provisioning.cattle.io fleet-default/edge: {deleting: 1h, finalizers: [wrangler.cattle.io/provisioning-cluster-remove]}
  causes: [controller/down]
  says: [Rancher's cleanup is not done]
