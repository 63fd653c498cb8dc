apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [finalizers.fluxcd.io]
    kinds: [Kustomization.kustomize.toolkit.fluxcd.io]
    controller: {name: Flux's kustomize-controller, workloads: [kustomize-controller*], leases: [kustomize-controller*leader-election*], siblings: &flux [source-controller*, source-watcher, kustomize-controller*, helm-controller*, notification-controller, image-*-controller]}
    guards: The pruning of its inventory.
    ifForced: The objects in its inventory stay, except those in a namespace that is being deleted.
    destroys:
      what: the objects in its inventory
      dataKinds: []
      keep:
        - {field: spec.deletionPolicy, value: Orphan, where: {spec.prune: 'true'}, unless: {spec.suspend: 'true'}}
        - {field: spec.deletionPolicy, value: Orphan, where: {spec.deletionPolicy: '*'}, unless: {spec.deletionPolicy: MirrorPrune, spec.suspend: 'true'}}
      inventory:
        lists: [status.inventory.entries]
        thisCluster: &local {spec.kubeConfig.secretRef.name: '', spec.kubeConfig.configMapRef.name: ''}
        spares:
          - where: {'metadata.annotations[kustomize.toolkit.fluxcd.io/prune]': disabled}
          - where: {'metadata.labels[kustomize.toolkit.fluxcd.io/prune]': disabled}
          - where: {'metadata.annotations[kustomize.toolkit.fluxcd.io/reconcile]': disabled}
          - where: {'metadata.annotations[kustomize.toolkit.fluxcd.io/ssa]': Ignore}
    removal: orphan
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [PruneFailed]}]
      events: ['*pruning for deleted resource failed*']
    switches:
      - {field: spec.deletionPolicy, value: Orphan}
      - {field: spec.suspend, value: true}
    record: [status.inventory.entries.id]
    link: https://github.com/fluxcd/kustomize-controller/blob/HEAD/docs/spec/v1/kustomizations.md
  - names: [finalizers.fluxcd.io]
    kinds: [HelmRelease.helm.toolkit.fluxcd.io]
    controller: {name: Flux's helm-controller, workloads: [helm-controller*], leases: [helm-controller*leader-election*], siblings: *flux}
    guards: The Helm uninstall.
    ifForced: The release's objects, storage Secrets and HelmChart stay, except those in a namespace that is being deleted.
    destroys:
      what: the Helm release
      dataKinds: []
      keep: [{field: spec.suspend, value: true}]
      inventory:
        lists: [status.inventory.entries]
        marks:
          - {'metadata.labels[helm.toolkit.fluxcd.io/name]': '{metadata.name}', 'metadata.labels[helm.toolkit.fluxcd.io/namespace]': '{metadata.namespace}'}
          - {'metadata.annotations[meta.helm.sh/release-name]': '{status.history.name}', 'metadata.annotations[meta.helm.sh/release-namespace]': '{status.history.namespace}'}
        namespaces: [spec.targetNamespace]
        thisCluster: *local
        # Helm never deletes what it installed from a chart's crds folder, and does not annotate it.
        spares:
          - where: {'metadata.annotations[helm.sh/resource-policy]': keep}
          - {kinds: [CustomResourceDefinition], unless: {'metadata.annotations[meta.helm.sh/release-name]': '*'}}
    removal: orphan
    advice:
      - text: Fix the chart's delete hook.
        errors: &hooks ['*hook*', '*job * failed*', '*not ready. status: Failed*', '*pre-delete*', '*post-delete*']
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [UninstallFailed, ConfigFactoryErr]}, {type: Released, status: 'False', reasons: [UninstallFailed]}]
      events: [UninstallFailed]
    switches:
      - field: spec.uninstall.disableHooks
        value: true
        errors: *hooks
        destroys: the release's objects, with any claims among them
        leaves: The release is uninstalled, but whatever its delete hooks would have done is not done.
      - {field: spec.suspend, value: true}
    record: [status.history.name, status.helmChart]
    link: https://github.com/fluxcd/helm-controller/blob/HEAD/docs/spec/v2/helmreleases.md
  - names: [finalizers.fluxcd.io]
    kinds: ['*.source.toolkit.fluxcd.io']
    controller: {name: Flux's source-controller, workloads: [source-controller*], leases: [source-controller*leader-election*], siblings: *flux}
    guards: The removal of its cached artifacts.
    ifForced: Probably only cache files stay.
    advice:
      - text: '`flux uninstall` removes every Flux finalizer.'
        controller: down
    link: https://github.com/fluxcd/source-controller/blob/HEAD/api/v1/condition_types.go
