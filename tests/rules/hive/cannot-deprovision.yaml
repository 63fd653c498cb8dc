uses: [hive]
objects:
  ClusterDeployment fleet/lynx: {spec: {clusterMetadata: {platform: null}}}
causes: [hive/cannot-deprovision]
applies: [hive/cannot-deprovision orphan]
variants:
  Hive is crashing:
    objects:
      Deployment hive/hive-controllers: {state: crashing}
    causes: [controller/down]
    withholds: [hive/cannot-deprovision orphan]
