# The controller runs and says nothing about the object, so the answer says what was ruled out.
uses: [widget]
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
  Deployment operators/shop-operator:
    log: '2026-03-02T09:00:00Z INFO Starting workers'
causes: [controller/running]
variants:
  it keeps logging routine work on it:
    objects:
      Deployment operators/shop-operator:
        log: '2026-03-02T11:59:00Z INFO Uploading part 31 {"namespace":"shop","name":"blue"}'
    causes: [controller/running]
  it repeats an error that names no object:
    objects:
      Deployment operators/shop-operator:
        log: |
          2026-03-02T11:58:00Z ERROR failed to list volumes: the pool is offline
          2026-03-02T11:59:00Z ERROR failed to list volumes: the pool is offline
    causes: [controller/running]
  the repeated error is about another object:
    objects:
      Deployment operators/shop-operator:
        log: |
          2026-03-02T11:58:00Z ERROR failed to list volumes {"namespace":"shop","name":"green"}
          2026-03-02T11:59:00Z ERROR failed to list volumes {"namespace":"shop","name":"green"}
    causes: [controller/running]
  its cleanup Job cannot start:
    objects:
      Job shop/blue-cleanup: {metadata: {creationTimestamp: 50m ago}}
      Pod shop/blue-cleanup-x7k2p:
        owners: [Job blue-cleanup]
        status: {phase: Pending, containerStatuses: [{name: clean, state: {waiting: {reason: ImagePullBackOff}}}]}
    causes: [controller/running]
  a Job of that name is older than the deletion:
    objects:
      Job shop/blue-cleanup: {conditions: {Failed: "True BackoffLimitExceeded"}}
    causes: [controller/running]
  what its spec names is broken:
    objects:
      Widget shop/blue: {spec: {sprocketRef: {name: main}}}
      Sprocket shop/main: {conditions: {Ready: "False LoginFailed: the admin password is rejected"}}
    causes: [controller/running]
  it calls a Service that has gone with the namespace:
    objects:
      Namespace shop: {deleting: 1h}
      Widget shop/blue:
        conditions: {Ready: "False DeleteFailed: dial tcp: lookup db.shop.svc.cluster.local: no such host"}
    causes: [controller/failing]
  it lacks a label that its healthy peers have:
    objects:
      Widget shop/green: {finalizers: [example.com/cleanup], labels: {shard: east, app: green}}
      Widget till/red: {finalizers: [example.com/cleanup], labels: {shard: east, app: red}}
      Widget shop/teal: {finalizers: [example.com/cleanup], labels: {shard: east, app: teal}}
    causes: [controller/running]
  it alone is of another class:
    objects:
      Widget shop/blue: {spec: {ingressClass: old, password: hunter2}}
      Widget till/green: {finalizers: [example.com/cleanup], spec: {ingressClass: new}}
      Widget till/red: {finalizers: [example.com/cleanup], spec: {ingressClass: new}}
    causes: [controller/running]
  no healthy peer has its finalizer:
    objects:
      Widget shop/green: {}
    causes: [controller/running]
  its only peer is broken too, and shows nothing:
    objects:
      Widget shop/green: {conditions: {Ready: "False CreateFailed: no quota is left"}}
    causes: [controller/running]
  it was failing before the deletion, and its cleanup trips over that:
    objects:
      Widget shop/blue: {conditions: {Launched: "Unknown LaunchFailed for 2h: the quota is used up"}}
      Deployment operators/shop-operator:
        log: '2026-03-02T11:59:00Z ERROR failed to delete: the ID is empty {"namespace":"shop","name":"blue"}'
    causes: [controller/failing]
  its error names only a kind:
    objects:
      Service shop/blue: {}
      Deployment operators/shop-operator:
        log: '2026-03-02T11:59:00Z ERROR error getting Service: kubernetes API error {"namespace":"shop","name":"blue"}'
    causes: [controller/failing]
  its cleanup Job runs, and keeps meeting an error:
    objects:
      Job shop/teardown: {metadata: {creationTimestamp: 50m ago}, owners: [Widget blue]}
      Pod shop/teardown-x7k2p:
        owners: [Job teardown]
        spec: {nodeName: worker-1, containers: [{name: manager}]}
        conditions: {Ready: "True"}
        log: '2026-03-02T11:59:00Z ERROR listing networks: UnauthorizedOperation'
    causes: [controller/running]
  its cleanup Job is at work, so no force is printed:
    objects:
      Job shop/teardown: {metadata: {creationTimestamp: 50m ago}, owners: [Widget blue]}
      Pod shop/teardown-x7k2p:
        owners: [Job teardown]
        spec: {nodeName: worker-1, containers: [{name: manager}]}
        conditions: {Ready: "True"}
        log: '2026-03-02T11:59:00Z INFO Uploading the last backup'
    causes: [controller/running]
  the line that says why it fails counts for more than the one that says that it does:
    objects:
      Deployment operators/shop-operator:
        log: |
          {"level":"info","ts":"2026-03-02T11:59:00Z","msg":"failed to finalize widget","name":"blue"}
          {"level":"error","ts":"2026-03-02T11:59:00Z","msg":"Reconciler error","name":"blue","error":"server: the request is malformed"}
    causes: [controller/failing]
  its peers have another finalizer of the same project:
    objects:
      Widget shop/green: {finalizers: [example.com/widget]}
    causes: [controller/running]
  it acts as an account that does not exist:
    objects:
      Widget shop/blue:
        conditions: {Ready: 'False DeleteFailed: secrets is forbidden: User "system:serviceaccount:shop:deployer" cannot list resource "secrets" in API group "" in the namespace "shop"'}
    causes: [controller/failing]
  a plain field names a Node that does not exist:
    objects:
      Widget shop/blue: {spec: {node: worker-9, role: admin}}
    causes: [controller/running]
  it fails to remove its finalizer, and a webhook refuses the same update:
    objects:
      Widget shop/blue:
        conditions: {Ready: "False SyncFailed: failed to remove finalizer, requeuing"}
        server: {refuses: 'admission webhook "widgets.example.com" denied the request: its size is invalid'}
      ValidatingWebhookConfiguration shop:
        fields: {webhooks: [{name: widgets.example.com, rules: [{operations: [UPDATE], apiGroups: [example.com], apiVersions: [v1], resources: [widgets]}]}]}
    causes: [admission/denied]
  a Secret that it owns is kept for it, and is no second cause:
    ask: Namespace shop
    objects:
      Namespace shop: {deleting: 1h}
      Secret shop/login: {deleting: 1h, finalizers: [example.com/secret], owners: [Widget blue]}
      Widget shop/blue: {conditions: {Ready: "False DeleteFailed: deleting the bucket: access denied"}}
    causes: [controller/failing]
  its error stands under a key of its own:
    objects:
      Widget shop/blue: {status: {lastErrors: [{description: "the subnet could not be deleted: it has a port"}]}}
    causes: [controller/failing]
  it owns a workload, which goes only after it:
    objects:
      Deployment shop/blue-server: {owners: [Widget blue]}
    causes: [controller/running]
  a newer peer has no finalizer at all:
    objects:
      Widget shop/green: {metadata: {creationTimestamp: 2h ago}}
    causes: [controller/running]
  a namespace that is named after it is deleting too:
    objects:
      Namespace tenant-blue: {deleting: 1h}
      Gizmo tenant-blue/work: {deleting: 1h, finalizers: [other.example.org/agent]}
    causes: [controller/not-found]
  its peers have other passwords, which are never compared:
    objects:
      Widget shop/blue: {spec: {login: Hunter}, annotations: {example.com/conn: hunter}}
      Widget shop/green: &peer {finalizers: [example.com/cleanup], spec: {login: Gatherer}, annotations: {example.com/conn: gatherer}}
      Widget shop/teal: *peer
    causes: [controller/running]
  its Job is named after it, and prints its progress without a level:
    objects:
      Job shop/blue-cleanup: {metadata: {creationTimestamp: 50m ago}}
      Pod shop/blue-cleanup-x7k2p:
        owners: [Job blue-cleanup]
        spec: {nodeName: worker-1, containers: [{name: manager}]}
        conditions: {Ready: "True"}
        log: copied 488 of 5000 files, with 0 errors
    causes: [controller/running]
  an Event has just told of work on it:
    objects:
      Event shop/blue.1:
        fields:
          type: Normal
          reason: DeletedExternalResource
          message: Successfully requested deletion of external resource
          lastTimestamp: 20s ago
          involvedObject: {kind: Widget, name: blue}
    causes: [controller/running]
  a condition has announced a long step:
    objects:
      Widget shop/blue: {conditions: {Progressing: "True Snapshot for 50m: Taking a final snapshot"}}
    causes: [controller/running]
  it waits for other work on an object that it names:
    objects:
      ConfigMap shop/old-archive: {}
      Widget shop/blue: {conditions: {Progressing: "True Export: Waiting for the export to ConfigMap old-archive"}}
    causes: [controller/running]
  a dead webhook is called only for service accounts:
    objects:
      ValidatingWebhookConfiguration guard:
        fields:
          webhooks:
            - name: guard.example.org
              clientConfig: {service: {namespace: guard, name: guard}}
              rules: [{operations: [UPDATE], apiGroups: [example.com], apiVersions: [v1], resources: [widgets]}]
              matchConditions: [{name: robots, expression: "request.userInfo.username.startsWith('system:')"}]
    causes: [controller/running]
