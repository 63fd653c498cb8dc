apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [fleet.cattle.io/gitrepo-finalizer, fleet.cattle.io/bundle-finalizer, fleet.cattle.io/bundle-deployment-finalizer]
    kinds: ['*.fleet.cattle.io']
    controller: {name: Fleet, workloads: [fleet-controller, gitjob], leases: [fleet-controller-leader-election-shard*, fleet-gitops-leader-election-shard*]}
    guards: The removal of the layer below it.
    cleanupUnknown: true
    ifForced: The layer below it may stay, but Fleet's agent uninstalls a release once its BundleDeployment has gone.
    link: https://github.com/rancher/fleet/blob/HEAD/pkg/apis/fleet.cattle.io/v1alpha1/gitrepo_types.go
