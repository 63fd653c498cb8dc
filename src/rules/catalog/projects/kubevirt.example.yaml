kubevirt.io/foregroundDeleteKubeVirt is left on a KubeVirt:
  ask: KubeVirt.kubevirt.io kubevirt/kubevirt
  objects:
    Deployment operators/virt-operator: {state: scaled-to-zero}
    KubeVirt.kubevirt.io kubevirt/kubevirt: {deleting: 1h, finalizers: [kubevirt.io/foregroundDeleteKubeVirt]}
  causes: [controller/down]
  says: ["Its APIServices and webhook configurations stay, and then hold other namespaces"]

kubevirt.io/virtualMachineControllerFinalize is left on a VirtualMachine:
  ask: VirtualMachine.kubevirt.io lab/vm-1
  objects:
    Deployment operators/virt-controller: {state: scaled-to-zero}
    VirtualMachine.kubevirt.io lab/vm-1: {deleting: 1h, finalizers: [kubevirt.io/virtualMachineControllerFinalize]}
  causes: [controller/down]
  says: [The guest may go on writing to its disks]
