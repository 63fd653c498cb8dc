# A deleted ClusterDeployment on AWS. Hive runs, and lets go of one that is preserved.
ask: ClusterDeployment fleet/lynx
objects:
  Deployment hive/hive-controllers: {state: running}
  HiveConfig hive: {}
  Secret fleet/aws-creds: {}
  ClusterDeployment fleet/lynx:
    deleting: 1h
    finalizers: [hive.openshift.io/deprovision]
    spec:
      clusterMetadata: {infraID: lynx-x7k, platform: {aws: {hostedZoneRole: ""}}}
      platform: {aws: {region: us-east-1, credentialsSecretRef: {name: aws-creds}}}
reactions:
  - when: ClusterDeployment fleet/lynx
    has: /spec/preserveOnDelete
    then: {ClusterDeployment fleet/lynx: null}
