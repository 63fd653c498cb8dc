uses: [hive]
ask: DNSZone fleet/lynx-zone
objects:
  DNSZone fleet/lynx-zone:
    deleting: 1h
    finalizers: [hive.openshift.io/dnszone]
    conditions: {AuthenticationFailure: "True AuthenticationFailed: InvalidClientTokenId"}
    spec: {zone: lynx.example.com}
causes: [hive/dns-zone]
applies: [hive/dns-zone orphan]
variants:
  Hive is scaled to zero:
    objects:
      Deployment hive/hive-controllers: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [hive/dns-zone orphan]
  its client could not be built during an outage:
    objects:
      DNSZone fleet/lynx-zone:
        conditions: {AuthenticationFailure: null, DNSError: "True ActuatorNotInitialized: StatusCode: 503"}
    causes: [controller/failing]
    withholds: [hive/dns-zone orphan]
  its credentials have just been replaced:
    objects:
      DNSZone fleet/lynx-zone: {spec: {aws: {credentialsSecretRef: {name: aws-creds}}}}
      Secret fleet/aws-creds: {written: {data: 2m}}
    causes: [controller/repaired]
    withholds: [hive/dns-zone orphan]
  only another zone's credentials are refused:
    objects:
      DNSZone fleet/lynx-zone: {conditions: {AuthenticationFailure: null}}
      Deployment hive/hive-controllers:
        log: |
          time="2026-03-02T11:59:00Z" level=error msg="could not refresh" dnsZone=other/lynx-zone error=InvalidClientTokenId
    causes: [controller/running]
    withholds: [hive/dns-zone orphan]
