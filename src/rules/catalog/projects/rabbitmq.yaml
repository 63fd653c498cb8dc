apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [deletion.finalizers.rabbitmqclusters.rabbitmq.com]
    kinds: [RabbitmqCluster]
    controller: {name: the RabbitMQ operator, workloads: ['*rabbitmq-cluster-operator'], leases: [rabbitmq-cluster-operator-leader-election]}
    guards: The label that lets its Pods skip their preStop checks.
    ifForced: Its Pods may hang in their preStop checks.
    link: https://github.com/rabbitmq/cluster-operator/blob/HEAD/internal/controller/reconcile_finalizer.go
