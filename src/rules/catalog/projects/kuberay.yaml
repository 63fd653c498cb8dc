apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [ray.io/gcs-ft-redis-cleanup-finalizer]
    kinds: [RayCluster]
    controller: {name: KubeRay, workloads: [kuberay-operator], leases: [ray-operator-leader]}
    guards: The clearing of the cluster's data from Redis.
    ifForced: The cluster's data stays in Redis.
    destroys: {what: the cluster's state in Redis, dataKinds: []}
    removal: orphan
    # The seconds count from the deletion.
    switches:
      - {field: 'metadata.annotations[ray.io/gcs-ft-deletion-timeout]', value: '1'}
    link: https://github.com/ray-project/kuberay/blob/HEAD/ray-operator/controllers/ray/raycluster_controller.go
