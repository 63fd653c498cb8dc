apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [longhorn.io]
    kinds: ['*.longhorn.io']
    controller: {name: Longhorn, workloads: [longhorn-manager]}
    guards: Its engines and the data of its replicas.
    ifForced: A Volume's replicas are still garbage-collected, and a running Longhorn then destroys their data. Otherwise data directories may stay on the Nodes.
    destroys: {what: the data of its replicas, dataKinds: [Volume]}
    removal: manual
    advice:
      - text: If Longhorn is meant to go, its uninstall Job removes these. That destroys every volume.
        controller: down
    link: https://github.com/longhorn/longhorn-manager/blob/HEAD/README.md
