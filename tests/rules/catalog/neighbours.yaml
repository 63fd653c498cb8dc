# A workload of the same project runs, and is not this object's controller.
ask: KafkaTopic kafka/orders
objects:
  KafkaTopic kafka/orders: {deleting: 1h, finalizers: [strimzi.io/topic-operator], labels: {strimzi.io/cluster: blue}}
  Deployment kafka/green-entity-operator:
    state: running
    spec: {template: {spec: {containers: [{name: topic-operator, env: [{name: STRIMZI_RESOURCE_LABELS, value: strimzi.io/cluster=green}]}]}}}
causes: [controller/not-found]
destroys: [KafkaTopic kafka/orders]
variants:
  the topic is of that operator's cluster:
    objects:
      KafkaTopic kafka/orders: {labels: {strimzi.io/cluster: green}}
    causes: [controller/running]
    destroys: [KafkaTopic kafka/orders]
  only the operator that deploys topic operators is left:
    objects:
      Deployment kafka/green-entity-operator: null
      Deployment kafka/strimzi-cluster-operator: {state: running}
      Lease kafka/strimzi-cluster-operator: {spec: {holderIdentity: strimzi-cluster-operator-5d9-x2k, renewTime: 2s ago}}
    causes: [controller/not-found]
    destroys: [KafkaTopic kafka/orders]
  Argo Workflows has gone, and Argo CD may update everything:
    destroys: [Workflow shop/build]
    ask: Workflow shop/build
    objects:
      Workflow shop/build: {deleting: 1h, finalizers: [workflows.argoproj.io/artifact-gc]}
      Lease argo/workflow-controller: {spec: {holderIdentity: workflow-controller-5d9-x2k, renewTime: 2h ago}}
      StatefulSet argocd/argocd-application-controller:
        state: running
        spec: {template: {spec: {serviceAccountName: argocd, containers: [{name: main, image: argoproj/argocd}]}}}
      ClusterRole argocd: {fields: {rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}}
      ClusterRoleBinding argocd:
        fields: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argocd}, subjects: [{kind: ServiceAccount, namespace: argocd, name: argocd}]}
    causes: [controller/gone]
    applies: [controller/gone orphan]
