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
  the cluster is peered with a network in another group:
    ask: AzureCluster fleet/heron
    objects:
      AzureCluster fleet/heron:
        deleting: 1h
        finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]
        spec: {networkSpec: {vnet: {peerings: [{resourceGroup: hub}]}}}
    causes: [azure/group-gone]
    withholds: [azure/group-gone none]
  its private DNS zone is in another group:
    ask: AzureCluster fleet/heron
    objects:
      AzureCluster fleet/heron:
        deleting: 1h
        finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]
        spec: {networkSpec: {privateDNSZoneResourceGroup: dns}}
    causes: [azure/group-gone]
    withholds: [azure/group-gone none]
