# The Pod's spec asks for this claim as scratch space.
ask: PersistentVolumeClaim shop/build-scratch
objects:
  Pod shop/build:
    spec: {nodeName: worker, volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {}}}]}
  PersistentVolumeClaim shop/build-scratch: {owners: [Pod build], spec: {volumeName: pv-1}}
  PersistentVolume pv-1: {spec: {persistentVolumeReclaimPolicy: Delete}}
variants:
  the Pod cannot be read:
    forbidden: [pods]
    destroys: [PersistentVolumeClaim shop/build-scratch]
  the Pod has gone:
    objects:
      Pod shop/build: null
    destroys: [PersistentVolumeClaim shop/build-scratch]
  the Pod is a namesake of its owner:
    objects:
      Pod shop/build: {metadata: {uid: another}}
    destroys: [PersistentVolumeClaim shop/build-scratch]
  the Pod's ephemeral volume is another:
    objects:
      Pod shop/build:
        spec:
          volumes:
            - {name: cache, ephemeral: {volumeClaimTemplate: {}}}
            - {name: scratch, persistentVolumeClaim: {claimName: build-scratch}}
    destroys: [PersistentVolumeClaim shop/build-scratch]
