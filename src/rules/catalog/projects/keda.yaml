apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [finalizer.keda.sh]
    kinds: ['*.keda.sh']
    controller: {name: KEDA, workloads: [keda-operator], leases: [operator.keda.sh], siblings: [keda-*metrics-*, keda-admission*]}
    guards: Stopping the autoscaling, and restoring the original number of replicas if that was asked for.
    ifForced: The workload stays at its present size, which may be zero.
    removal: orphan
    link: https://github.com/kedacore/keda-docs/blob/HEAD/content/docs/2.19/deploy.md
