restores.velero.io/external-resources-finalizer is left on a Restore:
  ask: Restore.velero.io velero/nightly
  objects:
    Deployment operators/velero: {state: scaled-to-zero}
    Restore.velero.io velero/nightly: {deleting: 1h, finalizers: [restores.velero.io/external-resources-finalizer]}
  causes: [controller/down]
  says: [The restore's files stay in object storage]

velero.io/data-upload-download-finalizer is left on a DataUpload:
  ask: DataUpload.velero.io velero/nightly
  objects:
    Deployment operators/node-agent: {state: scaled-to-zero}
    DataUpload.velero.io velero/nightly: {deleting: 1h, finalizers: [velero.io/data-upload-download-finalizer]}
  causes: [controller/down]
  says: ["The transfer is not cancelled, and its temporary snapshots may stay"]
