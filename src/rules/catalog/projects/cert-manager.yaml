apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [acme.cert-manager.io/finalizer, finalizer.acme.cert-manager.io]
    kinds: [Challenge]
    controller: {name: cert-manager, workloads: ['*cert-manager'], leases: [cert-manager-controller]}
    guards: The solver's cleanup.
    ifForced: A DNS TXT record stays, if its solver made one.
    removal: orphan
    record: [spec.dnsName]
    link: https://github.com/cert-manager/website/blob/HEAD/content/docs/installation/kubectl.md
