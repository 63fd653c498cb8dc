hive.openshift.io/argocd-cluster is left on a ClusterDeployment:
  ask: ClusterDeployment fleet/lynx
  objects:
    Deployment operators/hive-controllers: {state: scaled-to-zero}
    ClusterDeployment fleet/lynx: {deleting: 1h, finalizers: [hive.openshift.io/argocd-cluster]}
  causes: [controller/down]
  says: [A Secret with the cluster's credentials stays in Argo CD's namespace]

hive.openshift.io/remotemachineset is left on a MachinePool:
  ask: MachinePool.hive.openshift.io fleet/lynx-worker
  objects:
    Deployment operators/hive-machinepool: {state: scaled-to-zero}
    MachinePool.hive.openshift.io fleet/lynx-worker: {deleting: 1h, finalizers: [hive.openshift.io/remotemachineset]}
  causes: [controller/down]
  says: ["Its MachineSets stay in the remote cluster, with their machines"]

hive.openshift.io/pool is left on a ClusterDeploymentCustomization:
  ask: ClusterDeploymentCustomization.hive.openshift.io fleet/small
  objects:
    Deployment operators/hive-controllers: {state: scaled-to-zero}
    ClusterDeploymentCustomization.hive.openshift.io fleet/small: {deleting: 1h, finalizers: [hive.openshift.io/pool]}
  causes: [controller/down]
  says: [No cloud resource stays]
