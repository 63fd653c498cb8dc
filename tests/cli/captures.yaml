# What `why ASK -f FILE.yaml --stuck-after=0s` must answer. `causes` is every rule, and `offers` every
# remedy as RULE COST. `says` and `never` are words of the verdict or the causes.
# `remote` adds a cluster's name and its dump, as `--remote-dump`.
# A dump cannot show that a controller is gone, so no remedy for that is offered from one.
# These dumps have no logs, so no remedy is offered where only a log has the latest error.

# Cluster API and the agent provider
- {file: capi-agent-1-hook, ask: cluster/otter-m4x9z, causes: [controller/not-found], says: [hook.machine.cluster.x-k8s.io/agentmachine]}
- {file: capi-agent-1-hook-v1beta1, ask: cluster/otter-m4x9z, causes: [controller/not-found], says: [hook.machine.cluster.x-k8s.io/agentmachine]}
- {file: capi-agent-2-agentmachine, ask: cluster/otter-m4x9z, causes: [controller/not-found], says: [agentmachine.agent-install.openshift.io/deprovision]}
- {file: capi-agent-3-agentcluster, ask: cluster/otter-m4x9z, causes: [controller/not-found], says: [agentclustercapi-provider]}
- {file: capi-agent-live-1-reclaiming, ask: cluster/otter-m4x9z, causes: [agent/reclaiming]}
- {file: capi-agent-live-2-hook-removed, ask: cluster/otter-m4x9z, causes: [agent/hook-removed], offers: [agent/hook-removed orphan]}
- {file: capi-core-controller-dead, ask: cluster/otter-m4x9z, causes: [controller/down], says: [controller-leader-election-capi]}
- {file: capi-paused-cluster, ask: cluster/otter-m4x9z, causes: [capi/paused], says: [spec.paused]}
- {file: capi-paused-machinedeployment, ask: cluster/otter-m4x9z, causes: [capi/paused], offers: [capi/paused disrupt]}
- {file: capi-stranded-1-cluster-forced, ask: md/otter-workers, causes: [capi/stranded, controller/not-found], says: [otter-m4x9z]}
- {file: capi-stranded-2-hook-removed, ask: md/otter-workers, causes: [capi/stranded], says: [otter-m4x9z]}

# The Azure provider
- {file: capz-401-expired-secret, ask: cluster/heron-7k2qd, causes: &failed [azure/deletion-failed], offers: &orphan [azure/deletion-failed orphan], says: [secret has expired]}
- {file: capz-401-mid-retry, ask: cluster/heron-7k2qd, causes: *failed, offers: *orphan, says: [secret has expired]}
- {file: capz-401-expired-before-deletion, ask: cluster/heron-7k2qd, causes: *failed, says: [secret has expired, has tried again]}
- {file: capz-403-authorization-failed, ask: cluster/heron-7k2qd, causes: *failed, offers: *orphan, says: [no permission]}
- {file: capz-403-before-deletion, ask: cluster/heron-7k2qd, causes: *failed, offers: *orphan, says: [no permission]}
- {file: capz-429-throttled, ask: cluster/heron-7k2qd, causes: [azure/throttled]}
- {file: capz-404-1-group-gone, ask: cluster/heron-7k2qd, causes: [], says: [not-deleting]}
- {file: capz-404-2-deleted, ask: cluster/heron-7k2qd, causes: [], says: [unknown]}
- {file: capz-credentials-secret-missing, ask: cluster/heron-7k2qd, causes: *failed, offers: *orphan, says: [Secret is missing]}

- {file: ocm-hive/ocm-healthy-spoke, ask: ns/orders, causes: [controller/not-found], never: [work-agent was not found]}

