apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [kubevirt.io/foregroundDeleteKubeVirt, foregroundDeleteKubeVirt]
    kinds: [KubeVirt]
    controller: {name: the KubeVirt operator, workloads: [virt-operator]}
    guards: The uninstall of KubeVirt's components.
    ifForced: Its APIServices and webhook configurations stay, and then hold other namespaces.
    advice:
      - text: Next time, delete this object before the operator.
        controller: down
    link: https://github.com/kubevirt/user-guide/blob/HEAD/docs/cluster_admin/updating_and_deletion.md
  - names: [kubevirt.io/virtualMachineControllerFinalize, kubevirt.io/foregroundDeleteVirtualMachine, foregroundDeleteVirtualMachine]
    kinds: [VirtualMachine, VirtualMachineInstance]
    controller: {name: KubeVirt's controller, workloads: [virt-controller], leases: [virt-controller]}
    guards: The guest and its launcher Pod.
    ifForced: The guest may go on writing to its disks.
    removal: manual
    advice:
      - text: Free the launcher Pod, or its Node.
        controller: running
    link: https://github.com/kubevirt/kubevirt/blob/HEAD/staging/src/kubevirt.io/api/core/v1/types.go
