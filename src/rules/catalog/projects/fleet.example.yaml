fleet.cattle.io/gitrepo-finalizer is left on a GitRepo:
  ask: GitRepo.fleet.cattle.io fleet-default/apps
  objects:
    Deployment operators/fleet-controller: {state: scaled-to-zero}
    GitRepo.fleet.cattle.io fleet-default/apps: {deleting: 1h, finalizers: [fleet.cattle.io/gitrepo-finalizer]}
  causes: [controller/down]
  says: ["The layer below it may stay, but Fleet's agent uninstalls a release once its BundleDeployment has gone"]
