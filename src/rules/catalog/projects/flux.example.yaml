a prune does not finish:
  ask: Kustomization shop/apps
  objects:
    Deployment flux-system/kustomize-controller: {state: running}
    Kustomization shop/apps:
      deleting: 1h
      finalizers: [finalizers.fluxcd.io]
      spec: {prune: true}
  causes: [controller/running]
  says: [Sets spec.deletionPolicy]
  switches: [spec.deletionPolicy orphan]
  variants:
    an older CRD has no deletionPolicy:
      objects:
        Kustomization shop/apps: {server: {ignores: [/spec/deletionPolicy]}}
      causes: [controller/running]
      says: [use the project's own switch]
      switches: [spec.suspend orphan]

an uninstall does not finish:
  ask: HelmRelease shop/web
  objects:
    Deployment flux-system/helm-controller: {state: running}
    HelmRelease shop/web: {deleting: 1h, finalizers: [finalizers.fluxcd.io]}
  causes: [controller/running]
  says: [Sets spec.suspend]
  switches: [spec.suspend orphan]
  variants:
    a hook fails for a reason that is not known:
      objects:
        HelmRelease shop/web: {conditions: {Ready: "False UninstallFailed: Hook pre-delete web/job.yaml failed: the proxy sent a teapot"}}
      causes: [catalog/failing]
      says: [destroys the release's objects]
      switches: [spec.uninstall.disableHooks disrupt]

finalizers.fluxcd.io is left on a GitRepository:
  ask: GitRepository.source.toolkit.fluxcd.io shop/apps
  objects:
    Deployment operators/source-controller: {state: scaled-to-zero}
    GitRepository.source.toolkit.fluxcd.io shop/apps: {deleting: 1h, finalizers: [finalizers.fluxcd.io]}
  causes: [controller/down]
  says: [Probably only cache files stay]
