apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # The finalizers on the project's main chain have built-in rules.
  - names: [addons.cluster.x-k8s.io]
    kinds: [ClusterResourceSet]
    controller: {name: the Cluster API controller, workloads: [capi-controller-manager], leases: [controller-leader-election-capi]}
    guards: Its entries in ClusterResourceSetBindings.
    ifForced: Its entries in bindings probably stay. What it applied stays in any case.
    link: https://cluster-api.sigs.k8s.io/tasks/cluster-resource-set
  - names: [rosaroleconfigs.infrastructure.cluster.x-k8s.io, rosaocmroleconfigs.infrastructure.cluster.x-k8s.io, rosanetwork.infrastructure.cluster.x-k8s.io]
    kinds: [ROSA*]
    controller: {name: the AWS provider, workloads: [capa-controller-manager], leases: [controller-leader-elect-capa]}
    guards: The IAM roles or the network that it made for ROSA.
    ifForced: Its IAM roles or its network probably stay in AWS.
    advice:
      - text: Delete the ROSA clusters that use it first.
        controller: running
    link: https://github.com/kubernetes-sigs/cluster-api-provider-aws/tree/main/exp/api/v1beta2
