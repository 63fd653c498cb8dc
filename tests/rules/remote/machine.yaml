uses: [machine]
remote: marten
objects:
  Machine fleet/worker:
    spec: {providerID: "metal://7"}
    conditions:
      Deleting: "True DrainingNode: Pod shop/db-0: cannot evict pod as it would violate the pod's disruption budget"
there:
  Node node-7: {spec: {providerID: "metal://7"}, conditions: {Ready: "True"}}
  Pod shop/db-0: {labels: {app: db}, spec: {nodeName: node-7}}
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
