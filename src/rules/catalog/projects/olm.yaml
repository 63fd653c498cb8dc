apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # A Subscription, an InstallPlan, an OperatorGroup and a CatalogSource get no finalizer from OLM.
  - names: [operators.coreos.com/csv-cleanup]
    kinds: [ClusterServiceVersion]
    controller: {name: OLM, workloads: [olm-operator], external: true}
    guards: The deletion of the operator's cluster roles, bindings and webhook configurations. It does not wait for the operator's own objects.
    ifForced: The operator's roles and webhook configurations stay, and a dead webhook can block other deletions.
    advice:
      - text: OLM waits until the ClusterRoles and ClusterRoleBindings whose label olm.owner has its name are gone, so look for a finalizer on those.
        errors: ['*waiting for ClusterRoles*', '*waiting for ClusterRoleBindings*']
      - text: Next time, remove operators before OLM.
        controller: down
    link: https://github.com/operator-framework/operator-lifecycle-manager/blob/HEAD/pkg/controller/operators/olm/operator.go
  - names: [olm.operatorframework.io/cleanup-unpack-cache, olm.operatorframework.io/cleanup-contentmanager-cache]
    kinds: [ClusterExtension]
    controller: {name: OLM's operator-controller, workloads: [operator-controller-controller-manager], leases: [9c4404e7.operatorframework.io]}
    guards: Its caches.
    ifForced: Cache entries may stay. What the extension owns is still garbage-collected.
    link: https://github.com/operator-framework/operator-controller/blob/HEAD/docs/tutorials/uninstall-extension.md