# HyperShift's own operator
- {file: hypershift/hs-healthy, ask: hc/otter, causes: [], says: [not-deleting]}
- {file: hypershift/hs-agent-provider-crashing, ask: hc/otter, causes: [controller/down], says: [is crashing, --assume-gone]}
- {file: hypershift/hs-agent-provider-crashing-hook-removed, ask: hc/otter, causes: [controller/down], says: [will not finish this], never: [it then finishes by itself]}
- {file: hypershift/hs-agent-hook-removed-provider-mended, ask: hc/otter, causes: [agent/hook-removed], offers: [agent/hook-removed orphan]}
- {file: hypershift/hs-agent-provider-deployment-terminating, ask: hc/mink, causes: [controller/down], says: [is crashing]}
- {file: hypershift/hs-agent-provider-deployment-terminating-no-pods, ask: hc/mink, causes: [controller/down], says: [is being deleted], never: [is not ready]}
- {file: hypershift/hs-agent-provider-gone, ask: hc/mink, causes: [controller/down], says: [The agent provider was not found]}
- {file: hypershift/hs-agent-live-reclaiming, ask: hc/stoat, causes: [agent/reclaiming]}
- {file: hypershift/hs-agent-provider-forbidden, ask: hc/lynx, causes: [agent/not-unbinding], says: [cluster-api-agent-clusters-lynx], never: [boot]}
- {file: hypershift/hs-nodepool-draining, ask: -n clusters-marten, causes: [capi/drain], offers: [capi/drain disrupt], never: [boot]}
- {file: hypershift/hs-nodepool-draining, ask: np/marten-workers, causes: [capi/drain], offers: [capi/drain disrupt]}
- {file: hypershift/hs-guest-cleanup-no-condition, ask: hc/stoat, causes: [hypershift/guest-cleanup], says: [progressing, gives up in]}
- {file: hypershift/hs-hcp-no-operator, ask: hc/weasel, causes: [controller/down], says: [control-plane operator]}
- {file: hypershift/hs-paused-ahead, ask: hc/ferret, causes: [capi/paused], says: [NodePool clusters/ferret-workers has spec.pausedUntil], never: [A paused Cluster]}
- {file: hypershift/hs-paused-nodepool, ask: hc/ferret, causes: [capi/paused], offers: [capi/paused disrupt]}
- {file: hypershift/hs-paused-nodepool, ask: -n clusters-ferret, causes: [capi/paused], offers: [capi/paused disrupt]}
- {file: hypershift/hs-namespace-first-1, ask: ns/clusters-vole, causes: [controller/down, hypershift/namespace-rebuilt]}
- {file: hypershift/hs-namespace-first-2, ask: hc/sable, causes: [controller/down], says: [with its namespace, The HyperShift operator]}
- {file: hypershift/hs-namespace-first-3, ask: hc/genet, causes: [controller/down], says: [with its namespace], never: [The HyperShift operator]}
- {file: hypershift/hs-cluster-forced, ask: hc/badger, causes: [capi/stranded, controller/not-found], says: [badger-m4x9z]}
- {file: hypershift/hs-operator-scaled-to-zero, ask: hc/sable, causes: [controller/down], says: [scaled to zero]}
- {file: hypershift/hs-operator-gone, ask: hc/sable, causes: [controller/down], says: [The HyperShift operator has stopped]}
- {file: hypershift/hs-grace-period-malformed, ask: hc/marten, causes: [hypershift/grace-period], says: [not a duration]}
- {file: hypershift/hs-grace-period, ask: hc/marten, causes: [hypershift/grace-period], says: [progressing]}
- {file: hypershift/hs-azure-healthy, ask: hc/heron, causes: [], says: [not-deleting]}
- {file: hypershift/hs-azure-403, ask: hc/heron, causes: *failed, offers: *orphan, says: [no permission]}
- {file: hypershift/hs-azure-403-mended-deleting, ask: hc/heron, causes: [azure/deleting], never: [AuthorizationFailed]}
- {file: hypershift/hs-azure-slow, ask: hc/egret, causes: [azure/deleting]}
- {file: hypershift/hs-azure-429, ask: hc/egret, causes: [azure/throttled]}
- {file: hypershift/hs-azure-group-gone-403, ask: hc/egret, causes: *failed, offers: *orphan, says: [--azure-creds]}
- {file: hypershift/hs-azure-secret-missing, ask: hc/crane, causes: *failed, offers: *orphan, says: [Secret is missing]}
- {file: hypershift/hs-azure-401, ask: hc/ibis, causes: *failed, offers: *orphan, says: [federated credential]}
- {file: hypershift/hs-azure-403-ahead, ask: hc/stork, causes: [azure/already-failing], says: [not-deleting, no permission]}

