uses: [machine]
remote: marten
objects:
  Machine fleet/worker:
    spec: {providerID: "metal://7"}
    conditions:
      Deleting: "True DrainingNode: Pod shop/db-0: cannot evict pod as it would violate the pod's disruption budget"
there:
  Node node-7: {spec: {providerID: "metal://7"}, conditions: {Ready: "True"}}
  Pod shop/db-0: {labels: {app: db}, spec: {nodeName: node-7}, conditions: {Ready: "True"}}
  PodDisruptionBudget shop/db:
    spec: {selector: {matchLabels: {app: db}}}
    status: {disruptionsAllowed: 0, desiredHealthy: 3, currentHealthy: 3, expectedPods: 3}
reactions:
  - when: Machine fleet/worker
    has: /metadata/annotations/machine.cluster.x-k8s.io~1exclude-node-draining
    then: {Machine fleet/worker: null}
causes: [capi/drain]
applies: [capi/drain disrupt]
variants:
  two budgets select the Pod:
    there:
      PodDisruptionBudget shop/db: {status: {disruptionsAllowed: 1}}
      PodDisruptionBudget shop/all: {spec: {selector: {}}, status: {disruptionsAllowed: 1}}
    causes: [capi/drain]
    applies: [capi/drain disrupt]
  the budget allows an eviction by now:
    there:
      PodDisruptionBudget shop/db: {status: {disruptionsAllowed: 1, currentHealthy: 4}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod is not ready, and its budget is met without it:
    there:
      Pod shop/db-0: {conditions: {Ready: "False"}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod is not ready, and its budget is not met:
    there:
      Pod shop/db-0: {conditions: {Ready: "False"}}
      PodDisruptionBudget shop/db: {status: {currentHealthy: 2}}
    causes: [capi/drain]
    applies: [capi/drain disrupt]
  the Pod is not ready, and its budget always lets such a Pod go:
    there:
      Pod shop/db-0: {conditions: {Ready: "False"}}
      PodDisruptionBudget shop/db: {spec: {unhealthyPodEvictionPolicy: AlwaysAllow}, status: {currentHealthy: 2}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod's label has the drain wait for it:
    objects:
      Machine fleet/worker:
        conditions: {Deleting: "True DrainingNode: Pod shop/db-0: waiting for completion"}
    there:
      Pod shop/db-0: {labels: {cluster.x-k8s.io/drain: Wait-Completed}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod's label has the drain skip it:
    there:
      Pod shop/db-0: {labels: {cluster.x-k8s.io/drain: SKIP}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod is a static one:
    there:
      Pod shop/db-0: {annotations: {kubernetes.io/config.mirror: 7c1e}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod runs for a DaemonSet:
    there:
      DaemonSet shop/db: {}
      Pod shop/db-0: {owners: [DaemonSet db]}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod's DaemonSet has gone:
    there:
      DaemonSet lab/db: {}
      Pod shop/db-0: {owners: [DaemonSet db]}
    causes: [capi/drain]
    applies: [capi/drain disrupt]
  a DaemonSet's Pod has ended, and a finalizer holds it:
    objects:
      Machine fleet/worker:
        conditions: {Deleting: "True DrainingNode: Pod shop/db-0: deletionTimestamp set, but still not removed"}
    there:
      DaemonSet shop/db: {}
      Pod shop/db-0: {owners: [DaemonSet db], deleting: 1h, finalizers: [unknown.example/hold], status: {phase: Failed}}
    causes: [controller/not-found]
  a MachineDrainRule skips the Pod by now:
    objects:
      MachineDrainRule fleet/databases:
        spec:
          drain: {behavior: Skip}
          pods: [{selector: {matchLabels: {app: db}}, namespaceSelector: {matchLabels: {tier: data}}}]
    there:
      Namespace shop: {labels: {tier: data}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  a MachineDrainRule only waits for the Pod:
    objects:
      MachineDrainRule fleet/databases: {spec: {drain: {behavior: WaitCompleted}}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the rules that skip are for other clusters and namespaces, or come later:
    objects:
      MachineDrainRule fleet/a:
        spec: {drain: {behavior: Skip}, machines: [{clusterSelector: {matchLabels: {stage: test}}}]}
      MachineDrainRule fleet/b:
        spec: {drain: {behavior: Skip}, pods: [{namespaceSelector: {matchLabels: {tier: web}}}]}
      MachineDrainRule fleet/c: {spec: {drain: {behavior: Drain}}}
      MachineDrainRule fleet/d: {spec: {drain: {behavior: Skip}}}
    causes: [capi/drain]
    applies: [capi/drain disrupt]
  the rules cannot be read, so only the Pod that the Machine names is listed:
    forbidden: [machinedrainrules]
    there:
      Pod shop/agent: {labels: {app: db}, spec: {nodeName: node-7}}
    causes: [capi/drain]
    withholds: [capi/drain disrupt]
  the Pod was evicted, and a finalizer holds it:
    objects:
      Machine fleet/worker:
        conditions: {Deleting: "True DrainingNode: Pod shop/db-0: deletionTimestamp set, but still not removed"}
    there:
      Pod shop/db-0: {deleting: 1h, finalizers: [unknown.example/hold]}
    causes: [controller/not-found]
  a volume does not detach:
    objects:
      Machine fleet/worker:
        conditions: {Deleting: "True WaitingForVolumeDetach: Waiting for Node volumes to be detached"}
    there:
      VolumeAttachment csi-1:
        deleting: 1h
        finalizers: [external-attacher/disk-example-com]
        spec: {attacher: disk.example.com, nodeName: node-7}
        status: {detachError: {message: "failed to detach: the disk is locked by a backup"}}
    causes: [storage/attached]
