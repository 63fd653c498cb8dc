# The sidecar's Lease names no Pod.
ask: PersistentVolume pvc-1
objects:
  PersistentVolume pvc-1:
    deleting: 1h
    finalizers: [external-provisioner.volume.kubernetes.io/finalizer]
    spec: {csi: {driver: disk.example.com, volumeHandle: vol-1}}
  Lease storage/disk-example-com: {spec: {holderIdentity: 1772449200-8081-disk-example-com, renewTime: 2s ago}}
  Pod storage/csi-controller-0:
    spec: {nodeName: one, containers: [{name: csi-provisioner}]}
    log: |
      I0302 11:00:09.000000 1 controller.go:1] delete "pvc-1": failed to remove finalizer: the object has been modified; please try again
causes: [storage/not-deleted]
