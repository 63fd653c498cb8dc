apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [tigera.io/operator-cleanup, operator.tigera.io/installation-controller, operator.tigera.io/apiserver-controller]
    kinds: [Installation]
    controller: &tigera {name: the Tigera operator, workloads: [tigera-operator]}
    guards: The CNI, until Calico's own Pods have gone.
    ifForced: The network of the remaining Pods cannot be torn down.
    advice:
      - text: Delete the operator's other objects, such as the APIServer, while it still runs.
        controller: running
    link: https://github.com/tigera/operator/blob/HEAD/pkg/render/finalizers.go
  - names: [tigera.io/cni-protector]
    kinds: [ServiceAccount, ClusterRole, ClusterRoleBinding]
    controller: *tigera
    guards: The CNI's permissions during an uninstall.
    ifForced: Tearing down Pods can fail.
    advice: Let the Installation go first.
    link: https://github.com/tigera/operator/blob/HEAD/pkg/render/node.go
