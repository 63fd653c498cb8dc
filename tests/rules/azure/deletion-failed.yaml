uses: [azure]
objects:
  AzureMachine fleet/vm:
    conditions: {VMRunning: "False DeletionFailed: RESPONSE 403: AuthorizationFailed"}
causes: [azure/deletion-failed]
applies: [azure/deletion-failed orphan]
variants:
  the provider is scaled to zero:
    objects:
      Deployment capz-system/capz-controller-manager: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [azure/deletion-failed orphan]
  the provider cannot be seen:
    forbidden: [deployments, pods, leases]
    causes: [azure/deletion-failed]
    withholds: [azure/deletion-failed orphan]
  Azure is throttling:
    objects:
      AzureMachine fleet/vm:
        conditions: {VMRunning: "False DeletionFailed: RESPONSE 429: TooManyRequests"}
    causes: [azure/throttled]
    withholds: [azure/deletion-failed orphan]
  nothing has failed:
    objects:
      AzureMachine fleet/vm: {conditions: {VMRunning: null}}
    causes: [controller/running]
    withholds: [azure/deletion-failed orphan]
  the role is back, and the delete is in flight:
    objects:
      AzureMachine fleet/vm:
        conditions: {VMRunning: "False Deleting for 2m: virtualmachine deleting"}
        status: {longRunningOperationStates: [{type: DELETE}]}
        warnings: ["Error deleting AzureMachine for 3m: RESPONSE 403: AuthorizationFailed"]
    causes: [azure/deleting]
    withholds: [azure/deletion-failed orphan]
  nothing is deleting, and the provider is refused already:
    objects:
      AzureMachine fleet/vm:
        deleting: "no"
        conditions: {Ready: "False Failed: interfaces failed: RESPONSE 403: AuthorizationFailed"}
    causes: [azure/already-failing]
  the VM has been deleted since the error:
    objects:
      AzureMachine fleet/vm:
        conditions: {VMRunning: "False Deleted for 2m: virtualmachine successfully deleted"}
        warnings: ["Error deleting AzureMachine for 3m: RESPONSE 403: AuthorizationFailed"]
    causes: [controller/running]
    withholds: [azure/deletion-failed orphan]
  the identity's Secret has been restored since the error:
    objects:
      AzureMachine fleet/vm: {conditions: {VMRunning: null}}
      AzureCluster fleet/heron:
        spec: {identityRef: {name: heron}}
        warnings: ["Error creating the cluster scope for 3m: Unable to fetch ClientSecret"]
      AzureClusterIdentity fleet/heron: {spec: {clientSecret: {name: heron}}}
      Secret fleet/heron: {metadata: {creationTimestamp: 1m ago}}
    causes: [controller/repaired]
    withholds: [azure/deletion-failed orphan]
  a record of several lines in the shared log is about a neighbour:
    objects:
      AzureMachine fleet/vm: {deleting: 20s, conditions: {VMRunning: null}}
      Deployment capz-system/capz-controller-manager:
        log: |
          I0302 11:59:45.000000       1 azuremachine_controller.go:1] "Handling deleted AzureMachine" AzureMachine="fleet/vm" namespace="fleet" name="vm"
          E0302 11:59:50.000000       1 controller.go:1] "Reconciler error" err=<
          	error deleting AzureMachine fleet/other: DELETE https://azure.example.com/virtualMachines/other
          	RESPONSE 403: 403 Forbidden
          	ERROR CODE: AuthorizationFailed
           > controller="azuremachine" AzureMachine="fleet/other" namespace="fleet" name="other"
    causes: [controller/running]
    withholds: [azure/deletion-failed orphan]
  the Secret was deleted after Azure had accepted the delete:
    objects:
      AzureMachine fleet/vm:
        conditions: {VMRunning: "False Deleting for 50m: virtualmachine deleting"}
        status: {longRunningOperationStates: [{type: DELETE}]}
      AzureCluster fleet/heron:
        warnings: ["Error creating the cluster scope for 3m: Unable to fetch ClientSecret: secrets \"heron\" not found"]
    causes: [azure/deletion-failed]
    applies: [azure/deletion-failed orphan]
  an accepted delete has run for half an hour:
    objects:
      AzureMachine fleet/vm:
        conditions: {VMRunning: "False Deleting for 30m: virtualmachine deleting"}
        status: {longRunningOperationStates: [{type: DELETE}]}
    causes: [azure/deleting]
    withholds: [azure/deletion-failed orphan]
  an accepted delete has run for an hour:
    objects:
      AzureMachine fleet/vm:
        conditions: {VMRunning: "False Deleting for 1h: virtualmachine deleting"}
        status: {longRunningOperationStates: [{type: DELETE}]}
    causes: [azure/deleting]
    withholds: [azure/deletion-failed orphan]
