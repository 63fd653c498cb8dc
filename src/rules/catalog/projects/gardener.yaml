apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # Admission asks for the annotation confirmation.gardener.cloud/deletion before a deletion begins, so it frees none that is stuck.
  - names: [gardener]
    kinds: [Shoot.core.gardener.cloud]
    # The gardenlet runs in the Shoot's seed cluster.
    controller: {name: the gardenlet, workloads: [gardenlet], leases: [gardenlet-leader-election], siblings: [gardener-*], external: true}
    guards: The teardown of the cluster, from its workloads to its infrastructure and its control plane.
    ifForced: The cluster's infrastructure stays and is billed, and its control plane stays in the seed.
    destroys: {what: 'the cluster, with its volumes'}
    removal: manual
    advice:
      - text: Gardener has stopped trying. Once the cause is fixed, the annotation gardener.cloud/operation=retry starts it again.
        where: {status.lastOperation.state: Failed}
      - text: The gardenlet runs in the seed cluster, and writes what goes wrong to the Shoot's status.lastErrors.
        where: {status.lastErrors.description: '*'}
    # The API server accepts this only with one of these codes, and never lets it be removed.
    switches:
      - field: 'metadata.annotations[confirmation.gardener.cloud/force-deletion]'
        value: 'true'
        where:
          status.lastErrors.codes: [ERR_CLEANUP_CLUSTER_RESOURCES, ERR_CONFIGURATION_PROBLEM, ERR_INFRA_DEPENDENCIES, ERR_INFRA_UNAUTHENTICATED, ERR_INFRA_UNAUTHORIZED]
        destroys: the cluster's control plane, and cannot be undone
        leaves: All that the cluster has in its cloud account stays, and is billed.
    record: [status.technicalID]
    link: https://github.com/gardener/gardener/blob/HEAD/docs/usage/shoot-operations/shoot_operations.md
  - names: [gardener]
    kinds: [Project.core.gardener.cloud]
    controller: &manager {name: Gardener's controller manager, workloads: [gardener-controller-manager], leases: [gardener-controller-manager-leader-election], external: true}
    guards: The Shoots in its namespace, and then the deletion of that namespace.
    cleanupUnknown: true
    ifForced: Its namespace may be garbage-collected while Shoots are still in it.
    removal: manual
    waitsFor:
      - {kind: Shoot.core.gardener.cloud, namespace: '{spec.namespace}', all: true}
    references: [{field: spec.namespace, kind: Namespace}]
    link: https://github.com/gardener/gardener/blob/HEAD/pkg/controllermanager/controller/project/project/reconciler.go
  - names: [gardener]
    kinds: [SecretBinding.core.gardener.cloud]
    controller: *manager
    guards: The Shoots that use it.
    ifForced: Its Shoots can no longer be reconciled or deleted.
    waitsFor:
      - {kind: Shoot.core.gardener.cloud, where: {spec.secretBindingName: '{metadata.name}'}}
    link: https://github.com/gardener/gardener/blob/HEAD/pkg/controllerutils/associations.go
  - names: [gardener]
    kinds: [CredentialsBinding.security.gardener.cloud]
    controller: *manager
    guards: The Shoots that use it.
    ifForced: Its Shoots can no longer be reconciled or deleted.
    waitsFor:
      - {kind: Shoot.core.gardener.cloud, where: {spec.credentialsBindingName: '{metadata.name}'}}
    link: https://github.com/gardener/gardener/blob/HEAD/pkg/controllerutils/associations.go
  - names: [gardener]
    kinds: [CloudProfile.core.gardener.cloud]
    controller: *manager
    guards: The Shoots that use it.
    ifForced: Its Shoots can no longer be reconciled or deleted.
    waitsFor:
      - {kind: Shoot.core.gardener.cloud, namespace: '*', where: {spec.cloudProfile.name: '{metadata.name}'}}
      - {kind: Shoot.core.gardener.cloud, namespace: '*', where: {spec.cloudProfileName: '{metadata.name}'}}
    link: https://github.com/gardener/gardener/blob/HEAD/pkg/controllerutils/associations.go
  - names: [resources.gardener.cloud/gardener-resource-manager*]
    kinds: [ManagedResource.resources.gardener.cloud]
    controller: {name: Gardener's resource manager, workloads: [gardener-resource-manager], leases: [gardener-resource-manager], external: true}
    guards: The deletion of the objects that it applied, which may be in another cluster.
    cleanupUnknown: true
    ifForced: The objects that it applied stay.
    destroys: {what: the objects that it applied, dataKinds: [], keep: [{field: spec.keepObjects, value: true}]}
    failure:
      conditions: [{type: ResourcesApplied, status: 'False', reasons: [DeletionFailed]}]
    switches:
      - {field: spec.keepObjects, value: true}
    record: [status.resources.name]
    link: https://github.com/gardener/gardener/blob/HEAD/pkg/resourcemanager/controller/managedresource/reconciler.go
