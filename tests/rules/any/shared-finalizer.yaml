# Two of Flux's controllers use one finalizer. The last resort for one must not reach the other's.
ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
  Kustomization shop/base: {deleting: 1h, finalizers: [finalizers.fluxcd.io]}
  HelmRelease shop/web: {deleting: 1h, finalizers: [finalizers.fluxcd.io]}
  Deployment flux-system/helm-controller: {state: running}
causes: [controller/not-found, controller/running]
variants:
  a name that only shares a word is not its controller:
    objects:
      Kustomization shop/base: null
      HelmRelease shop/web: null
      ConfigMap shop/settings: {deleting: 1h, finalizers: [acme.io/backup]}
    assumeGone: [web/acme-website]
    causes: [controller/not-found]
  a name made of the finalizer's words is:
    objects:
      Kustomization shop/base: null
      HelmRelease shop/web: null
      ConfigMap shop/settings: {deleting: 1h, finalizers: [acme.io/backup]}
    assumeGone: [acme/acme-backup-operator]
    causes: [controller/gone]
    applies: [controller/gone orphan]
