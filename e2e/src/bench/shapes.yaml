# Each shape has the objects in `once`, and those in `each` as many times as its size says.
# A key is `API_VERSION KIND NAMESPACE/NAME`, and an object's UID is its name. `$n` is the number
# of the copy, and `$next` that of the next one, which for the last copy is the first.
# `$after` is one more than `$n`, and `$size` is the number of copies.
# An object with `deleting: true` has been deleting for an hour.

- name: Stuck namespaces
  size: 300
  ask: why -A
  once:
    # Every type in the cluster is looked for in every namespace.
    v1 ConfigMap default/a: {}
    v1 Service default/a: {}
    v1 ServiceAccount default/a: {}
    v1 Secret default/a: {}
    apps/v1 Deployment default/a: {}
  each:
    v1 Namespace team-$n: &stuck-namespace
      deleting: true
      spec: {finalizers: [kubernetes]}
      status:
        phase: Terminating
        conditions:
          - {type: NamespaceContentRemaining, status: "True", reason: SomeResourcesRemain, message: "Some resources are remaining: widgets.shop.example.com has 1 resource instances"}
          - {type: NamespaceFinalizersRemaining, status: "True", reason: SomeFinalizersRemain, message: "Some content in the namespace has finalizers remaining: shop.example.com/cleanup in 1 resource instances"}
    shop.example.com/v1 Widget team-$n/blue-$n: &held
      deleting: true
      metadata: {finalizers: [shop.example.com/cleanup]}

- name: Held objects in one namespace
  size: 500
  ask: why namespace/shop
  once:
    v1 Namespace shop: *stuck-namespace
  each:
    shop.example.com/v1 Widget shop/blue-$n: *held

- name: Held objects whose controller runs and does not speak of them
  size: 200
  ask: why -A
  once:
    v1 Namespace shop: {}
    apps/v1 Deployment ops/shop-operator:
      spec: {replicas: 1, selector: {matchLabels: {app: operator}}, template: {metadata: {labels: {app: operator}}, spec: {containers: [{name: main}]}}}
      status: {readyReplicas: 1}
    v1 Pod ops/shop-operator-5d9-x2k7b:
      metadata: {labels: {app: operator}}
      spec: {nodeName: worker, containers: [{name: main}]}
      status: &ready {phase: Running, conditions: [{type: Ready, status: "True"}]}
    shop.example.com/v1 Widget shop/healthy: {metadata: {finalizers: [shop.example.com/cleanup]}}
  each:
    shop.example.com/v1 Widget shop/silent-$n: {<<: *held, spec: {sprocketRef: {name: sprocket-$n}}}
    shop.example.com/v1 Widget shop/waiting-$n:
      <<: *held
      status: {conditions: [{type: Deleting, status: "True", message: waiting for gadgets and pods}]}
    shop.example.com/v1 Sprocket shop/sprocket-$n: {spec: {size: large}}
    shop.example.com/v1 Gadget shop/gadget-$n: {spec: {size: large}}
    v1 Pod shop/web-$n: {spec: {containers: [{name: main}]}}
    v1 Event shop/silent-$n.1:
      {type: Normal, reason: Synced, message: It was synced., lastTimestamp: "2026-03-01T00:00:00Z", involvedObject: {kind: Widget, namespace: shop, name: silent-$n, uid: silent-$n}}

