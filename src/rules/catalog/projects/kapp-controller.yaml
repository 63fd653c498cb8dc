apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [finalizers.kapp-ctrl.k14s.io/delete]
    kinds: [App]
    controller: &kapp {name: kapp-controller, workloads: ['*kapp-controller']}
    guards: The deletion of what it deployed.
    ifForced: The objects that it deployed stay, except those in a namespace that is being deleted.
    destroys:
      what: what it deployed
      dataKinds: []
      keep: [{field: spec.noopDelete, value: true}]
      inventory:
        label: status.deploy.kapp.associatedResources.label
        namespaces: [status.deploy.kapp.associatedResources.namespaces]
        thisCluster: {spec.cluster.kubeconfigSecretRef.name: ''}
        spares: [{where: {'metadata.annotations[kapp.k14s.io/delete-strategy]': orphan}}]
    removal: orphan
    advice:
      - text: '`spec.noopDelete: true` skips the deletion. Set it on the PackageInstall, if there is one.'
        where: {metadata.ownerReferences.kind: PackageInstall}
        controller: running
    failure:
      conditions: [{type: DeleteFailed, status: 'True'}]
    switches:
      - {field: spec.noopDelete, value: true, unless: {metadata.ownerReferences.kind: PackageInstall}}
    record: [status.deploy.kapp.associatedResources.label]
    link: https://github.com/carvel-dev/kapp-controller/blob/HEAD/pkg/apis/kappctrl/v1alpha1/types.go
  - names: [finalizers.packageinstall.packaging.carvel.dev/delete]
    kinds: [PackageInstall]
    controller: *kapp
    guards: The deletion of its App.
    ifForced: Its App is still garbage-collected. Unless the App has `spec.noopDelete`, a running kapp-controller then deletes what it deployed.
    destroys: {what: what it deployed, dataKinds: [], keep: [{field: spec.noopDelete, value: true}]}
    removal: orphan
    failure:
      conditions: [{type: DeleteFailed, status: 'True'}]
    switches:
      - {field: spec.noopDelete, value: true}
    link: https://github.com/carvel-dev/kapp-controller/blob/HEAD/pkg/apis/kappctrl/v1alpha1/types.go
