uses: [hive]
objects:
  Deployment hive/hive-controllers: null
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  its ClusterProvision is still deleting:
    objects:
      ClusterDeployment fleet/lynx: {status: {provisionRef: {name: lynx-0}}}
      ClusterProvision fleet/lynx-0: {deleting: 1h, finalizers: [unknown.example/hold]}
    causes: [controller/gone, controller/not-found]
  it is paused and protected:
    objects:
      ClusterDeployment fleet/lynx:
        annotations: {hive.openshift.io/reconcile-pause: "true", hive.openshift.io/protected-delete: "true"}
    causes: [hive/paused, hive/protected]
    withholds: [controller/gone orphan]
  it is being moved:
    objects:
      ClusterDeployment fleet/lynx: {annotations: {hive.openshift.io/relocate: to-west/outgoing}}
    causes: [hive/relocating]
    withholds: [controller/gone orphan]
  Hive is in maintenance:
    objects:
      HiveConfig hive: {spec: {maintenanceMode: true}}
    causes: [hive/maintenance]
    withholds: [controller/gone orphan]
  its uninstall Job still runs:
    uses: [uninstall]
    objects:
      Deployment hive/hive-controllers: null
    causes: [controller/gone, hive/deprovisioning]
    withholds: [controller/gone orphan]
  its uninstall Job keeps failing:
    uses: [uninstall]
    objects:
      Deployment hive/hive-controllers: null
      Pod fleet/lynx-uninstall-x2k:
        conditions: {Ready: "False"}
        status: {containerStatuses: [{name: deprovision, state: {waiting: {reason: CrashLoopBackOff}}}]}
    causes: [controller/gone]
    applies: [controller/gone orphan]
