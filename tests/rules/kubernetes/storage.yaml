ask: PersistentVolume disk
objects:
  PersistentVolume disk:
    deleting: 1h
    finalizers: [external-provisioner.volume.kubernetes.io/finalizer]
    spec: {csi: {driver: disk.example.com, volumeHandle: vol-0abc}}
    warnings: ["VolumeFailedDelete for 1m: access denied"]
causes: [storage/not-deleted]
variants:
  it is still attached:
    objects:
      PersistentVolume disk: {finalizers: [external-attacher/disk-example-com]}
      VolumeAttachment csi-1: {spec: {nodeName: node-1, source: {persistentVolumeName: disk}}}
    causes: [storage/attached]
  a Pod uses a PVC:
    ask: PersistentVolumeClaim shop/data
    objects:
      PersistentVolumeClaim shop/data: {deleting: 1h, finalizers: [kubernetes.io/pvc-protection]}
      Pod shop/db:
        spec: {nodeName: node-1, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
    causes: [kubernetes/in-use]
