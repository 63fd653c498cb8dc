apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [ingresscontroller.operator.openshift.io/finalizer-ingresscontroller]
    kinds: [IngressController]
    controller: {name: the OpenShift ingress operator, workloads: [ingress-operator], external: true}
    guards: Its router Pods, load balancer and DNS records.
    ifForced: The router and its load balancer probably stay. Its DNSRecord is still garbage-collected, which deletes the records.
    advice:
      - text: Look for a router Pod that is stuck.
        controller: running
    link: https://github.com/openshift/hypershift/issues/1692
  - names: [machine.machine.openshift.io]
    kinds: [Machine.machine.openshift.io]
    controller: {name: the Machine API, workloads: [machine-api-controllers], leases: [cluster-api-provider-*-leader]}
    guards: The drain, the instance and the Node.
    ifForced: The instance and the Node stay.
    destroys: {what: the instance, dataKinds: []}
    advice:
      - text: Check `spec.lifecycleHooks`, since each hook holds the deletion until its owner removes it.
        where: {spec.lifecycleHooks.preDrain.name: '*'}
      - text: Check `spec.lifecycleHooks`, since each hook holds the deletion until its owner removes it.
        where: {spec.lifecycleHooks.preTerminate.name: '*'}
    switches:
      - field: 'metadata.annotations[machine.openshift.io/exclude-node-draining]'
        value: 'true'
        conditions: {Drained: 'False'}
        disrupts: skips the drain, so the Node's Pods die with the instance
    record: [spec.providerID]
    link: https://github.com/openshift/machine-api-operator/blob/HEAD/FAQ.md
