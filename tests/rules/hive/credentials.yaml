uses: [hive]
objects:
  ClusterDeprovision fleet/lynx:
    conditions: {AuthenticationFailure: "True AuthenticationFailed: Credential check failed"}
  Deployment hive/hive-controllers:
    log: |
      time="2026-03-02T11:47:00Z" level=warning msg="Credential check failed" clusterDeprovision=fleet/lynx error="api error InvalidClientTokenId: The token is invalid."
      time="2026-03-02T11:59:00Z" level=error msg="the cluster does not answer" clusterDeployment=fleet/lynx error="i/o timeout"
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
  the credentials are good, and AWS's sign-in is down:
    objects:
      Deployment hive/hive-controllers:
        log: |
          time="2026-03-02T11:55:00Z" level=warning msg="Credential check failed" clusterDeprovision=fleet/lynx error="StatusCode: 503, api error ServiceUnavailable"
    causes: [hive/credentials]
    withholds: [hive/credentials orphan]
  the log has only a neighbour's error:
    objects:
      Deployment hive/hive-controllers:
        log: |
          time="2026-03-02T11:47:00Z" level=warning msg="Credential check failed" clusterDeprovision=other/lynx error="api error InvalidClientTokenId"
    causes: [hive/credentials]
    withholds: [hive/credentials orphan]
  the error is not a known one:
    objects:
      Deployment hive/hive-controllers:
        log: |
          time="2026-03-02T11:47:00Z" level=warning msg="Credential check failed" clusterDeprovision=fleet/lynx error="the proxy sent a teapot"
    causes: [hive/credentials]
    withholds: [hive/credentials orphan]
  the keys were refused only a minute ago, after an outage:
    objects:
      Deployment hive/hive-controllers:
        log: |
          time="2026-03-02T11:42:00Z" level=warning msg="Credential check failed" clusterDeprovision=fleet/lynx error="StatusCode: 503"
          time="2026-03-02T11:59:00Z" level=warning msg="Credential check failed" clusterDeprovision=fleet/lynx error="api error InvalidClientTokenId"
    causes: [hive/credentials]
    withholds: [hive/credentials orphan]
  the Secret has just been deleted, to be made again:
    objects:
      Secret fleet/aws-creds: null
      Deployment hive/hive-controllers:
        log: |
          time="2026-03-02T11:57:00Z" level=warning msg="Credential check failed" clusterDeprovision=fleet/lynx error="api error InvalidClientTokenId"
    causes: [hive/credentials]
    withholds: [hive/credentials orphan]
