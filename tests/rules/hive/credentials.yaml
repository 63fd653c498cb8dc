uses: [hive]
objects:
  ClusterDeprovision fleet/lynx:
    conditions: {AuthenticationFailure: "True AuthenticationFailed: Credential check failed"}
causes: [hive/credentials]
applies: [hive/credentials orphan]
variants:
  the Secret is missing:
    objects:
      ClusterDeprovision fleet/lynx: {conditions: {AuthenticationFailure: null}}
      Secret fleet/aws-creds: null
    causes: [hive/credentials]
    applies: [hive/credentials orphan]
  a Pod is at work without the Secret:
    uses: [uninstall]
    objects:
      ClusterDeprovision fleet/lynx: {conditions: {AuthenticationFailure: null}}
      Secret fleet/aws-creds: null
    causes: [hive/deprovisioning]
    withholds: [hive/credentials orphan]
  the Secret has just been repaired:
    objects:
      Secret fleet/aws-creds: {written: {data: 2m}}
    causes: [hive/credentials]
    withholds: [hive/credentials orphan]
