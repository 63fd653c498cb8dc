apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [baremetalhost.metal3.io]
    kinds: [BareMetalHost]
    controller: &metal3 {name: the Bare Metal Operator, workloads: ['*baremetal-operator*'], leases: [baremetal-operator]}
    guards: Deprovisioning, disk cleaning and removal from Ironic.
    ifForced: The disks keep their data, and Ironic keeps the host, so it cannot be enrolled again.
    destroys: {what: what is installed on the host, dataKinds: []}
    removal: manual
    pauses:
      - field: &paused 'metadata.annotations[baremetalhost.metal3.io/paused]'
        value: '*'
        switch: {field: *paused, remove: true, destroys: what is installed on the host}
    switches:
      - field: spec.automatedCleaningMode
        value: disabled
        errors: ['*cleaning*']
        disrupts: lets the host be deprovisioned and powered off
        leaves: The disks keep their data.
      - field: 'metadata.annotations[baremetalhost.metal3.io/detached]'
        value: ''
        leaves: The host keeps running what is installed on it.
    link: https://github.com/metal3-io/metal3-docs/blob/HEAD/docs/user-guide/src/troubleshooting.md
  - names: [baremetalhost.metal3.io/secret]
    kinds: [Secret]
    controller: *metal3
    guards: The BMC credentials, until their host has gone.
    ifForced: The host probably cannot be deprovisioned.
    advice: Free the BareMetalHost first.
    link: https://github.com/metal3-io/baremetal-operator/blob/HEAD/pkg/secretutils/secret_manager.go
