uses: [machine]
objects:
  Machine fleet/worker:
    conditions:
      Deleting: "True DrainingNode: Pod shop/db-0: cannot evict pod as it would violate the pod's disruption budget"
reactions:
  - when: Machine fleet/worker
    has: /metadata/annotations/machine.cluster.x-k8s.io~1exclude-node-draining
    then: {Machine fleet/worker: null}
causes: [capi/drain]
applies: [capi/drain disrupt]
variants:
  no eviction is refused:
    objects:
      Machine fleet/worker:
        conditions: {Deleting: "True DrainingNode: Pod shop/db-0: deletionTimestamp set, but still not removed"}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the controller is crashing:
    objects:
      Deployment capi-system/capi-controller-manager: {state: crashing}
    causes: [controller/down]
    withholds: [capi/drain disrupt]
  volumes stay attached:
    objects:
      Machine fleet/worker:
        conditions: {Deleting: "True WaitingForVolumeDetach: Waiting for Node volumes to be detached"}
    causes: [capi/volume-detach]
  the Node cannot be deleted:
    objects:
      Machine fleet/worker: {conditions: {Deleting: "True DeletingNode: Error deleting Node"}}
    causes: [capi/node-deletion]
  the drain has a timeout:
    objects:
      Machine fleet/worker:
        spec: {deletion: {nodeDrainTimeoutSeconds: 720}}
        status: {deletion: {nodeDrainStartTime: 11m ago}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
