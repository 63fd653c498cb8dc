apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [percona.com/delete-pxc-pods-in-order, percona.com/delete-ssl]
    kinds: [PerconaXtraDBCluster*]
    controller: &percona {name: the Percona operator, workloads: [percona-xtradb-cluster-operator], leases: [08db1feb.percona.com]}
    guards: 'A step that its user chose: an ordered shutdown, or deleting certificates.'
    ifForced: The database may stop out of order, or the operator does not delete its certificates.
    removal: manual
    link: https://github.com/percona/percona-xtradb-cluster-operator/blob/HEAD/pkg/naming/naming.go
  - names: [percona.com/delete-pxc-pvc]
    kinds: [PerconaXtraDBCluster*]
    controller: *percona
    guards: 'A step that its user chose: deleting its claims.'
    ifForced: The operator does not delete the claims. They are still destroyed, with their data, if their namespace is deleted.
    destroys: {what: the claims of the database}
    removal: manual
    link: https://github.com/percona/percona-xtradb-cluster-operator/blob/HEAD/pkg/naming/naming.go
  - names: [percona.com/delete-backup]
    kinds: [PerconaXtraDBCluster*]
    controller: *percona
    guards: 'A step that its user chose: deleting the backup''s files.'
    ifForced: The files stay.
    destroys: {what: the files of the backup}
    removal: manual
    link: https://github.com/percona/percona-xtradb-cluster-operator/blob/HEAD/pkg/naming/naming.go
