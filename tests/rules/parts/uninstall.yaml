# The same, with its uninstall Job at work.
uses: [hive]
objects:
  ClusterDeprovision fleet/lynx: {}
  Job fleet/lynx-uninstall:
    labels: {hive.openshift.io/uninstall: "true"}
    owners: [ClusterDeprovision lynx]
  Pod fleet/lynx-uninstall-x2k:
    labels: {hive.openshift.io/uninstall: "true", hive.openshift.io/cluster-deployment-name: lynx}
    owners: [Job lynx-uninstall]
    conditions: {Ready: "True"}
    spec: {nodeName: node-1}
