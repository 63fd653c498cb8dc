apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # The finalizers on the project's main chain have built-in rules.
  - names: [work.open-cluster-management.io/manifest-work-cleanup]
    kinds: [ManifestWorkReplicaSet]
    controller: {name: the hub's work controller, workloads: [cluster-manager-work-controller]}
    guards: The deletion of its ManifestWorks.
    cleanupUnknown: true
    ifForced: Works that it has not deleted yet stay, with no owner.
    waitsFor:
      - kind: ManifestWork.work.open-cluster-management.io
        namespace: '*'
        where: {'metadata.labels[work.open-cluster-management.io/manifestworkreplicaset]': '{metadata.namespace}.{metadata.name}'}
    link: https://github.com/open-cluster-management-io/ocm/tree/main/pkg/work
  - names: [cluster.open-cluster-management.io/applied-manifest-work-cleanup]
    kinds: [AppliedManifestWork]
    controller: {name: the work agent, workloads: ['*-work-agent', klusterlet-agent], leases: [work-agent-lock, klusterlet-agent-lock], external: true}
    guards: The deletion of the resources in `status.appliedResources`.
    ifForced: The resources that it owns are still garbage-collected. Any others stay.
    record: [status.appliedResources.name]
    link: https://github.com/open-cluster-management-io/ocm/tree/main/pkg/work
  - names: [operator.open-cluster-management.io/*-cleanup]
    kinds: [ClusterManager, Klusterlet]
    controller: {name: the Open Cluster Management operator, workloads: [cluster-manager, klusterlet]}
    guards: The uninstall of the hub or the agent.
    ifForced: Its components and their RBAC stay.
    link: https://github.com/open-cluster-management-io/ocm/tree/main/pkg/operator
