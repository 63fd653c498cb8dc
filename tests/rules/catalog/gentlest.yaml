ask: HelmRelease shop/web
objects:
  Deployment flux-system/helm-controller: {state: running}
  HelmRelease shop/web:
    deleting: 1h
    finalizers: [finalizers.fluxcd.io]
    conditions: {Ready: "False UninstallFailed: Helm uninstall failed: job web-drain failed: BackoffLimitExceeded"}
reactions:
  - {when: HelmRelease shop/web, has: /spec/uninstall/disableHooks, then: {HelmRelease shop/web: null}}
  - {when: HelmRelease shop/web, has: /spec/suspend, then: {HelmRelease shop/web: null}}
causes: [catalog/failing]
applies: [catalog/failing disrupt]
variants:
  the hooks are off already:
    objects:
      HelmRelease shop/web: {spec: {uninstall: {disableHooks: true}}}
    causes: [catalog/failing]
    withholds: [catalog/failing disrupt]
  the error is not a hook's:
    objects:
      HelmRelease shop/web:
        conditions: {Ready: "False UninstallFailed: Helm uninstall failed: unable to build kubernetes objects: no matches for kind \"Widget\""}
    causes: [catalog/failing]
    applies: [catalog/failing orphan]
  the release has "hook" in its name:
    objects:
      HelmRelease shop/web:
        conditions: {Ready: "False UninstallFailed: Helm uninstall failed for release shop/pod-identity-webhook.v1: access denied"}
    causes: [catalog/failing]
    applies: [catalog/failing orphan]
  the hook could not be started, for a reason that is not known:
    objects:
      HelmRelease shop/web:
        conditions: {Ready: "False UninstallFailed: Hook pre-delete web/job.yaml failed: the proxy sent a teapot"}
    causes: [catalog/failing]
    withholds: [catalog/failing disrupt]
