a queue waits for the Workloads that hold its quota:
  ask: ClusterQueue.kueue.x-k8s.io research
  objects:
    Deployment kueue-system/kueue-controller-manager: {state: running}
    ClusterQueue.kueue.x-k8s.io research:
      deleting: 1h
      finalizers: [kueue.x-k8s.io/resource-in-use]
      conditions: {Active: "False CheckNotFoundOrInactive: Can't admit new workloads: CheckNotFoundOrInactive"}
    LocalQueue.kueue.x-k8s.io lab/main: {spec: {clusterQueue: research}}
    Workload.kueue.x-k8s.io lab/train: {status: {admission: {clusterQueue: research}}}
    Workload.kueue.x-k8s.io lab/done: {status: {admission: {clusterQueue: research}}, conditions: {Finished: "True"}}
  causes: [controller/running]
  says: ["waits for Workload lab/train,", evicts every Workload, One of its AdmissionChecks]
  neverSays: [LocalQueue, lab/done]
  switches: [spec.stopPolicy disrupt]

a flavor waits for its queues:
  ask: ResourceFlavor.kueue.x-k8s.io spot
  objects:
    Deployment kueue-system/kueue-controller-manager: {state: running}
    ResourceFlavor.kueue.x-k8s.io spot: {deleting: 1h, finalizers: [kueue.x-k8s.io/resource-in-use]}
    ClusterQueue.kueue.x-k8s.io research: {spec: {resourceGroups: [{flavors: [{name: spot}]}]}}
  causes: [controller/running]
  says: [waits for ClusterQueue research]
  neverSays: [stopPolicy]

a check waits for its queues:
  ask: AdmissionCheck.kueue.x-k8s.io capacity
  objects:
    Deployment kueue-system/kueue-controller-manager: {state: running}
    AdmissionCheck.kueue.x-k8s.io capacity: {deleting: 1h, finalizers: [kueue.x-k8s.io/resource-in-use]}
    ClusterQueue.kueue.x-k8s.io research: {spec: {admissionChecksStrategy: {admissionChecks: [{name: capacity}]}}}
  causes: [controller/running]
  says: [waits for ClusterQueue research]
  neverSays: [stopPolicy]

a topology waits for its flavors:
  ask: Topology.kueue.x-k8s.io racks
  objects:
    Deployment kueue-system/kueue-controller-manager: {state: running}
    Topology.kueue.x-k8s.io racks: {deleting: 1h, finalizers: [kueue.x-k8s.io/resource-in-use]}
    ResourceFlavor.kueue.x-k8s.io spot: {spec: {topologyName: racks}}
  causes: [controller/running]
  says: [waits for ResourceFlavor spot]

a Workload has no stopPolicy:
  ask: Workload.kueue.x-k8s.io lab/train
  objects:
    Deployment kueue-system/kueue-controller-manager: {state: running}
    Workload.kueue.x-k8s.io lab/train: {deleting: 1h, finalizers: [kueue.x-k8s.io/resource-in-use]}
  causes: [controller/running]
  says: [Kueue is running]
  neverSays: [stopPolicy]

kueue.x-k8s.io/managed is left on a Pod:
  ask: Pod lab/train-0
  objects:
    Deployment operators/kueue-controller-manager: {state: scaled-to-zero}
    Pod lab/train-0:
      deleting: 1h
      finalizers: [kueue.x-k8s.io/managed]
      status: {phase: Succeeded}
  causes: [controller/down]
  says: [The group's accounting breaks]
