uses: [keda]
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  it runs outside the cluster with a slow clock:
    objects:
      Lease keda/operator.keda.sh: {spec: {renewTime: 70s ago}, written: {spec: 1s}}
    causes: [controller/running]
    withholds: [controller/gone orphan]
  it runs outside the cluster, and takes a Lease of another name elsewhere:
    objects:
      Lease default/1a2b.keda.sh: {spec: {holderIdentity: laptop_1, renewTime: 2s ago}}
      ClusterRole viewer: {fields: {rules: []}}
      ClusterRoleBinding viewer: {fields: {roleRef: {apiGroup: "", kind: ClusterRole, name: viewer}}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
    says: [Lease default/1a2b.keda.sh is fresh]
    neverSays: [default/laptop, probably gone]
  something writes the object's status:
    objects:
      ScaledObject shop/web: {written: {status: 1s}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  the holder is a Node's name, and a workload of another name is ready:
    objects:
      Lease keda/operator.keda.sh: {spec: {holderIdentity: ip-10-0-1-5_1}}
      Deployment keda/autoscaler: {state: running}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  it is back beside its Lease without its rights, and the holder's name does not show it:
    objects:
      Lease keda/operator.keda.sh: {spec: {holderIdentity: ip-10-0-1-5_1}}
      Deployment keda/keda-operator: {state: crashing}
      ClusterRole viewer: {fields: {rules: []}}
      ClusterRoleBinding viewer: {fields: {roleRef: {apiGroup: "", kind: ClusterRole, name: viewer}}}
    causes: [controller/down]
    withholds: [controller/gone orphan]
    neverSays: [does not exist, not found]
  the holder is a crashing Pod of a workload of another name:
    objects:
      Lease keda/operator.keda.sh: {spec: {holderIdentity: autoscaler-5d9-x2k_1}}
      Deployment keda/autoscaler: {state: crashing}
    causes: [controller/down]
    withholds: [controller/gone orphan]
  the same for a controller that has rules of its own:
    uses: [hub]
    ask: ManagedCluster edge
    objects:
      ManagedCluster edge: {deleting: 1h}
      Deployment open-cluster-management-hub/cluster-manager-registration-controller: null
      Deployment open-cluster-management-hub/hub-registration: {state: crashing}
      Lease open-cluster-management-hub/registration-controller-lock:
        spec: {holderIdentity: hub-registration-5d9-x2k_1, renewTime: 2h ago}
    causes: [controller/down]
    withholds: [controller/gone orphan]
  only its metrics server is left, which shares its role:
    objects:
      Deployment keda/keda-metrics-apiserver:
        state: running
        spec: {template: {spec: {serviceAccountName: keda-operator}}}
      ClusterRole keda:
        fields: {rules: [{apiGroups: [keda.sh], resources: [scaledobjects/finalizers], verbs: [update]}]}
      ClusterRoleBinding keda:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: keda}
          subjects: [{kind: ServiceAccount, namespace: keda, name: keda-operator}]
    causes: [controller/gone]
    applies: [controller/gone orphan]
  it was installed again in another namespace:
    objects:
      Deployment autoscaling/keda-operator: {state: running}
    causes: [controller/running]
    withholds: [controller/gone orphan]
  only a deleted account of another name had its rights:
    objects:
      Lease keda/operator.keda.sh: null
      ClusterRole scaler: &role
        fields: {rules: [{apiGroups: [keda.sh], resources: [scaledobjects/status], verbs: [update]}]}
      ClusterRoleBinding scaler:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: scaler}
          subjects: [{kind: ServiceAccount, namespace: keda, name: backup}]
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a user has its rights, as a controller outside the cluster would:
    objects:
      ClusterRole scaler: *role
      ClusterRoleBinding scaler:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: scaler}
          subjects: [{kind: User, name: managed-keda}]
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  Argo CD may run outside the cluster:
    ask: Application argocd/login
    objects:
      Application argocd/login: {deleting: 1h, finalizers: [resources-finalizer.argocd.argoproj.io]}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  Hive has not moved to its new namespace yet:
    uses: [uninstall]
    objects:
      HiveConfig hive: {spec: {targetNamespace: hive-next}}
    causes: [hive/deprovisioning]
    withholds: [controller/gone orphan]
