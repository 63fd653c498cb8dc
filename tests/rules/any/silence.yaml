# The controller runs, and reports no error.
uses: [widget]
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
causes: [controller/running]
variants:
  it watches only its own namespace:
    objects:
      Deployment operators/shop-operator:
        spec: {template: {spec: {containers: [{name: manager, env: [
          {name: PASSWORD, value: hunter2},
          {name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]}]}}}
    causes: [controller/not-found]
  it watches this namespace among others:
    objects:
      Deployment operators/shop-operator:
        spec: {template: {spec: {containers: [{name: manager, args: ["--watch-namespaces=till,shop"]}]}}}
    causes: [controller/running]
  it needs its owner, which is deleting in the foreground:
    ask: Sprocket shop/main
    objects:
      Sprocket shop/main: {deleting: 1h, finalizers: [foregroundDeletion]}
      Widget shop/blue: {owners: [Sprocket main], spec: {sprocketRef: {name: main}}}
    causes: [controller/running]
  newer objects have its finalizer in another spelling:
    objects:
      Widget shop/green: {finalizers: [cleanup.example.com], metadata: {creationTimestamp: 2h ago}}
    causes: [controller/running]
  a newer object has another spelling, and the newest has no finalizer yet:
    objects:
      Widget shop/green: {finalizers: [cleanup.example.com], metadata: {creationTimestamp: 2h ago}}
      Widget shop/red: {metadata: {creationTimestamp: 1m ago}}
    causes: [controller/running]
    says: [was probably renamed, has cleanup.example.com in its place]
  newer objects have both spellings:
    objects:
      Widget shop/green: {finalizers: [cleanup.example.com, example.com/cleanup], metadata: {creationTimestamp: 2h ago}}
    causes: [controller/running]
  it holds a Pod whose Node is gone:
    ask: Pod shop/runner
    objects:
      Pod shop/runner: {deleting: 1h, finalizers: [example.com/cleanup], spec: {nodeName: spot-1}}
    causes: [controller/running]
  its phase tells only how its life ended:
    objects:
      Widget shop/blue: {status: {phase: Failed}}
    causes: [controller/running]
  it lost a race for its finalizer, and gave up:
    objects:
      Deployment operators/shop-operator:
        log: |
          E0302 11:00:05.000000 1 widget.go:1] deleting shop/blue failed: the bucket is still in use
          E0302 11:00:09.000000 1 widget.go:2] failed to remove finalizer of shop/blue: the object has been modified; please try again
    causes: [controller/running]
  another program of the project has the error:
    objects:
      Deployment operators/shop-agent:
        state: running
        log: |
          {"level":"info","msg":"requeuing shop/blue","reason":"cannot unmount its disk: device is busy","ts":"2026-03-02T11:59:00Z"}
    causes: [controller/failing]
  a finalizer names a dependant that is gone:
    objects:
      Widget shop/blue:
        finalizers: [example.com/cleanup, example.com/needed-by.old-report]
        conditions: {Ready: "False Blocked: Deletion is blocked until old-report is deleted"}
    causes: [controller/running]
  its controller waits for another finalizer:
    objects:
      Widget shop/blue:
        finalizers: [example.com/cleanup-namespace, example.com/cleanup-keys]
        conditions: {Ready: 'False Blocked: Waiting for all finalizers except "example.com/cleanup-namespace" to be removed'}
    causes: [controller/running]
  that dependant is in another namespace:
    objects:
      Widget till/old-report: {}
      Widget shop/blue:
        finalizers: [example.com/needed-by.old-report]
        conditions: {Ready: "False Blocked: Deletion is blocked until old-report is deleted"}
    causes: [controller/running]
  it was deleted from under its owner:
    ask: ConfigMap shop/blue
    objects:
      Widget shop/blue: {deleting: "no"}
      ConfigMap shop/blue:
        deleting: 1h
        finalizers: [example.com/protection]
        metadata: {ownerReferences: [{apiVersion: example.com/v1, kind: Widget, name: blue, controller: true}]}
    causes: [controller/running]
  it tells of its progress, and names its owner:
    ask: Sprocket shop/main
    objects:
      Sprocket shop/main: {deleting: 1h, finalizers: [foregroundDeletion]}
      Widget shop/blue:
        owners: [Sprocket main]
        conditions: {Ready: "False Deleting: Sprocket main is being deleted; uploading the last snapshot"}
    causes: [controller/running]
  it fails because its owner is deleting:
    ask: Sprocket shop/main
    objects:
      Sprocket shop/main: {deleting: 1h, finalizers: [foregroundDeletion]}
      Widget shop/blue:
        owners: [Sprocket main]
        status: {message: 'failed to get owner: Sprocket "main" is being deleted'}
    causes: [controller/running]
  its status was just written, though newer objects have another spelling:
    objects:
      Widget shop/blue: {written: {status: 1m}}
      Widget shop/green: {finalizers: [cleanup.example.com], metadata: {creationTimestamp: 2h ago}}
    causes: [controller/running]
  its replacement never got the finalizer:
    objects:
      Widget shop/blue: {metadata: {ownerReferences: &set [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u1, controller: true}]}}
      Widget shop/green: {metadata: {creationTimestamp: 1h ago, ownerReferences: *set}}
    causes: [controller/running]
  other programs speak of its namesakes:
    objects:
      Deployment operators/shop-operator:
        log: '2026-03-02T11:59:00Z ERROR failed to delete {"namespace":"till","name":"blue"}'
      Deployment operators/shop-agent:
        state: running
        log: '2026-03-02T11:59:00Z ERROR failed to sync PersistentVolumeClaim shop/blue: permission denied'
    causes: [controller/running]
  its class is gone, and it also owns something that is deleting:
    objects:
      Widget shop/blue: {spec: {widgetClassName: large}}
      Sprocket shop/part: {deleting: 1h, finalizers: [example.com/cleanup], owners: [Widget blue]}
    causes: [controller/running]
  it crashes, and a neighbour's Pod has the labels that it selects:
    objects:
      Lease operators/1a2b.example.com: {spec: {renewTime: 2h ago}}
      Deployment operators/shop-operator: {state: crashing}
      Pod operators/shop-operator-5d9-x2k: {owners: [ReplicaSet shop-operator-5d9]}
      Deployment operators/mail: {state: running, spec: {selector: {matchLabels: {app: shop-operator}}}}
      Pod operators/mail-5d9-x2k: {labels: {app: shop-operator}, owners: [ReplicaSet mail-5d9]}
    causes: [controller/down]
  its image cannot be pulled, so it has no earlier log:
    objects:
      Lease operators/1a2b.example.com: {spec: {renewTime: 2h ago}}
      Pod operators/shop-operator-5d9-x2k:
        conditions: {Ready: "False"}
        status: {phase: Pending, containerStatuses: [{name: manager, state: {waiting: {reason: ImagePullBackOff}}}]}
    causes: [controller/down]
