apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [helm.sdk.operatorframework.io/uninstall-release, uninstall-helm-release]
    guards: The Helm uninstall.
    cleanupUnknown: true
    ifForced: Release objects that it owns are still garbage-collected. The others probably stay.
