uses: [hive]
objects:
  HiveConfig hive: {spec: {deprovisionsDisabled: true}}
  ClusterDeprovision fleet/lynx: {}
causes: [hive/deprovisions-disabled]
applies: [hive/deprovisions-disabled orphan]
variants:
  the uninstall had already begun:
    uses: [uninstall]
    causes: [hive/deprovisioning]
    withholds: [hive/deprovisions-disabled orphan]
