ask: NodeClaim batch
objects:
  Deployment kube-system/karpenter: {state: running}
  NodeClaim batch: {deleting: 1h, finalizers: [karpenter.sh/termination], status: {nodeName: node-7}}
  Node node-7: {deleting: 1h, finalizers: [karpenter.sh/termination]}
  VolumeAttachment disk: {spec: {nodeName: node-7, source: {persistentVolumeName: data}}}
causes: [node/not-empty]
variants:
  a Pod may not be disrupted:
    objects:
      Pod shop/batch: {annotations: {karpenter.sh/do-not-disrupt: "true"}, spec: {nodeName: node-7}}
    causes: [node/not-empty]
  the volume is being detached:
    objects:
      VolumeAttachment disk:
        deleting: 1h
        finalizers: [external-attacher/disk-example-com]
        spec: {attacher: disk.example.com}
        status: {detachError: {message: "rpc error: code = Internal desc = the disk is busy"}}
    causes: [storage/attached]
  the volume's Node is gone:
    ask: VolumeAttachment disk
    objects:
      Node node-7: null
      VolumeAttachment disk: {deleting: 1h, finalizers: [external-attacher/disk-example-com], spec: {attacher: disk.example.com}}
    causes: [storage/attached]
  its controller has been uninstalled, so nothing would evict a Pod:
    ask: Node node-7
    objects:
      Deployment kube-system/karpenter: null
      Pod shop/batch: {spec: {nodeName: node-7}}
    causes: [controller/not-found]
