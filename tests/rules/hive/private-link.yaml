uses: [hive]
objects:
  ClusterDeployment fleet/lynx:
    finalizers: [hive.openshift.io/aws-private-link]
    conditions: {AWSPrivateLinkFailed: "True CleanupForDeprovisionFailed: AccessDenied"}
    status: {platformStatus: {aws: {privateLink: {vpcEndpointID: vpce-0abc}}}}
causes: [hive/private-link]
applies: [hive/private-link orphan]
variants:
  the deprovision is not over:
    uses: [uninstall]
    objects:
      ClusterDeployment fleet/lynx:
        finalizers: [hive.openshift.io/deprovision, hive.openshift.io/aws-private-link]
    causes: [hive/private-link, hive/deprovisioning]
    withholds: [hive/private-link orphan]
