apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [cnrm.cloud.google.com/finalizer]
    kinds: ['*.cnrm.cloud.google.com']
    controller: {name: Config Connector, workloads: [cnrm-controller-manager*], siblings: [cnrm-*, configconnector-operator]}
    guards: The deletion of the Google Cloud resource.
    ifForced: The Google Cloud resource stays, and is still billed.
    destroys:
      what: the Google Cloud resource
      noDataKinds: [ComputeNetwork, ComputeSubnetwork, ComputeFirewall, ComputeRoute, 'ComputeRouter*', 'IAMPolicy*', IAMPartialPolicy, '*IAMMember']
      keep: [{field: 'metadata.annotations[cnrm.cloud.google.com/deletion-policy]', value: abandon}]
      # The deletion defender abandons the resources of a CRD that is being deleted.
      keptWhenCrdGoes: {metadata.finalizers: cnrm.cloud.google.com/deletion-defender}
    removal: orphan
    advice:
      - text: In namespaced mode, each namespace has a controller of its own, which exists only while the namespace has a ConfigConnectorContext.
        controller: down
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [DeleteFailed]}]
      events: [DeleteFailed]
    switches:
      - {field: 'metadata.annotations[cnrm.cloud.google.com/deletion-policy]', value: abandon}
    record: [status.externalRef, status.selfLink]
    link: https://docs.cloud.google.com/config-connector/docs/troubleshooting
  - names: [cnrm.cloud.google.com/deletion-defender]
    kinds: ['*.cnrm.cloud.google.com']
    controller: {name: Config Connector's deletion defender, workloads: [cnrm-deletiondefender]}
    guards: The cloud resource, against an uninstall of its CRD.
    ifForced: The cloud resource may then really be deleted.
    removal: manual
    advice: 'Set the annotation `cnrm.cloud.google.com/deletion-policy: abandon` first.'
    link: https://docs.cloud.google.com/config-connector/docs/troubleshooting
  - names: [configconnector.cnrm.cloud.google.com/finalizer]
    kinds: [ConfigConnectorContext]
    controller: &operator {name: the Config Connector operator, workloads: [configconnector-operator], siblings: [cnrm-*]}
    guards: The namespace's own controller, until the namespace has no Config Connector resource left.
    ifForced: The namespace's controller stays, and the operator no longer looks after it.
    waitsFor:
      - {kind: '*.cnrm.cloud.google.com', where: {metadata.finalizers: cnrm.cloud.google.com/finalizer}}
    link: https://github.com/GoogleCloudPlatform/k8s-config-connector/tree/HEAD/operator/pkg/controllers
  - names: [configconnector.cnrm.cloud.google.com/finalizer]
    kinds: [ConfigConnector]
    controller: *operator
    guards: The uninstall, which stops every controller before it deletes the CRDs, so that the cloud resources stay.
    ifForced: The uninstall loses that order, so a controller that still runs may delete cloud resources.
    destroys: {what: every Config Connector object, dataKinds: []}
    removal: manual
    link: https://github.com/GoogleCloudPlatform/k8s-config-connector/tree/HEAD/operator/pkg/controllers
