a lease is revoked even without spec.revoke:
  ask: VaultDynamicSecret.secrets.hashicorp.com shop/db
  objects:
    Deployment vault/vault-secrets-operator-controller-manager: {state: scaled-to-zero}
    VaultDynamicSecret.secrets.hashicorp.com shop/db:
      deleting: 1h
      finalizers: [vaultdynamicsecret.secrets.hashicorp.com/finalizer]
      spec: {revoke: false}
  causes: [controller/down]
  says: [The lease is not revoked]

vaultpkisecrets.secrets.hashicorp.com/finalizer is left on a VaultPKISecret:
  ask: VaultPKISecret.secrets.hashicorp.com shop/tls
  objects:
    Deployment operators/vault-secrets-operator-controller-manager: {state: scaled-to-zero}
    VaultPKISecret.secrets.hashicorp.com shop/tls: {deleting: 1h, finalizers: [vaultpkisecrets.secrets.hashicorp.com/finalizer]}
  causes: [controller/down]
  says: [The certificate stays valid until it expires]

vaultstaticsecret.secrets.hashicorp.com/finalizer is left on a VaultStaticSecret:
  ask: VaultStaticSecret.secrets.hashicorp.com shop/token
  objects:
    Deployment operators/vault-secrets-operator-controller-manager: {state: scaled-to-zero}
    VaultStaticSecret.secrets.hashicorp.com shop/token: {deleting: 1h, finalizers: [vaultstaticsecret.secrets.hashicorp.com/finalizer]}
  causes: [controller/down]
  says: [Any token that the operator holds for it stays valid until it expires]
