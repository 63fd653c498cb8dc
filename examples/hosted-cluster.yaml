# A made-up hosted cluster whose agent provider ran out of memory during teardown.
# Only the fields that matter to its deletion are kept.
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: otter
  namespace: clusters
  uid: 00000000-0000-4000-8000-000000000001
  deletionTimestamp: '2026-03-02T06:00:00Z'
  finalizers:
  - hypershift.openshift.io/finalizer
spec:
  infraID: otter-m4x9z
  platform:
    type: Agent
    agent:
      agentNamespace: otter-hosts
---
apiVersion: v1
kind: Namespace
metadata:
  name: clusters-otter
  uid: 00000000-0000-4000-8000-000000000002
  labels:
    hypershift.openshift.io/hosted-control-plane: 'true'
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: otter-m4x9z
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000003
  annotations:
    hypershift.openshift.io/cluster: clusters/otter
  deletionTimestamp: '2026-03-02T06:00:00Z'
  finalizers:
  - cluster.cluster.x-k8s.io
spec:
  controlPlaneRef:
    apiGroup: hypershift.openshift.io
    kind: HostedControlPlane
    name: otter
  infrastructureRef:
    apiGroup: capi-provider.agent-install.openshift.io
    kind: AgentCluster
    name: otter
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedControlPlane
metadata:
  name: otter
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000004
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: otter-m4x9z
    uid: 00000000-0000-4000-8000-000000000003
---
apiVersion: capi-provider.agent-install.openshift.io/v1beta1
kind: AgentCluster
metadata:
  name: otter
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000005
  finalizers:
  - agentclustercapi-provider.agent-install.openshift.io/deprovision
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: otter-m4x9z
    uid: 00000000-0000-4000-8000-000000000003
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  name: otter-workers
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000006
  deletionTimestamp: '2026-03-02T06:00:00Z'
  finalizers:
  - cluster.x-k8s.io/machineset
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: otter-m4x9z
    uid: 00000000-0000-4000-8000-000000000003
spec:
  clusterName: otter-m4x9z
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: otter-workers-gjwb5
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000010
  annotations:
    pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine: ''
  deletionTimestamp: '2026-03-02T06:00:40Z'
  finalizers:
  - machine.cluster.x-k8s.io
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineSet
    name: otter-workers
    uid: 00000000-0000-4000-8000-000000000006
spec:
  clusterName: otter-m4x9z
  infrastructureRef:
    apiGroup: capi-provider.agent-install.openshift.io
    kind: AgentMachine
    name: otter-workers-gjwb5
---
apiVersion: capi-provider.agent-install.openshift.io/v1beta1
kind: AgentMachine
metadata:
  name: otter-workers-gjwb5
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000020
  finalizers:
  - agentmachine.agent-install.openshift.io/deprovision
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    name: otter-workers-gjwb5
    uid: 00000000-0000-4000-8000-000000000010
status:
  agentRef:
    namespace: otter-hosts
    name: host-0
---
apiVersion: agent-install.openshift.io/v1beta1
kind: Agent
metadata:
  name: host-0
  namespace: otter-hosts
  uid: 00000000-0000-4000-8000-000000000030
  labels:
    agentMachineRef: otter-workers-gjwb5
  annotations:
    agentMachineRefNamespace: clusters-otter
spec:
  clusterDeploymentName:
    namespace: clusters-otter
    name: otter
status:
  debugInfo:
    state: added-to-existing-cluster
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: otter-workers-rv5dw
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000011
  annotations:
    pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine: ''
  deletionTimestamp: '2026-03-02T06:00:40Z'
  finalizers:
  - machine.cluster.x-k8s.io
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: MachineSet
    name: otter-workers
    uid: 00000000-0000-4000-8000-000000000006
spec:
  clusterName: otter-m4x9z
  infrastructureRef:
    apiGroup: capi-provider.agent-install.openshift.io
    kind: AgentMachine
    name: otter-workers-rv5dw
---
apiVersion: capi-provider.agent-install.openshift.io/v1beta1
kind: AgentMachine
metadata:
  name: otter-workers-rv5dw
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000021
  finalizers:
  - agentmachine.agent-install.openshift.io/deprovision
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Machine
    name: otter-workers-rv5dw
    uid: 00000000-0000-4000-8000-000000000011
status:
  agentRef:
    namespace: otter-hosts
    name: host-1
---
apiVersion: agent-install.openshift.io/v1beta1
kind: Agent
metadata:
  name: host-1
  namespace: otter-hosts
  uid: 00000000-0000-4000-8000-000000000031
  labels:
    agentMachineRef: otter-workers-rv5dw
  annotations:
    agentMachineRefNamespace: clusters-otter
spec:
  clusterDeploymentName:
    namespace: clusters-otter
    name: otter
status:
  debugInfo:
    state: added-to-existing-cluster
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  namespace: hypershift
  uid: 00000000-0000-4000-8000-000000000040
spec:
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: operator-6d5f7c9b84-x2k7q
  namespace: hypershift
  uid: 00000000-0000-4000-8000-000000000050
status:
  phase: Running
  conditions:
  - type: Ready
    status: 'True'
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: hypershift-operator-leader-elect
  namespace: hypershift
  uid: 00000000-0000-4000-8000-000000000060
spec:
  holderIdentity: operator-6d5f7c9b84-x2k7q_1
  leaseDurationSeconds: 137
  renewTime: '2026-03-02T09:12:00.000000Z'
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cluster-api
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000041
spec:
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: cluster-api-6d5f7c9b84-x2k7q
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000051
status:
  phase: Running
  conditions:
  - type: Ready
    status: 'True'
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: controller-leader-election-capi
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000061
spec:
  holderIdentity: cluster-api-6d5f7c9b84-x2k7q_1
  leaseDurationSeconds: 137
  renewTime: '2026-03-02T09:12:00.000000Z'
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capi-provider
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000042
spec:
  replicas: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: capi-provider-6d5f7c9b84-x2k7q
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000052
status:
  phase: Running
  conditions:
  - type: Ready
    status: 'False'
  containerStatuses:
  - name: manager
    state:
      waiting:
        reason: CrashLoopBackOff
    lastState:
      terminated:
        exitCode: 137
        reason: OOMKilled
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: 7605f49b.agent-install.openshift.io
  namespace: clusters-otter
  uid: 00000000-0000-4000-8000-000000000062
spec:
  holderIdentity: capi-provider-6d5f7c9b84-x2k7q_1
  leaseDurationSeconds: 15
  renewTime: '2026-03-02T06:00:20.000000Z'
