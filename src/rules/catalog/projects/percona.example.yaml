percona.com/delete-pxc-pods-in-order is left on a PerconaXtraDBCluster:
  ask: PerconaXtraDBCluster.pxc.percona.com shop/db
  objects:
    Deployment operators/percona-xtradb-cluster-operator: {state: scaled-to-zero}
    PerconaXtraDBCluster.pxc.percona.com shop/db: {deleting: 1h, finalizers: [percona.com/delete-pxc-pods-in-order]}
  causes: [controller/down]
  says: ["The database may stop out of order, or the operator does not delete its certificates"]

percona.com/delete-pxc-pvc is left on a PerconaXtraDBCluster:
  ask: PerconaXtraDBCluster.pxc.percona.com shop/db
  objects:
    Deployment operators/percona-xtradb-cluster-operator: {state: scaled-to-zero}
    PerconaXtraDBCluster.pxc.percona.com shop/db: {deleting: 1h, finalizers: [percona.com/delete-pxc-pvc]}
  causes: [controller/down]
  destroys: [PerconaXtraDBCluster shop/db]
  says: [The operator does not delete the claims]

percona.com/delete-backup is left on a PerconaXtraDBClusterBackup:
  ask: PerconaXtraDBClusterBackup.pxc.percona.com shop/nightly
  objects:
    Deployment operators/percona-xtradb-cluster-operator: {state: scaled-to-zero}
    PerconaXtraDBClusterBackup.pxc.percona.com shop/nightly: {deleting: 1h, finalizers: [percona.com/delete-backup]}
  causes: [controller/down]
  destroys: [PerconaXtraDBClusterBackup shop/nightly]
  says: [The files stay]
