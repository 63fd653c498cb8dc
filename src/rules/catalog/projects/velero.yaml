apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [restores.velero.io/external-resources-finalizer]
    kinds: [Restore]
    controller: {name: Velero, workloads: [velero], siblings: [node-agent]}
    guards: The restore's files in object storage.
    ifForced: The restore's files stay in object storage. Restored workloads are not affected.
    removal: orphan
    advice:
      - text: Make its BackupStorageLocation available.
        controller: running
    link: https://github.com/vmware-tanzu/velero/blob/HEAD/site/content/docs/main/uninstalling.md
  - names: [velero.io/data-upload-download-finalizer, velero.io/pod-volume-finalizer]
    kinds: ['*.velero.io']
    controller: {name: Velero's node agent, workloads: [node-agent]}
    guards: The cancellation of the transfer.
    ifForced: The transfer is not cancelled, and its temporary snapshots may stay.
    link: https://github.com/vmware-tanzu/velero/blob/HEAD/site/content/docs/main/uninstalling.md
