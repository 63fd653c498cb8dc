uses: [agent]
objects:
  Deployment clusters-otter/capi-provider: null
reactions:
  - when: Machine clusters-otter/worker
    lacks: /metadata/annotations/pre-terminate.delete.hook.machine.cluster.x-k8s.io~1agentmachine
    then:
      Machine clusters-otter/worker: {conditions: {Deleting: "True WaitingForInfrastructureDeletion"}}
      AgentMachine clusters-otter/worker: {deleting: 0s}
  - when: AgentMachine clusters-otter/worker
    then:
      Machine clusters-otter/worker: null
      AgentCluster clusters-otter/otter: {deleting: 0s}
  - when: AgentCluster clusters-otter/otter
    then: {Cluster clusters-otter/otter-m4x9z: null, HostedCluster clusters/otter: null}
causes: [capi/orphaned-hook]
applies: [capi/orphaned-hook orphan, agent/orphaned-machine orphan, agent/orphaned-cluster orphan]
variants:
  the provider is crashing:
    objects:
      Deployment clusters-otter/capi-provider: {state: crashing, log: "panic: out of memory"}
    causes: [controller/down]
    withholds: [capi/orphaned-hook orphan, agent/orphaned-machine orphan, agent/orphaned-cluster orphan]
  the user vouches that the crashing provider is gone:
    objects:
      Deployment clusters-otter/capi-provider: {state: crashing}
    assumeGone: [clusters-otter/capi-provider]
    causes: [capi/orphaned-hook]
    applies: [capi/orphaned-hook orphan, agent/orphaned-machine orphan, agent/orphaned-cluster orphan]
  the provider runs:
    objects:
      Deployment clusters-otter/capi-provider: {state: running}
    causes: [agent/not-unbinding]
    withholds: [capi/orphaned-hook orphan]
  the provider has unbound the Agent:
    objects:
      Deployment clusters-otter/capi-provider: {state: running}
      Agent hosts/host-1: {labels: {agentMachineRef: null}, spec: {clusterDeploymentName: null}}
    causes: [agent/reclaiming]
  its Deployment is deleting, and has no ReplicaSet:
    objects:
      Deployment clusters-otter/capi-provider: {deleting: 1h, finalizers: [example.com/hold]}
    causes: [capi/orphaned-hook]
    applies: [capi/orphaned-hook orphan, agent/orphaned-machine orphan, agent/orphaned-cluster orphan]
  its Deployment is deleting, but a ReplicaSet can make a Pod:
    objects:
      Deployment clusters-otter/capi-provider: {deleting: 1h, finalizers: [example.com/hold]}
      ReplicaSet clusters-otter/capi-provider-5d9: {owners: [Deployment capi-provider]}
    causes: [controller/down]
    withholds: [capi/orphaned-hook orphan]
  the AgentMachine was deleted early, and its host still drains:
    ask: AgentMachine clusters-otter/worker
    objects:
      Deployment clusters-otter/capi-provider: {state: running}
      Cluster clusters-otter/otter-m4x9z: {deleting: "no"}
      AgentMachine clusters-otter/worker: {deleting: 1h}
      Machine clusters-otter/worker:
        conditions: {Deleting: "True DrainingNode: Pod shop/db-0: deletionTimestamp set"}
        status: {nodeRef: {name: node-7}}
    causes: [capi/drain]
  the AgentMachine was deleted at once, and waits for its Machine's hook:
    ask: AgentMachine clusters-otter/worker
    objects:
      Deployment clusters-otter/capi-provider: {state: running}
      AgentMachine clusters-otter/worker: {deleting: 1h}
      Agent hosts/host-1: {labels: {agentMachineRef: null}, spec: {clusterDeploymentName: null}}
    causes: [agent/reclaiming]
  the provider prints its usage as it dies:
    objects:
      Deployment clusters-otter/capi-provider:
        state: crashing
        log: |
          flag provided but not defined: -agent-space
          Usage of /manager:
            -kubeconfig string
              	Paths to a kubeconfig. It is an error to leave it out.
            -zap-time-encoding value
              	The time encoding of the log.
    causes: [controller/down]
  the kernel kills the provider:
    objects:
      Deployment clusters-otter/capi-provider: {state: crashing, log: "Starting workers"}
      Pod clusters-otter/capi-provider-5d9-x2k:
        status:
          containerStatuses:
            - name: manager
              restartCount: 9
              state: {waiting: {reason: CrashLoopBackOff}}
              lastState: {terminated: {exitCode: 137, reason: OOMKilled}}
    causes: [controller/down]
  the vouched provider is ready for a moment between two crashes:
    objects:
      Deployment clusters-otter/capi-provider: {state: running, log: "panic: no such flag"}
      Lease clusters-otter/7605f49b.agent-install.openshift.io: {spec: {renewTime: 1h ago, leaseDurationSeconds: 15}}
      Pod clusters-otter/capi-provider-5d9-x2k:
        status:
          containerStatuses:
            - name: manager
              ready: true
              restartCount: 9
              state: {running: {startedAt: 1s ago}}
              lastState: {terminated: {exitCode: 2, startedAt: 302s ago, finishedAt: 301s ago}}
    assumeGone: [clusters-otter/capi-provider]
    causes: [controller/down]
    withholds: [capi/orphaned-hook orphan]
  the provider holds its Lease for two minutes of each crash loop, and logs more errors as it stops:
    objects:
      Deployment clusters-otter/capi-provider:
        state: running
        log: |
          E0302 11:58:00.000000 1 main.go:1] "problem running manager" err="timed out waiting for cache to be synced"
          E0302 11:58:00.000100 1 internal.go:1] "error received after stop sequence was engaged" err="leader election lost"
      Lease clusters-otter/7605f49b.agent-install.openshift.io: {spec: {renewTime: 1s ago, leaseDurationSeconds: 15}}
      Pod clusters-otter/capi-provider-5d9-x2k:
        status:
          containerStatuses:
            - name: manager
              ready: true
              restartCount: 5
              state: {running: {startedAt: 65s ago}}
              lastState: {terminated: {exitCode: 1, startedAt: 4m ago, finishedAt: 2m ago}}
    causes: [controller/down]
    withholds: [capi/orphaned-hook orphan]
