apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [vaultdynamicsecret.secrets.hashicorp.com/finalizer]
    kinds: &kinds ['*.secrets.hashicorp.com']
    controller: &vault {name: the Vault Secrets Operator, workloads: ['*vault-secrets-operator-controller-manager'], leases: [b0d477c0.hashicorp.com]}
    guards: The revocation of its lease, which is always tried.
    ifForced: The lease is not revoked, so its credentials stay valid until they expire.
    destroys: {what: the lease of its credentials, dataKinds: []}
    removal: orphan
    link: https://github.com/hashicorp/vault-secrets-operator/tree/HEAD/controllers
  - names: [vaultpkisecrets.secrets.hashicorp.com/finalizer]
    kinds: *kinds
    controller: *vault
    guards: The revocation of its certificate, under `spec.revoke`.
    ifForced: The certificate stays valid until it expires.
    removal: orphan
    link: https://github.com/hashicorp/vault-secrets-operator/tree/HEAD/controllers
  - names: [vaultstaticsecret.secrets.hashicorp.com/finalizer, vaultauth.secrets.hashicorp.com/finalizer, vaultconnection.secrets.hashicorp.com/finalizer]
    kinds: *kinds
    controller: *vault
    guards: What the operator has cached for it.
    ifForced: Any token that the operator holds for it stays valid until it expires.
    removal: orphan
    link: https://github.com/hashicorp/vault-secrets-operator/tree/HEAD/controllers
