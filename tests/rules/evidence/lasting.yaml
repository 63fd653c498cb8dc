uses: [keda]
causes: [controller/gone]
applies: [controller/gone orphan]
variants:
  it went half a minute ago, as in a reinstall:
    objects:
      Lease keda/operator.keda.sh: {spec: {renewTime: 30s ago}}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  its clock is slow, and the server saw the renewal a minute ago:
    objects:
      Lease keda/operator.keda.sh: {written: {spec: 1m}}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  it went on crashing until a minute ago:
    objects:
      Event keda/last:
        fields: {involvedObject: {kind: Pod, name: keda-operator-5d9-x2k}, reason: Killing, lastTimestamp: 1m ago}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  its namespace began terminating a minute ago:
    objects:
      Namespace keda: {deleting: 1m}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  a reinstall has made its account, and no binding yet:
    objects:
      ServiceAccount keda/keda-operator: {metadata: {creationTimestamp: 10s ago}}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  a reinstall has made only its namespace:
    objects:
      Namespace keda: {metadata: {creationTimestamp: 10s ago}}
      Lease keda/operator.keda.sh: null
      ClusterRole keda:
        fields: {rules: [{apiGroups: [keda.sh], resources: [scaledobjects/finalizers], verbs: [update]}]}
      ClusterRoleBinding keda:
        fields:
          roleRef: {apiGroup: "", kind: ClusterRole, name: keda}
          subjects: [{kind: ServiceAccount, namespace: keda, name: keda-operator}]
    causes: [controller/gone]
    withholds: [controller/gone orphan]
    says: [newest sign of it is 10s old]
  another project has a new account in its namespace:
    objects:
      ServiceAccount keda/backup: {metadata: {creationTimestamp: 10s ago}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
  the object's status was written two minutes ago:
    objects:
      ScaledObject shop/web: {written: {status: 2m}}
    causes: [controller/not-found]
    withholds: [controller/gone orphan]
  a hosted provider has just been deleted:
    uses: [aws]
    objects:
      Deployment clusters-otter/capi-provider: null
      Lease clusters-otter/controller-leader-elect-capa:
        spec: {holderIdentity: capi-provider-5d9-x2k_1, renewTime: 20s ago}
    causes: [controller/gone]
    withholds: [controller/gone orphan]
  a webhook refuses only dry runs:
    objects:
      ScaledObject shop/web: {server: {refusesDryRuns: true}}
    causes: [controller/gone]
    applies: [controller/gone orphan]
