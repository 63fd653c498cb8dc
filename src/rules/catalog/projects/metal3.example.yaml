a host is not deprovisioned:
  ask: BareMetalHost.metal3.io metal/host-1
  objects:
    Deployment metal3/baremetal-operator-controller-manager: {state: running}
    BareMetalHost.metal3.io metal/host-1: {deleting: 1h, finalizers: [baremetalhost.metal3.io]}
  causes: [controller/running]
  says: [The host keeps running]
  switches: ["metadata.annotations[baremetalhost.metal3.io/detached] orphan"]
  variants:
    its cleaning fails:
      objects:
        BareMetalHost.metal3.io metal/host-1: {status: {errorMessage: "Cleaning failed: the disk does not answer"}}
      causes: [controller/failing]
      says: [The disks keep their data]
      switches: [spec.automatedCleaningMode disrupt]
    it is paused:
      objects:
        BareMetalHost.metal3.io metal/host-1: {annotations: {baremetalhost.metal3.io/paused: ""}}
      causes: [controller/paused]
      says: [destroys what is installed on the host]
      switches: ["metadata.annotations[baremetalhost.metal3.io/paused] disrupt"]

baremetalhost.metal3.io/secret is left on a Secret:
  ask: Secret metal/host-1-bmc
  objects:
    Deployment operators/baremetal-operator: {state: scaled-to-zero}
    Secret metal/host-1-bmc: {deleting: 1h, finalizers: [baremetalhost.metal3.io/secret]}
  causes: [controller/down]
  says: [The host probably cannot be deprovisioned]
