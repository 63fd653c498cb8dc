apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: [ClusterQueue.kueue.x-k8s.io]
    controller: &kueue {name: Kueue, workloads: [kueue-controller-manager], leases: [c1f6bfd2.kueue.x-k8s.io]}
    guards: The Workloads that still hold its quota.
    ifForced: Its Workloads keep running, and their quota is no longer counted.
    waitsFor:
      - kind: Workload.kueue.x-k8s.io
        namespace: '*'
        where: {status.admission.clusterQueue: '{metadata.name}'}
        unlessConditions: {Finished: 'True'}
    # That a queue admits nothing new does not hold its deletion.
    failure:
      exceptMessages: ["*Can't admit new workloads*"]
    advice:
      - text: One of its AdmissionChecks is missing or inactive, so a Workload that waits for that check may never start and finish.
        errors: ['*CheckNotFoundOrInactive*', '*AdmissionCheck*']
    switches:
      - {field: spec.stopPolicy, value: HoldAndDrain, disrupts: evicts every Workload that the queue has admitted}
    link: https://github.com/kubernetes-sigs/kueue/blob/HEAD/site/content/en/docs/tasks/troubleshooting/troubleshooting_delete_clusterqueue.md
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: [ResourceFlavor.kueue.x-k8s.io]
    controller: *kueue
    guards: The ClusterQueues that list it.
    ifForced: Those ClusterQueues admit nothing more.
    waitsFor:
      - {kind: ClusterQueue.kueue.x-k8s.io, where: {spec.resourceGroups.flavors.name: '{metadata.name}'}}
    link: https://github.com/kubernetes-sigs/kueue/tree/HEAD/pkg/controller
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: [AdmissionCheck.kueue.x-k8s.io]
    controller: *kueue
    guards: The ClusterQueues that list it.
    ifForced: Those ClusterQueues admit nothing more.
    waitsFor:
      - {kind: ClusterQueue.kueue.x-k8s.io, where: {spec.admissionChecksStrategy.admissionChecks.name: '{metadata.name}'}}
      - {kind: ClusterQueue.kueue.x-k8s.io, where: {spec.admissionChecks: '{metadata.name}'}}
    link: https://github.com/kubernetes-sigs/kueue/tree/HEAD/pkg/controller
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: [Topology.kueue.x-k8s.io]
    controller: *kueue
    guards: The ResourceFlavors that name it.
    ifForced: Those ResourceFlavors are left without their topology.
    waitsFor:
      - {kind: ResourceFlavor.kueue.x-k8s.io, where: {spec.topologyName: '{metadata.name}'}}
    link: https://github.com/kubernetes-sigs/kueue/tree/HEAD/pkg/controller
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: [Workload.kueue.x-k8s.io]
    controller: *kueue
    guards: Its quota, until its job has stopped.
    ifForced: Its quota is freed, although its Pods may still run.
    link: https://github.com/kubernetes-sigs/kueue/tree/HEAD/pkg/controller
  - names: [kueue.x-k8s.io/managed]
    kinds: [Pod]
    controller: *kueue
    guards: The accounting of its Pod group.
    ifForced: The group's accounting breaks.
    references:
      - {field: 'metadata.labels[kueue.x-k8s.io/pod-group-name]', kind: Workload.kueue.x-k8s.io, evenIfNotDeleting: true}
    advice:
      - text: Deleting the Workload releases it, and stops every Pod of the group.
        controller: running
    link: https://github.com/kubernetes-sigs/kueue/blob/HEAD/site/content/en/docs/tasks/troubleshooting/troubleshooting_pods.md
