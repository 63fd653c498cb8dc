uses: [azure]
azure: {/subscriptions/s/resourceGroups/heron: ResourceGroupNotFound}
causes: [azure/group-gone]
applies: [azure/group-gone none]
variants:
  the VM is in another group:
    objects:
      AzureMachine fleet/vm:
        spec:
          providerID: azure:///subscriptions/s/resourceGroups/other/providers/Microsoft.Compute/virtualMachines/vm
    causes: [controller/running]
    withholds: [azure/group-gone none]
