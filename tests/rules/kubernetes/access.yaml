# The operator stays, and its only right to the Widget is a binding in the namespace that goes.
ask: Namespace shop
ruleFile:
  - names: [example.com/cleanup]
    controller: {name: the shop operator, namespace: operators, workloads: [shop-operator]}
    guards: Its bucket.
    ifForced: The bucket stays.
objects:
  Deployment operators/shop-operator: {state: running, spec: {template: {spec: {serviceAccountName: shop}}}}
  ServiceAccount operators/shop: {}
  ClusterRole widgets: {fields: {rules: [{apiGroups: [example.com], resources: [widgets], verbs: [update]}]}}
  RoleBinding shop/operator:
    fields:
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
      subjects: [{kind: ServiceAccount, namespace: operators, name: shop}]
  Widget shop/blue: {finalizers: [example.com/cleanup]}
causes: [order/access-goes-first]
variants:
  only its account goes:
    ask: ServiceAccount operators/shop
    causes: [order/access-goes-first]
  only its role goes:
    ask: ClusterRole widgets
    causes: [order/access-goes-first]
  another account goes:
    ask: ServiceAccount operators/other
    objects:
      ServiceAccount operators/other: {}
  it keeps a right to update, and may need the binding for more:
    objects:
      ClusterRoleBinding operator:
        fields:
          roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
          subjects: [{kind: Group, name: "system:serviceaccounts:operators"}]
