the Redis cleanup does not finish:
  ask: RayCluster.ray.io lab/train
  objects:
    Deployment ray/kuberay-operator: {state: running}
    RayCluster.ray.io lab/train: {deleting: 1h, finalizers: [ray.io/gcs-ft-redis-cleanup-finalizer]}
  causes: [controller/running]
  says: [ray.io/gcs-ft-deletion-timeout]
  switches: ["metadata.annotations[ray.io/gcs-ft-deletion-timeout] orphan"]
