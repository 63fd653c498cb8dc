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
