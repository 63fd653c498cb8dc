apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [serviceoperator.azure.com/finalizer]
    kinds: ['*.azure.com']
    controller: {name: Azure Service Operator, workloads: [azureserviceoperator-controller-manager], leases: [controllers-leader-election-azinfra-generated]}
    guards: The deletion of the Azure resource.
    ifForced: The Azure resource stays, unless its parent is deleted. The objects that it owns are still garbage-collected, which can delete what is in it.
    destroys:
      what: the Azure resource
      noDataKinds: ['*SecurityGroup', '*SecurityGroup*Rule', RouteTable, NatGateway, NetworkInterface, VirtualNetwork, VirtualNetworksSubnet, LoadBalancer, Policy, RoleAssignment]
      keep:
        - field: 'metadata.annotations[serviceoperator.azure.com/reconcile-policy]'
          value: detach-on-delete
          unless: {'metadata.annotations[serviceoperator.azure.com/reconcile-policy]': skip}
    removal: orphan
    failure:
      conditions: [{type: Ready, status: 'False', exceptReasons: [Deleting, Reconciling, WaitingForOwner, '*Throttled', TooManyRequests]}]
      secrets: [aso-credential, '{metadata.annotations[serviceoperator.azure.com/credential-from]}']
    # A change to detach-on-delete starts no reconcile.
    switches:
      - {field: 'metadata.annotations[serviceoperator.azure.com/reconcile-policy]', value: skip}
    record: ['metadata.annotations[serviceoperator.azure.com/resource-id]']
    link: https://azure.github.io/azure-service-operator/guide/annotations/
