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
  its container may not be signalled:
    objects:
      Pod shop/web:
        warnings: ["FailedKillPod for 1m: error killing pod: runc did not terminate successfully: unable to signal init: permission denied"]
    causes: [pod/not-stopped]
  the error names the network plugin on its Node:
    objects:
      Pod kube-system/weaver-node-x7k2p: {spec: {nodeName: node-1}, owners: [DaemonSet weaver-node]}
      Pod kube-system/kube-proxy-b4k2p: {spec: {nodeName: node-1}, owners: [DaemonSet kube-proxy]}
      Pod shop/web:
        warnings: ['FailedKillPod for 1m: failed to destroy network for sandbox: plugin type="weaver" failed (delete): Unauthorized']
    causes: [pod/not-stopped]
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
  its device's driver does not run on the Node:
    objects:
      Pod shop/web: &claiming {warnings: [], spec: {resourceClaims: [{name: gpu, resourceClaimName: gpu}]}}
      ResourceClaim shop/gpu: &claim {status: {allocation: {devices: {results: [{driver: gpu.example.com}]}}}}
      ResourceSlice elsewhere: {spec: {driver: gpu.example.com, nodeName: node-2}}
    causes: [pod/driver-missing]
  its device's driver runs:
    objects:
      Pod shop/web: *claiming
      ResourceClaim shop/gpu: *claim
      ResourceSlice here: {spec: {driver: gpu.example.com, nodeName: node-1}}
    causes: [pod/not-stopped]
  its volume's driver does not run on the Node:
    objects:
      Pod shop/web: {warnings: [], spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
      PersistentVolumeClaim shop/data: {spec: {volumeName: data}}
      PersistentVolume data: {spec: {csi: {driver: disk.example.com}}}
      CSINode node-1: {spec: {drivers: []}}
    causes: [pod/driver-missing]
  its preStop hook has a week:
    objects:
      Pod shop/web:
        warnings: []
        metadata: {deletionTimestamp: 167h ahead, deletionGracePeriodSeconds: 604800}
        spec: {containers: [{name: queue, lifecycle: {preStop: {exec: {command: [await-quorum]}}}}]}
    causes: [pod/grace]
  its kubelet answers, and is not ready:
    objects:
      Node node-1: {conditions: {Ready: "False KubeletNotReady: cni plugin not initialized"}}
    causes: [pod/node-not-ready]
