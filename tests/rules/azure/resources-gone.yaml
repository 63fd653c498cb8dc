uses: [azure]
azure:
  /subscriptions/s/resourceGroups/heron/providers/Microsoft.Compute/virtualMachines/vm: ResourceNotFound
  /subscriptions/s/resourceGroups/heron/providers/Microsoft.Network/networkInterfaces/vm-nic: ResourceNotFound
  /subscriptions/s/resourceGroups/heron/providers/Microsoft.Compute/disks/vm_OSDisk: ResourceNotFound
causes: [azure/resources-gone]
applies: [azure/resources-gone none]
variants:
  a data disk is left:
    objects:
      AzureMachine fleet/vm: {spec: {dataDisks: [{nameSuffix: data}]}}
    causes: [controller/running]
    withholds: [azure/resources-gone none]
  Azure is still creating it:
    objects:
      AzureMachine fleet/vm: {status: {longRunningOperationStates: [{type: PUT}]}}
    causes: [controller/running]
    withholds: [azure/resources-gone none]
  a Windows machine goes by a shortened name:
    ask: AzureMachine fleet/windows-worker-x7k2p
    azure:
      /subscriptions/s/resourceGroups/heron/providers/Microsoft.Compute/virtualMachines/windows-worker-x7k2p: ResourceNotFound
      /subscriptions/s/resourceGroups/heron/providers/Microsoft.Network/networkInterfaces/windows-worker-x7k2p-nic: ResourceNotFound
      /subscriptions/s/resourceGroups/heron/providers/Microsoft.Compute/disks/windows-worker-x7k2p_OSDisk: ResourceNotFound
    objects:
      AzureMachine fleet/windows-worker-x7k2p:
        deleting: 1h
        finalizers: [azuremachine.infrastructure.cluster.x-k8s.io]
        labels: {cluster.x-k8s.io/cluster-name: heron}
        spec: {osDisk: {osType: Windows}}
    causes: [controller/running]
    withholds: [azure/resources-gone none]
