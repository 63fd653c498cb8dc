uses: [keda-installed]
ask: Deployment keda/keda-operator
causes: [order/strands-objects, order/backend-goes-first]
variants:
  its namespace:
    ask: Namespace keda
    causes: [order/strands-objects, order/backend-goes-first]
  a workload beside it strands nothing:
    ask: Deployment keda/dashboard
    objects:
      Deployment keda/dashboard: {state: running}
  a workload that is only named like a finalizer strands nothing:
    ask: Deployment web/acme-website
    objects:
      Deployment web/acme-website: {state: running}
      ConfigMap shop/settings: {finalizers: [acme.io/backup]}
  unless it may update what that holds:
    ask: Deployment web/acme-website
    objects:
      Deployment web/acme-website: {state: running, spec: {template: {spec: {serviceAccountName: acme}}}}
      ConfigMap shop/settings: {finalizers: [acme.io/backup]}
      ClusterRole all: {fields: {rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}}
      ClusterRoleBinding acme:
        fields:
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: all}
          subjects: [{kind: ServiceAccount, namespace: web, name: acme}]
    causes: [order/strands-objects]
  a namespace that cannot be deleted:
    ask: Namespace kube-system
    objects:
      Deployment kube-system/keda-operator: {state: running}
    causes: [namespace/cannot-be-deleted]
