a deletion does not finish:
  ask: StorageAccount shop/invoices
  objects:
    Deployment azureserviceoperator-system/azureserviceoperator-controller-manager: {state: running}
    StorageAccount shop/invoices: {deleting: 1h, finalizers: [serviceoperator.azure.com/finalizer]}
  causes: [controller/running]
  destroys: [StorageAccount shop/invoices]
  says: [Sets the annotation serviceoperator.azure.com/reconcile-policy]
  switches: ["metadata.annotations[serviceoperator.azure.com/reconcile-policy] orphan"]
