uses: [hosted]
ask: HostedCluster clusters/otter
azure: {/subscriptions/s/resourceGroups/network: ResourceGroupNotFound}
objects:
  HostedCluster clusters/otter:
    annotations: {hypershift.openshift.io/skip-delete-hosted-controlplane-namespace: "true"}
    conditions: {ValidAzureKMSConfig: "False AzureError: the key was not found"}
    spec:
      platform:
        type: Azure
        azure: {vnetID: /subscriptions/s/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/v}
causes: [azure/customer-resource-missing, azure/kms, controller/failing]
