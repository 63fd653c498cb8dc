uses: [widget]
objects:
  Lease operators/1a2b.example.com: {spec: {holderIdentity: shop-operator-5d9-x2k_1, renewTime: 2s ago}}
  Widget shop/blue:
    conditions:
      Ready: "False DeletingFailed: 0 of 3 completed"
      QueueReady: "False Deleted"
      BucketReady: "False DeletingFailed: deleting bucket: operation error S3: DeleteBucket, api error BucketNotEmpty: The bucket has objects."
    warnings: ["FailedDelete for 20s: Failed to delete: api error BucketNotEmpty: The bucket has objects."]
causes: [controller/failing]
variants:
  only a JSON log line has it:
    objects:
      Widget shop/blue: &quiet {conditions: {Ready: null, QueueReady: null, BucketReady: null}, warnings: []}
      Deployment operators/shop-operator:
        log: |
          {"level":"error","msg":"Reconciler error","name":"blue","namespace":"shop","error":"AccessDenied: User: a is not authorized to perform: s3:DeleteBucket"}
          {"level":"error","msg":"Reconciler error","name":"blue","namespace":"other","error":"this is about a namesake, and failed"}
          {"level":"error","msg":"Reconciler error","name":"blue-2","namespace":"shop","error":"this is about another, and failed"}
    causes: [controller/failing]
  RBAC denies a list, in a line that names no object:
    objects:
      Widget shop/blue: *quiet
      Deployment operators/shop-operator:
        log: |
          W0302 11:59:00.000000       1 reflector.go:547] failed to list *v1.Job: jobs.batch is forbidden: User "system:serviceaccount:operators:shop" cannot list resource "jobs" in API group "batch" at the cluster scope
    causes: [controller/failing]
  the exception is in a stack trace:
    objects:
      Widget shop/blue: *quiet
      Deployment operators/shop-operator:
        log: |
          [2026-03-02 11:59:00,000] shop [ERROR   ] [shop/blue] Handler 'delete' failed with an exception.
          Traceback (most recent call last):
            File "shop.py", line 7, in delete
          ConnectionError: db.shop.svc: connection refused
    causes: [controller/failing]
  it would create a Job in a terminating namespace:
    objects:
      Widget shop/blue:
        <<: *quiet
        status: {lastError: 'jobs.batch "drain" is forbidden: unable to create new content in namespace shop because it is being terminated'}
    causes: [controller/failing]
  kopf keeps it in an annotation:
    objects:
      Widget shop/blue:
        <<: *quiet
        annotations:
          kopf.zalando.org/delete: '{"started":"2026-03-02T11:00:01.000000","retries":41,"success":false,"message":"the bucket is locked"}'
    causes: [controller/failing]
  it stopped long ago:
    objects:
      Widget shop/blue:
        <<: *quiet
        warnings: ["FailedDelete for 50m: failed to delete the bucket: access denied"]
    causes: [controller/running]
  nothing is said, and its Secret is gone:
    objects:
      Widget shop/blue: {<<: *quiet, spec: {credentialsSecretRef: {name: keys}, dnsName: shop.example.com}}
    causes: [controller/running]
  its Secret is written as Rancher does, and exists:
    objects:
      Widget shop/blue: {<<: *quiet, spec: {cloudCredentialSecretName: "vault:keys"}}
      Secret vault/keys: {}
    causes: [controller/running]
  an annotation seems to pause it:
    objects:
      Widget shop/blue: {<<: *quiet, annotations: {example.com/pause-reconciliation: "true"}}
    causes: [controller/paused]
  the controller panics:
    objects:
      Deployment operators/shop-operator:
        state: crashing
        log: |
          panic: runtime error: invalid memory address or nil pointer dereference
          goroutine 7 [running]:
          example.com/shop/widget.(*Reconciler).finalize(0x0)
          sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).Reconcile(0x0)
    causes: [controller/down]
  the user may not see the controller:
    forbidden: [deployments, pods, leases]
    objects:
      Widget shop/blue: *quiet
    causes: [controller/not-found]
  nothing is deleting, and the user may not see the controller:
    forbidden: [deployments, pods, leases]
    objects:
      Widget shop/blue: {deleting: "no"}
    causes: []
  only a line at info level says why:
    objects:
      Widget shop/blue: *quiet
      Deployment operators/shop-operator:
        log: |
          {"level":"info","msg":"provisioner is not ready","widget":"shop/blue"}
          {"level":"info","msg":"done","widget":"shop/blue"}
    causes: [controller/running]
  the error says little, and what the spec names is gone:
    objects:
      Widget shop/blue:
        <<: *quiet
        spec: {classRef: {name: large}}
        status: {lastError: "unexpected value <nil> in the stored state"}
    causes: [controller/failing]
  a field seems to ask for the cleanup that fails:
    objects:
      Widget shop/blue: {spec: {dropOnDelete: true}}
    causes: [controller/failing]
