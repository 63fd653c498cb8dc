apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [kopf.zalando.org/KopfFinalizerMarker]
    guards: The deletion handlers of some Kopf operator.
    cleanupUnknown: true
    ifForced: The operator's deletion handlers do not run.
    link: https://github.com/nolar/kopf/blob/HEAD/docs/troubleshooting.rst
