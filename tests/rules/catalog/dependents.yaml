ask: ResourceGroup shop/web
objects:
  Deployment aso/azureserviceoperator-controller-manager: {state: running}
  ResourceGroup shop/web:
    deleting: 1h
    finalizers: [serviceoperator.azure.com/finalizer]
    conditions: {Ready: "False AuthorizationFailed: RESPONSE 403: AuthorizationFailed"}
reactions:
  - {when: ResourceGroup shop/web, has: /metadata/annotations, then: {ResourceGroup shop/web: null}}
causes: [catalog/failing]
applies: [catalog/failing orphan]
destroys: &group [ResourceGroup shop/web]
variants:
  it owns a storage account, which would be collected and deleted in Azure:
    objects:
      StorageAccount shop/invoices: {owners: [ResourceGroup web], finalizers: [serviceoperator.azure.com/finalizer]}
    causes: [catalog/failing]
    applies: [catalog/failing disrupt]
    destroys: [ResourceGroup shop/web, StorageAccount shop/invoices]
    withholds: [catalog/failing orphan]
  its namespace has just been given credentials:
    objects:
      Secret shop/aso-credential: {written: {data: 1m}}
    causes: [controller/repaired]
    destroys: *group
    withholds: [catalog/failing orphan]
  the credentials that its annotation names have just been written:
    objects:
      ResourceGroup shop/web: {annotations: {serviceoperator.azure.com/credential-from: team}}
      Secret shop/team: {written: {data: 1m}}
    causes: [controller/repaired]
    destroys: *group
    withholds: [catalog/failing orphan]
  its annotation has just been pointed at other credentials:
    objects:
      ResourceGroup shop/web:
        annotations: {serviceoperator.azure.com/credential-from: team}
        metadata:
          managedFields:
            - {manager: kubectl-annotate, time: 1m ago, fieldsV1: {"f:metadata": {"f:annotations": {"f:serviceoperator.azure.com/credential-from": {}}}}}
      Secret shop/team: {written: {data: 3h}}
    causes: [catalog/failing]
    destroys: *group
    withholds: [catalog/failing orphan]
