apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # A Cluster has no finalizer. Its primary Pod removes these, and the operator does so once the Cluster has gone.
  # That Pod belongs to no workload, so the controller counts as external.
  - names: [cnpg.io/deleteDatabase]
    kinds: [Database.postgresql.cnpg.io]
    controller: &cnpg {name: CloudNativePG, workloads: [cnpg-controller-manager, '*cloudnative-pg'], leases: [db9c8771.cnpg.io], external: true}
    guards: 'Dropping the database, under `databaseReclaimPolicy: delete`.'
    ifForced: The database stays in PostgreSQL.
    destroys:
      what: the PostgreSQL database
      keep: [{field: spec.databaseReclaimPolicy, value: retain, where: {spec.databaseReclaimPolicy: delete}}]
    advice: &primary
      - text: The primary Pod of its Cluster does this cleanup, so check that it runs, and read its log.
        controller: running
    switches:
      - {field: spec.databaseReclaimPolicy, value: retain, where: {spec.databaseReclaimPolicy: delete}}
    link: https://github.com/cloudnative-pg/cloudnative-pg/tree/HEAD/internal/management/controller
  - names: [cnpg.io/deletePublication]
    kinds: [Publication.postgresql.cnpg.io]
    controller: *cnpg
    guards: 'Dropping the publication, under `publicationReclaimPolicy: delete`.'
    ifForced: The publication stays in PostgreSQL.
    destroys:
      what: the PostgreSQL publication
      dataKinds: []
      keep: [{field: spec.publicationReclaimPolicy, value: retain, where: {spec.publicationReclaimPolicy: delete}}]
    advice: *primary
    switches:
      - {field: spec.publicationReclaimPolicy, value: retain, where: {spec.publicationReclaimPolicy: delete}}
    link: https://github.com/cloudnative-pg/cloudnative-pg/tree/HEAD/internal/management/controller
  - names: [cnpg.io/deleteSubscription]
    kinds: [Subscription.postgresql.cnpg.io]
    controller: *cnpg
    guards: 'Dropping the subscription, under `subscriptionReclaimPolicy: delete`.'
    ifForced: The subscription stays in PostgreSQL.
    destroys:
      what: the PostgreSQL subscription
      dataKinds: []
      keep: [{field: spec.subscriptionReclaimPolicy, value: retain, where: {spec.subscriptionReclaimPolicy: delete}}]
    advice: *primary
    switches:
      - {field: spec.subscriptionReclaimPolicy, value: retain, where: {spec.subscriptionReclaimPolicy: delete}}
    link: https://github.com/cloudnative-pg/cloudnative-pg/tree/HEAD/internal/management/controller
  - names: [cnpg.io/deleteRole]
    kinds: [DatabaseRole.postgresql.cnpg.io]
    controller: *cnpg
    guards: 'Dropping the role, under `databaseRoleReclaimPolicy: delete`.'
    ifForced: The role stays in PostgreSQL.
    destroys:
      what: the PostgreSQL role
      dataKinds: []
      keep: [{field: spec.databaseRoleReclaimPolicy, value: retain, where: {spec.databaseRoleReclaimPolicy: delete}}]
    advice: *primary
    switches:
      - {field: spec.databaseRoleReclaimPolicy, value: retain, where: {spec.databaseRoleReclaimPolicy: delete}}
    link: https://github.com/cloudnative-pg/cloudnative-pg/tree/HEAD/internal/management/controller