# Open Cluster Management
- {file: ocm-1-addon-pre-delete, ask: managedcluster/edge-1, causes: &silent [ocm/unreachable], offers: &release [ocm/unreachable orphan], says: [addon-pre-delete]}
- {file: ocm-2-manifestworks, ask: managedcluster/edge-1, causes: *silent, offers: *release, says: [billing-app]}
- {file: ocm-cluster-forced-namespace, ask: ns/edge-2, causes: *silent, says: [addon-pre-delete]}
- {file: ocm-hive/ocm-healthy-hub, ask: managedcluster/edge-3, causes: [], says: [not-deleting]}
- {file: ocm-hive/ocm-healthy-spoke, ask: -A, causes: []}
- {file: ocm-hive/ocm-reachable-work-stuck-hub, ask: manifestwork/orders-db, causes: [ocm/work-deleting], says: [db-settings], never: [app-settings]}
- {file: ocm-hive/ocm-reachable-work-stuck-spoke, ask: appliedmanifestworks, causes: [controller/not-found], says: [db.example.test/final-backup], never: [applied-manifest-work-cleanup]}
- {file: ocm-hive/ocm-false-unreachable-hub, ask: managedcluster/edge-3, causes: [ocm/work-deleting], says: [that silence proves nothing]}
- {file: ocm-hive/ocm-false-unreachable-spoke, ask: -A, causes: [controller/not-found], says: [db.example.test/final-backup], never: [applied-manifest-work-cleanup]}
- {file: ocm-hive/ocm-slow-hook-1-hub, ask: managedcluster/edge-1, causes: [ocm/pre-delete-hook], says: [backup-agent-cleanup]}
- {file: ocm-hive/ocm-slow-hook-2-hub, ask: managedcluster/edge-1, causes: [ocm/pre-delete-hook], says: [backup-agent-cleanup], never: [--finalizer]}
- {file: ocm-hive/ocm-slow-hook-2-spoke, ask: -A, causes: []}
- {file: ocm-hive/ocm-unreachable-ahead-hub, ask: managedcluster/edge-2, causes: *silent, says: [not-deleting]}
- {file: ocm-hive/ocm-unreachable-hub, ask: managedcluster/edge-2, causes: *silent, offers: *release}
- {file: ocm-hive/ocm-unreachable-spoke, ask: -A, causes: []}
- {file: ocm-hive/ocm-agent-back-no-eviction-spoke, ask: appliedmanifestworks, causes: []}
- {file: ocm-hive/ocm-unreachable-webhook-down-hub, ask: managedcluster/edge-4, causes: [admission/webhook-down, ocm/unreachable], says: [cluster-manager-work-webhook]}
- {file: ocm-hive/ocm-hook-failed-and-replicaset-hub, ask: mca/audit-agent, causes: [ocm/pre-delete-hook], says: [audit-agent-cleanup]}
- {file: ocm-hive/ocm-hook-failed-and-replicaset-hub, ask: mwrs/storefront, causes: [ocm/work-deleting], says: [ConfigMap default/storefront]}
- {file: ocm-hive/ocm-hook-failed-and-replicaset-spoke, ask: -A, causes: [controller/not-found], says: [cdn.example.test/purge]}
- {file: ocm-hive/ocm-healthy-hub, remote: [edge-3, ocm-hive/ocm-healthy-spoke], ask: managedcluster/edge-3, causes: [], says: [not-deleting]}
- {file: ocm-hive/ocm-reachable-work-stuck-hub, remote: [edge-3, ocm-hive/ocm-reachable-work-stuck-spoke], ask: manifestwork/orders-db, causes: [controller/not-found], says: [db.example.test/final-backup]}
- {file: ocm-hive/ocm-false-unreachable-hub, remote: [edge-3, ocm-hive/ocm-false-unreachable-spoke], ask: managedcluster/edge-3, causes: [controller/not-found], says: [db.example.test/final-backup]}
- {file: ocm-hive/ocm-slow-hook-2-hub, remote: [edge-1, ocm-hive/ocm-slow-hook-2-spoke], ask: managedcluster/edge-1, causes: [ocm/pre-delete-hook], says: [has not finished], never: [--finalizer]}
- {file: ocm-hive/ocm-unreachable-hub, remote: [edge-2, ocm-hive/ocm-unreachable-spoke], ask: managedcluster/edge-2, causes: [ocm/agent-down], says: [does not reach the hub, connection refused]}
- {file: ocm-hive/ocm-hook-failed-and-replicaset-hub, remote: [edge-4, ocm-hive/ocm-hook-failed-and-replicaset-spoke], ask: mca/audit-agent, causes: [ocm/pre-delete-hook], says: [BackoffLimitExceeded]}
- {file: ocm-hive/ocm-hook-failed-and-replicaset-hub, remote: [edge-4, ocm-hive/ocm-hook-failed-and-replicaset-spoke], ask: mwrs/storefront, causes: [controller/not-found], says: [cdn.example.test/purge]}
- {file: ocm-hive/ocm-addon-manager-crashing-hub, ask: mca/dns-agent, causes: [controller/down], says: [add-on manager is crashing]}
- {file: ocm-hive/ocm-addon-put-back-hub, ask: mca/mesh, causes: [ocm/put-back], says: [fleet/platform]}
- {file: ocm-hive/ocm-addon-put-back-after-abandon-hub, ask: mca/policy-agent, causes: [ocm/put-back, ocm/unreachable], says: [fleet/everywhere]}
- {file: ocm-hive/ocm-drain-1-placed-hub, ask: spoke/edge-4, causes: [ocm/placed], offers: [ocm/placed disrupt], says: [fleet/apps, fleet/platform]}
- {file: ocm-hive/ocm-clustermanager-deleting-hub, ask: clustermanager/cluster-manager, causes: *silent, offers: *release, says: [edge-4]}