- name: Deleting claims, each in use by a Pod
  size: 100
  ask: why -A
  is_also_on_a_cluster: true
  once:
    v1 Namespace shop: {}
    v1 Node worker: {}
  each:
    v1 PersistentVolume disk-$n:
      metadata: {finalizers: [kubernetes.io/pv-protection]}
      spec: &disk
        {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-$n}, csi: {driver: disk.example.com, volumeHandle: handle-$n}}
      status: {phase: Bound}
    v1 PersistentVolumeClaim shop/data-$n:
      deleting: true
      metadata: {finalizers: [kubernetes.io/pvc-protection]}
      spec: {volumeName: disk-$n, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      status: {phase: Bound}
    v1 Pod shop/web-$n:
      spec: {nodeName: worker, containers: [{name: main, image: web}], volumes: [{name: data, persistentVolumeClaim: {claimName: data-$n}}]}
      status: *ready

- name: Deleting volumes, each attached to a node
  size: 200
  ask: why -A
  is_also_on_a_cluster: true
  each:
    v1 PersistentVolume disk-$n:
      deleting: true
      metadata: {finalizers: [external-attacher/disk-example-com]}
      spec: *disk
      status: {phase: Released}
    storage.k8s.io/v1 VolumeAttachment attachment-$n:
      metadata: {finalizers: [external-attacher/disk-example-com]}
      spec: {attacher: disk.example.com, nodeName: worker, source: {persistentVolumeName: disk-$n}}
      status: {attached: true}

- name: Deleting Pods, each on a lost node
  size: 300
  ask: why -A
  each:
    v1 Node worker-$n:
      status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown, lastTransitionTime: "2026-03-01T00:00:00Z"}]}
    v1 Pod shop/web-$n: {deleting: true, spec: {nodeName: worker-$n, containers: [{name: main}]}, status: *ready}

- name: Machines of one Cluster
  size: 200
  ask: why -A
  once:
    cluster.x-k8s.io/v1beta2 Cluster shop/otter: {deleting: true, metadata: {finalizers: [cluster.cluster.x-k8s.io]}}
  each:
    cluster.x-k8s.io/v1beta2 Machine shop/machine-$n:
      deleting: true
      metadata: {finalizers: [machine.cluster.x-k8s.io], labels: {cluster.x-k8s.io/cluster-name: otter}}
      spec: {clusterName: otter, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachine, name: instance-$n}}
    infrastructure.cluster.x-k8s.io/v1beta2 AWSMachine shop/instance-$n:
      deleting: true
      metadata:
        finalizers: [awsmachine.infrastructure.cluster.x-k8s.io]
        labels: {cluster.x-k8s.io/cluster-name: otter}
        ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: machine-$n, uid: machine-$n}]
      spec: {instanceID: i-$n}

- name: Foreground owners, each with a dependent
  size: 500
  ask: why -A
  each:
    v1 ConfigMap shop/owner-$n: {deleting: true, metadata: {finalizers: [foregroundDeletion]}}
    v1 ConfigMap shop/dependent-$n:
      deleting: true
      metadata:
        finalizers: [a.invalid/b]
        ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner-$n, uid: owner-$n, blockOwnerDeletion: true}]

- name: A chain of owners
  size: 500
  ask: why configmap/link-$size -n shop
  once:
    v1 ConfigMap shop/link-$size: {deleting: true, metadata: {finalizers: [foregroundDeletion]}}
  each:
    v1 ConfigMap shop/link-$n:
      deleting: true
      metadata:
        finalizers: [foregroundDeletion, a.invalid/b]
        ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: link-$after, uid: link-$after, blockOwnerDeletion: true}]

- name: A cycle of owners
  size: 500
  ask: why -A
  each:
    v1 ConfigMap shop/link-$n:
      deleting: true
      metadata:
        finalizers: [foregroundDeletion]
        ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: link-$next, uid: link-$next, blockOwnerDeletion: true}]

- name: A healthy namespace with data, before it is deleted
  size: 200
  ask: why namespace/shop
  once:
    v1 Namespace shop: {}
  each:
    v1 PersistentVolume disk-$n: {spec: *disk, status: {phase: Bound}}
    v1 PersistentVolumeClaim shop/data-$n:
      {metadata: {finalizers: [kubernetes.io/pvc-protection]}, spec: {volumeName: disk-$n}, status: {phase: Bound}}
    v1 Pod shop/web-$n:
      spec: {nodeName: worker, containers: [{name: main}], volumes: [{name: data, persistentVolumeClaim: {claimName: data-$n}}]}
      status: *ready
    shop.example.com/v1 Widget shop/blue-$n: {metadata: {finalizers: [shop.example.com/cleanup]}}
