uses: [uninstall]
objects:
  Deployment hive/hive-controllers: null
  Job fleet/lynx-uninstall: {conditions: {Complete: "True"}}
causes: [hive/uninstalled]
applies: [hive/uninstalled none]
variants:
  Hive is crashing:
    objects:
      Deployment hive/hive-controllers: {state: crashing}
    causes: [hive/uninstalled]
    withholds: [hive/uninstalled none]
