uses: [hosted]
ask: HostedControlPlane clusters-otter/otter
remote: otter
objects:
  HostedControlPlane clusters-otter/otter:
    deleting: 5m
    finalizers: [hypershift.openshift.io/finalizer]
    annotations: {hypershift.openshift.io/cleanup-cloud-resources: "true"}
    spec: {clusterID: 7c1e}
    conditions: {CloudResourcesDestroyed: "False RemainingCloudResources for 4m: Remaining resources: loadbalancers,persistent-volumes"}
there:
  ClusterVersion version: {spec: {clusterID: 7c1e}}
  Service shop/internal: {}
  Service shop/front:
    deleting: 4m
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    spec: {type: LoadBalancer}
    warnings: ["SyncLoadBalancerFailed for 20s: failed to delete load balancer: access denied"]
  PersistentVolume archive: {spec: {persistentVolumeReclaimPolicy: Retain}}
causes: [hypershift/guest-cleanup, kubernetes/load-balancer]
variants:
  its condition has another reason, and other Services are held too:
    objects:
      HostedControlPlane clusters-otter/otter:
        conditions: {CloudResourcesDestroyed: "False StillThere for 4m"}
    there:
      Service till/front: {deleting: 1h, finalizers: [a.example.com/one], spec: {type: LoadBalancer}}
      Service desk/front: {deleting: 1h, finalizers: [b.example.net/two], spec: {type: LoadBalancer}}
    causes: [hypershift/guest-cleanup, kubernetes/load-balancer, controller/not-found]
