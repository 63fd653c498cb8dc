apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [controller.cattle.io/namespace-auth]
    kinds: [Namespace]
    controller: &rancher {name: Rancher, workloads: [rancher, cattle-cluster-agent], external: true}
    guards: Rancher's access records.
    ifForced: Stale RBAC probably stays.
    advice:
      - text: If Rancher was uninstalled, its rancher-cleanup Job removes all that is left of it.
        controller: down
    link: https://github.com/rancher/rancher-cleanup/blob/HEAD/README.md
  - names: [wrangler.cattle.io/*]
    controller: *rancher
    guards: The removal step of the handler that it names.
    cleanupUnknown: true
    ifForced: Rancher's cleanup is not done. What the object owns is still garbage-collected, so a cluster's machines may stay or be deleted.
    link: https://github.com/rancher/wrangler/blob/HEAD/pkg/generic/remove.go
