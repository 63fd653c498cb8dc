a topic is not deleted:
  ask: KafkaTopic kafka/orders
  objects:
    Deployment kafka/main-entity-operator: {state: running}
    KafkaTopic kafka/orders: {deleting: 1h, finalizers: [strimzi.io/topic-operator]}
  causes: [controller/running]
  destroys: [KafkaTopic kafka/orders]
  says: [Sets the annotation strimzi.io/managed]
  switches: ["metadata.annotations[strimzi.io/managed] orphan"]
