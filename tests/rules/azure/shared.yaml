# The machine is gone from Azure, and it was the last in its availability set.
uses: [azure]
azure:
  /subscriptions/s/resourceGroups/heron/providers/Microsoft.Compute/virtualMachines/vm: ResourceNotFound
  /subscriptions/s/resourceGroups/heron/providers/Microsoft.Network/networkInterfaces/vm-nic: ResourceNotFound
  /subscriptions/s/resourceGroups/heron/providers/Microsoft.Compute/disks/vm_OSDisk: ResourceNotFound
objects:
  AzureMachine fleet/vm: &member
    labels: {cluster.x-k8s.io/cluster-name: heron, cluster.x-k8s.io/deployment-name: md}
causes: [azure/resources-gone]
applies: [azure/resources-gone orphan]
variants:
  another machine stays in the set:
    objects:
      AzureMachine fleet/other: *member
    causes: [azure/resources-gone]
    applies: [azure/resources-gone none]
    withholds: [azure/resources-gone orphan]
  a cluster with zones has no sets:
    objects:
      AzureCluster fleet/heron: {status: {failureDomains: {"1": {controlPlane: true}}}}
    causes: [azure/resources-gone]
    applies: [azure/resources-gone none]
    withholds: [azure/resources-gone orphan]
  a control-plane machine has a NAT rule:
    objects:
      AzureMachine fleet/vm: {labels: {cluster.x-k8s.io/control-plane: ""}, spec: {failureDomain: "1"}}
      AzureCluster fleet/heron: {spec: {networkSpec: {apiServerLB: {name: heron-public-lb}}}}
    causes: [azure/resources-gone]
    applies: [azure/resources-gone orphan]
  a data disk is left:
    objects:
      AzureMachine fleet/vm: {spec: {dataDisks: [{nameSuffix: data}]}}
    causes: [controller/running]
    withholds: [azure/resources-gone orphan]
