apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # The finalizers on the project's main chain have built-in rules.
  - names: [hive.openshift.io/argocd-cluster]
    kinds: [ClusterDeployment.hive.openshift.io]
    controller: &hive {name: Hive, workloads: [hive-controllers], leases: [hive-controllers-leader]}
    guards: The deletion of the cluster's Secret in Argo CD's namespace.
    ifForced: A Secret with the cluster's credentials stays in Argo CD's namespace.
    removal: orphan
    advice:
      - text: It sticks when `status.apiURL` is empty.
        controller: running
    link: https://github.com/openshift/hive/tree/master/pkg/controller
  - names: [hive.openshift.io/remotemachineset]
    kinds: [MachinePool.hive.openshift.io]
    controller: {name: Hive's machine-pool controller, workloads: [hive-machinepool]}
    guards: The deletion of its MachineSets in the remote cluster.
    ifForced: Its MachineSets stay in the remote cluster, with their machines.
    advice: Hive lets go by itself once the ClusterDeployment is deleting, unless that is paused or relocating.
    link: https://github.com/openshift/hive/tree/master/pkg/controller
  - names: [hive.openshift.io/*]
    kinds: [ClusterDeploymentCustomization.hive.openshift.io]
    controller: *hive
    guards: Its use by the pool that the finalizer names.
    ifForced: No cloud resource stays.
    removal: orphan
    link: https://github.com/openshift/hive/tree/master/pkg/controller
