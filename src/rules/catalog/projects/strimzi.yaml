apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [strimzi.io/topic-operator]
    kinds: [KafkaTopic]
    controller: {name: Strimzi's topic operator, workloads: ['*-entity-operator', '*topic-operator'], siblings: ['strimzi-cluster-operator*'], local: true}
    guards: The deletion of the Kafka topic.
    ifForced: The topic and its data stay, if Kafka does.
    destroys:
      what: the Kafka topic, with its messages
      keep: [{field: 'metadata.annotations[strimzi.io/managed]', value: 'false'}]
    removal: orphan
    switches:
      - {field: 'metadata.annotations[strimzi.io/managed]', value: 'false'}
    link: https://github.com/strimzi/strimzi-kafka-operator/blob/HEAD/documentation/modules/operators/proc-converting-managed-topics.adoc
