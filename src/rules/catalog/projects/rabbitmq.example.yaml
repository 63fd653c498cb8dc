deletion.finalizers.rabbitmqclusters.rabbitmq.com is left on a RabbitmqCluster:
  ask: RabbitmqCluster.rabbitmq.com shop/queue
  objects:
    Deployment operators/rabbitmq-cluster-operator: {state: scaled-to-zero}
    RabbitmqCluster.rabbitmq.com shop/queue: {deleting: 1h, finalizers: [deletion.finalizers.rabbitmqclusters.rabbitmq.com]}
  causes: [controller/down]
  says: [Its Pods may hang in their preStop checks]
