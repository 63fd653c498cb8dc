apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # Argo CD also runs outside the cluster, as an EKS capability.
  - names: [resources-finalizer.argocd.argoproj.io, resources-finalizer.argocd.argoproj.io/*]
    kinds: [Application]
    controller: &argocd {name: Argo CD, workloads: ['*argocd-application-controller', '*gitops-application-controller'], external: true}
    guards: The deletion of all that it deployed.
    ifForced: Its workloads keep running, unmanaged, except those in a namespace that is being deleted.
    destroys:
      what: what it deployed
      dataKinds: []
      keepByRemoval: true
      inventory:
        lists: [status.resources]
        thisCluster: {spec.destination.server: 'https://kubernetes.default.svc*', spec.destination.name: in-cluster}
        spares:
          - kinds: [CustomResourceDefinition]
          - where: {'metadata.annotations[argocd.argoproj.io/sync-options]': '*Delete=false*'}
          - where: {'metadata.annotations[helm.sh/resource-policy]': keep}
    pauses:
      - field: status.resources.requiresDeletionConfirmation
        value: 'true'
        # Confirming an earlier prune sets the same annotation.
        unlessSinceDeletion: &approved 'metadata.annotations[argocd.argoproj.io/deletion-approved]'
        name: A resource's Delete=confirm
        fix: If those resources are meant to go, set the annotation argocd.argoproj.io/deletion-approved to the time now, as in 2026-01-31T12:00:00Z.
        switch: {field: *approved, valueFrom: metadata.deletionTimestamp, destroys: the resources that wait for confirmation}
    record: [status.resources.name]
    link: https://github.com/argoproj/argo-cd/blob/HEAD/docs/user-guide/app_deletion.md
  - names: [resources-finalizer.argocd.argoproj.io]
    kinds: [AppProject]
    controller: *argocd
    guards: Applications that name this project.
    ifForced: Its Applications cannot be deleted any more.
    waitsFor:
      - {kind: Application.argoproj.io, where: {spec.project: '{metadata.name}'}}
    link: https://github.com/argoproj/argo-cd/issues/23008
  - names: [pre-delete-finalizer.argocd.argoproj.io*, post-delete-finalizer.argocd.argoproj.io*]
    kinds: [Application]
    controller: *argocd
    guards: Its deletion hooks.
    cleanupUnknown: true
    ifForced: The hooks do not run. With its resources finalizer, Argo CD still deletes all that it deployed.
    advice:
      - text: Fix the hook in Git, or delete the hook object that failed.
        controller: running
    link: https://github.com/argoproj/argo-cd/blob/HEAD/docs/user-guide/sync-waves.md
  - names: [argocd.argoproj.io/hook-finalizer]
    controller: *argocd
    guards: The result of a hook, until its sync phase is over.
    ifForced: The sync may never learn how the hook ended.
    link: https://github.com/argoproj/argo-cd/blob/HEAD/gitops-engine/pkg/sync/hook/hook.go
