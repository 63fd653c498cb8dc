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
