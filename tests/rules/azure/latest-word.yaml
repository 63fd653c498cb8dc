# The provider is in the middle of a try, so its condition has no error, and its Events are rationed.
uses: [azure]
objects:
  AzureMachine fleet/vm:
    conditions: {VMRunning: "False Deleting for 1s"}
    warnings: ["Error deleting AzureMachine for 4m: RESPONSE 403: AuthorizationFailed"]
  Deployment capz-system/capz-controller-manager:
    log: |
      E0302 11:59:58.000000 1 controller.go:495] "Reconciler error" err=<
      	RESPONSE 403: AuthorizationFailed
       > controllerKind="AzureMachine" namespace="fleet" name="vm"
      E0302 11:59:59.000000 1 controller.go:495] "Reconciler error" err=<
      	RESPONSE 429: TooManyRequests
       > controllerKind="AzureMachine" namespace="fleet" name="neighbour"
causes: [azure/deletion-failed]
applies: [azure/deletion-failed orphan]
variants:
  the role has been granted, and the log shows only throttling:
    objects:
      Deployment capz-system/capz-controller-manager:
        log: |
          E0302 11:59:58.000000 1 controller.go:495] "Reconciler error" err=<
          	RESPONSE 429: TooManyRequests
           > controllerKind="AzureMachine" namespace="fleet" name="vm"
    causes: [azure/throttled]
    withholds: [azure/deletion-failed orphan]
  the log says nothing:
    objects:
      Deployment capz-system/capz-controller-manager: {log: ""}
    causes: [azure/deletion-failed]
    withholds: [azure/deletion-failed orphan]
  the Secret was mended, the VM has gone, and its NIC is reserved for a while:
    objects:
      Deployment capz-system/capz-controller-manager: {log: ""}
      AzureMachine fleet/vm:
        conditions:
          DisksReady: "False Deleted for 2m"
          NetworkInterfacesReady: "False DeletionFailed for 2m: RESPONSE 400: The NIC is reserved. Please retry after 180 seconds."
        warnings: ["Error deleting AzureMachine for 3m: RESPONSE 401: AADSTS7000222"]
    causes: [azure/deletion-failed]
    withholds: [azure/deletion-failed orphan]
  the VM has just gone, and the NIC is refused too:
    objects:
      AzureMachine fleet/vm: {conditions: {DisksReady: "False Deleted for 2m"}}
    causes: [azure/deletion-failed]
    withholds: [azure/deletion-failed orphan]
  another kind of error came before this one:
    objects:
      AzureMachine fleet/vm:
        warnings: ["Error deleting AzureMachine for 4m: RESPONSE 401: AADSTS7000222"]
    causes: [azure/deletion-failed]
    withholds: [azure/deletion-failed orphan]
  the identity was given a new Secret two minutes ago:
    objects:
      AzureCluster fleet/heron: {spec: {identityRef: {name: heron}}}
      AzureClusterIdentity fleet/heron: {spec: {clientSecret: {name: heron}}}
      Secret fleet/heron: {written: {data: 2m}}
    causes: [azure/deletion-failed]
    withholds: [azure/deletion-failed orphan]
