uses: [machine]
objects:
  Machine fleet/worker:
    annotations: {pre-drain.delete.hook.machine.cluster.x-k8s.io/backup: backup-operator}
    conditions: {Deleting: "True WaitingForPreDrainHook"}
causes: [capi/hook]
variants:
  the control plane's own hook:
    objects:
      Machine fleet/worker:
        annotations:
          pre-drain.delete.hook.machine.cluster.x-k8s.io/backup: null
          pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup: ""
        conditions: {Deleting: "True WaitingForPreTerminateHook"}
    causes: [capi/kcp-cleanup]
  a runtime extension:
    ask: Cluster fleet/marten
    objects:
      Cluster fleet/marten: {deleting: 1h, conditions: {Deleting: "True WaitingForBeforeDeleteHook"}}
      Machine fleet/worker: {deleting: "no"}
    causes: [capi/before-delete-hook]
