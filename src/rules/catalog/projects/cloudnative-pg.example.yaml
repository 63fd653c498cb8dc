a Database is not dropped:
  ask: Database.postgresql.cnpg.io shop/orders
  objects:
    Deployment cnpg-system/cnpg-controller-manager: {state: running}
    Database.postgresql.cnpg.io shop/orders:
      deleting: 1h
      finalizers: [cnpg.io/deleteDatabase]
      spec: {databaseReclaimPolicy: delete}
  causes: [controller/running]
  destroys: [Database shop/orders]
  says: [The primary Pod, Sets spec.databaseReclaimPolicy]
  switches: [spec.databaseReclaimPolicy orphan]
  variants:
    it is retained:
      objects:
        Database.postgresql.cnpg.io shop/orders: {spec: {databaseReclaimPolicy: retain}}
      causes: [controller/running]
      says: [The primary Pod]
      neverSays: [own switch]

a Publication is not dropped:
  ask: Publication.postgresql.cnpg.io shop/orders
  objects:
    Deployment cnpg-system/cnpg-controller-manager: {state: running}
    Publication.postgresql.cnpg.io shop/orders:
      deleting: 1h
      finalizers: [cnpg.io/deletePublication]
      spec: {publicationReclaimPolicy: delete}
  causes: [controller/running]
  says: [The primary Pod, Sets spec.publicationReclaimPolicy]
  switches: [spec.publicationReclaimPolicy orphan]

a Subscription is not dropped:
  ask: Subscription.postgresql.cnpg.io shop/orders
  objects:
    Deployment cnpg-system/cnpg-controller-manager: {state: running}
    Subscription.postgresql.cnpg.io shop/orders:
      deleting: 1h
      finalizers: [cnpg.io/deleteSubscription]
      spec: {subscriptionReclaimPolicy: delete}
  causes: [controller/running]
  says: [The primary Pod, Sets spec.subscriptionReclaimPolicy]
  switches: [spec.subscriptionReclaimPolicy orphan]

a DatabaseRole is not dropped:
  ask: DatabaseRole.postgresql.cnpg.io shop/orders
  objects:
    Deployment cnpg-system/cnpg-controller-manager: {state: running}
    DatabaseRole.postgresql.cnpg.io shop/orders:
      deleting: 1h
      finalizers: [cnpg.io/deleteRole]
      spec: {databaseRoleReclaimPolicy: delete}
  causes: [controller/running]
  says: [The primary Pod, Sets spec.databaseRoleReclaimPolicy]
  switches: [spec.databaseRoleReclaimPolicy orphan]