# Hive
- {file: hive-deprovision-running, ask: cd/lynx, causes: [hive/deprovisioning]}
- {file: hive-paused, ask: cd/lynx, causes: [hive/paused], says: [reconcile-pause]}
- {file: hive-credentials-rejected, ask: cd/ibex, causes: [hive/credentials]}
- {file: hive-metadata-incomplete, ask: cd/lynx, causes: [hive/cannot-deprovision], says: [hostedZoneRole]}
- {file: ocm-hive/hive-ahead-namespace, ask: ns/lynx, causes: [hive/namespace-leaks-cluster]}
- {file: ocm-hive/hive-crashing-uninstall, ask: cd/puma, causes: [hive/destroyer-failing]}
- {file: ocm-hive/hive-second-attempt-healthy, ask: cd/marten, causes: [hive/deprovisioning]}
# This dump has no Secret, so it cannot show the repair.
- {file: ocm-hive/hive-credentials-repaired, ask: cd/hare, causes: [hive/credentials], says: [kubectl annotate clusterdeprovision]}
- {file: ocm-hive/hive-pool, ask: clusterpool/ci, causes: [hive/credentials, hive/deprovisioning, hive/pool-claimed]}
- {file: ocm-hive/hive-pool, ask: clusterclaim/job-1, causes: [hive/deprovisioning]}
- {file: ocm-hive/hive-gone-job-running, ask: cd/lynx, causes: [hive/deprovisioning]}
- {file: ocm-hive/hive-gone-job-complete, ask: cd/otter, causes: [hive/uninstalled], says: [otter-uninstall has completed]}
