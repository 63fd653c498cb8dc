a deletion does not finish:
  ask: StorageBucket.storage.cnrm.cloud.google.com shop/events
  objects:
    StatefulSet cnrm-system/cnrm-controller-manager: {state: running}
    StorageBucket.storage.cnrm.cloud.google.com shop/events: {deleting: 1h, finalizers: [cnrm.cloud.google.com/finalizer]}
  causes: [controller/running]
  destroys: [StorageBucket shop/events]
  says: [Sets the annotation cnrm.cloud.google.com/deletion-policy]
  switches: ["metadata.annotations[cnrm.cloud.google.com/deletion-policy] orphan"]

to delete the CRD abandons its resources:
  ask: CustomResourceDefinition storagebuckets.storage.cnrm.cloud.google.com
  objects:
    StatefulSet cnrm-system/cnrm-controller-manager: {state: running}
    StatefulSet cnrm-system/cnrm-deletiondefender: {state: running}
    StorageBucket.storage.cnrm.cloud.google.com shop/events: {finalizers: [cnrm.cloud.google.com/finalizer, cnrm.cloud.google.com/deletion-defender]}
    CustomResourceDefinition storagebuckets.storage.cnrm.cloud.google.com: {spec: {group: storage.cnrm.cloud.google.com, names: {kind: StorageBucket}}}
  causes: []
  destroys: [CustomResourceDefinition storagebuckets.storage.cnrm.cloud.google.com]
  says: [is not deleting]
  neverSays: [the Google Cloud resource]
  variants:
    without the defender's finalizer it does not:
      objects:
        StorageBucket.storage.cnrm.cloud.google.com shop/events: {finalizers: [cnrm.cloud.google.com/finalizer]}
      causes: []
      destroys: [CustomResourceDefinition storagebuckets.storage.cnrm.cloud.google.com, StorageBucket shop/events]
      says: [the Google Cloud resource]
    to delete its namespace does not:
      ask: Namespace shop
      causes: []
      destroys: [StorageBucket shop/events]
      says: [the Google Cloud resource]

only another namespace has a controller:
  ask: StorageBucket.storage.cnrm.cloud.google.com shop/events
  objects:
    StorageBucket.storage.cnrm.cloud.google.com shop/events: {deleting: 1h, finalizers: [cnrm.cloud.google.com/finalizer]}
    StatefulSet cnrm-system/cnrm-controller-manager-c1v8: {state: running}
    ClusterRole cnrm-admin: {fields: {rules: [{apiGroups: [storage.cnrm.cloud.google.com], resources: ["*"], verbs: [update, patch]}]}}
    ClusterRoleBinding cnrm-deletiondefender: {fields: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cnrm-admin}, subjects: [{kind: ServiceAccount, namespace: cnrm-system, name: cnrm-deletiondefender}]}}
    RoleBinding billing/cnrm-admin-binding: {fields: {roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cnrm-admin}, subjects: [{kind: ServiceAccount, namespace: cnrm-system, name: default}]}}
  causes: [controller/not-found]
  destroys: [StorageBucket shop/events]
  says: [ConfigConnectorContext]
  neverSays: [is running]

a context waits for the resources of its namespace:
  ask: ConfigConnectorContext.core.cnrm.cloud.google.com shop/context
  objects:
    StatefulSet configconnector-operator-system/configconnector-operator: {state: running}
    ConfigConnectorContext.core.cnrm.cloud.google.com shop/context: {deleting: 1h, finalizers: [configconnector.cnrm.cloud.google.com/finalizer]}
    PubSubTopic.pubsub.cnrm.cloud.google.com shop/clicks: {finalizers: [cnrm.cloud.google.com/finalizer], annotations: {cnrm.cloud.google.com/deletion-policy: abandon}}
    StatefulSet cnrm-system/cnrm-controller-manager: {state: running}
  causes: [controller/running]
  says: [waits for PubSubTopic shop/clicks]

cnrm.cloud.google.com/deletion-defender is left on a ComputeNetwork:
  ask: ComputeNetwork.compute.cnrm.cloud.google.com shop/main
  objects:
    Deployment operators/cnrm-deletiondefender: {state: scaled-to-zero}
    ComputeNetwork.compute.cnrm.cloud.google.com shop/main: {deleting: 1h, finalizers: [cnrm.cloud.google.com/deletion-defender]}
  causes: [controller/down]
  says: [The cloud resource may then really be deleted]

configconnector.cnrm.cloud.google.com/finalizer is left on a ConfigConnector:
  ask: ConfigConnector.core.cnrm.cloud.google.com main
  objects:
    Deployment operators/configconnector-operator: {state: scaled-to-zero}
    ConfigConnector.core.cnrm.cloud.google.com main: {deleting: 1h, finalizers: [configconnector.cnrm.cloud.google.com/finalizer]}
  causes: [controller/down]
  says: ["The uninstall loses that order, so a controller that still runs may delete cloud resources"]
